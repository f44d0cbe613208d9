"""Nothing is lost to a reload, a dropped connection or a killed server."""

import io
import re
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.browser import served
from driftbloom import World
from driftbloom.lab.session import wire
from tests.lab.driver import Lab, stepped, world_of_format_1
from tests.lab.serving import running, until

COUNT_ATTEMPTS = """() => {
  window.attempts = { fetch: 0, WebSocket: 0 };
  window.fetch = new Proxy(fetch, { apply: (it, _, given) => (attempts.fetch++, it(...given)) });
  window.WebSocket = new Proxy(WebSocket, { construct: (it, given) => (attempts.WebSocket++, new it(...given)) });
}"""
STORE_FORMAT_1 = """({ lab }, all) => lab.autosave.database.write(({ headers, entries }) => {
  headers.put({ tab: "old", used: 1 });
  for (const [name, it] of Object.entries(all)) {
    entries.put({ tab: "old", name, value: it.length ? new Uint8Array(it) : it });
  }
})"""
BLOCK_STORAGE = """for (const name of ["sessionStorage", "localStorage", "indexedDB"]) {
  Object.defineProperty(window, name, { get() { throw new DOMException("Denied", "SecurityError"); } });
}"""


def stored(lab, words, count=1):
    """Wait until so many recent worlds with these words are in the browser's storage."""
    details = "async ({ lab }) => (await lab.autosave.database.headers()).map((it) => it.summary?.detail ?? '')"
    until(lambda: sum(words in detail for detail in lab.root.evaluate(details)) >= count)


def work_on(lab, preset):
    world = lab.load(stepped(preset, 15))
    lab.field("Erase").check()
    lab.drag((1, 1), (30, 30))
    lab.keys("s", "s", "s", "b")
    world.erase_sites([(x, x) for x in range(1, 31)])
    world.step(3)
    world.seek(17)
    expect(lab.field("Timeline")).to_have_attribute("max", "18")  # it passes generation 17 on the way there too
    lab.shows(world)
    return world


@pytest.mark.hosts("server")
@pytest.mark.firefox
def test_a_reload_and_a_dropped_connection_keep_the_world_and_its_undo(lab, server):
    world = work_on(lab, "archipelago")
    lab.page.reload()
    lab.shows(world)
    tab = server.tabs._tabs[lab.page.evaluate("sessionStorage.tab")]
    lab.page.evaluate(
        """() => { const { send } = WebSocket.prototype;
        WebSocket.prototype.send = function () { WebSocket.prototype.send = send; this.close(); }; }"""
    )
    lab.keys("s")
    expect(lab["#notice"]).to_contain_text("connection was lost")
    expect(lab["#offline"]).to_be_hidden()
    lab.keys("z")
    world.undo()
    lab.shows(world)
    assert tab.client is not None


@pytest.mark.hosts("server", "site")
def test_a_duplicated_tab_gets_a_copy_of_its_own(lab):
    world = work_on(lab, "foam")
    stored(lab, "generation 17, 1 edit")
    with lab.page.expect_popup() as opened:
        lab.page.evaluate("void open(location.href)")  # copies session storage, as Duplicate does
    twin = Lab(opened.value)
    twin.wait_until_ready().shows(world)
    twin.button("Clear").click()
    assert twin.world().counts["population"] == 0
    assert lab.world().fingerprint == world.fingerprint


@pytest.mark.hosts("server")
def test_both_worlds_come_back_after_the_server_is_killed_even_if_too_big_for_a_link(new_lab):
    big = World.from_preset("foam", size=1024, field="empty")
    big.place(np.ones((1000, 1000), bool), 0, 0, np.random.default_rng(1).integers(0, 8, (1000, 1000)))
    big.step(2)
    big.save(file := io.BytesIO())
    with served() as (address, _):
        lab = new_lab(address)
        lab.open_file("big.dbw", file.getvalue())
        lab.shows(big)
        small = work_on(lab, "archipelago")
    expect(lab["#offline"]).to_contain_text("Connection lost")
    port = urlsplit(address).port
    with served(port=port):
        expect(lab["#offline"]).to_be_hidden()
        assert lab.world().fingerprint == small.fingerprint
        expect(lab.field("Timeline")).to_have_attribute("max", "18")
    with served(port=port):  # this time from storage, and with a world that the last server never saw
        lab.page.reload()
        lab.shows(small)
        lab.field("Orbital Bloom").check()
        lab.shows(big)


