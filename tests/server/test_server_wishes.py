"""The API's measures, conditions on tiles, fairness, and its routes for the best maps and their count."""

import json

import pytest

import fcm_maps
from fcm_maps.rules.measures import MEASURES
from tests.support import reference
from tests.support.serving import ask, error_of

MAP = "K3-C0-D2/G2-N0-M1/R3-F2-O1"
LAYOUT = "K3-C0-D2/G2-N0-M1/R3-F-_"


def codes_of(answer):
    return [each["code"] for each in answer["maps"]]


def test_generate_takes_what_the_library_does(api):
    options = {"seed": 1, "among": {"X,Y": 1}, "together": ["A,B"], "apart": ["C,D"], "preset": "intro"}
    options |= {"differ": 6, "avoid": [MAP], "engine": "anneal"}
    answer = ask(api, "generate", players=2, count=5, **options)
    assert codes_of(answer) == list(map(str, fcm_maps.generate(2, 5, **options)))
    assert MAP not in codes_of(ask(api, "generate", layout=LAYOUT, count=100, avoid=[MAP]))


def test_scores_are_those_of_the_command_line(api, cli):
    answer = ask(api, "generate", players=2, count=3, seed=1, ketchup=True, fair=True, measures=["all"])
    arguments = "generate -p 2 -n 3 --seed 1 --ketchup --fair --measure all --format json"
    assert answer["maps"] == json.loads(cli(*arguments.split()).stdout)
    assert {"measures", "seats", "ketchup"} <= answer["maps"][0].keys()


def test_best_and_count_agree_with_a_plain_listing(api):
    fitting = [code for code in reference.completions(LAYOUT) if reference.is_balanced(code, 2)]
    sites = [reference.house_sites(reference.lay_out(code)) for code in fitting]
    (most,) = ask(api, "best", layout=LAYOUT, maximize="house_sites", effort=0.05)["maps"]
    assert (most["code"] in fitting, most["value"], most["proved"]) == (True, max(sites), True)
    every = ask(api, "best", layout=LAYOUT, minimize="house_sites", count=100, differ=0, effort=0.05)
    assert [each["value"] for each in every["maps"]] == sorted(sites)
    assert every["shortfall"]["code"] == "no_more_exist"
    counted = ask(api, "count", layout=LAYOUT)
    assert (counted["maps"], counted["exact"]) == (len(fitting), True)
    assert error_of(api.post("best", json={"players": 5, "exclude": "A", "maximize": "beer"}), 409)[
        "conflict"
    ]


def test_survey_judges_conditions_and_fairness(api):
    conditions = {"include": "K,A", "among": {"K,C,A": "2"}, "together": ["K,N"], "apart": ["K,N,O", "M,O"]}
    error_of(api.post("survey", json={"map": MAP, **conditions}), 422)  # K and N, both together and apart
    answer = ask(api, "survey", map=MAP, fair="0..200", **conditions | {"together": ["C,N"]})
    assert [(each["kind"], each["name"], each["holds"]) for each in answer["conditions"]] == [
        ("include", "A", False),
        ("include", "K", True),
        ("among", "A,C,K", True),
        ("together", "C,N", True),
        ("apart", "K,N,O", True),
        ("apart", "M,O", False),
    ]
    seats = [start.percent_of_mean for start in fcm_maps.place_starts(MAP, draft=True).starts]
    assert (answer["fair"]["holds"], answer["fair"]["seats"], answer["score"]["seats"]) == (
        True,
        seats,
        seats,
    )
    assert [rule["rule"] for rule in answer["rules"]] == [measure.name for measure in MEASURES]

    unfair = ask(api, "score", map=MAP, fair="100")
    assert (unfair["balanced"], unfair["fair"]["holds"]) == (True, False)
    cramped = ask(api, "survey", map="A0", players=2, fair=True)
    (fairness,) = (rule for rule in cramped["rules"] if rule["rule"] == "fairness")
    assert (cramped["fair"]["holds"], cramped["fair"]["seats"], fairness["values"]) == (
        False,
        [],
        [],
    )


def test_repair_takes_conditions_and_can_only_turn(api):
    assert "U" in ask(api, "repair", map=MAP, preset="random", among={"U": 1})["code"]
    steps = ask(api, "repair", map="K0-C0-D0/G2-N0-M1/R3-F2-O1", turn_only=True)["steps"]
    assert {step["action"] for step in steps} == {"turn"}


def test_spots_and_the_errand_milestone_are_the_librarys(api):
    first = ask(api, "spots", map=MAP)
    assert first == fcm_maps.rate_spots(MAP).to_dict()
    at = [first["spots"][0]["entrance"]]
    assert ask(api, "spots", map=MAP, at=at) == fcm_maps.rate_spots(MAP, at=at).to_dict() != first
    route = ask(api, "routes", map=MAP, errand_milestone=True)["routes"][0]
    assert sum(route["drinks"].values()) == 3 * len(route["sources"]) > 0


