import functools
import io
import random
import subprocess
import sys
from xml.etree import ElementTree

import pytest
import resvg_py
from PIL import Image, ImageColor

from fcm_maps import InputError, Map, MissingExtra, Range, load_tiles, score
from fcm_maps.cli.formats import picture_file
from fcm_maps.drawing.charts import Histogram, histograms_picture, trade_off_picture
from fcm_maps.drawing.picture import Shown, draw, read_boards, tile_svg
from fcm_maps.play.routes import best_route
from fcm_maps.play.starts import place_starts, rate_spots
from tests.support import reference
from tests.support.custom_tiles import write_random_tiles
from tests.support.svg_reader import SQUARE, SYMBOLS, Drawn, all_text, shapes, square_at

CODE = "K3-C0-D2-E1/G2-N0-M1-J0/R3-F2-O1-P0/A0-B1-S2-H3"
EVERY_KIND = "U0-V1-W1/X0-.-Y2/Z1-P0-S0"
OVERLAYS = ("roads", "neighborhoods", "violations")
MARKUP = "=<script>alert(1)</script> & \"'"


def cells_of(code):
    rows = (line.split("-") for line in code.split("/"))
    return {(r, c): word for r, row in enumerate(rows) for c, word in enumerate(row) if word != "."}


@pytest.mark.parametrize(("rows", "columns"), [*reference.BOARDS.values(), (1, 1), (6, 1), (5, 5)])
def test_every_square_reads_back_from_the_svg(rows, columns):
    rng = random.Random(rows * 10 + columns)
    for holes in (0, 0, rows * columns // 4):
        code = reference.deal(rng, rows, columns, reference.OFFICIAL, holes)
        drawn, squares = Drawn(draw(code).svg()), reference.lay_out(code)
        assert drawn.squares() == squares
        names = drawn.texts("name")
        assert {reference.tile_of(at): name for at, name in names.items()} == cells_of(code)
        assert {squares[at] for at in names} == {"."}
        numbers = drawn.texts("number")
        houses = reference.find_houses(squares)
        assert [len(house & numbers.keys()) for house in houses] == [1] * len(numbers)


def test_house_numbers_turn_with_their_tile():
    assert Drawn(draw("V0").svg()).texts("number") == {(1, 3): "22", (4, 2): "21"}
    assert Drawn(draw("V2").svg()).texts("number") == {(1, 3): "21", (4, 2): "22"}


def test_custom_tiles_read_back_under_every_overlay(tmp_path):
    rng = random.Random(1)
    grids = write_random_tiles(rng, tmp_path / "tiles.toml")
    for _ in range(8):
        code = reference.deal(rng, 3, 4, grids, holes=1)
        picture = draw(code, overlays=OVERLAYS, tiles=tmp_path / "tiles.toml")
        assert Drawn(picture.svg()).squares() == reference.lay_out(code, grids)
    assert picture.png().startswith(b"\x89PNG")


def test_one_bare_tile():
    tiles = load_tiles()
    for oriented, code in enumerate(tiles.cell_codes[:-1]):
        drawn = Drawn(tile_svg(tiles, oriented))
        assert drawn.root.get("viewBox") == "0 0 120 120"
        assert drawn.squares() == reference.lay_out(code)
    assert list(Drawn(tile_svg(tiles, 43, named=True)).texts("name").values()) == ["K3"]
    with pytest.raises(InputError, match="oriented tile"):
        tile_svg(tiles, -1)


@pytest.fixture
def awkward_tiles(tmp_path):
    path = tmp_path / "tiles.toml"
    path.write_text(
        '[tiles.Greenmeadows]\nhouses = ["<i>"]\ngrid = [".....", ".....", "#####", "HH...", "HH..."]\n'
        '[tiles.Wwwwwwwwwwww]\nhouses = ["=1&"]\ngrid = ["AAAAB", "AAAAB", "#####", "SSSSS", "LLLLL"]\n'
    )
    return path


def test_long_names_hide_no_house_or_drink(awkward_tiles):
    svg = draw("Greenmeadows0-Wwwwwwwwwwww0", tiles=awkward_tiles).svg()
    drawn = Drawn(svg)
    assert list(drawn.texts("name").values()) == ["Greenmeadows0", "*1"]
    assert "*1 is tile Wwwwwwwwwwww0" in all_text(svg)
    plates = [next(shapes(tag.element, tag.x, tag.y)) for tag in drawn.of("tag")]
    assert [{drawn.squares()[at] for at in drawn.covered(plate)} for plate in plates] == [{"."}, {"#"}]


def test_markup_stays_text(awkward_tiles):
    svg = draw("Greenmeadows0-Wwwwwwwwwwww0", tiles=awkward_tiles, title=MARKUP).svg()
    assert {MARKUP, "<i>", "=1&"} <= set(all_text(svg))
    tags = {shape.tag for shape in shapes(ElementTree.fromstring(svg))}
    assert tags <= {"title", "g", "rect", "circle", "path", "text"}


def test_characters_that_xml_cannot_hold_are_replaced():
    picture = draw("A0", title="a\x00b\udcffc\nd")
    assert "a\ufffdb\ufffdc d" in all_text(picture.svg().encode())
    assert picture.png()


def test_a_long_title_wraps():
    lines = [
        shape.element.text
        for shape in shapes(Drawn(draw("A0", title="W" * 200).svg()).root)
        if shape.role == "title"
    ]
    assert "".join(lines) == "W" * 200
    assert max(map(len, lines)) <= 21  # of 17 units each, in 360


def test_the_png_shows_what_the_svg_does():
    picture = draw(EVERY_KIND)
    drawn, image = Drawn(picture.svg()), Image.open(io.BytesIO(picture.png())).convert("RGB")
    assert image.size == (2 * int(drawn.root.get("width")), 2 * int(drawn.root.get("height")))
    fills = {at: shape.element.get("fill") for shape in drawn.of(*SYMBOLS) for at in drawn.covered(shape)}
    x, y = drawn.origin
    for (row, column), symbol in reference.lay_out(EVERY_KIND).items():
        left, top = int(2 * (x + column * SQUARE)), int(2 * (y + row * SQUARE))
        colors = image.crop((left, top, left + 2 * SQUARE, top + 2 * SQUARE)).getcolors(9999)
        if symbol != "A":  # the building covers the middle of its lot
            assert ImageColor.getrgb(fills[row, column]) in {color for _, color in colors}
    assert len(image.getcolors(1 << 24)) > 200  # edges are smoothed


@pytest.mark.parametrize("no_fonts", [False, True])
def test_a_png_is_lettered_whatever_fonts_are_installed(no_fonts, monkeypatch):
    renderer = functools.partial(resvg_py.svg_to_bytes, skip_system_fonts=no_fonts)
    monkeypatch.setattr(resvg_py, "svg_to_bytes", renderer)
    assert len({draw("A0", title=title).png() for title in ("π", "¾", "\U0010fff0", "?")}) == 4


def test_the_balance_overlays_list_what_the_score_does():
    svg, scored = draw(CODE, overlays=OVERLAYS).svg(), score(CODE)
    text = all_text(svg)
    assert [line for line in text if " / " in line][1:] == [
        "{} / {} / {}".format(*n) for n in scored.neighborhoods
    ]
    assert [int(line.split()[0]) for line in text if " route" in line] == [
        s.routes for s in scored.road_systems
    ]
    assert f"{len(scored.violations)} rules broken for 4 players" in text
    assert "Locations of each of beer, soda and lemonade: at least 3, but lemonade has 2" in text
    assert "Every rule holds for 4 players" in all_text(
        draw(CODE, overlays="violations", preset="random").svg()
    )

    drawn, squares = Drawn(svg), reference.lay_out(CODE)
    tinted = {frozenset(drawn.covered(shape)) for shape in drawn.of("neighborhood")}
    empties = {
        frozenset(at for at in hood if squares[at] == ".") for hood in reference.find_neighborhoods(squares)
    }
    assert tinted == empties - {frozenset()}


def test_starts_are_drawn_where_they_stand_and_hide_no_name():
    starts = place_starts(CODE)
    svg = draw(CODE, overlays=["starts"]).svg()
    drawn = Drawn(svg)
    assert [drawn.covered(shape) for shape in drawn.of("restaurant")] == [
        set(s.squares) for s in starts.starts
    ]
    assert [square_at(shape.x, shape.y) for shape in drawn.of("entrance")] == [
        s.entrance for s in starts.starts
    ]
    assert {f"{start.percent_of_mean:.0f}%" for start in starts.starts} <= set(all_text(svg))
    assert drawn.texts("name").keys().isdisjoint(at for start in starts.starts for at in start.squares)


def test_the_heat_map_gives_each_entrance_its_share_of_the_best(cli):
    spots = rate_spots(CODE, at=[(11, 5)])
    drawn, best = Drawn(draw(CODE, spots=spots).svg()), max(spot.worth for spot in spots.spots)
    shown = {at: int(text) for at, text in drawn.texts("worth").items()}
    assert shown == pytest.approx({spot.entrance: 100 * spot.worth / best for spot in spots.spots}, abs=1)
    assert [drawn.covered(shape) for shape in drawn.of("restaurant")] == [set(spots.placed[0].squares)]
    assert drawn.texts("name").keys().isdisjoint(shown)
    assert Drawn(draw(CODE, overlays="spots").svg()).texts("worth").keys() > shown.keys()
    lines = cli("show", CODE, "--overlay", "spots", "--at", "11,5").stdout.splitlines()
    assert sum(line.count("++") for line in lines if "│" in line) == list(shown.values()).count(100)
    with pytest.raises(InputError, match="another map"):
        draw("A0", spots=spots)


@pytest.mark.parametrize(
    ("measure", "symbol"),
    [("beer", "B"), ("apartments", "A"), ("houses_without_drinks", "H"), ("drinks_without_houses", "L")],
)
def test_a_broken_measure_is_outlined(measure, symbol):
    code = "V0-X0-L0/.-.-./N0-.-U2"
    drawn = Drawn(draw(code, overlays="violations", preset="random", rules={measure: 0}).svg())
    paths = [[point for side in shape.paths() for point in side] for shape in drawn.of("violation")]
    middles = [square_at(*(sum(axis) / len(axis) for axis in zip(*path, strict=True))) for path in paths]
    assert symbol in {reference.lay_out(code)[at] for at in middles}


@pytest.mark.parametrize("buyer", ["cart", "truck", "zeppelin"])
def test_a_route_is_drawn_along_its_path(buyer):
    route = best_route(CODE, (11, 5), buyer, range=6)
    ((path,),) = (shape.paths() for shape in Drawn(draw(CODE, route=route).svg()).of("route"))
    visited = [square_at(*point) for point in path]
    if buyer == "zeppelin":
        assert list(map(reference.tile_of, visited)) == list(route.path)
    else:
        assert visited == [route.entrance, *route.path]
    with pytest.raises(InputError, match="another map"):
        draw("A0", route=route)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"overlays": ["raods"]}, "did you mean roads"),
        ({"overlays": 3}, "list of names"),
        ({"overlays": "violations"}, "player count"),
        ({"title": "x" * 201}, "at most 200"),
        ({"players": 9}, "player count"),
        ({"route": "cart"}, "best_route"),
        ({"starts": [(1, 1)]}, "place_starts"),
        ({"overlay": "roads"}, "unknown option"),
    ],
)
def test_bad_input(keywords, message):
    with pytest.raises(InputError, match=message):
        draw("A0-B0", **keywords)


