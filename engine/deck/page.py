"""A deck as one HTML file, built from its own scripts and those that it shares with the web page."""

import base64
import hashlib
import json
import re
from collections.abc import Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from fcm_maps import __version__
from fcm_maps.deck.piles import Pile
from fcm_maps.drawing.catalog import tiles_for_pages
from fcm_maps.drawing.sheet import setup_facts
from fcm_maps.maps.codes import CELL_PAIRS
from fcm_maps.maps.grid import STANDARD_BOARDS
from fcm_maps.play.forecast import Seats
from fcm_maps.rules.measures import MEASURES
from fcm_maps.rules.presets import rules_for
from fcm_maps.tiles import DRINK_TYPES
from fcm_maps.tiles.bitboard import SIZE

_OWN, _SHARED = Path(__file__).with_name("static"), Path(__file__).parents[1] / "server" / "static"
_IMPORT = re.compile(r'(?<=from ")\./([\w-]+\.js)(?=";)')


def _read(name: str) -> str:
    return (_OWN / name if (_OWN / name).exists() else _SHARED / name).read_text("utf-8")


def _data_url(kind: str, text: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(text.encode()).decode()}"


def _modules(entry: str) -> dict[str, str]:
    """A script and all that it imports, for an import map. A data URL can import only by bare names."""
    urls, waiting = {}, [entry]
    while waiting:
        if (name := waiting.pop()) not in urls:
            source = _read(name)
            urls[name] = _data_url("text/javascript", _IMPORT.sub(r"\1", source))
            waiting += _IMPORT.findall(source)
    return urls


def _script_json(value: object) -> str:
    """Nothing in it can end its script element."""
    return re.sub("<(?=!|/script)", r"\\u003c", json.dumps(value, separators=(",", ":")), flags=re.IGNORECASE)


def _cards(pile: Pile, houses: dict[str, int]) -> tuple[list[list[Any]], list[str]]:
    """For each map, its card and its draft. `houses` numbers the houses that the drafts name.

    A card is the code and the fairness, then each seat's percent, entrance and top left square.
    A draft has a character for each number, to keep the file small: each seat's drinks as a set of bits, then
    each contested house and the set of its contenders.
    """
    if not pile.maps:
        return [], []
    problem, maps = pile.problem, pile.problem.array_of(pile.maps)
    seats = Seats(maps, problem.layout.columns, problem.tiles, problem.rules)
    starts = np.dstack([seats.percents[:, 0].round().astype(int), seats.entrances, seats.corners])
    cards, drafts = [], []
    for index, board in enumerate(pile.maps):
        cards.append([str(board), int(seats.fairness[index]), *starts[index].tolist()])
        numbers = [sum(1 << DRINK_TYPES.index(kind) for kind in kinds) for kinds in seats.drink_kinds(index)]
        for house in seats.contested(index, board):
            row, column = (at // SIZE + 1 for at in house.squares[0])
            name = f"House {house.number}" if house.number else f"The house in row {row}, column {column}"
            numbers += houses.setdefault(name, len(houses)), sum(1 << each - 1 for each in house.players)
        drafts.append("".join(chr(ord("0") + number) for number in numbers))
    return cards, drafts


def _changed_rules(pile: Pile) -> list[str]:
    """Those that are not the preset's."""
    rules, usual = pile.problem.rules, rules_for(pile.players, preset=pile.preset, ketchup=pile.ketchup)
    return [f"{rule.name}={rules[rule.name]}" for rule in MEASURES if rules[rule.name] != usual[rule.name]]


def _recipe(pile: Pile, cards: list[list[Any]]) -> str:
    asked = [f"the {pile.preset} preset", *_changed_rules(pile), *(each.text for each in pile.problem.others)]
    lively = f", {sum(pile.lively):,} of them lively" if pile.lively else ""
    return (
        f"For {pile.name}, it found {pile.sampled:,} maps under {', '.join(asked)}, and kept "
        f"{len(cards):,} of the fairest{lively}: their fairness is {cards[-1][1]} to {cards[0][1]}. "
        f"Any two differ in {pile.differ} cells or more."
    )


def _pile(pile: Pile, houses: dict[str, int]) -> dict[str, Any]:
    problem, (cards, drafts) = pile.problem, _cards(pile, houses)
    names, preset = [tile.name for tile in problem.tiles.tiles], "lively" if pile.lively else pile.preset
    return {
        "players": pile.players,
        "ketchup": pile.ketchup,
        "pool": [names[tile] for tile in sorted(problem.pool - problem.exclude)],
        "facts": setup_facts(problem.rules, {"preset": pile.preset}),
        "verdict": "Own rules" if _changed_rules(pile) else preset.replace(",", ", ").capitalize(),
        "typical": pile.typical_fairness,
        "recipe": _recipe(pile, cards) if cards else "",
        "shortfall": str(pile.ending or ""),
        "maps": cards,
        "drafts": drafts,
        "notLively": [place for place, is_lively in enumerate(pile.lively) if not is_lively],
    }


def deck_html(piles: Sequence[Pile], title: str, seed: int) -> str:
    houses: dict[str, int] = {}
    records = [_pile(pile, houses) for pile in piles]
    deck = {
        # Browsers remember the maps seen under this name, so a deck made anew starts afresh.
        "id": hashlib.sha256(json.dumps(records).encode()).hexdigest()[:12],
        "tiles": tiles_for_pages(piles[0].problem.tiles),
        "piles": records,
        "houses": list(houses),
        "drinks": DRINK_TYPES,
        # For maps from elsewhere.
        "boards": [
            {"players": count, "rows": rows, "columns": columns, "facts": setup_facts(rules_for(count), {})}
            for count, (rows, columns) in STANDARD_BOARDS.items()
        ],
        "obg": CELL_PAIRS,
    }
    return Template(_read("deck.html")).substitute(
        title=escape(title),
        icon=_data_url("image/svg+xml", _read("icon.svg")),
        styles="".join(map(_read, ("base.css", "board.css", "deck.css"))),
        modules=_script_json({"imports": _modules("deck.js")}),
        deck=_script_json(deck),
        size=f"{sum(len(pile.maps) for pile in piles):,}",
        version=__version__,
        seed=seed,
    )
