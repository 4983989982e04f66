"""Judges the 64 maps of a block by the limits, with no branch that depends on a single map.

Each `judge_` function takes the mask of lanes that are still good, and returns those that pass it too.
"""

from typing import Any

from fcm_maps.kernels.bits import Record, signed, word
from fcm_maps.kernels.board.records import EAST, NORTH, OFF_BOARD, SOUTH, WEST
from fcm_maps.kernels.jit import helper
from fcm_maps.kernels.walk import records
from fcm_maps.kernels.walk.lanes import (
    Lanes,
    Rows,
    capped_sum,
    choose,
    in_all,
    lanes_of,
    least,
    most,
    ones,
    rows_of,
)

_NO_ROAD = records.FULL  # as the label of an edge
_NW, _NE, _SE, _SW = range(4)


@helper
def add_up_totals(slots: Rows, grid: Record, scratch: Record) -> None:
    houses = beer = soda = lemonade = in_all(0)
    for cell in range(grid.cells):
        at = scratch.first_row[cell] + records.TOTALS
        houses, beer = houses + slots[at], beer + slots[at + 1]
        soda, lemonade = soda + slots[at + 2], lemonade + slots[at + 3]
    totals = rows_of(scratch.totals)
    totals[0], totals[1], totals[2], totals[3] = houses, beer, soda, lemonade


@helper
def judge_totals(good: Lanes, walk: Record, scratch: Record) -> Lanes:
    """Those of the `good` lanes whose totals are in bounds. Also looks up the bounds that go by a total."""
    totals, bounds = rows_of(scratch.totals), rows_of(scratch.bounds)
    houses, drinks = totals[0], totals[1] + totals[2] + totals[3]
    totals[4] = drinks
    for kind in range(5):
        good &= (walk.totals[kind, 0] <= totals[kind]) & (totals[kind] <= walk.totals[kind, 1])
    for kind in range(3):
        total, low, high = drinks if kind == 1 else houses, in_all(0), in_all(0)
        value = walk.varying[kind, 0]
        while value < walk.varying[kind, 1]:
            ends, reached = walk.by_total[kind, word(value)], value <= total
            low, high = choose(reached, ends[0], low), choose(reached, ends[1], high)
            value += 1
        bounds[2 * kind], bounds[2 * kind + 1] = low, high
    return good


@helper
def judge_conditions(good: Lanes, slots: Rows, walk: Record, scratch: Record) -> Lanes:
    for index in range(walk.condition_count):
        condition, count = walk.conditions[index], in_all(0)
        for pair in range(condition.pair_count):
            first = slots[scratch.first_row[condition.pairs[pair, 0]] + walk.listed_row]
            second = slots[scratch.first_row[condition.pairs[pair, 1]] + walk.listed_row]
            count = capped_sum(count, least(first & second & 1 << index, 1))
        good &= (condition.limits[0] <= count) & (count <= condition.limits[1])
    return good


@helper
def _label_edges(slots: Rows, grid: Record, scratch: Record) -> None:
    """Gives the edges of each system one label. They are numbered as in `board/records.py`.

    It takes the cells in reading order, so a cell can join only two earlier roads: north and west.
    """
    labels, first_row, columns = rows_of(scratch.edge_labels), scratch.first_row, signed(grid.columns)
    for cell in range(grid.cells):
        at, beside = first_row[cell] + records.PIECE, grid.next_to[cell]
        north, east, south, west = slots[at + NORTH], slots[at + EAST], slots[at + SOUTH], slots[at + WEST]
        top = signed(grid.base[cell])
        left = top + columns
        right, bottom = left + 1, left + 1 + columns
        linked, first_column = north == west, beside[WEST] == OFF_BOARD
        from_west = choose(west, _NO_ROAD, left) if first_column else labels[left]
        from_north = choose(north, _NO_ROAD, top) if cell < columns else labels[top]
        if cell < columns:
            from_north = choose(linked, from_west, from_north)
        else:
            lost, from_west = from_west, choose(linked, from_north, from_west)
            for edge in range(0 if first_column else bottom):
                labels[edge] = choose(labels[edge] == lost, from_west, labels[edge])
        to_south = choose(south & slots[first_row[beside[SOUTH]] + records.PIECE + NORTH], _NO_ROAD, bottom)
        to_south = choose(south == north, from_north, choose(south == west, from_west, to_south))
        to_east = choose(east & slots[first_row[beside[EAST]] + records.PIECE + WEST], _NO_ROAD, right)
        to_east = choose(east == west, from_west, choose(east == south, to_south, to_east))
        labels[top], labels[left], labels[bottom] = from_north, from_west, to_south
        labels[right] = choose(east == north, from_north, to_east)


