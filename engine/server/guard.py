"""What a request must pass to be worked on: the Host check, the limit on size, and a free worker."""

import asyncio
import ipaddress
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar
from urllib.parse import urlsplit

from fastapi import Request
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fcm_maps.core.errors import Cancelled, quoted
from fcm_maps.server.requests import MAX_AT_ONCE, MAX_BODY_BYTES, MAX_SCORES
from fcm_maps.server.responses import Refused, answer_failure

_PAGE_POLICY = (
    "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
PICTURE_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_HEADERS = {
    "Content-Security-Policy": _PAGE_POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",
}


def _is_name_of_no_website(host: str) -> bool:
    """A website can point its own name at this machine, but it owns no bare address, nor localhost."""
    try:
        name = (urlsplit(f"//{host}").hostname or "").removesuffix(".")
        if name.rpartition(".")[2] != "localhost":
            ipaddress.ip_address(name)
    except ValueError:
        return False
    return True


async def _read_body(headers: Headers, receive: Receive) -> Message:
    """The whole body as one message, or the news that the client left."""
    too_large = Refused(413, "too_large", f"the body is too large: the limit is {MAX_BODY_BYTES:,} bytes")
    if int(headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if len(body) > MAX_BODY_BYTES:
            raise too_large
        if not message.get("more_body"):
            return {**message, "body": bytes(body)}
    return message


class Guard:
    def __init__(self, app: ASGIApp, any_host: bool) -> None:
        self._app, self._any_host = app, any_host

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        headers = Headers(scope=scope)
        try:
            self._check_host(headers.get("host", "localhost"))
            unread = [await _read_body(headers, receive)]
        except Refused as refusal:
            response = await answer_failure(scope, refusal)
            await response(scope, receive, send_guarded)
        else:
            await self._app(scope, replay, send_guarded)

    def _check_host(self, host: str) -> None:
        if not (self._any_host or _is_name_of_no_website(host)):
            advice = "open it as localhost, or have it listen on 0.0.0.0"
            raise Refused(400, "bad_host", f"this server does not answer to {quoted(host)}: {advice}")


Result = TypeVar("Result")


class WorkerPool:
    """The threads for one kind of work, and a bounded queue before them."""

    def __init__(self, work: str, threads: int, waiting: int = 0) -> None:
        self._work, self._places = work, threads + waiting
        self._pool = ThreadPoolExecutor(threads, f"fcm-maps {work}")
        self._jobs: set[threading.Event] = set()  # the cancel event of each

    def __len__(self) -> int:
        return len(self._jobs)

    async def run(self, request: Request, job: Callable[[threading.Event], Result]) -> Result:
        """Calls `job` with an event that is set when the client leaves."""
        if len(self._jobs) >= self._places:
            raise Refused(503, "busy", f"the server is busy with {self._places} {self._work}")
        cancel = threading.Event()
        self._jobs.add(cancel)
        working: Future[Result] = self._pool.submit(job, cancel)
        working.add_done_callback(lambda _: self._jobs.discard(cancel))
        answer, gone = asyncio.wrap_future(working), asyncio.create_task(_client_gone(request))
        try:
            either: list[asyncio.Future[Any]] = [answer, gone]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if not answer.done():
                raise Cancelled
            return answer.result()
        finally:
            cancel.set()
            answer.cancel()  # also takes a job that has not begun out of the queue
            gone.cancel()


async def _client_gone(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


class WorkerPools:
    """Work that may be long gets a thread of its own at once, or is refused. Only scores queue."""

    def __init__(self) -> None:
        self.searches = WorkerPool("searches", MAX_AT_ONCE)
        self.forecasts = WorkerPool("forecasts", MAX_AT_ONCE)
        self.pictures = WorkerPool("pictures", MAX_AT_ONCE)
        self.scores = WorkerPool("scores", 1, MAX_SCORES - 1)
