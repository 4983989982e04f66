import json
import math
import threading
import tomllib
import tracemalloc
from collections import Counter, defaultdict
from pathlib import Path
from xml.etree import ElementTree

import pytest

import fcm_maps
from fcm_maps.core.stop import Stop
from fcm_maps.problem.problem import make_problem
from fcm_maps.rules.measures import MEASURES
from fcm_maps.search.dealing import Dealer
from fcm_maps.studies.stats.ranges import Distribution, admitting_every_tile, ideal_rules
from fcm_maps.studies.stats.study import Tally, deal_stats
from tests.support import play_reference, reference

KETCHUP = reference.ROOT / "engine/rules/data/ketchup.toml"
TILES = Path(__file__).parent.parent / "data/tiles-format-1.toml"
REMAKE = "stats --all-players --ketchup --seed 1 -o engine/rules/data/ketchup.toml"


def tallied(problem, seed, *steps):
    tally = Tally(problem, seed)
    for deals in steps:
        list(tally.deal(deals, Stop()))
    return tally.stats()


@pytest.mark.parametrize(
    ("players", "options"),
    [
        (3, {}),
        (5, {"ketchup": True, "include": "Z", "exclude": "A"}),
        (2, {"layout": "K-_-./_-Mall1-_", "tiles": TILES}),
        (2, {"layout": "_", "tiles": TILES}),  # with no road, no house or no drink
    ],
)
def test_every_count_agrees_with_the_reference(players, options):
    problem, published = make_problem(players, options), reference.published(players)
    grids = reference.GRIDS | reference.read_grids(TILES.read_text())
    expected, broken, balanced = defaultdict(Counter), Counter(), 0
    boards = list(map(problem.map_of, Dealer(problem, 5).deal(60).tolist()))
    for board in boards:
        measured = reference.measure(str(board), grids)
        for name, values in reference.rule_values(measured, published["sizes"], reference.LATER).items():
            expected[name].update(map(math.ceil, values))
            expected[f"max_{name}"].update([math.ceil(max(values))] if values else [])
        expected["spaces_per_neighborhood"].update(hood[0] for hood in measured["neighborhoods"])
        expected["empty_per_neighborhood"].update(hood[1] for hood in measured["neighborhoods"])
        expected["routes_per_road_system"].update(system[0] for system in measured["road_systems"])
        violations = reference.violations(measured, published["rules"], published["sizes"])
        broken.update(list(violations))
        balanced += not violations

    stats = tallied(make_problem(players, {**options, "rules": fcm_maps.rules_for(players)}), 5, 60)
    assert len(stats.measures) == len(MEASURES) + 6
    of_the_draft = ["fairness", *play_reference.DRAFT_MEASURES]  # the tests of play judge these
    for board in boards:
        for name, value in fcm_maps.score(board, players, measures=of_the_draft).measures.items():
            expected[name].update([] if value is None else [value])
    for name, measure in stats.measures.items():
        assert list(measure.counts.items()) == sorted(expected[name].items()), name
    assert stats.holds == {name: 60 - broken[name] for name in stats.holds}
    assert (stats.deals, stats.balanced) == (60, balanced)


def test_counts_run_on_from_block_to_block():
    assert tallied(make_problem(3, {}), 5, 64, 128, 200) == tallied(make_problem(3, {}), 5, 200)


def test_a_costly_measure_is_sampled_unless_it_is_bound_or_asked_for():
    def deals(name, **options):
        stats = deal_stats(2, 10_000, seed=1, preset="random", **options)
        return stats.measures[name].total, stats.to_dict()["measures"][name]["deals"]

    counted, stated = deals("fairness")
    assert 0.99 * stated < counted <= stated < 10_000
    assert (
        deals("fairness", measures="fairness")[1]
        == deals("fairness", rules={"fairness": "50.."})[1]
        == 10_000
    )
    assert deals("radio_reach") == (10_000, 10_000)


