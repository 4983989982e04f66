"""Blocks of maps as records: JSON, CSV or plain objects, with no Python object for each cell."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.plain import plain, printable
from fcm_maps.formats.entries import FORMULA, TERMS, MapRecord, field_text, terms_fields
from fcm_maps.maps.batch import Maps, code_lines, turned_maps
from fcm_maps.maps.codes import CELL_PAIRS
from fcm_maps.maps.map import Map
from fcm_maps.rules.measures import MEASURES, Measure
from fcm_maps.rules.presets import RuleOptions
from fcm_maps.rules.ruleset import Rules
from fcm_maps.scoring import evaluate
from fcm_maps.scoring.evaluate import Spelling, measure_maps, measure_values, violations_of
from fcm_maps.scoring.results import ALWAYS, CSV_COLUMNS, CSV_COUNTS
from fcm_maps.scoring.tables import Table
from fcm_maps.tiles import TileSet

Fields = Mapping[str, Sequence[Any]]  # by name, one JSON value a map

_MOST = 999  # above any count
_AS_OBJECTS = Spelling(plain, list)
_AS_JSON = Spelling(
    lru_cache(1 << 14, typed=True)(lambda value: json.dumps(plain(value))),
    lambda texts: f"[{', '.join(texts)}]",
)
_AS_NAMES = Spelling(lambda violation: violation.rule, " ".join)


@dataclass
class Records:
    """Valid maps of one size that are judged alike, and what is to be written about them.

    A record is a score, then `fields`, `measures`, the seats, the `terms` of its judging, and its label.
    """

    maps: Maps
    columns: int
    tiles: TileSet
    rules: Rules
    options: RuleOptions = field(default_factory=RuleOptions)  # that gave the rules
    measures: tuple[Measure, ...] = ()
    seats: bool = False  # they come with fairness too
    fields: Fields = field(default_factory=dict)
    labels: Sequence[str | None] = ()  # one a map, or none at all

    @classmethod
    def of(cls, record: MapRecord) -> Records:
        board, labels = record.map, [record.label] if record.label else []
        cells = np.array([board.cells], np.int16)
        return cls(cells, board.columns, board.tiles, record.rules, record.options, labels=labels)

    def holding(self, maps: Maps | Sequence[Map], **fields: Sequence[Any]) -> Records:
        """Other maps, written about in the same way."""
        cells = maps if isinstance(maps, np.ndarray) else np.array([each.cells for each in maps], np.int16)
        return replace(self, maps=cells.reshape(-1, self.maps.shape[1]), fields=fields, labels=())

    def part(self, start: int, end: int) -> Records:
        fields = {name: values[start:end] for name, values in self.fields.items()}
        return replace(self, maps=self.maps[start:end], fields=fields, labels=self.labels[start:end])

    def each(self) -> list[MapRecord]:
        judged: RuleOptions = {**self.options, "rules": self.rules}
        pairs = zip_longest(self.boards(), self.labels)
        return [MapRecord(board, label, self.rules.players, judged) for board, label in pairs]

    def boards(self) -> list[Map]:
        return [Map(self.columns, tuple(cells), self.tiles) for cells in self.maps.tolist()]

    @cached_property
    def scored(self) -> Table:
        return measure_maps(self.maps, self.columns, self.tiles, self.rules, measures=self.measures)

    @cached_property
    def terms(self) -> dict[str, Any]:
        """What a reader needs to judge the maps in the same way."""
        return terms_fields(self.rules, self.options)

    @cached_property
    def draft(self) -> Any:
        from fcm_maps.play.forecast import Seats

        return Seats(self.maps, self.columns, self.tiles, self.rules)

    def code_lines(self) -> bytes:
        return code_lines(self.maps, self.columns, self.tiles)

    def obg_lines(self) -> bytes:
        """One OBG list a line. The maps must have passed `check_fits_obg`."""
        is_tall = self.maps.shape[1] > self.columns**2
        maps = turned_maps(self.maps, self.columns, 1)[0] if is_tall else self.maps
        words = np.array([f"{pair},".encode() for pair in CELL_PAIRS]).take(maps)
        words[:, -1] = np.array([f"{pair}\n".encode() for pair in CELL_PAIRS]).take(maps[:, -1])
        return words.tobytes().translate(None, b"\0")

    def objects(self) -> list[dict[str, Any]]:
        """The records as JSON has them. Equal parts are one object, so change none in place."""
        columns = self._score_columns(self.code_lines().decode().split(), _AS_OBJECTS)
        pairs = zip_longest(_rows(columns | self._appended()), self.labels)
        return [record | self.terms | ({"label": label} if label else {}) for record, label in pairs]

    def json_lines(self) -> bytes:
        """One record a line: what `json.dumps` gives for each of `objects`, many times faster."""
        columns = self._score_columns(list(map(json.dumps, self.code_lines().decode().split())), _AS_JSON)
        columns |= {name: list(map(json.dumps, values)) for name, values in self._appended().items()}
        terms = (f'"{name}": {json.dumps(value)}'.replace("%", "%%") for name, value in self.terms.items())
        slots = ", ".join([*(f'"{name}": %s' for name in columns), *terms])
        line = "{" + slots + ("%s}\n" if self.labels else "}\n")
        if self.labels:
            columns["label"] = [f', "label": {json.dumps(label)}' if label else "" for label in self.labels]
        return "".join(map(line.__mod__, zip(*columns.values(), strict=True))).encode()

    def csv_header(self) -> list[str]:
        return csv_header(self.fields, self.measures, self.seats, self.rules.players, self.stated)

    @property
    def stated(self) -> list[str]:
        """The columns that only some tables need."""
        return [*self.terms, *["label"] * any(self.labels)]

    def csv_lines(self, header: Sequence[str] = ()) -> bytes:
        """One row a map, under its own header or a wider one."""
        row_type = [("verdict", "S8"), ("each", np.uint32, len(CSV_COUNTS)), ("end", "S1")]
        counts = np.empty(len(self.maps), row_type)
        verdicts = np.array([b",%d,%b" % (self.rules.players, word) for word in (b"false", b"true")], "S8")
        counts["verdict"], counts["end"] = verdicts.take(self.scored["balanced"]), b"\n"
        counts["each"] = _count_cells().take(np.stack([self.scored[name] for name in CSV_COUNTS], axis=1))
        pieces = [b""] * (3 * len(self.maps))
        pieces[0::3] = self.code_lines().split(b"\n")[:-1]
        pieces[1::3] = counts.tobytes().translate(None, b"\0").split(b"\n")[:-1]
        pieces[2::3] = self._violations_cells()
        lines, appended = b"".join(pieces), (header or self.csv_header())[len(CSV_COLUMNS) :]
        own = {**self.fields, **self._measure_values(), **({"label": self.labels} if self.labels else {})}
        for player in range(self.rules.players if _has_seats(self.seats, self.measures) else 0):
            own[f"seat_{player + 1}"] = [seats and seats[player] for seats in self._seat_values]
        shared = {name: csv_cell((TERMS | self.terms).get(name)) for name in appended if name not in own}
        if len(shared) == len(appended):
            ending = ",".join(["", *shared.values()]).encode() + b"\n"
            return lines.replace(b"\n", ending) if shared else lines
        cells = (
            map(csv_cell, own[name]) if name in own else [shared[name]] * len(self.maps) for name in appended
        )
        return with_endings(lines, ["," + ",".join(row) for row in zip(*cells, strict=True)])

    def _score_columns(self, codes: list[str], spelling: Spelling) -> dict[str, Sequence[Any]]:
        parts = evaluate.new_parts(len(self.maps))
        self.scored = measure_maps(self.maps, self.columns, self.tiles, self.rules, parts, self.measures)
        return dict(
            zip(ALWAYS, evaluate.score_columns(codes, self.scored, parts, self.rules, spelling), strict=True)
        )

    def _measure_values(self) -> dict[str, list[float | None]]:
        return {measure.name: measure_values(measure, self.scored) for measure in self.measures}

    @cached_property
    def _seat_values(self) -> list[list[float] | None]:
        """Under the weights in force. None where there is no room."""
        return [None if math.isnan(seats[0]) else seats for seats in self.draft.percents[:, 0].tolist()]

    def _appended(self) -> dict[str, Sequence[Any]]:
        appended = dict(self.fields)
        if self.measures:
            appended["measures"] = _rows(self._measure_values())
        if _has_seats(self.seats, self.measures):
            appended["seats"] = self._seat_values
        return appended

    def _violations_cells(self) -> list[bytes]:
        cells = list(map(_violations_cell, self.scored["broken"].tolist()))
        later = np.flatnonzero(self.scored["broken"] >> 15)  # that bit does not say which rule
        broken = violations_of(self.scored[later], self.rules, _AS_NAMES)
        for at, names in zip(later.tolist(), broken, strict=True):
            cells[at] = f",{names}\n".encode()
        return cells


def _rows(columns: Fields) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _has_seats(asked: bool, measures: Iterable[Measure]) -> bool:
    return asked or any(measure.name == "fairness" for measure in measures)


def csv_header(
    fields: Iterable[str], measures: Sequence[Measure], seats: bool, players: int, terms: Iterable[str]
) -> list[str]:
    """`players` is the most that any row has."""
    seat_names = (f"seat_{player + 1}" for player in range(players if _has_seats(seats, measures) else 0))
    names = dict.fromkeys([*CSV_COLUMNS, *fields, *(each.name for each in measures), *seat_names, *terms])
    # These two come last, so that the other columns lie where readers expect them.
    return sorted(names, key=lambda name: name in ("bound", "then_value"))


def csv_cell(value: object) -> str:
    """A user's text stays text: on one line, in quotes if it needs them, and never a formula."""
    text = field_text(value)
    if isinstance(value, int | float) or not text:
        return text
    text = printable(text)
    text = "'" + text if FORMULA.match(text) else text
    return '"' + text.replace('"', '""') + '"' if re.search('[",;]', text) else text


@cache
def _count_cells() -> NDArray[np.uint32]:
    """`,12` by count, in four bytes padded with zeros. The last is for -1, nothing to count."""
    return np.array([*(b",%d" % count for count in range(_MOST + 1)), b",0"], "S4").view(np.uint32)


@cache
def _violations_cell(broken: int) -> bytes:
    return f",{' '.join(rule.name for bit, rule in enumerate(MEASURES) if broken >> bit & 1)}\n".encode()


def with_endings(lines: bytes, endings: Sequence[str]) -> bytes:
    if not endings:
        return lines
    pairs = zip(lines.splitlines(), endings, strict=True)
    return b"".join(line + ending.encode() + b"\n" for line, ending in pairs)
