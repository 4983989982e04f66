"""Reads the text of a map or a layout: a code or an OnlineBoardGamers (OBG) list, as people paste it.

The text is first cleaned and split into rows of words; then each word is read as a cell.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from fcm_maps.core.errors import InputError, did_you_mean, quoted
from fcm_maps.maps.grid import STANDARD_BOARDS, check_size
from fcm_maps.tiles import HOLE, TileSet

Rows = list[list[str]]

STANDARD_WIDTHS = {rows * columns: columns for rows, columns in STANDARD_BOARDS.values()}  # by cells
# The kinds of tile, each with the squares that make a tile one.
KINDS = {
    "houses": "HGA",
    "gardens": "G",
    "apartments": "A",
    "drinks": "BSL",
    "beer": "B",
    "soda": "S",
    "lemonade": "L",
}

_PLAIN = {
    **dict.fromkeys(map(ord, "\u2010\u2011\u2012–—\u2015−\ufe58\ufe63\uff0d"), "-"),
    **dict.fromkeys(map(ord, "\"'`*‘’\u201a“”„«»\u2039\u203a\u2032\u2033"), " "),
    **dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\u00ad\u202a\u202c"), ""),  # invisible
    **dict.fromkeys(map(ord, "|;\u2044\u2215\uff0f"), "/"),
    **dict.fromkeys(map(ord, "\v\f\r\x85\u2028\u2029"), "\n"),
    ord("\uff0c"): ",",
}
_LONE_STAR = re.compile(r"(?<=[-/,])\*(?![^-/,\s])|(?<![^-/,\s])\*(?=[-/,])|(?<=\S )\*(?= \S)")
_WORD = re.compile(r"[^-\s,]+")
_JOINED_CELL = re.compile(r"[^\W\d_]{1,12}\d|[_.]")
_LABEL = re.compile(
    r"\s*(?:(\d{1,6})[.)](?:\s+|(?=[^\W\d])))?"
    # To the last colon that is in no link or comment.
    r"(?:((?:(?!://|\?\w+=|#\D).){1,200}):(?!//|\d+/?\?|\d+/\S{0,200}#map=))?"
)
_LAST_CODE = re.compile(
    r"((?:[^/]|/(?=\d)){1,200}?)[\s,;]{1,40}((?:[^\W\d_]{1,12}\d[-/]){8,24}[^\W\d_]{1,12}\d)(?:\s+#.*|\s*)"
)
_CELL_LIKE = re.compile(r"[^\W\d]\d\b|\b_\b|^\s*#|^(?:[-\s,]*(?:[^\W\d]|[.?*])(?![^-\s,]))+[-\s,]*$")
_AROUND_LABEL = ' \t*-–—•,;"'
_MAP_LIKE = re.compile(r"(?:[^\W\d]\d\W{1,3}[^\W\d]{0,11}){2}[^\W\d]\d|(?:\d\d?, ?-?){9}")
_LINK = re.compile(
    r"[<(\"'`]?[\w.:/\[\]%~+@-]{0,200}"
    r"(?:\?|(?:\?[^#\s]*)?(?<=\S)#)"  # the web page has its map in the query, and a deck in the fragment
    r"((?:[^#\s]*?&(?:amp;)?)?map=\S*)(?:\s+#.*)?"
)
_ADDRESS = re.compile(r"[<(]?(?:(?:https?|file)://|[\w.:/-]{1,200}\?\w+=)")
_AFTER_LINK = re.compile(r"[)\],;:!?'\"`>]+\.?$|(?<=\w)\.$")  # but not a hole, or the dots of a range
_GAME_RECORD = re.compile(r'"startingMap"\s*:\s*"?\[([^\]]*)\]')

_NAMES = "LPRIHEOCJDGKNFTABMSQWVUXYZ"  # by OBG's id
_HOLE_ID, _FREE_ID = -1, -2
_FAN_IDS = range(29, 44)

# By oriented official tile; the last one is the hole's, so `HOLE` indexes it too.
CELL_PAIRS = (*(f"{_NAMES.index(name)},{turns}" for name in sorted(_NAMES) for turns in range(4)), "-1,0")

MAX_CODE_LENGTH = 10_000

_EXAMPLE = "K3-C0-D2/G2-N0-M1/R3-F2-O1"
_LETTER_FOR_DIGIT = {"0": "O", "1": "I", "2": "Z", "5": "S", "8": "B"}
_HOUSE_FOR_TYPED = {"pi": "π", "9.75": "9¾"}
_DIGIT_FOR_LETTER = {"O": "0", "I": "1", "L": "1"}


def has_map(text: str) -> bool:
    """Whether some part of it is plainly a code or an OBG list."""
    return _MAP_LIKE.search(text) is not None


def is_map_like(text: str) -> bool:
    """Whether it is a map and no more, though perhaps a mistyped one."""
    words = [word for row in split_rows(plain_text(text)) for word in row]
    cells = sum(word[0].isalpha() and word[-1].isdigit() for word in words)
    return (cells > 1 or len(words) > 17) and all(len(word) < 4 or word[-1].isdigit() for word in words)


def split_label(text: str) -> tuple[str | None, str]:
    """The label and the rest of `1. CODE`, `Week 1: CODE` or `Week 1 - CODE`."""
    match = _LABEL.match(text)
    if not (match and match.lastindex) or has_map(match[0]) or not text[match.end() :].strip():
        return _split_unmarked_label(text)
    label, rest = _split_unmarked_label(text[match.end() :])
    return (match[2] or label or match[1]).strip(_AROUND_LABEL) or None, rest


def _split_unmarked_label(text: str) -> tuple[str | None, str]:
    """Only before a whole standard map in its plain code, and only if no word could be one of its cells."""
    if "/" in text and (match := _LAST_CODE.fullmatch(text)) and not _CELL_LIKE.search(match[1]):
        rows = _rows(match[2], "/")
        if _is_rectangle(rows) and tuple(sorted((len(rows), len(rows[0])))) in STANDARD_BOARDS.values():
            return match[1].strip(_AROUND_LABEL) or None, text[match.start(2) :]
    return None, text


def link_parameters(text: str) -> list[tuple[str, str]]:
    """Those of a link to the web page or to a deck; none if the text is no such link."""
    if "map=" not in text or not (link := _LINK.fullmatch(text.strip())):
        return []
    from urllib.parse import parse_qsl

    query = _AFTER_LINK.sub("", link[1]).replace("&amp;", "&").partition("#")[0]
    return parse_qsl(query, keep_blank_values=True)


def plain_text(text: str) -> str:
    """The map alone: out of its link or game record, and without label, comments, quotes and typography."""
    text = record[1] if (record := _GAME_RECORD.search(text)) else split_label(text)[1]
    text = dict(link_parameters(text)).get("map", text)
    text = unicodedata.normalize("NFC", text).replace("\r\n", "\n")
    text = re.sub(r"^```\w*\n", "", text.lstrip())
    text = re.sub(r"\\(?=[/_\"])", "", text)  # as JSON and Markdown escape them
    text = _LONE_STAR.sub("?", text)  # a guess at a wildcard, not Markdown: dropping it would lose a cell
    text = re.sub(r"(?:^|(?<=\s))#.*", "", text.translate(_PLAIN)).strip()
    return re.sub(r"([-\s,]\w*\d)\.$", r"\1", text)  # the full stop of a sentence


def split_rows(text: str) -> Rows:
    """The first reading of `plain_text` that is a rectangle, else the most literal one."""
    bracketed = text.startswith(("[", "("))
    text = re.sub(r"[\])][\s,]*[\[(]", "/", text)
    text = re.sub(r"[\[\]()]", " ", text).strip(" \t\n,/")
    # A line break is a row mark, unless there is one already or a code was wrapped at a dash.
    marked = re.sub(r"\s*\n\s*", "\n", text)
    marked = re.sub(r"(?:/\n)+/?|\n/", "/", marked).replace("-\n", "-").replace("\n-", "-")
    rows = _rows(marked, "[/\n]")
    if not _is_rectangle(rows) and (bracketed or "/" in text) and _is_rectangle(joined := _rows(text, "/")):
        rows = joined
    if len(rows) == 1:  # where two kinds of separator take turns, the rarer one ends the rows
        for mark in (",", r"(?<![-\s,])[\s,]+(?![-\s,])"):
            grouped = _rows(text, mark)
            if _is_rectangle(grouped) and len(grouped) > 1 and 1 < len(grouped[0]) <= 6:
                return grouped
    if len(rows) == 1 or all(len(row) == 1 for row in rows):
        return standard_rows([word for row in rows for word in row]) or rows
    return rows


def standard_rows(words: list[str]) -> Rows | None:
    """On the standard board with this many cells, if there is one."""
    width = STANDARD_WIDTHS.get(len(words))
    return [words[at : at + width] for at in range(0, len(words), width)] if width else None


def _rows(text: str, mark: str) -> Rows:
    return [_words(row) for row in re.split(mark, text)]


def _words(row: str) -> list[str]:
    words = _WORD.findall(row)
    if len(words) == 1 and "".join(cells := _JOINED_CELL.findall(words[0])) == words[0]:
        return cells  # no separators at all: K3C0D2
    return words


def _is_rectangle(rows: Rows) -> bool:
    return all(len(row) == len(rows[0]) for row in rows)


def is_obg(text: str) -> bool:
    """Whether plain text is a list of numbers."""
    return re.match(r"[\s\[(]*-?\d+(?:$|[\s,/\])]+(?:$|-?\d))", text) is not None


def obg_rows(text: str) -> Rows:
    """The list's cells, as the words of a code."""
    numbers = re.findall(r"[^\s,/\[\]()]+", text)
    for position, number in enumerate(numbers, 1):
        if not re.fullmatch(r"-?[0-9]{1,9}", number):
            raise InputError(f"item {position} of the OBG list, {quoted(number)}, is not a tile id or turns")
    if len(numbers) % 2 or len(numbers) // 2 not in STANDARD_WIDTHS:
        *lengths, longest = (str(2 * cells) for cells in STANDARD_WIDTHS)
        raise InputError(f"an OBG list has {', '.join(lengths)} or {longest} numbers, not {len(numbers)}")
    words = [_word(at + 1, int(numbers[at]), int(numbers[at + 1])) for at in range(0, len(numbers), 2)]
    return standard_rows(words) or []