def test_conditions_on_tiles_choose_the_deals():
    assert deal_stats(2, 300, preset="random", among="X,Y=2").measures["apartments"].counts == {2: 300}
    with pytest.raises(fcm_maps.LimitReached, match="met the conditions on tiles"):
        deal_stats(2, 10, layout="A0-_-B0", together="A,B")


@pytest.mark.parametrize("deals", [20, 20_000])  # from a search, and from the deals
def test_each_tiles_share_of_the_balanced_maps(deals):
    layout, rules = "K3-C0-D2/G2-N0-M1/R3-F-_", {"road_systems": "2..", "drinks": "5.."}
    fitting = [
        code
        for code in reference.completions(layout)
        if not reference.violations(reference.measure(code), rules, reference.published(2)["sizes"])
    ]
    stats = deal_stats(2, deals, seed=1, layout=layout, preset="random", rules=rules)
    shares = {tile: 100 * sum(tile in code for code in fitting) / len(fitting) for tile in reference.BASE}
    assert stats.tiles == pytest.approx(shares, abs=0.01 if deals == 20 else 1.5)
    assert stats.shut_out == tuple(tile for tile, share in shares.items() if not share) != ()


def test_a_tile_that_is_shut_out_gets_a_warning(cli):
    result = cli("stats", "-p", 2, "-n", 1000, "--ketchup", "--rule", "drinks_per_road_system=..2")
    assert result.stderr.splitlines()[1:] == [
        "warning: the rules in force shut tile U out of every 2-player map"
    ]
    assert "U     0%" in result.stdout


@pytest.mark.parametrize("conditions", [{}, {"apart": "A,B,C,D,E,F"}])
def test_where_few_deals_meet_the_rules_the_maps_are_counted(conditions):
    few, many = deal_stats(2, 100, seed=1, **conditions), tallied(make_problem(2, conditions), 1, 150_000)
    assert (few.estimated, many.estimated) == (True, False)
    assert few.one_in == pytest.approx(many.one_in, rel=0.4)


def test_rules_that_no_map_meets_are_reported_so(cli):
    assert "No such map exists." in cli("stats", "-p", 5, "-n", 100, "--rule", "houses=3").stdout


def test_deals_are_uniform_over_a_layout():
    layout, deals = "A0-_/G-C", 50_000
    exact = Counter(len(reference.measure(code)["road_systems"]) for code in reference.completions(layout))
    dealt = deal_stats(2, deals, seed=1, layout=layout).measures["road_systems"].counts
    assert set(dealt) == set(exact)
    for value, count in exact.items():
        expected = deals * count / exact.total()
        assert abs(dealt[value] - expected) < 4 * expected**0.5


def test_percentiles():
    measure = Distribution({1: 1, 2: 1, 5: 1, 9: 1})
    assert (measure.quartiles, measure.percentile(76), measure.mean) == ((1, 2, 5), 9, 4.25)
    assert (Distribution({}).quartiles, Distribution({}).mean) == ((None, None, None), None)


@pytest.mark.parametrize(("players", "one_in"), [(2, 840), (3, 1600), (4, 14_000), (5, 760)])
def test_the_base_game_comes_close_to_the_article(players, one_in):
    stats, published = deal_stats(players, 200_000, seed=1), fcm_maps.rules_for(players)
    expected = stats.deals / one_in
    assert abs(stats.balanced - expected) < 4 * expected**0.5
    for rule, limits in published.binding():
        ideal = stats.ideal[rule.name]
        for ours, theirs in ((ideal.low, limits.low), (ideal.high, limits.high)):
            assert (ours is None) == (theirs is None)
            assert theirs in (None, 99) or abs(ours - theirs) <= (6 if rule.share else 1), rule.name
    assert stats.ideal["houses"] == published["houses"]
    assert stats.ideal["drinks_of_each_type"] == published["drinks_of_each_type"]


