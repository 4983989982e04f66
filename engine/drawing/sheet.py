"""The set-up sheet: printable HTML with one page a map, on A4 and on Letter, either way up."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from html import escape
from itertools import count
from pathlib import Path
from typing import Unpack

from fcm_maps.core.errors import InputError
from fcm_maps.core.plain import count_of, printable
from fcm_maps.drawing import MAX_PAGES, picture
from fcm_maps.drawing.catalog import describe
from fcm_maps.drawing.overlays import Layers
from fcm_maps.formats.entries import MapRecord
from fcm_maps.formats.play_text import contest_lines, drink_lines
from fcm_maps.maps.codes import cell_name
from fcm_maps.maps.features import Square, tile_at
from fcm_maps.maps.map import GivenMaps, Map
from fcm_maps.play.results import NoRoom, Route, Spots, Starts
from fcm_maps.problem.options import DealOptions, JudgingOptions, checked
from fcm_maps.rules.presets import RuleOptions, deals_ketchup, presets_in, rules_for
from fcm_maps.rules.ruleset import Rules
from fcm_maps.tiles import BASE_TILES, DRINK_TYPES, HOLE, KETCHUP_TILES, tile_of, turns_of
from fcm_maps.tiles.tile import OFFICIAL_COUNT

_EMPLOYEE_COPIES = {2: "1", 3: "1", 4: "2", 5: "3", 6: "3"}
_BILLBOARDS_OUT = {2: "12, 15, 16", 3: "15, 16", 4: "16", 5: "none", 6: "none"}
_EXPANSION = range(KETCHUP_TILES.start, OFFICIAL_COUNT)

_GAME = "Food Chain Magnate"
_MOST_FAULTS = 3  # conditions that a verdict names, to leave the map its room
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


def _text(text: str) -> str:
    return escape(printable(text))


def _tile_list(board: Map, ketchup: bool, lost: Collection[int]) -> Iterator[str]:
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
    expanded = ketchup or any(tile in _EXPANSION for tile in used)  # then all of the expansion is in the box
    boxed = [*BASE_TILES, *(_EXPANSION if expanded else ()), *board.tiles.custom]
    spare = [board.tiles[tile] for tile in boxed if tile not in used and tile not in lost]
    if spare:
        names = ", ".join(f"{tile.name} ({describe(tile)})" for tile in spare[:_MOST_SPARES])
        more = f", and {len(spare) - _MOST_SPARES} more of your own" if spare[_MOST_SPARES:] else ""
        yield f'<p class="spare"><strong>Leave in the box:</strong> {_text(names)}{more}</p>'


def _summary(layers: Layers, rules: Rules, unmet: Sequence[str]) -> str:
    found = layers.features
    drinks = (f"{sum(site.kind == drink for site in found.drinks)} {drink}" for drink in DRINK_TYPES)
    systems, areas = len(found.road_systems), len(found.neighborhoods)
    parts = count_of(systems, "road system"), count_of(areas, "neighborhood")
    totals = ", ".join((count_of(len(found.houses), "house"), *drinks, *parts))
    broken = [place.rule.name.replace("_", " ") for place in layers.broken(rules)]
    faults = [f"<b>Out of range:</b> {', '.join(broken)}."] if broken else []
    faults += (f"<b>{_text(text)}.</b>" for text in unmet[:_MOST_FAULTS])
    faults += [f"<b>And {len(unmet) - _MOST_FAULTS} more.</b>"] if unmet[_MOST_FAULTS:] else []
    return " ".join([f"{totals}.", *(faults or ["<b>Every rule holds.</b>"] * any(rules.binding()))])


def _seats(record: MapRecord, shown: picture.Shown, signed: bool) -> str:
    """What the draft gives each seat. If starts are drawn on the map, their legend tells that instead."""
    from fcm_maps.play.starts import place_starts

    try:
        starts = None if shown.starts else place_starts(record, draft=True)
    except NoRoom:
        starts = None
    players = record.rules.players
    seats, text = [f"Player {player}" for player in range(1, players + 1)], ""
    if starts:
        tiles = (_tile_under(record.map, start.entrance) for start in starts.starts)
        places = ", ".join(f"player {player} on tile {name}" for player, name in enumerate(tiles, 1))
        seats = drink_lines([start.drink_kinds for start in starts.starts])
        sentences = [f"{places}.", *contest_lines(starts.contested, players), *([] if signed else seats)]
        text = f"<p><strong>Forecast of the draft:</strong> {_text(' '.join(sentences))}</p>"
    blanks = (f'<p class="seat"><span>{seat}</span> <i>Name</i> <i>Result</i></p>' for seat in seats * signed)
    return f'<div class="play">{text}{"".join(blanks)}</div>' if text or signed else ""


def _tile_under(board: Map, square: Square) -> str:
    row, column = tile_at(square)
    return board.tiles[tile_of(board.cells[row * board.columns + column])].name


def _page_body(
    record: MapRecord, shown: picture.Shown, lines: Sequence[str] = (), signed: bool = False
) -> Iterator[str]:
    shown, rules = picture.completed(record, shown), record.rules
    layers, lost = picture.layers_for(record, shown), _lost_tiles(record, shown)
    yield f"<code>{_text(str(record.map))}</code>"
    yield f"<figure>{picture.map_scene(layers, on_sheet=True).svg()}</figure>"
    yield _seats(record, shown, signed)
    yield "<aside>"
    yield from (f"<p>{_text(line)}</p>" for line in lines)
    yield f"<p>{_summary(layers, rules, picture.unmet_texts(record, shown))}</p>"
    yield "<dl>"
    for name, value in setup_facts(rules, record.options).items():
        yield f"<div><dt>{name}</dt> <dd>{value}</dd></div>"
    yield "</dl>"
    yield from _tile_list(record.map, deals_ketchup(rules.players, record.options), lost)
    yield "</aside>"


def _lost_tiles(record: MapRecord, shown: picture.Shown) -> Collection[int]:
    if not (lost := (shown.asked or {}).get("exclude")):
        return ()
    from fcm_maps.problem.problem import make_problem

    options: DealOptions = {"exclude": lost, "tiles": record.map.tiles, "ketchup": True}
    return make_problem(record.rules.players, options).exclude


def _page(record: MapRecord, title: str, number: str, body: Iterable[str]) -> str:
    label = picture.heading_of(record)
    beside = " · ".join(filter(None, (label and title, number, f"{record.rules.players} players")))
    header = f"<header><h1>{_text(label or title or _GAME)}</h1> <p>{_text(beside)}</p></header>"
    return "\n".join(["<section>", header, *body, "</section>"])


def sheet_page(
    record: MapRecord, shown: picture.Shown, beside: str = "", lines: Sequence[str] = (), signed: bool = False
) -> str:
    """One printed page under the record's label, with some `lines` of text above its verdict.

    If `signed`, each seat has a line for a name and one for a result.
    """
    return _page(record, beside, "", _page_body(record, shown, lines, signed))


def html_document(title: str, sections: Iterable[str], style: str = "") -> str:
    """Each `<section>` begins a printed page. `style` is laid over the sheets' own."""
    style = Path(__file__).with_name("static").joinpath("sheet.css").read_text("utf-8") + style
    head = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{_text(title or _GAME)}</title>\n<style>\n{style}</style>\n</head>\n<body>",
    ]
    return "\n".join([*head, *sections, "</body>\n</html>\n"])


