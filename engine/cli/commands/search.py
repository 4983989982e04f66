"""The commands that search: `generate`, `best`, `count` and `repair`."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import fcm_maps
from fcm_maps.cli import formats
from fcm_maps.cli.command import new_command
from fcm_maps.cli.console import Progress, note
from fcm_maps.cli.formats import MAP_FORMATS, PICTURE_FORMATS, Writer
from fcm_maps.cli.options import announce, map_argument, recommend_lively, table_options
from fcm_maps.cli.output import Output
from fcm_maps.cli.process import graceful, writing_maps
from fcm_maps.core.errors import Cancelled, InputError, LimitReached, SearchEnded
from fcm_maps.core.stop import Stop
from fcm_maps.kernels.waiting import clock, heeding
from fcm_maps.maps.grid import players_for
from fcm_maps.maps.map import check_fits_obg
from fcm_maps.problem.options import choose_seed, rule_options
from fcm_maps.rules.measures import Measure, find_measures
from fcm_maps.rules.presets import rules_for
from fcm_maps.tiles import tile_of

if TYPE_CHECKING:
    from fcm_maps import Best, Count, MapRecord, MapStream, Repair
    from fcm_maps.formats.write import Records
    from fcm_maps.problem.problem import Problem

Asked = dict[str, Any]
_GOALS = "maximize", "minimize", "then_maximize", "then_minimize"
_COUNT_FORMATS = ("text", "json")


def _check_board(asked: Asked) -> None:
    if asked["players"] is None and asked["layout"] is None:
        raise InputError("give the player count (-p 4) or a layout (--from)")


def _teller(progress: Progress, time_limit: float | None) -> Callable[[str], None]:
    """Shows a search's news. The way out is a line of its own, as the status line is cut to the terminal."""
    from fcm_maps.search.ask import NEAREST

    def tell(status: str) -> None:
        if not time_limit and status.startswith(NEAREST) and not progress.status.startswith(NEAREST):
            note("no map yet, and there may be none; --time-limit SECONDS ends a search with the nearest")
        progress.tell(status)

    return tell


def _blank_records(form: str, problem: Problem, asked: Asked, measures: tuple[Measure, ...]) -> Records:
    """Records of no maps yet. Ask before the search: a format that cannot hold its maps is refused."""
    import numpy as np

    from fcm_maps.formats.write import Records

    board, seats = problem.board, bool(asked["fair"])
    if form == "obg":
        usable = {tile_of(choice) for choices in problem.choices for choice in choices}
        check_fits_obg(board.rows, board.columns, usable, problem.tiles)
    maps = np.empty((0, len(board.slots)), np.int16)
    return Records(maps, board.columns, problem.tiles, problem.rules, rule_options(asked), measures, seats)


@new_command(
    "fcm-maps generate -p 4",
    "fcm-maps generate -p 4 -n 100000 --seed 1 -o maps.txt",
    "fcm-maps generate -p 3 --exclude K --rule road_systems=4.. --fair",
    "fcm-maps generate --from K3-_-_/_-N-_/_-_-_ -n 5 --format json",
    "fcm-maps generate -p 4 -n 8 --differ 11 --among X,Y=1.. --apart A,B,C",
    "fcm-maps generate -p 5 --ketchup -o map.svg",
)
@table_options("generate")
@formats.map_format_option
@formats.output_option
def generate(asked: Asked, form: str | None, path: str | None) -> None:
    """Make distinct balanced maps.

    Give the player count (-p) or a layout (--from). A terminal gets each map drawn, and a pipe or a
    file one code a line. -o FILE.svg or .png makes a picture, and FILE.html set-up sheets to print.

    If fewer maps exist than were asked for, all are written and the exit code is 3.
    """
    _check_board(asked)
    measures, time_limit = find_measures(asked.pop("measures")), asked["time_limit"]
    verbose = asked.pop("verbose")
    form = formats.chosen_format(form, path, MAP_FORMATS + PICTURE_FORMATS, asked["count"] or 1)
    with Output(path) as output:
        form, progress = form or ("text" if output.is_terminal else "code"), Progress("maps", asked["count"])
        # Lines are safe as they are written. A picture needs time to be drawn after Ctrl-C.
        with graceful() if form in PICTURE_FORMATS else nullcontext() as cancel:
            stream = fcm_maps.generate(**asked, cancel=cancel, progress=_teller(progress, time_limit))
            blank = _blank_records(form, stream.problem, asked, measures)
            writer = Writer(output, form, blank.csv_header())
            announce(stream.seed, stream.problem.rules.players, asked)
            stop = Stop(time_limit, cancel)  # writing or drawing a block can take far longer than finding it
            try:
                with stream, progress:
                    write = _draw_stream if form in PICTURE_FORMATS else _write_stream
                    write(stream, writer, blank, progress, asked, stop)
            except LimitReached as limit:
                raise LimitReached(f"{limit}; maps written: {progress.done:,}") from None
            finally:
                if verbose:
                    _tell_stages(stream.origin, stream.seconds)


