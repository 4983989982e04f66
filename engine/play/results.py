"""What `routes` and `starts` answer. Squares are (row, column) from the board's top left, from 0."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, NamedTuple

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
    """One buyer's trip."""

    buyer: Annotated[BuyerName, "Who makes it."]
    entrance: Annotated[Square, "Where it begins."]
    range: Annotated[int, "The tile borders that it may cross."]
    sources: Annotated[tuple[Square, ...], "The drink locations, in the order collected."]
    drinks: Annotated[Drinks, "What it takes."]
    path: Annotated[tuple[Square, ...], "Its road squares, which may repeat; for a zeppelin, its tiles."]


@dataclass(frozen=True)
class OrderPlan(Result):
    """A route for each buyer, that together cover the most of an order."""

    order: Annotated[Drinks, "What was asked for."]
    covered: Annotated[Drinks, "The part of it that the routes bring."]
    routes: Annotated[tuple[Route, ...], "One for each buyer."]

    @property
    def entrance(self) -> Square:
        return self.routes[0].entrance

    def to_dict(self) -> dict[str, Any]:
        return {"entrance": list(self.entrance), **super().to_dict()}


class House(NamedTuple):
    """A house in a forecast, and who has a claim to it."""

    number: Annotated[str, "As printed. It may be empty on a custom tile."]
    squares: Annotated[tuple[Square, ...], "Its squares, with a garden's."]
    distance: Annotated[int | None, "From the nearest start; null if no road joins it to one."]
    players: Annotated[tuple[int, ...], "The nearest; among contested houses, those one further too."]

    def to_dict(self) -> dict[str, Any]:
        return dict(plain(self))


class Resources(NamedTuple):
    houses: Annotated[float, "The worth of its shares of the houses."]
    drinks: Annotated[float, "The sources on the best single route of a cart."]
    room: Annotated[float, "Roadside squares where a house with a garden fits, weighed by distance."]


class Percents(NamedTuple):
    """Each resource against the players' mean."""

    houses: Annotated[float | None, "Of houses; null if nobody has any."]
    drinks: Annotated[float | None, "Of drinks; null if nobody has any."]
    room: Annotated[float | None, "Of room; null if nobody has any."]


@dataclass(frozen=True)
class Start(Result):
    """One player's first restaurant, and its forecast."""

    player: Annotated[int, "The seat in turn order, from 1."]
    entrance: Annotated[Square, "The square by the road."]
    squares: Annotated[tuple[Square, ...], "All four, in reading order."]
    percent_of_mean: Annotated[float, "Its worth against the players' mean."]
    houses: Annotated[tuple[House, ...], "The houses that nobody else is as near to."]
    resources: Annotated[Resources, "What its worth is made of."]
    percents: Annotated[Percents, "Those against the players' mean."]
    worth: Annotated[float, "The forecast, by the weights in force."] = 0.0
    drink_kinds: Annotated[tuple[str, ...], "The drinks that its cart can reach, each by any route."] = ()


class Styles(NamedTuple):
    """For each style of play, each player's percent of the mean."""

    usual: Annotated[tuple[float, ...], "By the weights in force."] = ()
    short: Annotated[tuple[float, ...], "In a short game, where near houses count for more."] = ()
    long: Annotated[tuple[float, ...], "In a long game, where far houses and room count too."] = ()


@dataclass(frozen=True)
class Starts(Result):
    """A first restaurant for each player."""

    method: Annotated[Method, "How they were placed."]
    starts: Annotated[tuple[Start, ...], "In turn order."]
    frontier: Annotated[tuple[House, ...], "The houses that several are nearest to."]
    distances: Annotated[tuple[tuple[int | None, ...], ...], "Between entrances; null if no road joins them."]
    proved: Annotated[bool, "False if the search for the fairest set gave up, with the best it had."] = True
    unreached: Annotated[tuple[House, ...], "The houses that no road joins to a start."] = ()
    draft: Annotated[Styles, "Whatever the method, what a draft gives."] = field(default_factory=Styles)
    fairness: Annotated[int, "Of that draft."] = 0
    contested: Annotated[tuple[House, ...], "The houses that several of the starts contend for."] = ()


class Spot(NamedTuple):
    entrance: Annotated[Square, "A square that the next player could take."]
    worth: Annotated[float, "What it would be worth to them."]


@dataclass(frozen=True)
class Spots(Result):
    """The choice before the next player."""

    spots: Annotated[tuple[Spot, ...], "In reading order. There are none once everyone has placed."]
    placed: Annotated[tuple[Start, ...], "The starts so far, forecast among themselves."]
