"""Describes the JSON form of a result, as `plain` gives it, for the OpenAPI description."""

import dataclasses
from collections.abc import Mapping
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, NotRequired, Union, get_args, get_origin, get_type_hints

from pydantic import ConfigDict, Field, create_model

from fcm_maps.core.ranges import Range
from fcm_maps.play.results import OrderPlan, Square, Start
from fcm_maps.scoring.results import Score
from fcm_maps.search.repair import Repair
from fcm_maps.server.responses import Fairness, ScoreJson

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
