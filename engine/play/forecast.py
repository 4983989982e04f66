"""Sets up the forecast's kernels for one kind of board, and runs them on one map or many."""

import threading
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fcm_maps.core.ranges import Range
from fcm_maps.kernels.board.records import BOARD_STATE, GRID, ORIENTED_TILE, PLUGIN, new_records
from fcm_maps.kernels.play import records
from fcm_maps.kernels.play.draft import draft_maps, draft_measure
from fcm_maps.kernels.play.records import DOORS_A_CELL, MARGIN, STRIDE
from fcm_maps.maps.batch import Maps
from fcm_maps.maps.features import sites_of
from fcm_maps.maps.map import Map
from fcm_maps.maps.squares import STEPS, cell_of, check_on_board, turned_square
from fcm_maps.play.fair import band_in_tenths
from fcm_maps.play.results import House, Square, Styles
from fcm_maps.rules.ruleset import Rules
from fcm_maps.rules.weights import StartWeights
from fcm_maps.scoring.tables import Table
from fcm_maps.tiles import DRINK_TYPES, HOLE, OrientedTile, TileSet, bitboard
from fcm_maps.tiles.bitboard import MIDPOINTS, RIMS, SIZE

Steps = dict[int, list[int]]  # by square, those that are one step away. Bridges are stepped over


def _squares(mask: int) -> list[int]:
    return [square for square in range(SIZE**2) if mask >> square & 1]


def _steps(face: OrientedTile, square: int) -> Iterator[int]:
    for step in _squares(bitboard.around(1 << square) & face.road):
        ahead = step
        while face.bridges >> ahead & 1:
            ahead += step - square
        yield ahead


def _loops(roads: Steps) -> int:
    """What is left when the dead ends are cut back."""
    kept = set(roads)
    while ends := {square for square in kept if sum(step in kept for step in roads[square]) < 2}:
        kept -= ends
    return sum(1 << square for square in kept)


def _paths(roads: Steps, start: int) -> dict[int, int]:
    """By square, the squares of a shortest way there."""
    paths, queue = {start: 1 << start}, [start]
    for square in queue:
        for step in roads[square]:
            if step not in paths:
                paths[step] = paths[square] | 1 << step
                queue.append(step)
    return paths


def _add_piece(row: Any, index: int, face: OrientedTile) -> None:
    piece = face.pieces[index].squares & ~face.bridges
    roads = {square: list(_steps(face, square)) for square in _squares(piece)}
    squares, loops = list(roads), _loops(roads)
    row["pieces"][index], row["near"][index] = piece, bitboard.around(piece)
    row["piece_at"][[side for side in range(4) if piece & MIDPOINTS[side]]] = index
    row["piece_of"][squares] = index
    row["ends"] |= sum(1 << square for square in roads if len(roads[square]) < 2)
    row["looped"] |= piece if loops else 0
    to_loops = _paths(roads, loops.bit_length() - 1) if loops else dict.fromkeys(roads, 0)
    row["covered"][np.ix_(squares, squares)] = [
        [paths[end] | loops | to_loops[start] | to_loops[end] for end in roads]
        for start, paths in ((start, _paths(roads, start)) for start in roads)
    ]


@lru_cache(maxsize=8)
def _describe_faces(tiles: TileSet) -> Table:
    """The last one is the hole."""
    table = np.zeros(len(tiles.faces) + 1, records.FACE)
    table["piece_at"] = -1
    for face, row in zip(tiles.faces, table, strict=False):
        row["empty"], row["road"], row["rich"] = face.empty, face.road, bitboard.squares_of(face.grid, "GA")
        for side in range(4):
            rim = _squares(face.road & sum(RIMS[side ^ 2]))
            row["beside"][side] = sum(1 << square + records.ACROSS[side ^ 2] for square in rim)
        for index in range(len(face.pieces)):
            _add_piece(row, index, face)
        row["joined"][4:] = np.where(row["piece_at"] >= 0, row["near"][row["piece_at"]], 0)
        sites = sorted(face.sites, key=lambda site: site.kind == "house")
        drinks = [DRINK_TYPES.index(site.kind) for site in sites if site.kind != "house"]
        row["sites"][: len(sites)], row["drink_of"][: len(drinks)] = [site.squares for site in sites], drinks
        row["counts"] = len(drinks), len(sites) - len(drinks)
    return table


_CHUNK = 2048  # maps a kernel call


@lru_cache(maxsize=8)
def _style_table(weights: StartWeights) -> Table:
    table = np.zeros(records.STYLES, records.STYLE)
    for style, row in zip(weights.styles(), table, strict=True):
        row["pull"][: records.FAR] = [style.pull(distance) for distance in range(records.FAR)]
        row["drinks"] = [(1 + sources) ** style.drinks for sources in range(len(row["drinks"]))]
        row["house_power"], row["room_power"] = style.houses, style.room
    return table