def _word(position: int, tile: int, turns: int) -> str:
    if tile in (_HOLE_ID, _FREE_ID):
        return "." if tile == _HOLE_ID else "_"
    if tile in _FAN_IDS:
        raise InputError(f"item {position} of the OBG list: tile {tile} is a fan tile, which we do not have")
    if not 0 <= tile < len(_NAMES):
        raise InputError(f"item {position} of the OBG list: unknown tile {tile}; the ids are 0 to 25")
    if turns == _FREE_ID:  # dealt, but not yet turned
        return _NAMES[tile]
    if not 0 <= turns <= 3:
        raise InputError(f"item {position + 1} of the OBG list: turns are 0 to 3, not {turns}")
    return f"{_NAMES[tile]}{turns}"


class Slot(NamedTuple):
    """One cell of a layout. None leaves the tile, or its turns, to the search."""

    tile: int | None = None  # an index into the tile set, or HOLE
    turns: int | None = None


def find_tile(name: str, tiles: TileSet) -> int:
    for spelling in (name, unicodedata.normalize("NFKC", name)):
        if (index := tiles.find(spelling)) is not None:
            return index
    raise InputError(f"unknown tile {quoted(name)}{_name_hint(name, tiles)}")


def tile_words(text: str) -> list[str]:
    return re.findall(r"[^\s,;]+", text.replace("9 3/4", "9¾"))


