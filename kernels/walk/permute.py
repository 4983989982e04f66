"""The permutation step: swaps among tiles with the same roads.

Such a swap changes no road system and no neighborhood, only what they hold. The lanes have a given tile in
different cells, so here the rows go by tile, and say which *place* it has. Every lane then tries the same two
tiles, whose houses and drinks are plain numbers, and a try costs a small part of any other move.
"""

from fcm_maps.kernels.bits import ONE, Record, Word, below, draw, signed, word
from fcm_maps.kernels.board.records import EAST, NORTH, SOUTH, WEST
from fcm_maps.kernels.jit import helper
from fcm_maps.kernels.walk.judge import judge_totals
from fcm_maps.kernels.walk.lanes import Lanes, Rows, choose, in_all, least, rows_of
from fcm_maps.kernels.walk.records import (
    AREA,
    FACING,
    FULL,
    MAX_COUNTED_SYSTEMS,
    PLACE_ROWS,
    PLACE_TURN,
    ROAD_RIM,
    SLOT,
    SYSTEM,
    TILE,
    TURN,
)

_NOW, _TRIED = 0, 1  # the two rows of each figure


@helper
def _describe_cells(systems: int, slots: Rows, grid: Record, walk: Record, scratch: Record) -> None:
    """Finishes the cells' places from what judging the maps has left in the scratch."""
    labels = rows_of(scratch.edge_labels)
    bits = rows_of(scratch.edge_systems)
    merges = rows_of(scratch.merges)
    for edge in range(walk.edges):
        bits[edge] = in_all(0)
    for system in range(systems):
        label, bit = rows_of(scratch.systems)[system], in_all(1 << system)
        for edge in range(walk.edges):
            bits[edge] = choose(labels[edge] == label, bit, bits[edge])
    places, columns = rows_of(scratch.cell_places), signed(grid.columns)
    for cell in range(grid.cells):
        at, top = PLACE_ROWS * cell, signed(grid.base[cell])
        left = top + columns
        places[at + SYSTEM + NORTH], places[at + SYSTEM + WEST] = bits[top], bits[left]
        places[at + SYSTEM + EAST], places[at + SYSTEM + SOUTH] = bits[left + 1], bits[left + 1 + columns]
        for side in range(4):
            neighbor = scratch.first_row[grid.next_to[cell, side]]
            places[at + FACING + side] = slots[neighbor + ROAD_RIM + (side ^ 2)]
        at += AREA
        a, b, c, d = places[at], places[at + 1], places[at + 2], places[at + 3]
        for later in range(cell, grid.cells):
            kept, lost, lost_too = merges[3 * later], merges[3 * later + 1], merges[3 * later + 2]
            a = choose((a == lost) | (a == lost_too), kept, a)
            b = choose((b == lost) | (b == lost_too), kept, b)
            c = choose((c == lost) | (c == lost_too), kept, c)
            d = choose((d == lost) | (d == lost_too), kept, d)
        places[at], places[at + 1], places[at + 2], places[at + 3] = a, b, c, d


@helper
def _find_places(slots: Rows, grid: Record, walk: Record, permutation: Record, scratch: Record) -> None:
    """Gives each tile the place of its cell, with the fours turned back to start at the tile's own north."""
    cell_places, places, size = rows_of(scratch.cell_places), rows_of(scratch.places), walk.slot_rows
    for index in range(permutation.tile_count):
        tile, at = in_all(permutation.tiles[index].tile), PLACE_ROWS * index
        slot = turn = number = in_all(0)
        for each in range(grid.cells + signed(walk.box_count)):
            here = slots[each * size + TILE] == tile
            slot = choose(here, number, slot)
            turn = choose(here, slots[each * size + TURN], turn)
            number += 1
        places[at + SLOT], places[at + PLACE_TURN] = slot, turn
        once, twice = turn & 1 != 0, turn & 2 != 0
        for four in range(0, permutation.tiles[index].place_rows, 4):
            a = b = c = d = in_all(0)
            for cell in range(grid.cells):
                here, row = slots[cell * size + TILE] == tile, PLACE_ROWS * cell + four
                a, b = choose(here, cell_places[row], a), choose(here, cell_places[row + 1], b)
                c, d = choose(here, cell_places[row + 2], c), choose(here, cell_places[row + 3], d)
            a, b, c, d = choose(once, b, a), choose(once, c, b), choose(once, d, c), choose(once, a, d)
            places[at + four], places[at + four + 1] = choose(twice, c, a), choose(twice, d, b)
            places[at + four + 2], places[at + four + 3] = choose(twice, a, c), choose(twice, b, d)