@lru_cache(maxsize=8)
def _turned_faces(tiles: TileSet) -> NDArray[np.int16]:
    turned = [[tiles.turned(face, quarters) for quarters in range(4)] for face in range(len(tiles.faces))]
    return np.array([*turned, [len(turned)] * 4], np.int16)


def _lay_out_cells(cells: Table, rows: int, columns: int, hole: int) -> None:
    count = rows * columns
    top, left = np.divmod(np.arange(count), columns)
    cells["corner"][:count], cells["face"][-1] = STRIDE * (SIZE * top + MARGIN) + SIZE * left + MARGIN, hole
    cells["piece"][:count, :4] = np.arange(4 * count).reshape(count, 4)
    framed = np.full((rows + 2, columns + 2), len(cells) - 1)
    framed[1:-1, 1:-1] = np.arange(count).reshape(rows, columns)
    for side, (down, right) in enumerate(STEPS):
        cells["next"][:count, side] = framed[top + 1 + down, left + 1 + right]


def _list_turns(state: Any, rows: int, columns: int, at: Sequence[Square]) -> None:
    """The turns that leave the board at least as wide as it is tall."""
    turns = range(4) if rows == columns else range(rows > columns, 4, 2)
    state["turn_count"] = len(turns)
    for turn, quarters in enumerate(turns):
        state["quarters"][turn] = quarters
        came_from = np.rot90(np.arange(rows * columns).reshape(rows, columns), -quarters).ravel()
        state["came_from"][turn, : len(came_from)] = came_from
        for slot, square in enumerate(turned_square(square, rows, columns, quarters) for square in at):
            cell, (row, column) = cell_of(square, max(rows, columns)), square
            state["given_doors"][turn, slot] = DOORS_A_CELL * cell + SIZE * (row % SIZE) + column % SIZE


class Forecast:
    """Tables and scratch for one thread. The rules' given starts are the first picks."""

    def __init__(self, tiles: TileSet, rows: int, columns: int, rules: Rules) -> None:
        players, weights, at = rules.players, rules.starts, rules.at
        for square in at:
            check_on_board("start", square, rows, columns)
        self.states, faces = new_records(1, records.DRAFT_STATE), _describe_faces(tiles)
        self.state: Any = self.states[0]
        state, self._hole = self.state, len(tiles.faces)
        state["rows"], state["columns"] = short, long = sorted((rows, columns))
        state["players"], state["given"], state["board"] = players, len(at), -1
        for name in ("cart_range", "unopened", "far", "garden"):
            state[name] = getattr(weights, name)
        _lay_out_cells(state["cells"], short, long, self._hole)
        _list_turns(state, rows, columns, at)
        state["styles"], state["faces"][: len(faces)] = _style_table(weights), faces
        state["turned"][: len(faces)] = _turned_faces(tiles)
        self._question, entries = np.zeros(1, records.QUESTION), np.zeros(1, PLUGIN)
        self._question["state"] = self.states.ctypes.data
        entries["function"], entries["settings"] = draft_measure.address, self._question.ctypes.data
        self._link = entries, *(np.zeros(1, kind) for kind in (ORIENTED_TILE, GRID, BOARD_STATE))

    def link(self, asks: int) -> tuple[Table, ...]:
        """What a kernel needs to ask this of the draft. It holds until the next call."""
        self._question["asks"] = asks
        return self._link

    def draft(self, maps: Maps, asks: int = records.FAIRNESS) -> Table:
        """A `DRAFTED` record for each map. The state keeps the last map, with the last style drafted."""
        link, results = self.link(asks), np.zeros(len(maps), records.DRAFTED)
        self.boards = np.ascontiguousarray(np.where(maps == HOLE, self._hole, maps), np.uint16)
        for chunk in (slice(start, start + _CHUNK) for start in range(0, len(maps), _CHUNK)):
            draft_maps(link, self.boards[chunk], self.states, results[chunk])
        return results

    def redraft(self) -> None:
        """Drafts the last map's usual game again, from the given picks as they now are."""
        self.state["drafts"] = 0
        self.draft(self.boards[-1:].astype(np.int16), records.CONTESTED)

    def squares(self, turns: Any, squares: NDArray[Any], corners: bool = False) -> NDArray[np.int64]:
        """`[…, row or column]` on the board as it was given, for the kernels' squares of the upright one.

        A restaurant's top left square is another of its four after a turn, which `corners` allows for.
        """
        if corners:
            return np.minimum(self.squares(turns, squares), self.squares(turns, squares + STRIDE + 1))
        upright: Any = tuple(part - MARGIN for part in np.divmod(squares.astype(np.int64), STRIDE))
        shape = int(self.state["rows"]), int(self.state["columns"])
        by_quarters = np.array([turned_square(upright, *shape, -quarters) for quarters in range(4)])
        return np.stack([*np.choose(self.state["quarters"][turns], by_quarters)], axis=-1)


class _Question(np.ndarray[Any, Any]):
    forecast: Forecast  # kept alive, as the kernel has only its address


