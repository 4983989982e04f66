"""The JSON API's answers, over real HTTP."""

import io
import json
import re
from pathlib import Path
from typing import get_type_hints
from xml.etree import ElementTree

import pytest
from PIL import Image

import fcm_maps
from fcm_maps.play.routes import best_route, plan_order, rank_plans, rank_routes
from fcm_maps.play.starts import place_starts
from fcm_maps.problem.options import options_of
from fcm_maps.search.repair import repair
from fcm_maps.server import operations, requests
from fcm_maps.server.responses import json_type
from tests.support import reference
from tests.support.serving import ask, error_of

MAP = "K3-C0-D2/G2-N0-M1/R3-F2-O1"
OBG = "11,3,7,0,9,2,10,2,12,0,17,1,2,3,13,2,6,1"
BROKEN = "K3-C0-D2/G2-N0-M1/R3-F2-A1"


def test_generate_gives_the_librarys_maps_for_a_seed(api):
    answer = ask(api, "generate", players=2, count=30)
    codes = [each["code"] for each in answer["maps"]]
    assert codes == list(map(str, fcm_maps.generate(2, 30, seed=answer["seed"])))
    assert all(reference.is_balanced(code, 2) for code in codes)
    assert len(set(map(reference.identity, codes))) == 30
    assert answer["maps"][0] == fcm_maps.score(codes[0]).to_dict()
    assert answer["shortfall"] is None


def test_generate_takes_layout_tiles_and_rules(api):
    options = {"layout": "K3-_-_/_-N-_/_-_-.", "include": ["U"], "exclude": "A,B", "preset": "random"}
    for each in ask(api, "generate", count=20, rules={"houses": 3}, **options)["maps"]:
        assert re.fullmatch(r"K3-..-../..-N.-../..-..-\.", each["code"])
        assert set("ABU") & set(each["code"]) == {"U"}
        assert each["houses"] == 3


def test_all_the_maps_that_exist_come_with_the_proof(api):
    layout = "K3-C0-D2/G2-N0-M1/R3-F-_"
    expected = {code for code in reference.completions(layout) if reference.is_balanced(code, 2)}
    answer = ask(api, "generate", layout=layout, count=requests.MAX_MAPS)
    assert sorted(each["code"] for each in answer["maps"]) == sorted(expected)
    assert answer["shortfall"]["code"] == "no_more_exist"


def test_none_exists_carries_the_conflict(api):
    rules = {"houses": 9, "drinks": "5..7", "road_systems": "1.."}
    error = error_of(api.post("generate", json={"players": 2, "preset": "random", "rules": rules}), 409)
    assert error["code"] == "none_exists"
    assert [condition["name"] for condition in error["conflict"]["conditions"]] == ["houses", "drinks"]
    assert "houses=9" in error["message"]


def test_a_time_limit_is_no_proof(api):
    hard = {"players": 5, "engine": "cpsat", "time_limit": 1e-6}
    error = error_of(api.post("generate", json=hard), 504)
    assert (error["code"], error["conflict"]) == ("limit_reached", None)


def test_a_limit_keeps_what_was_found(api):
    # The maps that differ run out, which proves nothing either.
    answer = ask(api, "generate", layout="K3-C0-D2/G2-N0-M1/R3-F-_", count=requests.MAX_MAPS, differ=1)
    assert answer["maps"]
    assert answer["shortfall"]["code"] == "limit_reached"


def test_scores_are_the_recorded_ones(api):
    for line in (Path(__file__).parent.parent / "data/scored.jsonl").read_text().splitlines()[::8]:
        expected = json.loads(line)
        answer = ask(api, "score", map=expected["code"], players=expected["players"])
        assert answer == fcm_maps.score(expected["code"], expected["players"]).to_dict()
        assert answer["neighborhoods"] == expected["neighborhoods"]
        assert answer["balanced"] == expected["balanced"]


@pytest.mark.parametrize("pasted", [OBG, json.loads(f"[{OBG}]"), "k3 c0 d2\ng2 n0 m1\nr3 f2 o1"])
def test_maps_are_read_as_pasted(api, pasted):
    assert ask(api, "score", map=pasted)["code"] == MAP


def test_survey_points_at_what_breaks_a_rule(api):
    answer = ask(api, "survey", map=MAP, rules={"drinks": "..1", "house_share_per_neighborhood": "..12.5"})
    rules = {rule["rule"]: rule for rule in answer["rules"]}
    broken = [violation["rule"] for violation in answer["score"]["violations"]]
    assert [name for name, rule in rules.items() if not rule["holds"]] == broken
    assert [name for name, rule in rules.items() if rule["outside"]] == broken
    drinks = sorted(list(at) for at, symbol in reference.lay_out(MAP).items() if symbol in "BSL")
    assert sorted(square for place in rules["drinks"]["places"] for square in place) == drinks
    assert rules["house_share_per_neighborhood"]["high"] == 12.5
    assert answer["obg"] == OBG
    assert ask(api, "survey", map="A0-B0", players=2)["obg"] is None


