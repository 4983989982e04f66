"""The table of options holds every surface to itself."""

import inspect
import json
from functools import cache
from typing import get_args

import numpy as np
import pytest

import fcm_maps
from fcm_maps import InputError
from fcm_maps.cli.group import cli as group
from fcm_maps.maps.batch import board_turns
from fcm_maps.problem.options import OPTIONS, TILE_CONDITIONS, Command, Surface, checked, options_of, saved
from fcm_maps.problem.problem import make_problem, meets

BOARD = "K3-C0-D2/G2-N0-M1/R3-F2-O1"
LAYOUT = "K3-C0-D2/G2-_-M1/R3-F2-_"
FUNCTIONS = {
    "generate": fcm_maps.generate,
    "best": fcm_maps.best,
    "count": fcm_maps.count,
    "repair": fcm_maps.repair,
    "series": fcm_maps.make_series,
    "deck": fcm_maps.make_deck,
    "stats": fcm_maps.deal_stats,
}
NEEDED = {"best": {"maximize": "drinks", "effort": 0.01}, "repair": {"board": BOARD}}
# For each option that decides the maps: a value as it is typed, which changes them.
EXAMPLES = {
    "players": "3",
    "preset": "connected",
    "ketchup": "true",
    "layout": "K3-C0-D2/G2-N0-M1/R3-F2-_",
    "include": "A",
    "exclude": "N",
    "only": "K,C,D,G,M,R,F,N,A,B",
    "among": "A,B,E@bottom=1..",
    "together": "M,A",
    "apart": "N,C,M",
    "fair": "70..130",
    "at": "8,7",
    "avoid": BOARD,
    "differ": "3",
    "seed": "2",
    "minimize": "houses",
    "maximize": "houses",
    "then_maximize": "drinks",
    "then_minimize": "drinks",
    "trade_off": "true",
    "effort": "2",
    "error": "50",
    "keep": "K,N",
    "turn_only": "true",
}
OWN = {"series": {"measure", "band"}, "deck": {"title"}}  # no part of a request for maps
FILES = {"rules", "tiles"}  # these have tests of their own


def keywords(function):
    """With their defaults. Those of an `Unpack` have none."""
    found = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            hint = parameter.annotation
            (typed,) = get_args(
                eval(hint, inspect.unwrap(function).__globals__) if isinstance(hint, str) else hint
            )
            found |= dict.fromkeys(typed.__annotations__, parameter.empty)
        elif parameter.default is not parameter.empty:
            found[name] = parameter.default
    return found


@pytest.mark.parametrize("command", FUNCTIONS)
def test_a_signature_has_the_options_and_defaults_of_the_table(command):
    found, options = keywords(FUNCTIONS[command]), options_of(command)
    assert found.keys() == options.keys() | OWN.get(command, set())
    for name, default in ((name, found[name]) for name in options):
        assert default is inspect.Parameter.empty or (default or None) == (options[name].default or None), (
            name
        )


@pytest.mark.parametrize("command", FUNCTIONS)
def test_the_command_line_has_the_flags_of_the_table(command):
    flags = {flag for parameter in group.get_command(None, command).params for flag in parameter.opts}
    assert {flag for option in options_of(command, "cli").values() for flag in option.flags} <= flags


def test_no_command_has_two_rows_of_one_name():
    for command in get_args(Command):
        for surface in get_args(Surface):
            rows = [each for each in OPTIONS if command in each.commands and surface in each.surfaces]
            assert len(rows) == len(options_of(command, surface))


@pytest.mark.parametrize(
    ("command", "name"), [(each, name) for each in FUNCTIONS for name in options_of(each)]
)
def test_nonsense_is_refused_for_every_option(command, name):
    with pytest.raises(InputError):
        FUNCTIONS[command](**{"players": 2, **NEEDED.get(command, {}), name: object()})


@pytest.mark.parametrize("command", FUNCTIONS)
def test_a_mistyped_option_is_named_with_the_likely_one(command):
    with pytest.raises(InputError, match=r"unknown option 'exclud'; did you mean exclude\?"):
        FUNCTIONS[command](**{"players": 2, **NEEDED.get(command, {}), "exclud": "A"})


def example(option):
    value = option.value.parse(EXAMPLES[option.name])
    return [value] if option.repeats else value


@pytest.mark.parametrize("command", FUNCTIONS)
def test_the_saved_form_is_json_and_reads_back(command):
    options = options_of(command, "saved")
    given = {name: example(option) for name, option in options.items() if name not in FILES}
    first = saved(command, checked(command, given, "saved"))
    assert first.keys() == given.keys()
    assert saved(command, checked(command, json.loads(json.dumps(first)), "saved")) == first


@pytest.mark.parametrize("name", TILE_CONDITIONS)
def test_a_condition_is_saved_as_the_option_that_gives_it(name):
    problem = make_problem(2, {name: EXAMPLES[name]})
    assert problem != make_problem(2, {})
    assert make_problem(2, json.loads(json.dumps(problem.saved_conditions()))) == problem


@cache
def outcome(command, name=None):
    """What a small request gives, with or without the option's example."""
    options = options_of(command)
    asked = {"layout": LAYOUT, "seed": 1, "count": None, "tries": 200, "deals": 500}
    asked = {key: value for key, value in asked.items() if key in options} | NEEDED.get(command, {})
    if command == "stats":  # it would look long for ranges that admit every tile to so small a layout
        asked |= {"layout": None, "players": 2}
    try:
        found = FUNCTIONS[command](**asked | ({name: example(options[name])} if name else {}))
        return repr(list(found) if command == "generate" else found)
    except fcm_maps.SearchEnded as ending:
        return f"{ending} after {ending.found}"


@pytest.mark.parametrize("command", ["generate", "count", "repair", "stats"])
@pytest.mark.parametrize("name", TILE_CONDITIONS)
def test_no_command_ignores_a_condition(command, name):
    assert outcome(command, name) != outcome(command)


@pytest.mark.parametrize(
    "name", sorted(options_of("generate", "saved").keys() - FILES - TILE_CONDITIONS.keys())
)
def test_generate_ignores_no_option_that_decides_the_maps(name):
    assert outcome("generate", name) != outcome("generate")


@pytest.mark.parametrize("name", TILE_CONDITIONS)
def test_a_condition_that_minds_turning_says_so(name):
    """Else a count would take the turnings that fail it for twins."""
    problem = make_problem(2, {"preset": "random", name: EXAMPLES[name]})
    maps = np.array([each.cells for each in fcm_maps.generate(2, 2000, preset="random", seed=1)], np.int16)
    verdicts = [
        meets(problem, becomes[maps[:, source]]) for source, becomes in board_turns(problem.tiles, 3, 3)
    ]
    assert problem.minds_turning or (np.array(verdicts) == verdicts[0]).all()
