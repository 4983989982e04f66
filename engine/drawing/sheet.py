"""The set-up sheet: printable HTML with one page a map, on A4 and on Letter, either way up."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

from fcm_maps.core.errors import InputError
from fcm_maps.core.plain import count_of
from fcm_maps.drawing import MAX_PAGES
from fcm_maps.drawing.catalog import describe
from fcm_maps.drawing.overlays import Layers
from fcm_maps.drawing.picture import (
    Boards,
    Shown,
    heading_of,
    layers_for,
    map_scene,
    read_boards,
    read_overlays,
    read_title,
)
from fcm_maps.drawing.svg import printable
from fcm_maps.formats.entries import MapRecord
from fcm_maps.maps.codes import cell_name
from fcm_maps.maps.map import Map
from fcm_maps.rules.presets import RuleOptions, deals_ketchup, presets_in, rules_for
from fcm_maps.rules.ruleset import Rules
from fcm_maps.tiles import BASE_TILES, DRINK_TYPES, HOLE, KETCHUP_TILES, TileSet, tile_of, turns_of
from fcm_maps.tiles.tile import OFFICIAL_COUNT

if TYPE_CHECKING:
    from fcm_maps.play.results import Route, Spots, Starts

_EMPLOYEE_COPIES = {2: "1", 3: "1", 4: "2", 5: "3", 6: "3"}
_BILLBOARDS_OUT = {2: "12, 15, 16", 3: "15, 16", 4: "16", 5: "none", 6: "none"}
_EXPANSION = range(KETCHUP_TILES.start, OFFICIAL_COUNT)

_GAME = "Food Chain Magnate"
_MOST_SPARES = 30  # more than the official tiles leave over, and few enough to leave the map its room


def setup_facts(rules: Rules, options: RuleOptions) -> dict[str, str]:
    """The `intro` preset means the introductory game. A saved series has its ranges, but not its name."""
    players, named = rules.players, presets_in(options)[0]
    intro = named == "intro" or rules.ranges == rules_for(players, preset="intro").ranges
    facts = {
        "Bank": f"${(75 if intro else 50) * players}",
        "Copies of each 1x employee": _EMPLOYEE_COPIES[players],
        "Billboards to remove, by number": _BILLBOARDS_OUT[players],
    }
    return facts | ({"Introductory game": "no reserve cards, milestones or salaries"} if intro else {})


def tiles_in_the_box(tiles: TileSet, used: Collection[int], ketchup: bool) -> list[int]:
    """The base tiles and the custom ones, and the whole expansion if any of it is in play."""
    expanded = ketchup or any(tile in _EXPANSION for tile in used)
    return [*BASE_TILES, *(_EXPANSION if expanded else ()), *tiles.custom]


def _text(text: str) -> str:
    return escape(printable(text))


def _tile_list(board: Map, ketchup: bool) -> Iterator[str]:
    placed = sorted((oriented, cell) for cell, oriented in enumerate(board.cells) if oriented != HOLE)
    yield f"<h2>Take out {count_of(len(placed), 'tile')}</h2>\n<ul>"
    for oriented, cell in placed:
        tile = board.tiles[tile_of(oriented)]
        place = f"{cell_name(cell, board.columns)} · {count_of(turns_of(oriented), 'turn')}"
        about = f"<span>{_text(describe(tile))} <small>{place}</small></span>"
        opening = '<li class="long">' if len(tile.name) > 2 else "<li>"
        yield f"{opening}<b>{_text(tile.name)}</b> {about}</li>"
    yield "</ul>"
    used = {tile_of(oriented) for oriented, _ in placed}
    spare = [board.tiles[tile] for tile in tiles_in_the_box(board.tiles, used, ketchup) if tile not in used]
    if spare:
        names = ", ".join(f"{tile.name} ({describe(tile)})" for tile in spare[:_MOST_SPARES])
        more = f", and {len(spare) - _MOST_SPARES} more of your own" if spare[_MOST_SPARES:] else ""
        yield f'<p class="spare"><strong>Leave in the box:</strong> {_text(names)}{more}</p>'


def _summary(layers: Layers, rules: Rules) -> str:
    found = layers.features
    drinks = (f"{sum(site.kind == drink for site in found.drinks)} {drink}" for drink in DRINK_TYPES)
    parts = (
        count_of(len(found.road_systems), "road system"),
        count_of(len(found.neighborhoods), "neighborhood"),
    )
    totals = ", ".join((count_of(len(found.houses), "house"), *drinks, *parts))
    if broken := [place.rule.name.replace("_", " ") for place in layers.broken(rules)]:
        return f"{totals}. <b>Out of range:</b> {', '.join(broken)}."
    return f"{totals}. <b>Every rule holds.</b>" if any(rules.binding()) else f"{totals}."


def _page(record: MapRecord, shown: Shown, title: str, number: str) -> Iterator[str]:
    layers, rules = layers_for(record, shown), record.rules
    label = heading_of(record)
    heading = label or title or _GAME
    beside = " · ".join(filter(None, (label and title, number, f"{rules.players} players")))
    yield f"<section>\n<header><h1>{_text(heading)}</h1> <p>{_text(beside)}</p></header>"
    yield f"<code>{_text(str(record.map))}</code>"
    yield f"<figure>{map_scene(layers, on_sheet=True).svg()}</figure>"
    yield f"<aside>\n<p>{_summary(layers, rules)}</p>\n<dl>"
    for name, value in setup_facts(rules, record.options).items():
        yield f"<div><dt>{name}</dt> <dd>{value}</dd></div>"
    yield "</dl>"
    yield from _tile_list(record.map, deals_ketchup(rules.players, record.options))
    yield "</aside>\n</section>"


def sheets_html(records: Sequence[MapRecord], shown: Shown, title: str) -> str:
    if len(records) > MAX_PAGES:
        raise InputError(f"a set-up sheet holds at most {MAX_PAGES} maps")
    style = Path(__file__).with_name("static").joinpath("sheet.css").read_text("utf-8")
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_text(title or _GAME)}</title>\n<style>\n{style}</style>\n</head>\n<body>",
    ]
    for index, record in enumerate(records, 1):
        lines += _page(record, shown, title, f"Map {index} of {len(records)}" if records[1:] else "")
    return "\n".join([*lines, "</body>\n</html>\n"])


def setup_sheets(
    boards: Boards,
    players: int | None = None,
    *,
    overlays: str | Iterable[str] = (),
    route: Route | Sequence[Route] | None = None,
    starts: Starts | None = None,
    spots: Spots | None = None,
    title: str | None = None,
    **options: Unpack[RuleOptions],
) -> str:
    """An HTML document that prints one page a map. It needs no other file. The keywords are `draw`'s.

    A record from `read_records` gives its page its label, and is judged by its own player count and pool.
    """
    shown, heading = Shown(read_overlays(overlays), route, starts, spots), read_title(title)
    return sheets_html(read_boards(boards, players, options), shown, heading)