@pytest.mark.hosts("server")
@pytest.mark.firefox
def test_while_the_server_is_away_no_websocket_is_tried(new_lab):
    """Firefox would hold each later one back for longer."""
    with running() as server:
        lab = new_lab(server.addresses[0])
        lab.page.evaluate(COUNT_ATTEMPTS)
    lab.page.wait_for_function("attempts.fetch >= 4")
    with running(port=server.port):
        expect(lab["#offline"]).to_be_hidden()
        assert lab.page.evaluate("attempts.WebSocket") == 1


@pytest.mark.hosts("server", "site")
def test_a_reload_brings_back_the_worlds_of_both_systems(lab):
    first, second = work_on(lab, "foam"), work_on(lab, "archipelago")
    stored(lab, "generation 17, 1 edit", 2)
    lab.page.reload()
    lab.wait_until_ready().shows(second)
    lab.field("Orbital Bloom").check()
    lab.shows(first)


def test_recent_lists_the_edited_worlds_of_every_system_even_after_they_are_replaced(lab):
    worlds = {"Orbital Bloom": work_on(lab, "foam"), "Drifting Chains": work_on(lab, "archipelago")}
    for name in ("flocks", "lace"):
        lab.ask("preset", name=name)
    for title, world in worlds.items():
        lab.button("Recent").click()
        lab["#recent-worlds button"].filter(has_text=re.compile(f"{title}.*1 edit")).click()
        lab.shows(world)
        assert lab.world().end == 18


@pytest.mark.hosts("server", "site")
def test_a_new_tab_has_the_recent_worlds_of_one_that_still_plays_and_keeps_them_over_a_reload(lab):
    world = work_on(lab, "archipelago")
    lab.field("Orbital Bloom").check()
    lab.button("Play").click()
    stored(lab, "generation 17, 1 edit")
    later = Lab(lab.page.context.new_page())
    later.page.goto(lab.page.url)
    expect(later.wait_until_ready().button("Show them")).to_be_visible()
    later.page.reload()
    later.wait_until_ready().button("Recent").click()
    later["#recent-worlds button"].filter(has_text="1 edit").click()
    later.shows(world)


@pytest.mark.hosts("server")
def test_a_world_kept_in_format_1_is_among_the_recent_ones(lab):
    entries = wire.unpack(Path(__file__).with_name("autosave-1.bin").read_bytes())
    plain = {name: list(value) if isinstance(value, bytes) else value for name, value in entries.items()}
    lab.root.evaluate(STORE_FORMAT_1, plain)
    lab.page.reload()
    lab.button("Recent").click()
    lab["#recent-worlds button"].filter(has_text="Drifting Chains").click()
    lab.shows(world_of_format_1())


@pytest.mark.hosts("server")
def test_after_site_data_is_cleared_the_open_world_is_stored_again(lab):
    world = work_on(lab, "foam")
    clear = {"origin": lab.page.url.rstrip("/"), "storageTypes": "all"}
    lab.page.context.new_cdp_session(lab.page).send("Storage.clearDataForOrigin", clear)
    lab.keys("s")
    world.step()
    lab.shows(world)
    stored(lab, "generation 18, 1 edit")


@pytest.mark.hosts("server")
def test_with_site_data_blocked_the_page_works_and_says_so(lab):
    lab.page.add_init_script(BLOCK_STORAGE)
    lab.page.reload()
    expect(lab["#notice"]).to_contain_text("cannot store")
    work_on(lab, "foam")
    lab.button("Recent").click()
    expect(lab["#no-recent"]).to_be_visible()
