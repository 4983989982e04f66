"""The server's limits, its threads, and the `serve` command."""

import asyncio
import json
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import ifaddr
import pytest

import fcm_maps
from fcm_maps.server import requests, running
from fcm_maps.server.app import create_app
from fcm_maps.server.guard import WorkerPool, WorkerPools
from fcm_maps.server.settings import Settings
from tests.support import reference
from tests.support.serving import PATIENCE, client_of, server_process, server_thread, wait_until

MAP = "K3-C0-D2/G2-N0-M1/R3-F2-O1"


@pytest.fixture
def endless_solves(monkeypatch):
    """Lifts the solver engine's limits on count and time, so that only a client's leaving ends it."""
    generate = fcm_maps.generate

    def endless(players, count=1, **options):
        if options.get("engine") == "cpsat":
            count, options["time_limit"] = None, None
        return generate(players, count, **options)

    monkeypatch.setattr(fcm_maps, "generate", endless)


@contextmanager
def long_search(api, pools):
    """A client that waits for a long search, and leaves at the end of the block."""
    body, before = json.dumps({"players": 4, "engine": "cpsat"}), len(pools.searches)
    head = "POST /api/v1/generate HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json"
    with socket.create_connection((api.base_url.host, api.base_url.port)) as client:
        client.sendall(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        wait_until(lambda: len(pools.searches) > before)
        yield


def test_long_searches_block_nothing_and_end_when_their_clients_leave(endless_solves):
    pools = WorkerPools()
    with server_thread(pools=pools) as api:
        api.post("generate", json={"players": 2}).raise_for_status()
        with long_search(api, pools), long_search(api, pools), long_search(api, pools):
            api.post("score", json={"map": MAP}).raise_for_status()
            api.post("generate", json={"players": 2}).raise_for_status()
            api.get("picture.svg", params={"map": MAP}).raise_for_status()
            assert len(pools.searches) == 3
        wait_until(lambda: not pools.searches)


def test_overload_is_refused_and_passes(endless_solves):
    pools = WorkerPools()
    pools.searches = WorkerPool("searches", 1)
    with server_thread(pools=pools) as api:
        with long_search(api, pools):
            refused = api.post("generate", json={"players": 2})
            assert (refused.status_code, refused.json()["error"]["code"]) == (503, "busy")
            assert int(refused.headers["retry-after"]) > 0
            api.post("score", json={"map": MAP}).raise_for_status()
        wait_until(lambda: not pools.searches)
        api.post("generate", json={"players": 2}).raise_for_status()


def test_twenty_clients_each_get_what_they_would_alone():
    with server_thread() as api:

        def maps(seed):
            answer = api.post("generate", json={"players": 2, "count": 3, "seed": seed}).raise_for_status()
            return [each["code"] for each in answer.json()["maps"]]

        alone = list(map(maps, range(60)))
        with ThreadPoolExecutor(20) as clients:
            assert list(clients.map(maps, range(60))) == alone
    assert all(reference.is_balanced(codes[0], 2) for codes in alone)


def test_a_large_body_is_refused_with_or_without_a_length():
    headers, padding = {"Content-Type": "application/json"}, b" " * requests.MAX_BODY_BYTES
    body = json.dumps({"map": MAP}).encode()
    with server_thread() as api:
        for content in (body + padding, iter([body, padding])):
            response = api.post("score", content=content, headers=headers)
            assert (response.status_code, response.json()["error"]["code"]) == (413, "too_large")
        api.post("score", content=iter([body, padding[len(body) :]]), headers=headers).raise_for_status()


def test_a_loopback_server_answers_only_to_local_names():
    with server_thread() as api:
        for host in ("localhost", "LOCALHOST:80", "maps.localhost:1", "127.0.0.1:8000", "[::1]:8000"):
            assert api.get("catalog", headers={"Host": host}).status_code == 200
        for host in ("maps.invalid", "localhost.invalid:8000", "127.0.0.1.invalid", "["):
            assert api.get("catalog", headers={"Host": host}).json()["error"]["code"] == "bad_host"
        page = api.get(api.base_url.join("/"))
        assert "default-src 'self'" in page.headers["content-security-policy"]


def test_a_server_for_the_network_answers_to_any_name():
    transport = httpx.ASGITransport(create_app(Settings(), WorkerPools(), any_host=True))
    assert (
        asyncio.run(httpx.AsyncClient(transport=transport).get("http://laptop.invalid/")).status_code == 200
    )


def test_the_addresses_to_open(monkeypatch):
    addresses = {"lo": "127.0.0.1", "eth0": "192.0.2.7", "wlan0": "192.0.2.7", "docker0": "192.0.2.8"}
    adapters = [ifaddr.Adapter(name, name, [ifaddr.IP(ip, 24, name)]) for name, ip in addresses.items()]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)
    assert running.own_url("0.0.0.0", 8000) == "http://127.0.0.1:8000/"
    assert running.own_url("::1", 80) == "http://[::1]:80/"
    assert running.network_urls("0.0.0.0", 8000) == ["http://192.0.2.7:8000/"]
    assert running.network_urls("192.0.2.9", 1) == ["http://192.0.2.9:1/"]
    assert running.network_urls("127.0.0.1", 8000) == []


@pytest.mark.slow
def test_serve_takes_files_and_stops_on_ctrl_c(tmp_path):
    rules, tiles = tmp_path / "house.toml", tmp_path / "mine.toml"
    rules.write_text('[players.2.rules]\nhouses = "5"')
    tiles.write_text('[tiles.Lane]\ngrid = ["..#..", "..#..", "..#..", "..#..", "..#.."]')
    with server_process("--rules", rules, "--tiles", tiles) as (process, address):
        assert address.startswith("http://127.0.0.1:")
        with client_of(address + "api/v1/") as api:
            catalog = api.get("catalog").json()
            assert (catalog["players"], catalog["tiles"][-1]["name"]) == ([2], "Lane")
            body = {"map": MAP.replace("N0", "lane1"), "preset": "random"}
            ranges = [
                api.post("survey", json=body | more).json()["rules"][0]["range"]
                for more in ({}, {"rules": {"houses": "1.."}})
            ]
            assert ranges == ["5", "1.."]
            message = api.post("generate", json={"players": 3}).json()["error"]["message"]
            assert message.startswith("house.toml has rules for 2 players")
        if sys.platform != "win32":
            process.send_signal(signal.SIGINT)
            assert process.wait(PATIENCE) == 130
            assert "Traceback" not in process.stderr.read()


def test_a_busy_port_is_one_line(cli):
    with running.listen("127.0.0.1", 0) as other:
        port = other.getsockname()[1]
        result = cli("serve", "--port", port)
    assert result.exit_code == 2
    assert result.stderr.count("\n") == 1
    assert f"port {port} is in use" in result.stderr


@pytest.mark.parametrize("module", ["fastapi", "uvicorn", "resvg_py"])
def test_without_the_extra_it_says_what_to_install(cli, monkeypatch, module):
    monkeypatch.setitem(sys.modules, module, None)
    result = cli("serve", "--port", 0)
    assert result.exit_code == 2
    assert result.stderr.count("\n") == 1
    assert 'pip install ".[web]"' in result.stderr
