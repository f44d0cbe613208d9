"""The controls, the gestures, the keys, and the page on every kind of screen."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from driftbloom import World
from driftbloom.systems.registry import SYSTEMS
from tests.lab.driver import colours_of, find, stepped


def empty():
    return stepped("foam", 0, field="empty")


@pytest.mark.hosts("server", "site")
def test_it_plays_at_once_unless_reduced_motion_is_asked_for(new_lab):
    new_lab(reduced_motion="no-preference").passes(3)
    calm = new_lab()
    calm.ask("speed", rate=60)
    calm.shows(World.from_preset("foam"))


@pytest.mark.hosts("server", "site")
def test_every_rule_has_a_control_and_each_system_keeps_its_world(lab):
    left = {}
    for system in SYSTEMS.values():
        lab.field(system.title).check()
        for rule in system.rules.model_fields.values():
            expect(lab.field(rule.title)).to_be_visible()
            expect(lab["#rules"]).to_contain_text(rule.description)
        lab.button("Step").click()
        left[system.title] = lab.world()
    for title, world in left.items():
        lab.field(title).check()
        lab.shows(world)
        assert world.generation == 1


@pytest.mark.firefox
def test_controls_make_the_same_edits_as_python(lab):
    world = World.from_preset("flocks")
    lab.button("Flocks").click()
    lab.shows(world)
    expect(lab["#gallery img"]).to_have_count(lab["#gallery button"].count())
    assert lab["#gallery img"].evaluate_all("(all) => Promise.all(all.map((it) => it.decode())).then(() => all.length)")
    for act, settings in (
        (lambda: lab.field("80").check(), {"size": 80}),
        (lambda: lab.enter("Density", 0.125), {"density": 0.125}),
        (lambda: lab.field("Field").select_option("ring"), {"field": "ring"}),
        (lambda: lab.enter("Heading seed", 4_000_000_000), {"heading_seed": 4_000_000_000}),
        (lambda: (lab.field("Custom").check(), lab.enter("Width", 50)), {"width": 50}),
        (lambda: lab.field("Edges").select_option("bounded"), {"edges": "bounded"}),
        (lambda: lab.field("Protection").click(), {"protection": not world.scenario.rules.protection}),
        (lambda: (lab.enter("Death above", 2), lab.enter("Death below", 5)), {"death_above": 2, "death_below": 5}),
    ):
        lab.button("Step").click()
        act()
        world.step()
        world.configure(**settings)
        lab.shows(world)
    expect(lab["#rules"]).to_contain_text("Matches 3 and 4 neighbours.")
    for name, act in (("Clear", world.clear), ("Reset", world.reset)):
        lab.button(name).click()
        act()
        lab.shows(world)


@pytest.mark.firefox
def test_an_edit_pauses_and_a_refused_one_changes_nothing(lab):
    lab.button("Play").click()
    lab.passes(2)
    lab.enter("Radius", 99)
    expect(lab["#notice"]).to_contain_text("radius must be a whole number from 1 to 12, not 99")
    expect(lab.field("Radius")).to_have_value("8")
    expect(lab.button("Pause")).to_be_visible()
    lab.enter("Radius", 3)
    expect(lab.button("Play")).to_be_visible()
    assert set(lab["#counts dd"].all_inner_texts()[1:]) == {"0"}


def test_trouble_goes_when_the_user_moves_on(lab):
    for move_on in (lambda: lab.enter("Generation", 3), lambda: lab.inspect((5, 5)), lambda: lab.keys("s")):
        lab.open_file("empty.rle", b"")
        expect(lab["#notice"]).to_be_visible()
        move_on()
        expect(lab["#notice"]).to_be_hidden()


@pytest.mark.firefox
def test_keys_alone_reach_the_evidence_and_each_step_is_announced(lab):
    world = stepped("foam", 1, size=120)
    lab.keys("s")
    expect(lab["#announcer"]).to_have_text(f"Paused at generation 1, population {world.counts['population']:,}.")
    lab.keys("ArrowLeft")
    expect(lab["#announcer"]).to_contain_text(world.explain(60, 60).summary)
    lab.keys("e", "Tab")
    expect(lab.button("Deselect")).to_be_focused()
    lab.keys("Escape")
    expect(lab["#world"]).to_be_focused()
    assert lab.world().generation == 1
    expect(lab["#inspector"]).to_be_visible()


def test_the_chart_draws_no_line_across_a_seek(lab):
    lab.enter("Generation", 50)
    expect(lab["#chart"]).to_have_attribute("aria-label", re.compile("from generation 50 to 50"))


@pytest.mark.firefox
def test_a_fast_stroke_has_no_gaps_and_is_one_edit(lab):
    world = lab.load(empty())
    lab.field("Paint").check()
    lab.field("Brush heading").select_option("E")
    lab.drag((2, 2), (29, 2), (2, 29))
    world.paint_sites([(x, 2) for x in range(2, 30)] + [(x, 31 - x) for x in range(2, 30)], 2)
    lab.shows(world)
    lab.field("Erase").check()
    lab.field("Brush size").fill("5")
    lab.drag((15, 2))
    world.erase_sites([(x, 2) for x in range(13, 18)])
    lab.shows(world)
    lab.button("Undo").click()
    lab.button("Undo").click()
    lab.shows(empty())


def test_touch_and_pen_paint_and_a_pinch_only_zooms(new_lab):
    lab = new_lab(width=390, height=844, has_touch=True, device_scale_factor=2)
    world = lab.load(empty())
    lab.field("Paint").check()
    lab.touch([lab.point(3, 3)], [lab.point(12, 3)])
    pen = lab.page.context.new_cdp_session(lab.page)
    for kind, (x, y) in (("mousePressed", lab.point(5, 9)), ("mouseReleased", lab.point(5, 9))):
        pen.send("Input.dispatchMouseEvent", {"type": kind, "x": x, "y": y, "button": "left", "pointerType": "pen"})
    world.paint_sites([(5, 9)] + [(x, 3) for x in range(3, 13)])
    lab.shows(world)
    cell = lab.geometry()[2]
    lab.touch([lab.point(14, 20), lab.point(18, 20)], [lab.point(12, 20), lab.point(20, 20)])
    assert lab.world().fingerprint == world.fingerprint
    assert lab.geometry()[2] == pytest.approx(2 * cell, abs=3)


@pytest.mark.firefox
def test_zoom_keeps_the_site_under_the_pointer_and_fit_undoes_a_pan(lab):
    fitted, point = lab.geometry(), lab.point(30, 40)
    lab.page.mouse.move(*point)
    lab.page.mouse.wheel(0, -400)
    lab.page.mouse.click(*point)
    expect(lab["#site"]).to_contain_text("(30, 40)")
    zoomed = lab.geometry()
    assert zoomed[2] > 2 * fitted[2]
    lab.drag((30, 40), (35, 40))
    assert lab.geometry()[0] == pytest.approx(zoomed[0] + 5 * zoomed[2], abs=1)
    lab.button("Fit").click()
    assert lab.geometry() == fitted


def test_zooming_in_on_a_corner_keeps_it_in_view_and_a_notice_covers_no_control(new_lab):
    lab = new_lab(width=1024, height=700)
    lab.inspect((0, 0))
    lab.keys("+", "+", "+")
    stage, (x, y) = lab["#stage"].bounding_box(), lab.point(-2, -2)
    assert x > stage["x"]
    assert y > stage["y"]
    lab.enter("Radius", 99)
    expect(lab["#notice"]).to_be_visible()
    notice = lab["#notice"].bounding_box()
    assert notice["y"] + notice["height"] < stage["y"] + stage["height"]


@pytest.mark.parametrize("ratio", [1, 1.25, 2.625])
def test_cells_are_crisp_at_any_pixel_ratio(new_lab, ratio):
    lab = new_lab(device_scale_factor=ratio)
    assert (lab.tiles(120) == colours_of(World.from_preset("foam"))[:, :, None, None]).all()
    assert lab["#world"].evaluate("(it) => it.width / it.getBoundingClientRect().width") == pytest.approx(ratio, 0.002)


@pytest.mark.firefox
def test_keys_do_not_fire_in_a_field_or_with_a_modifier(lab):
    lab.keys("Control+b", "Meta+p", "Alt+s", "Control+ArrowLeft")
    lab.field("Generation").focus()
    lab.keys("s", "p", "?", "ArrowLeft")
    lab["#world"].focus()
    assert lab.world().generation == 0
    expect(lab["#inspector"]).to_be_hidden()
    lab.keys("?")
    expect(lab.root.get_by_role("dialog", name="Keys")).to_contain_text("Play or pause")


def test_an_inverting_field_plays_without_strobing_and_pauses_exactly(lab):
    world = lab.load(stepped("archipelago", 300, birth_neighbors=3, size=100))
    first = colours_of(world)
    world.step()
    strobe = abs(colours_of(world) - first).mean()
    lab.field("Speed").select_option("8")
    lab.button("Play").click()
    lab.passes(305)
    shown = []
    for _ in range(4):
        lab.passes(int(lab.field("Generation").input_value()))
        shown.append(lab.tiles(100)[:, :, 0, 0])
    assert abs(np.diff(shown, axis=0)).mean(axis=(1, 2, 3)).max() < strobe / 10
    assert shown[-1].std(axis=(0, 1)).min() > first.std(axis=(0, 1)).min() / 3, "the pattern still shows"
    lab.button("Pause").click()
    expected = colours_of(lab.world())
    assert (lab.tiles(100)[:, :, 0, 0] == expected).all()


def test_a_held_key_and_a_dragged_timeline_do_not_flash_an_inverting_field(lab):
    lab.load(stepped("archipelago", 300, birth_neighbors=3))
    for generation in (299, 297, 295):  # a press, and two repeats
        lab.page.keyboard.down("b")
        expect(lab.field("Generation")).to_have_value(str(generation))
    box = lab.field("Timeline").bounding_box()
    lab.page.mouse.move(box["x"] + box["width"] - 20, box["y"] + box["height"] / 2)
    lab.page.mouse.down()
    reached = set()
    for x in range(100, 160, 7):
        lab.page.mouse.move(box["x"] + x, box["y"] + box["height"] / 2)
        reached.add(lab.world().generation)
    assert len(reached) > 1
    assert {generation % 2 for generation in reached} == {1}


@pytest.mark.parametrize(
    ("width", "height", "preset"), [(1440, 900, "foam"), (390, 844, "archipelago"), (320, 640, "foam")]
)
def test_no_state_has_an_axe_violation_or_a_sideways_scroll(new_lab, width, height, preset):
    lab = new_lab(width=width, height=height)

    def check():
        assert lab.violations() == []
        assert lab.overflows() == []

    world = stepped(preset, 10)
    world.erase_sites([(x, 0) for x in range(32)])
    world.step(10)
    lab.load(world)
    check()
    lab.inspect(find(world, lambda why: why.occupied).site)
    lab.keys("h", "2")
    if width < 900:
        lab.button("Evidence").click()
    expect(lab["#life"]).to_be_visible()
    check()
    lab.button("Controls").click()  # opens the drawer, or closes the rail
    lab.open_file("broken.dbw", b"PK")
    expect(lab["#notice"]).to_be_visible()
    check()
    for name in ("Save", "Recent", "Run until…"):
        lab.keys("Escape")
        lab.button(name).click()
        check()
        lab.keys("Escape")


def test_both_rails_close_and_leave_the_room_to_the_canvas(lab):
    for name in ("Controls", "Context"):
        lab.button(name).click()
        expect(lab.button(name)).to_have_attribute("aria-expanded", "false")
    assert lab["#world"].bounding_box()["width"] == 1440
