"""The answers that are more than one of the library's results, and how every answer is described."""

import dataclasses
import typing
from collections.abc import Mapping
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, NamedTuple, NotRequired, Union

from pydantic import ConfigDict, Field, create_model

from fcm_maps.core.ranges import Range
from fcm_maps.maps.features import Square, Squares
from fcm_maps.play.results import OrderPlan, Route, Start
from fcm_maps.problem.conditions import Condition
from fcm_maps.scoring.results import RECORD_FIELDS, Score
from fcm_maps.search.repair import Repair

Number = int | float
ScoreJson = Annotated[dict[str, Any], Score]  # a map's record, as the command line writes it


class Fairness(NamedTuple):
    """Whether the draft leaves every seat inside the band, in each style of play."""

    holds: Annotated[bool, "Whether it does."]
    band: Annotated[str, "In percent of the mean."]
    seats: Annotated[list[float], "Percent of the mean, by player. Empty, with no room."]
    text: Annotated[str, "The verdict in words."]


class Shortfall(NamedTuple):
    code: Annotated[Literal["no_more_exist", "limit_reached"], "Only `no_more_exist` is a proof."]
    message: Annotated[str, "The cause in words."]


class Generated(NamedTuple):
    seed: Annotated[int, "Gives the same maps again."]
    maps: Annotated[list[ScoreJson], "The maps, each with its score."]
    shortfall: Annotated[Shortfall | None, "Why there are fewer maps than were asked for, if so."]


class RuleOnMap(NamedTuple):
    rule: Annotated[str, "The rule's name."]
    range: Annotated[str, "Its range, such as `4..6`."]
    low: Annotated[Number | None, "The range's low end, if it has one."]
    high: Annotated[Number | None, "The range's high end, if it has one."]
    holds: Annotated[bool, "Whether the map meets it."]
    values: Annotated[list[Number], "The map's, or one for each of its parts."]
    outside: Annotated[list[Number], "The values that are out of range."]
    places: Annotated[list[Squares], "What breaks the rule, else what tells most."]


@dataclasses.dataclass(frozen=True)
class ConditionOnMap(Condition):
    holds: Annotated[bool, "Whether the map meets it."]


class Survey(NamedTuple):
    score: Annotated[ScoreJson, "The map's measures and the verdict."]
    rules: Annotated[list[RuleOnMap], "Every rule, with the map's values."]
    obg: Annotated[str | None, "The OnlineBoardGamers list, if the map has one."]
    conditions: Annotated[list[ConditionOnMap], "Those that were given, other than rules and `fair`."]
    fair: Annotated[Fairness | None, "The verdict on the starts, if `fair` was given."]


class Routes(NamedTuple):
    routes: Annotated[tuple[Route, ...], "One route an entrance, best first."]


class Plans(NamedTuple):
    plans: Annotated[tuple[OrderPlan, ...], "One plan an entrance, best first."]


# Where a type's `to_dict` departs from its fields. None is a field that it leaves out.
_DEPARTURES: dict[type, dict[str, Any]] = {
    OrderPlan: {"entrance": Annotated[Square, "Where the buyers set out."]},
    Repair: {"map": None, "code": Annotated[str, "The repaired map."]},
    Score: RECORD_FIELDS | {"fair": NotRequired[Annotated[Fairness, "The verdict on the starts."]]},
    Start: {
        "resources": Annotated[dict[str, Number], "The worth of its `houses`, its `drinks` and its `room`."],
        "percents": Annotated[dict[str, float | None], "Each of `resources`, in percent of the mean."],
    },
}


def _field(hint: Any) -> Any:
    if typing.get_origin(hint) is NotRequired:
        return json_type(typing.get_args(hint)[0]), Field(default_factory=lambda: None)
    return json_type(hint), ...


@cache
def _model(record: type) -> Any:
    hints = typing.get_type_hints(record, include_extras=True) | _DEPARTURES.get(record, {})
    fields: dict[str, Any] = {name: _field(hint) for name, hint in hints.items() if hint is not None}
    written = record.__doc__ and not record.__doc__.startswith(f"{record.__name__}(")
    meaning = record.__doc__ if written else None
    return create_model(record.__name__, __doc__=meaning, __config__=ConfigDict(extra="forbid"), **fields)


def json_type(hint: Any) -> Any:
    """The type that pydantic describes: records are models, a range is text, and sequences are lists."""
    origin, parts = typing.get_origin(hint), typing.get_args(hint)
    if origin is Annotated:  # with the field's description, or the record whose JSON it holds
        inner = json_type(parts[1] if isinstance(parts[1], type) else parts[0])
        return Annotated[inner, Field(description=parts[-1])] if isinstance(parts[-1], str) else inner
    if origin is None or origin is Literal:
        is_record = dataclasses.is_dataclass(hint) or hasattr(hint, "_fields")
        return str if hint is Range else _model(hint) if is_record else hint
    if origin is tuple and parts[-1] is ...:
        origin, parts = list, parts[:1]
    generic: Any = {UnionType: Union, Mapping: dict}.get(origin, origin)
    return generic[tuple(map(json_type, parts))]
