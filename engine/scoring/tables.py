"""Packs tiles, board shapes, rules and plugins into the records of `kernels/board/records.py`."""

import threading
from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import lru_cache
from itertools import combinations, zip_longest
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.ranges import Range
from fcm_maps.kernels.board import records
from fcm_maps.rules.measures import Fused, Measure, Plugged
from fcm_maps.rules.ruleset import Rules
from fcm_maps.tiles import DRINK_TYPES, OrientedTile, TileSet, tile_of
from fcm_maps.tiles.tile import Region, members

Table = NDArray[Any]

MANY = 9999  # above every count


def pack(values: Iterable[Any], width: int) -> Any:
    return sum(value << width * index for index, value in enumerate(values))


def _tally(region: Region) -> Any:
    return pack((region.spaces, region.empty, region.houses, region.houses), 16)


def _pack_roads(face: OrientedTile, columns: int, row: Any) -> None:
    offsets = 0, columns + 1, 2 * columns + 1, columns  # N, E, S, W
    link_of_sides = {(1, 3): 0, (0, 3): 1, (1, 2): 1, (0, 1): 2, (2, 3): 2, (0, 2): 3}
    for piece in face.pieces:
        row["planes"][records.EXITS] |= sum(1 << offsets[side] for side in members(piece.exits))
        for pair in combinations(members(piece.exits), 2):
            row["planes"][records.LINKS + link_of_sides[pair]] |= 1 << min(offsets[side] for side in pair)
    row["facing_rim"] = pack(face.road_rims[2:] + face.road_rims[:2], 5)


def _pack_sites(face: OrientedTile, columns: int, row: Any) -> None:
    houses = [site for site in face.sites if site.kind == "house"]
    drinks = [site for site in face.sites if site.kind != "house"]
    vectors = list(zip_longest(houses, drinks[::2], drinks[1::2]))
    for vector, sites in enumerate(vectors):
        planes = row["planes"][8 * (vector + 1) :]
        planes[records.MORE] = vector + 1 < len(vectors)
        for index, site in enumerate(sites):
            if site is None:
                continue
            north, east, south, west = site.on_road
            planes[2 * index] = pack((north, west), columns)
            planes[2 * index + 1] = pack((east, south), columns)
            rims = pack((0 if on else rim for on, rim in zip(site.on_road, site.rims, strict=True)), 5)
            row["rims"][vector, index] = rims
            planes[records.RIMMED] |= rims != 0


def _pack_regions(face: OrientedTile, columns: int, row: Any) -> None:
    closed = [_tally(region) for region in face.regions if not region.corners]
    row["closed"][: len(closed)], row["join_count"] = closed, len(face.joins)
    for index, pair in enumerate(face.joins):
        row["joins"][index] = pair
    for region in face.regions:
        if region.corners:
            row["tallies"][members(region.corners)[0]] = _tally(region)
    nw, ne, se, sw = (sum(region.corners for region in face.regions) >> corner & 1 for corner in range(4))
    row["planes"][records.UPPER] = pack((nw, ne), columns)
    row["planes"][records.LOWER] = pack((sw, se), columns)
    row["planes"][records.MARKS] = pack((bool(face.joins), bool(closed)), columns)


@lru_cache(maxsize=32)
def face_table(tiles: TileSet, columns: int, included: frozenset[int] = frozenset()) -> Table:
    table = records.new_records(len(tiles.faces) + 1, records.ORIENTED_TILE)
    for oriented, face in enumerate(tiles.faces):
        row = table[oriented]
        for pack_part in (_pack_roads, _pack_sites, _pack_regions):
            pack_part(face, columns, row)
        drinks = [face.number_of(drink) for drink in DRINK_TYPES]
        closed = sum(not region.corners for region in face.regions)
        totals = face.number_of("house"), *drinks, sum(drinks), tile_of(oriented) in included, closed
        row["totals"] = pack(totals, 8)
    return table


@lru_cache(maxsize=32)
def grid_table(rows: int, columns: int) -> Table:
    table = np.zeros(1, records.GRID)
    grid = table[0]
    grid["cells"], grid["columns"], grid["base"][records.OFF_BOARD] = rows * columns, columns, 63
    for cell in range(rows * columns):
        row, column = divmod(cell, columns)
        base = row * (2 * columns + 1) + column
        grid["base"][cell], grid["cell_at"][base] = base, cell
        grid["bases"] |= 1 << base
        grid["next_to"][cell] = [
            r * columns + c if 0 <= r < rows and 0 <= c < columns else records.OFF_BOARD
            for r, c in ((row - 1, column), (row, column + 1), (row + 1, column), (row, column - 1))
        ]
    return table


@lru_cache(maxsize=1024)
def bounds_by_total(limits: Range, share: bool) -> NDArray[np.int64]:
    """`[total, end]`: the lowest and highest count in range, on a map with that many of what is counted."""
    totals = range(records.MAX_COUNT + 1)
    if share:
        return np.array([limits.counts(MANY, total) for total in totals])
    return np.tile(limits.counts(MANY), (len(totals), 1))


