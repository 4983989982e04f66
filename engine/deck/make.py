"""`make_deck`: a pile of maps for each player count and pool."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Unpack

from fcm_maps.core.errors import Cancelled, LimitReached, NotEnoughMaps, SearchEnded
from fcm_maps.core.files import load_tiles
from fcm_maps.core.ranges import RangeLike
from fcm_maps.core.stop import CancelEvent, Stop, cancellable
from fcm_maps.deck.page import deck_html
from fcm_maps.deck.piles import Pile, PileSearch
from fcm_maps.drawing.picture import read_title
from fcm_maps.maps.grid import PLAYER_COUNTS
from fcm_maps.maps.map import GivenMaps, Map
from fcm_maps.problem.options import DealOptions, checked_call, choose_seed, deal_options, search_options
from fcm_maps.problem.problem import make_problem
from fcm_maps.rules.presets import deals_ketchup, preset_name, rules_for
from fcm_maps.search.request import Request, make_request

# With no time limit. Rules that suit one player count may be beyond deciding for another.
SECONDS_A_PILE = 30
_SEARCHING, _CHOOSING = 0.7, 0.9  # of a pile's time, by when each ends: the rest is for writing its cards
_OF_THE_BOX = "ketchup", "tiles"  # these say what the user owns, and ask nothing of the maps


@dataclass(frozen=True)
class Deck:
    """Maps chosen beforehand. `seed` gives the same deck again, unless a time limit cut its search short."""

    piles: tuple[Pile, ...]
    seed: int
    title: str

    @property
    def ending(self) -> SearchEnded | None:
        """Why piles are short of maps, if any are: `NotEnoughMaps` only if that is proved of them all."""
        short = [pile for pile in self.piles if pile.ending]
        text = "\n".join(f"{pile.name}: {len(pile.maps):,} in the deck; {pile.ending}" for pile in short)
        kinds = (Cancelled, LimitReached, NotEnoughMaps)
        return next((kind(text) for kind in kinds if any(isinstance(p.ending, kind) for p in short)), None)

    def html(self) -> str:
        """One page that needs no other file and no network."""
        return deck_html(self.piles, self.title, self.seed)


def _requests(asked: dict[str, Any], stop: Stop) -> Iterator[tuple[Request, DealOptions]]:
    """One for each player count and pool that was asked for, the smallest board first."""
    options, search = deal_options(asked), search_options(asked)
    for_every_count = asked["players"] is None and asked["layout"] is None
    for count in PLAYER_COUNTS if for_every_count else [asked["players"]]:
        stop.check()
        # Reading the maps to avoid takes long if they are many, so the pools of one board share that.
        first = make_request(make_problem(count, options), **search)
        players = first.problem.rules.players
        for ketchup in [True] if deals_ketchup(players, options) else [False, True]:
            own: DealOptions = {**options, "ketchup": ketchup}
            problem = make_request(make_problem(players, own), **search | {"avoid": None}).problem
            yield replace(first, problem=problem), own


@cancellable
def make_deck(
    players: int | None = None,
    count: int = 1000,
    *,
    differ: int | None = None,
    avoid: GivenMaps | None = None,
    fair: bool | RangeLike | None = None,
    where: Callable[[Map], object] | None = None,
    title: str | None = None,
    seed: int | str | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    cancel: CancelEvent | None = None,
    progress: Callable[[int, int], None] | None = None,
    **options: Unpack[DealOptions],
) -> Deck:
    """`count` maps for each player count and pool; `players` or `ketchup=True` narrows those.

    With no preset, rule, layout or condition on tiles they are lively, as far as those go, and else balanced.
    Two maps differ in `differ` cells, by default half the free ones. Piles may come out short, as the
    deck's `ending` then says; that is raised only if there is no map at all. `progress` is told how
    many piles are done, of how many.
    """
    asked = checked_call("deck", locals())
    stop, heading = Stop(time_limit, cancel), read_title(title)
    asked |= {"tiles": load_tiles(asked["tiles"]), "seed": choose_seed(seed), "progress": None}
    is_plain = not any(asked[name] for name in options if name not in _OF_THE_BOX)
    pools, piles = list(_requests(asked, stop)), list[Pile]()
    if time_limit is not None:  # loading the kernels must not come out of the first pile's share
        plain = make_request(make_problem(2, {}), seed=0)
        PileSearch(plain, 1, plain.avoided, None).run(stop, stop)
    for request, own in pools:
        problem, seats = request.problem, request.problem.rules.players
        if progress:
            progress(len(piles), len(pools))
        taken = problem.array_of(board for pile in piles if pile.players == seats for board in pile.maps)
        lively = rules_for(seats, preset="lively", ketchup=own["ketchup"]) if is_plain else None
        search = PileSearch(request, asked["count"], taken, lively)
        seconds = SECONDS_A_PILE if time_limit is None else stop.seconds_left / (len(pools) - len(piles))
        ending = search.run(stop.within(_SEARCHING * seconds), stop.within(_CHOOSING * seconds))
        piles.append(search.pile(preset_name(own), own["ketchup"], ending))

    deck = Deck(tuple(piles), asked["seed"], heading or "Food Chain Magnate maps")
    if (ending := deck.ending) and not any(pile.maps for pile in piles):
        raise ending
    return deck
