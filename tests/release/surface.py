"""Describes what the installed fcm_maps offers, through its public entry points alone.

To record a release, copy tiles.toml into a new folder here named for its version. Then run
`python -m tests.release.surface` with that release installed. A record is never edited afterwards.
"""

import json
from pathlib import Path

import fcm_maps
from tests.release import commands, library, routes, stored

PARTS = {
    "names": library.names,
    "results": library.results,
    "dictionaries": library.dictionaries,
    "arrays": library.arrays,
    "presets": library.presets,
    "flags": commands.flags,
    "columns": commands.columns,
    "fields": commands.fields,
    "routes": routes.routes,
    "answers": routes.answers,
}


def describe(part):
    return json.loads(json.dumps(PARTS[part]()))


def _save(path, record):
    """One entry a line."""
    parts = []
    for part, entries in record.items():
        lines = ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
        parts.append(f" {json.dumps(part)}: {{\n{lines}\n }}")
    path.write_text("{\n" + ",\n".join(parts) + "\n}\n", encoding="utf-8")


def record(folder):
    if (folder / "surface.json").exists():
        raise SystemExit(f"{folder.name} is recorded already")
    stored.write(folder)
    _save(folder / "read.json", {path.name: stored.read(path) for path in stored.files(folder)})
    _save(folder / "surface.json", {part: describe(part) for part in PARTS})


if __name__ == "__main__":
    record(Path(__file__).with_name(fcm_maps.__version__))