def _tell_stages(origin: str | None, seconds: dict[str, float]) -> None:
    note(f"origin: {origin or 'none, as no map came'}")
    for stage, took in seconds.items():
        note(f"  {stage}: {took:.3f} s")


def _write_stream(
    stream: MapStream, writer: Writer, blank: Records, progress: Progress, asked: Asked, stop: Stop
) -> None:
    step = writer.step_for(blank)
    if blank.measures:  # their kernels compile now, while Ctrl-C can lose no map
        _ = blank.scored
    for block in stream.arrays():
        for start in range(0, len(block), step):
            if start:
                stop.check()
            with writing_maps():
                writer.write(blank.holding(maps := block[start : start + step]))
            if not progress.done:
                recommend_lively(stream.problem.map_of(maps[0].ravel().tolist()), blank.rules, asked)
            progress.done, progress.status = progress.done + len(maps), ""


def _draw_stream(
    stream: MapStream, writer: Writer, blank: Records, progress: Progress, asked: Asked, stop: Stop
) -> None:
    """What was drawn when the search ends is written."""
    endings: list[SearchEnded] = []

    def found() -> Iterator[MapRecord]:
        try:
            for board in stream:
                if progress.done:
                    stop.check()
                else:
                    recommend_lively(board, blank.rules, asked)
                yield from blank.holding([board]).each()
                progress.done, progress.status = progress.done + 1, ""
        except SearchEnded as ending:
            if not progress.done:
                raise
            endings.append(ending)

    writer.draw(found())
    if endings:
        raise endings[0]


@new_command(
    "fcm-maps best -p 4 --maximize fairness",
    "fcm-maps best -p 2 --maximize road_systems",
    "fcm-maps best -p 3 --minimize radio_reach -n 3 --format json",
    "fcm-maps best -p 3 --maximize contested_houses --then-maximize fairness",
    "fcm-maps best -p 2 --maximize road_systems --then-minimize neighborhoods --trade-off -o front.svg",
)
@table_options("best", time_limit="Search on until the best is proved, or for this long.")
@formats.map_format_option
@formats.output_option
def best(asked: Asked, form: str | None, path: str | None) -> None:
    """Find the maps that meet every rule and go furthest in one measure, best first.

    Any of the rules below is a measure. Its own range stays in force: open it with --rule NAME=..
    A second goal breaks ties. With --trade-off, -o FILE.svg or .png plots the two values.
    Ctrl-C writes the best so far.
    """
    if (asked["maximize"] is None) == (asked["minimize"] is None):
        raise InputError("give either --maximize MEASURE or --minimize MEASURE")
    _check_board(asked)
    goals = [(asked[key], key.endswith("maximize")) for key in _GOALS if asked[key]]
    names = [name for name, _ in goals]
    measures = find_measures(asked["measures"])
    time_limit = asked["time_limit"]
    form = formats.chosen_format(form, path, MAP_FORMATS + PICTURE_FORMATS, asked["count"])
    with Output(path) as output:
        from fcm_maps.search.best import best_fields, best_for
        from fcm_maps.search.request import request_of

        form, progress = form or ("text" if output.is_terminal else "code"), Progress(names[0])
        ending, met = None, list[tuple[float | None, ...]]()
        with graceful() as cancel:
            request = request_of(asked | {"cancel": cancel, "progress": _teller(progress, time_limit)})
            problem = request.problem
            blank = _blank_records(form, problem, asked, measures)
            writer = Writer(output, form, blank.holding([], **best_fields(asked)).csv_header())
            announce(request.given_seed, problem.rules.players, asked)
            try:
                with progress, heeding(request.cancel.check):
                    found = best_for(request, asked, persist=time_limit is not None, met=met)
            except SearchEnded as error:
                found, ending = error.best or (), error
            if asked["trade_off"] and form in ("svg", "png"):
                _plot(goals, found, met, form, output)
            else:
                writer.write(blank.holding([each.map for each in found], **best_fields(asked, found)))
        if found:
            note(_verdict(names, found, str(problem.rules[names[0]]), asked["trade_off"]))
            recommend_lively(found[0].map, problem.rules, asked)
        if asked["verbose"]:
            _tell_stages(request.trace.origin, request.trace.seconds)
        if ending:
            raise ending


