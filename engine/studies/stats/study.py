"""`deal_stats`: counts what comes up in random deals, then asks a search what the deals could not tell."""

import contextlib
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.errors import InputError, LimitReached, likely_or_all, quoted
from fcm_maps.core.stop import CancelEvent, Stop, cancellable
from fcm_maps.kernels.board.records import MAX_COUNT
from fcm_maps.maps.batch import Maps
from fcm_maps.maps.map import Map
from fcm_maps.problem.options import DEFAULT_DEALS, DealOptions, checked_call, choose_seed, deal_options
from fcm_maps.problem.problem import Problem, make_problem
from fcm_maps.rules.files import FORMAT, rules_file_text
from fcm_maps.rules.measures import MEASURES, Measure, Plugged, find_measures
from fcm_maps.rules.presets import THEMES, Theme
from fcm_maps.rules.ruleset import Rules
from fcm_maps.scoring.evaluate import CHUNK, Parts, breaks, measure_maps, new_parts
from fcm_maps.scoring.tables import Table
from fcm_maps.search import budgets
from fcm_maps.search.counting import count_maps
from fcm_maps.search.dealing import Dealer
from fcm_maps.search.request import make_request, passing
from fcm_maps.studies.sampling import dealt_tiles, fitting_deals, searched_maps, tile_uses, with_tile
from fcm_maps.studies.stats import ranges
from fcm_maps.tiles import DRINK_TYPES


@dataclass(frozen=True)
class Stats:
    """What random deals are like.

    A measure `per` neighborhood or road system is pooled over all of them, and its `max_` twin counts
    each map's highest. Shares are percentages, rounded up.
    """

    deals: int
    seed: int
    rules: Rules  # the rules in force
    balanced: int  # deals that meet them all
    holds: Mapping[str, int]  # for each rule, the deals that meet it
    measures: Mapping[str, ranges.Distribution]
    # For a measure not taken of all deals, of how many.
    sampled: Mapping[str, int] = field(default_factory=dict)
    one_in: float | None = None  # of the deals meets the rules; inf if no map does, None if that is unknown
    estimated: bool = False  # `one_in` is from `count`, as too few deals met the rules
    tiles: Mapping[str, float] = field(default_factory=dict)  # the percent of balanced maps that hold each
    shut_out: tuple[str, ...] = ()  # tiles proved to be on no balanced map
    problem: Problem | None = field(default=None, repr=False)
    widened: Rules | None = field(default=None, repr=False)  # `ideal`, unless a time limit came first

    @property
    def players(self) -> int:
        return self.rules.players

    @cached_property
    def ideal(self) -> Rules:
        """Ranges and size thresholds derived from these deals, to pass as `rules=`."""
        return self.widened or ranges.ideal_rules(self.players, self.measures)

    @cancellable
    def theme(
        self, name: Theme, *, time_limit: float | None = None, cancel: CancelEvent | None = None
    ) -> Rules:
        """The rules in force, changed by a theme's recipe to suit this pool and board."""
        if name not in THEMES or self.problem is None:
            raise InputError(f"unknown theme {quoted(name)}{likely_or_all(str(name), THEMES, 'themes')}")
        return ranges.themed_rules(name, self.problem, self.seed, Stop(time_limit, cancel))

    def rules_file(self) -> str:
        """`ideal` as the text of a rules file."""
        return ideal_rules_file([self])

    def to_dict(self) -> dict[str, Any]:
        """The JSON form."""
        ideal = self.ideal
        return {
            "players": self.players,
            "deals": self.deals,
            "seed": self.seed,
            "balanced": self.balanced,
            "rules": {
                name: {"range": str(self.rules[name]), "holds": count, "ideal": str(ideal[name])}
                for name, count in self.holds.items()
            },
            "ideal_sizes": {name: list(scale) for name, scale in ideal.sizes._asdict().items()},
            "measures": {
                name: {**measure.to_dict(), "deals": self.sampled.get(name, self.deals)}
                for name, measure in self.measures.items()
            },
            "one_in": None if self.one_in == math.inf else self.one_in,
            "estimated": self.estimated,
            "none_exists": self.one_in == math.inf,
            "tiles": dict(self.tiles),
            "shut_out": list(self.shut_out),
        }