def test_placing_a_drafts_own_picks_last_player_first_changes_nothing(api):
    board = "S1-G0-C0-D2/A1-P2-O1-L3/I2-R2-J2-M0/E3-N3-H0-F2"
    drafted = ask(api, "starts", map=board, draft=True)
    picks = [start["entrance"] for start in reversed(drafted["starts"])]
    for count in range(5):
        placed = ask(api, "starts", map=board, draft=True, at=picks[:count], last_first=True)
        assert placed["draft"]["usual"] == drafted["draft"]["usual"]
        for name in ("starts", "frontier", "distances"):
            assert placed[name] == drafted[name]
    assert ask(api, "starts", map=board, draft=True, at=picks[:1])["starts"][0]["entrance"] == picks[0]

    def picture(**more):
        return api.get("picture.svg", params={"map": board, **more}).raise_for_status().text

    first = {"at": "{},{}".format(*picks[0]), "last_first": True}
    assert picture(starts="draft", **first) == picture(starts="draft")
    assert "Player 4 at" in picture(overlay="spots", **first)


@pytest.mark.parametrize("path", ["picture.svg", "sheet.html"])
def test_pictures_and_sheets_show_spots_starts_and_routes(api, path):
    entrance = "{},{}".format(*fcm_maps.rank_routes(MAP)[0].entrance)
    shown = [{}, {"overlay": "spots"}, {"overlay": "spots", "at": entrance}, {"entrance": entrance}]
    shown += [{"starts": "draft", "at": entrance}, {"starts": "fairest"}]
    pages = {api.get(path, params={"map": MAP, **more}).raise_for_status().text for more in shown}
    assert len(pages) == len(shown)


def test_a_route_is_drawn_on_one_sheet_only(api):
    answer = api.get("sheet.html", params={"map": [MAP, MAP], "starts": "draft"})
    assert "one map" in error_of(answer, 422)["message"]


def test_the_catalog_follows_the_table_of_measures(api):
    catalog = api.get("catalog").json()
    assert [rule["name"] for rule in catalog["rules"]] == [measure.name for measure in MEASURES]
    assert [rule["name"] for rule in catalog["rules"] if not rule["open"]] == list(
        reference.published(2)["rules"]
    )
    assert {tile["name"]: tile["houses"] for tile in catalog["tiles"]}["V"] == ["22", "21"]


@pytest.mark.parametrize("house", [18, [18]])
def test_a_house_number_need_not_be_text(api, house):
    answer = ask(api, "survey", map=MAP, exclude=house)
    assert [(each["name"], each["holds"]) for each in answer["conditions"]] == [("K", False)]


def test_an_address_takes_a_rule_as_the_command_line_does(api):
    asked = [{"map": MAP, "overlay": "violations", "rule": rule} for rule in ("houses>6", "houses=7..")]
    typed, plain = (api.get("picture.svg", params=params) for params in asked)
    assert (typed.status_code, typed.text) == (200, plain.text)


def test_presets_kinds_places_and_a_text_seed_are_the_librarys(api):
    options = {
        "preset": "islands,lively",
        "among": ["beer@top=0"],
        "apart": ["K,C=3"],
        "only": list("ABCDEFGHIJKLMNOPQRS"),
    }
    answer = ask(api, "generate", players=2, count=3, seed="winter open", **options)
    stream = fcm_maps.generate(2, 3, seed="winter open", **options)
    assert ([each["code"] for each in answer["maps"]], answer["seed"]) == (
        list(map(str, stream)),
        stream.seed,
    )
    assert answer["maps"][0]["preset"] == "islands,lively"
    assert "beer" in api.get("catalog").json()["kinds"]


def test_a_survey_audits_the_maps_to_avoid_and_the_layout(api):
    board = "K3-C0-D2/G2-N0-M1/R3-F2-O1"
    near = board.replace("O1", "A0")
    for wishes, holds in [
        ({"avoid": [board]}, False),
        ({"avoid": [near]}, True),
        ({"avoid": [near], "differ": 2}, False),
        ({"layout": "A-_-_/_-_-_/_-_-_"}, False),
        ({"among": {"K@r1c1": 1}}, True),
    ]:
        assert all(each["holds"] for each in ask(api, "survey", map=board, **wishes)["conditions"]) == holds


def test_a_sheet_tells_of_what_its_link_asks(api):
    def sheet(**link):
        return (
            api.get("sheet.html", params={"map": "K3-C0-D2/G2-N0-M1/R3-F2-O1", **link})
            .raise_for_status()
            .text
        )

    assert "Every rule holds" in sheet(among="K@r1c1=1", exclude="A", fair="false")
    for link in ({"fair": "true"}, {"fair": "99..101"}, {"exclude": ["A", "K"]}, {"among": "K@r1c1=0"}):
        assert "Every rule holds" not in sheet(**link)


def test_a_trade_off_is_the_one_that_python_gives(api):
    asked = {"layout": LAYOUT, "maximize": "house_sites", "then_minimize": "cart_links", "trade_off": True}
    front = [(each.value, each.then_value, each.bound) for each in fcm_maps.best(**asked)]
    assert [
        (each["value"], each["then_value"], each["bound"]) for each in ask(api, "best", **asked)["maps"]
    ] == front