def test_repair_keeps_tiles_and_balances(api):
    assert not reference.is_balanced(BROKEN, 2)
    answer = ask(api, "repair", map=BROKEN, keep=["K", "C"])
    assert answer == repair(BROKEN, keep="K,C").to_dict()
    assert answer["code"].startswith("K3-C0")
    assert reference.is_balanced(answer["code"], 2)
    assert error_of(api.post("repair", json={"map": BROKEN, "keep": list("KCDGNMRFA")}), 409)["conflict"]


def test_starts_are_the_librarys(api):
    assert ask(api, "starts", map=MAP) == place_starts(MAP).to_dict()
    draft = ask(api, "starts", map=MAP, draft=True)
    assert draft == place_starts(MAP, draft=True).to_dict()
    at = [start["entrance"] for start in draft["starts"]]
    assert ask(api, "starts", map=MAP, at=at) == place_starts(MAP, at=at).to_dict()
    assert "no room" in error_of(api.post("starts", json={"map": "A0", "players": 2}), 409)["message"]


def test_routes_and_orders_are_the_librarys(api):
    ranked = ask(api, "routes", map=MAP, buyer="truck")["routes"]
    assert ranked == [route.to_dict() for route in rank_routes(MAP, "truck")]
    entrance, order, buyers = ranked[0]["entrance"], {"beer": 4, "soda": 2}, ["cart", "zeppelin"]
    one = ask(api, "routes", map=MAP, entrance=entrance, range=3, milestone=True)["routes"]
    assert one == [best_route(MAP, entrance, range=4).to_dict()]
    plans = ask(api, "orders", map=MAP, entrance=entrance, order=order, buyers=buyers)["plans"]
    assert plans == [plan_order(MAP, entrance, order, buyers).to_dict()]
    assert ask(api, "orders", map=MAP, order=order)["plans"] == [p.to_dict() for p in rank_plans(MAP, order)]


def test_pictures(api):
    title = "<script>=1</script> & co"
    entrance = "{},{}".format(*rank_routes(MAP)[0].entrance)
    plain = api.get("picture.svg", params={"map": MAP, "title": title})
    assert plain.headers["content-type"] == "image/svg+xml"
    assert "default-src 'none'" in plain.headers["content-security-policy"]
    assert title in ElementTree.fromstring(plain.content).itertext()
    for more in ({"overlay": ["roads", "neighborhoods"]}, {"starts": "draft"}, {"entrance": entrance}):
        marked = api.get("picture.svg", params={"map": MAP, "title": title, **more})
        assert len(marked.raise_for_status().content) > len(plain.content)
    assert Image.open(io.BytesIO(api.get("picture.png", params={"map": OBG}).content)).format == "PNG"

    sheet = api.get("sheet.html", params={"map": [MAP, BROKEN], "title": title, "rule": "houses=1.."})
    assert sheet.headers["content-type"].startswith("text/html")
    assert MAP in sheet.text
    assert BROKEN in sheet.text
    assert "<script>" not in sheet.text


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("generate", {}, "player count"),
        ("generate", {"players": 7}, "from 2 to 6"),
        ("generate", {"players": "many"}, "'players' is 'many'"),
        ("generate", {"players": 2, "count": True}, "'count' is True"),
        ("generate", {"players": 2, "count": requests.MAX_MAPS + 1}, str(requests.MAX_MAPS)),
        ("generate", {"players": 2, "time_limit": requests.MAX_SECONDS + 1}, "'time_limit'"),
        ("generate", {"players": 2, "seed": -1}, "seed"),
        ("generate", {"players": 2, "preset": "balanecd"}, "did you mean balanced"),
        ("generate", {"player": 2}, "unknown field 'player'; did you mean players?"),
        ("generate", {"players": 2, "measures": ["radio"]}, "unknown measure 'radio'"),
        ("generate", {"players": 2, "among": {"X,Y": "3.."}}, "more tiles than the 2"),
        ("generate", {"players": 2, "differ": 10}, "from 0 to 9"),
        ("best", {"players": 2}, "maximize"),
        ("best", {"players": 2, "maximize": "houses", "effort": requests.MAX_EFFORT + 1}, "'effort'"),
        ("best", {"players": 2, "maximize": "houses", "count": requests.MAX_BEST + 1}, "'count'"),
        ("count", {"players": 2, "error": 0}, "percentage"),
        ("survey", {"map": MAP, "together": ["A,B"], "apart": ["A,B"]}, "contradicts"),
        ("survey", {"map": MAP, "fair": "fairish"}, "fair"),
        ("score", {}, "'map' is missing"),
        ("score", [MAP], "JSON object"),
        ("score", {"map": MAP.replace("N0", "N4")}, "row 2, column 2"),
        ("score", {"map": [1, 0]}, "18, 24"),
        ("score", {"map": MAP, "rules": {"house": "1"}}, "did you mean houses"),
        ("score", {"map": MAP, "rules": {"houses": "6..4"}}, "rule houses"),
        ("score", {"map": MAP, "rules": {"houses": None}}, "'rules.houses'"),
        ("repair", {"map": MAP, "keep": ["A"]}, "not on the map"),
        ("routes", {"map": MAP, "entrance": [99, 0]}, "off the board"),
        ("routes", {"map": MAP, "entrance": [1]}, "'entrance"),
        ("routes", {"map": MAP, "buyer": "boat"}, "'zeppelin'"),
        ("orders", {"map": MAP, "order": {"wine": 1}}, "unknown drink"),
    ],
)
def test_bad_input_names_the_cause(api, path, body, cause):
    error = error_of(api.post(path, json=body), 422)
    assert error["code"] == "bad_input"
    assert cause in error["message"]
    assert "--" not in error["message"]


