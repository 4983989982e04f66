"""What `routes` and `starts` answer. Squares are (row, column) from the board's top left, from 0."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from fcm_maps.core.errors import NotEnoughMaps
from fcm_maps.core.plain import Result, plain
from fcm_maps.maps.features import Square as Square
from fcm_maps.scoring.results import Drinks

BuyerName = Literal["cart", "truck", "zeppelin"]
Method = Literal["fairest", "draft", "by hand"]


class NoRoom(NotEnoughMaps):
    """Proved: the map has no legal set of first restaurants for all players."""


@dataclass(frozen=True)
class Route(Result):
    """One buyer's trip. `path` lists road squares, or tiles for a zeppelin; it may repeat a square."""

    buyer: BuyerName
    entrance: Square
    range: int
    sources: tuple[Square, ...]  # in the order collected
    drinks: Drinks  # taken
    path: tuple[Square, ...]


@dataclass(frozen=True)
class OrderPlan(Result):
    """A route for each buyer, that together cover the most of an order."""

    order: Drinks
    covered: Drinks
    routes: tuple[Route, ...]

    @property
    def entrance(self) -> Square:
        return self.routes[0].entrance

    def to_dict(self) -> dict[str, Any]:
        return {"entrance": list(self.entrance), **super().to_dict()}


class House(NamedTuple):
    """A house in a forecast, and who is nearest to it."""

    number: str  # as printed; may be empty on a custom tile
    squares: tuple[Square, ...]
    distance: int | None  # None if no road joins it to a start
    players: tuple[int, ...]  # more than one for a frontier house

    def to_dict(self) -> dict[str, Any]:
        return dict(plain(self))


class Resources(NamedTuple):
    houses: float  # the worth of its shares of them
    drinks: float  # sources on the best single cart route
    room: float  # roadside squares where a house with a garden fits, weighed by distance


class Percents(NamedTuple):
    """Each resource against the players' mean; None if nobody has any."""

    houses: float | None
    drinks: float | None
    room: float | None


@dataclass(frozen=True)
class Start(Result):
    """One player's first restaurant, and its forecast."""

    player: int  # the seat in turn order, from 1
    entrance: Square
    squares: tuple[Square, ...]  # all four, in reading order
    percent_of_mean: float  # of `worth`
    houses: tuple[House, ...]  # the ones that nobody else is as near to
    resources: Resources
    percents: Percents
    worth: float = 0.0


class Styles(NamedTuple):
    """For each style of play, each player's percent of the mean."""

    usual: tuple[float, ...] = ()  # by the weights in force
    short: tuple[float, ...] = ()
    long: tuple[float, ...] = ()


@dataclass(frozen=True)
class Starts(Result):
    """A first restaurant for each player, in turn order."""

    method: Method
    starts: tuple[Start, ...]
    frontier: tuple[House, ...]  # the houses that several are nearest to
    distances: tuple[tuple[int | None, ...], ...]  # between entrances; None if no road joins them
    proved: bool = True  # False if the search for the fairest set gave up, with the best it had
    unreached: tuple[House, ...] = ()  # no road joins these to any of the starts
    draft: Styles = field(default_factory=Styles)  # whatever the method, what a draft gives
    fairness: int = 0  # of that draft


class Spot(NamedTuple):
    entrance: Square
    worth: float


@dataclass(frozen=True)
class Spots(Result):
    """The choice before the next player."""

    spots: tuple[Spot, ...]  # in reading order; none once everyone has placed
    placed: tuple[Start, ...]  # the starts so far, forecast among themselves
