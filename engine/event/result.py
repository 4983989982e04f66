"""An event's tables, and the forms that they are written in: JSON, CSV, text and the booklet."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from itertools import groupby
from pathlib import Path
from typing import Any

from fcm_maps.core.errors import InputError
from fcm_maps.core.plain import count_of, printable, table_lines
from fcm_maps.drawing.picture import Shown
from fcm_maps.drawing.sheet import html_document, sheet_page
from fcm_maps.event.plan import Box, Wish
from fcm_maps.formats.entries import AT_TABLE, TERMS, MapRecord
from fcm_maps.formats.write import csv_cell
from fcm_maps.maps.map import Map
from fcm_maps.rules.presets import preset_name

MAX_SHEETS = 2000  # in a booklet, which is then some 60 MB
Record = dict[str, Any]  # a table, as JSON has it
_COLUMNS = "round", "table", "players", "box", "code", "fairness"


@dataclass(frozen=True)
class EventTable:
    round: str
    table: int  # from 1 in each round
    players: int
    box: str | None  # None if the plan has no boxes
    map: Map
    fairness: int | None
    _wish: Wish = field(repr=False, compare=False)
    _box: Box | None = field(repr=False, compare=False)

    @property
    def code(self) -> str:
        return str(self.map)

    @property
    def record(self) -> MapRecord:
        """The map with all that judges it."""
        return MapRecord(self.map, f"{self.round}{AT_TABLE}{self.table}", self.players, self._wish.options)

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _COLUMNS} | self._wish.terms


@dataclass(frozen=True)
class Event:
    """It iterates as its tables' records, so it is taken wherever a list of maps is."""

    title: str
    tables: tuple[EventTable, ...]
    seed: int
    changes: tuple[str, ...]  # since the last run: which tables changed, and why

    def __iter__(self) -> Iterator[MapRecord]:
        return (table.record for table in self.tables)

    def to_dict(self) -> dict[str, Any]:
        return {"title": self.title, "tables": [table.to_dict() for table in self.tables]}

    def html(self) -> str:
        """The booklet to print: an overview, then a set-up sheet for each table. It needs no other file."""
        check_sheets(len(self.tables))
        style = Path(__file__).with_name("static").joinpath("booklet.css").read_text("utf-8")
        sheets = (_sheet(table, self.title) for table in self.tables)
        return html_document(self.title, ["\n".join(_overview(self)), *sheets], style)


def check_sheets(count: int) -> None:
    if count > MAX_SHEETS:
        raise InputError(
            f"a booklet holds at most {MAX_SHEETS:,} tables, and the event has {count:,}; write CSV"
        )


def event_csv(event: Event) -> str:
    records = [table.to_dict() for table in event.tables]
    columns = [*_COLUMNS, *(name for name in TERMS if any(name in record for record in records))]
    rows = ([csv_cell(record.get(name, TERMS.get(name))) for name in columns] for record in records)
    return "".join(",".join(row) + "\n" for row in (columns, *rows))


def _rounds(event: Event) -> Iterator[tuple[str, list[list[str]]]]:
    """Each round's heading, and its rows under a row of column names. The code is last."""
    for name, group in groupby(event.tables, lambda table: table.round):
        tables = list(group)
        columns = ["table", "players", *["box"] * bool(tables[0].box), "fairness", "code"]
        rows = [[printable(str(getattr(table, column))) for column in columns] for table in tables]
        players = count_of(sum(table.players for table in tables), "player")
        yield printable(f"{name}: {players}, {_theme(tables[0])}"), [columns, *rows]


def event_text(event: Event) -> str:
    paragraphs = [printable(event.title)] if event.title else []
    for heading, rows in _rounds(event):
        lines = (f"  {line}" for line in table_lines(rows, "<" * len(rows[0])))
        paragraphs.append("\n".join([heading, *lines]))
    return "\n\n".join(paragraphs) + "\n"


def _theme(table: EventTable) -> str:
    options = table._wish.options
    return preset_name(options).replace(",", " and ") + " with Ketchup" * bool(options.get("ketchup"))


def _overview(event: Event) -> Iterator[str]:
    yield f'<section class="overview">\n<h1>{escape(printable(event.title or "Food Chain Magnate"))}</h1>'
    for heading, (columns, *rows) in _rounds(event):
        names = "".join(f"<th>{name.capitalize()}</th>" for name in columns)
        yield f"<h2>{escape(heading)}</h2>\n<table>\n<thead><tr>{names}</tr></thead>"
        yield from (f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>" for row in rows)
        yield "</table>"
    yield "</section>"


def _sheet(table: EventTable, title: str) -> str:
    facts = {"Box": table.box, "Theme": _theme(table), "Fairness": table.fairness}
    line = " · ".join(f"{name}: {value}" for name, value in facts.items() if value is not None)
    named = table._box.lost if table._box else ()
    lost = sorted(name for name in named if table.map.tiles.find(name) is not None)
    return sheet_page(table.record, Shown(asked={"exclude": lost}), title, [line], signed=True)