def _plot(
    goals: list[tuple[str, bool]],
    found: Sequence[Best],
    met: list[tuple[float | None, ...]],
    form: str,
    output: Output,
) -> None:
    from fcm_maps.drawing.charts import trade_off_picture

    valued = ((each.map, each.value, each.then_value) for each in found)
    front = [(board, a, b) for board, a, b in valued if a is not None and b is not None]
    if found and not front:
        raise InputError("no map found has a value for both goals, so there is nothing to plot")
    if front:
        axes = [f"{name} ({'more' if is_raised else 'less'} is better)" for name, is_raised in goals]
        picture = trade_off_picture(axes, front, [(a, b) for a, b in met if a is not None and b is not None])
        output.write(picture.png() if form == "png" else picture.svg())


def _verdict(names: list[str], found: Sequence[Best], limits: str, trade_off: bool) -> str:
    def shown(value: float | None) -> str:
        return "none" if value is None else f"{value:.4g}"

    name, top = names[0], found[0]
    pairs = ((each.value, each.then_value)[: len(names)] for each in found)
    values = f"{' / '.join(names)}: {', '.join(' / '.join(map(shown, pair)) for pair in pairs)}"
    opening = f"the end of its range, {limits}, which --rule {name}=.. opens"
    if trade_off:
        proved = sum(each.proved for each in found)
        words = f"no map found beats these on both, and for {proved or 'none'} it is proved that no map does"
    elif top.proved:
        words = f"that is {opening}" if top.at_range_end and len(names) == 1 else "no map is better"
    else:
        words = "the best found, but not proved to be"
    if top.at_range_end and len(names) > 1:
        return f"{values}; {words}; {name} is at {opening}"
    if top.bound is not None and (trade_off or not top.proved):
        words += f"; the bound is {shown(top.bound)}: no map's {name} can beat that"
    return f"{values}; {words}"


@new_command(
    "fcm-maps count -p 4",
    "fcm-maps count -p 2 --rule neighborhoods=16 --error 20",
    "fcm-maps count --from K3-C0-D2/G2-N0-M1/_-_-_ --format json",
)
@table_options("count")
@formats.format_option(*_COUNT_FORMATS, default=None, help="[default: text, or json for -o FILE.json]")
@formats.output_option
def count(asked: Asked, form: str | None, path: str | None) -> None:
    """Count the distinct maps that generate -n all would write, and say how rare they are.

    A set that can be listed is counted exactly, and 0 is always proved. Any other is estimated.
    """
    _check_board(asked)
    form, time_limit = formats.chosen_format(form, path, _COUNT_FORMATS), asked["time_limit"]
    asked["seed"] = choose_seed(asked["seed"])
    with Output(path) as output:
        from fcm_maps import count  # before the clock starts

        with Progress("the count") as progress:
            found = count(**asked, progress=_teller(progress, time_limit))
        if not found.exact:
            note(f"seed: {asked['seed']}")
        output.line(json.dumps(found.to_dict()) if form == "json" else _count_text(found))
        if not found.is_within(asked["error"]):
            limit = f"the time limit of {time_limit:g} s" if time_limit else "the limit on tries"
            raise LimitReached(f"{limit} came first: the interval is wider than asked")


