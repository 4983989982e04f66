"""The one declaration of a score's fields. `to_dict`, the writers and the API's schemas follow from it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import MISSING, dataclass, field, fields
from typing import Annotated, Any, NamedTuple, NotRequired, TypedDict, get_type_hints

from fcm_maps.core.plain import Result
from fcm_maps.core.ranges import Range
from fcm_maps.tiles import DRINK_TYPES


@dataclass(frozen=True, eq=False)
class Drinks(Mapping[str, int]):
    """A count of each drink, by attribute or by key."""

    beer: Annotated[int, "How much beer."] = 0
    soda: Annotated[int, "How much soda."] = 0
    lemonade: Annotated[int, "How much lemonade."] = 0

    def __getitem__(self, drink: str) -> int:
        return int(vars(self)[drink])

    def __iter__(self) -> Iterator[str]:
        return iter(DRINK_TYPES)

    def __len__(self) -> int:
        return len(DRINK_TYPES)

    def __hash__(self) -> int:
        return hash((self.beer, self.soda, self.lemonade))


class Neighborhood(NamedTuple):
    """A largest group of touching squares that are not road."""

    spaces: Annotated[int, "All its squares."]
    empty: Annotated[int, "Its empty squares."]
    houses: Annotated[int, "The houses inside it."]
    size: Annotated[str, "By spaces: tiny, small, medium, large or huge."]
    empty_size: Annotated[str, "The same, by empty squares."]


class RoadSystem(NamedTuple):
    """A largest group of touching road squares."""

    routes: Annotated[int, "The ways across its tiles, from edge to edge."]
    houses: Annotated[int, "The houses that touch it."]
    drinks: Annotated[int, "The drink locations that touch it."]
    size: Annotated[str, "By routes: tiny, small, medium, large or huge."]


class Violation(NamedTuple):
    """A broken rule, with the value furthest outside its range."""

    rule: Annotated[str, "The measure's name."]
    value: Annotated[int | float | None, "Null if there is none, as with the fairness of a map with no room."]
    range: Annotated[str, "What the rule allows, such as 4..6."]

    @property
    def miss(self) -> float:
        """How far outside the range the value is."""
        return math.inf if self.value is None else float(Range.parse(self.range).miss(self.value))


@dataclass(frozen=True)
class Score(Result):
    """A map's measures, and the verdict."""

    code: Annotated[str, "The map's code."]
    players: Annotated[int, "The player count that it is judged for."]
    balanced: Annotated[bool, "Whether every rule holds."]
    houses: Annotated[int, "Its houses. An apartment is one."]
    drinks: Annotated[Drinks, "Its drink locations, by kind."]
    neighborhoods: Annotated[tuple[Neighborhood, ...], "Largest first."]
    road_systems: Annotated[tuple[RoadSystem, ...], "Largest first."]
    violations: Annotated[tuple[Violation, ...], "One for each broken rule."]
    measures: Annotated[
        Mapping[str, int | float | None], "Only those asked for, by name. Of every part, the largest."
    ] = field(default_factory=dict, hash=False)
    label: Annotated[str | None, "Only if the map was given with one."] = field(default=None, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """The JSON form, which leaves out what does not apply."""
        return {name: value for name, value in super().to_dict().items() if value or name in ALWAYS}


class _Appended(TypedDict):
    """What a command or a route adds to a score, where it applies."""

    value: Annotated[int | float | None, "From best: the goal's value."]
    proved: Annotated[bool, "From best: that no map is better."]
    bound: Annotated[int | float | None, "From best: no map beats this value. Null if none is proved."]
    then_value: Annotated[int | float | None, "From best: the second goal's value, if it has one."]
    fair: Annotated[bool, "If a band was given: whether the draft keeps every seat inside it."]
    unmet: Annotated[list[str], "From check, if it was given conditions: those that the map fails."]
    seats: Annotated[list[float] | None, "With fairness: each seat's percent of the mean. Null with no room."]
    ketchup: Annotated[bool, "True, if it is judged by the ranges for the Ketchup tiles."]
    preset: Annotated[str, "The preset that it is judged by, unless that is balanced."]
    rules: Annotated[dict[str, str], "The ranges that it is judged by, where they differ from the preset's."]
    sizes: Annotated[dict[str, list[int]], "Likewise, the thresholds of the sizes."]
    weights: Annotated[dict[str, float | list[float]], "Likewise, the weights of the forecast."]
    at: Annotated[list[tuple[int, int]], "The entrances that its draft begins with, if any were given."]


ALWAYS = tuple(each.name for each in fields(Score) if each.default is each.default_factory is MISSING)
# Every field of a score in JSON, with its type and its description.
RECORD_FIELDS: dict[str, Any] = {
    name: hint if name in ALWAYS else NotRequired[hint]
    for kind in (Score, _Appended)
    for name, hint in get_type_hints(kind, include_extras=True).items()
}
# A row of a table has no room for lists, so it has their counts.
CSV_COUNTS = (
    "houses",
    "drinks",
    *DRINK_TYPES,
    "neighborhoods",
    "medium_neighborhoods",
    "medium_empty_neighborhoods",
    "road_systems",
    "medium_road_systems",
    "max_houses_per_neighborhood",
    "max_houses_per_road_system",
    "max_drinks_per_road_system",
)
CSV_COLUMNS = ("code", "players", "balanced", *CSV_COUNTS, "violations")