@helper
def _reach_across(slots: Rows, sites: Rows, grid: Record, walk: Record, scratch: Record) -> None:
    """Writes the sites on each side's road, whoever's road it is, by layer and cell."""
    first_row = scratch.first_row
    for layer in range(walk.layers):
        for cell in range(grid.cells):
            at = first_row[cell] + records.LAYERS + records.LAYER_ROWS * layer
            out = 4 * (layer * grid.cells + cell)
            for side in range(4):
                road = slots[first_row[grid.next_to[cell, side]] + records.ROAD_RIM + (side ^ 2)]
                touched = (road & slots[at + records.RIM + side] != 0) & slots[at + records.RIM_SITE + side]
                sites[out + side] = slots[at + records.ON_ROAD + side] | touched


@helper
def _count_routes(system: Lanes, slots: Rows, grid: Record, scratch: Record) -> Lanes:
    labels, columns, routes = rows_of(scratch.edge_labels), signed(grid.columns), in_all(0)
    for cell in range(grid.cells):
        at, top = scratch.first_row[cell] + records.PIECE, signed(grid.base[cell])
        north, east, south, west = slots[at + NORTH], slots[at + EAST], slots[at + SOUTH], slots[at + WEST]
        routes -= (labels[top] == system) & (north == east) + (north == south) + (north == west)
        routes -= (labels[top + columns] == system) & (west == east) + (west == south)
        routes -= (labels[top + columns + 1] == system) & (east == south)
    return routes


@helper
def judge_roads(
    good: Lanes,
    sizes: bool,
    slots: Rows,
    sites: Rows,
    grid: Record,
    walk: Record,
    scratch: Record,
) -> tuple[Lanes, int]:
    """Those of the `good` lanes whose road systems are in bounds, and how many systems it has noted.

    `sizes` adds the bounds on the medium ones.
    """
    _label_edges(slots, grid, scratch)
    _reach_across(slots, sites, grid, walk, scratch)
    labels, bounds, columns = rows_of(scratch.edge_labels), rows_of(scratch.bounds), signed(grid.columns)
    count = medium = floor = in_all(0)
    pending, noted = good, 0
    while True:  # takes each lane's systems in the order of their labels
        gap = _NO_ROAD - floor
        for edge in range(walk.edges):
            gap = least(gap, labels[edge] - floor)
        system = floor + gap
        floor = system + 1
        pending &= system != _NO_ROAD
        count -= pending
        good &= count <= walk.road_systems[1]
        pending &= good
        if not lanes_of(pending):
            break
        rows_of(scratch.systems)[noted] = system | pending ^ records.FULL
        noted = min(noted + 1, records.MAX_COUNTED_SYSTEMS)
        houses = both = in_all(0)
        for layer in range(walk.layers):
            for cell in range(grid.cells):
                at, top = 4 * (layer * grid.cells + cell), signed(grid.base[cell])
                left = top + columns
                on = (labels[top] == system) & sites[at + NORTH] | (labels[left] == system) & sites[at + WEST]
                on |= (labels[left + 1] == system) & sites[at + EAST]
                on |= (labels[left + 1 + columns] == system) & sites[at + SOUTH]
                houses += ones(on & records.HOUSE_BITS)
                both += ones(on)
        drinks = both - houses
        fit = (bounds[0] <= houses) & (houses <= bounds[1]) & (bounds[2] <= drinks) & (drinks <= bounds[3])
        good &= fit | pending ^ records.FULL
        if sizes:
            medium -= pending & (walk.mediums[0] <= _count_routes(system, slots, grid, scratch))
    if sizes:
        good &= (walk.medium_road_systems[0] <= medium) & (medium <= walk.medium_road_systems[1])
    rows_of(scratch.system_count)[0] = count
    return good & (walk.road_systems[0] <= count), noted


