"""The report in Chromium."""

import re
import shutil
import subprocess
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
    assert {*page.evaluate("[...document.images].map(image => image.naturalWidth > 0)")} == {True}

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


def by_stratum(page):
    return page.locator(".table", has_text="Accuracy by stratum")


def test_the_filter_finds_what_is_shown(visit, simulated_run):
    block = by_stratum(visit(simulated_run))
    headings = block.locator("th").all_inner_texts()

    def rows(typed):
        block.get_by_role("searchbox").fill(typed)
        found = block.locator("tbody tr:visible").all_inner_texts()
        return [dict(zip(headings, row.split("\t"), strict=True)) for row in found]

    every = rows("")
    first = every[0]
    minus = "\N{MINUS SIGN}"
    wanted = {
        "estimator=LocalWhittle": lambda row: row["Estimator"] == "LocalWhittle",
        "estimator=dfa": lambda row: row["Estimator"].startswith("DFA::"),
        "H=0.80": lambda row: row["H"] == "0.8",
        "H = 0.8": lambda row: row["H"] == "0.8",
        "H=0.8, n=256": lambda row: (row["H"], row["n"]) == ("0.8", "256"),
        "-0.0": lambda row: f"{minus}0.0" in row["Bias"],
        f"bias={first['Bias'].split()[0]}": lambda row: (
            row["Bias"].split()[0] == first["Bias"].split()[0]
        ),
        "DFA::=1+1": lambda row: row["Estimator"] == "DFA::=1+1",
        "ångström": lambda row: "Ångström" in row["Estimator"],
    }
    for typed, holds in wanted.items():
        expected = list(filter(holds, every))
        assert 0 < len(expected) < len(every), typed
        assert rows(typed) == expected, typed
    assert rows("H=0.6") == rows("estimator=Whittle") == rows("t=1") == []
    assert rows("contamination=clean") == [row for row in every if row["Contamination"] == "none"]


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_a_printed_table_has_its_headings_on_every_page(visit, simulated_run, tmp_path):
    visit(simulated_run).pdf(path=tmp_path / "report.pdf", height="4in", width="11in")
    printed = subprocess.check_output(["pdftotext", "-layout", tmp_path / "report.pdf", "-"])
    pages = [page for page in printed.decode().split("\f") if re.search(r"\nfGn +0\.\d", page)]
    assert len(pages) > 3 and all("Process" in page for page in pages)


def test_filter_and_order_survive_back(visit, simulated_run):
    page = visit(simulated_run)
    block = by_stratum(page)
    block.get_by_role("button", name="Bias").click()
    block.get_by_role("searchbox").fill("H=0.8")
    shown = block.locator("tbody tr:visible").all_inner_texts()
    page.locator("nav").get_by_role("link", name="Accuracy").click()
    page.goto((simulated_run / "run_summary.json").as_uri())
    page.go_back()
    playwright.expect(block.get_by_role("searchbox")).to_have_value("H=0.8")
    assert block.locator("tbody tr:visible").all_inner_texts() == shown


def test_a_series_link_reopens_its_panel(visit, observed_run):
    page = visit(observed_run)
    panel = page.locator("#series-1")
    for _ in range(2):
        page.get_by_role("link", name=AWKWARD[1]).first.click()
        assert panel.evaluate("node => node.open")
        panel.locator("> summary").click()
        assert not panel.evaluate("node => node.open")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not installed")
def test_printing_includes_the_panels(visit, observed_run, tmp_path):
    page = visit(observed_run)
    closed = page.locator("details:not([open])").count()
    page.pdf(path=tmp_path / "report.pdf")
    printed = subprocess.check_output(["pdftotext", tmp_path / "report.pdf", "-"]).decode()
    assert printed.count("Log-log plots") >= 7 <= closed
    assert page.locator("details:not([open])").count() == closed


@pytest.mark.parametrize("run", ["simulated_run", "observed_run"])
def test_a_table_links_to_its_csv_and_keeps_its_labels_on_a_phone(visit, run, request):
    page = visit(request.getfixturevalue(run))
    assert page.locator(".table:has([data-v]):not(:has(a.source)) h3").all_inner_texts() == []
    page.set_viewport_size({"width": 360, "height": 740})
    page.eval_on_selector_all(".scroll", "all => all.forEach(box => box.scrollLeft = 9999)")
    boxes = page.eval_on_selector_all(
        "section > .table td:first-child",
        "all => all.map(cell => cell.getBoundingClientRect().toJSON())",
    )
    assert all(0 <= box["left"] < box["right"] < 220 for box in boxes)
    if run == "simulated_run":
        assert by_stratum(page).locator(".scroll").evaluate("box => box.scrollLeft") > 0
        label = (
            by_stratum(page)
            .locator("td")
            .first.evaluate("cell => cell.textContent + getComputedStyle(cell, '::after').content")
        )
        assert re.fullmatch(r'fGn", H=0.5, n=\d+, none, .+"', label)
