"""Nothing is lost to a reload, a dropped connection or a killed server."""

import io
from urllib.parse import urlsplit

import numpy as np
from playwright.sync_api import expect

from benchmarks.browser import served
from driftbloom import World
from tests.lab.driver import Lab, stepped


def work_on(lab, preset):
    world = lab.load(stepped(preset, 15))
    lab.field("Erase").check()
    lab.drag((1, 1), (30, 30))
    lab.keys("s", "s", "s", "b")
    world.erase_sites([(x, x) for x in range(1, 31)])
    world.step(3)
    world.seek(17)
    lab.shows(world)
    return world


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


def test_a_duplicated_tab_gets_a_copy_of_its_own(lab):
    world = work_on(lab, "foam")
    lab.page.reload()  # so that all is certainly in storage
    lab.shows(world)
    with lab.page.expect_popup() as opened:
        lab.page.evaluate("void open(location.href)")  # copies session storage, as Duplicate does
    twin = Lab(opened.value)
    twin.shows(world)
    twin.button("Clear").click()
    assert twin.world().counts["population"] == 0
    assert lab.world().fingerprint == world.fingerprint


def test_a_new_tab_offers_the_world_of_a_closed_one(lab, server):
    world = work_on(lab, "archipelago")
    lab.page.reload()
    lab.shows(world)
    lab.page.close()
    later = Lab(lab.page.context.new_page())
    later.page.goto(server.addresses[0])
    later.button("Reopen it").click()
    later.shows(world)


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