def sheets_html(records: Iterable[MapRecord], shown: picture.Shown, title: str) -> str:
    """Each map is drawn as it comes, and the pages are numbered at the end."""
    drawn = [(record, list(_page_body(record, shown))) for record in records]
    numbers = (f"Map {number} of {len(drawn)}" * (len(drawn) > 1) for number in count(1))
    return html_document(title, (_page(record, title, next(numbers), body) for record, body in drawn))


def setup_sheets(
    boards: GivenMaps,
    players: int | None = None,
    *,
    overlays: str | Iterable[str] = (),
    route: Route | Sequence[Route] | None = None,
    starts: Starts | None = None,
    spots: Spots | None = None,
    title: str | None = None,
    **options: Unpack[JudgingOptions],
) -> str:
    """An HTML document that prints one page a map. It needs no other file. The keywords are `draw`'s.

    A record from `read_records` gives its page its label, and is judged by its own rules.
    The verdict covers `fair`, the layout and the conditions on tiles too.
    """
    records, asked = picture.read_boards(boards, players, options), checked("show", options)
    if len(records) > MAX_PAGES:
        raise InputError(f"a set-up sheet holds at most {MAX_PAGES} maps")
    shown = picture.Shown(picture.read_overlays(overlays), route, starts, spots, asked)
    return sheets_html(records, shown, picture.read_title(title))
