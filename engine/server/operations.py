"""Each route's call into the library. They block, so they run in a worker pool."""

import contextlib
from collections.abc import Sequence
from dataclasses import astuple, replace
from typing import Any

import numpy as np

import fcm_maps
from fcm_maps.core.errors import InputError, LimitReached, NotEnoughMaps, SearchEnded
from fcm_maps.core.ranges import Number
from fcm_maps.core.stop import CancelEvent
from fcm_maps.drawing.picture import Picture, draw
from fcm_maps.drawing.sheet import setup_sheets
from fcm_maps.formats.write import Fields, Records
from fcm_maps.maps.codes import split_label
from fcm_maps.maps.grid import players_for
from fcm_maps.maps.map import Layout, Map, to_obg
from fcm_maps.play.fair import read_band
from fcm_maps.play.forecast import picks_by_player
from fcm_maps.play.results import House, Spots, Start, Starts, Styles
from fcm_maps.play.routes import best_route, plan_order, rank_plans, rank_routes
from fcm_maps.play.starts import place_starts, rate_spots
from fcm_maps.problem.options import checked, rule_options
from fcm_maps.rules.measures import find_measures
from fcm_maps.rules.presets import refuse_unknown, rules_for
from fcm_maps.rules.ruleset import Rules
from fcm_maps.scoring.places import RulePlace, rule_places
from fcm_maps.search import repair as repairing
from fcm_maps.search.audit import Audit
from fcm_maps.search.best import best_fields, best_for
from fcm_maps.search.counting import Count
from fcm_maps.search.generate import MapStream
from fcm_maps.search.request import Request, request_of
from fcm_maps.server import requests, responses
from fcm_maps.server.requests import DEFAULT_SECONDS, DrawingQuery, PictureQuery, SheetQuery
from fcm_maps.server.settings import Settings
from fcm_maps.tiles import HOLE, tile_of


def _searching(settings: Settings, asked: requests.Timed, cancel: CancelEvent) -> dict[str, Any]:
    """A search gets one thread, as the requests share the cores."""
    return {**settings.keywords(asked), "time_limit": asked.time_limit, "threads": 1, "cancel": cancel}


def _answer(
    given: dict[str, Any],
    search: MapStream | Request,
    boards: Sequence[Map],
    ending: SearchEnded | None,
    fields: Fields,
) -> responses.Generated:
    if ending and not boards:
        raise ending
    scores = _records(boards, search.problem.rules, given, fields).objects()
    proved = isinstance(ending, NotEnoughMaps)
    shortfall = responses.Shortfall("no_more_exist" if proved else "limit_reached", str(ending))
    seed = search.given_seed if isinstance(search, Request) else search.seed
    return responses.Generated(seed, scores, shortfall if ending else None)


def generate(settings: Settings, asked: requests.GenerateRequest, cancel: CancelEvent) -> responses.Generated:
    """Distinct maps that meet the rules. If only some are found, `shortfall` says why."""
    given = _searching(settings, asked, cancel)
    found: list[Map] = []
    with fcm_maps.generate(**_without(given, "measures")) as stream:
        try:
            found.extend(stream)
        except (NotEnoughMaps, LimitReached) as ending:
            return _answer(given, stream, found, ending, {})
    return _answer(given, stream, found, None, {})


def best(settings: Settings, asked: requests.BestRequest, cancel: CancelEvent) -> responses.Generated:
    """The maps that meet the rules and go furthest in a measure, best first, each with `value` and `proved`.

    `effort` decides how long it searches; `time_limit` only cuts that short.
    """
    given = _searching(settings, asked, cancel)
    own = checked("best", _without(given, "measures"))
    request, ending = request_of(own), None
    try:
        found = best_for(request, own, persist=False)
    except (NotEnoughMaps, LimitReached) as error:
        found, ending = error.best or (), error
    return _answer(given, request, [each.map for each in found], ending, best_fields(own, found))


def count(settings: Settings, asked: requests.CountRequest, cancel: CancelEvent) -> Count:
    """How many distinct maps meet the rules, with a 95% interval. At the time limit that may be wider."""
    return fcm_maps.count(**_searching(settings, asked, cancel))


def repair(settings: Settings, asked: requests.RepairRequest, cancel: CancelEvent) -> repairing.Repair:
    """The map that meets the rules and differs in the fewest cells, with the steps to get there."""
    return repairing.repair(asked.map, time_limit=asked.time_limit, cancel=cancel, **settings.keywords(asked))


def _records(boards: Sequence[Map], rules: Rules, given: dict[str, Any], fields: Fields) -> Records:
    maps, first = np.array([board.cells for board in boards], np.int16), boards[0]
    shown = find_measures(given.get("measures", ())), "fair" in given
    return Records(maps, first.columns, first.tiles, rules, rule_options(given), *shown, fields)


def _without(given: dict[str, Any], *names: str) -> Any:
    return {name: value for name, value in given.items() if name not in names}


