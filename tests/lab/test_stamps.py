"""Selecting, copying and pasting, and the shelf."""

import numpy as np
import pytest
from playwright.sync_api import expect

from driftbloom import World
from driftbloom.patterns import parse_pattern
from tests.lab.driver import colours_of, stepped
from tests.lab.serving import Direct
from tests.lab.test_recovery import BLOCK_STORAGE
from tests.patterns.worlds import whole

GLIDER = b"bo$2bo$3o!"


def chains():
    return stepped("archipelago", 13)


def cut(world, x, y, width, height):
    pattern = world.pattern(x, y, width, height).trimmed()
    world.erase_sites([(i % 32, j % 32) for i in range(x, x + width) for j in range(y, y + height)])
    return pattern


def opened(world):
    client = Direct()
    client.do("link", text=world.link())
    return client


def corner(lab):
    return lab.root.evaluate("(it) => it.lab.state.corner")


def selects(lab, x, y, width, height):
    expect(lab["#announcer"]).to_have_text(f"Selected {width} by {height} at ({x}, {y}).")


# The session


def test_a_cut_and_a_paste_are_one_edit_each_and_the_autosave_keeps_their_traits():
    world = chains()
    client, seen = opened(world), [world.fingerprint]
    stamp, pattern = client.do("copy", box=[25, 28, 14, 10], cut=True), cut(world, 25, 28, 14, 10)
    assert (parse_pattern(stamp["rle"]), client.state["fingerprint"]) == (pattern, world.fingerprint)
    seen.append(world.fingerprint)
    client.do("open", name="The copy", data=stamp["rle"])
    client.do("turn", turns=-1)
    client.do("mirror")
    assert parse_pattern(client.do("held")["rle"]) == pattern.rotated(3).mirrored()
    client.do("place", corner=[27, 26])
    world.place(pattern.rotated(3).mirrored(), 27, 26)
    assert client.state["fingerprint"] == Direct(autosave=client.autosave).state["fingerprint"] == world.fingerprint
    for fingerprint in reversed(seen):
        client.do("undo")
        assert client.state["fingerprint"] == fingerprint


@pytest.mark.parametrize(
    ("message", "fields", "words"),
    [
        ("copy", {"box": [0, 0, 3, 3], "cut": True}, "no organism"),
        ("copy", {"box": [0, 0, 33, 3]}, "width must"),
        ("erasebox", {"box": [-1, 0, 3, 3]}, "outside"),
        ("turn", {}, "no pattern"),
        ("held", {}, "no pattern"),
        ("configure", {"settings": {"pattern": "glider.rle"}}, "followed only"),
    ],
)
def test_a_refusal_says_why(message, fields, words):
    assert words in opened(stepped("foam", 0, field="empty")).ask(message, **fields)["error"]


def test_a_pattern_that_cannot_lie_on_its_side_makes_a_half_turn():
    client = opened(stepped("foam", 0, size="40x20"))
    client.do("open", name="a.rle", data=b"30o$o!")
    client.do("turn")
    assert parse_pattern(client.do("held")["rle"]) == parse_pattern(b"29bo$30o!")


def test_the_field_pattern_starts_from_the_held_pattern_or_else_from_all_life():
    client = opened(world := chains())
    client.do("configure", settings={"field": "pattern"})
    assert (client.state["generation"], client.state["counts"]["population"]) == (0, world.counts["population"])
    client.do("undo")
    client.do("open", name="a.rle", data=GLIDER)
    client.do("configure", settings={"field": "pattern"})
    expected = World.from_scenario(world.scenario.changed({"pattern": GLIDER.decode()}))
    assert Direct(autosave=client.autosave).state["fingerprint"] == expected.fingerprint
    asked = {name: client.state[name] for name in ("system", "settings")}
    nearby = client.do("nearby", **asked, pattern=client.state["startPattern"], steps=1)
    assert World.from_link(nearby["cells"][nearby["present"]]["link"]).scenario == expected.scenario


# The page


@pytest.mark.firefox
def test_by_mouse_across_the_seam_with_a_true_preview(lab):
    world = lab.load(chains())
    lab.field("Select").check()
    lab.drag((6, 9), (-2, 2))
    selects(lab, 30, 2, 9, 8)
    lab.drag((3, 3), (1, -1))  # from inside, which moves it
    selects(lab, 28, 30, 9, 8)
    lab.button("Cut").click()
    pattern = cut(world, 28, 30, 9, 8).rotated(1).mirrored()
    lab.shows(world)
    for name in ("Paste", "Turn", "Mirror"):
        lab.button(name).click()
    lab.ask("held")
    lab.page.mouse.move(*lab.point(31, 12))
    x, y = 31 - pattern.width // 2, 12 - pattern.height // 2
    world.place(pattern, x, y)
    inside = np.ix_(range(y, y + pattern.height), np.arange(x, x + pattern.width) % 32)
    assert np.array_equal(lab.tiles()[:, :, 1, 1][inside], colours_of(world)[inside])
    lab.drag((31, 12))
    lab.shows(world)
    assert lab.world().fingerprint == world.fingerprint


