"""A session by itself, with no host, thread or page."""

import io
import json
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from driftbloom import Pair, World
from driftbloom.files import links
from driftbloom.lab.session import Exhibit, Setup, autosave, autosaver, jobs, wire
from driftbloom.lab.session import messages as messages_module
from driftbloom.lab.session.brush import stroke_sites
from driftbloom.lab.session.messages import Command, Query
from driftbloom.runs.checkpoints import Budget
from tests.lab.driver import find, stepped, world_of_format_1
from tests.lab.serving import Direct

LINE = {"tool": "paint", "points": [[0, 5], [31, 5]]}


def showing(world):
    client = Direct()
    client.do("link", text=world.link())
    return client


def test_no_fields_of_any_message_get_past_the_checks():
    scalars = (
        st.none()
        | st.booleans()
        | st.integers(-2, 40)
        | st.floats(-9, 9)
        | st.sampled_from([2**70, "", "paint", "size"])
    )
    values = st.recursive(
        scalars, lambda it: st.lists(it, max_size=2) | st.dictionaries(st.just("size"), it), max_leaves=4
    )
    messages = st.one_of(
        st.fixed_dictionaries(
            {"type": st.just(name), **dict.fromkeys(sorted(kind.model_fields.keys() - {"id"}), values)}
        )
        for name, kind in messages_module.TYPES.items()
        if issubclass(kind, Command | Query)
    )
    client = Direct()

    @settings(max_examples=300)
    @given(messages)
    def check(message):
        client.put(json.dumps({**message, "id": 0}))
        assert "The lab failed" not in client.reply(0).get("error", "")

    check()
    client.do("pause")
    link = client.do("share")["link"]
    assert (Pair.open(link).a if client.state["pair"] else World.from_link(link)).generation == client.state[
        "generation"
    ]


@pytest.mark.parametrize(
    ("message", "fields"),
    [
        ("seek", {"generation": 10**9}),
        ("link", {"text": links.encode(replace(stepped("foam", 0).recipe, generation=10**9))}),
        ("export", {"format": "dbw"}),
        ("export", {"format": "csv"}),
        ("export", {"format": "gif", "steps": 10_000}),
        ("trace", {"on": True}),
    ],
)
def test_long_work_comes_in_slices_and_can_be_cancelled_between_them(monkeypatch, message, fields):
    world = stepped("foam", 300, death=False, size=160)
    client = showing(world)
    client.do("select", site=np.argwhere(world.arrays["heading"] >= 0)[0, ::-1].tolist())
    monkeypatch.setattr(jobs, "SLICE_SECONDS", 1e-4)
    monkeypatch.setattr(jobs, "LONG_WORK", 0)
    number = client.send(message, **fields)
    client.read_until(lambda: client.state.get("busy"))
    client.send("cancel")
    assert client.reply(number) == {"cancelled": True}
    assert World.from_link(client.do("share")["link"]).fingerprint == client.state["fingerprint"]
    assert message == "seek" or client.state["fingerprint"] == world.fingerprint


def test_a_query_holds_up_neither_commands_nor_play_and_can_be_given_up():
    client = Direct()
    client.do("play")
    slow = [client.send("preview", system="orbital-bloom", settings={"size": 160}, steps=10_000) for _ in range(20)]
    client.read_until(lambda: client.state["generation"] > 3)
    client.do("pause")
    assert slow[-1] not in client.replies
    client.send("cancel", query=slow[-1])
    assert client.reply(slow[-1]) == {"cancelled": True}