def ideal_rules_file(results: Sequence[Stats]) -> str:
    lines = [f"{s.players} players: from {s.deals:,} random deals, seed {s.seed}." for s in results]
    comment = "\n".join(["Ideal ranges derived by `fcm-maps stats`.", *lines])
    return rules_file_text([stats.ideal for stats in results], comment, starts=False)


def theme_rules_file(theme: Theme, problems: Sequence[Problem], seed: int, stop: Stop) -> str:
    """Only the ranges that the theme changes, to lay over the rules that were in force."""
    lines = [f"# The {theme} theme, derived by `fcm-maps stats` with seed {seed}.", f"format = {FORMAT}"]
    for problem in problems:
        themed = ranges.themed_rules(theme, problem, seed, stop)
        changes = zip(MEASURES, problem.rules.ranges, themed.ranges, strict=True)
        lines += ["", f"[players.{themed.players}.rules]"]
        lines += [f'{measure.name} = "{after}"' for measure, before, after in changes if after != before]
    return "\n".join(lines) + "\n"


DISTRIBUTIONS = (
    *(measure.name for measure in MEASURES),
    *ranges.SIZED_BY.values(),
    *(f"max_{name}" for name in ranges.SYSTEM_CAPS),
)

SAMPLE = 50_000  # deals, for a measure with a kernel of its own that is neither bound nor asked for
COSTLY_SAMPLE = 7500  # the same for all costly ones, as those of the draft share their work
_FRUITLESS_DEALS = 4_000_000
_PART_COLUMNS = {"neighborhood": ("spaces", "empty", "houses"), "road_system": ("routes", "houses", "drinks")}

Counts = NDArray[np.integer[Any]]


