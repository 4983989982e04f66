"""`fcm-maps generate`."""

from __future__ import annotations

from contextlib import nullcontext
from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from fcm_maps.cli import searching
from fcm_maps.cli.command import new_command
from fcm_maps.cli.console import Progress
from fcm_maps.cli.formats import MAP_FORMATS, PICTURE_FORMATS, chosen_format, map_format_option, output_option
from fcm_maps.cli.options import deal_options, measure_option, seed_option, time_limit_option
from fcm_maps.cli.output import Output
from fcm_maps.cli.process import graceful, limited_to
from fcm_maps.cli.values import WholeNumber
from fcm_maps.core.arguments import MAX_COUNT
from fcm_maps.core.endings import LimitReached, SearchEnded
from fcm_maps.core.stop import Stop
from fcm_maps.rules.measures import Measure

if TYPE_CHECKING:
    from fcm_maps.cli.writer import Writer
    from fcm_maps.maps.map import Map
    from fcm_maps.problem.options import DealOptions
    from fcm_maps.search.generate import MapStream


class _Count(WholeNumber):
    name = "COUNT"

    def read(self, text: str) -> int | None:
        return None if text.casefold() == "all" else super().read(text)


@new_command(
    "fcm-maps generate -p 4",
    "fcm-maps generate -p 4 -n 100000 --seed 1 -o maps.txt",
    "fcm-maps generate -p 3 --exclude K --rule road_systems=4.. --fair",
    "fcm-maps generate --from K3-_-_/_-N-_/_-_-_ -n 5 --format json",
    "fcm-maps generate -p 4 -n 8 --differ 11 --among X,Y=1.. --apart A,B,C",
    "fcm-maps generate -p 5 --ketchup -o map.svg",
)
@click.option(
    "-n",
    "--count",
    type=_Count("the count", 1, MAX_COUNT),
    default=1,
    show_default=True,
    help="How many maps, or all.",
)
@deal_options
@seed_option
@map_format_option
@output_option
@measure_option
@searching.search_options
@time_limit_option
def command(
    count: int | None,
    players: int | None,
    options: DealOptions,
    seed: int | None,
    form: str | None,
    path: str | None,
    measures: tuple[Measure, ...],
    search: dict[str, Any],
    time_limit: float | None,
) -> None:
    """Make distinct balanced maps.

    Give the player count (-p) or a layout (--from). A terminal gets each map drawn, and a pipe or a
    file one code a line. -o FILE.svg or .png makes a picture, and FILE.html set-up sheets to print.

    If fewer maps exist than were asked for, all are written and the exit code is 3.
    """
    searching.check_board(players, options)
    form = chosen_format(form, path, MAP_FORMATS + PICTURE_FORMATS, count or 1)
    with Output(path) as output:
        from fcm_maps import generate

        form, progress = form or ("text" if output.is_terminal else "code"), Progress("maps", count)
        tell = searching.teller(progress, time_limit)
        # Lines are safe as they are written. A picture needs time to be drawn after Ctrl-C.
        with graceful() if form in PICTURE_FORMATS else nullcontext() as cancel:
            search |= {"time_limit": time_limit, "cancel": cancel, "progress": tell}
            stream = generate(players, count, seed=seed, **search, **options)
            writer = searching.new_writer(output, form, stream.problem, options, search, measures)
            searching.announce(stream.problem, stream.seed, options)
            try:
                with stream, progress, limited_to(time_limit):
                    if form in PICTURE_FORMATS:
                        _draw(stream, form, output, progress, options)
                    else:
                        _write(stream, writer, progress, time_limit)
            except LimitReached as limit:
                raise LimitReached(f"{limit}; maps written: {progress.done:,}") from None


def _write(stream: MapStream, writer: Writer, progress: Progress, time_limit: float | None) -> None:
    problem, stop = stream.problem, Stop(time_limit)
    for block in stream.arrays():
        for start in range(0, len(block), writer.step):
            maps = block[start : start + writer.step].reshape(-1, len(problem.board.slots))
            writer.write_maps(maps, problem.board.columns, problem.tiles, problem.rules)
            progress.done, progress.status = progress.done + len(maps), ""
            if writer.form == "text" and progress.done % 256 == 0 and progress.done != progress.total:
                stop.check()  # drawing a block takes far longer than finding it


def _draw(stream: MapStream, form: str, output: Output, progress: Progress, options: DealOptions) -> None:
    from fcm_maps.drawing.export import MAX_MAPS

    boards: list[Map] = []
    try:
        for board in islice(stream, MAX_MAPS[form] + 1):  # with -n all there may be too many; drawing says so
            boards.append(board)
            progress.done, progress.status = len(boards), ""
    except SearchEnded:
        searching.draw_maps(boards, form, output, stream.problem, options)
        raise
    searching.draw_maps(boards, form, output, stream.problem, options)