@lru_cache(maxsize=32)
def _kept(_user: Hashable, tiles: TileSet, rows: int, columns: int, rules: Rules) -> Forecast:
    return Forecast(tiles, rows, columns, rules)


def fresh_forecast(tiles: TileSet, rows: int, columns: int, rules: Rules) -> Forecast:
    """As a new one, until the thread's next call: to set one up takes as long as fifty drafts."""
    forecast = _kept(("own", threading.get_ident()), tiles, rows, columns, replace(rules, ranges=()))
    forecast.state["players"] = rules.players
    forecast.state["given"] = len(rules.at)
    forecast.state["board"] = -1
    return forecast


def draft_question(
    tiles: TileSet, rows: int, columns: int, rules: Rules, asks: int, band: Range | None = None
) -> Table:
    """The settings of `draft_measure`. All of one thread's questions about a map share its drafts."""
    question = np.zeros(1, records.QUESTION).view(_Question)
    question.forecast = _kept(threading.get_ident(), tiles, rows, columns, replace(rules, ranges=()))
    question[0] = question.forecast.states.ctypes.data, asks, band_in_tenths(band or Range())
    return question


def picks_by_player(given: int, players: int) -> list[int]:
    """Given starts are the first players'. Of the others, the last picks first."""
    return [*range(given), *reversed(range(given, players))]


def houses_in_order(board: Map, quarters: int) -> list[House]:
    """Unclaimed, in the kernels' order: that of the board turned upright by so many quarters."""
    upright = board.turned(int(quarters))
    back = partial(turned_square, rows=upright.rows, columns=upright.columns, quarters=-quarters)
    houses = (site for site in sites_of(upright) if site.kind == "house")
    return [House(house.label, tuple(sorted(map(back, house.squares))), None, ()) for house in houses]


def contested_among(houses: Iterable[House], drafted: Any, picks: Sequence[int]) -> tuple[House, ...]:
    """In reading order, with their contenders. `picks` says which pick is each player's."""
    contested = (
        house._replace(players=tuple(player for player, pick in enumerate(picks, 1) if bits >> pick & 1))
        for house, bits in zip(houses, drafted["contenders"].tolist(), strict=False)
        if bits.bit_count() > 1
    )
    return tuple(sorted(contested, key=lambda house: house.squares))


def drink_kinds(drafted: Any, picks: Sequence[int]) -> list[tuple[str, ...]]:
    """By player, the drinks that a cart can reach."""
    masks = drafted["kinds"][list(picks)].tolist()
    return [tuple(kind for bit, kind in enumerate(DRINK_TYPES) if mask >> bit & 1) for mask in masks]


class Seats:
    """What the draft gives on many maps. Players are in turn order, and the squares are a usual game's."""

    def __init__(self, maps: Maps, columns: int, tiles: TileSet, rules: Rules) -> None:
        forecast = fresh_forecast(tiles, maps.shape[1] // columns, columns, rules)
        drafted = self.drafted = forecast.draft(maps)
        picks = self._picks = picks_by_player(len(rules.at), rules.players)
        self._quarters, turns = forecast.state["quarters"][drafted["turn"]], drafted["turn"][:, None]
        self.fairness = drafted["measures"][:, records.FAIRNESS]  # -1 if there is no room
        # [map, style, player], of the mean; NaN if there is no room
        self.percents = np.where(self.fairness[:, None, None] < 0, np.nan, drafted["tenths"][..., picks] / 10)
        # [map, player, row or column]
        self.entrances = forecast.squares(turns, drafted["entrance"][:, picks])
        self.corners = forecast.squares(turns, drafted["corner"][:, picks], corners=True)

    def contested(self, index: int, board: Map) -> tuple[House, ...]:
        """Of this map, which is `board`. The houses have no distances."""
        houses = houses_in_order(board, self._quarters[index])
        return contested_among(houses, self.drafted[index], self._picks)

    def drink_kinds(self, index: int) -> list[tuple[str, ...]]:
        return drink_kinds(self.drafted[index], self._picks)

    def holds(self, band: Range) -> NDArray[np.bool_]:
        """By map, whether every seat is inside the band under every style."""
        return np.asarray(_inside(self.percents, band).all(axis=(1, 2)))

    def fault(self, index: int, band: Range) -> str | None:
        """Why this map is not fair, if it is not."""
        if self.fairness[index] < 0:
            return "there is no room for every player's restaurant"
        for style, percents in zip(Styles._fields, self.percents[index], strict=True):
            if not _inside(percents, band).all():
                spread = f"{min(percents):.1f}% to {max(percents):.1f}%"
                return f"in a {style} game the draft gives {spread} of the mean (needs {band})"
        return None


def _inside(percents: NDArray[np.float64], band: Range) -> NDArray[np.bool_]:
    low, high = band_in_tenths(band)
    return (percents >= low / 10) & (percents <= high / 10)