@lru_cache(maxsize=1024)
def _intersection(ranges: tuple[tuple[Range, bool], ...], most: int) -> NDArray[np.int64]:
    every = np.stack([bounds_by_total(*each) for each in (*ranges, (Range(), False))])
    lows, highs = every[..., 0].max(axis=0), every[..., 1].min(axis=0)
    return np.column_stack([lows.clip(max=most + 1), highs.clip(max=most)])


@lru_cache(maxsize=32)
def limits_table(rules: Rules, included: int = 0) -> Table:
    """The rules on fused counts. `included` is the number of tiles that must appear."""
    ranges = defaultdict[str, list[tuple[Range, bool]]](list, included=[(Range(included), False)])
    for measure, allowed in rules.binding():
        if isinstance(measure.kernel, Fused):
            field = measure.kernel.field
            for name in DRINK_TYPES if field == "drinks_per_type" else [field]:
                ranges[name].append((allowed, measure.share))
    if unknown := ranges.keys() - {*records.TILE_TOTALS, *records.BOUNDED, *records.BOUNDED_BY_TOTAL}:
        raise NotImplementedError(f"the kernels bound no count called {unknown.pop()}")

    def bounds(name: str, most: int = records.MAX_COUNT) -> NDArray[np.int64]:
        return _intersection(tuple(ranges[name]), most)

    table = np.zeros(1, records.LIMITS)
    limits, medium = table[0], rules.sizes.mediums()
    limits["totals"] = [
        pack((int(bounds(name)[0, end]) for name in records.TILE_TOTALS), 8) for end in (0, 1)
    ]
    for name in records.BOUNDED:
        limits[name] = bounds(name, MANY)[0]
    for name in records.BOUNDED_BY_TOTAL:
        limits[name] = bounds(name)
    low, high = bounds("houses_per_neighborhood").astype(np.uint64).T
    thresholds = medium["spaces"], medium["empty"], low, high + 1
    limits["neighborhood_bias"] = pack((0x8000 - threshold for threshold in thresholds), 16)
    limits["medium_routes"] = medium["routes"]
    return table


class Check(NamedTuple):
    """A plugin, and the range that its values must be in."""

    kernel: Plugged
    limits: Range
    arguments: tuple[Hashable, ...] = ()  # more for its settings
    cost: int = 0
    of_parts: bool = False
    share_of: str | None = None


class Plugins(NamedTuple):
    """Hold on to it while a kernel reads `table`, which points into `settings`."""

    table: Table
    settings: list[Table]


def measure_check(measure: Measure, limits: Range) -> Check | None:
    """None for a measure that the kernels' one pass counts."""
    if not isinstance(measure.kernel, Plugged):
        return None
    share_of = measure.counted if measure.share else None
    kernel, of_parts = measure.kernel, measure.per is not None
    return Check(kernel, limits, kernel.arguments, measure.cost, of_parts, share_of)


def sharing_work(checks: Iterable[Check]) -> list[list[Check]]:
    """In groups. Costly checks with one kernel are one group, as the kernel works a map out only once."""
    groups: defaultdict[object, list[Check]] = defaultdict(list)
    for check in checks:
        groups[check.kernel.function if check.cost > records.COSTLY else check].append(check)
    return list(groups.values())


def cost_of(checks: Iterable[Check]) -> int:
    return sum(max(check.cost for check in group) for group in sharing_work(checks))


def plugins_for(checks: tuple[Check, ...], tiles: TileSet, rows: int, columns: int, rules: Rules) -> Plugins:
    """For the calling thread alone, as settings hold scratch."""
    return _plugins(checks, (tiles, rows, columns, rules) if checks else (), threading.get_ident())


@lru_cache(maxsize=64)
def _plugins(checks: tuple[Check, ...], board: tuple[Hashable, ...], _thread: int) -> Plugins:
    plugins = Plugins(np.zeros(len(checks), records.PLUGIN), [])
    for index, (entry, check) in enumerate(zip(plugins.table, checks, strict=True)):
        kernel, make = resolve_name(check.kernel.function), check.kernel.settings
        settings = resolve_name(make)(*board, *check.arguments) if make else np.zeros(1, kernel.settings)
        if settings.dtype != kernel.settings:
            raise TypeError(f"{make} does not make the settings of {check.kernel.function}")
        plugins.settings.append(settings)
        entry["function"], entry["settings"] = kernel.address, settings.ctypes.data
        entry["of_parts"], entry["is_costly"] = check.of_parts, check.cost > records.COSTLY
        entry["cost"] = cost_of(checks[: index + 1]) - cost_of(checks[:index])
        entry["total"] = 8 * records.TILE_TOTALS.index(check.share_of or "houses")
        entry["bounds"] = bounds_by_total(check.limits, check.share_of is not None)
    return plugins
