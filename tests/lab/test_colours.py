"""Colours, trails and families in the lab."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from driftbloom import World
from driftbloom.lab.session import Setup, jobs, lineage, player
from driftbloom.observers import tracker
from driftbloom.pictures.tiles import rgb
from driftbloom.runs.replay import Replay
from tests.lab.driver import stepped
from tests.lab.serving import Direct


def opened(world):
    return Direct(Setup(opening=world._history))


def seen(page, part="codes"):
    """The picture's colours, as a page would work them out."""
    picture = page.state["picture"]
    sent = picture[part]
    codes = np.zeros(sent["$sparse"], np.uint8)
    codes[np.unpackbits(np.frombuffer(sent["bits"], np.uint8), count=len(codes)) == 1] = list(sent["values"])
    colours = np.array([rgb(it["colour"]) for it in page.state["palettes"][picture["palette"]]["swatches"]])
    return colours[codes].reshape(picture["height"], picture["width"], 3)


def settled(page):
    page.read_until(lambda: page.state["catchingUp"] is None)
    return page


@pytest.fixture
def slowly(monkeypatch):
    """All work is long, and takes a Step at a time."""
    monkeypatch.setattr(jobs, "LONG_WORK", 0)
    monkeypatch.setattr(jobs, "SLICE_SECONDS", 1e-4)
    monkeypatch.setattr(tracker, "SLICE_SECONDS", 0)


@pytest.mark.parametrize(("preset", "by"), [("flocks", "family"), ("archipelago", "body"), ("foam", None)])
def test_the_page_and_its_files_show_what_image_does_through_play_seeks_and_edits(preset, by):
    page = opened(stepped(preset, 20))

    def check():
        world = World.from_link(settled(page).do("share")["link"])
        assert np.array_equal(seen(page), world.image(cell=1, colour=by, trails=4))
        for options in ({"format": "png"}, {"format": "gif", "steps": 2}):
            file = Image.open(io.BytesIO(page.do("export", **options)["data"]))
            assert np.array_equal(file.convert("RGB"), world.image(colour=by, trails=4))

    page.do("colour", by=by, trails=4)
    check()
    page.do("speed", rate=None)
    page.do("play")
    page.read_until(lambda: page.state["generation"] > 40)
    assert np.array_equal(seen(page), stepped(preset, page.state["generation"]).image(cell=1, colour=by, trails=4))
    for message, fields in [
        ("pause", {}),
        ("seek", {"generation": 11}),
        ("stroke", {"stroke": "a", "tool": "paint", "points": [(0, 0), (20, 20)]}),
        ("step", {}),
        ("undo", {}),
        ("configure", {"settings": {"size": 24}}),
    ]:
        page.do(message, **fields)
        check()


def test_a_clip_needs_no_replay_of_its_own(monkeypatch):
    page = opened(stepped("foam", 50))
    page.do("colour", by="family", trails=4)
    settled(page)
    batch, starts = Replay.batch, []

    def watched(replay, *rest, **options):
        starts.append(replay.engine.generation)
        return batch(replay, *rest, **options)

    monkeypatch.setattr(Replay, "batch", watched)
    clip = Image.open(io.BytesIO(page.do("export", format="gif", steps=3)["data"]))
    assert min(starts) >= 49
    clip.seek(3)
    assert np.array_equal(clip.convert("RGB"), stepped("foam", 53).image(colour="family", trails=4))


def test_softened_frames_have_the_same_colours(monkeypatch):
    monkeypatch.setattr(player, "STROBING", 0)
    monkeypatch.setattr(player, "CALM", 0)
    page = opened(stepped("foam", 0))
    page.do("colour", by="age")
    page.do("play")
    page.read_until(lambda: page.state["picture"]["before"])
    before = stepped("foam", page.state["generation"] - 1)
    assert np.array_equal(seen(page, "before"), before.image(cell=1, colour="age"))


def test_nothing_is_tracked_while_colours_are_off():
    page = opened(stepped("foam", 0))
    page.do("play")
    page.read_until(lambda: page.state["generation"] > 3)
    page.do("pause")
    assert page.session.workspace.slot.colours.tracker.steps_behind == page.state["generation"]


def test_a_late_switch_shows_progress_holds_play_and_can_be_given_up(slowly):
    page = opened(world := stepped("foam", 3000))
    page.do("colour", by="age")
    page.do("play")
    page.read_until(lambda: page.state["catchingUp"] > 0.02)
    assert page.state["generation"] == 3000
    assert np.array_equal(seen(page), world.image(cell=1))
    page.do("colour")
    assert page.state["catchingUp"] is None
    page.read_until(lambda: page.state["generation"] > 3000)


def test_each_world_has_its_own_choice_and_only_those_of_its_system(with_life):
    page = Direct()
    offered = {
        name: [title for _, title in it["colourings"]] for name, it in page.state["catalogue"]["systems"].items()
    }
    assert list(offered.values()) == [
        ["Heading", "Age", "Family"],
        ["Usual", "Age", "Heading", "Body"],
        ["Usual", "Age"],
    ]
    bloom, chains, _ = offered
    page.do("colour", by="family", trails=8)
    page.do("system", name=chains)
    assert page.state["colouring"] == {"by": None, "trails": 0}
    assert "has no family" in page.ask("colour", by="family")["error"]
    page.do("system", name=bloom)
    assert page.state["colouring"] == {"by": "family", "trails": 8}


