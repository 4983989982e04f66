import numpy as np
import pytest

import fcm_maps
from fcm_maps.rules.presets import THEMES, preset_remark
from tests.support import reference

POOLS = [(players, False) for players in (2, 3, 4, 5)] + [(players, True) for players in (2, 3, 4, 5, 6)]
RECIPE = "stats --all-players --theme rich --seed 1 -o engine/rules/data/rich.toml"


def sample(players, ketchup, preset, count):
    blocks = fcm_maps.generate(players, count, seed=1, preset=preset, ketchup=ketchup).arrays()
    return fcm_maps.score_many(np.concatenate(list(blocks)), measures="all", ketchup=ketchup)


@pytest.mark.slow
@pytest.mark.parametrize(("players", "ketchup"), POOLS)
def test_each_theme_gives_maps_that_deserve_its_name(players, ketchup):
    plain = sample(players, ketchup, "balanced", 500)
    rich, scarce, islands, quiet = (sample(players, ketchup, theme, 20) for theme in THEMES)
    if (players, ketchup) != (5, False):
        assert (rich.houses + rich.drinks).min() > (plain.houses + plain.drinks).mean()
        assert (scarce.houses + scarce.drinks).max() < (plain.houses + plain.drinks).mean()
    assert islands.road_systems.min() > np.percentile(plain.road_systems, 90)
    assert quiet.balanced.all()
    assert not quiet.houses_without_drinks.any()
    assert quiet.radio_reach.mean() < plain.radio_reach.mean()
    assert quiet.airplane_reach.mean() < plain.airplane_reach.mean()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("theme", "players", "ketchup"),
    [("rich", 2, True), ("scarce", 3, False), ("islands", 4, False), ("quiet", 4, False)],
)
def test_the_recipe_gives_the_shipped_theme(cli, tmp_path, theme, players, ketchup):
    assert RECIPE in (reference.ROOT / "docs/stats.md").read_text(encoding="utf-8")
    path = tmp_path / "theme.toml"
    result = cli("stats", "-p", players, *["--ketchup"] * ketchup, "--theme", theme, "--seed", 1, "-o", path)
    assert result.exit_code == 0
    derived = fcm_maps.rules_for(players, ketchup=ketchup, rules=path)
    assert derived == fcm_maps.rules_for(players, ketchup=ketchup, preset=theme)


def test_a_theme_can_be_derived_for_another_pool():
    rules = fcm_maps.deal_stats(2, 10, seed=1, preset="random", exclude="M,P,S,E").theme("rich")
    assert rules["houses"].low + rules["drinks"].low == 9  # each of the nine tiles has one or the other


def test_only_five_players_with_the_base_tiles_have_no_choice():
    remarks = {
        (theme, players, ketchup)
        for theme in THEMES
        for players, ketchup in POOLS
        if preset_remark(players, {"preset": theme, "ketchup": ketchup})
    }
    assert remarks == {("rich", 5, False), ("scarce", 5, False)}


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [("--format json", 2, "writes a rules file"), ("--time-limit 1e-9", 4, "time limit")],
)
def test_a_theme_that_is_not_derived_writes_nothing(cli, arguments, code, message):
    result = cli("stats", "-p", 2, "--theme", "rich", *arguments.split())
    assert (result.exit_code, result.stdout) == (code, "")
    assert message in result.stderr