def _rough(number: float) -> str:
    if number < 1e9:
        return f"{float(f'{number:.3g}'):,.10g}"
    return f"{number:.2e}".replace("e+0", "e").replace("e+", "e")


def _count_text(found: Count) -> str:
    if found.one_in is None:
        return "0 maps: it is proved that none exists"
    odds = f"1 random deal in {_rough(found.one_in)}"
    if found.exact:
        return f"exactly {found.maps:,} {'map' if found.maps == 1 else 'maps'}; {odds}"
    interval = f"95% interval: {_rough(found.low)} to {_rough(found.high)}"
    return f"about {_rough(found.maps)} maps ({interval}); {odds}"


@new_command(
    "fcm-maps repair K3-C0-D2/G2-N0-M1/R3-F2-A1",
    "fcm-maps repair K3-C0-D2/G2-N0-M1/R3-F2-A1 --keep A,K --format json",
    "fcm-maps repair K3-C0-D2/G2-N0-M1/R3-F2-O1 --fair",
)
@map_argument
@table_options("repair")
@formats.map_format_option
@formats.output_option
def repair(board: str | None, asked: Asked, form: str | None, path: str | None) -> None:
    """Find the balanced map that differs from MAP in the fewest cells, and the steps to it.

    It turns tiles before it moves them, and may bring in spare ones. The steps are part of the text,
    json and jsonl formats; with any other they go to standard error. With --time-limit it goes on
    until the repair is proved fewest or the time is up. Ctrl-C writes the best so far.
    """
    from fcm_maps.cli.sources import one_record

    form = formats.chosen_format(form, path, MAP_FORMATS + PICTURE_FORMATS)
    record = one_record(board, asked["players"], rule_options(asked), in_place=True)
    given = record.map
    players = players_for(given.rows, given.columns, record.players)
    if form == "obg":
        check_fits_obg(given.rows, given.columns, (), given.tiles)
    with Output(path) as output:
        from fcm_maps.search.repair import repair

        form, start = form or ("text" if output.is_terminal else "code"), clock.now()
        asked |= {**record.options, "players": players}
        time_limit, fair = asked["time_limit"], bool(asked["fair"])
        with graceful() as cancel:
            try:
                with Progress("the repair"):
                    found = repair(given, **asked, prove=time_limit is not None, cancel=cancel)
            except Cancelled as cancelled:
                if cancelled.best is not None:
                    _write_repair(cancelled.best, record, fair, form, output)
                raise
            timed_out = time_limit is not None and clock.now() - start >= time_limit
            _write_repair(found, record, fair, form, output)
        recommend_lively(found.map, rules_for(players, **record.options), asked)
        if timed_out and not found.proved:
            raise LimitReached(f"the time limit of {time_limit:g} s came first: a shorter repair may exist")


def _steps_text(found: Repair) -> str:
    if not found.changed:
        return "The map passes as it is: nothing to change."
    cells = "1 cell changes" if len(found.changed) == 1 else f"{len(found.changed)} cells change"
    proof = "proved to be the fewest" if found.proved else "the fewest found, but not proved to be"
    steps = (f"{number:>3}. {step}" for number, step in enumerate(found.steps, 1))
    return "\n".join([f"{cells}, {proof}:", *steps])


def _write_repair(found: Repair, given: MapRecord, fair: bool, form: str, output: Output) -> None:
    from fcm_maps.formats.write import Records

    record, is_json = given._replace(map=found.map), form in ("json", "jsonl")
    fields = {name: [value] for name, value in found.to_dict().items() if is_json and name != "code"}
    records = replace(Records.of(record), seats=fair, fields=fields)
    writer = Writer(output, form, records.csv_header())
    if form == "text":
        output.write(f"{writer.drawing(record)}\n{_steps_text(found)}\n")
        return
    writer.write(records)
    if not is_json:
        note(_steps_text(found))
