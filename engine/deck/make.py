"""`make_deck`: a pile of maps for each player count and pool."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Unpack

from fcm_maps.core.errors import Cancelled, LimitReached, NotEnoughMaps, SearchEnded
from fcm_maps.core.files import load_tiles
from fcm_maps.core.ranges import RangeLike
from fcm_maps.core.stop import CancelEvent, cancellable
from fcm_maps.deck.page import deck_html
from fcm_maps.deck.piles import Pile, Sample, choose_pile
from fcm_maps.drawing.picture import read_title
from fcm_maps.kernels.waiting import clock
from fcm_maps.maps.grid import PLAYER_COUNTS
from fcm_maps.problem.options import (
    Avoided,
    DealOptions,
    checked_call,
    choose_seed,
    deal_options,
    search_options,
)
from fcm_maps.problem.problem import Problem, make_problem
from fcm_maps.rules.presets import deals_ketchup
from fcm_maps.search.request import make_request

# With no time limit. Rules that suit one player count may be beyond deciding for another.
SECONDS_A_PILE = 30
_WARM_UP_MAPS = 1000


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


def _problems(players: int | None, options: DealOptions) -> Iterator[tuple[Problem, DealOptions]]:
    """Each player count and pool that was asked for, the smallest board first."""
    counts = PLAYER_COUNTS if players is None and options.get("layout") is None else [players]
    for count in counts:
        players = make_problem(count, options).rules.players
        for ketchup in [True] if deals_ketchup(players, options) else [False, True]:
            own: DealOptions = {**options, "ketchup": ketchup}
            yield make_problem(players, own), own


@cancellable
def make_deck(
    players: int | None = None,
    count: int = 1000,
    *,
    differ: int | None = None,
    avoid: Avoided | None = None,
    fair: bool | RangeLike | None = None,
    title: str | None = None,
    seed: int | str | None = None,
    threads: int | None = None,
    time_limit: float | None = None,
    cancel: CancelEvent | None = None,
    progress: Callable[[int, int], None] | None = None,
    **options: Unpack[DealOptions],
) -> Deck:
    """`count` maps for each player count and pool; `players` or `ketchup=True` narrows those.

    Two maps differ in `differ` cells, by default half the free ones. Piles may come out short, as the
    deck's `ending` then says; that is raised only if there is no map at all. `progress` is told how
    many piles are done, of how many.
    """
    asked = checked_call("deck", locals())
    asked |= {"tiles": load_tiles(asked["tiles"]), "seed": choose_seed(seed), "progress": None}
    heading = read_title(title)
    requests = [
        (make_request(problem, **search_options(asked)), own)
        for problem, own in _problems(players, deal_options(asked))
    ]

    piles: list[Pile] = []
    started = clock.now()
    # The first run on a machine compiles the kernels, which must not come out of the first pile's time.
    Sample(make_request(make_problem(2, {}), seed=0), time_limit or math.inf, cancel).fill(_WARM_UP_MAPS)
    for request, own in requests:
        if progress:
            progress(len(piles), len(requests))
        seconds: float = SECONDS_A_PILE
        if time_limit is not None:
            seconds = (started + time_limit - clock.now()) / (len(requests) - len(piles))
        piles.append(choose_pile(request, own, asked["count"], piles, seconds, cancel))

    deck = Deck(tuple(piles), asked["seed"], heading or "Food Chain Magnate maps")
    if (ending := deck.ending) and not any(pile.maps for pile in piles):
        raise ending
    return deck
