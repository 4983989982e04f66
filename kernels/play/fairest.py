"""Every door's worth, and branch and bound over sets of them for the best-off or the most even legal one.

These follow a draft of a usual game. A *choice* is a spot's doors that have as many sources.
"""

from typing import Any

import numpy as np

from fcm_maps.kernels.bits import Array, Record, word
from fcm_maps.kernels.board.plugins import NULL
from fcm_maps.kernels.jit import helper, kernel
from fcm_maps.kernels.play.draft import add_rival, ask, offer_houses, tile_taken, won, worth
from fcm_maps.kernels.play.records import HOUSES, MAX_DOORS, MAX_PLAYERS, PICK
from fcm_maps.tiles.reader import MAX_SITES

_TIE = 1 + 1e-9

SEARCH = np.dtype(
    [
        ("enough", "f8"),  # evenness counts up to this; at 0 only the worst-off player's worth does
        ("floor", "f8"),  # nobody may be worth less
        ("evenness", "f8"),  # worst over best; this and the next two describe the best set so far
        ("worst", "f8"),
        ("best", PICK, MAX_PLAYERS),
        ("choices", PICK, MAX_DOORS),
        ("given", "i8"),
        ("depth", "i8"),
        ("open", "i8", (MAX_PLAYERS + 1, MAX_DOORS)),  # the choices still worth adding at each depth
        ("size", "i8", MAX_PLAYERS + 1),
        ("next", "i8", MAX_PLAYERS + 1),
        ("crowd", "f8", MAX_SITES),  # by house: the most pull that it can have once all have placed
    ]
)


@kernel
def rate_doors(link: Any, board: Array, states: Array, doors: Array) -> int:
    """Fills `doors` with each pick that can join the given ones, and returns how many there are.

    Each is the last of a draft in which every pick is given. `link` must ask about a usual game.
    """
    state, found = states[0], 0
    given, players, picked = state.given, state.players, state.picks[state.given]
    state.given = state.players = given + 1
    for index in range(state.spot_count):
        spot = state.spots[index]
        left = 0 if tile_taken(state, given, spot.cell) else spot.doors
        while left:
            picked.spot, picked.cell, picked.doors, picked.sources = index, spot.cell, left & -left, -1
            left &= left - 1
            state.faults = state.drafts = 0
            if ask(link, board) != NULL:
                doors[found] = picked
                found += 1
    state.given, state.players, state.faults = given, players, 0
    return found


@helper
def _least_worth(state: Record, search: Record, choice: Record) -> Any:
    houses = 0.0
    for house in range(state.counts[HOUSES]):
        houses += won(state, house, state.pulls[house, word(choice.spot)], search.crowd[house])
    return worth(state.styles[0], houses, choice.factor)


@helper
def _promises(
    link: Any, board: Array, state: Record, search: Record, count: int, choice: Record, richest: float
) -> bool:
    """Whether the first `count` picks and `choice` could lead to a better set; keeps it if it is whole.

    More picks never raise anyone's worth. Some earlier pick will be worth at least `richest`.
    """
    style, spot = state.styles[0], word(choice.spot)
    low = high = worth(style, state.houses[spot], choice.factor)
    for slot in range(count - 1, -1, -1):
        if low < search.floor:
            return False
        picked, houses = state.picks[slot], 0.0
        for house in range(state.counts[HOUSES]):
            pulls = state.pulls[house]
            houses += won(state, house, pulls[word(picked.spot)], state.rivals[house] + pulls[spot])
        value = worth(style, houses, picked.factor)
        low, high = min(low, value), max(high, value)
    whole = count + 1 == state.players
    if not whole and search.enough:
        high = max(richest, _least_worth(state, search, choice))
    evenness = min(_TIE * low / high, search.enough)
    better = evenness > search.evenness * _TIE or (evenness >= search.evenness and low > search.worst * _TIE)
    if low < search.floor or not better:
        return False
    if not whole:
        return True
    state.picks[count] = choice
    if not ask(link, board):
        search.evenness, search.worst = evenness, low
        if evenness == search.enough:
            search.floor = low
        for slot in range(state.players):
            search.best[slot] = state.picks[slot]
    return False


@helper
def _narrow(link: Any, board: Array, state: Record, search: Record, depth: int) -> None:
    """Keeps only the choices that can join the picks so far."""
    for count in range(depth + 1):
        add_rival(state, count)
    offer_houses(state)
    kept, choices, richest = 0, search.open[depth], 0.0
    if search.enough and depth + 1 < state.players:
        for house in range(state.counts[HOUSES]):
            most = 0.0
            for index in range(search.size[depth]):
                most = max(most, state.pulls[house, word(search.choices[word(choices[index])].spot)])
            search.crowd[house] = state.rivals[house] + most * (state.players - depth)
        for slot in range(depth):
            richest = max(richest, _least_worth(state, search, state.picks[slot]))
    for index in range(search.size[depth]):
        choice = search.choices[choices[index]]
        if not tile_taken(state, depth, choice.cell) and _promises(
            link, board, state, search, depth, choice, richest
        ):
            choices[kept] = choices[index]
            kept += 1
    search.size[depth], search.next[depth] = kept, 0


@kernel
def improve(link: Any, board: Array, states: Array, searches: Array, steps: int) -> bool:
    """Searches on for about `steps` sets, and says whether it is done.

    To begin, list the choices in `open[given]`, and set `depth` and `next[given]` to `given` and -1.
    `link` must ask whether the starts are legal, of a state in which all are given.
    """
    state, search = states[0], searches[0]
    while search.depth >= search.given:
        depth = search.depth
        if search.next[depth] < 0:  # just arrived
            if steps <= 0:
                return False
            steps -= search.size[depth] + 1
            _narrow(link, board, state, search, depth)
        at = search.next[depth]
        if search.size[depth] - at < state.players - depth:
            search.depth -= 1
            continue
        state.picks[depth] = search.choices[search.open[depth, at]]
        search.next[depth] += 1
        search.depth += 1
        search.size[depth + 1], search.next[depth + 1] = search.size[depth] - at - 1, -1
        for index in range(search.size[depth + 1]):
            search.open[depth + 1, index] = search.open[depth, at + 1 + index]
    return True
