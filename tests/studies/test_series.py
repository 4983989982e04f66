import itertools
import re
import threading
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import fcm_maps
from fcm_maps import Range
from fcm_maps.rules.measures import MEASURES
from fcm_maps.studies.series.parts import moving_band, read_waypoints
from fcm_maps.studies.series.series import make_series
from tests.support import reference


def value(measure, code):
    name = {"room": "house_sites", "reach": "cart_links"}.get(measure, measure)
    return reference.rule_values(reference.measure(code), reference.published(2)["sizes"], [name])[name][0]


def values_of(measure, maps):
    name = {"room": "house_sites", "reach": "cart_links"}.get(measure, measure)
    return fcm_maps.score_many(maps, measures=name)[name].astype(int)


def sums(series):
    return np.array([entry.sum for entry in series.entries])


def free_draws(players, count):
    return np.concatenate(list(fcm_maps.generate(players, count, seed=99).arrays()))


@pytest.mark.parametrize("measure", [each.name for each in MEASURES if each.per is None])
def test_every_measure_of_the_whole_map_can_be_evened_out(measure):
    series = make_series(2, 3, measure=measure, seed=1)
    scores = [fcm_maps.score(board, measures=measure).measures[measure] for board in series.maps]
    assert (series.measure, [entry.value for entry in series.entries]) == (measure, scores)


@pytest.mark.parametrize(("players", "measure"), [(2, "houses"), (3, "drinks"), (4, "room"), (5, "reach")])
def test_a_series_follows_the_anchor_method(players, measure):
    series = make_series(players, 20, measure=measure, band=0.5, seed=1)
    typical = values_of(measure, free_draws(players, 4000))
    assert abs(series.typical - typical.mean()) < 0.2 * typical.std()
    total = 0
    for entry in series.entries:
        assert reference.is_balanced(str(entry.map), players)
        assert entry.weight == pytest.approx(value(measure, str(entry.map)) - series.typical)
        assert entry.pulled == (abs(total) > 0.5)
        assert not entry.pulled or entry.weight * total < 0
        total = round(total + entry.weight, 2)
        assert entry.sum == total
    assert {entry.pulled for entry in series.entries} == {True, False}
    assert len({reference.identity(str(board)) for board in series.maps}) == 20


@pytest.mark.parametrize(("measure", "band"), [("houses", 0.5), ("drinks", 0.5), ("room", 3), ("reach", 1)])
def test_a_narrow_band_keeps_the_sum_far_closer_than_free_draws(measure, band):
    anchored = [make_series(4, 60, measure=measure, band=band, seed=seed) for seed in range(3)]
    values = values_of(measure, free_draws(4, 6000))
    free = (values - values.mean()).reshape(100, 60).cumsum(axis=1)
    assert 3 * np.mean([sums(series) ** 2 for series in anchored]) ** 0.5 < np.mean(free**2) ** 0.5


def test_the_sum_follows_a_moving_band():
    series = make_series(4, 41, band=["-5..5", "145..155", (-5, 5)], seed=1)
    middles = [150 - 7.5 * abs(number - 20) for number in range(41)]
    assert [entry.band for entry in series.entries] == [(middle - 5, middle + 5) for middle in middles]
    assert np.abs(sums(series) - middles).mean() < 8
    weights = [entry.weight for entry in series.entries]
    assert np.mean(weights[:21]) > 5 > -5 > np.mean(weights[21:])


@pytest.mark.parametrize("seed", range(4))
def test_a_free_map_does_not_leave_a_moving_band_out_of_reach(seed):
    series = make_series(3, 13, measure="drinks", band=["0..1", "3..4", "-1..0"], seed=seed)
    pulled = [entry for entry in series.entries if entry.pulled]
    assert 0 < len(pulled) < len(series.entries)
    assert all(entry.band.holds(entry.sum) for entry in pulled)


def test_a_far_band_is_reached_by_pulling():
    series = make_series(4, 12, measure="houses", band="4..5", seed=1)
    assert [entry.value for entry in series.entries[:8]] == [9] * 8
    assert sums(series).max() >= 4


