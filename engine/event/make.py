"""`make_event`: from a plan to its tables, the file that keeps them beside it, and what changed there."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

from fcm_maps.core.errors import InputError, SearchEnded, likely_or_all, quoted
from fcm_maps.core.files import FilePath
from fcm_maps.core.stop import CancelEvent, Stop, cancellable
from fcm_maps.core.store import locked, read_json, saved_field, write_json
from fcm_maps.event.draw import Draw
from fcm_maps.event.plan import Plan, Round, read_plan
from fcm_maps.event.result import Event, EventTable, Record
from fcm_maps.maps.grid import check_players
from fcm_maps.maps.map import Map
from fcm_maps.problem.options import checked, choose_seed
from fcm_maps.tiles import official_tiles

FORMAT = 1
KIND = "fcm-maps event"
_MAX_BYTES = 64 << 20  # more than the largest plan needs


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


@cancellable
def make_event(
    plan: FilePath | Mapping[str, Any],
    *,
    redraw: str | int | Iterable[str | int] = (),
    threads: int | None = None,
    time_limit: float | None = None,
    cancel: CancelEvent | None = None,
    progress: Callable[[int, int], object] | None = None,
) -> Event:
    """The maps of a tournament. Given a plan's path, it keeps them in `PLAN.maps.json`, and reuses them.

    `redraw` names rounds to make anew. `progress` is told how many rounds are done, of how many. If the
    search ends short, the `best` of its `SearchEnded` is the `Event` of the rounds that were finished.
    """
    limits = {"threads": threads, "time_limit": time_limit, "cancel": cancel}
    checked("generate", limits | {"progress": progress})
    stop = Stop(time_limit, cancel)
    path = None if isinstance(plan, Mapping) else plan
    return event_for(read_plan(plan, **limits), path, redraw, stop, progress)


def event_for(
    plan: Plan,
    path: FilePath | None,
    redraw: str | int | Iterable[str | int],
    stop: Stop,
    progress: Callable[[int, int], object] | None,
) -> Event:
    named = redraw if isinstance(redraw, Iterable) and not isinstance(redraw, str) else [redraw]
    redrawn = {_round_called(plan, each) for each in named}
    file = None if path is None else path_beside(path)
    if file and os.path.realpath(file) in map(os.path.realpath, plan.files):
        raise InputError(f"the plan names its own {file}, so no map could be kept; name a copy of it")
    with locked(file, stop) if file else nullcontext():
        kept = read_kept(file, plan) if file else NOTHING
        seed = choose_seed(kept.seed if plan.seed is None else plan.seed)
        draw, finished = Draw(plan, seed, stop), dict[str, list[EventTable]]()
        for round in plan.rounds:
            draw.keep(round, kept.rounds.get(round.name, {}), round.name in redrawn)

        def outcome() -> Event:
            tables = tuple(table for each in finished.values() for table in each)
            if file and finished:
                # A round that was not finished stays in the file as it was.
                records: list[Record] = []
                for name in draw.groups:
                    made = [table.to_dict() for table in finished.get(name, ())]
                    records += made or kept.rounds.get(name, {}).values()
                write_json(file, document_of(plan, seed, records))
            return Event(plan.title, tables, seed, tuple(_changes(finished, kept, seed, draw.faults)))

        try:
            for round in plan.rounds:
                if progress:
                    progress(len(finished), len(plan.rounds))
                draw.fill(round)
                finished[round.name] = _tables(round, draw)
        except BaseException as error:  # Ctrl-C too
            so_far = outcome()
            if isinstance(error, SearchEnded):
                error.best, error.found = so_far, len(so_far.tables)
            raise
        return outcome()


def _round_called(plan: Plan, word: object) -> str:
    """By its name, or else by its number."""
    names = [each.name for each in plan.rounds]
    known = {str(number): name for number, name in enumerate(names, 1)}
    known |= {name.casefold(): name for name in names}
    if (key := " ".join(str(word).casefold().split())) not in known:
        raise InputError(f"redraw: the plan has no round {quoted(word)}{likely_or_all(key, names, 'rounds')}")
    return known[key]


def _tables(round: Round, draw: Draw) -> list[EventTable]:
    tables = (
        EventTable(
            round.name, table, group.players, box and box.name, group.map, group.fairness, group.wish, box
        )
        for group in draw.groups[round.name]
        for table, box in group.boxes.items()
        if group.map
    )
    return sorted(tables, key=lambda each: each.table)


def _changes(
    finished: Mapping[str, Sequence[EventTable]], kept: Kept, seed: int, faults: Mapping[tuple[str, str], str]
) -> Iterator[str]:
    """A map that goes is given by its code, so that it is never lost for good."""
    if kept is NOTHING or not finished:
        return
    is_any_kept = False
    for name, tables in finished.items():
        if not (old := kept.rounds.get(name)):
            yield f"{name} is new"
            continue
        for table in tables:
            place, was = f"{name}, table {table.table}", old.get(table.table)
            if was is None:
                yield f"{place} is new"
            elif was["players"] != table.players:
                yield f"{place} has another map, as it seats {table.players} and no longer {was['players']}"
            elif was["code"] != table.code:
                fault = faults.get((name, was["code"]), "does not fit the round's same_map")
                yield f"{place} has another map, as {was['code']} {fault}"
            is_any_kept |= was is not None and was["code"] == table.code
            if was and was["box"] != table.box and table.box:
                instead = f", in place of {was['box']}" if was["box"] else ""
                yield f"{place} now has the box {table.box}{instead}"
        yield from (f"{name}, table {at} is gone; it had {old[at]['code']}" for at in old if at > len(tables))
    for name in dict.fromkeys(record["round"] for record in kept.dropped):
        codes = dict.fromkeys(record["code"] for record in kept.dropped if record["round"] == name)
        yield f"{name} is no longer in the plan; it had {', '.join(codes)}"
    if seed != kept.seed and is_any_kept:
        yield "the seed is new, but that redraws no map by itself; --redraw ROUND does"
