"""Writes the kinds of file that users keep, and describes what is read from them."""

import json

import fcm_maps
from tests.release.commands import run
from tests.release.library import BOARD, RULES

_WEIGHTS = ("distance", "cart_range", "houses", "drinks", "room", "good", "even")
_WEIGHTS += ("decay", "unopened", "far", "garden")
_EDITS = {
    'houses = "6..7"': "houses = 5..8",
    'road_systems = "2..3"': "road_systems = “..4”",
    'drink_share_per_road_system = ".."': 'drink_share_per_road_system = "..87.5"',
    'radio_reach = ".."': 'radio_reach = "<=5"',
    'fairness = ".."': 'fairness = "40+"',
    "routes = [2, 5, 41, 55]": "routes = [2, 4, 30, 50]",
}
_STARTS = {
    "distance = [1.0]": "distance = [1, 0.5, 0.25]",
    "cart_range = 2": "cart_range = 3",
    "decay = 0.5": "decay = 0.7",
    "unopened = 0.25": "unopened = 0.5",
    "far = 0.4": "far = 0.3",
    "garden = 2.0": "garden = 1.5",
    "room = 0.0": "room = 0.5",
    "good = 0.5": "good = 0.4",
    "even = 0.9": "even = 0.8",
}
_LINKS = f"""# Our season
Round 1: http://127.0.0.1:8000/?map={BOARD}&players=2&rule=houses=4..5&rule=radio_reach=..2&lock=K,N
Round 2: http://127.0.0.1:8000/?map={BOARD}&players=3&preset=islands&ketchup=true&fair=80..125&at=6,1
Final: https://example.org/maps.html#map={BOARD}
"""


def _edited(text, edits):
    for old, new in edits.items():
        assert old in text
        text = text.replace(old, new, 1)
    return text


def write(folder):
    """`folder` holds tiles.toml already: users write tile files, and the program only reads them."""
    tiles = ["--tiles", folder / "tiles.toml"]
    plain = run("rules", "-p", 3)
    texts = {
        "rules-plain.toml": plain,
        "rules-edited.toml": _edited(plain, _EDITS),
        "rules-starts.toml": _edited(plain, _STARTS),
        "rules-ketchup.toml": run("rules", "-p", 3, "--ketchup"),
        "rules-quiet.toml": run("rules", "-p", 2, "--preset", "quiet"),
        "rules-theme.toml": run(
            "stats", "-p", 2, "-n", 20_000, "--seed", 1, "--theme", "rich", "--format", "toml"
        ),
        "records-links.txt": _LINKS,
        "rules-stats.toml": run(
            "stats", "--all-players", "-n", 20_000, "--seed", 1, "--format", "toml", *tiles
        ),
    }
    for form in ("code", "obg", "csv", "json", "jsonl"):
        texts[f"maps.{form}"] = run("generate", "-p", 3, "-n", 4, "--seed", 1, "--format", form)
    odd = ["--from", "Mall1-_-_-_/_-.-_-_", "-p", 2, "--preset", "random", "-n", 3, "--seed", 1, *tiles]
    for form in ("csv", "json", "jsonl"):
        texts[f"maps-odd.{form}"] = run("generate", *odd, "--format", form)
    marked = ["-p", 3, "-n", 2, "--seed", 1, "--preset", "islands", "--ketchup", "--fair", "--measure", "all"]
    for form in ("csv", "json", "jsonl"):
        texts[f"records-marked.{form}"] = run("generate", *marked, "--format", form)
        texts[f"records-best.{form}"] = run(
            "best", "-p", 2, "--seed", 1, "--maximize", "houses", "--format", form
        )
        texts[f"records-repair.{form}"] = run("repair", BOARD, "--format", form)
        texts[f"records-check.{form}"] = run("check", BOARD, "--fair", "--preset", "quiet", "--format", form)
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")

    def series(name, *words):
        run("series", "-n", 3, "--seed", 1, "--save", folder / f"series-{name}.json", *words)

    for measure in ("room", "houses", "drinks", "reach"):
        series(measure, "-p", 2, "--measure", measure)
    series("bands", "-p", 3, "--band", "0..10", "--band", "5.5..20", "--rules", folder / "rules-starts.toml")
    deal = ["--from", "Mall1-_-_/_-_-_/_-_-_", "--include", "U", "--exclude", "A,B"]
    series("custom", *deal, *tiles, "--ketchup", "--fair", "--preset", "intro", "--rule", "houses=4..7")
    conditions = [
        "--among",
        "X,Y=1..",
        "--together",
        "A,B",
        "--apart",
        "C,D,K",
        "--avoid",
        BOARD,
        "--differ",
        6,
    ]
    series("conditions", "-p", 2, "--preset", "intro", *conditions, "--measure", "beer")
    series("later-rules", "-p", 3, "--preset", "quiet", "--measure", "airplane_reach", "--band", 2)
    for form in ("csv", "jsonl"):
        run("series", folder / "series-later-rules.json", "-o", folder / f"records-series.{form}")


def _rules(rules):
    weights = {name: getattr(rules.starts, name) for name in _WEIGHTS}
    return {
        "ranges": {name: str(rules[name]) for name in RULES},
        "sizes": {name: list(getattr(rules.sizes, name)) for name in ("spaces", "empty", "routes")},
        "starts": weights | {"distance": " ".join(str(float(weight)) for weight in weights["distance"])},
    }


def _read_rules(path):
    text = path.read_text(encoding="utf-8")
    found = {}
    for players in (players for players in range(2, 7) if f"[players.{players}." in text):
        found[str(players)] = rules = _rules(fcm_maps.rules_for(players, preset="random", rules=path))
        if f"[players.{players}.starts]" not in text:
            del rules["starts"]  # they are the defaults, which may be revised
    return found


def _read_tiles(path):
    tiles = fcm_maps.load_tiles(path)
    board = fcm_maps.Map.parse("Mall1-Pond0-Café2/G2-N0-M1/R3-F2-O1", tiles)
    return {
        "count": len(tiles),
        "cells": list(board.cells),
        "squares": list(board.squares()),
        "score": fcm_maps.score(board, preset="random").to_dict(),
    }


def _read_series(path):
    series = fcm_maps.Series.load(path)
    return {
        "count": len(series.maps),
        "rules": _rules(series.rules),
        "binding": " ".join(rule.name for rule, _ in series.rules.binding()),
        "squares": ["/".join(board.squares()) for board in series.maps],
        "saved": series.to_dict(),
    }


def _read_maps(path):
    tiles = ["--tiles", path.with_name("tiles.toml")] if "odd" in path.name else []
    lines = run("score", path, "--preset", "random", "--format", "jsonl", *tiles).splitlines()
    return {"count": len(lines), "scores": [json.loads(line) for line in lines]}


def _read_records(path):
    """Each map is judged as its record says."""
    found = []
    for record in fcm_maps.read_records(path):
        score = fcm_maps.score(record.map, record.players, **record.options)
        found.append({"label": record.label, "players": record.players, "score": score.to_dict()})
    verdicts = [
        json.loads(line)["violations"] for line in run("score", path, "--format", "jsonl").splitlines()
    ]
    assert verdicts == [each["score"]["violations"] for each in found]
    return {"count": len(found), "records": found}


_READERS = {"rules": _read_rules, "tiles": _read_tiles, "series": _read_series, "maps": _read_maps}
_READERS |= {"records": _read_records}


def files(folder):
    return sorted(path for path in folder.iterdir() if path.stem.partition("-")[0] in _READERS)


def read(path):
    return json.loads(json.dumps(_READERS[path.stem.partition("-")[0]](path)))
