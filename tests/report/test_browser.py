"""The report in Chromium."""

import shutil
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from report.report_aids import AWKWARD

playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    """Opens a run's report. A console message, dialog or request for a file fails the test."""
    page, faults = browser.new_page(viewport={"width": 1366, "height": 768}), []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, faults.append)
    page.on("request", lambda asked: asked.is_navigation_request() or faults.append(asked.url))

    def open_report(folder):
        page.goto((folder / "html/report.html").as_uri())
        return page

    yield open_report
    page.close()
    assert faults == []


@pytest.mark.parametrize("run", ["simulated_run", "observed_run"])
def test_links_work_and_nothing_overflows_a_phone(visit, run, request):
    folder = request.getfixturevalue(run)
    page = visit(folder)
    ids = page.eval_on_selector_all("[id]", "all => all.map(node => node.id)")
    linked = set()
    for href in map(urlsplit, page.eval_on_selector_all("a", "all => all.map(a => a.href)")):
        assert href.scheme == "file"
        assert not href.fragment or href.fragment in ids
        linked.add(Path(url2pathname(href.path)))
    assert [path for path in linked if not path.exists()] == []
    files = [path for path in folder.rglob("*") if path.is_file() and path.name[0] != "."]
    assert [path for path in files if not {path, path.parent} & linked] == []
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True]

    page.set_viewport_size({"width": 360, "height": 740})
    page.eval_on_selector_all("details", "all => all.forEach(node => node.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_table_sorts_and_filters(visit, simulated_run):
    block = visit(simulated_run).locator(".table", has_text="Accuracy by stratum")
    headings = block.locator("th").all_inner_texts()

    def column(name):
        return block.locator(
            f"tr:visible td:nth-child({headings.index(name) + 1})"
        ).all_inner_texts()

    def biases():
        return [float(text.split()[0].replace("\N{MINUS SIGN}", "-")) for text in column("Bias")]

    before = biases()
    assert before != sorted(before) and min(before) < 0 < max(before)
    block.get_by_role("button", name="Bias").click()
    assert biases() == sorted(before)
    block.get_by_role("button", name="Bias").click()
    assert biases() == sorted(before, reverse=True)

    assert {f"DFA::{name}" for name in AWKWARD} <= set(column("Estimator"))
    block.get_by_role("searchbox").fill("::007 H=0.8")
    assert column("Estimator") == ["DFA::007"] * 2
    assert column("H") == ["0.8"] * 2


def test_the_title_stays_text(visit, simulated_run):
    page = visit(simulated_run)
    assert page.title() == page.inner_text("h1") == "</title><script>alert(1)</script>"


def test_the_overview_opens_a_series(visit, observed_run):
    page = visit(observed_run)
    forest = page.locator("#series-1 .forest")
    playwright.expect(forest).to_be_hidden()
    page.get_by_role("link", name=AWKWARD[1]).click()
    playwright.expect(forest).to_be_visible()
    assert forest.locator("circle").count() == 2
