"""The file that keeps an event's maps beside its plan, and how its rounds and boxes are matched."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from fcm_maps.core.errors import InputError, quoted
from fcm_maps.core.files import FilePath
from fcm_maps.core.store import read_json, saved_field
from fcm_maps.event.plan import Plan
from fcm_maps.maps.grid import check_players
from fcm_maps.maps.map import Map
from fcm_maps.tiles import official_tiles

FORMAT = 1
KIND = "fcm-maps event"
_MAX_BYTES = 64 << 20  # more than the largest plan needs

Record = dict[str, Any]  # a table, as JSON has it


class Kept(NamedTuple):
    """The maps of the last run, with the names that their rounds and boxes have now."""

    seed: int | None
    rounds: Mapping[str, Mapping[int, Record]]  # by the round's name and the table's number
    dropped: Sequence[Record]  # of rounds that the plan no longer has


NOTHING = Kept(None, {}, ())


def path_beside(plan: FilePath) -> str:
    return f"{os.path.splitext(plan)[0]}.maps.json"


def _renamed(old: Sequence[str], new: Sequence[str]) -> dict[str, str]:
    """An old name that is still there stays. Any other takes the name at its position, if that is free."""
    folded = {name.casefold(): name for name in new}
    same = {name: folded[name.casefold()] for name in old if name.casefold() in folded}
    claimed = set(same.values())
    return {was: now for was, now in zip(old, new, strict=False) if now not in claimed} | same


def _names(document: Mapping[str, Any], key: str) -> list[str]:
    names = saved_field(document, key, list)
    if not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
        raise InputError(f'"{key}" must be a list of different names')
    return names


def _check(record: object, rounds: Sequence[str], custom_tiles: Sequence[str]) -> Record:
    if not isinstance(record, dict):
        raise InputError(f"a table must be an object, not {quoted(record)}")
    if saved_field(record, "round", str) not in rounds or saved_field(record, "table", int) < 1:
        raise InputError(f"no round has table {record.get('table')} of {quoted(record['round'])}")
    check_players(saved_field(record, "players", int))
    if record.get("box") is not None:
        saved_field(record, "box", str)
    # Only the plan can say what a custom tile is, and it may no longer have that tile.
    code = saved_field(record, "code", str)
    if not set(re.findall(r"[^\W\d]+", code)) & set(custom_tiles):
        Map.parse(code)
    return record


def read_kept(path: str, plan: Plan) -> Kept:
    if not os.path.lexists(path):
        return NOTHING
    advice = "It is left as it was: restore it, or move it away to draw every map anew"
    try:
        document = read_json(path, "the maps of an event", _MAX_BYTES)
    except InputError as error:
        raise InputError(f"{error}. {advice}") from None
    if isinstance(version := document.get("format"), int) and version > FORMAT:
        raise InputError(f"{path} has format {version}, of a later release; this one reads format {FORMAT}")
    try:
        if saved_field(document, "format", int) != FORMAT or document.get("kind") != KIND:
            raise InputError("it does not hold the maps of an event")
        old_rounds, old_boxes, tiles = (_names(document, key) for key in ("rounds", "boxes", "tiles"))
        records = [_check(each, old_rounds, tiles) for each in saved_field(document, "tables", list)]
        if len({(each["round"], each["table"]) for each in records}) < len(records):
            raise InputError("a table is listed twice")
        seed = saved_field(document, "seed", int)
    except InputError as error:
        raise InputError(f"{path} is damaged: {error}. {advice}") from None
    rounds = _renamed(old_rounds, [each.name for each in plan.rounds])
    boxes = _renamed(old_boxes, [each.name for each in plan.boxes])
    matched: dict[str, dict[int, Record]] = {}
    for record in (each for each in records if each["round"] in rounds):
        name, box = rounds[record["round"]], record.get("box")
        renamed = {"round": name, "box": boxes.get(box or "", box)}
        matched.setdefault(name, {})[record["table"]] = record | renamed
    return Kept(seed, matched, [each for each in records if each["round"] not in rounds])


def document_of(plan: Plan, seed: int, records: Sequence[Record]) -> dict[str, Any]:
    names = {name for record in records for name in re.findall(r"[^\W\d]+", record["code"])}
    official = {tile.name for tile in official_tiles().tiles}
    return {
        "format": FORMAT,
        "kind": KIND,
        "title": plan.title,
        "seed": seed,
        "rounds": [each.name for each in plan.rounds],
        "boxes": [each.name for each in plan.boxes],
        "tiles": sorted(names - official),
        "tables": list(records),
    }
