"""Places the players' first restaurants, and forecasts what each is worth."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, Unpack

import numpy as np

from fcm_maps.core.errors import InputError
from fcm_maps.core.stop import CancelEvent, Stop, cancellable
from fcm_maps.kernels.play.fairest import SEARCH, improve, rate_doors
from fcm_maps.kernels.play.records import CONTESTED, FAIRNESS, FAR, LEGAL, MAX_DOORS, PICK, SOURCES
from fcm_maps.maps import squares
from fcm_maps.maps.map import Map, MapLike
from fcm_maps.play import results
from fcm_maps.play.forecast import (
    Forecast,
    contested_among,
    drink_kinds,
    fresh_forecast,
    houses_in_order,
    picks_by_player,
)
from fcm_maps.rules.presets import RuleOptions, map_and_rules
from fcm_maps.rules.ruleset import Rules
from fcm_maps.rules.weights import StartWeights
from fcm_maps.scoring.tables import Table

_BUDGET = 20_000_000  # sets of starts, for each search for the fairest
_STEPS = 100_000  # sets a kernel call
_FLOORS = 6  # steps in which that search lowers what a good start must be worth


@cancellable
def place_starts(
    board: MapLike,
    players: int | None = None,
    *,
    draft: bool = False,
    time_limit: float | None = None,
    cancel: CancelEvent | None = None,
    **options: Unpack[RuleOptions],
) -> results.Starts:
    """A legal first restaurant for each player: the fairest set of good spots, or those of a `draft`.

    `at` gives the entrances of the first players by hand. Raises `NoRoom` if not all players fit.
    """
    stop = Stop(time_limit, cancel)
    return find_starts(*_read_request(board, players, options), draft, stop)


@cancellable
def rate_spots(
    board: MapLike,
    players: int | None = None,
    *,
    time_limit: float | None = None,
    cancel: CancelEvent | None = None,
    **options: Unpack[RuleOptions],
) -> results.Spots:
    """What each entrance would be worth to the next player, after restaurants are placed `at` these."""
    stop = Stop(time_limit, cancel)
    board, rules = _read_request(board, players, options)
    stop.check()
    # A draft of the given starts alone surveys the map, whether or not the others have room.
    forecast, _ = _drafted(board, replace(rules, players=len(rules.at)))
    placed = _Reading(board, forecast, range(len(rules.at))).starts()
    doors = _next_picks(forecast) if len(rules.at) < rules.players else np.zeros(0, PICK)
    squares = forecast.squares(forecast.state["drafted"]["turn"], doors["entrance"]).tolist()
    spots = map(results.Spot, map(tuple, squares), map(_figure, doors["worth"].tolist()))
    return results.Spots(tuple(sorted(spots)), placed)


def _read_request(board: MapLike, players: int | None, options: RuleOptions) -> tuple[Map, Rules]:
    board, rules = map_and_rules(board, players, options)
    choices = []
    for square in rules.at:
        squares.check_entrance(board, squares.check_on_board("start", square, board.rows, board.columns))
        choices.append(
            [b for b in squares.blocks_around(square) if all(squares.symbol_at(board, at) == "." for at in b)]
        )
        if not any(len(set().union(*blocks)) == 4 * len(blocks) for blocks in product(*choices)):
            raise InputError(
                f"start {squares.square_name(square)}: its restaurant would overlap that of an earlier start"
            )
    return board, rules


def _drafted(board: Map, rules: Rules) -> tuple[Forecast, Any]:
    """A forecast that holds the picks of a usual game, and the record of all three drafts."""
    forecast = fresh_forecast(board.tiles, board.rows, board.columns, rules)
    (drafted,) = forecast.draft(np.array([board.cells]))
    forecast.redraft()
    return forecast, drafted


def find_starts(board: Map, rules: Rules, draft: bool, stop: Stop, budget: int = _BUDGET) -> results.Starts:
    stop.check()
    (forecast, drafted), players, given = _drafted(board, rules), rules.players, rules.at
    if (fairness := int(drafted["measures"][FAIRNESS])) < 0:
        raise results.NoRoom(
            f"the map has no room for {players} restaurants{' with those starts' if given else ''}: "
            "each needs 2×2 empty squares, and an entrance by a road on a tile of its own"
        )
    method: results.Method = "by hand" if len(given) == players else "draft" if draft else "fairest"
    proved = method != "fairest" or _make_fairest(forecast, rules.starts, stop, budget)
    order = picks_by_player(len(given), players)
    reading = _Reading(board, forecast, order)
    return results.Starts(
        method,
        reading.starts(),
        frontier=tuple(house for house in reading.houses if len(house.players) > 1),
        distances=reading.distances(),
        proved=proved,
        unreached=tuple(house for house in reading.houses if not house.players),
        draft=results.Styles(*map(tuple, (drafted["tenths"][:, order] / 10).tolist())),
        fairness=fairness,
        contested=reading.contested,
    )


def _next_picks(forecast: Forecast) -> Table:
    """Each door that the first player after the given ones could take, with its worth."""
    doors = np.zeros(MAX_DOORS, PICK)
    return doors[: rate_doors(forecast.link(CONTESTED), forecast.boards[0], forecast.states, doors)]


def _choices(forecast: Forecast) -> Table:
    """The doors, best first. Those that have the same forecast are one choice."""
    doors = _next_picks(forecast)
    _, firsts, kinds = np.unique(doors[["spot", "sources"]], return_index=True, return_inverse=True)
    choices = doors[firsts]
    np.bitwise_or.at(choices["doors"], kinds, doors["doors"])
    return choices[np.argsort(-choices["worth"], kind="stable")]


def _make_fairest(forecast: Forecast, weights: StartWeights, stop: Stop, budget: int) -> bool:
    """Changes the drafted picks into the fairest good set. False if a search used up its `budget` of sets."""
    state, searches = forecast.state, np.zeros(1, SEARCH)
    search: Any = searches[0]
    players, given = int(state["players"]), int(state["given"])
    search["best"], drafted = state["picks"], state["picks"]["worth"][:players].copy()
    choices = _choices(forecast)
    link, search["given"], state["given"] = forecast.link(LEGAL), given, players
    search["choices"][: len(choices)] = choices

    def searched(floor: float) -> bool:
        search["floor"], search["open"][given, : len(choices)] = floor, order
        search["depth"], search["size"][given], search["next"][given] = given, len(choices), -1
        for _ in range(0, budget, _STEPS):
            stop.check()
            if improve(link, forecast.boards[0], forecast.states, searches, min(budget, _STEPS)):
                return True
        return False

    order, search["worst"] = np.arange(len(choices)), drafted.min()
    proved = searched(drafted.min())  # first how well off the worst-off player can be, to know what is good
    most = search["worst"] * (1 - 1e-9)
    search["enough"] = max(weights.even, drafted.min() / drafted.max())  # never settle below the draft's
    search["evenness"] = search["worst"] = 0
    if given:  # starts like the given ones soon make an even set, which rules out most others
        order = np.argsort(abs(choices["worth"] - most), kind="stable")
    # High floors leave few sets, and one above them that is even enough beats all below.
    for share in np.linspace(1, weights.good, _FLOORS + 1)[1:]:
        finished = searched(share * most)
        proved &= finished
        if not finished or search["evenness"] == search["enough"]:
            break
    state["picks"] = search["best"]
    forecast.redraft()
    return proved


def _figure(value: float) -> float:
    """Short enough to read, and equal where only rounding errors differ."""
    return float(f"{value:.7g}")


def _percents(amounts: Sequence[float]) -> list[Any]:
    total, count = sum(amounts), len(amounts)
    return [round(1000 * own / (total / count)) / 10 if any(amounts) else None for own in amounts]


class _Reading:
    """Of the picks in a draft state. `order` says which of them is each player's."""

    def __init__(self, board: Map, forecast: Forecast, order: Sequence[int]) -> None:
        state, self._forecast = forecast.state, forecast
        self._state, self._picks = state, state["picks"][list(order)]
        self._away = state["from_target"][: state["counts"].sum() + state["spot_count"], self._picks["spot"]]
        houses = list(self._houses(board))
        self.houses = sorted(houses, key=lambda house: (house.distance or 0, house.squares[0]))
        self.contested = contested_among(houses, state["drafted"], order)
        self._kinds = drink_kinds(state["drafted"], order)

    def _houses(self, board: Map) -> Iterator[results.House]:
        houses = houses_in_order(board, self._state["quarters"][self._state["drafted"]["turn"]])
        for house, away in zip(houses, self._away[self._state["counts"][SOURCES] :].tolist(), strict=False):
            nearest = min((distance for distance in away if distance < FAR), default=None)
            players = tuple(player for player, distance in enumerate(away, 1) if distance == nearest)
            yield house._replace(distance=nearest, players=players)

    def starts(self) -> tuple[results.Start, ...]:
        state, picks = self._state, self._picks
        entrances = self._forecast.squares(state["drafted"]["turn"], picks["entrance"]).tolist()
        corners = self._forecast.squares(state["drafted"]["turn"], picks["corner"], corners=True).tolist()
        amounts = [
            each.tolist() for each in (picks["houses"], picks["sources"], state["room"][picks["spot"]])
        ]
        worths = picks["worth"].tolist()
        of_mean, percents = _percents(worths), list(map(_percents, amounts))
        return tuple(
            results.Start(
                player=index + 1,
                entrance=tuple(entrances[index]),
                squares=squares.block_at(*corners[index]),
                percent_of_mean=of_mean[index],
                houses=tuple(house for house in self.houses if house.players == (index + 1,)),
                resources=results.Resources(_figure(houses), drinks, _figure(room)),
                percents=results.Percents(*(column[index] for column in percents)),
                worth=_figure(worths[index]),
                drink_kinds=self._kinds[index],
            )
            for index, (houses, drinks, room) in enumerate(zip(*amounts, strict=True))
        )

    def distances(self) -> tuple[tuple[int | None, ...], ...]:
        between = self._away[self._state["counts"].sum() + self._picks["spot"]]
        np.fill_diagonal(between, 0)
        return tuple(tuple(each if each < FAR else None for each in row) for row in between.tolist())