def test_by_keyboard(lab):
    world = lab.load(chains())
    lab.keys("4", "ArrowLeft", "ArrowLeft", "ArrowUp", "Shift+ArrowRight", "Shift+ArrowUp")
    selects(lab, 15, 15, 9, 7)
    lab.keys("c", "a", "Delete", "v")
    pattern = world.pattern(15, 15, 9, 7).trimmed()
    cut(world, 0, 0, 32, 32)
    expect(lab["#placing"]).to_be_visible()
    start = corner(lab)
    lab.keys("r", "r", "r", "Shift+R", "m")
    lab.ask("held")
    lab.keys("Shift+ArrowLeft", "Enter")
    world.place(pattern.rotated(2).mirrored(), start[0] - 10, start[1])
    lab.shows(world)


@pytest.mark.hosts("server", "site")
def test_by_touch(new_lab):
    lab = new_lab(width=390, height=844, has_touch=True)
    world = lab.load(chains())
    lab.field("Select").tap()
    lab.touch([lab.point(2, 12)], [lab.point(6, 15)], [lab.point(12, 21)])
    selects(lab, 2, 12, 11, 10)
    for name in ("Copy", "Paste", "Turn"):
        lab.button(name).tap()
    lab.ask("held")
    lab.touch([lab.point(16, 16)], [lab.point(22, 20)])
    pattern = world.pattern(2, 12, 11, 10).trimmed().rotated(1)
    lab.button("Place").tap()
    world.place(pattern, 22 - pattern.width // 2, 20 - pattern.height // 2)
    lab.shows(world)


def test_the_systems_clipboard_gets_the_rle(new_lab):
    lab = new_lab(permissions=["clipboard-read", "clipboard-write"])
    world = lab.load(chains())
    lab.keys("a", "ControlOrMeta+x")
    expect(lab["#notice"]).to_contain_text("Cut")
    lab.page.wait_for_function("navigator.clipboard.readText()")
    pattern = cut(world, 0, 0, 32, 32)
    assert parse_pattern(lab.page.evaluate("navigator.clipboard.readText()").encode()) == pattern
    lab.keys("ControlOrMeta+v")
    lab.button("Place").click()
    world.place(pattern, *corner(lab))
    lab.shows(world)


def keep_two(lab):
    world = lab.load(chains())
    lab.keys("a", "k")
    expect(lab["#notice"]).to_contain_text("Stamp 1 is on the shelf")
    lab.open_file("glider.rle", GLIDER)
    lab.button("Keep the pattern").click()
    expect(lab["#notice"]).to_contain_text("Stamp 2 is on the shelf")
    return world


def test_the_shelf_names_downloads_removes_and_pastes(lab):
    world = keep_two(lab)
    lab.keys("Escape", "l")
    lab.field("Name").last.fill("<b>All")
    with lab.page.expect_download() as started:
        lab.button("Download <b>All").click()
    assert parse_pattern(started.value.path().read_bytes()) == whole(world).trimmed()
    for name in ("Remove Stamp 2", "Put it back", "Remove <b>All"):
        lab.button(name).click()
    lab.keys("Escape", "l")
    expect(lab["#stamps li"]).to_have_count(1)
    lab.button("Paste Stamp 2").click()
    expect(lab["#placing"]).to_contain_text("3\N{MULTIPLICATION SIGN}3")


@pytest.mark.hosts("server", "site")
@pytest.mark.parametrize("blocked", [False, True])
def test_the_shelf_outlives_a_reload_unless_storage_is_blocked(new_lab, blocked):
    lab = new_lab(locale="en")  # any option gives it a browser profile of its own
    if blocked:
        lab.page.add_init_script(BLOCK_STORAGE)
        lab.page.reload()
    keep_two(lab.wait_until_ready())
    lab.button("Shelf").click()
    expect(lab["#stamps li"]).to_have_count(2)
    expect(lab["#unstored"]).to_be_visible(visible=blocked)
    lab.page.reload()
    lab.wait_until_ready().keys("l")
    expect(lab["#shelf-dialog"]).to_be_visible()
    expect(lab["#stamps li"]).to_have_count(0 if blocked else 2)


@pytest.mark.parametrize(("width", "height"), [(1440, 900), (910, 700), (320, 640)])
def test_no_state_has_an_axe_violation_or_a_sideways_scroll(new_lab, width, height):
    keep_two(lab := new_lab(width=width, height=height))
    assert (lab.violations(), lab.overflows()) == ([], [])
    lab.button("Shelf").click()
    lab.button("Remove Stamp 1").click()
    assert (lab.violations(), lab.overflows()) == ([], [])
