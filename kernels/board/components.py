"""The connected components of one map: its road systems and its neighborhoods, and what each holds.

A road system is a mask of the board's edges. A neighborhood is a label on the nodes where tile corners meet.
`records.py` describes both, and the words that totals and tallies are packed in.
"""

from typing import Any

from fcm_maps.kernels.bits import (
    BYTE,
    ONE,
    ZERO,
    Array,
    Record,
    Word,
    lowest_bit,
    popcount,
    relabel,
    signed,
    word,
)
from fcm_maps.kernels.board.records import (
    CLOSED,
    DRINKS,
    EACH_FIELD,
    EXITS,
    FIELD,
    LINKS,
    LOWER,
    MARKS,
    MORE,
    NODES,
    RIMMED,
    SITES_A_VECTOR,
    UPPER,
)
from fcm_maps.kernels.intrinsics import VEC8, popcounts, read_vector, write_vector
from fcm_maps.kernels.jit import helper


@helper
def houses_of(totals: Word) -> Word:
    return totals & BYTE


@helper
def drinks_of(totals: Word) -> Word:
    return totals >> DRINKS & BYTE


@helper
def spaces_in(tally: Word) -> Any:
    return signed(tally & FIELD)


@helper
def empty_in(tally: Word) -> Any:
    return signed(tally >> word(16) & FIELD)


@helper
def houses_in(tally: Word) -> Any:
    return signed(tally >> word(48))


@helper
def all_houses_fit(flags: Word, neighborhoods: int) -> Any:
    """Whether all have enough houses, and none too many."""
    return flags >> word(32) == word(neighborhoods)


@helper
def lay_vector(first: Word, board: Array, faces: Array, grid: Record, state: Record) -> None:
    """Builds the board's eight planes from `first` on."""
    vector = read_vector(state.planes, first) & ZERO
    for cell in range(grid.cells):
        vector = vector | read_vector(faces[board[cell]].planes, first) << grid.base[cell]
    write_vector(state.planes, first, vector)


@helper
def find_systems(board: Array, faces: Array, grid: Record, state: Record) -> int:
    """Lays the roads' planes, flood-fills the edges that they link, and returns the number of systems."""
    lay_vector(ZERO, board, faces, grid, state)
    planes = state.planes
    across, slanted, sloped, upright = planes[LINKS], planes[LINKS + 1], planes[LINKS + 2], planes[LINKS + 3]
    left = planes[EXITS]
    slant = grid.columns
    slope = slant + ONE
    row = slant + slope
    systems = state.systems
    count = 0
    while left:
        system, before = left & (ZERO - left), ZERO
        while system != before:
            before = system
            system |= (system & slanted) << slant | (system & sloped) << slope | (system & upright) << row
            system |= system >> slant & slanted | system >> slope & sloped | system >> row & upright
            system |= (system & across) << ONE | system >> ONE & across
        systems[word(count)] = system
        left &= ~system
        count += 1
    write_vector(systems, word(count), read_vector(planes, ZERO) & ZERO)
    state.system_count = count
    return count


@helper
def count_routes(state: Record, system: Word) -> Any:
    """Of one system, or of a vector of them. A route is a pair of edges linked within one tile."""
    planes = state.planes
    routes = popcounts(system & planes[LINKS]) + popcounts(system & planes[LINKS + 1])
    return routes + popcounts(system & planes[LINKS + 2]) + popcounts(system & planes[LINKS + 3])


@helper
def _reach_across(cell: Word, vector: Word, board: Array, faces: Array, grid: Record, planes: Array) -> None:
    """Puts the sites of one cell and vector on the neighbors' roads that they touch."""
    facing = ZERO
    for side in range(4):
        facing |= faces[board[grid.next_to[cell, side]]].facing_rim & word(31 << 5 * side)
    near = ONE << grid.base[cell]
    far = near << grid.columns
    for site in range(SITES_A_VECTOR):
        touching = faces[board[cell]].rims[vector, site] & facing
        north, east = touching & word(31) != ZERO, touching & word(31 << 5) != ZERO
        south, west = touching & word(31 << 10) != ZERO, touching >> word(15) != ZERO
        plane = VEC8 * (vector + ONE) + word(2 * site)
        planes[plane] |= near * word(north) | far * word(west)
        planes[plane + ONE] |= near * word(east) | far * word(south)


@helper
def lay_access(board: Array, faces: Array, grid: Record, state: Record) -> None:
    """Builds the planes that say which edges' roads each house and drink is on."""
    planes, vector = state.planes, ZERO
    while True:
        first = VEC8 * (vector + ONE)
        lay_vector(first, board, faces, grid, state)
        rimmed = planes[first + word(RIMMED)]
        while rimmed:
            _reach_across(word(grid.cell_at[lowest_bit(rimmed)]), vector, board, faces, grid, planes)
            rimmed &= rimmed - ONE
        vector += ONE
        if not planes[first + word(MORE)]:
            break