@helper
def _fewer(label: Lanes, enough: Lanes, first: Lanes, second: Lanes, joined: Lanes) -> Lanes:
    """The change in the number that have `enough`, where there is a label and two tallies are joined."""
    return (label != 0) & (enough <= first) + (enough <= second) - (enough <= joined)


@helper
def _sweep(
    tally: int,
    enough: Lanes,
    counting: bool,
    noting: bool,
    slots: Rows,
    grid: Record,
    walk: Record,
    scratch: Record,
) -> tuple[Lanes, Lanes, Lanes]:
    """Of the neighborhoods with a node: their number, their largest tally, and how many have `enough`.

    It is the Hoshen-Kopelman labelling: one sweep over the cells in reading order, which keeps labels only
    for the nodes from a cell's north-west corner to its south-east one, all that later cells can join.

    The last figure is only kept if `counting`. `tally` is the first of the four rows to add up.
    If `noting`, it leaves what gives each corner's label: the one that it had at first, and the merges.
    """
    labels, tallies, merges = rows_of(scratch.labels), rows_of(scratch.tallies), rows_of(scratch.merges)
    splits, below, first_row = rows_of(scratch.splits), rows_of(scratch.below), scratch.first_row
    count = largest = reaching = in_all(0)
    for node in range(walk.nodes):
        cells = walk.around[node]
        a, b = first_row[cells[0]] + _SE, first_row[cells[1]] + _SW
        c, d = first_row[cells[2]] + _NE, first_row[cells[3]] + _NW
        open_a, open_b = slots[a + records.CORNER], slots[b + records.CORNER]
        open_c, open_d = slots[c + records.CORNER], slots[d + records.CORNER]
        exists = (open_a | open_b | open_c | open_d) & 1 != 0
        # Two open corners that meet only at a point do not touch: the node has an upper and a lower half.
        split = (open_a ^ open_b) & (open_a ^ open_c) & (open_b ^ open_d) & 1 != 0
        lower = slots[c + tally] + slots[d + tally]
        upper, lower = slots[a + tally] + slots[b + tally] + (lower & (split ^ records.FULL)), lower & split
        labels[node], tallies[node], splits[node], below[node] = in_all(node + 1), upper, split, lower
        count, largest = count - exists - split, most(largest, most(upper, lower))
        if counting:
            reaching -= (exists & (enough <= upper)) + (split & (enough <= lower))

    columns, nw, row_end = signed(grid.columns), 0, signed(grid.columns)
    for cell in range(grid.cells):
        ne, sw, se = nw + 1, nw + columns + 1, nw + columns + 2
        labels[ne] = choose(splits[ne], ne + 1 + records.MAX_NODES, labels[ne])
        tallies[ne] = choose(splits[ne], below[ne], tallies[ne])
        at = first_row[cell] + records.CORNER
        at_nw, at_ne, at_se, at_sw = slots[at + _NW], slots[at + _NE], slots[at + _SE], slots[at + _SW]
        # Of the three corners that earlier cells have seen, at most one group is joined here. It keeps one
        # label and loses up to two. 0 is no label.
        kept = choose(at_nw, labels[nw], choose(at_ne, labels[ne], 0))
        tally_kept = choose(at_nw, tallies[nw], tallies[ne])
        lost, lost_too = choose(at_ne & (labels[ne] != kept), labels[ne], 0), labels[sw]
        lost_too = choose(at_sw & (lost_too != kept) & (lost_too != lost), lost_too, 0)
        pair = capped_sum(tally_kept, tallies[ne] & (lost != 0))
        joined = capped_sum(pair, tallies[sw] & (lost_too != 0))
        # The south-east corner is new, so it only takes the label of a corner that it is joined to.
        partner = choose(at_nw + at_nw, labels[nw], choose(at_ne + at_ne, labels[ne], labels[sw]))
        before = choose(at_nw + at_nw, tallies[nw], choose(at_ne + at_ne, tallies[ne], tallies[sw]))
        partner = choose(at_se, choose((partner == lost) | (partner == lost_too), kept, partner), 0)
        before = choose(partner == kept, joined, before)
        grown = capped_sum(before, tallies[se] & (partner != 0))
        count += (lost != 0) + (lost_too != 0) + (partner != 0)
        largest = most(largest, most(joined, grown))
        if counting:
            reaching += _fewer(lost, enough, tally_kept, tallies[ne], pair)
            reaching += _fewer(lost_too, enough, pair, tallies[sw], joined)
            reaching += _fewer(partner, enough, before, tallies[se], grown)
        labels[se], tallies[se] = choose(at_se, partner, labels[se]), choose(at_se, grown, tallies[se])
        if noting:
            places, at = rows_of(scratch.cell_places), records.PLACE_ROWS * cell + records.AREA
            places[at + _NW], places[at + _NE] = labels[nw], labels[ne]
            places[at + _SE], places[at + _SW] = labels[se], labels[sw]
            merges[3 * cell], merges[3 * cell + 1], merges[3 * cell + 2] = kept, lost, lost_too
        for node in range(ne, se if cell + columns < grid.cells else row_end + 1):
            label = choose((labels[node] == lost) | (labels[node] == lost_too), kept, labels[node])
            labels[node] = label
            tallies[node] = choose(label == partner, grown, choose(label == kept, joined, tallies[node]))
        nw += 1
        if nw == row_end:
            nw, row_end = nw + 1, row_end + columns + 1
    return count, largest, reaching