def is_kind(word: str, tiles: TileSet) -> bool:
    """A custom tile of a kind's name wins."""
    return word.casefold() in KINDS and tiles.find(word) is None


def find_tiles(text: str, tiles: TileSet, pool: Iterable[int] | None = None) -> list[int]:
    """The tiles of a list such as `A,18,beer`: by name, by the number of a house, or by kind.

    A kind stands for those of the `pool` that have one; by default the pool is every tile.
    """
    found = []
    for word in tile_words(text):
        if not is_kind(word, tiles):
            found.append(_find_listed(word, tiles))
            continue
        symbols = set(KINDS[word.casefold()])
        having = [index for index, tile in enumerate(tiles.tiles) if symbols & set("".join(tile.grid))]
        if not (dealt := having if pool is None else sorted(set(pool).intersection(having))):
            names = ",".join(tiles[index].name for index in having)
            raise InputError(f"no tile of the pool has {word.casefold()}; the tiles that do are {names}")
        found += dealt
    return found


def _find_listed(word: str, tiles: TileSet) -> int:
    number = _HOUSE_FOR_TYPED.get(word.casefold(), word.removeprefix("#"))
    bearers = [index for index, tile in enumerate(tiles.tiles) if number in tile.houses]
    if tiles.find(word) is not None or not (bearers or number.isdecimal()):
        if len(word) > 2 and tiles.find(unicodedata.normalize("NFKC", word)) is None:
            hint = did_you_mean(word, KINDS) or _name_hint(word, tiles)
            raise InputError(f"unknown tile {quoted(word)}{hint} (the kinds are {', '.join(KINDS)})")
        return find_tile(word, tiles)
    if not bearers:
        hint = _name_hint(word, tiles) if word in _LETTER_FOR_DIGIT else ""
        raise InputError(f"no tile has house {quoted(number)}{hint}")
    if len(bearers) > 1:
        names = " and ".join(tiles[index].name for index in bearers)
        raise InputError(f"house {number} is on the tiles {names}: give the name of one")
    return bearers[0]


