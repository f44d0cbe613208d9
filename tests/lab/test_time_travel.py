"""The timeline, lives, files, links and patterns, on the page."""

import gzip
import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from driftbloom import World
from driftbloom.files import links
from driftbloom.files.scenarios import parse_scenario
from driftbloom.patterns import parse_pattern
from tests.lab.driver import find, stepped

GLIDER = "#N Glider\nx = 3, y = 3, rule = B3/S23\nbob$2bo$3o!"


def edited(preset="foam"):
    world = stepped(preset, 20)
    world.paint_sites([(x, 7) for x in range(32)], 4)
    world.step(20)
    return world


@pytest.mark.firefox
def test_step_back_scrub_go_to_and_the_marks_of_edits(lab):
    world = lab.load(edited())
    for act, generation in (
        (lab.button("Step back").click, 39),
        (lambda: lab.field("Timeline").fill("12"), 12),
        (lambda: lab.enter("Generation", "1,000"), 1000),
        (lab["#edit-marks i"].click, 20),
        (lambda: (lab["#world"].focus(), lab.keys("Home", "s", "s", "b")), 1),
        (lambda: lab.field("Go to an edit").select_option("20"), 20),
    ):
        act()
        world.seek(generation)
        lab.shows(world)
    expect(lab.field("Timeline")).to_have_attribute("max", "1000")


@pytest.mark.firefox
def test_an_edit_in_the_past_branches_and_undo_brings_the_future_back(lab):
    world = lab.load(edited())
    lab.enter("Generation", 10)
    lab.enter("Stride", 2)
    expect(lab.field("Timeline")).to_have_attribute("max", "10")
    lab.button("Undo").click()
    lab.keys("s")
    expect(lab.field("Generation")).to_have_value("11")
    expect(lab.field("Timeline")).to_have_attribute("max", "40")
    lab.field("Timeline").fill("40")
    lab.shows(world)
    lab.button("Redo").click()
    expect(lab.field("Stride")).to_have_value("2")
    lab.button("Undo").click()
    for name in ("Reset", "Clear", "Randomize", "Orbits"):
        lab.button(name).click()
        expect(lab.field("Generation")).to_have_value("0")
        lab.keys("z")
        expect(lab.field("Timeline")).to_have_attribute("max", "40")


@pytest.mark.firefox
def test_the_selection_follows_an_organism_and_its_life_links_to_its_past(lab):
    world = lab.load(stepped("foam", 30, death=False, birth=False))
    site = find(world, lambda why: why.occupied and why.destination != why.site).site
    life = world.life(*site)
    lab.inspect(site)
    lab.button("Follow").click()
    lab.keys("s")
    expect(lab["#site"]).to_have_text(f"Site {world.explain(*site).destination} at generation 31")
    lab.keys("b", "b", "b", "b")
    expect(lab["#site"]).to_have_text(f"Site {life.path[27]} at generation 27")
    lab.keys("s", "s", "s")
    lab.button("How did it get here?").click()
    expect(lab["#moments li"]).to_have_count(len(life.moments))
    assert all((lab.tiles()[y, x] > 240).all(axis=-1).any() for x, y in life.path[1::10]), "the path is drawn"
    lab["#moments li > button"].first.click()
    expect(lab["#site"]).to_have_text(f"Site {life.path[0]} at generation 0")
    expect(lab["#life"]).to_be_visible()


@pytest.mark.parametrize(("until", "label"), [("trim", "A capacity trim"), ("death", "The death of the followed")])
def test_run_until_stops_just_before_the_event_with_the_cell_selected(lab, until, label):
    world = lab.load(stepped("archipelago", 4, capacity=30))
    site = find(world, lambda why: why.destination).site
    lab.inspect(site)
    halt = world.run_until(until, follow=site if until == "death" else None)
    lab.button("Run until…").click()
    lab.root.get_by_role("button", name=label).click()
    expect(lab["#site"]).to_have_text(f"Site {halt.site} at generation {halt.generation}")
    expect(lab["#notice"]).to_contain_text(halt.text)
    expect(lab["#summary"]).to_contain_text("Dies")


