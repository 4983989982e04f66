"""The answers that are more than a result of the library, those to failures, and how each is described."""

import dataclasses
import re
import typing
from collections.abc import Mapping
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, NamedTuple, NotRequired, Union

from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ConfigDict, Field, create_model
from starlette.exceptions import HTTPException

from fcm_maps.core.errors import Cancelled, InputError, LimitReached, NotEnoughMaps, quoted
from fcm_maps.core.plain import plain
from fcm_maps.core.ranges import Range
from fcm_maps.maps.features import Square, Squares
from fcm_maps.play.results import OrderPlan, Route, Start
from fcm_maps.problem.conditions import Condition, Conflict
from fcm_maps.scoring.results import RECORD_FIELDS, Score
from fcm_maps.search.repair import Repair
from fcm_maps.server.requests import RETRY_SECONDS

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


Code = Literal[
    "bad_input", "bad_host", "not_found", "too_large", "none_exists", "limit_reached", "busy", "internal"
]


class Error(NamedTuple):
    """`none_exists` is a proof. `limit_reached` is none."""

    code: Annotated[Code, "What sort of failure it is."]
    message: Annotated[str, "The cause in words."]
    conflict: Annotated[Conflict | None, "With `none_exists`: what cannot all hold."] = None
    nearest: Annotated[str | None, "With `limit_reached`: the code of the map that came nearest."] = None


class Failure(NamedTuple):
    error: Annotated[Error, "What went wrong."]


class Refused(Exception):
    """A request that the server turns down before the library sees it."""

    def __init__(self, status: int, code: Code, message: str) -> None:
        super().__init__(message)
        self.status, self.code = status, code


def _invalid(error: RequestValidationError) -> str:
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        return f"the body is not valid JSON: {first['ctx']['error']} at character {first['loc'][1]}"
    if isinstance(raised := first.get("ctx", {}).get("error"), InputError):
        return str(raised)
    # After the field's name come the branches of a union that were tried.
    place = [part for part in first["loc"][1:] if not re.fullmatch(r"str|int|bool|float|.*\]", str(part))]
    if not place:
        return "the body must be a JSON object, sent with Content-Type: application/json"
    name = quoted(".".join(map(str, place)))
    if first["type"] == "missing":
        return f"{name} is missing"
    cause = first["msg"].removeprefix("Value error, ")
    return f"{name} is {quoted(first['input'])}: {cause[:1].lower()}{cause[1:]}"


def _describe(error: Exception) -> tuple[int, Error]:
    match error:
        case Refused():
            return error.status, Error(error.code, str(error))
        case NotEnoughMaps():
            return 409, Error("none_exists", str(error), error.conflict)
        case RequestValidationError():
            return 422, Error("bad_input", _invalid(error))
        case InputError():
            return 422, Error("bad_input", str(error))
        case LimitReached():
            return 504, Error("limit_reached", str(error), nearest=error.nearest and str(error.nearest))
        case Cancelled():  # the client has left, so nobody reads this
            return 503, Error("busy", str(error))
        case HTTPException():
            code: Code = "not_found" if error.status_code == 404 else "bad_input"
            return error.status_code, Error(code, f"{error.detail.lower()}; see /api/docs")
    return 500, Error("internal", "the server failed; its terminal shows why")


async def answer_failure(_: object, error: Exception) -> JSONResponse:
    status, described = _describe(error)
    headers: Mapping[str, str] | None = error.headers if isinstance(error, HTTPException) else None
    if status == 503:
        headers = {"Retry-After": str(RETRY_SECONDS)}
    elif status == 500:  # uvicorn drops the connection after an exception
        headers = {"Connection": "close"}
    return JSONResponse(plain(Failure(described)), status, headers)


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """The failures of a route, for the OpenAPI description."""
    meanings = {
        400: "The body cannot be read, or the `Host` header is no name of this server.",
        409: "Proved: no such map exists.",
        413: "The body is too large.",
        422: "Bad input.",
        503: "Too much work at once. Try again after `Retry-After` seconds.",
        504: "The limit on time or on tries came first. This proves nothing.",
    }
    return {
        status: {"model": json_type(Failure), "description": meanings[status]}
        for status in sorted({400, *statuses})
    }
