"""Each route's call into the library. They block, so they run in a worker pool."""

import contextlib
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

import fcm_maps
from fcm_maps.core.endings import LimitReached, NotEnoughMaps, SearchEnded
from fcm_maps.core.errors import InputError
from fcm_maps.core.ranges import Number, Range
from fcm_maps.core.stop import CancelEvent
from fcm_maps.drawing.picture import Picture, draw
from fcm_maps.drawing.sheet import setup_sheets
from fcm_maps.formats.extras import Extras, Fields, seat_values, stated_by
from fcm_maps.formats.obg import to_obg
from fcm_maps.maps.batch import Maps
from fcm_maps.maps.grid import players_for
from fcm_maps.maps.layout import Layout
from fcm_maps.maps.map import Map
from fcm_maps.play.fair import read_band
from fcm_maps.play.forecast import picks_by_player
from fcm_maps.play.orders import plan_order, rank_plans
from fcm_maps.play.results import House, Spots, Start, Starts, Styles
from fcm_maps.play.routes import best_route, rank_routes
from fcm_maps.play.seats import draft_seats
from fcm_maps.play.starts import place_starts, rate_spots
from fcm_maps.problem.judge import unmet
from fcm_maps.problem.request import make_problem
from fcm_maps.rules.measures import find_measures
from fcm_maps.rules.presets import RuleOptions, rules_for
from fcm_maps.rules.ruleset import Rules
from fcm_maps.scoring.places import RulePlace, rule_places
from fcm_maps.search import repair as repairing
from fcm_maps.search.best import best_for
from fcm_maps.search.counting import Count
from fcm_maps.search.generate import MapStream
from fcm_maps.search.goals import read_goal
from fcm_maps.search.request import Request, make_request
from fcm_maps.server import requests, responses
from fcm_maps.server.requests import DEFAULT_SECONDS, DrawingQuery, PictureQuery, SheetQuery
from fcm_maps.server.settings import Settings
from fcm_maps.tiles import TileSet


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


_DRIVING = ("range", "milestone", "errand_milestone", "time_limit")


def scores_of(
    maps: Maps, columns: int, tiles: TileSet, rules: Rules, extras: Extras, fields: Fields
) -> list[responses.ScoreJson]:
    return list(map(json.loads, extras.lines("jsonl", maps, columns, tiles, rules, fields).splitlines()))


def _fairness(board: Map, rules: Rules, band: Range) -> responses.Fairness:
    seats = draft_seats(np.array([board.cells], np.int16), board.columns, board.tiles, rules)
    fault = seats.fault(0, band)
    text = fault or f"the draft gives every seat {band} percent of the mean"
    return responses.Fairness(fault is None, str(band), seat_values(seats.percents)[0] or [], text)


def _judged(settings: Settings, asked: requests.ScoreRequest) -> tuple[Map, Rules, responses.ScoreJson]:
    board = settings.map_of(asked.map)
    options = settings.options(asked)
    rules = rules_for(players_for(board.rows, board.columns, asked.players), **options)
    band = read_band(asked.fair, rules.players)
    extras = Extras(rules.players, stated_by(options), find_measures(asked.measures), seats=band is not None)
    (scored,) = scores_of(np.array([board.cells], np.int16), board.columns, board.tiles, rules, extras, {})
    if band is not None:
        scored["fair"] = _fairness(board, rules, band)
    return board, rules, scored


def score(settings: Settings, asked: requests.ScoreRequest, _: CancelEvent) -> responses.ScoreJson:
    """A map's measures and the verdict. `balanced` is about the rules alone."""
    return _judged(settings, asked)[2]


def survey(settings: Settings, asked: requests.SurveyRequest, _: CancelEvent) -> responses.Survey:
    """The score, with every rule's values and its place on the map, and whether each condition holds."""
    (board, rules, scored), obg = _judged(settings, asked), None
    with contextlib.suppress(InputError):
        obg = to_obg(board)
    free = Layout.free(board.rows, board.columns, board.tiles)
    problem = make_problem(rules.players, settings.dealing(asked, free))
    failed = unmet(problem.with_only(problem.others), np.array([board.cells], np.int16))[0].tolist()
    conditions = [
        responses.ConditionOnMap(each.kind, each.name, each.text, not fails)
        for each, fails in zip(problem.others, failed, strict=True)
    ]
    places = [_rule_on_map(place) for place in rule_places(board, rules)]
    return responses.Survey(scored, places, obg, conditions, scored.get("fair"))


def _plain(number: Number) -> responses.Number:
    return number if isinstance(number, int) else float(number)


def _rule_on_map(place: RulePlace) -> responses.RuleOnMap:
    limits = place.range
    return responses.RuleOnMap(
        rule=place.rule.name,
        range=str(limits),
        low=None if limits.low is None else _plain(limits.low),
        high=None if limits.high is None else _plain(limits.high),
        holds=place.holds,
        values=[_plain(value) for value in place.values],
        outside=[_plain(value) for value in place.values if value not in limits],
        places=list(place.parts),
    )


