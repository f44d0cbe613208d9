"""The atlas, in a real browser."""

import re
import shutil
import sys
from contextlib import ExitStack

import pytest
from PIL import Image
from playwright.sync_api import expect

from driftbloom.lab.hosts.server.atlas import Atlas
from driftbloom.lab.hosts.server.tabs import Tabs
from driftbloom.lab.session import Setup
from tests.experiments.sweeping import SMALL, made_here
from tests.lab.driver import Lab
from tests.lab.serving import running

DESKTOP, PHONE = {"width": 1440, "height": 900}, {"width": 390, "height": 844}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return made_here(tmp_path_factory.mktemp("sweep"))


def serving(folder, **options):
    return running(Tabs(Setup(atlas=Atlas(folder))), **options)


@pytest.fixture
def visit(browser):
    """Starts a lab, with a sweep's folder, and opens the address that it would print."""
    errors = []
    with ExitStack() as stack:

        def open_lab(folder, viewport=DESKTOP, host="127.0.0.1", **options):
            server = stack.enter_context(serving(folder, host=host))
            page = browser.new_page(viewport=viewport, reduced_motion="reduce", **options)
            stack.callback(page.close)
            page.on("pageerror", errors.append)
            page.goto(server.addresses[0])
            return page

        yield open_lab
    assert errors == []


def rows_at(results, **settings):
    return [row for row in results.table().to_pylist() if settings.items() <= row.items()]


def cell(page, place):
    return page.get_by_role("link", name=re.compile(f"^{place}:"))


def expect_run(page, fingerprint):
    expect(page.locator("#remark")).to_have_text(fingerprint)


def expect_sound(page):
    expect(page.locator(".thumbnail:empty")).to_have_count(0)
    assert Lab(page).violations() == []
    assert Lab(page).overflows() == []


def test_a_cell_shows_its_mean_and_interval_and_a_click_opens_its_run(visit, results):
    page = visit(results.folder)
    page.get_by_label("Measure").select_option("population")
    page.locator("#held select").select_option(label="wrap")
    rows = rows_at(results, capacity=40, support=1, edges="wrap")
    mean = sum(row["population"] for row in rows) / 3
    chosen = cell(page, "Capacity 40, Support 1")
    expect(chosen).to_contain_text(re.compile(f"^({mean:.1f}|{mean:.0f}) (±|0)"))
    chosen.hover()
    expect(page.locator("#place")).to_have_text("Capacity 40, Support 1")
    expect(page.locator("#interval")).to_have_text(re.compile(r"95% interval \S+ to \S+, from 3 runs"))
    chosen.click()
    expect_run(page, rows[0]["fingerprint"])

    page.go_back()
    expect(page.locator("#title")).to_have_text("Final population")
    page.get_by_role("link", name=f"Open run {rows[2]['run']}:").click()
    expect_run(page, rows[2]["fingerprint"])
    page.get_by_role("link", name="Atlas").click()
    expect(page.locator("#title")).to_have_text("Final population")


def test_the_keyboard_reaches_any_run_through_the_end_states(visit, results):
    page = visit(results.folder)
    page.get_by_label("End states").check()
    page.locator("#x").select_option("support")  # swaps the two
    expect(page.locator(".title.y")).to_have_text("Capacity")
    expect(page.locator("#map .thumbnail > *")).to_have_count(12)
    expect_sound(page)
    page.locator("#held select").focus()
    for key in ("Tab", "Home", "ArrowDown", "ArrowDown", "ArrowRight", "ArrowUp"):
        page.keyboard.press(key)
    expect(page.locator("#place")).to_have_text("Support 1, Capacity 40")
    page.keyboard.press("Enter")
    expect_run(page, rows_at(results, capacity=40, support=1, edges="bounded")[0]["fingerprint"])


def test_on_a_phone_one_tap_chooses_and_the_next_opens(visit, results):
    page = visit(results.folder, PHONE, has_touch=True)
    cell(page, "Capacity 80, Support 3").focus()
    cell(page, "Capacity 10, Support 0").tap()
    expect(page.locator("#readout")).to_contain_text("Capacity 10, Support 0: 0.")
    expect_sound(page)
    cell(page, "Capacity 10, Support 0").tap()
    expect_run(page, rows_at(results, capacity=10, support=0, edges="bounded")[0]["fingerprint"])
    expect_sound(page)


@pytest.mark.skipif(sys.platform == "darwin", reason="its only loopback address is the one that needs no token")
def test_with_a_token_the_atlas_answers_only_the_browser_that_has_it(visit, results):
    page = visit(results.folder, host="127.0.0.2")
    expect(page.locator("#runs img")).to_have_count(3)
    page.context.clear_cookies()
    assert "needs its token" in page.reload().text()


def test_an_unfinished_million_fills_in_and_saves_its_diagram(visit, tmp_path):
    vary = {"capacity": {"from": 1001, "to": 2000}, "density": {"from": 0, "to": 1, "count": 1000}}
    million = SMALL | {"replicates": 1, "vary": vary}
    made_here(tmp_path, million, range(0))
    page = visit(tmp_path, PHONE)
    expect(page.locator("#subtitle")).to_contain_text("unfinished: 0 of 1,000,000 runs")
    made_here(tmp_path, million, range(300, 320))
    expect(page.locator("#subtitle")).to_contain_text("20 of 1,000,000")
    page.locator("#map a[href]").first.focus()
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#runs a")).to_have_count(8)
    expect_sound(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Save diagram").click()
    assert Image.open(download.value.path()).format == "PNG"


def test_end_states_keep_the_chosen_cell_where_there_are_many(visit, tmp_path):
    made_here(tmp_path, SMALL | {"replicates": 1, "steps": 10, "vary": {"capacity": {"from": 1, "to": 30}}})
    page = visit(tmp_path)
    cell(page, "Capacity 9").focus()
    page.get_by_label("End states").check()
    expect(page.locator("#map .thumbnail > *")).to_have_count(30)
    expect(page.locator("#place")).to_have_text("Capacity 9")


def test_it_reconnects_and_follows_a_folder_that_is_replaced(browser, tmp_path):
    made_here(folder := tmp_path / "sweep", runs=range(5))
    with browser.new_page() as page:
        with serving(folder) as server:
            page.goto(server.addresses[0])
            expect(page.locator("#subtitle")).to_contain_text("5 of 72")
        expect(page.get_by_role("alert")).to_contain_text("Connection lost")
        made_here(folder, runs=range(5, 9))
        with serving(folder, port=server.port):
            expect(page.locator("#subtitle")).to_contain_text("9 of 72")
            expect(page.locator("#trouble")).to_be_hidden()
            page.locator("#held select").select_option("pooled")
            old_run = page.locator("#map a[href]").first.evaluate("(it) => it.href")
            shutil.rmtree(folder)
            made_here(folder, {"preset": "foam", "steps": 3, "set": {"size": 20}, "vary": {"stride": [1, 2]}})
            expect(page.locator("#facts")).to_contain_text("Orbital Bloom")
            expect(cell(page, "Stride 2")).to_be_visible()
            assert "another sweep" in page.goto(old_run).text()