@helper
def _count_on(system: Word, planes: Array, plane: Word, grid: Record) -> Any:
    touching = system & planes[plane] | system >> grid.columns + ONE & planes[plane + ONE]
    return popcounts((touching | touching >> grid.columns) & grid.bases)


@helper
def _count_vector(system: Word, planes: Array, first: Word, grid: Record) -> tuple[Any, Any]:
    drinks = _count_on(system, planes, first + word(2), grid) + _count_on(
        system, planes, first + word(4), grid
    )
    return _count_on(system, planes, first, grid), drinks


@helper
def count_houses_and_drinks(system: Word, planes: Array, grid: Record) -> tuple[Any, Any]:
    """The houses and the drinks on one system, or on each of a vector of them."""
    first = VEC8
    houses, drinks = _count_vector(system, planes, first, grid)
    while planes[first + word(MORE)]:
        first += VEC8
        more_houses, more_drinks = _count_vector(system, planes, first, grid)
        houses, drinks = houses + more_houses, drinks + more_drinks
    return houses, drinks


@helper
def _node(base: Word, corner: Word, split: Word, columns: Word) -> Word:
    """Corners run NW, NE, SE, SW."""
    is_lower = corner >> ONE
    node = base + ((corner ^ is_lower) & ONE)
    return node + (columns + ONE) * is_lower + columns * (split >> node & ONE | is_lower)


@helper
def find_neighborhoods(board: Array, faces: Array, grid: Record, state: Record) -> int:
    """Labels the nodes and returns the number of neighborhoods. Needs the totals and the roads' planes."""
    planes, columns, bases = state.planes, grid.columns, grid.bases
    row = columns + columns + ONE
    nw, ne = planes[UPPER] & bases, (planes[UPPER] >> columns & bases) << ONE
    sw, se = (planes[LOWER] & bases) << row, (planes[LOWER] >> columns & bases) << row + ONE
    split = nw & se & ~(ne | sw) | ne & sw & ~(nw | se)
    roots = nw | ne | sw | se | split << columns

    labels = state.labels
    for label in range(NODES):
        labels[label] = label
    joining = planes[MARKS] & bases
    while joining:
        base = word(lowest_bit(joining))
        joining &= joining - ONE
        face, index = faces[board[grid.cell_at[base]]], ZERO
        while True:
            kept = labels[_node(base, word(face.joins[index, 0]), split, columns)]
            merged = labels[_node(base, word(face.joins[index, 1]), split, columns)]
            relabel(labels, merged, kept)
            roots = roots & ~(ONE << merged) | ONE << kept
            index += ONE
            if index == face.join_count:
                break
    state.roots, state.split = roots, split
    total: int = popcount(roots) + signed(state.totals >> CLOSED & BYTE)
    state.neighborhood_count = total
    return total


@helper
def tally_neighborhoods(board: Array, faces: Array, grid: Record, state: Record) -> None:
    """Adds up the neighborhoods that have a node, and notes the label at each corner."""
    tallies, nodes, labels = state.tallies, state.nodes, state.labels
    split, columns = state.split, grid.columns
    for label in range(NODES):
        tallies[label] = ZERO
    for cell in range(grid.cells):
        added, base = faces[board[cell]].tallies, grid.base[cell]
        for corner in range(4):
            root = labels[_node(base, word(corner), split, columns)]
            nodes[cell, corner] = root
            tallies[root] += added[corner]


@helper
def _flags_of(tally: Word, bias: Word) -> Word:
    """1 in each field of the tally that reaches its threshold. The bias is 0x8000 less the thresholds."""
    return tally + bias >> word(15) & EACH_FIELD


@helper
def _closed_flags(face: Record, bias: Word) -> Word:
    flags = index = ZERO
    while face.closed[index]:
        flags += _flags_of(face.closed[index], bias)
        index += ONE
    return flags


@helper
def count_flags(board: Array, faces: Array, grid: Record, state: Record, bias: Word) -> Word:
    """The sum of every neighborhood's flags."""
    tallies = state.tallies
    flags = ZERO - _flags_of(ZERO, bias) * word(NODES - popcount(state.roots))  # unused labels, summed below
    for label in range(NODES):
        flags += _flags_of(tallies[label], bias)
    closing = state.planes[MARKS] >> grid.columns & grid.bases
    while closing:
        flags += _closed_flags(faces[board[grid.cell_at[lowest_bit(closing)]]], bias)
        closing &= closing - ONE
    return flags


@helper
def list_tallies(board: Array, faces: Array, grid: Record, state: Record) -> int:
    """Puts every neighborhood's tally in `state.listed`, and returns how many there are."""
    count, roots = 0, state.roots
    while roots:
        state.listed[count] = state.tallies[lowest_bit(roots)]
        roots &= roots - ONE
        count += 1
    for cell in range(grid.cells):
        closed, index = faces[board[cell]].closed, ZERO
        while closed[index]:
            state.listed[count] = closed[index]
            index += ONE
            count += 1
    return count
