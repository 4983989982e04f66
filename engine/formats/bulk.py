"""Reads many maps into arrays.

Lines that are spelt alike (the same marks in the same places, between any cells) are read all at once,
and only the rest one by one.
"""

from __future__ import annotations

import contextlib
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.errors import InputError
from fcm_maps.formats.entries import Entry, Terms
from fcm_maps.formats.read import Scanner, read_lines
from fcm_maps.maps.batch import Maps
from fcm_maps.maps.grid import players_for
from fcm_maps.maps.map import Map
from fcm_maps.tiles import HOLE, TileSet, official_tiles, tile_of

Item = TypeVar("Item")

Lines = NDArray[np.uint8]  # [line, byte]
Places = NDArray[np.intp]

_NO_CELL = -2
_SPELLINGS = 8  # that are tried among the lines of one length
_CELL = re.compile(rb"[A-Za-z][0-3]|\.\.")
_BLANK = b"\0\0"  # stands for a cell in a spelling
_MARK = rb"(?:[-/ ,;|\t]|%b)" % "–|—".encode()
_PLAIN_SPELLING = re.compile(rb" *\0\0(?:(?:%b{1,3}\0\0){0,24}|(?:/?\0\0){1,24}) *\n" % _MARK)


class Group(NamedTuple):
    """Maps of one size that are judged alike, and where each stands in its batch."""

    maps: Maps
    columns: int
    players: int
    places: NDArray[np.intp]
    tiles: TileSet
    terms: Terms
    labels: Sequence[str | None] = ()  # one a map, or none at all

    def labelled(self, labels: Sequence[str | None]) -> Group:
        """`labels` are those of the whole batch."""
        own = [labels[place] for place in self.places.tolist()] if any(labels) else self.labels
        return self._replace(labels=own)

    def runs(self) -> Iterator[Group]:
        """Cut wherever another group's map stands between two of its own."""
        cuts = [0, *(np.flatnonzero(np.diff(self.places) != 1) + 1).tolist(), len(self.maps)]
        for run in map(slice, cuts, cuts[1:]):
            yield self._replace(maps=self.maps[run], places=self.places[run], labels=self.labels[run])


class Batch(NamedTuple):
    groups: list[Group]
    errors: list[tuple[int, str]]  # a line number, and what is wrong there


def in_order(groups: Sequence[Group], items_of: Callable[[Group], Sequence[Item]]) -> Sequence[Item]:
    """One item a map, in the order the maps were read."""
    if len(groups) == 1:
        return items_of(groups[0])
    items = [item for group in groups for item in items_of(group)]
    return [items[at] for at in np.argsort(np.concatenate([group.places for group in groups])).tolist()]


def read_batches(
    stream: io.BufferedIOBase, scanner: Scanner, tiles: TileSet, players: int | None
) -> Iterator[Batch]:
    for lines in read_lines(stream):
        alike = scanner.alike(lines)
        groups = _read_in_bulk(alike.texts, tiles, players, alike.terms) if alike else []
        if alike and sum(len(group.maps) for group in groups) == len(lines):
            scanner.pass_over(lines)
            yield Batch([group.labelled(alike.labels) for group in groups], [])
        else:
            yield batch_of(scanner.read(lines), tiles, players)
    yield batch_of(scanner.close(), tiles, players)


def batch_of(entries: list[Entry], tiles: TileSet, players: int | None) -> Batch:
    by_terms: dict[Terms, list[int]] = defaultdict(list)
    for place, entry in enumerate(entries):
        by_terms[entry.terms].append(place)
    groups, unread = [], np.ones(len(entries), np.bool_)
    for terms, places in by_terms.items():
        for group in _read_in_bulk([entries[place].text for place in places], tiles, players, terms):
            groups.append(group._replace(places=np.array(places)[group.places]))
            unread[groups[-1].places] = False
    left = {place: entries[place] for place in np.flatnonzero(unread).tolist()}
    rest = _read_one_by_one(left, tiles, players)
    labels = [entry.label for entry in entries]
    return Batch([group.labelled(labels) for group in groups + rest.groups], rest.errors)


