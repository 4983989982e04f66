"""The manual's examples run, its links lead somewhere, and it covers the public API."""

import re
from pathlib import Path

import pytest

import fcm_maps

ROOT = Path(__file__).parent.parent.parent
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def text_of(name):
    return PAGES[name].read_text(encoding="utf-8")


@pytest.mark.parametrize("name", [name for name in PAGES if "```python" in text_of(name)])
def test_python_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples, namespace = re.findall(r"```python\n(.*?)```", text_of(name), re.DOTALL), {}
    assert examples
    for example in examples:
        exec(compile(example, name, "exec"), namespace)


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_files_and_headings(name):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(name)):
        page = PAGES[name].parent / target if target else PAGES[name]
        assert page.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]


def test_the_readme_lists_every_page():
    assert [
        name for name in PAGES if name != "README.md" and f"docs/{name}" not in text_of("README.md")
    ] == []


def test_every_public_name_is_importable_and_documented():
    for name in fcm_maps.__all__:
        assert getattr(fcm_maps, name).__name__ == name
        assert re.search(rf"`{name}\b", text_of("api.md")), name