@helper
def _has_medium_corner(tally: int, medium: int, slots: Rows, grid: Record, scratch: Record) -> Any:
    """Whether in every lane some tile has a region that is medium all by itself."""
    largest = in_all(0)
    for cell in range(grid.cells):
        at = scratch.first_row[cell] + tally
        largest = most(largest, most(most(slots[at], slots[at + 1]), most(slots[at + 2], slots[at + 3])))
    return not lanes_of(largest <= max(medium, 1) - 1)


@helper
def judge_neighborhoods(
    good: Lanes, sizes: int, noting: bool, slots: Rows, grid: Record, walk: Record, scratch: Record
) -> Lanes:
    """Those of the `good` lanes whose neighborhoods are in bounds.

    `sizes` of 1 adds the bounds on those that are medium by spaces, and 2 by empty spaces as well.
    """
    bounds = rows_of(scratch.bounds)
    for kind in range(1 + sizes):
        tally = (records.HOUSES, records.SPACES, records.EMPTY)[kind]
        allowed, medium = walk.neighborhoods[kind], walk.mediums[kind]
        at_most_one_needed = (allowed[0] <= 1) & (allowed[1] == records.FULL)
        if (
            kind
            and at_most_one_needed
            and (not allowed[0] or _has_medium_corner(tally, medium, slots, grid, scratch))
        ):
            continue
        enough, counting = in_all(medium) if kind else bounds[4], walk.needs_houses | (kind > 0)
        count, largest, reaching = _sweep(tally, enough, counting, noting, slots, grid, walk, scratch)
        closed, fewest = in_all(0), in_all(records.FULL)
        for cell in range(grid.cells):
            at = scratch.first_row[cell]
            closed += slots[at + records.CLOSED + kind]
            largest = most(largest, slots[at + records.MOST_CLOSED])
            fewest = least(fewest, slots[at + records.FEWEST_CLOSED])
        if kind:
            count = reaching
        else:
            good &= largest <= bounds[5]
            if counting:
                good &= (reaching == count) & (enough <= fewest)
        good &= (allowed[0] <= count + closed) & (count + closed <= allowed[1])
    return good
