"""Real servers on a free loopback port, and the system's Chromium."""

import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from functools import cache

import httpx
import pytest

import fcm_maps
from fcm_maps.server.guard import WorkerPools
from fcm_maps.server.running import listen, new_server, own_url
from fcm_maps.server.settings import Settings

PATIENCE = 300  # seconds; only a test that fails waits so long

# The shell is first, as it is lighter and does not slow a tab that another one covers.
_BROWSERS = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
)
_QUIET_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


_compile_kernels = cache(fcm_maps.warm_up)  # or every server would begin to


def client_of(base):
    """It keeps no connection, since the server may close an idle one just as it is used again."""
    fresh = httpx.Limits(max_keepalive_connections=0)
    return httpx.Client(base_url=base, timeout=PATIENCE, limits=fresh, trust_env=False)


def ask(api, path, **body):
    response = api.post(path, json=body)
    assert response.status_code == 200, response.text
    return response.json()


def error_of(response, status):
    assert response.status_code == status, response.text
    assert list(response.json()) == ["error"]
    assert list(response.json()["error"]) == ["code", "message", "conflict", "nearest"]
    return response.json()["error"]


def _hear_ctrl_c():
    """A test run in the background would pass on its deafness."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def server_thread(settings=None, pools=None):
    """A client of a server in this process. Its base is /api/v1/."""
    _compile_kernels()
    with listen("127.0.0.1", 0) as listener:
        server = new_server(listener, settings or Settings(), pools or WorkerPools())
        base = own_url(*listener.getsockname()) + "api/v1/"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            with client_of(base) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join(PATIENCE)


@contextmanager
def server_process(*arguments, **variables):
    """`fcm-maps serve`, and the page's address."""
    _compile_kernels()
    command = [sys.executable, "-m", "fcm_maps", "serve", "--port", "0", *map(str, arguments)]
    prepare = None if sys.platform == "win32" else _hear_ctrl_c
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=prepare, env=os.environ | variables
    ) as process:
        try:
            greeting = process.stderr.readline()
            address = re.search(r"http://\S+", greeting)
            assert address, greeting
            yield process, address[0]
        finally:
            process.kill()


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    path = os.environ.get("FCM_MAPS_CHROMIUM") or next(filter(None, map(shutil.which, _BROWSERS)), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("CI", "").lower() in ("true", "1") else pytest.skip
        give_up("no Chromium on PATH: install it, or name it in FCM_MAPS_CHROMIUM")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_QUIET_FLAGS, timeout=1000 * PATIENCE)
        yield browser
        browser.close()