@pytest.mark.parametrize("link", [stepped("archipelago", 9).link(), World.from_preset("archipelago").link()])
def test_undo_comes_back_from_a_link_to_the_other_system_and_redo_returns(link):
    client = showing(stepped("foam", 7))
    client.do("stroke", stroke="a", **LINE)
    here = client.state["fingerprint"]
    client.do("link", text=link)
    client.do("stroke", stroke="b", **LINE)
    there = client.state["fingerprint"]
    for _ in range(2):
        client.do("undo"), client.do("undo")
        assert (client.state["system"], client.state["fingerprint"], client.state["canRedo"]) == (
            "orbital-bloom",
            here,
            True,
        )
        client.do("redo"), client.do("redo")
        assert client.state["fingerprint"] == there
    client.do("system", name="orbital-bloom")
    assert client.state["fingerprint"] == here


def test_a_life_is_shown_only_while_the_selection_is_on_it():
    world = stepped("foam", 30, death=False, birth=False)
    site = find(world, lambda why: why.occupied and why.destination != why.site).site
    for message, fields in (("step", {}), ("select", {"site": [site.x ^ 1, site.y]}), ("clear", {})):
        client = showing(world)
        client.do("select", site=site)
        client.do("trace", on=True)
        client.do("seek", generation=0, site=world.life(*site).path[0])
        client.do("seek", generation=30, site=site)
        assert client.state["life"]
        client.do(message, **fields)
        assert client.state["life"] is None


@pytest.mark.parametrize(
    ("message", "fields", "words"),
    [
        ("seek", {"generation": 5000}, "is gone at generation"),
        ("play", {}, "is gone at generation"),
        ("seek", {"generation": 0}, "first appears at generation 20"),
        ("stroke", {"stroke": "a", "tool": "erase", "points": [[0, 16], [31, 16]], "size": 32}, "was erased"),
        ("reset", {}, "another moment"),
    ],
)
def test_follow_says_why_it_ends(message, fields, words):
    world = stepped("foam", 20)
    client = showing(world)
    client.do("select", site=find(world, lambda why: why.last.parent).site)
    client.do("follow", on=True)
    client.do("speed", rate=None)
    client.do(message, **fields)
    client.read_until(lambda: not client.state["following"])
    assert words in client.state["notice"]["text"]


def test_a_shared_world_may_change_between_any_two_slices():
    world = stepped("foam", 3)
    client = Direct(Setup(world._history, shared=True))
    client.do("step")
    assert world.generation == 4
    seek = client.send("seek", generation=10**9)
    client.read_until(lambda: client.state.get("busy"))
    world.seek(2)
    assert (client.reply(seek), client.state["generation"]) == ({"cancelled": True}, 2)
    client.do("preset", name="archipelago")
    assert world.system.name == client.state["system"] == "drifting-chains"
    world.undo()
    client.read_until(lambda: client.state["fingerprint"] == world.fingerprint)
    assert client.state["system"] == "orbital-bloom"


def test_exhibits_open_first_and_on_demand():
    worlds = [stepped("archipelago", 4), stepped("foam", 6)]
    client = Direct(Setup(exhibits=[Exhibit("a", "", b"", it.link().encode()) for it in worlds]))
    assert (client.state["fingerprint"], client.greeting["result"]) == (worlds[0].fingerprint, {"play": True})
    client.do("exhibit", number=1)
    assert client.state["fingerprint"] == worlds[1].fingerprint


def test_a_system_from_another_package_has_the_whole_session(with_life):
    client = Direct()
    client.do("system", name="life")
    client.do("stroke", stroke="a", **LINE)
    client.do("step")
    client.do("select", site=[5, 5])
    assert client.state["explanation"]["summary"]
    assert client.do("gallery", system="life")["life-soup"].startswith(b"\x89PNG")
    assert client.do("nearby", system="life", settings={}, steps=5)["cells"]
    assert Direct(autosave=client.autosave).state["fingerprint"] == client.state["fingerprint"]


