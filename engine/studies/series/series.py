"""A series of maps whose running sum of weights is held to a band, and its chart for people."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from fcm_maps.core.errors import InputError
from fcm_maps.core.files import FilePath
from fcm_maps.core.plain import table_lines
from fcm_maps.core.ranges import Range, RangeLike
from fcm_maps.core.stop import CancelEvent, Stop, cancellable
from fcm_maps.formats.write import Records
from fcm_maps.maps.batch import Maps, board_turns
from fcm_maps.maps.map import GivenMaps, Map
from fcm_maps.play.fair import read_band as read_fair_band
from fcm_maps.problem.options import MAX_SERIES, DealOptions, checked_call, deal_options, options_of
from fcm_maps.problem.problem import Problem, make_problem
from fcm_maps.rules.presets import preset_name
from fcm_maps.rules.ruleset import Rules
from fcm_maps.search.request import Request, make_request, request_of
from fcm_maps.search.spread import Spread
from fcm_maps.studies.series import parts, store
from fcm_maps.studies.series.anchor import Picker, Values, check_reachable, search_on, take_sample, values_in
from fcm_maps.studies.series.parts import Band, BandSource, SeriesEntry, SeriesSettings
from fcm_maps.tiles import HOLE, tile_of

MAX_AVOIDED = 10_000  # its file holds them


@dataclass(frozen=True)
class Series:
    """Immutable. Make one with `make_series` or `Series.load`."""

    _settings: SeriesSettings = field(repr=False)
    typical: float
    maps: tuple[Map, ...]
    _bands: tuple[Band, ...] = field(repr=False)

    @property
    def measure(self) -> str:
        return self._settings.measure

    @property
    def seed(self) -> int:
        return self._settings.seed

    @property
    def rules(self) -> Rules:
        return self._settings.problem.rules

    @property
    def players(self) -> int:
        return self.rules.players

    @property
    def ketchup(self) -> bool:
        return self._settings.ketchup

    @cached_property
    def entries(self) -> tuple[SeriesEntry, ...]:
        """Each map with its weight and the running sum."""
        problem = self._settings.problem
        values = values_in(self._settings.measured, problem, problem.array_of(self.maps))
        entries, total = [], 0.0
        for board, value, band in zip(self.maps, values.tolist(), self._bands, strict=True):
            weight, pulled = parts.rounded(value - self.typical), not band.holds(total)
            total = parts.rounded(total + weight)
            entries.append(SeriesEntry(board, value, weight, total, band, pulled))
        return tuple(entries)

    def __str__(self) -> str:
        """The chart of the sum against the band, and the codes."""
        return _report(self._settings, self.typical, self.entries)

    def to_dict(self) -> dict[str, Any]:
        """The JSON form, which is also the saved form."""
        return store.document(self._settings, self.typical, self.entries)

    def to_csv(self) -> str:
        """A row a map: its score, and its place in the series."""
        records = records_of(self)
        return f"{','.join(records.csv_header())}\n{records.csv_lines().decode()}"

    def to_jsonl(self) -> str:
        return records_of(self).json_lines().decode()

    def save(self, path: FilePath) -> None:
        """Writes a new file, or replaces one that holds this series or its beginning. Refuses any other."""
        store.save(self.to_dict(), path)

    @classmethod
    def load(cls, path: FilePath) -> Series:
        return cls(*store.load(path))

    @cancellable
    def extend(
        self,
        count: int,
        *,
        band: BandSource | Sequence[BandSource] | None = None,
        where: Callable[[Map], object] | None = None,
        time_limit: float | None = None,
        cancel: CancelEvent | None = None,
    ) -> Series:
        """A longer series with no map repeated. `band` is for the new maps; by default the last one stays."""
        stop, count = Stop(time_limit, cancel), options_of("series")["count"].check(count)
        if len(self.maps) + count > MAX_SERIES:
            raise InputError(
                f"a series holds at most {MAX_SERIES:,} maps, and this one has {len(self.maps):,}"
            )
        bands = parts.moving_band(parts.read_waypoints(band) or self._bands[-1:], count)
        settings = replace(self._settings, filtered=True, where=where) if where else self._settings
        if settings.filtered and settings.where is None:
            raise InputError(
                "this series was made with a function: extend it in Python, and give it as where"
            )
        request = make_request(settings.problem, seed=self.seed, where=settings.where, **settings.search)
        sample = take_sample(request, len(self.maps) + count, stop)
        return replace(self, _settings=settings)._grown(bands, request, sample, stop)

    def _grown(self, bands: tuple[Band, ...], request: Request, sample: Maps, stop: Stop) -> Series:
        problem, measure, maps = self._settings.problem, self._settings.measured, list(self.maps)
        total, wanted = self.entries[-1].sum if maps else 0.0, len(maps) + len(bands)
        values = values_in(measure, problem, sample)
        check_reachable(bands, values - self.typical, total, len(maps), self._describe(values))

        taken = np.concatenate([request.avoided, problem.array_of(maps)])
        spread = Spread(problem, request.differ or 0, taken)
        while True:
            weights = values - self.typical
            picker = Picker(problem, sample, weights)
            for board in maps:
                stop.check()
                picker.note(board.cells)
            while len(maps) < wanted and not picker.is_spent:
                stop.check()
                index = picker.pick(total, bands[len(maps) - len(self.maps) :])
                if spread.admit(sample[index : index + 1])[0]:
                    maps.append(problem.map_of(sample[index].tolist()))
                    picker.note(maps[-1].cells)
                    total = parts.rounded(total + parts.rounded(weights[index]))
            if len(maps) == wanted:
                return replace(self, maps=tuple(maps), _bands=self._bands + bands)
            sample = search_on(request, problem.array_of(maps), wanted, stop)
            values = values_in(measure, problem, sample)

    def _describe(self, values: Values) -> str:
        span = f"{Range(int(values.min()), int(values.max()))} {self.measure}"
        return f"all {len(values):,} sampled maps have {span}, and typical is {parts.figure(self.typical)}"


def records_of(series: Series) -> Records:
    """The maps' scores, each with its entry's figures."""
    settings, problem = series._settings, series._settings.problem
    rows = [(entry.value, entry.weight, entry.sum, *entry.band, entry.pulled) for entry in series.entries]
    names = "value", "weight", "sum", "band_low", "band_high", "pulled"
    return Records(
        problem.array_of(series.maps),
        problem.layout.columns,
        problem.tiles,
        problem.rules,
        {"ketchup": settings.ketchup, "preset": settings.preset},
        seats="fair" in settings.search or settings.measure == "fairness",
        fields=dict(zip(names, zip(*rows, strict=True), strict=True)),
    )


@cancellable
def make_series(
    players: int | None = None,
    count: int = 10,
    *,
    measure: str = parts.DEFAULT_MEASURE,
    band: BandSource | Sequence[BandSource] | None = None,
    seed: int | str | None = None,
    fair: bool | RangeLike | None = None,
    avoid: GivenMaps | None = None,
    differ: int | None = None,
    where: Callable[[Map], object] | None = None,
    time_limit: float | None = None,
    cancel: CancelEvent | None = None,
    **options: Unpack[DealOptions],
) -> Series:
    """Distinct balanced maps that share few placements and even out in `measure`.

    `band` is `"-2..3"`, a pair of numbers, or one number for that far either side of 0. A list of bands
    moves from the first to the last. The default is the measure's standard deviation, rounded up.
    """
    asked = checked_call("series", locals())
    stop, count, waypoints = Stop(time_limit, cancel), asked["count"], parts.read_waypoints(band)
    bands, measure = parts.moving_band(waypoints, count) if waypoints else (), parts.read_measure(measure)
    problem = make_problem(players, deal_options(asked))
    request = request_of(asked)
    # The file must not depend on other files, nor on a later release's default band.
    asked["fair"] = read_fair_band(fair, problem.rules.players)
    asked["avoid"] = _kept_to_avoid(problem, request.avoided)
    pool = bool(asked["ketchup"]), preset_name(deal_options(asked))
    kept = parts.kept_for_the_search(asked)
    settings = SeriesSettings(problem, *pool, measure, request.given_seed, kept, bool(where), where)
    sample = take_sample(request, count, stop)
    values = values_in(settings.measured, problem, sample)
    spread = float(max(1, math.ceil(values.std())))
    empty = Series(settings, parts.rounded(values.mean()), (), ())
    return empty._grown(bands or (Band(-spread, spread),) * count, request, sample, stop)


def _kept_to_avoid(problem: Problem, avoided: Maps) -> tuple[Map, ...]:
    """A tile that the series lacks is kept as a hole: either differs from every tile that it has."""
    if len(avoided) > MAX_AVOIDED:
        raise InputError(f"a series avoids at most {MAX_AVOIDED:,} maps, not {len(avoided):,}")
    return tuple(map(problem.map_of, np.where(avoided < len(problem.tiles.faces), avoided, HOLE).tolist()))


_WIDTH = 33  # characters of the chart


def _plots(entries: Sequence[SeriesEntry]) -> Iterator[str]:
    points = [0, *(point for entry in entries for point in (entry.sum, *entry.band))]
    low, span = min(points), max(points) - min(points)

    def column(value: float) -> int:
        """One column is spare at each end, for a sum just outside its band."""
        return 1 + round((value - low) / span * (_WIDTH - 3)) if span else _WIDTH // 2

    for entry in entries:
        first, last, mark = column(entry.band.low), column(entry.band.high), column(entry.sum)
        if not entry.band.holds(entry.sum):
            mark = min(mark, first - 1) if entry.sum < entry.band.low else max(mark, last + 1)
        plot = [" "] * _WIDTH
        plot[first : last + 1] = "-" * (last + 1 - first)
        plot[column(0)] = "|"
        plot[mark] = "*"
        yield "".join(plot)


def _table(measure: str, entries: Sequence[SeriesEntry]) -> Iterator[str]:
    rows = [("map", measure, "weight", "sum", "band", "pick")]
    for number, entry in enumerate(entries, 1):
        figures = str(entry.value), f"{entry.weight:+.2f}", f"{entry.sum:+.2f}", str(entry.band)
        rows.append((str(number), *figures, "pull" if entry.pulled else "free"))
    for row, plot in zip(table_lines(rows), ["* sum  - band  | zero", *_plots(entries)], strict=True):
        yield f"{row}  {plot}".rstrip()


def most_shared(maps: Sequence[Map]) -> int:
    """The most tiles that two maps have in the same cell and turn, whichever way round the boards lie."""
    cells = np.array([board.cells for board in maps], np.int16)
    turns = board_turns(maps[0].tiles, maps[0].rows, maps[0].columns)
    ways = [turned[cells[:, sources]] for sources, turned in turns]
    return max(
        int(((way[:later] == upright) & (upright != HOLE)).sum(axis=1).max())
        for later, upright in enumerate(ways[0][1:], 1)
        for way in ways
    )


def _variety(maps: Sequence[Map]) -> str:
    shared = most_shared(maps)
    uses = Counter(tile_of(face) for board in maps for face in board.cells if face != HOLE).values()
    times = f"{min(uses)} to {max(uses)}" if min(uses) < max(uses) else max(uses)
    return f"Most placements that two maps share: {shared}. Uses of each of its {len(uses)} tiles: {times}."


def _report(settings: SeriesSettings, typical: float, entries: Sequence[SeriesEntry]) -> str:
    maps, count, players = [entry.map for entry in entries], len(entries), settings.problem.rules.players
    lines = [
        f"{count:,} {'map' if count == 1 else 'maps'} for {players} players, seed {settings.seed}",
        f"The typical value of {settings.measure} is {parts.figure(typical)} ({settings.measured.meaning}).",
        "",
        *_table(settings.measure, entries),
        "",
        *(f"{number:>3}  {board}" for number, board in enumerate(maps, 1)),
    ]
    return "\n".join([*lines, "", _variety(maps)] if count > 1 else lines)
