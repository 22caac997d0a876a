"""Every example runs: the Python blocks of each page, the scripts, and the docstrings."""

import doctest
import importlib
import inspect
import pkgutil
import re
import runpy
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import surefoot

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
MODULES = [found.name for found in pkgutil.walk_packages(surefoot.__path__, "surefoot.")]


def code_of(page):
    return "".join(re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def name_of(path):
    return path.relative_to(ROOT).as_posix()


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")


@pytest.mark.parametrize("page", [page for page in PAGES if code_of(page)], ids=name_of)
def test_page_runs(page):
    exec(compile(code_of(page), name_of(page), "exec"), {"__name__": "__main__"})


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere_and_tables_are_filled(page):
    text = page.read_text("utf-8")
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target)
    assert re.findall(r"<!-- table: (\S+) -->\s*<!-- end -->", text) == []


def test_the_reference_has_every_public_name():
    text = "".join(page.read_text("utf-8") for page in (ROOT / "docs" / "reference").glob("*.md"))
    listed = {name.split(".")[0] for name in re.findall(r"^::: surefoot\.(\S+)", text, re.M)}
    assert listed == {*surefoot.__all__, "dask", "plot", "river"}


@pytest.mark.parametrize("script", sorted((ROOT / "examples").glob("*.py")), ids=name_of)
def test_script_runs(script, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [str(script)])
    runpy.run_path(str(script), run_name="__main__")
    assert capsys.readouterr().out


def test_docstring_examples():
    finder, runner = doctest.DocTestFinder(), doctest.DocTestRunner()
    modules = [importlib.import_module(name) for name in MODULES]
    tests = [test for module in modules for test in finder.find(module)]
    # A public class names a public module as its own, so the search of its file passes it over.
    for public in (surefoot, surefoot.core):
        names = {name: getattr(public, name) for name in public.__all__}
        for cls in filter(inspect.isclass, names.values()):
            tests += finder.find(cls, module=False, globs=names)
    for test in {test.docstring: test for test in tests}.values():
        runner.run(test)
    assert runner.failures == 0
    assert runner.tries > 50
