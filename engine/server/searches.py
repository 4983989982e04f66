"""The routes that search for maps. They block, so they run in a worker pool."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

import fcm_maps
from fcm_maps.core.endings import LimitReached, NotEnoughMaps, SearchEnded
from fcm_maps.core.stop import CancelEvent
from fcm_maps.formats.extras import Extras, Fields, stated_by
from fcm_maps.maps.map import Map
from fcm_maps.problem.request import make_problem
from fcm_maps.rules.measures import find_measures
from fcm_maps.rules.presets import RuleOptions
from fcm_maps.search import repair as repairing
from fcm_maps.search.best import best_for
from fcm_maps.search.counting import Count
from fcm_maps.search.generate import MapStream
from fcm_maps.search.goals import read_goal
from fcm_maps.search.request import Request, make_request
from fcm_maps.server import requests, responses
from fcm_maps.server.operations import scores_of
from fcm_maps.server.settings import Settings


def _keywords(settings: Settings, asked: requests.Finding, cancel: CancelEvent) -> dict[str, Any]:
    return {
        **asked.given("seed", "engine", "fair", "differ", "time_limit"),
        "at": asked.at or None,
        "avoid": list(map(settings.map_of, asked.avoid)),  # the library may read text as a path
        "threads": 1,  # the requests share the cores
        "cancel": cancel,
    }


def _answer(
    asked: requests.Finding,
    search: MapStream | Request,
    boards: Sequence[Map],
    ending: SearchEnded | None,
    fields: Fields,
) -> responses.Generated:
    if ending and not boards:
        raise ending
    problem, measures = search.problem, find_measures(asked.measures)
    stated = stated_by(cast(RuleOptions, asked.given("ketchup", "preset")))
    extras = Extras(None, stated, measures, bool(asked.fair), tuple(asked.at or ()), tuple(fields))
    maps = np.array([board.cells for board in boards], np.int16)
    scores = scores_of(maps, problem.layout.columns, problem.tiles, problem.rules, extras, fields)
    proved = isinstance(ending, NotEnoughMaps)
    shortfall = responses.Shortfall("no_more_exist" if proved else "limit_reached", str(ending))
    return responses.Generated(search.seed, scores, shortfall if ending else None)


def generate(settings: Settings, asked: requests.GenerateRequest, cancel: CancelEvent) -> responses.Generated:
    """Distinct maps that meet the rules. If only some are found, `shortfall` says why."""
    keywords = {**_keywords(settings, asked, cancel), **settings.dealing(asked, asked.layout)}
    found: list[Map] = []
    with fcm_maps.generate(asked.players, asked.count, **keywords) as stream:
        try:
            found.extend(stream)
        except (NotEnoughMaps, LimitReached) as ending:
            return _answer(asked, stream, found, ending, {})
    return _answer(asked, stream, found, None, {})


def best(settings: Settings, asked: requests.BestRequest, cancel: CancelEvent) -> responses.Generated:
    """The maps that meet the rules and go furthest in a measure, best first, each with `value` and `proved`.

    `effort` decides how long it searches; `time_limit` only cuts that short.
    """
    problem = make_problem(asked.players, settings.dealing(asked, asked.layout))
    request, ending = make_request(problem, **_keywords(settings, asked, cancel)), None
    try:
        found = best_for(request, read_goal(asked.maximize, asked.minimize), asked.count, asked.effort, False)
    except (NotEnoughMaps, LimitReached) as error:
        found, ending = error.best or (), error
    fields: Fields = {"value": [each.value for each in found], "proved": [each.proved for each in found]}
    return _answer(asked, request, [each.map for each in found], ending, fields)


def count(settings: Settings, asked: requests.CountRequest, cancel: CancelEvent) -> Count:
    """How many distinct maps meet the rules, with a 95% interval. At the time limit that may be wider."""
    given = asked.given("players", "seed", "fair", "error", "time_limit")
    dealing = settings.dealing(asked, asked.layout)
    return fcm_maps.count(at=asked.at or None, threads=1, cancel=cancel, **given, **dealing)


def repair(settings: Settings, asked: requests.RepairRequest, cancel: CancelEvent) -> repairing.Repair:
    """The map that meets the rules and differs in the fewest cells, with the steps to get there."""
    wishes = asked.given("keep", "turn_only", "fair", *requests.TileConditions.model_fields)
    given = asked.given("players", "time_limit") | wishes
    return repairing.repair(asked.map, cancel=cancel, **given, **settings.options(asked))