@helper
def _take_places(slots: Rows, grid: Record, walk: Record, permutation: Record, scratch: Record) -> None:
    """Writes each slot's tile and turn. A hole stays as it is."""
    places = rows_of(scratch.places)
    for each in range(grid.cells + signed(walk.box_count)):
        at, slot = each * walk.slot_rows, in_all(each)
        tile, turn = slots[at + TILE], slots[at + TURN]
        for index in range(permutation.tile_count):
            here = places[PLACE_ROWS * index + SLOT] == slot
            tile = choose(here, permutation.tiles[index].tile, tile)
            turn = choose(here, places[PLACE_ROWS * index + PLACE_TURN], turn)
        slots[at + TILE], slots[at + TURN] = tile, turn & 3


@helper
def _seat(tile: Record, place: int, spin: int, systems: int, permutation: Record, scratch: Record) -> None:
    """Tries the tile in a place, `spin` turns on from the tile that is there."""
    places = rows_of(scratch.places)
    site_systems = rows_of(scratch.site_systems)
    counts = rows_of(scratch.counts)
    index = signed(tile.sites[0])
    while index < tile.sites[1]:
        site, on = permutation.sites[word(index)], in_all(0)
        for side in range(4):
            on |= places[place + SYSTEM + (side + spin & 3)] & site.on_road[side]
        if site.is_rimmed:
            for side in range(4):
                at = place + (side + spin & 3)
                on |= places[at + SYSTEM] & (places[at + FACING] & site.rims[side] != 0)
        before, site_systems[2 * index + _TRIED] = site_systems[2 * index + _NOW], on
        system, bit = 0, in_all(1)
        while system < systems:
            counts[4 * system + 2 * site.is_drink + _TRIED] += (on & bit == 0) - (before & bit == 0)
            system, bit = system + 1, bit + bit
        if site.area >= 0:
            rows_of(scratch.areas)[2 * site.area + _TRIED] = places[place + AREA + (site.corner + spin & 3)]
        index += 1


@helper
def _has_room(good: Lanes, tile: Record, most_houses: Lanes, permutation: Record, scratch: Record) -> Lanes:
    """Whether the neighborhoods of the tile's houses can hold them."""
    areas, index = rows_of(scratch.areas), signed(tile.sites[0])
    while index < tile.sites[1] and permutation.sites[word(index)].area >= 0:
        area, houses = areas[2 * permutation.sites[word(index)].area + _TRIED], in_all(0)
        for other in range(permutation.area_count):
            houses -= areas[2 * other + _TRIED] == area
        good &= houses & in_all(0) - least(area, 1) <= most_houses  # `area != 0` here is slow on AVX2
        index += 1
    return good & (tile.most_closed <= most_houses)


@helper
def _settle(good: Lanes, rows: Rows, figure: int) -> None:
    """Keeps the tried value in the `good` lanes, and takes it back in the others."""
    value = choose(good, rows[2 * figure + _TRIED], rows[2 * figure + _NOW])
    rows[2 * figure + _NOW], rows[2 * figure + _TRIED] = value, value


@helper
def _settle_sites(good: Lanes, tile: Record, permutation: Record, scratch: Record) -> None:
    index = signed(tile.sites[0])
    while index < tile.sites[1]:
        _settle(good, rows_of(scratch.site_systems), index)
        if permutation.sites[word(index)].area >= 0:
            _settle(good, rows_of(scratch.areas), signed(permutation.sites[word(index)].area))
        index += 1


