"""The page's scripts, read as text."""

import re
from graphlib import TopologicalSorter
from importlib.resources import files

from tests.support import reference

SCRIPTS = {
    path.name: path.read_text(encoding="utf-8")
    for path in (files("fcm_maps") / "server" / "static").iterdir()
    if path.name.endswith(".js")
}
IMPORTS = {name: set(re.findall(r'^import [^;]*"\./(.+)";', text, re.M)) for name, text in SCRIPTS.items()}


def test_imports_form_no_circle():
    assert "history.js" in IMPORTS["main.js"]
    assert set(TopologicalSorter(IMPORTS).static_order()) == set(SCRIPTS)


def test_no_script_names_a_rule():
    """One-word names are left out, as they are also plain English and fields of a start or a route."""
    names = [name for name in reference.published(4)["rules"] if "_" in name]
    assert "road_systems" in names
    assert [(script, name) for script, text in SCRIPTS.items() for name in names if name in text] == []
