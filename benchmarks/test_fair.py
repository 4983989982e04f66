"""Searches that fairness steers."""

import time

import numpy as np
import pytest

from fcm_maps import best, generate, score_many
from fcm_maps.rules.measures import DRAFT, MEASURES

FAIR_COMMANDS = [
    "generate -p 4 --fair 95..105",
    "generate -p 6 --fair 85..115",
    "series -p 4 -n 10 --fair 90..110",
]


@pytest.mark.parametrize("command", FAIR_COMMANDS)
def test_a_narrow_band_against_one_plain_map(figure, today, quick, command):
    def seconds(words):
        today.command_seconds(*words.split(), "--seed", 0)  # compiles
        return np.median(
            [today.command_seconds(*words.split(), "--seed", s) for s in range(1, 3 if quick else 8)]
        )

    ratio = seconds(command) / seconds(" ".join(["generate", *command.split()[1:3]]))
    figure(f"{command} against one plain map", ratio, "x time")


def test_the_fairest_map_beats_the_fairest_of_many(figure, quick):
    maps = np.concatenate(list(generate(4, 50_000, seed=1).arrays()))
    sampled = score_many(maps, measures=["fairness"])["fairness"].max()
    start, seeds = time.process_time(), range(2 if quick else 10)
    found = [best(4, maximize="fairness", seed=seed)[0].value for seed in seeds]
    figure("best fairness, 4 players", (time.process_time() - start) / len(seeds), "CPU s")
    figure(f"best fairness, the worst of {len(seeds)} seeds", min(found), "of 100")
    figure("best fairness of 50,000 generated maps", sampled, "of 100")
    assert min(found) >= max(sampled, 95)


def seconds_a_draft(names):
    """Of scoring balanced four-player maps with these measures."""
    import time

    import numpy as np

    import fcm_maps

    maps, seconds = np.concatenate(list(fcm_maps.generate(4, 10_000, seed=1).arrays())), []
    for _ in range(4):
        start = time.process_time()
        fcm_maps.score_many(maps, measures=names)
        seconds.append((time.process_time() - start) / len(maps))
    return min(seconds)


def test_one_draft_serves_all_its_measures(figure, today, release):
    six = [measure.name for measure in MEASURES if measure.kernel[0] == DRAFT.function]
    then, now = (version.call(seconds_a_draft, ["fairness"]) for version in (release, today))
    figure("fairness of one map, 4 players", 1e6 * now, "µs")
    figure("fairness a second against the release", then / now, "x")
    figure(
        "six measures of the draft against fairness alone", today.call(seconds_a_draft, six) / now, "x time"
    )