def test_a_shared_world_that_changes_system_keeps_what_it_can():
    page = Direct(Setup(opening=stepped("foam", 3)._history, shared=True))
    page.do("colour", by="family", trails=8)
    page.do("preset", name="archipelago")
    assert page.state["colouring"] == {"by": None, "trails": 8}


def select(page, table, row):
    page.do("select", site=(table["x"].item(row), table["y"].item(row)))
    page.read_until(lambda: page.state["lineage"])
    return page.state["lineage"]


def test_the_inspector_names_an_organism_and_marks_its_descendants():
    world = stepped("flocks", 0)
    lives, table = world.track(30).lives, world.organisms()
    parents = dict(zip(lives["id"].tolist(), lives["parent"].tolist(), strict=True))

    def ancestors(it):
        return {parents[it], *ancestors(parents[it])} if it >= 0 else set()

    descends = np.array([[it in ancestors(other) for other in table["id"]] for it in table["id"][:20]])
    row = descends.sum(axis=1).argmax()
    told = select(opened(world), table, row)
    facts, marked = dict(told["facts"]), told["overlays"][0]["sites"]
    assert (facts["Id"], facts["Descendants"]) == (str(table["id"][row]), f"{descends[row].sum()} alive")
    assert facts["Age"] == f"{30 - table['born'][row]}, since generation {table['born'][row]}"
    rows, x = np.unpackbits(np.frombuffer(marked["bits"], np.uint8)).reshape(len(marked["rows"]), -1).nonzero()
    assert {*zip(x, np.take(marked["rows"], rows), strict=True)} == {
        *zip(table["x"][descends[row]], table["y"][descends[row]], strict=True)
    }


@pytest.mark.parametrize("alive", [True, False])
def test_the_parents_link_leads_to_where_it_was_last_alive(alive):
    world = stepped("foam", 0)
    sites, table = world.track(30).sites, world.organisms()
    row = np.flatnonzero((table["parent"] >= 0) & (np.isin(table["parent"], table["id"]) == alive))[0]
    parent, page = table["parent"][row], opened(world)
    last = np.flatnonzero(sites["id"] == parent)[-1]
    told = select(page, table, row)
    assert dict(told["facts"])["Founder"] == str(table["founder"][row])
    assert told["parent"].startswith(f"{parent}, {'now at' if alive else 'dead'}")
    page.do("parent")
    assert (page.state["generation"], *page.state["selected"]) == tuple(sites[it][last] for it in ("generation", *"xy"))
    page.read_until(lambda: page.state["lineage"])
    assert (dict(page.state["lineage"]["facts"])["Id"], page.state["end"]) == (str(parent), 30)


def test_a_click_only_offers_a_long_replay(monkeypatch):
    monkeypatch.setattr(lineage, "BRIEF_REPLAY", 32 * 32 * 20)
    table, page = stepped("foam", 30).organisms(), opened(stepped("foam", 30))
    assert select(page, table, 0) == {"replay": "Who is it? Replay 30 Steps"}
    assert page.session.workspace.slot.colours.tracker.steps_behind == 30
    page.do("identify")
    assert dict(page.state["lineage"]["facts"])["Id"] == str(table["id"][0])
    page.do("follow", on=True)
    page.do("step")
    page.read_until(lambda: page.state["lineage"])
    assert dict(page.state["lineage"]["facts"])["Id"] == str(table["id"][0])
    page.do("reset")  # in a large world, even the ids of the start are much work
    assert select(page, stepped("foam", 0).organisms(), 0) == {"replay": "Who is it?"}


def test_the_canvas_and_the_legend_follow_the_choice(lab):
    world = lab.load(stepped("flocks", 20))
    lab.field("Color by").select_option("Family")
    lab.field("Trails").select_option("8 Steps")
    expect(lab["#guide"]).to_contain_text("A family keeps")
    lab.field("Arrows").uncheck()
    lab.ask("pause")  # its answer follows that of the choice
    assert np.array_equal(lab.tiles()[:, :, 3, 3], world.image(cell=1, colour="family", trails=8))
    lab.field("Color off").check()
    assert np.array_equal(lab.tiles()[:, :, 3, 3], world.image(cell=1, plain=True, trails=8))


def test_a_family_can_be_explored_on_a_phone(new_lab):
    lab = new_lab(width=320, height=640)
    table = lab.load(stepped("foam", 30)).organisms()
    lab.ask("colour", by="family", trails=4)
    lab.ask("select", site=(table["x"].item(-1), table["y"].item(-1)))
    lab.button("Evidence").click()
    expect(lab["#kin dd"].first).to_have_text(str(table["id"][-1]))
    assert (lab.violations(), lab.overflows()) == ([], [])
    lab["#kin button"].click()
    expect(lab["#kin dd"].first).to_have_text(str(table["parent"][-1]))