def spots(settings: Settings, asked: requests.SpotsRequest, cancel: CancelEvent) -> Spots:
    """What each entrance that the next player could take is worth, once those in `at` are placed."""
    given = asked.given("players", "at", "time_limit")
    return rate_spots(asked.map, cancel=cancel, **given, **settings.options(asked))


def starts(settings: Settings, asked: requests.StartsRequest, cancel: CancelEvent) -> Starts:
    """A first restaurant for each player, with the forecast. The default is the fairest set."""
    given = asked.given("players", "at", "draft", "time_limit")
    found = place_starts(asked.map, cancel=cancel, **given, **settings.options(asked))
    return starts_last_first(found, len(asked.at or ())) if asked.last_first else found


def routes(settings: Settings, asked: requests.RoutesRequest, cancel: CancelEvent) -> responses.Routes:
    """The best drink route from one entrance, or from each."""
    board, driving = settings.map_of(asked.map), asked.given(*_DRIVING)
    if asked.entrance is None:
        return responses.Routes(rank_routes(board, asked.buyer, cancel=cancel, **driving))
    return responses.Routes((best_route(board, asked.entrance, asked.buyer, cancel=cancel, **driving),))


def orders(settings: Settings, asked: requests.OrdersRequest, cancel: CancelEvent) -> responses.Plans:
    """The routes of several buyers that cover the most of an order, from one entrance or from each."""
    board, driving = settings.map_of(asked.map), asked.given(*_DRIVING)
    if asked.entrance is None:
        return responses.Plans(rank_plans(board, asked.order, asked.buyers, cancel=cancel, **driving))
    return responses.Plans(
        (plan_order(board, asked.entrance, asked.order, asked.buyers, cancel=cancel, **driving),)
    )


def starts_last_first(found: Starts, given: int) -> Starts:
    """The same restaurants, with the first `given` players in the last seats."""
    players = len(found.starts)
    seats = [players - pick for pick in picks_by_player(given, players)]
    order = sorted(range(players), key=seats.__getitem__)
    return replace(
        found,
        starts=tuple(_start(found.starts[old], seats) for old in order),
        frontier=tuple(_house(house, seats) for house in found.frontier),
        distances=tuple(tuple(found.distances[one][other] for other in order) for one in order),
        draft=Styles(*(tuple(percents[old] for old in order) for percents in found.draft)),
    )


def spots_last_first(found: Spots, players: int) -> Spots:
    seats = list(range(players, 0, -1))
    return replace(found, placed=tuple(_start(start, seats) for start in found.placed))


def _start(start: Start, seats: list[int]) -> Start:
    houses = tuple(_house(house, seats) for house in start.houses)
    return replace(start, player=seats[start.player - 1], houses=houses)


def _house(house: House, seats: list[int]) -> House:
    return house._replace(players=tuple(sorted(seats[player - 1] for player in house.players)))


def _shown(settings: Settings, asked: DrawingQuery, codes: list[str], cancel: CancelEvent) -> dict[str, Any]:
    """The keywords of a picture or a sheet."""
    options, overlays = settings.options(asked), asked.overlay
    shown = {"overlays": overlays, **asked.given("players", "title"), **options}
    if not (asked.starts or asked.at or asked.entrance):
        return shown
    if len(codes) != 1:
        raise InputError("starts, at and entrance are about one map")
    board = settings.map_of(codes[0])
    limits: dict[str, Any] = {"time_limit": DEFAULT_SECONDS, "cancel": cancel}
    placing: dict[str, Any] = {"at": asked.at or None, **limits, **options}
    if "spots" in overlays:
        players = players_for(board.rows, board.columns, asked.players)
        spots = rate_spots(board, players, **placing)
        shown["spots"] = spots_last_first(spots, players) if asked.last_first else spots
    if asked.starts or (asked.at and "spots" not in overlays):
        starts = place_starts(board, asked.players, draft=asked.starts == "draft", **placing)
        shown["starts"] = starts_last_first(starts, len(asked.at)) if asked.last_first else starts
    if asked.entrance:
        driving = asked.given("buyer", "range", "milestone", "errand_milestone")
        shown["route"] = best_route(board, asked.entrance, **driving, **limits)
    return shown


def _picture(settings: Settings, asked: PictureQuery, cancel: CancelEvent) -> Picture:
    return draw(settings.map_of(asked.map), **_shown(settings, asked, [asked.map], cancel))


def svg(settings: Settings, asked: PictureQuery, cancel: CancelEvent) -> bytes:
    """A picture of a map, as SVG."""
    return _picture(settings, asked, cancel).svg().encode()


def png(settings: Settings, asked: PictureQuery, cancel: CancelEvent) -> bytes:
    """A picture of a map, as PNG."""
    return _picture(settings, asked, cancel).png()


def sheet(settings: Settings, asked: SheetQuery, cancel: CancelEvent) -> bytes:
    """The set-up sheet to print, one page a map."""
    return setup_sheets(
        list(map(settings.map_of, asked.map)), **_shown(settings, asked, asked.map, cancel)
    ).encode()