@helper
def _swap_places(
    good: Lanes, here: int, there: int, spin: int, other_spin: int, rows: int, places: Rows
) -> None:
    for four in range(0, rows, 4):
        mine, theirs = here + four, there + four
        a, b = places[mine + other_spin], places[mine + (other_spin + 1 & 3)]
        c, d = places[mine + (other_spin + 2 & 3)], places[mine + (other_spin + 3 & 3)]
        for side in range(4):
            places[mine + side] = choose(good, places[theirs + (side + spin & 3)], places[mine + side])
        places[theirs] = choose(good, a, places[theirs])
        places[theirs + 1] = choose(good, b, places[theirs + 1])
        places[theirs + 2] = choose(good, c, places[theirs + 2])
        places[theirs + 3] = choose(good, d, places[theirs + 3])
    a, b = places[here + SLOT], places[there + SLOT]
    c, d = places[here + PLACE_TURN], places[there + PLACE_TURN]
    places[here + SLOT], places[there + SLOT] = choose(good, b, a), choose(good, a, b)
    places[here + PLACE_TURN] = choose(good, d + spin, c)
    places[there + PLACE_TURN] = choose(good, c + other_spin, d)


@helper
def permute_tiles(
    rng: Word, systems: int, slots: Rows, grid: Record, walk: Record, permutation: Record, scratch: Record
) -> Word:
    """Needs the scratch as judging the maps has left it. Changes only the slots' tiles and turns."""
    _describe_cells(systems, slots, grid, walk, scratch)
    _find_places(slots, grid, walk, permutation, scratch)
    places, counts, bounds = rows_of(scratch.places), rows_of(scratch.counts), rows_of(scratch.bounds)
    totals = rows_of(scratch.totals)
    kept_totals = rows_of(scratch.kept_totals)
    system_count = rows_of(scratch.system_count)[0]
    most_houses, noise = bounds[5], rows_of(scratch.noise)[0]
    for row in range(4 * MAX_COUNTED_SYSTEMS):
        counts[row] = in_all(0)
    for kind in range(4):
        kept_totals[kind] = totals[kind]
    for index in range(permutation.tile_count):
        tile = permutation.tiles[index]
        for site in range(tile.sites[0], tile.sites[1]):
            rows_of(scratch.site_systems)[2 * site + _NOW] = in_all(0)
        _seat(tile, PLACE_ROWS * index, signed(0), systems, permutation, scratch)
        _settle_sites(in_all(FULL), tile, permutation, scratch)
    for figure in range(2 * systems):
        _settle(in_all(FULL), counts, figure)

    for swap in range(permutation.swap_count):
        rng, bits = draw(rng)
        index = permutation.swapping[swap]
        tile = permutation.tiles[index]
        other_index = word(tile.family[0]) + below(bits, word(tile.family[1] - tile.family[0] - 1))
        other_index += ONE * word(other_index >= index)
        other = permutation.tiles[other_index]
        here = PLACE_ROWS * signed(index)
        there = PLACE_ROWS * signed(other_index)
        spin, other_spin = signed(bits >> word(60)) & tile.spins, signed(bits >> word(62)) & tile.spins
        _seat(tile, there, spin, systems, permutation, scratch)
        _seat(other, here, other_spin, systems, permutation, scratch)

        # A random eighth of the lanes skips it, or chains that hold the same tiles would move alike.
        good = (system_count <= MAX_COUNTED_SYSTEMS) & (noise + signed(bits >> word(32)) & 7 != 0)
        if walk.box_count:
            boxed, other_boxed = grid.cells <= places[here + SLOT], grid.cells <= places[there + SLOT]
            for kind in range(4):
                gain = in_all(tile.totals[kind]) - other.totals[kind]
                totals[kind] = kept_totals[kind] + (gain & boxed) - (gain & other_boxed)
            good = judge_totals(good, walk, scratch) & (bounds[5] == most_houses)
            good &= other_boxed & tile.is_included | boxed & other.is_included == 0
        for system in range(systems):
            houses, drinks = counts[4 * system + _TRIED], counts[4 * system + 2 + _TRIED]
            fit = (
                (bounds[0] <= houses) & (houses <= bounds[1]) & (bounds[2] <= drinks) & (drinks <= bounds[3])
            )
            good &= fit | (system_count <= system)
        good = _has_room(
            _has_room(good, tile, most_houses, permutation, scratch), other, most_houses, permutation, scratch
        )

        _settle_sites(good, tile, permutation, scratch)
        _settle_sites(good, other, permutation, scratch)
        for figure in range(2 * systems):
            _settle(good, counts, figure)
        for kind in range(4):
            kept_totals[kind] = choose(good, totals[kind], kept_totals[kind])
        _swap_places(good, here, there, spin, other_spin, tile.place_rows, places)
    _take_places(slots, grid, walk, permutation, scratch)
    return rng