@pytest.mark.slow
def test_the_ketchup_ranges_are_what_the_documented_command_writes(cli, tmp_path):
    assert REMAKE in (reference.ROOT / "docs/stats.md").read_text(encoding="utf-8")
    result = cli(*REMAKE.split()[:-1], tmp_path / "ketchup.toml")
    assert result.exit_code == 0
    assert "warning" not in result.stderr
    for players in reference.BOARDS:
        written = fcm_maps.rules_for(players, rules=tmp_path / "ketchup.toml")
        assert written == fcm_maps.rules_for(players, ketchup=True), f"run fcm-maps {REMAKE}"


@pytest.mark.parametrize("players", [2, 3, 4, 5, 6])
def test_the_ketchup_ranges_admit_every_tile(players):
    shipped = tomllib.loads(KETCHUP.read_text())["players"][str(players)]
    codes = list(map(str, fcm_maps.generate(players, 2000, seed=1, ketchup=True)))
    for code in {next(code for code in codes if tile in code) for tile in reference.OFFICIAL[:-1]}:
        assert not reference.violations(reference.measure(code), shipped["rules"], shipped["sizes"])


def test_derived_ranges_widen_no_further_than_a_tile_needs():
    stats = deal_stats(2, 50_000, seed=1, ketchup=True, preset="random")
    by_percentiles = ideal_rules(2, stats.measures)
    assert str(by_percentiles["drinks_per_road_system"]) == "..2"  # tile U has three on one road
    assert stats.ideal == by_percentiles.with_ranges({"drinks_per_road_system": "..3"})


@pytest.mark.parametrize("layout", ["A0", "X0", "Pond0", ".", "A0-B0/O0-R0"])
def test_sizes_stay_valid_when_every_deal_is_alike(layout, tmp_path):
    stats = deal_stats(2, 10, layout=layout, tiles=TILES)
    (tmp_path / "ideal.toml").write_text(stats.rules_file())
    assert fcm_maps.rules_for(2, rules=tmp_path / "ideal.toml") == stats.ideal
    broken = fcm_maps.score(layout, 2, rules=stats.ideal, tiles=TILES).violations
    assert not [violation for violation in broken if violation.rule.startswith("medium")]


def test_memory_does_not_grow_with_the_deals():
    def peak(deals):
        tracemalloc.start()
        deal_stats(2, deals, seed=1)
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)
    assert peak(200_000) < 1.1 * peak(10_000)


def test_the_seed_decides_the_deals():
    first = deal_stats(2, 500)
    assert deal_stats(2, 500, seed=first.seed) == first
    assert deal_stats(2, 500, seed=first.seed + 1).measures != first.measures


def test_a_time_limit_and_a_cancel_end_the_work():
    cancel = threading.Event()
    cancel.set()
    with pytest.raises(fcm_maps.Cancelled):
        deal_stats(2, 10**12, cancel=cancel)
    with pytest.raises(fcm_maps.LimitReached):
        deal_stats(2, 10**12, time_limit=0.01)


def test_the_command_shows_histograms_and_how_often_rules_hold(cli):
    arguments = "stats", "-p", 2, "-n", 5000, "--seed", 3, "--preset", "random", "--rule", "houses=..4"
    stats = deal_stats(2, 5000, seed=3, preset="random", rules={"houses": "..4"})
    assert json.loads(cli(*arguments, "--format", "json").stdout) == stats.to_dict()
    assert stats.to_dict()["rules"]["houses"] == {"range": "..4", "holds": stats.balanced, "ideal": "4..6"}
    lines = [" ".join(line.split()) for line in cli(*arguments).stdout.splitlines()]
    assert f"houses 4, 5, 6 ..4 {stats.balanced / 5000:.1%} 4..6" in lines
    assert f"5 {stats.measures['houses'].counts[5] / 5000:.1%} {'#' * 40}" in lines
    blocks = [block.splitlines() for block in "\n".join(lines).split("\n\n") if "quartiles " in block][:-1]
    assert len(blocks) == len(MEASURES) + 3
    for block in blocks:
        percents = [float(line.split()[1].strip("<>%")) for line in block[2:]]
        assert sum(percents) == pytest.approx(100, abs=1), block[0]


