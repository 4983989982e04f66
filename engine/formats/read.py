"""Finds the maps in a file: one a line, in a table, or in JSON. It streams, in constant memory."""

from __future__ import annotations

import codecs
import contextlib
import csv
import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple, TypeGuard, Unpack, cast

from fcm_maps.core.errors import InputError, quoted, within
from fcm_maps.core.files import FilePath, encoding_of, load_tiles, reading
from fcm_maps.core.store import path_text
from fcm_maps.formats import entries
from fcm_maps.formats.entries import Entry, MapRecord, Terms
from fcm_maps.maps.codes import has_map, is_map_like, link_parameters
from fcm_maps.maps.grid import STANDARD_BOARDS
from fcm_maps.maps.map import Map, MapLike
from fcm_maps.rules.presets import RuleOptions, refuse_unknown
from fcm_maps.tiles import TileSet

_DELIMITERS = ",;\t|"
_OUR_ROW = re.compile(r'"?([^\s,;"#]+)"?([,;\t])"?([2-6])"?\2"?(?:true|false)\b', re.IGNORECASE)

MAX_LINE_LENGTH = 1 << 24  # a JSON array may be all on one line
NOTES = "notes"  # stands among a scanner's `fields` for titles, comments and labels

_READ_BYTES = 1 << 19
_TOP_LINES = 20
_BLANK = re.compile(r"[\s,;|\[\]\"\ufeff\u200b\x1a]*(?:```\w*\s*|sep=.\W*)?|\|[-:| ]+")
_COMMENT = re.compile(r"[\s,;|\[\]\"\ufeff\u200b\x1a]*(?:#|//)")


def _cells(line: str, delimiter: str) -> list[str]:
    if '"' not in line:  # several times as fast
        return line.split(delimiter)
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return [line]


