"""The table of measures. Rules, limits, scores, the model, help and reports all follow from it.

Implementations are named as "module:function", so that reading the table imports nothing heavy.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from fcm_maps.core.errors import InputError, did_you_mean, quoted, within
from fcm_maps.core.ranges import Range
from fcm_maps.maps.features import Area, MapFeatures, Roads, Site, Squares
from fcm_maps.maps.map import Map

Part = Literal["neighborhood", "road_system", "type"]
# What decides a value: which tiles are dealt; those, where the roads run and what is on each system;
# those tiles and what is in each neighborhood; or more than any of these.
Stage = Literal["tiles", "roads", "neighborhoods", "board"]


class Fused(NamedTuple):
    """Counted by the kernels' one pass over a map, under this name."""

    field: str


class Plugged(NamedTuple):
    """Counted by a kernel of its own (see `kernels/board/plugins.py`), only for requests that need it."""

    function: str
    settings: str | None = None  # makes its tables and scratch from (tiles, rows, columns, rules)
    arguments: tuple[int, ...] = ()  # and from these


class Patch(NamedTuple):
    """Squares to point at that are not one of the map's features."""

    squares: Squares


class Mark(NamedTuple):
    """What a picture points at: the things counted, on the map or in one part of it."""

    counted: Sequence[Site | Area | Roads | Patch]
    part: Area | Roads | None = None


@dataclass(frozen=True)
class Scene(MapFeatures):
    """What a measure's marks look at."""

    board: Map
    medium: dict[str, int]  # where each kind of size becomes medium


# One that is too long for the table is named, and is also given the rules.
Marks = Callable[[Scene], Sequence[Mark]] | str


class Measure(NamedTuple):
    """A named number of a map. With a range it is a rule."""

    name: str
    meaning: str
    counted: str
    per: Part | None  # in every one of these; None for the whole map
    share: bool  # as a percentage of the map's total of what is counted
    stage: Stage
    kernel: Fused | Plugged
    model: str | None  # the CP-SAT expression
    marks: Marks
    cost: int = 0  # its kernel's time, in passes over a map; 0 if slight
    most: float = math.inf  # that it can be, by its definition
    bounds: str | None = None  # what a small model uses in place of a costly `model`

    @property
    def fields(self) -> tuple[str, str]:
        """Those of a scored record that hold its lowest and its highest count."""
        name = self.kernel.field if isinstance(self.kernel, Fused) else self.name
        return (name, name) if self.per is None else (f"min_{name}", f"max_{name}")


def _fused(
    name: str, meaning: str, stage: Stage, marks: Marks, counted: str | None = None, per: Part | None = None
) -> Measure:
    """One of the kernels' pass. Its field there, its expression and any bounds all have its own name."""
    model = f"fcm_maps.cpsat.measures:{name}"
    bounds = None if stage == "tiles" else f"fcm_maps.cpsat.bounds:{name}"
    return Measure(
        name, meaning, counted or name, per, False, stage, Fused(name), model, marks, bounds=bounds
    )


def _plugged(
    name: str,
    meaning: str,
    stage: Stage,
    marks: Marks | None = None,
    *,
    solver: Literal["expression", "expression and bounds"] | None,
    settings: str | None = None,
    cost: int = 0,
) -> Measure:
    """One with a kernel of its own. That, what the `solver` has, and any marks not given have its name."""
    kernel = Plugged(f"fcm_maps.kernels.board.measures:{name}", settings)
    model = solver and f"fcm_maps.cpsat.measures:{name}"
    bounds = f"fcm_maps.cpsat.bounds:{name}" if solver == "expression and bounds" else None
    marks = marks or f"fcm_maps.scoring.places:{name}"
    return Measure(name, meaning, name, None, False, stage, kernel, model, marks, cost, bounds=bounds)


def _drafted(question: int, name: str, meaning: str, most: float = math.inf) -> Measure:
    """One of the draft. The questions are numbered in `kernels/play/records.py`."""
    kernel, marks = DRAFT._replace(arguments=(question,)), f"fcm_maps.play.marks:{name}"
    cost = 25 if question else 40  # one draft, or three
    return Measure(name, meaning, name, None, False, "board", kernel, None, marks, cost=cost, most=most)


def _with_share(name: str, share_name: str, counted: str, per: Part) -> tuple[Measure, Measure]:
    """The houses or drinks of every part: as a count, and as a share of all on the map."""

    def marks(found: Scene) -> list[Mark]:
        return [Mark(getattr(part, counted), part) for part in getattr(found, f"{per}s")]

    things = "drink locations" if counted == "drinks" else counted
    where = "in every neighborhood" if per == "neighborhood" else "on every road system"
    stage: Stage = "neighborhoods" if per == "neighborhood" else "roads"
    count = _fused(name, f"{things} {where}", stage, marks, counted, per)
    meaning = f"percent of the {counted} {where}"
    return count, count._replace(name=share_name, meaning=meaning, share=True, most=100)


def _drink(kind: str) -> Measure:
    meaning = f"{kind} locations on the map"
    return _fused(kind, meaning, "tiles", lambda found: [Mark(found.drinks_by_type[kind])])


_SQUARES = "fcm_maps.kernels.board.measures:tile_squares"
DRAFT = Plugged("fcm_maps.kernels.play.draft:draft_measure", "fcm_maps.play.forecast:draft_question")