def test_the_written_rules_make_maps(cli, tmp_path):
    path = tmp_path / "ideal.toml"
    result = cli("stats", "-p", 2, "-n", 5000, "--exclude", "A,B", "-o", path)
    assert (result.exit_code, result.stderr.split()[0]) == (0, "seed:")
    assert "warning" not in result.stderr
    assert "quartiles" in result.stdout
    written = tomllib.loads(path.read_text())["players"]["2"]
    code = cli("generate", "-p", 2, "--rules", path, "--exclude", "A,B", "--seed", 1).stdout.strip()
    assert not reference.violations(reference.measure(code), written["rules"], written["sizes"])


def test_ranges_that_would_conflict_are_widened():
    # The only deal there is has one neighborhood above the third quartile of its own.
    code = "S1-M3-O0/H3-C0-E3/N3-I3-D0"
    stats = deal_stats(deals=100, layout=code)
    assert not fcm_maps.score(code, rules=ideal_rules(2, stats.measures)).balanced
    assert fcm_maps.score(code, rules=stats.ideal).balanced


def test_the_command_draws_histograms(cli, tmp_path):
    for name in ("a.svg", "a.PNG", "a.html"):
        assert cli("stats", "-p", 2, "-n", 2000, "-o", tmp_path / name).exit_code == 0
    assert "houses_per_road_system" in "".join(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    assert (tmp_path / "a.PNG").read_bytes().startswith(b"\x89PNG")
    page = (tmp_path / "a.html").read_text(encoding="utf-8")
    assert page.lower().startswith("<!doctype html>")
    assert "<svg" in page


def test_a_time_limit_writes_what_was_dealt(cli):
    deal_stats(2, 1)
    result = cli("stats", "-p", 2, "-n", "1e12", "--time-limit", 0.5, "--format", "json")
    assert result.exit_code == 4
    assert f"after {json.loads(result.stdout)['deals']:,} deals" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "give the player count"),
        ("-p 2 -n 0", "the number of deals must be a whole number from 1"),
        ("-p 5 --exclude A", "only 19 tiles to deal into 20 free cells"),
        ("-p 2 --from _ --include A,B", "2 included tiles do not fit"),
        ("-p 2 --all-players", "--all-players goes with neither"),
    ],
)
def test_bad_input_gets_one_line_and_spoils_no_file(cli, tmp_path, arguments, message):
    (tmp_path / "old.toml").write_text("old")
    result = cli("stats", *arguments.split(), "-o", tmp_path / "old.toml")
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
    assert (tmp_path / "old.toml").read_text() == "old"


def test_a_users_function_is_one_more_rule():
    plain = deal_stats(2, 3000, seed=1, preset="random", rules={"drinks": "6.."})
    both = deal_stats(2, 3000, seed=1, preset="random", rules={"drinks": "6..", "houses": "..4"})
    own = deal_stats(
        2,
        3000,
        seed=1,
        preset="random",
        rules={"drinks": "6.."},
        where=lambda board: fcm_maps.score(board).houses <= 4,
    )
    assert 500 < own.balanced == both.balanced < plain.balanced
    assert (own.one_in, own.tiles, own.measures) == (both.one_in, both.tiles, plain.measures)


def test_a_function_that_nothing_passes_proves_nothing():
    stats = deal_stats(2, 1000, seed=1, layout="K3-C0-D2/G2-N0-M1/R3-_-_", where=lambda _: False)
    assert (stats.balanced, stats.tiles, stats.shut_out) == (0, {}, ())


def test_widening_the_ideal_ranges_looks_at_the_cancel():
    tally, cancel = Tally(make_problem(2, {}), 1), threading.Event()
    list(tally.deal(1000, Stop()))
    cancel.set()
    with pytest.raises(fcm_maps.Cancelled):
        admitting_every_tile(tally.problem, tally.stats().ideal, 1, Stop(None, cancel))
