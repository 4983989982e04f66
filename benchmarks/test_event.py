"""A tournament of three rounds and a final, from the command line."""

import pytest


def plan(players, same_map):
    """One box has Ketchup, and one has lost a tile."""
    boxes = ["ketchup = true", 'exclude = "K"', *[""] * (-(-players // 4) - 2)]
    return "\n".join(
        [
            f'seed = 1\npreset = "lively"\nsame_map = {str(same_map).lower()}',
            *(f"[[boxes]]\n{box}" for box in boxes),
            *[f"[[rounds]]\nplayers = {players}"] * 3,
            "[[rounds]]\ntables = [4]\nketchup = true\n",
        ]
    )


@pytest.mark.parametrize("same_map", [True, False])
def test_event(figure, today, tmp_path, quick, same_map):
    if quick and not same_map:
        pytest.skip("long")

    def seconds(name, players):
        path = tmp_path / f"{name}.toml"
        path.write_text(plan(players, same_map))
        return today.command_seconds("event", path)

    seconds("compiles", 22)
    one_map = min(today.command_seconds("generate", "-p", 4) for _ in range(2))
    small, large = seconds("small", 22), seconds("large", 220)
    name = "an event" if same_map else "an event with a map for each table"
    figure(f"{name}, 22 players, against one map", small / one_map, "x time")
    figure(f"{name}, 220 players against 22", large / small, "x time")