@pytest.mark.parametrize("content", [b"{", b"", b'{"map": "\xff"}', b'{"map": "\\ud800"}', b"[" * 60_000])
def test_a_broken_body_is_bad_input(api, content):
    response = api.post("score", content=content, headers={"Content-Type": "application/json"})
    assert error_of(response, response.status_code)["code"] == "bad_input"
    assert response.status_code in (400, 422)


def test_other_failures_have_the_same_shape(api):
    assert error_of(api.get("nothing"), 404)["code"] == "not_found"
    assert error_of(api.get("score"), 405)["code"] == "bad_input"
    assert "Content-Type" in error_of(api.post("score", data={"map": MAP}), 422)["message"]
    assert "NAME=RANGE" in error_of(api.get("picture.svg", params={"map": MAP, "rule": "x"}), 422)["message"]
    too_many = api.get("sheet.html", params={"map": [MAP] * (requests.MAX_SHEETS + 1)})
    assert str(requests.MAX_SHEETS) in error_of(too_many, 422)["message"]


def test_no_request_names_a_file(api, tmp_path):
    rules, code = tmp_path / "rules.toml", tmp_path / "map.txt"
    rules.write_text('[rules]\nhouses = "0"')
    code.write_text(MAP)
    for body in ({"rules": str(rules)}, {"rules": [str(rules)]}, {"tiles": str(rules)}, {"map": str(code)}):
        error_of(api.post("score", json={"map": MAP, **body}), 422)
    for query in ({"rules": rules}, {"rule": rules}, {"tiles": rules}, {"map": code}):
        error_of(api.get("sheet.html", params={"map": MAP, **query}), 422)
    for body in ({"layout": str(code)}, {"players": 2, "avoid": [str(code)]}):
        error_of(api.post("generate", json=body), 422)
    error_of(api.get(api.base_url.join("/static/%2e%2e/app.py")), 404)


def test_the_description_types_every_route_and_its_examples_work(api):
    description = api.get("openapi.json").json()

    def schema(content):
        return description["components"]["schemas"][
            content["application/json"]["schema"]["$ref"].split("/")[-1]
        ]

    names = {path.removeprefix("/api/v1/") for path in description["paths"]}
    assert names >= {
        "generate",
        "score",
        "repair",
        "starts",
        "routes",
        "picture.svg",
        "picture.png",
        "sheet.html",
    }
    for name in names:
        if operation := description["paths"][f"/api/v1/{name}"].get("post"):
            answer = ask(api, name, **schema(operation["requestBody"]["content"])["examples"][0])
            assert set(answer) >= set(schema(operation["responses"]["200"]["content"])["required"])
            described = json_type(get_type_hints(getattr(operations, name), include_extras=True)["return"])
            described.model_validate_json(json.dumps(answer), strict=True)
            assert schema(operation["responses"]["422"]["content"])["title"] == "Failure"


def test_the_description_gives_bounds_presets_and_every_status(api):
    description = api.get("openapi.json").json()
    fields = description["components"]["schemas"]["GenerateRequest"]["properties"]
    players, seed = (fields[name]["anyOf"][0] for name in ("players", "seed"))
    assert (players["minimum"], players["maximum"], seed["minimum"], seed["exclusiveMaximum"]) == (
        2,
        6,
        0,
        2**64,
    )
    assert fields["preset"]["anyOf"][1]["enum"] == [
        preset["name"] for preset in api.get("catalog").json()["presets"]
    ]
    assert all(
        "400" in route["responses"] for path in description["paths"].values() for route in path.values()
    )


def test_every_field_and_parameter_has_a_text_and_every_answer_a_schema(api):
    description = api.get("openapi.json").json()
    routes = [route for path in description["paths"].values() for route in path.values()]
    fields = {
        f"{name}.{field}": schema
        for name, record in description["components"]["schemas"].items()
        for field, schema in record["properties"].items()
    }
    fields |= {f"?{each['name']}": each for route in routes for each in route.get("parameters", ())}
    assert len(fields) > 250
    assert [name for name, schema in fields.items() if not schema.get("description")] == []
    for route in routes:
        assert route["description"]
        assert all(
            body["schema"] for each in route["responses"].values() for body in each["content"].values()
        )


@pytest.mark.parametrize(
    ("command", "name"),
    [*((name, name) for name in ("generate", "best", "count", "repair", "score")), ("check", "survey")],
)
def test_a_route_takes_the_options_of_the_table(api, command, name):
    schema = api.get("openapi.json").json()["components"]["schemas"][f"{name.capitalize()}Request"]
    assert schema["properties"].keys() - {"map"} == options_of(command, "api").keys()
