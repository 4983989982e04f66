"""The one shape of every error that the server answers with."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, NamedTuple

from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from fcm_maps.core.errors import Cancelled, InputError, LimitReached, NotEnoughMaps, quoted
from fcm_maps.core.plain import plain
from fcm_maps.problem.conditions import Conflict
from fcm_maps.server.requests import RETRY_SECONDS
from fcm_maps.server.responses import json_type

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
