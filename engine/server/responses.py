"""The answers that are more than one of the library's results, and how every answer is described."""

import dataclasses
from collections.abc import Mapping
from functools import cache
from types import UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NamedTuple,
    NewType,
    NotRequired,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

from pydantic import ConfigDict, Field, create_model

from fcm_maps.core.ranges import Range
from fcm_maps.maps.features import Squares
from fcm_maps.play.results import OrderPlan, Route, Square, Start
from fcm_maps.scoring.results import Score
from fcm_maps.search.repair import Repair

Number = int | float


ScoreJson = NewType("ScoreJson", dict[str, Any])  # as the command line writes a score


class Fairness(NamedTuple):
    """Whether the draft leaves every seat inside the band, in each style of play."""

    holds: bool
    band: str
    seats: Annotated[list[float], Field(description="Percent of the mean, by player. None, with no room.")]
    text: str


class Shortfall(NamedTuple):
    """Why there are fewer maps than were asked for. Only `no_more_exist` is a proof."""

    code: Literal["no_more_exist", "limit_reached"]
    message: str


class Generated(NamedTuple):
    seed: Annotated[int, Field(description="Gives the same maps again.")]
    maps: list[ScoreJson]
    shortfall: Shortfall | None


class RuleOnMap(NamedTuple):
    rule: str
    range: str
    low: Number | None
    high: Number | None
    holds: bool
    values: Annotated[list[Number], Field(description="The map's, or one for each of its parts.")]
    outside: Annotated[list[Number], Field(description="The values that are out of range.")]
    places: Annotated[list[Squares], Field(description="What breaks the rule, else what tells most.")]


class ConditionOnMap(NamedTuple):
    kind: str
    name: str
    text: str
    holds: bool


class Survey(NamedTuple):
    score: ScoreJson
    rules: list[RuleOnMap]
    obg: Annotated[str | None, Field(description="The OnlineBoardGamers list, if the map has one.")]
    conditions: Annotated[list[ConditionOnMap], Field(description="Those on tiles that were given.")]
    fair: Fairness | None


class Routes(NamedTuple):
    """One route an entrance, best first."""

    routes: tuple[Route, ...]


class Plans(NamedTuple):
    """One plan an entrance, best first."""

    plans: tuple[OrderPlan, ...]


# Where a type's `to_dict` departs from its fields. None is a field that it leaves out.
_DEPARTURES: dict[type, dict[str, Any]] = {
    OrderPlan: {"entrance": Square},
    Repair: {"map": None, "code": str},
    Score: {
        "measures": NotRequired[dict[str, int | float | None]],
        "seats": NotRequired[list[float] | None],
        "ketchup": NotRequired[bool],
        "preset": NotRequired[str],
        "value": NotRequired[int | float | None],
        "proved": NotRequired[bool],
        "fair": NotRequired[Fairness],
    },
    Start: {"resources": dict[str, int | float], "percents": dict[str, float | None]},
}


def _field(hint: Any) -> Any:
    if get_origin(hint) is NotRequired:
        return json_type(get_args(hint)[0]), Field(
            default_factory=lambda: None, description="Only where it applies."
        )
    return json_type(hint), ...


@cache
def _model(record: type) -> Any:
    hints = get_type_hints(record, include_extras=True) | _DEPARTURES.get(record, {})
    fields: dict[str, Any] = {name: _field(hint) for name, hint in hints.items() if hint is not None}
    written = record.__doc__ and not record.__doc__.startswith(f"{record.__name__}(")
    meaning = record.__doc__ if written else None
    return create_model(record.__name__, __doc__=meaning, __config__=ConfigDict(extra="forbid"), **fields)


def json_type(hint: Any) -> Any:
    """The type that pydantic describes: records are models, a range is text, and sequences are lists."""
    hint = Score if hint is ScoreJson else hint
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return Annotated[json_type(parts[0]), *parts[1:]]
    if origin is None or origin is Literal:
        is_record = dataclasses.is_dataclass(hint) or hasattr(hint, "_fields")
        return str if hint is Range else _model(hint) if is_record else hint
    if origin is tuple and parts[-1] is ...:
        origin, parts = list, parts[:1]
    generic: Any = {UnionType: Union, Mapping: dict}.get(origin, origin)
    return generic[tuple(map(json_type, parts))]