MEASURES = (
    _fused("houses", "houses on the map", "tiles", lambda found: [Mark(found.houses)]),
    *_with_share("houses_per_neighborhood", "house_share_per_neighborhood", "houses", "neighborhood"),
    *_with_share("houses_per_road_system", "house_share_per_road_system", "houses", "road_system"),
    _fused("drinks", "drink locations on the map", "tiles", lambda found: [Mark(found.drinks)]),
    _fused(
        "drinks_of_each_type",
        "locations of each of beer, soda and lemonade",
        "tiles",
        lambda found: [Mark(sites) for sites in found.drinks_by_type.values()],
        counted="drinks",
        per="type",
    )._replace(kernel=Fused("drinks_per_type")),
    *_with_share("drinks_per_road_system", "drink_share_per_road_system", "drinks", "road_system"),
    _fused(
        "neighborhoods",
        "neighborhoods on the map",
        "neighborhoods",
        lambda found: [Mark(found.neighborhoods)],
    ),
    _fused(
        "medium_neighborhoods",
        "neighborhoods medium or larger by spaces",
        "neighborhoods",
        lambda found: [Mark([a for a in found.neighborhoods if a.spaces >= found.medium["spaces"]])],
    ),
    _fused(
        "medium_empty_neighborhoods",
        "neighborhoods medium or larger by empty spaces",
        "neighborhoods",
        lambda found: [Mark([a for a in found.neighborhoods if a.empty >= found.medium["empty"]])],
    ),
    _fused("road_systems", "road systems on the map", "roads", lambda found: [Mark(found.road_systems)]),
    _fused(
        "medium_road_systems",
        "road systems medium or larger by routes",
        "roads",
        lambda found: [Mark([r for r in found.road_systems if r.routes >= found.medium["routes"]])],
    ),
    *(_drink(kind) for kind in ("beer", "soda", "lemonade")),
    _plugged(
        "apartments",
        "apartments on the map",
        "tiles",
        lambda found: [Mark([house for house in found.houses if house.apartment])],
        solver="expression",
        settings=_SQUARES,
    ),
    _plugged(
        "houses_without_drinks",
        "houses on no road system that has a drink location",
        "roads",
        lambda found: [
            Mark([h for h in found.houses if not any(r.drinks for r in found.road_systems_of(h))])
        ],
        solver="expression and bounds",
    ),
    _plugged(
        "drinks_without_houses",
        "drink locations on no road system that has a house",
        "roads",
        lambda found: [
            Mark([d for d in found.drinks if not any(r.houses for r in found.road_systems_of(d))])
        ],
        solver="expression and bounds",
    ),
    _plugged(
        "radio_reach",
        "most houses that one radio reaches: a tile and the eight around it",
        "board",
        solver="expression",
        settings=_SQUARES,
    ),
    _plugged(
        "airplane_reach",
        "most houses that one airplane reaches: five rows or columns of squares",
        "board",
        solver="expression",
        settings=_SQUARES,
    ),
    _plugged(
        "house_sites",
        "sites by a road for a house with a garden",
        "board",
        solver=None,
        settings=_SQUARES,
        cost=1,
    ),
    _plugged(
        "cart_links",
        "pairs of tiles within a cart's range by road",
        "roads",
        solver=None,
        settings=_SQUARES,
        cost=1,
    ),
    _drafted(0, "fairness", "the worst seat's worth after the draft, as a percent of the best's", most=100),
    _drafted(1, "unreached_houses", "houses that no road joins to a start after the draft"),
    _drafted(2, "contested_houses", "houses that two or more starts contend for after the draft"),
    _drafted(3, "lone_seats", "starts that contend for no house with a rival after the draft"),
    _drafted(4, "seat_drinks", "drink locations on a cart's best route, for the start with fewest"),
    _drafted(5, "seat_drink_kinds", "kinds of drink in a cart's range, for the start with fewest", most=3),
    _plugged(
        "asymmetry",
        "tiles whose roads change when the board is turned half round",
        "roads",
        solver="expression",
        settings=_SQUARES,
    ),
    _plugged(
        "towns",
        "road systems with two or more houses and a drink location",
        "roads",
        lambda found: [Mark([r for r in found.road_systems if len(r.houses) > 1 and r.drinks])],
        solver="expression and bounds",
    ),
)
MEASURE_INDEX = {measure.name: index for index, measure in enumerate(MEASURES)}


def find_measure(name: object, noun: str = "rule") -> Measure:
    key = "_".join(str(name).casefold().replace("-", " ").split()).replace("neighbour", "neighbor")
    if key not in MEASURE_INDEX:
        raise InputError(f"unknown {noun} {quoted(name)}{did_you_mean(key, MEASURE_INDEX)}")
    return MEASURES[MEASURE_INDEX[key]]


def read_range(measure: Measure, value: object) -> Range:
    with within(f"rule {measure.name}"):
        limits = Range.parse(value, whole=not measure.share)
        if not measure.share and any(end is not None and end % 1 for end in (limits.low, limits.high)):
            raise InputError(f"{quoted(str(limits))} must be in whole numbers")
    return limits


def find_measures(names: str | Iterable[str]) -> tuple[Measure, ...]:
    """Reads `radio_reach,beer`, a list of names, or `all`."""
    if not isinstance(names, Iterable):
        raise InputError(f"measures must be names, like radio_reach,beer, not {quoted(names)}")
    words = map(str.strip, ",".join([names] if isinstance(names, str) else map(str, names)).split(","))
    found = (MEASURES if w.casefold() == "all" else [find_measure(w, "measure")] for w in words if w)
    return tuple(dict.fromkeys(measure for each in found for measure in each))
