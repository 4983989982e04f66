"""Describes a running server: its OpenAPI description, whatever its schemas are called, and its answers."""

from functools import cache

from tests.release.compare import DEMANDS, shape, unordered
from tests.release.library import BOARD
from tests.support.serving import client_of, server_process

_JUDGED = {"map": BOARD, "players": 2, "preset": "random", "ketchup": False, "rules": {"houses": "7.."}}
_CONDITIONS = {
    "include": ["K"],
    "exclude": ["A"],
    "among": {"C,D": "1.."},
    "together": ["K,C"],
    "apart": ["K,O"],
}
_DEAL = {"layout": BOARD[:-2] + "_", "preset": "random", "seed": 1, **_CONDITIONS}
_DRIVE = {"map": BOARD, "entrance": [6, 1], "range": 3, "milestone": True, "errand_milestone": True}
_REQUESTS = {
    "generate": _DEAL | {"count": 2, "avoid": [BOARD], "differ": 1, "measures": ["all"], "fair": "1..199"},
    "generate, too few": _DEAL | {"count": 100},
    "generate, none": {"players": 2, "preset": "random", "rules": {"houses": "9", "drinks": "5..7"}},
    "generate, bad": {"players": 9},
    "best": _DEAL | {"maximize": "houses", "effort": 0.1},
    "count": _DEAL | {"error": 20},
    "score": _JUDGED | {"measures": ["all"], "fair": True},
    "survey": _JUDGED | _CONDITIONS | {"fair": True},
    "repair": {"map": BOARD, "preset": "random", "exclude": ["K"], "keep": ["N"], "turn_only": False},
    "starts": {"map": BOARD, "draft": True, "at": [[6, 1]], "last_first": True},
    "spots": {"map": BOARD, "at": [[6, 1]]},
    "routes": _DRIVE | {"buyer": "truck"},
    "orders": _DRIVE | {"order": {"beer": 1}, "buyers": ["cart", "zeppelin"]},
}
_PICTURED = f"?map={BOARD}&title=Final&rule=houses=7..&overlay=roads&overlay=violations&entrance=6,1"
_PAGES = (
    "",
    "api/docs",
    "api/v1/catalog",
    *(f"api/v1/{name}{_PICTURED}" for name in ("picture.svg", "picture.png", "sheet.html")),
)


def _schema(schema, shared, asked):
    """A request may not gain a required field, and an answer may not lose one."""
    if "$ref" in schema:
        beside = {key: value for key, value in schema.items() if key != "$ref"}
        return _schema(shared[schema["$ref"].rpartition("/")[2]] | beside, shared, asked)
    found = {}
    for choice in schema.get("anyOf", schema.get("oneOf", ())):
        found |= _schema(choice, shared, asked)
    if asked and schema.get("default") is not None:
        found["default"] = schema["default"]
    if "type" not in schema:
        return found
    inner = found[schema["type"]] = {}
    if "properties" in schema:
        inner["fields"] = {name: _schema(part, shared, asked) for name, part in schema["properties"].items()}
        required = schema.get("required", [])
        inner |= {DEMANDS: required} if asked else {"always": unordered(required)}
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            inner[key] = _schema(schema[key], shared, asked)
    if "prefixItems" in schema:
        inner["places"] = [_schema(part, shared, asked) for part in schema["prefixItems"]]
    if "enum" in schema:
        inner["choices"] = unordered(schema["enum"])
    return found


def _route(route, shared):
    def content(message, asked):
        kinds = message.get("content", {})
        return {kind: _schema(body.get("schema", {}), shared, asked) for kind, body in kinds.items()}

    query = route.get("parameters", [])
    return {
        "query": {parameter["name"]: _schema(parameter["schema"], shared, True) for parameter in query},
        DEMANDS: [parameter["name"] for parameter in query if parameter.get("required")],
        "body": content(route.get("requestBody", {}), True),
        "answers": {status: content(answer, False) for status, answer in route["responses"].items()},
    }


@cache
def _served():
    """The description, and the response to each request."""
    with server_process() as (_, address), client_of(address) as client:
        responses = {f"GET /{page.partition('?')[0]}": client.get(page) for page in _PAGES}
        for name, body in _REQUESTS.items():
            responses[f"POST {name}"] = client.post(f"api/v1/{name.partition(',')[0]}", json=body)
        return client.get("api/v1/openapi.json").json(), responses


def _answer(response):
    kind = response.headers["content-type"].partition(";")[0]
    found = {"status": response.status_code, "type": kind}
    return found | {"fields": shape(response.json())} if kind == "application/json" else found


def answers():
    return {name: _answer(response) for name, response in _served()[1].items()}


def routes():
    description = _served()[0]
    shared = description["components"]["schemas"]
    return {
        f"{method.upper()} {path}": _route(route, shared)
        for path, methods in description["paths"].items()
        for method, route in methods.items()
    }