def test_each_edited_timeline_has_one_recent_entry_and_trying_seeds_has_one_in_all(monkeypatch):
    monkeypatch.setattr(autosaver, "RECIPE_BYTES_A_SECOND", 1e30)
    client = Direct()
    client.do("step")
    assert not client.recent
    for preset in ("flocks", "chains", "orbits"):
        client.do("preset", name=preset)
        for stroke in "ab":
            client.do("step")
            client.do("stroke", stroke=stroke, **LINE)
    for _ in range(4):
        client.do("randomize")
    details = [it["summary"]["detail"].rpartition(", ")[2] for it in client.recent.values()]
    assert details == ["2 edits", "2 edits", "2 edits", "0 edits"]


def test_a_recent_world_keeps_its_last_moment_when_the_view_leaves_it_between_two_frames():
    client = Direct()
    client.do("stroke", stroke="a", **LINE)
    for _ in range(6):  # more than a page that draws nothing is sent frames for
        client.send("step")
    last = client.send("system", name="drifting-chains")
    while client.session.wait() is not None:
        client.frames += client.session.work()
    client.reply(last)
    client.read_until(lambda: client.autosave["place"]["slot"] == "2")
    assert [it["moment"] for it in client.recent.values()] == [[6, 6]]


def test_a_checkpoint_spares_the_replay_unless_the_past_has_changed(monkeypatch):
    monkeypatch.setattr(autosaver, "CHECKPOINT_SECONDS", 0)
    client = Direct()
    client.do("seek", generation=50)
    client.read_until(lambda: "checkpoint 1" in client.autosave)
    checkpoint = {"checkpoint 1": client.autosave["checkpoint 1"]}
    for generation, start in ((50, 49), (10, 0)):
        client.do("seek", generation=generation)
        client.do("configure", settings={"stride": 2})
        client.do("seek", generation=60)
        client.read_until(lambda: client.autosave["place"]["moments"]["1"][0] == 60)
        entries = client.autosave | checkpoint
        assert autosave.read(entries)[1]["1"].nearest(Budget()).engine.generation == start
        assert Direct(autosave=entries).state["fingerprint"] == client.state["fingerprint"]


def test_a_damaged_autosave_gives_a_notice_and_a_working_world():
    client = Direct()
    for damage in ({"place": 3}, {"recipe 1": client.autosave["recipe 1"][:-9]}):
        heir = Direct(autosave=client.autosave | damage)
        assert "could not be brought back" in heir.state["notice"]["text"]
        assert heir.state["fingerprint"] == client.state["fingerprint"]


def test_an_autosave_of_format_1_still_opens():
    client = Direct(autosave=wire.unpack(Path(__file__).with_name("autosave-1.bin").read_bytes()))
    assert client.state["fingerprint"] == world_of_format_1().fingerprint
    client.do("step")
    assert Direct(autosave=client.autosave).state["fingerprint"] == client.state["fingerprint"]


def test_every_export_is_made_without_a_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    client = showing(stepped("foam", 3))
    files = {kind: client.do("export", format=kind, steps=2)["data"] for kind in client.state["catalogue"]["formats"]}
    assert len(files) == 8
    assert World.load(io.BytesIO(files["dbw"])).fingerprint == client.state["fingerprint"]


@pytest.mark.parametrize("size", [1, 2, 3, 8, 32])
def test_a_brush_is_as_wide_as_its_size_and_wraps_only_on_a_torus(size):
    bounded, torus = (stepped("foam", 0, size=100, edges=it).scenario.layout for it in ("bounded", "wrap"))
    dab = stroke_sites([(40, 40)], size, bounded)
    assert (dab.max(axis=0) - dab.min(axis=0) + 1).tolist() == [size, size]
    corner = dab - 40 + (0, 99)
    assert set(map(tuple, stroke_sites([(0, 99)], size, torus))) == set(map(tuple, corner % 100))
    assert set(map(tuple, stroke_sites([(0, 99)], size, bounded))) == {(x, y) for x, y in corner if x >= 0 and y < 100}
    for layout in (bounded, torus):
        assert len(stroke_sites([(-500, 50), (900, 50)], size, layout)) == 100 * size
        assert not len(stroke_sites([(-90, -90)], size, layout))
