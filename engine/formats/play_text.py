"""Routes, first restaurants and the spots for the next one, as text for a person."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence

from fcm_maps.core.plain import count_of, table_lines
from fcm_maps.maps.squares import square_name
from fcm_maps.play.results import House, OrderPlan, Resources, Route, Spots, Square, Start, Starts, Styles
from fcm_maps.scoring.results import Drinks

_WIDTH = 79

_CAVEAT = "\nThe forecast predicts where players build, not who wins."
_METHODS = {
    "fairest": "The fairest legal set of good spots, to hand out in place of a draft:",
    "draft": "The starts that the draft gives in a usual game:",
    "by hand": "The starts placed by hand:",
}
_CUT_SHORT = "The fairest set found, to hand out in place of a draft (too many to try all):"


def square_names(squares: Iterable[Square]) -> str:
    return " ".join(map(square_name, squares))


def wrapped(lead: str, text: str) -> list[str]:
    return textwrap.wrap(text, _WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead))


def _drinks_text(drinks: Drinks) -> str:
    return ", ".join(f"{count} {drink}" for drink, count in drinks.items() if count) or "nothing"


def _haul_text(found: Route | OrderPlan) -> str:
    if isinstance(found, OrderPlan):
        return f"{sum(found.covered.values())} of {sum(found.order.values())}: {_drinks_text(found.covered)}"
    return f"{count_of(len(found.sources), 'source')}: {_drinks_text(found.drinks)}"


def _route_lines(route: Route) -> Iterator[str]:
    yield f"{route.buyer} from {square_name(route.entrance)}, range {route.range}, {_haul_text(route)}"
    if route.sources:
        yield from wrapped("  sources  ", square_names(route.sources))
        lead = "  tiles    " if route.buyer == "zeppelin" else "  path     "
        yield from wrapped(lead, square_names(route.path))


def routes_text(found: Sequence[Route] | Sequence[OrderPlan], ranked: bool) -> Iterator[str]:
    """The first in full, then if `ranked` all entrances, grouped by what they get."""
    if not found:
        yield "No square of this map can be a restaurant's entrance."
        return
    if isinstance(best := found[0], OrderPlan):
        yield f"Order: {_drinks_text(best.order)}. Covered: {_haul_text(best)}."
    for route in best.routes if isinstance(best, OrderPlan) else [best]:
        yield from _route_lines(route)
    if ranked:
        groups: dict[str, list[Square]] = {}
        for each in found:
            groups.setdefault(_haul_text(each), []).append(each.entrance)
        yield f"\nAll {len(found)} entrances, best first:"
        for haul, entrances in groups.items():
            yield haul
            yield from wrapped("  ", square_names(entrances))


def _house_name(house: House) -> str:
    return house.number or f"at {square_name(house.squares[0])}"


def _with_distances(houses: Iterable[House]) -> str:
    return ", ".join(f"{_house_name(house)} ({house.distance})" for house in houses)


def _start_row(start: Start) -> list[object]:
    resources = (
        f"{amount:.{decimals}f} {'-' if percent is None else f'{percent:.0f}%':>5}"
        for amount, percent, decimals in zip(start.resources, start.percents, (2, 0, 1), strict=True)
    )
    figures = f"{start.worth:.3g}", f"{start.percent_of_mean:.1f}%"
    return [start.player, square_name(start.entrance), *resources, *figures]


def _starts_table(starts: Iterable[Start]) -> list[str]:
    header = ["player", "entrance", *Resources._fields, "worth", "of the mean"]
    return table_lines([header, *map(_start_row, starts)])


def draft_text(found: Starts, given: int) -> Iterator[str]:
    """What stands above the map: each seat's lot, and what the map shows."""
    if found.method == "by hand":
        yield "What these starts give each seat, against the mean:"
    else:
        after = f" after {count_of(given, 'start')} placed by hand" if given else ""
        yield f"What the draft gives each seat{after}, against the mean:"
    seats = enumerate(zip(*found.draft, strict=True), 1)
    rows = ([player, *(f"{percent:.1f}%" for percent in percents)] for player, percents in seats)
    yield from table_lines([["player", *(f"{style} game" for style in Styles._fields)], *rows])
    yield f"Fairness {found.fairness}: the worst seat as a percentage of the best, in the least even game.\n"
    yield _METHODS[found.method] if found.proved else _CUT_SHORT


def _and(words: Iterable[object]) -> str:
    *first, last = map(str, words)
    return f"{', '.join(first)} and {last}" if first else last


def _named(noun: str, names: Sequence[object]) -> str:
    return f"{noun}{'s' * (len(names) > 1)} {_and(names)}"


def contest_lines(contested: Sequence[House], players: int) -> list[str]:
    """Sentences on which houses are fought over, and by whom."""
    if not contested:
        return ["No house is fought over."]
    lines = []
    for rivals in sorted({house.players for house in contested}):
        names = [_house_name(house) for house in contested if house.players == rivals]
        names.sort(key=lambda name: (len(name), name))
        lines.append(f"{_named('Player', rivals)} fight over {_named('house', names)}.")
    if lone := [seat for seat in range(1, players + 1) if all(seat not in h.players for h in contested)]:
        lines.append(f"{_named('Player', lone)} {'has' if len(lone) == 1 else 'have'} no rival.")
    return lines


def drink_lines(kinds: Sequence[Sequence[str]]) -> list[str]:
    """A sentence for each seat, from the kinds of drink that each can reach."""
    return [f"Player {seat}'s cart reaches {_and(own or ['no drink'])}." for seat, own in enumerate(kinds, 1)]


def play_lines(found: Starts) -> list[str]:
    """How the game would open, in players' words."""
    kinds = [start.drink_kinds for start in found.starts]
    return [*contest_lines(found.contested, len(kinds)), *drink_lines(kinds)]


def starts_text(found: Starts) -> Iterator[str]:
    yield from _starts_table(found.starts)
    yield ""
    for sentence in play_lines(found):
        yield from textwrap.wrap(sentence, _WIDTH, subsequent_indent="  ")
    yield "\nNearest houses, each with its distance:"
    for start in found.starts:
        yield from wrapped(f"  player {start.player}  ", _with_distances(start.houses) or "none")
    for players in sorted({house.players for house in found.frontier}):
        tied = _with_distances(house for house in found.frontier if house.players == players)
        yield from wrapped(f"  players {_and(players)} tie for ", tied)
    if found.unreached:
        yield from wrapped("  nobody reaches ", ", ".join(map(_house_name, found.unreached)))
    yield "\nDistances between starts (- is no road):"
    seats = [start.player for start in found.starts]
    cells = (["-" if distance is None else distance for distance in row] for row in found.distances)
    rows = ([seat, *row] for seat, row in zip(seats, cells, strict=True))
    yield from table_lines([["player", *seats], *rows])
    yield _CAVEAT


def spots_text(found: Spots) -> Iterator[str]:
    if found.placed:
        yield from ["Placed so far:", *_starts_table(found.placed), ""]
    alike: dict[str, list[Square]] = {}
    for spot in sorted(found.spots, key=lambda spot: -spot.worth):
        alike.setdefault(f"{spot.worth:#.3g}", []).append(spot.entrance)
    if alike:
        yield f"The worth of {count_of(len(found.spots), 'entrance')} to the next player, best first:"
    else:
        yield "No entrance is left to take."
    for worth, entrances in alike.items():
        yield from wrapped(f"{worth:>8}  ", square_names(sorted(entrances)))
    yield _CAVEAT