class _Histogram:
    """Counts values, or what percent each is of a total. A negative value stands for none."""

    def __init__(self) -> None:
        self._counts, self._width = np.zeros(0, np.intp), 1

    def add(self, values: Counts, totals: Counts | None = None) -> None:
        if totals is not None:
            self._width = MAX_COUNT + 1
        keys = values + 1 if totals is None else (values + 1) * self._width + totals
        counts = np.bincount(keys, minlength=len(self._counts))
        counts[: len(self._counts)] += self._counts
        self._counts = counts

    def distribution(self) -> ranges.Distribution:
        counts: Counter[int] = Counter()
        for key in np.flatnonzero(self._counts[self._width :]).tolist():
            value, total = divmod(key, self._width)
            if total or self._width == 1:
                counts[-(-100 * value // total) if total else value] += int(self._counts[key + self._width])
        return ranges.Distribution(dict(sorted(counts.items())))


def _parts_pooled(scored: Table, parts: Parts) -> dict[str, tuple[Counts, Counts | int]]:
    """By field: the values of all parts of a block of maps, and how many of them each map has."""
    drinks = np.stack([scored[drink] for drink in DRINK_TYPES], axis=1).ravel()
    pooled: dict[str, tuple[Counts, Counts | int]] = {"drinks_per_type": (drinks, len(DRINK_TYPES))}
    for (per, counted), table in zip(_PART_COLUMNS.items(), parts, strict=True):
        each = scored[f"{per}s"]
        first = np.arange(len(each)) * table.shape[1] - (np.cumsum(each) - each)
        rows = table.reshape(-1, 3).take(np.repeat(first, each) + np.arange(each.sum()), axis=0)
        pooled |= {f"{name}_per_{per}": (values, each) for name, values in zip(counted, rows.T, strict=True)}
    return pooled


class Tally:
    """The running counts over the deals of one problem."""

    def __init__(
        self,
        problem: Problem,
        seed: int | str | None,
        in_full: Iterable[Measure] = (),
        where: Callable[[Map], object] | None = None,
    ) -> None:
        self.deals = 0
        self.where = where
        self.seed = choose_seed(seed)
        self.problem = problem
        self._unruled = problem.with_only(problem.others)
        self._dealer = Dealer(self._unruled, self.seed)
        self._parts = new_parts(CHUNK)
        self.balanced = 0
        self.tile_uses = np.zeros(len(problem.tiles), np.intp)  # on the balanced deals
        self._broken: Counter[str] = Counter()
        self._histograms = {name: _Histogram() for name in DISTRIBUTIONS}
        wanted = {*in_full, *(rule for rule, _ in problem.rules.binding())}
        self._samples = {
            measure: COSTLY_SAMPLE if measure.cost > budgets.CHEAP else SAMPLE
            for measure in MEASURES
            if isinstance(measure.kernel, Plugged) and measure not in wanted
        }

    def deal(self, deals: int, stop: Stop) -> Iterator[int]:
        """Deals until there are `deals` in all, and yields the size of each block once it is counted."""
        problem, columns = self.problem, self.problem.layout.columns
        while self.deals < deals:
            stop.check()
            ends = {measure: self._samples.get(measure, deals) for measure in MEASURES}
            measures = [measure for measure, end in ends.items() if end > self.deals]
            until = min(self.deals + CHUNK, deals, *map(ends.__getitem__, measures))
            maps = self._next(until - self.deals, stop)
            scored = measure_maps(maps, columns, problem.tiles, problem.rules, self._parts, measures)
            balanced = passing(problem, maps[scored["balanced"]], self.where, stop)
            self._add(scored, measures)
            self.balanced += len(balanced)
            self.tile_uses += tile_uses(problem, balanced)
            self.deals += len(maps)
            yield len(maps)

    def _next(self, count: int, stop: Stop) -> Maps:
        if not self._unruled.searched:
            return self._dealer.deal(count)
        if not len(maps := fitting_deals(self._unruled, self._dealer, count, _FRUITLESS_DEALS, stop)):
            raise LimitReached(f"none of {_FRUITLESS_DEALS:,} deals in a row met the conditions on tiles")
        return maps

    def _add(self, scored: Table, measures: Sequence[Measure]) -> None:
        for rule, _ in self.problem.rules.binding():
            self._broken[rule.name] += int(breaks(scored, rule.name).sum())
        parts = _parts_pooled(scored, self._parts)
        for name in ranges.SIZED_BY.values():
            self._histograms[name].add(parts[name][0])
        for measure in measures:
            lowest, highest = measure.fields
            # A map's highest value also stands in for parts that scoring does not list.
            values, each = parts.get(lowest.removeprefix("min_"), (scored[highest], 1))
            self._count(measure.name, measure, values, each, scored)
            if measure.name in ranges.SYSTEM_CAPS:
                self._count(f"max_{measure.name}", measure, scored[highest], 1, scored)

    def _count(self, name: str, measure: Measure, values: Counts, each: Counts | int, scored: Table) -> None:
        """Each map has `each` of the values."""
        self._histograms[name].add(values, scored[measure.counted].repeat(each) if measure.share else None)

    def stats(self) -> Stats:
        holds = {measure.name: self.deals - self._broken[measure.name] for measure in MEASURES}
        measures = {name: histogram.distribution() for name, histogram in self._histograms.items()}
        sampled = {measure.name: end for measure, end in self._samples.items() if end < self.deals}
        one_in = self.deals / self.balanced if self.balanced else None
        counts = self.deals, self.seed, self.problem.rules, self.balanced, holds, measures, sampled, one_in
        return Stats(*counts, problem=self.problem)


ENOUGH_FOR_ODDS = 20  # balanced deals; with fewer, the maps are counted
COUNT_ERROR = 50  # percent
ENOUGH_FOR_TILES = 500  # balanced deals; with fewer, maps are searched for
SEARCHED_MAPS = 2000
PATIENCE = 30  # seconds, for a search that nothing has shown to be possible


def _has_maps(problem: Problem, seed: int, stop: Stop) -> bool | None:
    """None if that is left undecided."""
    with contextlib.suppress(LimitReached):
        return bool(len(searched_maps(problem, seed, 1, stop.within(PATIENCE))))
    stop.check()
    return None


def _with_count(stats: Stats, tally: Tally, stop: Stop) -> Stats:
    problem = tally.problem

    def one_in(counted: Problem) -> float:
        request = make_request(counted, seed=stats.seed, where=tally.where if counted is problem else None)
        return count_maps(request, COUNT_ERROR, stop.within(PATIENCE)).one_in or math.inf

    if stats.balanced < ENOUGH_FOR_ODDS:
        with contextlib.suppress(LimitReached):
            dealt = problem.with_only(problem.others)  # the deals here all meet the conditions on tiles
            rarity = one_in(problem) / (one_in(dealt) if dealt.searched else 1)
            return replace(stats, one_in=rarity, estimated=True)
    return stats


def _sample(problem: Problem, seed: int, stop: Stop) -> Maps:
    """Of a problem that is known to have maps."""
    count = ENOUGH_FOR_TILES if problem.cost > budgets.CHEAP else SEARCHED_MAPS
    with contextlib.suppress(LimitReached):  # the solver is slow to load, and is needed only if maps run out
        return searched_maps(problem, seed, count, stop, "anneal")
    return searched_maps(problem, seed, count, stop)


def _with_tiles(stats: Stats, tally: Tally, stop: Stop) -> Stats:
    problem, uses, maps = tally.problem, tally.tile_uses, tally.balanced
    if maps < ENOUGH_FOR_TILES:
        sample = passing(problem, _sample(problem, stats.seed, stop), tally.where, stop)
        uses, maps = tile_uses(problem, sample), len(sample)
    if not maps:
        return stats
    names = {tile: problem.tiles[tile].name for tile in dealt_tiles(problem)}
    unused = (tile for tile in names if not uses[tile])
    shut = [t for t in unused if _has_maps(with_tile(problem, "include", t), stats.seed, stop) is False]
    percents = {name: round(100 * int(uses[tile]) / maps, 2) for tile, name in names.items()}
    return replace(stats, tiles=percents, shut_out=tuple(map(names.__getitem__, shut)))


def completed(tally: Tally, stop: Stop) -> Stats:
    """The tally, with how rare the balanced maps are and which tiles they hold."""
    stats = tally.stats()
    stats = replace(stats, widened=ranges.admitting_every_tile(tally.problem, stats.ideal, stats.seed, stop))
    exist = bool(stats.balanced) or _has_maps(tally.problem, stats.seed, stop)
    if not exist:
        return stats if exist is None else replace(stats, one_in=math.inf)
    return _with_tiles(_with_count(stats, tally, stop), tally, stop)


@cancellable
def deal_stats(
    players: int | None = None,
    deals: int = DEFAULT_DEALS,
    *,
    seed: int | str | None = None,
    measures: str | Iterable[str] = (),
    where: Callable[[Map], object] | None = None,
    time_limit: float | None = None,
    cancel: CancelEvent | None = None,
    **options: Unpack[DealOptions],
) -> Stats:
    """Deals random maps, whatever the rules say, and measures them.

    A costly measure is taken of the first deals only, unless a rule binds it or `measures` names it.
    `where` is one more rule: a deal counts as balanced only if it passes that too.
    """
    asked, stop = checked_call("stats", locals()), Stop(time_limit, cancel)
    problem = make_problem(players, deal_options(asked))
    tally = Tally(problem, asked["seed"], find_measures(asked["measures"]), where)
    for _ in tally.deal(asked["deals"], stop):
        pass
    return completed(tally, stop)
