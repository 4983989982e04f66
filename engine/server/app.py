"""The application: the page's files, and the API's routes, each declared by its operation."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any, get_type_hints

from fastapi import APIRouter, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic_core import to_json
from starlette.exceptions import HTTPException

from fcm_maps import __version__
from fcm_maps.core.errors import FcmMapsError
from fcm_maps.core.plain import plain
from fcm_maps.core.stop import CancelEvent
from fcm_maps.server import operations
from fcm_maps.server.guard import PICTURE_POLICY, Guard, WorkerPool, WorkerPools
from fcm_maps.server.requests import MAX_BODY_BYTES, MAX_MAPS, MAX_SECONDS, MAX_SHEETS
from fcm_maps.server.responses import Refused, answer_failure, documented, json_type
from fcm_maps.server.settings import Catalog, Settings, catalog

PREFIX = "/api/v1"

Operation = Callable[[Settings, Any, CancelEvent], Any]


def _described(operation: Callable[..., Any]) -> dict[str, Any]:
    name = operation.__name__
    return {"operation_id": name, "summary": name.capitalize(), "description": operation.__doc__}


def api_router(settings: Settings, pools: WorkerPools) -> APIRouter:
    router = APIRouter(prefix=PREFIX)

    def add_json(operation: Operation, pool: WorkerPool, *failures: int) -> None:
        async def answer(request: Request, asked: Any) -> Response:
            def job(cancel: CancelEvent) -> bytes:  # a thousand scores take long to write, too
                return to_json(plain(operation(settings, asked, cancel)))

            return Response(await pool.run(request, job), media_type="application/json")

        types = get_type_hints(operation, include_extras=True)
        answer.__annotations__["asked"] = types["asked"]
        responses = documented(413, 422, 503, *failures)
        path, model = f"/{operation.__name__}", json_type(types["return"])
        router.post(path, response_model=model, responses=responses, **_described(operation))(answer)

    def add_picture(operation: Operation, path: str, media_type: str, *failures: int) -> None:
        async def answer(request: Request, asked: Any) -> Response:
            content = await pools.pictures.run(request, partial(operation, settings, asked))
            headers = {"Content-Security-Policy": PICTURE_POLICY}
            return Response(content, headers=headers, media_type=media_type)

        query = get_type_hints(operation)["asked"]
        answer.__annotations__["asked"] = Annotated[query, Query()]
        schema = {"type": "string"} | ({"format": "binary"} if media_type.startswith("image") else {})
        picture = {"description": operation.__doc__, "content": {media_type: {"schema": schema}}}
        responses = {200: picture, **documented(422, 503, *failures)}
        router.get(path, response_class=Response, responses=responses, **_described(operation))(answer)

    add_json(operations.generate, pools.searches, 409, 504)
    add_json(operations.best, pools.searches, 409, 504)
    add_json(operations.count, pools.searches, 504)
    add_json(operations.score, pools.scores)
    add_json(operations.survey, pools.scores)
    add_json(operations.repair, pools.searches, 409, 504)
    add_json(operations.starts, pools.forecasts, 409, 504)
    add_json(operations.spots, pools.forecasts, 409, 504)
    add_json(operations.routes, pools.forecasts, 504)
    add_json(operations.orders, pools.forecasts, 504)
    add_picture(operations.svg, "/picture.svg", "image/svg+xml", 409, 504)
    add_picture(operations.png, "/picture.png", "image/png", 409, 504)
    add_picture(operations.sheet, "/sheet.html", "text/html", 409, 504)

    catalog_json = to_json(plain(catalog(settings)))

    @router.get("/catalog", response_model=json_type(Catalog), responses=documented(), **_described(catalog))
    async def answer_catalog() -> Response:
        return Response(catalog_json, media_type="application/json")

    return router


_DESCRIPTION = f"""\
Balanced maps for Food Chain Magnate. A square is `[row, column]` from the top left of the board, from 0.
Every error is a `Failure`.

Limits: {MAX_BODY_BYTES:,} bytes a body, {MAX_MAPS:,} maps a call, {MAX_SHEETS} maps a
sheet, and {MAX_SECONDS} seconds a search. A search stops when its client leaves."""

# Not from `mimetypes`, which on Windows often calls JavaScript plain text.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_PAGES = {"index.html": "/", "reference.html": "/api/docs"}


async def _serve_file(content: bytes, media_type: str, _: Request) -> Response:
    return Response(content, media_type=media_type)


def create_app(settings: Settings, pools: WorkerPools, any_host: bool = False) -> FastAPI:
    """`any_host` is for a server that other machines reach, by whatever name they know it."""
    app = FastAPI(
        title="fcm-maps",
        version=__version__,
        description=_DESCRIPTION,
        openapi_url=f"{PREFIX}/openapi.json",
        docs_url=None,  # FastAPI's own pages load their scripts from the internet
        redoc_url=None,
    )
    for kind in (FcmMapsError, Refused, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, answer_failure)
    app.include_router(api_router(settings, pools))
    # Each file is read now and gets a route of its own, so no request ever reaches the disk.
    for path in Path(__file__).with_name("static").iterdir():
        if path.suffix in _MEDIA_TYPES:
            serve = partial(_serve_file, path.read_bytes(), _MEDIA_TYPES[path.suffix])
            app.router.add_route(_PAGES.get(path.name, f"/static/{path.name}"), serve, name=path.name)
    app.add_middleware(Guard, any_host=any_host)
    return app
