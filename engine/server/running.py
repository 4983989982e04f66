"""Opens the server's socket, tells where people can reach it, and runs the application there."""

import contextlib
import errno
import ipaddress
import socket
import sys
import threading
from dataclasses import dataclass
from typing import Annotated, Any

import ifaddr
import uvicorn

from fcm_maps.core.errors import FcmMapsError, InputError, quoted
from fcm_maps.server import operations
from fcm_maps.server.app import PREFIX, create_app
from fcm_maps.server.guard import WorkerPools
from fcm_maps.server.requests import GenerateRequest
from fcm_maps.server.responses import documented, json_type
from fcm_maps.server.settings import Settings
from fcm_maps.warming import warm_up

_VIRTUAL_INTERFACES = ("docker", "br-", "veth", "virbr")


def listen(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise InputError(f"the host {quoted(host)} is not an address or a known name") from None
    family, kind, protocol, _, address = min(found)  # IPv4 first
    # asyncio turns Nagle's algorithm off only if the socket names its protocol; left on, it costs 40 ms.
    listener = socket.socket(family, kind, protocol or socket.IPPROTO_TCP)
    try:
        if sys.platform != "win32":  # there the option lets two servers share a port
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
        listener.listen()
    except OSError as error:
        listener.close()
        if error.errno == errno.EADDRINUSE:
            raise InputError(f"port {port} is in use: choose another (0 is any free one)") from None
        raise InputError(f"cannot listen on {quoted(host)}, port {port}: {error.strerror}") from None
    return listener


def is_private(listener: socket.socket) -> bool:
    """Whether only this machine can connect."""
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def _url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def own_url(host: str, port: int) -> str:
    """The page's address on this machine, for a socket bound to `host`."""
    return _url({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port)


def network_urls(host: str, port: int) -> list[str]:
    """The page's addresses for other devices, for a socket bound to `host`."""
    bound = ipaddress.ip_address(host)
    if not bound.is_unspecified:
        return [] if bound.is_loopback else [_url(host, port)]
    adapters = (each for each in ifaddr.get_adapters() if not each.name.startswith(_VIRTUAL_INTERFACES))
    own = dict.fromkeys(str(address.ip) for each in adapters for address in each.ips if address.is_IPv4)
    found = [name for name in own if not name.startswith(("127.", "169.254."))]
    return [_url(name, port) for name in found or [socket.gethostname()]]


_FIRST_PLAYERS = 4  # what the page opens with


@dataclass
class Status:
    """How far the server is with compiling its kernels, as it must after an install."""

    compiling: Annotated[bool, "While it is, a request may have to wait for a kernel."] = False
    done: Annotated[int, "The groups of kernels that it has compiled."] = 0
    total: Annotated[int, "The groups in all; 0 if none was missing."] = 0

    def report(self, done: int, total: int) -> None:
        self.compiling, self.done, self.total = True, done, total


def _prepare(settings: Settings, status: Status) -> None:
    """Gets every kernel ready, and then the usual starting maps."""
    try:
        warm_up(progress=status.report)
    finally:
        status.compiling = False
    fair = {"players": _FIRST_PLAYERS, "count": 2, "fair": True, "differ": 8}
    for body in (*({"players": players} for players in (_FIRST_PLAYERS, 2, 3, 5)), fair, {"players": 6}):
        with contextlib.suppress(FcmMapsError):  # the server's own rules may allow no such map
            operations.generate(settings, GenerateRequest.model_validate(body), threading.Event())


def new_server(
    listener: socket.socket, settings: Settings, pools: WorkerPools, status: Status | None = None
) -> uvicorn.Server:
    app = create_app(settings, pools, any_host=not is_private(listener))

    @app.get(
        f"{PREFIX}/status",
        response_model=json_type(Status),
        responses=documented(),
        operation_id="status",
        summary="Status",
    )
    async def answer_status() -> dict[str, Any]:
        """Whether the server is still compiling its kernels."""
        return vars(status or Status())

    # With no log configuration, Python still shows the errors.
    config = uvicorn.Config(app, log_config=None, log_level="error", access_log=False, ws="none")
    return uvicorn.Server(config)


def run(listener: socket.socket, settings: Settings) -> None:
    """Serves until the process ends."""
    status = Status()
    threading.Thread(target=_prepare, args=(settings, status), name="fcm-maps warm-up", daemon=True).start()
    new_server(listener, settings, WorkerPools(), status).run([listener])