def test_several_maps_lie_side_by_side_up_to_a_limit():
    root = ElementTree.fromstring(picture_file(read_boards([CODE, EVERY_KIND] * 6, None, {}), "svg", Shown()))
    boards = [shape for shape in shapes(root) if shape.role == "board"]
    assert len({(board.x, board.y) for board in boards}) == 12
    with pytest.raises(InputError, match="at most 12 maps"):
        picture_file(read_boards([CODE] * 13, None, {}), "png", Shown())


@pytest.mark.parametrize("values", [[(98, 1), (91, 4), (62, 7)], [(33.4, 0.5), (33.3, 0.75)], [(5, 5)]])
def test_a_trade_off_is_plotted_with_its_front_in_place(values):
    front = [(Map.parse(CODE), *pair) for pair in values]
    beaten = values[-1][0] - 0.01, values[0][1]
    svg = trade_off_picture(("a <b>", "c"), front, [*values, beaten]).svg()
    drawn = list(shapes(ElementTree.fromstring(svg)))
    marks = [(shape.x, shape.y) for shape in drawn if shape.role == "front"]
    assert len(marks) == len(values)
    assert marks == sorted(marks, reverse=True) == sorted(marks, key=lambda mark: -mark[1])
    assert [shape.role for shape in drawn].count("beaten") == 1
    assert svg.count(CODE) == len(values)