def _name_hint(name: str, tiles: TileSet) -> str:
    if name in _LETTER_FOR_DIGIT:
        return f"; did you mean {_LETTER_FOR_DIGIT[name]}?"
    if hint := did_you_mean(name, (tile.name for tile in tiles.tiles)):
        return hint
    return "" if tiles.custom else "; the official tiles are A to Z, and others need a tile file"


def cell_name(cell: int, columns: int) -> str:
    """A cell as a person at the table counts it, from 1."""
    return f"row {cell // columns + 1}, column {cell % columns + 1}"


def read_slots(text: str, tiles: TileSet) -> tuple[int, tuple[Slot, ...]]:
    """The number of columns, and the cells in reading order, of a code or an OBG list as pasted."""
    if not isinstance(text, str):
        raise InputError(f"a map is text such as {_EXAMPLE}, not {quoted(text)}")
    if len(text) > MAX_CODE_LENGTH:
        raise InputError(f"{len(text):,} characters are too many for a map: the limit is {MAX_CODE_LENGTH:,}")
    text = plain_text(text)
    if _ADDRESS.match(text):  # a link with a map would be gone by now
        raise InputError(f"the link holds no map; a code looks like {_EXAMPLE}")
    rows = obg_rows(text) if is_obg(text) else split_rows(text)
    if not any(rows):
        raise InputError(f"the map is empty; a code looks like {_EXAMPLE}")
    slots: list[Slot] = []
    places: dict[int, str] = {}
    for row_number, row in enumerate(rows, 1):
        for column_number, word in enumerate(row, 1):
            place = f"row {row_number}, column {column_number}"
            try:
                slot = _read_slot(word, tiles)
            except InputError as error:
                raise InputError(f"{place}: {error}") from None
            if slot.tile is not None and slot.tile != HOLE and places.setdefault(slot.tile, place) != place:
                name = tiles[slot.tile].name
                raise InputError(f"{place}: tile {name} is used twice (first in {places[slot.tile]})")
            slots.append(slot)
    _check_shape(rows)
    return len(rows[0]), tuple(slots)


def _check_shape(rows: Rows) -> None:
    lengths = [len(row) for row in rows]
    columns = Counter(filter(None, lengths)).most_common(1)[0][0]
    for number, length in enumerate(lengths, 1):
        if length != columns:
            cells = "1 cell" if length == 1 else f"{length} cells"
            other = lengths.index(columns) + 1
            raise InputError(f"ragged rows: row {number} has {cells}, but row {other} has {columns}")
    if len(rows) == 1 and columns > 6:
        *sizes, largest = map(str, STANDARD_WIDTHS)
        raise InputError(
            f"{columns} cells in one row: a standard board has {', '.join(sizes)} or {largest}, "
            "and any other needs / between its rows"
        )
    check_size(len(rows), columns)


def _read_slot(word: str, tiles: TileSet) -> Slot:
    if word in ("_", "."):
        return Slot() if word == "_" else Slot(HOLE)
    if word == "?":
        raise InputError("a cell is a tile and its turns, such as K3, or in a layout _ for any tile")
    name = word.rstrip("0123456789")
    turns = word[len(name) :]
    if tiles.find(name) is None and (likely := _mistyped_cell(word, tiles)):
        raise InputError(f"unknown tile in {quoted(word)}; did you mean {likely}?")
    if not name.isalpha():
        raise InputError(f"{quoted(word)} is not a tile and its turns, such as K3")
    tile = find_tile(name, tiles)
    if turns not in ("", "0", "1", "2", "3"):
        shown = turns if len(turns) < 9 else quoted(turns, 8)
        raise InputError(f"{quoted(word)} has {shown} turns, but turns are 0 to 3")
    return Slot(tile, int(turns) if turns else None)


def _mistyped_cell(word: str, tiles: TileSet) -> str | None:
    """The cell meant, if letters and digits that look alike were mixed up, or were swapped."""
    for name, turns in ((word[:-1], word[-1]), (word[1:], word[0])):
        tile = tiles.find(_LETTER_FOR_DIGIT.get(name, name))
        turns = _DIGIT_FOR_LETTER.get(turns.upper(), turns)
        if tile is not None and turns in ("0", "1", "2", "3"):
            return tiles[tile].name + turns
    return None