@pytest.mark.hosts("server", "site")
def test_a_copied_link_opens_the_same_moment_in_a_fresh_browser(new_lab):
    first = new_lab(permissions=["clipboard-read", "clipboard-write"])
    world = first.load(edited("archipelago"))
    first.button("Copy link").click()
    expect(first["#notice"]).to_contain_text("Copied")
    link = first.page.evaluate("navigator.clipboard.readText()")
    second = new_lab(link, reduced_motion="no-preference")
    second.shows(world)
    second.keys("s")
    world.step()
    second.shows(world)
    second.page.reload()  # which must not open the link again
    second.shows(world)
    first.transfer("paste", "", world.link("https://elsewhere.example/"))
    first.shows(world)


def test_a_long_replay_shows_progress_and_cancelling_it_leaves_the_world(lab):
    world = lab.load(edited())
    lab.transfer("paste", "", links.encode(replace(world.recipe, generation=10**9)))
    expect(lab["#busy"]).to_contain_text("Opening")
    lab["#cancel"].click()
    expect(lab["#busy"]).to_be_hidden()
    assert lab.world().fingerprint == world.fingerprint


def test_a_recipe_too_big_for_a_link_is_offered_as_a_file(lab):
    world, random = World.from_preset("foam", size=600, field="empty"), np.random.default_rng(1)
    world.place(random.random((600, 600)) < 0.5, 0, 0, random.integers(0, 8, (600, 600)))
    world.save(file := io.BytesIO())
    lab.open_file("big.dbw", file.getvalue())
    lab.shows(world)
    lab.button("Copy link").click()
    expect(lab["#notice"]).to_contain_text("too many edits for a link")
    with lab.page.expect_download() as started:
        lab.button("Save the world").click()
    assert World.load(started.value.path()).fingerprint == world.fingerprint


def test_every_export_holds_this_world_and_leaves_it_alone(lab):
    world = lab.load(edited())
    assert World.load(io.BytesIO(lab.download("World"))).fingerprint == world.fingerprint
    assert parse_scenario(lab.download("Scenario")) == world.scenario
    assert lab.download("Counts").splitlines()[-1].decode() == ",".join(map(str, [40, *world.counts.values()]))
    assert parse_pattern(lab.download("Pattern")).cells.sum() == world.counts["population"]
    picture = Image.open(io.BytesIO(lab.download("Picture"))).convert("RGB")
    assert picture.tobytes() == world.image(arrows=True).tobytes()
    lab["#clip-steps"].evaluate("(it) => { it.value = 5; }")
    assert Image.open(io.BytesIO(lab.download("Save clip"))).n_frames == 6
    assert lab.world().fingerprint == world.fingerprint


@pytest.mark.firefox
def test_a_pattern_is_previewed_and_placed_whether_opened_dropped_or_pasted(lab):
    world, cells = lab.load(stepped("foam", 0, field="empty")), parse_pattern(GLIDER.encode()).cells
    for x, bring in (
        (4, lambda: lab.open_file("glider.rle.gz", gzip.compress(GLIDER.encode()))),
        (12, lambda: lab.transfer("drop", "glider.cells", ".O.\n..O\nOOO\n")),
        (20, lambda: lab.transfer("paste", "", GLIDER)),
    ):
        bring()
        expect(lab["#placing"]).to_contain_text("pattern")
        lab.page.mouse.move(*lab.point(x + 1, 9))
        assert ((lab.tiles()[8:11, x : x + 3, 5, 5] == 255).all(axis=-1) == cells).all()
        lab.drag((x + 1, 9))
        world.place(cells, x, 8)
        lab.shows(world)


def test_a_pattern_too_large_says_what_it_needs_and_bad_files_change_nothing(lab):
    world = lab.load(edited())
    world.save(file := io.BytesIO())
    for name, data, words in (
        ("<b>cut.dbw", file.getvalue()[:900], "<b>cut.dbw: "),
        ("rules.toml", b"[rules]\nradios = 3", "Did you mean 'radius'"),
        ("link.txt", world.link()[:-20].encode(), "cut short"),
        ("line.rle", b"x = 50, y = 1\n50o!", "at least 50x1"),
    ):
        lab.open_file(name, data)
        expect(lab["#notice"]).to_contain_text(words)
        assert lab.world().fingerprint == world.fingerprint
    lab.button("Enlarge and clear").click()
    lab.button("Place").click()
    assert (lab.world().width, lab.world().counts["population"]) == (50, 50)