def _unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking it for a formula."""
    return cell.removeprefix("'") if entries.FORMULA.match(cell) else cell


def is_cut_short(line: str, delimiter: str) -> bool:
    """Whether it ends inside a quoted cell."""
    return '"' in line and _cells(line + "\n", delimiter)[-1].endswith("\n") and len(line) < 1 << 16


def our_row(number: int, line: str) -> Entry | None:
    """A row of our own CSV needs no header."""
    row = _OUR_ROW.match(line)
    return row and Entry(number, row[1], entries.terms_of(row[3], ""))


class Alike(NamedTuple):
    """What some lines give, if each text proves to be a map."""

    texts: list[str]
    terms: Terms = entries.NO_TERMS
    labels: Sequence[str | None] = ()


class Header(NamedTuple):
    names: list[str]
    map_column: str
    places: dict[str, int]  # of the columns that are read
    delimiter: str
    is_doubtful: bool  # it may be a comment, so only rows with a map in that column are its own

    @classmethod
    def of(cls, line: str, is_comment: bool = False) -> Header | None:
        if "code" not in (lower := line.lower()) and "map" not in lower:
            return None
        delimiter = max(_DELIMITERS, key=line.count)
        cells = _cells(line, delimiter)
        names = [re.sub(r"[\s_*'\"\ufeff\u200b]+", " ", cell).strip().casefold() for cell in cells]
        if is_comment and names[0] != "#":
            names[0] = names[0].lstrip("#/ ")
        column = next((name for name in entries.MAP_FIELDS if name in names), None)
        if column is None or any(map(is_map_like, cells)):
            return None
        read = entries.READ_FIELDS if {"round", "table"} <= set(names) else entries.READ_FIELDS[:-2]
        places = {name: names.index(name) for name in (column, *read) if name in names}
        return cls(names, column, places, delimiter, is_comment and names[0] != "#")

    def alike(self, lines: list[str]) -> Alike | None:
        """If all these lines are plain rows that state the same."""
        if "round" in self.places or any('"' in line for line in lines):
            return None
        last = max(self.places.values())
        stated = [name for name in self.places if name not in (self.map_column, "label")]
        rows = [line.split(self.delimiter, last + 1) for line in lines]
        if min(map(len, rows)) <= max(last, 1):
            return None
        record = {name: rows[0][self.places[name]] for name in stated}
        if any(len(set(map(itemgetter(self.places[name]), rows))) > 1 for name in stated):
            return None
        at = self.places.get("label")
        labels = [] if at is None else [_unguarded(row[at]).strip() or None for row in rows]
        texts = list(map(itemgetter(self.places[self.map_column]), rows))
        try:
            return Alike(texts, entries.record_terms(record), labels)
        except InputError:  # each row then gets its own message
            return None

    def entry(self, number: int, line: str, is_comment: bool) -> Entry | None:
        """None if the line is no row. One that begins like a comment is a row if it holds a map."""
        cells = _cells(line, self.delimiter)
        record = {name: cells[at] for name, at in self.places.items() if at < len(cells)}
        text = record.get(self.map_column, "")
        if len(cells) < 2 or ((is_comment or self.is_doubtful) and not is_map_like(text)):
            return None
        if not text.strip():
            return Entry(number, "", error=f"the row has nothing in its {self.map_column} column")
        labels = {name: _unguarded(record[name]) for name in entries.LABEL_FIELDS if name in record}
        return entries.record_entry(number, text, record | labels)


def read_lines(stream: io.BufferedIOBase) -> Iterator[list[str]]:
    """The lines, in lists of as many as have arrived: it never waits while it holds a whole one."""
    data = stream.read1(_READ_BYTES)
    if b"\n" not in data:
        data += stream.readline(_READ_BYTES)
    # The sample ends with a line, so as to cut no character in two; in UTF-16 that is at an even byte.
    encoding = encoding_of(data[: (data.rfind(b"\n") + 1) & ~1] or data)
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)("replace"), translate=True)
    rest, count = "", 0
    while True:
        lines = decoder.decode(data, not data).split("\n")
        lines[0] = (rest + lines[0]).removeprefix("\ufeff")
        if len(lines[0]) > MAX_LINE_LENGTH:
            raise InputError(f"line {count + 1} is too long: the limit is {MAX_LINE_LENGTH:,} characters")
        rest = lines.pop() if data or not lines[-1] else ""
        if lines:
            count += len(lines)
            yield lines
        if not data:
            return
        data = stream.read1(_READ_BYTES)


class Scanner:
    """Turns one file's lines into entries. It remembers a table's header, and a record that is still open."""

    def __init__(self) -> None:
        self.fields: set[str] = set()  # all the columns and keys that it has met
        self._count = 0  # lines so far
        self._top: list[str] = []
        self._header: Header | None = None
        self._row = ""  # with a quoted cell that goes on in the next line
        self._json: list[str] = []
        self._start = self._json_length = self._depth = 0

    def alike(self, lines: list[str]) -> Alike | None:
        if self._json or self._row:
            return None
        return self._header.alike(lines) if self._header else Alike(lines)

    def pass_over(self, lines: list[str]) -> None:
        """Counts lines that were read in another way."""
        self._top += lines[: _TOP_LINES - len(self._top)]
        self._count += len(lines)

    def read(self, lines: list[str]) -> list[Entry]:
        titles, before = (0 if self._count else _count_titles(lines)), self._count
        self.pass_over(lines)
        if titles:
            self.fields.add(NOTES)
        found: list[Entry] = []
        for number, line in enumerate(lines[titles:], before + titles + 1):
            if self._json and line.startswith('{"') and self._json[0].startswith('{"'):
                found += self.close()  # JSON Lines, and the last one was cut short
            if not (self._json or self._row):
                self._start = number
            if self._json or (not self._row and entries.is_json(line)):
                found += self._json_line(line)
            elif self._row or not _BLANK.fullmatch(line):
                found += self._text_line(line)
        return found

    def close(self) -> list[Entry]:
        """The entries of what is still open."""
        if self._row:
            return [Entry(self._start, "", error="a quoted cell begins here and never ends")]
        text = "\n".join(self._json)
        self._json, self._json_length, self._depth = [], 0, 0
        return entries.json_entries(text, self._start, self.fields)

    def one_map_in_rows(self, tiles: TileSet) -> Map | None:
        """The standard map that the first lines make together, if each is one row of it."""
        found = Scanner().read(self._top)
        rows = [entry for at, entry in enumerate(found) if entry.line == found[0].line + at]
        with contextlib.suppress(InputError):
            if len(rows) > 2 and all(row.map(tiles).rows == 1 for row in rows):
                board = Map.parse("/".join(str(row.map(tiles)) for row in rows), tiles)
                if tuple(sorted((board.rows, board.columns))) in STANDARD_BOARDS.values():
                    return board
        return None

    def _json_line(self, line: str) -> list[Entry]:
        self._json.append(line)
        self._json_length += len(line) + 1
        bare = re.sub(r'"(?:[^"\\]|\\.)*+"?', "", line) if len(self._json) > 1 else line
        self._depth += bare.count("{") - bare.count("}")
        spans_lines = len(self._json) > 1 or line.rstrip().endswith(("{", "[", ","))
        goes_on = self._depth > 0 and spans_lines and self._json_length <= MAX_LINE_LENGTH
        return [] if goes_on else self.close()

    def _text_line(self, line: str) -> list[Entry]:
        line, self._row = self._row + line, ""
        is_comment, header = _COMMENT.match(line) is not None, self._header
        if header and not is_comment and is_cut_short(line, header.delimiter):
            self._row = line + "\n"
            return []
        # A comment that reads like a header does not displace a true one.
        if (found := Header.of(line, is_comment)) and not (found.is_doubtful and header):
            self._header = found if len(found.names) > 1 else None
            self.fields.update(found.names)
            return []
        if entry := header.entry(self._start, line, is_comment) if header else our_row(self._start, line):
            if not header:
                self.fields.add(NOTES)  # no telling what its other cells are
            return [entry]
        if is_comment:
            self.fields.add(NOTES)
            return []
        strings = line.split('"')[1::2] if line.lstrip().startswith("[") else []
        codes = [string for string in strings if "/" in string]  # a JSON array of several maps
        own = [entries.text_entry(self._start, code) for code in (codes if len(codes) > 1 else [line])]
        if "#" in line or own[0].text != line:
            self.fields.add(NOTES)
        return own


def _count_titles(lines: list[str]) -> int:
    """How many lines of prose stand above a table's header."""
    for count, line in enumerate(lines[:_TOP_LINES]):
        if "{" in line or has_map(line) or re.search(r"\b[^\W\d]\d\W+[^\W\d]\d\b", line):
            break
        if Header.of(line):
            return count
    return 0