def test_histograms_shade_the_ideal_range():
    panels = [
        Histogram("<houses>", {3: 10, 4: 40, 5: 30, 7: 20}, Range(4, 6)),
        Histogram("open", {1: 1}, Range()),
        Histogram("nothing", {}, Range(2, 99)),
    ]
    picture = histograms_picture(panels)
    drawn = Drawn(picture.svg())
    bars, (left, _, right, _) = [bar.box() for bar in drawn.of("bar")][:4], drawn.of("ideal")[0].box()
    heights = [bottom - top for _, top, _, bottom in bars]
    assert [height / heights[0] for height in heights] == pytest.approx([1, 4, 3, 2], abs=0.01)
    assert [left < bar[0] and bar[2] < right for bar in bars] == [False, True, True, False]
    assert {"<houses>", "ideal 4..6 (70.0% inside)", "no limit"} <= set(all_text(picture.svg()))
    assert picture.png().startswith(b"\x89PNG")


def test_without_the_extra_a_png_says_what_to_install(monkeypatch, cli, tmp_path):
    monkeypatch.setitem(sys.modules, "resvg_py", None)
    with pytest.raises(MissingExtra):
        draw(CODE).png()
    result = cli("show", CODE, "-o", tmp_path / "map.png")
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert 'pip install ".[png]"' in result.stderr
    assert cli("show", CODE, "-o", tmp_path / "map.svg").exit_code == 0


def test_a_map_draws_itself_in_jupyter():
    assert Drawn(Map.parse("A0-.")._repr_svg_()).squares() == reference.lay_out("A0-.")
    assert draw(CODE)._repr_svg_() == draw(CODE).svg()


def test_a_plain_drawing_loads_nothing_heavy():
    script = (
        "import sys; from fcm_maps import Map; from fcm_maps.drawing import picture, terminal;"
        f"picture.draw({CODE!r}).svg(); terminal.terminal_map(Map.parse({CODE!r}), color=True);"
        "print([name for name in ('numpy', 'numba', 'ortools', 'resvg_py') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True, timeout=120).strip() == "[]"


def test_the_readme_picture_is_current_and_balanced():
    svg = (reference.ROOT / "docs/map.svg").read_text(encoding="utf-8")
    code = all_text(svg)[0]
    assert reference.is_balanced(code, 4)
    assert svg == draw(code).svg()
