"""What a picture points at for each measure of the draft. A map with no room has no marks."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from fcm_maps.core.stop import Stop
from fcm_maps.maps.features import Square
from fcm_maps.maps.map import Map
from fcm_maps.play.buyers import Buyer, RouteFinder, read_buyer
from fcm_maps.play.results import NoRoom, Starts
from fcm_maps.play.starts import find_starts
from fcm_maps.rules.measures import Mark, Patch, Scene
from fcm_maps.rules.ruleset import Rules

_NOBODY = Starts("draft", (), (), ())


@lru_cache(maxsize=4)
def _draft(board: Map, rules: Rules) -> Starts:
    try:
        return find_starts(board, rules, True, Stop())
    except NoRoom:
        return _NOBODY


def _marks(things: Iterable[Sequence[Square]]) -> list[Mark]:
    return [Mark([Patch(tuple(squares)) for squares in things])]


def fairness(found: Scene, rules: Rules) -> list[Mark]:
    return _marks([start.entrance] for start in _draft(found.board, rules).starts)


def unreached_houses(found: Scene, rules: Rules) -> list[Mark]:
    return _marks(house.squares for house in _draft(found.board, rules).unreached)


def contested_houses(found: Scene, rules: Rules) -> list[Mark]:
    return _marks(house.squares for house in _draft(found.board, rules).contested)


def lone_seats(found: Scene, rules: Rules) -> list[Mark]:
    drafted = _draft(found.board, rules)
    rivalled = {player for house in drafted.contested for player in house.players}
    return _marks([start.entrance] for start in drafted.starts if start.player not in rivalled)


def seat_drinks(found: Scene, rules: Rules) -> list[Mark]:
    poorest = sorted(_draft(found.board, rules).starts, key=lambda start: start.resources.drinks)[:1]
    cart, finder = _cart(found.board, rules)
    return _marks([source] for start in poorest for source in finder.best(cart, start.entrance).sources)


def seat_drink_kinds(found: Scene, rules: Rules) -> list[Mark]:
    poorest = sorted(_draft(found.board, rules).starts, key=lambda start: len(start.drink_kinds))[:1]
    cart, finder = _cart(found.board, rules)
    in_range = {source for start in poorest for source in finder.in_range(cart, start.entrance)}
    kinds = ({site.squares[0] for site in sites} & in_range for sites in found.drinks_by_type.values())
    return _marks(sorted(sources) for sources in kinds if sources)


def _cart(board: Map, rules: Rules) -> tuple[Buyer, RouteFinder]:
    cart = read_buyer("cart", rules.starts.cart_range, milestone=False)
    return cart, RouteFinder(board, cart, Stop())