def test_maps_share_few_placements_and_use_tiles_evenly():
    def sharing(maps):
        """Of each pair, with the second board either way up."""
        pairs = ((one, other.turned(way)) for one, other in itertools.combinations(maps, 2) for way in (0, 2))
        return [sum(a == b for a, b in zip(one.cells, other.cells, strict=True)) for one, other in pairs]

    def unevenness(maps):
        return np.std(list(Counter(cell // 4 for board in maps for cell in board.cells).values()))

    series, free = make_series(3, 20, seed=1).maps, list(fcm_maps.generate(3, 20, seed=1))
    assert max(sharing(series)) <= 1
    assert 2 * sum(sharing(series)) < sum(sharing(free))
    assert 2 * unevenness(series) < unevenness(free)


@pytest.mark.parametrize(
    ("players", "measure", "band", "message"),
    [
        (
            5,
            "houses",
            "1..2",
            "have 11 houses, and typical is 11, so the sum stays at 0; choose another measure",
        ),
        (4, "houses", "20..30", r"band 20..30 at map 10 .* have 8..9 houses, .* at most \+[45]"),
        (4, "houses", "-30..-20", r"at least -[45]"),
        (4, "room", [1, "500..510", 1], "at map 2 is out of reach"),
    ],
)
def test_an_unreachable_band_says_why(players, measure, band, message):
    with pytest.raises(fcm_maps.InputError, match=message):
        make_series(players, measure=measure, band=band, seed=1)


def test_the_overlap_allows_for_turned_boards():
    series = make_series(2, 2, seed=1)
    first = "K3-C0-D2/G2-N0-M1/R3-F2-O1"
    second = reference.turn_code("K3-C0-A0/B0-E0-H0/I0-J0-L0")  # upright, it shares no placement
    pair = replace(series, maps=tuple(map(fcm_maps.Map.parse, (first, second))))
    assert "Most placements that two maps share: 2." in str(pair)


def test_a_measure_that_never_varies_suits_a_band_around_zero():
    assert sums(make_series(5, 3, measure="houses", seed=1)).tolist() == [0, 0, 0]


def test_the_seed_decides_the_series_and_extending_continues_it():
    series = make_series(2, 12, band=2)
    assert make_series(2, 5, band=2, seed=series.seed).extend(7) == series
    assert make_series(2, 12, band=2, seed=series.seed + 1).maps != series.maps


def test_a_small_set_of_maps_is_used_up_without_repeats():
    layout = "A-B0/C0-D"
    series = make_series(2, 10, preset="random", layout=layout, band=100, seed=1).extend(6, band=50)
    assert sorted(map(str, series.maps)) == sorted(reference.completions(layout))
    assert [entry.band.high for entry in series.entries] == [100] * 10 + [50] * 6
    with pytest.raises(fcm_maps.NotEnoughMaps, match="no series of 17: only 16"):
        series.extend(1)


def test_rules_that_no_map_meets_are_explained():
    with pytest.raises(fcm_maps.NotEnoughMaps) as caught:
        make_series(5, preset="random", rules={"houses": 3})
    assert "houses" in str(caught.value.conflict)


def test_a_time_limit_and_a_cancel_end_the_work():
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(fcm_maps.Cancelled):
        make_series(2, cancel=cancel)
    with pytest.raises(fcm_maps.LimitReached):
        make_series(2, 1, seed=1).extend(5, time_limit=1e-9)


@pytest.mark.parametrize(
    "source", ["-2..2", " -2 .. +2.0", "−2…2", "2", "±2", 2, np.float32(2), (-2, 2), ["2"]]
)
def test_bands_are_read(source):
    assert moving_band(read_waypoints(source), 2) == ((-2, 2), (-2, 2))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"band": "wide"}, "'wide' is not a band"),
        ({"band": "1.."}, "'1..' is not a band"),
        ({"band": True}, "True is not a band"),
        ({"band": "3..1"}, "is empty"),
        ({"band": -1}, "is empty"),
        ({"band": float("nan")}, "must lie within"),
        ({"band": ["1", "2", "3"], "count": 2}, "3 bands are more than one for each of the 2 maps"),
        ({"measure": "rooms"}, "did you mean room?"),
        ({"measure": "houses_per_neighborhood"}, "needs a measure of the whole map"),
        ({"count": 1001}, "from 1 to 1,000"),
        ({"seed": -1}, "the seed"),
        ({"colour": 1}, "unknown option 'colour'"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(fcm_maps.InputError, match=re.escape(message)):
        make_series(2, **options)


def test_the_chart_puts_each_sum_inside_or_outside_its_band():
    series = make_series(2, 30, band=["3", "40..50"], seed=1)
    header, *lines = str(series).splitlines()[3:]
    assert [line.split()[1] for line in lines[31:61]] == list(map(str, series.maps))
    for entry, line in zip(series.entries, lines, strict=False):
        plot = line[header.index("*") :]
        mark, first, last = plot.index("*"), plot.index("-"), plot.rindex("-")
        assert f"{entry.sum:+.2f}" in line
        if entry.band.holds(entry.sum):
            assert first - 2 <= mark <= last + 2  # the mark and the zero line may each hide a dash
        else:
            assert mark < first if entry.sum < entry.band.low else mark > last


@pytest.mark.parametrize(
    ("typed", "band"),
    [("-5 to 5", (-5, 5)), ("1 - 15", (1, 15)), ("−9 – −2", (-9, -2)), (Range(0, 9), (0, 9))],
)
def test_a_band_is_read_as_people_type_ranges(typed, band):
    assert read_waypoints(typed) == (band,)