def _read_in_bulk(texts: list[str], tiles: TileSet, players: int | None, terms: Terms) -> list[Group]:
    groups = []
    for maps, columns, places in read_alike(texts):
        with contextlib.suppress(InputError):  # each is then read alone, and gets its own message
            count = players_for(maps.shape[1] // columns, columns, players or terms.players)
            groups.append(Group(maps, columns, count, places, tiles, terms))
    return groups


def _read_one_by_one(entries: dict[int, Entry], tiles: TileSet, players: int | None) -> Batch:
    errors = []
    alike: dict[tuple[int, int, int, Terms], dict[int, tuple[int, ...]]] = defaultdict(dict)
    for place, entry in entries.items():
        try:
            board = entry.map(tiles)
            count = players_for(board.rows, board.columns, players or entry.terms.players)
        except InputError as error:
            errors.append((entry.line, str(error)))
        else:
            alike[board.rows, board.columns, count, entry.terms][place] = board.cells
    groups = []
    for (_, columns, count, terms), cells in alike.items():
        maps, places = np.array(list(cells.values()), np.int16), np.array(list(cells))
        groups.append(Group(maps, columns, count, places, terms.tiles_with(tiles), terms))
    return Batch(groups, errors)


def read_alike(texts: list[str]) -> Iterator[tuple[Maps, int, Places]]:
    """Valid maps of official tiles, their columns, and which texts they were. It may leave any text out."""
    for lines, places in _by_length(texts):
        for _ in range(_SPELLINGS):
            spelling, alike = _CELL.sub(_BLANK, lines[0].tobytes()), np.arange(len(lines)) == 0
            if columns := _columns_of(spelling):
                maps, alike = _cells_at_blanks(spelling, lines), _spelt_so(spelling, lines)
                if (valid := alike & _are_maps(maps)).any():
                    yield maps if valid.all() else maps[valid], columns, places[valid]
            if alike.all():
                break
            lines, places = lines[~alike], places[~alike]


def _by_length(texts: list[str]) -> Iterator[tuple[Lines, Places]]:
    """A dot is doubled, so that a hole too takes two bytes."""
    text = np.frombuffer("\n".join([*texts, ""]).encode(errors="replace").replace(b".", b".."), np.uint8)
    ends = np.flatnonzero(text == ord("\n")) + 1
    if len(ends) != len(texts):  # some text has several lines
        return
    lengths = np.diff(ends, prepend=0)
    for length in np.flatnonzero(np.bincount(lengths[lengths < 256])).tolist():
        places = np.flatnonzero(lengths == length)
        lines = text if len(places) == len(texts) else text[np.repeat(lengths == length, lengths)]
        yield lines.reshape(-1, length), places


@lru_cache(maxsize=256)
def _columns_of(spelling: bytes) -> int:
    """The one reader of maps says what a spelling means. 0 if it is none to read in bulk."""
    try:
        example = spelling.replace(_BLANK, b".").decode()
        return Map.parse(example).columns if _PLAIN_SPELLING.fullmatch(spelling) else 0
    except InputError:
        return 0


def _cells_at_blanks(spelling: bytes, lines: Lines) -> Maps:
    pairs = np.ndarray((len(lines), len(spelling) - 1), "<u2", lines, strides=(len(spelling), 1))
    starts = [blank.start() for blank in re.finditer(_BLANK, spelling)]
    steps = set(np.diff(starts).tolist())
    evenly = len(steps) == 1  # then a view will do, which is faster
    return _cell_table().take(pairs[:, slice(starts[0], starts[-1] + 1, *steps) if evenly else starts])


def _spelt_so(spelling: bytes, lines: Lines) -> NDArray[np.bool_]:
    blanked = lines & np.array([255 if byte else 0 for byte in spelling], np.uint8)
    return np.asarray(blanked.view(f"S{len(spelling)}")[:, 0] == spelling)


def _are_maps(maps: Maps) -> NDArray[np.bool_]:
    # A bit a tile, so a repeat makes the sum differ from the union. The last two: no cell, and a hole.
    bits = np.array([*(1 << tile_of(np.arange(len(official_tiles().faces)))), 1 << 32, 0], np.int64)
    used = bits.take(maps.T)
    total = used.sum(axis=0)
    return np.asarray((total == np.bitwise_or.reduce(used, axis=0)) & (total < 1 << 32))


@cache
def _cell_table() -> NDArray[np.int16]:
    """The oriented tile that two bytes spell, by their value as a little-endian word."""
    table = np.full(1 << 16, _NO_CELL, np.int16)
    for cell, code in [*enumerate(official_tiles().cell_codes[:-1]), (HOLE, "..")]:
        for spelling in (code, code.lower()):
            table[int.from_bytes(spelling.encode(), "little")] = cell
    return table