def _judged(
    settings: Settings, asked: requests.OfMap, given: dict[str, Any]
) -> tuple[Records, dict[str, Any]]:
    board = settings.map_of(asked.map)
    rules = rules_for(players_for(board.rows, board.columns, given.get("players")), **rule_options(given))
    label = split_label(asked.map)[0]
    records = replace(_records([board], rules, given, {}), labels=[label] if label else ())
    (scored,) = records.objects()
    if (band := read_band(given.get("fair"), rules.players)) is not None:
        fault = records.draft.fault(0, band)
        text = fault or f"the draft gives every seat {band} percent of the mean"
        scored["fair"] = responses.Fairness(fault is None, str(band), scored["seats"] or [], text)
    return records, scored


def score(settings: Settings, asked: requests.ScoreRequest, _: CancelEvent) -> responses.ScoreJson:
    """A map's measures and the verdict. `balanced` is about the rules alone."""
    given = settings.keywords(asked)
    refuse_unknown(_without(given, "players", "fair", "measures"))
    return _judged(settings, asked, given)[1]


def survey(settings: Settings, asked: requests.SurveyRequest, _: CancelEvent) -> responses.Survey:
    """The score, with every rule's values and its place on the map, and whether each condition holds."""
    given, obg = settings.keywords(asked), None
    (records, scored), audit = _judged(settings, asked, given), Audit(given)
    (board,), rules = records.boards(), records.rules
    with contextlib.suppress(InputError):
        obg = to_obg(board)
    free, laid = Layout.free(board.rows, board.columns, board.tiles), frozenset(map(tile_of, board.cells))
    on_tiles = audit.problem(free, rules.players, "ketchup" in given, laid - {HOLE}).conditions
    holds = {(each.kind, each.name, each.text): True for each in on_tiles}
    holds |= {astuple(each): False for each in audit.unmet(records).get(0, ()) if each.kind != "fair"}
    conditions = [responses.ConditionOnMap(*words, verdict) for words, verdict in holds.items()]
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
    given = settings.keywords(asked)
    return rate_spots(asked.map, at=asked.at, time_limit=asked.time_limit, cancel=cancel, **given)


def starts(settings: Settings, asked: requests.StartsRequest, cancel: CancelEvent) -> Starts:
    """A first restaurant for each player, with the forecast. The default is the fairest set."""
    given: dict[str, Any] = settings.keywords(asked) | {"at": asked.at, "draft": asked.draft}
    found = place_starts(asked.map, time_limit=asked.time_limit, cancel=cancel, **given)
    return starts_last_first(found, len(asked.at or ())) if asked.last_first else found


def routes(settings: Settings, asked: requests.RoutesRequest, cancel: CancelEvent) -> responses.Routes:
    """The best drink route from one entrance, or from each."""
    board, driving = settings.map_of(asked.map), asked.driving
    if asked.entrance is None:
        return responses.Routes(rank_routes(board, asked.buyer, cancel=cancel, **driving))
    return responses.Routes((best_route(board, asked.entrance, asked.buyer, cancel=cancel, **driving),))


def orders(settings: Settings, asked: requests.OrdersRequest, cancel: CancelEvent) -> responses.Plans:
    """The routes of several buyers that cover the most of an order, from one entrance or from each."""
    board, driving = settings.map_of(asked.map), asked.driving
    if asked.entrance is None:
        return responses.Plans(rank_plans(board, asked.order, asked.buyers, cancel=cancel, **driving))
    plan = plan_order(board, asked.entrance, asked.order, asked.buyers, cancel=cancel, **driving)
    return responses.Plans((plan,))


def starts_last_first(found: Starts, given: int) -> Starts:
    """The same restaurants, with the first `given` players in the last seats."""
    players = len(found.starts)
    seats = [players - pick for pick in picks_by_player(given, players)]
    order = sorted(range(players), key=seats.__getitem__)
    return replace(
        found,
        starts=tuple(_start(found.starts[old], seats) for old in order),
        frontier=tuple(_house(house, seats) for house in found.frontier),
        contested=tuple(_house(house, seats) for house in found.contested),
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
    options, overlays = settings.keywords(asked), asked.overlay
    shown = {"overlays": overlays, "title": asked.title, "at": asked.at or None, **options}
    if not (asked.starts or asked.at or asked.entrance):
        return shown
    if len(codes) != 1:
        raise InputError("starts, at and entrance are about one map")
    board = settings.map_of(codes[0])
    limits: dict[str, Any] = {"time_limit": DEFAULT_SECONDS, "cancel": cancel}
    placing: dict[str, Any] = {"players": options.get("players"), **limits, **rule_options(shown)}
    if "spots" in overlays:
        players = players_for(board.rows, board.columns, options.get("players"))
        spots = rate_spots(board, **placing)
        shown["spots"] = spots_last_first(spots, players) if asked.last_first else spots
    if asked.starts or (asked.at and "spots" not in overlays):
        starts = place_starts(board, draft=asked.starts == "draft", **placing)
        shown["starts"] = starts_last_first(starts, len(asked.at)) if asked.last_first else starts
    if asked.entrance:
        shown["route"] = best_route(board, asked.entrance, asked.buyer, **asked.driving, **limits)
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
    boards = list(map(settings.map_of, asked.map))
    return setup_sheets(boards, **_shown(settings, asked, asked.map, cancel)).encode()
