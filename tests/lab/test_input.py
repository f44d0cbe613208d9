"""Input as people give it: numbers, keys on any layout, and slips that must not edit the world."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from driftbloom import World
from driftbloom.systems.look import VIOLET
from tests.lab.driver import colours_of, find, rgb, stepped
from tests.lab.firefox import launch_firefox
from tests.lab.hosts import AddressHost
from tests.lab.serving import until


@pytest.mark.firefox
def test_what_is_no_number_gets_a_message_and_changes_nothing(lab):
    world = lab.load(stepped("archipelago", 3))
    for label, text, words in (
        ("Support", "1,2", "“1,2”"),
        ("Capacity", "1k", "“1k”"),
        ("Capacity", "1.000", "without the dot"),
        ("Field seed", "1,5", "“1,5”"),
        ("Density", "", "left empty"),
        ("Density", "half", "“half”"),
        ("Generation", "1,2", "“1,2”"),
    ):
        before = lab.field(label).input_value()
        lab.enter(label, text)
        expect(lab["#notice"]).to_contain_text(words)
        expect(lab.field(label)).to_have_value(before)
    assert lab.world().fingerprint == world.fingerprint


@pytest.mark.firefox
def test_numbers_are_read_as_they_are_meant_and_shown_whole(lab):
    world = lab.load(stepped("archipelago", 0))
    for label, text, value in (
        ("Capacity", "1,000", 1000),
        ("Capacity", " 2 500", 2500),
        ("Density", "0,0125", 0.0125),
    ):
        lab.enter(label, text)
        world.configure(**{label.lower(): value})
        lab.shows(world)
        expect(lab.field(label)).to_have_value(str(value))
        assert lab.field(label).evaluate("(it) => it.scrollWidth <= it.clientWidth")
    lab.keys("ArrowUp", "ArrowUp", "ArrowUp", "ArrowDown")
    world.configure(density=0.0325)
    assert lab.world().scenario == world.scenario


def test_keys_work_on_cyrillic_and_greek_layouts(lab):
    keyboard = lab.page.context.new_cdp_session(lab.page)
    for key, code in (
        ("ы", "KeyS"),
        ("\N{GREEK SMALL LETTER SIGMA}", "KeyS"),
        ("Ы", "KeyS"),
        ("и", "KeyB"),
        ("s", "Semicolon"),
    ):
        keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code})
    assert lab.world().generation == 3


@pytest.mark.firefox
def test_keys_work_after_any_control_was_used(lab):
    def choose_speed():
        """A real click would open the browser's own list, which is out of a test's reach."""
        lab.field("Speed").evaluate("(it) => void (it.dispatchEvent(new PointerEvent('pointerdown')), it.focus())")
        lab.field("Speed").select_option("8")

    lab.load(stepped("foam", 5))
    lab.ask("configure", settings={"stride": 2})
    for use in (lab.button("Undo").click, choose_speed, lab.field("Erase").check, lab.field("Inspect").check):
        use()
        lab.keys("Home", "s", "ArrowLeft")
        expect(lab["#site"]).to_have_text("Site (16, 16) at generation 1")
        lab.keys("Escape")
        expect(lab["#inspector"]).to_be_hidden()
    for generation, control in enumerate((lab.button("Undo"), lab.field("Speed"), lab.field("Inspect")), 2):
        control.focus()
        lab.keys("s")
        expect(lab.field("Generation")).to_have_value(str(generation))


def test_enter_and_delete_leave_an_inspected_site_alone(lab):
    world = lab.load(stepped("foam", 3))
    lab.keys("Enter", "Enter", "Delete")
    for occupied, key in ((False, "Enter"), (True, "Delete"), (True, "Backspace")):
        lab.inspect(find(world, lambda why, it=occupied: why.occupied == it).site)
        lab.keys(key)
        expect(lab["#notice"]).to_contain_text("by key")
    assert not lab.world().recipe.edits


def test_the_middle_button_pans_and_pastes_nothing(lab):
    world = lab.load(stepped("foam", 3))
    lab["#world"].evaluate(
        """(canvas, link) => canvas.addEventListener("pointerup", () => {
          const clipboardData = new DataTransfer();
          clipboardData.setData("text/plain", link);
          queueMicrotask(() => setTimeout(() => canvas.dispatchEvent(
            new ClipboardEvent("paste", { clipboardData, bubbles: true, composed: true }))));
        })""",
        stepped("flocks", 0).link(),
    )
    lab.page.mouse.click(*lab.point(5, 5), button="middle")
    lab.page.evaluate("new Promise((resolve) => setTimeout(resolve, 50))")
    assert lab.world().fingerprint == world.fingerprint


def test_a_link_is_found_however_it_is_passed_on(lab):
    for steps, form in enumerate(("[{0}]({0})", "> `{0}`", "Look: “{0}”, it moves!"), 1):
        world = stepped("foam", steps)
        lab.transfer("paste", "", form.format(world.link().replace("#", "%23" if steps == 2 else "#")))
        lab.shows(world)


def test_a_notice_about_a_moment_goes_with_that_moment(lab):
    lab.load(stepped("archipelago", 4, capacity=30))
    lab.ask("play", until="trim")
    expect(lab["#notice"]).to_contain_text("The next Step brings")
    lab.ask("step")
    assert lab["#notice"].is_hidden()


def test_the_selection_hides_no_neighbour_and_a_home_is_unlike_a_destination(lab):
    world = lab.load(stepped("archipelago", 0, field="empty", density=0))
    world.place(np.ones((3, 3)), 9, 9, 2)
    world.set_rules(birth_neighbors=9, turn_interval=0)
    world.step(6)
    lab.load(world)
    lab.inspect((16, 10))
    tiles = lab.tiles()
    assert {(x, y) for y, x in np.argwhere((tiles == 255).all(axis=-1).any(axis=(2, 3)))} == {(16, 10)}
    violet = (tiles == rgb(VIOLET)).all(axis=-1).sum(axis=(2, 3))
    assert violet[10, 10] > violet[10, 18] > 0


def test_colours_are_true_when_firefox_resists_fingerprinting(playwright, server):
    with (
        launch_firefox(playwright, **{"privacy.resistFingerprinting": True}) as firefox,
        AddressHost(firefox, server.addresses[0]).lab() as lab,
    ):
        world = lab.load(stepped("foam", 3))
        lab.page.evaluate("new Promise(requestAnimationFrame)")
        screen = np.array(Image.open(io.BytesIO(lab.page.screenshot())).convert("RGB"))
        scale = screen.shape[1] / lab.page.evaluate("innerWidth")
        corners = np.array([lab.point(x - 0.4, 7 - 0.4) for x in range(32)]) * scale
        assert (screen[*corners.astype(int).T[::-1]] == colours_of(world)[7]).all()


def test_on_a_phone_the_sheet_leaves_step_in_reach_and_the_drawer_takes_its_closing_tap(new_lab):
    lab = new_lab(width=390, height=844, has_touch=True)
    world = lab.load(stepped("archipelago", 30, size=120))
    why = max((world.explain(x, 42) for x in range(120)), key=lambda it: len(it.summary))
    lab.ask("select", site=why.site)
    assert lab["#verdict-text"].evaluate("(it) => it.scrollHeight <= it.clientHeight")
    lab.button("Evidence").tap()
    step = lab.button("Step").bounding_box()
    assert step["y"] + step["height"] <= lab["#context"].bounding_box()["y"]
    lab.button("Step").tap()
    expect(lab["#site"]).to_contain_text("generation 31")
    lab.button("Close the context").tap()
    expect(lab["#context"]).to_be_hidden()

    lab.field("Erase").check()
    lab.field("Brush size").fill("20")
    lab.button("Controls").tap()
    lab.page.touchscreen.tap(*lab.point(115, 60))
    expect(lab["#controls"]).to_be_hidden()
    assert not lab.world().recipe.edits


@pytest.mark.hosts("server")
def test_two_labs_share_a_document_and_an_unmount_leaves_nothing(lab, server):
    def listeners():
        window = cdp.send("Runtime.evaluate", {"expression": "window"})["result"]["objectId"]
        return len(cdp.send("DOMDebugger.getEventListeners", {"objectId": window})["listeners"])

    cdp, markup = lab.page.context.new_cdp_session(lab.page), lab.page.content()
    before = listeners()
    lab.page.evaluate(
        """async () => {
          const { mount } = await import("./page/mount.js");
          const { socketTransport } = await import("./hosts/server/static/socket.js");
          const second = await mount(document.body, socketTransport());
          await new Promise((resolve) => second.store.watch(["picture"], resolve));
          await second.actions.ask("seek", { generation: 5 });
          await second.actions.ask("play");
          second.unmount();
          window.gone = new WeakRef(second);
        }"""
    )
    assert (lab.page.content(), listeners()) == (markup, before)
    assert lab.world().fingerprint == World.from_preset("foam").fingerprint
    until(lambda: cdp.send("HeapProfiler.collectGarbage") is not None and lab.page.evaluate("!gone.deref()"))
