"""Two futures in the lab: the session by itself, and then the page."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from driftbloom import Pair, World, compare
from driftbloom.lab.session import Setup, jobs, wire
from tests.lab.driver import stepped
from tests.lab.serving import Direct


def pair_of(preset="foam", steps=6):
    """Forked at generation 5, with one organism erased in B."""
    world = stepped(preset, 5)
    pair = Pair(world, world.fork())
    y, x = np.argwhere(world.arrays.occupied())[40].tolist()
    pair.b.erase(x, y)
    pair.compare(steps)
    return pair, (x, y)


def opened(source, **options):
    page = Direct(**options)
    page.do("link", text=source.link())
    return page


def fingerprints(worlds):
    return [(world.generation, world.fingerprint) for world in worlds]


def on_show(page):
    link = page.do("share")["link"]
    return fingerprints(Pair.open(link) if page.state["pair"] else [World.from_link(link)])


@pytest.mark.parametrize("preset", ["foam", "archipelago"])
def test_both_sides_move_together_and_each_has_its_own_edits(preset):
    pair, site = pair_of(preset)
    page = opened(stepped(preset, 5))
    page.do("fork")
    assert (page.state["pair"]["side"], page.state["difference"]["differing"]) == ("B", 0)
    page.do("stroke", stroke="1", tool="erase", points=[site])
    page.do("seek", generation=11)
    assert on_show(page) == fingerprints(pair)
    assert page.state["difference"]["differing"] == pair.differing().sum()
    assert page.state["otherPicture"]["codes"] == wire.sparse(pair.a.picture())
    page.do("chooseside", side="A")
    page.do("configure", settings={"edges": "bounded"})
    assert page.state["pair"] == {"side": "A", "settings": {"edges": ["bounded", "wrap"]}}
    page.do("play")
    page.read_until(lambda: page.state["generation"] > 14)
    page.do("undo")
    assert on_show(page) == fingerprints(pair)
    assert "one size" in page.ask("configure", settings={"size": 40})["error"]


def test_the_chart_fills_in_what_was_never_seen():
    pair, _ = pair_of(steps=30)
    page = opened(pair)
    page.read_until(lambda: len(page.state["growth"]) == 31)
    for world in pair:
        world.seek(5)
    table = compare(*pair, 30)
    assert page.state["growth"] == np.column_stack([table["generation"], table["differing"]]).tolist()


def test_a_site_is_explained_on_both_sides_and_walked_back():
    pair, site = pair_of()
    page, (y, x) = opened(pair), np.argwhere(pair.differing())[0].tolist()
    assert "Select a site" in page.ask("why")["error"]
    page.do("select", site=[x, y])
    summaries = [page.state["explanation"]["summary"], page.state["contrast"]["other"]["summary"]]
    assert summaries == [world.explain(x, y).summary for world in pair]
    page.do("why")
    assert page.state["walk"]["links"] == pair.why(x, y).as_dict()["links"]
    page.do("seek", generation=5, site=site)
    page.do("chooseside", side="B")
    assert (page.state["contrast"]["differsIn"], bool(page.state["walk"])) == ("occupied", True)
    page.do("clear")
    assert (page.state["walk"], page.state["generation"]) == (None, 0)


@pytest.mark.parametrize("side", "AB")
def test_keeping_a_side_can_be_undone_and_leaves_the_other_among_the_recent(side):
    pair, _ = pair_of()
    pair.a.set_edges("bounded")
    page = opened(pair)
    page.do("keepside", side=side)
    assert on_show(page) == [fingerprints(pair)[side == "B"]]
    assert len(page.recent) == 2
    assert on_show(Direct(autosave=page.autosave)) == on_show(page)
    page.do("undo")
    assert on_show(page) == fingerprints(pair)


def test_editing_a_fork_leaves_its_original_among_the_recent():
    page = opened(stepped("foam", 5, field_seed=9))
    page.do("fork")
    page.do("configure", settings={"stride": 1, "edges": "bounded"})
    assert len(page.recent) == 2


def test_another_world_ends_a_pair_until_that_is_undone():
    pair, _ = pair_of()
    page = opened(pair)
    page.do("chooseside", side="B")
    page.do("preset", name="flocks")
    assert on_show(page) == fingerprints([World.from_preset("flocks")])
    page.do("undo")
    assert on_show(page) == fingerprints(pair)
    page.do("undo")
    assert page.state["pair"] is None
    page.do("redo")
    assert on_show(page) == fingerprints(pair)
    page.do("preset", name="archipelago")
    assert page.state["pair"] is None
    page.do("system", name="orbital-bloom")
    assert on_show(page) == fingerprints(pair)


def test_a_pair_comes_back_from_an_autosave_a_file_and_a_host():
    pair, _ = pair_of("archipelago")
    page = opened(pair)
    page.do("keepside", side="A")
    page.do("fork")  # another twin, under the same name
    page.do("undo")
    assert len(set(on_show(Direct(autosave=page.autosave)))) == 1
    page.do("link", text=pair.link())
    page.do("chooseside", side="B")
    again = Direct(autosave=page.autosave)
    assert (on_show(again), again.state["pair"]["side"]) == (fingerprints(pair), "B")
    other = Direct()
    other.do("open", **page.do("export", format="dbw", pair=True))
    assert on_show(other) == on_show(Direct(Setup(pair.a._history, twin=pair.b._history))) == fingerprints(pair)
    assert World.load(io.BytesIO(page.do("export", format="dbw")["data"])).fingerprint == pair.b.fingerprint


def test_colours_are_those_of_both_sides_and_of_their_pictures():
    pair, _ = pair_of()
    page = opened(pair)
    page.do("colour", by="age", trails=4)
    assert page.state["otherPicture"]["palette"] == page.state["picture"]["palette"] == "orbital-bloom age trails"
    picture = np.array(Image.open(io.BytesIO(page.do("export", format="png", pair=True)["data"])).convert("RGB"))
    cell = len(picture) // 32
    assert np.array_equal(picture[:, 33 * cell : 65 * cell], pair.b.image(cell=cell, colour="age", trails=4))


def test_a_cancelled_seek_leaves_both_at_one_generation(monkeypatch):
    monkeypatch.setattr(jobs, "LONG_WORK", 0)
    page = opened(pair_of()[0])
    number = page.send("seek", generation=10**9)
    page.read_until(lambda: "busy" in page.state and page.state["busy"]["text"] == "Replaying…")
    page.put(wire.pack({"type": "cancel"}))
    page.read_until(lambda: "other side" in page.state["busy"]["text"] or number in page.replies)
    page.put(wire.pack({"type": "cancel"}))
    assert page.reply(number) == {"cancelled": True}
    a, b = page.session.workspace.pair
    assert a.world.generation == b.world.generation == page.state["generation"]


def test_a_shared_world_is_side_a():
    pair, site = pair_of()
    world = stepped("foam", 5)
    page = Direct(Setup(world._history, shared=True))
    page.do("fork")
    page.do("stroke", stroke="1", tool="erase", points=[site])
    world.step(6)
    page.read_until(lambda: page.state["generation"] == 11)
    assert on_show(page) == fingerprints(pair)
    page.do("keepside", side="B")
    assert world.fingerprint == pair.b.fingerprint
    page.do("undo")
    assert (world.fingerprint, on_show(page)) == (pair.a.fingerprint, fingerprints(pair))
    world.configure(size=40)
    page.read_until(lambda: page.state["pair"] is None)
    assert "The pair has ended" in page.state["notice"]["text"]


# The page


def test_fork_paint_walk_back_and_keep(lab):
    pair, site = pair_of()
    lab.load(stepped("foam", 5))
    lab.button("Fork").click()
    lab.field("Edit A").check()
    lab.field("Erase").check()
    left, top, cell, *_, ratio = lab.geometry()
    place = {"x": (left + (site[0] + 0.5) * cell) / ratio, "y": (top + (site[1] + 0.5) * cell) / ratio}
    lab["#twin"].click(position=place)
    expect(lab["#differing"]).to_have_text("1 site differs")
    expect(lab.field("Edit B")).to_be_checked()
    lab.enter("Generation", 11)
    lab.shows(pair.b)
    expect(lab["#announcer"]).to_contain_text(f"{pair.differing().sum()} sites differ")
    lab["#world"].focus()
    lab.keys("n")
    y, x = np.argwhere(pair.differing())[0]
    expect(lab["#other-summary"]).to_have_text(f"B: {pair.b.explain(x, y).summary}")
    lab.keys("w")
    expect(lab["#walk-summary"]).to_have_text(pair.why(x, y).summary)
    assert lab.violations() == []
    lab["#links > li > button"].last.click()
    expect(lab["#site"]).to_have_text(f"Site {site} at generation 5")
    lab.button("Keep A").click()
    expect(lab["#twin"]).to_be_hidden()
    lab.button("Bring back the pair").click()
    expect(lab["#differing"]).to_have_text("1 site differs")


@pytest.mark.hosts("server", "site")
def test_a_pair_fits_a_small_phone_and_survives_a_reload(lab):
    pair, _ = pair_of("archipelago")
    lab.page.set_viewport_size({"width": 320, "height": 640})
    assert lab.overflows() == []
    lab.ask("link", text=pair.link())
    lab.shows(pair.a)
    assert lab.overflows() == []
    lab.page.reload()
    lab.wait_until_ready().shows(pair.a)
    expect(lab["#differing"]).to_contain_text(f"{pair.differing().sum()} site")
