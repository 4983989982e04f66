"""Describes the Python names, and the objects that they hand to a caller."""

import dataclasses
import inspect
import typing
from functools import cache
from pathlib import Path

import numpy as np

import fcm_maps
from tests.release.compare import DEMANDS, shape, unordered

BOARD = "K3-C0-D2/G2-N0-M1/R3-F2-O1"
TILES = Path(__file__).with_name("1.0.0") / "tiles.toml"
PROTOCOLS = ("__contains__", "__enter__", "__exit__", "__getitem__", "__iter__", "__len__", "__next__")
PROTOCOLS += ("__hash__", "_repr_svg_")


def _default(value):
    plain = value is None or value == () or isinstance(value, str | int | float)
    return repr(value) if plain else "an object"


def _parameters(function):
    named = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    named = [p for p in named if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    return {
        "by position": [p.name for p in named if p.kind != p.KEYWORD_ONLY],
        "by keyword": unordered(
            [*(p.name for p in named if p.kind != p.POSITIONAL_ONLY), *options(function)]
        ),
        # Leaving out one of the options means what None does, so only such a keyword may move among them.
        "defaults": dict.fromkeys(options(function), "None")
        | {p.name: _default(p.default) for p in named if p.default is not p.empty},
        DEMANDS: [p.name for p in named if p.default is p.empty],
    }


def options(function):
    """The keys of the TypedDict behind `**options`."""
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind == parameter.VAR_KEYWORD and parameter.annotation is not parameter.empty:
            hint = parameter.annotation
            if isinstance(hint, str):
                hint = eval(hint, {**vars(fcm_maps), **inspect.unwrap(function).__globals__})
            return list(typing.get_args(hint)[0].__annotations__)
    return []


def _fields(kind):
    if dataclasses.is_dataclass(kind):
        return [field.name for field in dataclasses.fields(kind)]
    return list(getattr(kind, "_fields", ()))


def _members(thing):
    """Of a class, or of an instance, which also has the attributes that its constructor sets."""
    kind = thing if inspect.isclass(thing) else type(thing)
    bases = [base for base in kind.__mro__ if base.__module__ == "builtins"]
    inherited = {name for base in bases for name in dir(base)}
    names = {name for name in [*dir(thing), *_fields(kind)] if not name.startswith("_")}
    methods = [name for name in sorted(names - inherited) if inspect.isroutine(getattr(kind, name, None))]
    methods = [name for name in methods if callable(getattr(kind, name))]
    return {
        "is a": unordered(
            base.__name__ for base in kind.__mro__[1:] if base in bases or base.__name__ in fcm_maps.__all__
        ),
        "fields": [name for name in _fields(kind) if not name.startswith("_")],
        "attributes": unordered(names - inherited),
        "methods": {name: _parameters(getattr(kind, name)) for name in methods},
        "protocols": unordered(name for name in PROTOCOLS if getattr(kind, name, None)),
    }


def _name(thing):
    if not inspect.isclass(thing):
        return _parameters(thing) if callable(thing) else {}
    fields = _fields(thing)
    built_by_callers = fields and not any(name.startswith("_") for name in fields)
    return _members(thing) | ({"constructor": _parameters(thing)} if built_by_callers else {})


def names():
    return {name: _name(getattr(fcm_maps, name)) for name in sorted(fcm_maps.__all__)}


def _refusal():
    rules = {"houses": 9, "drinks": "5..7", "road_systems": "1.."}
    try:
        next(fcm_maps.generate(2, preset="random", rules=rules))
    except fcm_maps.NotEnoughMaps as error:
        return error
    raise AssertionError("no map has nine houses and five drinks")


def _limit():
    try:
        next(fcm_maps.generate(2, preset="random", where=lambda _: False, tries=3))
    except fcm_maps.LimitReached as error:
        return error
    raise AssertionError("every map was refused")


@cache
def _results():
    """Each object under the way that a caller comes by it, since its class may have any name and home."""
    score = fcm_maps.score(BOARD, rules={"houses": "7.."})
    starts = fcm_maps.place_starts(BOARD)
    rules = fcm_maps.rules_for(2)
    repair = fcm_maps.repair(BOARD, preset="random", exclude="K")
    series = fcm_maps.Series.load(TILES.with_name("series-room.json"))
    stats = fcm_maps.deal_stats(2, 2000, seed=1)
    route = fcm_maps.rank_routes(BOARD)[0]
    error = _refusal()
    with fcm_maps.generate(2, preset="random", seed=1) as stream:
        board = next(stream)
    features = fcm_maps.features(BOARD)
    spots = fcm_maps.rate_spots(BOARD)
    deck = fcm_maps.make_deck(players=2, count=1, preset="random", seed=1)
    return {
        "stream": stream,
        "map": board,
        "score": score,
        "score.drinks": score.drinks,
        "score.neighborhoods[]": score.neighborhoods[0],
        "score.road_systems[]": score.road_systems[0],
        "score.violations[]": score.violations[0],
        "starts": starts,
        "starts.starts[]": starts.starts[0],
        "starts.starts[].resources": starts.starts[0].resources,
        "starts.starts[].houses[]": next(house for start in starts.starts for house in start.houses),
        "rules": rules,
        "rules.sizes": rules.sizes,
        "rules.sizes.spaces": rules.sizes.spaces,
        "rules.starts": rules.starts,
        "rules.binding()[][0]": next(iter(rules.binding()))[0],
        "rules.binding()[][1]": next(iter(rules.binding()))[1],
        "repair": repair,
        "repair.steps[]": repair.steps[0],
        "series": series,
        "series.entries[]": series.entries[0],
        "series.entries[].band": series.entries[0].band,
        "stats": stats,
        "stats.measures[]": stats.measures["houses"],
        "route": route,
        "route.entrance": route.entrance,
        "plan": fcm_maps.rank_plans(BOARD, {"beer": 1})[0],
        "tiles[]": fcm_maps.load_tiles()[0],
        "error": error,
        "error.conflict": error.conflict,
        "error.conflict.conditions[]": error.conflict.conditions[0],
        "error.conflict.suggestions[]": error.conflict.suggestions[0],
        "limit": _limit(),
        "score with measures": fcm_maps.score(BOARD, measures="all"),
        "starts.draft": starts.draft,
        "spots": spots,
        "spots.spots[]": spots.spots[0],
        "best[]": fcm_maps.best(2, maximize="houses", preset="random", seed=1)[0],
        "count": fcm_maps.count(layout=BOARD[:-2] + "_", preset="random"),
        "features": features,
        "features.houses[]": features.houses[0],
        "features.road_systems[]": features.road_systems[0],
        "features.neighborhoods[]": features.neighborhoods[0],
        "record": next(iter(fcm_maps.read_records(TILES.with_name("maps.csv")))),
        "tile entry": fcm_maps.list_tiles()[0],
        "picture": fcm_maps.draw(BOARD),
        "deck": deck,
        "deck.piles[]": deck.piles[0],
    }


def results():
    return {way: _members(thing) for way, thing in _results().items()}


def dictionaries():
    return {way: shape(thing.to_dict()) for way, thing in _results().items() if hasattr(thing, "to_dict")}


def arrays():
    """The record array's fields, and the bit of `broken` that each rule sets when it alone is broken."""
    with fcm_maps.generate(2, preset="random", seed=1) as stream:
        block = next(stream.arrays())
    cells = np.array([fcm_maps.Map.parse(BOARD).cells])
    scores = fcm_maps.score_many(cells)
    alone = {rule: fcm_maps.score_many(cells, preset="random", rules={rule: "99.."}) for rule in RULES}
    measured = fcm_maps.score_many(cells, measures="all")
    return {
        "block": {"dtype": block.dtype.name, "shape": str(block.shape)},
        "cells": cells[0].tolist(),
        "type": type(scores).__name__,
        "fields": [f"{name}: {scores.dtype[name].name}" for name in scores.dtype.names],
        "values": {name: scores[name][0].item() for name in scores.dtype.names},
        "broken": {rule: int(verdict.broken[0]) for rule, verdict in alone.items()},
        "broken_rules": {rule: int(verdict.broken_rules[0]) for rule, verdict in alone.items()},
        "measured": {name: measured.dtype[name].name for name in measured.dtype.names},
    }


RULES = (
    "houses",
    "houses_per_neighborhood",
    "house_share_per_neighborhood",
    "houses_per_road_system",
    "house_share_per_road_system",
    "drinks",
    "drinks_of_each_type",
    "drinks_per_road_system",
    "drink_share_per_road_system",
    "neighborhoods",
    "medium_neighborhoods",
    "medium_empty_neighborhoods",
    "road_systems",
    "medium_road_systems",
    "beer",
    "soda",
    "lemonade",
    "apartments",
    "houses_without_drinks",
    "drinks_without_houses",
    "radio_reach",
    "airplane_reach",
    "house_sites",
    "cart_links",
    "fairness",
)


def presets():
    """The ranges for the base tiles. Those for the Ketchup tiles are estimates, and may be revised."""
    return {
        f"{preset} for {players}": {
            rule: str(fcm_maps.rules_for(players, preset=preset)[rule]) for rule in RULES
        }
        for preset in ("balanced", "random", "intro", "connected", "rich", "scarce", "islands", "quiet")
        for players in (2, 3, 4, 5)
    }