def read_entries(stream: io.BufferedIOBase, scanner: Scanner) -> Iterator[Entry]:
    for lines in read_lines(stream):
        yield from scanner.read(lines)
    yield from scanner.close()


def read_records(
    path: FilePath, players: int | None = None, **options: Unpack[RuleOptions]
) -> Iterator[MapRecord]:
    """Each map of a file, with its label and how to judge it: by its record, unless options say otherwise."""
    refuse_unknown(options)
    path, options["tiles"] = path_text(path), load_tiles(options.get("tiles"))
    for entry in _entries_of(path):
        with within(f"{path}, line {entry.line}"):
            yield entry.record(players, options)


def _entries_of(path: str) -> Iterator[Entry]:
    with reading(path), open(path, "rb") as file:
        yield from read_entries(file, Scanner())


def read_maps(path: FilePath, tiles: FilePath | TileSet | None = None) -> Iterator[Map]:
    """Each map of a file, in any form that the command line reads."""
    return (record.map for record in read_records(path, tiles=tiles))


def each_given(source: object, noun: str) -> Iterator[MapLike | os.PathLike[str]]:
    """The maps, codes and files in whatever a program may hold them in. A series gives records."""
    if isinstance(source, str | os.PathLike) or isinstance(getattr(source, "map", source), Map):
        yield cast(MapLike, source)
    elif isinstance(maps := getattr(source, "maps", None), tuple):
        stated = {name: getattr(source, name) for name in ("rules", "ketchup") if hasattr(source, name)}
        players = getattr(source, "players", None)
        yield from (MapRecord(board, None, players, cast(RuleOptions, stated)) for board in maps)
    elif isinstance(source, Iterable):
        for each in source:
            yield from each_given(each, noun)
    elif source is not None:
        raise InputError(f"{noun} takes files of maps, maps or codes, not {quoted(source)}")


def names_file(given: object) -> TypeGuard[FilePath]:
    """What can only be meant as a path counts too, so that its error speaks of a file."""
    if not isinstance(given, str):
        return isinstance(given, os.PathLike)
    is_path_like = re.search(r"\w\.[a-zA-Z]\w{1,4}$|^[/~][a-z]{2}|^\.\./", given)
    return bool(is_path_like and not link_parameters(given)) or (given != "." and os.path.exists(given))
