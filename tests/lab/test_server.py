"""The server, as any client meets it: who gets in, what is refused, and what strain it takes."""

import http.client
import io
import json
import signal
import socket
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
from driftbloom.lab.brush import stroke_sites
from driftbloom.lab.tabs import Tabs
from hypothesis import given, settings
from hypothesis import strategies as st
from numba.core import event
from typer.testing import CliRunner
from websockets.exceptions import ConnectionClosed, InvalidStatus

from benchmarks.browser import served
from driftbloom import World
from driftbloom.cli.app import app
from driftbloom.lab import commands, keepsake, report, tab, wire
from driftbloom.lab import server as serving
from tests.lab.serving import Client, running, until


def get(server, path="/", **headers):
    with closing(http.client.HTTPConnection(server.host, server.port)) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse()


def replayed(client):
    return World.from_link(client.do("share")["fragment"])


def test_a_foreign_host_or_origin_is_refused(server):
    assert get(server).status == get(server, Host=f"localhost:{server.port}").status == 200
    for headers in ({"Host": "evil.example"}, {"Host": "[bad"}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}):
        assert get(server, **headers).status == 403
    with pytest.raises(InvalidStatus):
        Client(server, origin="http://evil.example")


def test_another_host_needs_the_token_and_links_never_hold_it(monkeypatch):
    monkeypatch.setattr(serving, "LOOPBACK", ())
    with running() as server:
        assert get(server).status == get(server, "/?token=%C3%A9").status == get(server, "/js/main.js").status == 403
        with pytest.raises(InvalidStatus):
            Client(server)
        assert server.addresses[0].endswith(f"?token={server.token}")
        cookie = get(server, f"/?token={server.token}").getheader("Set-Cookie").partition(";")[0]
        assert get(server, Cookie=cookie, Host="evil.example").status == 403
        with Client(server, additional_headers={"Cookie": cookie}) as client:
            assert server.token not in client.do("share")["fragment"]


def test_the_command_prints_a_qr_code_for_another_host(monkeypatch):
    monkeypatch.setattr(serving, "LOOPBACK", ())
    monkeypatch.setattr(serving.Server, "run", lambda self: self._socket.close())
    printed = CliRunner().invoke(app, ["lab", "--port", "0", "--no-browser"]).stdout
    assert "?token=" in printed
    assert "█" in printed


def test_a_taken_usual_port_is_passed_over_and_a_chosen_one_is_an_error(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        monkeypatch.setattr(serving, "USUAL_PORTS", [port])
        server = serving.Server(Tabs())
        server._socket.close()
        assert server.port != port
        result = CliRunner().invoke(app, ["lab", "--port", str(port), "--no-browser"])
    assert result.exit_code == 2
    assert f"port {port}" in result.stderr


def test_the_command_opens_a_source_with_settings_and_a_pattern_and_ends_on_ctrl_c(tmp_path, new_lab):
    (pattern := tmp_path / "row.cells").write_text("OOO\n")
    with served("chains", "--set", "size=40", "--pattern", str(pattern)) as (address, process):
        new_lab(address).shows(World.open("chains", {"size": 40}, pattern=pattern))
        if sys.platform != "win32":
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 0


def test_malformed_messages_get_an_error_and_harm_nothing(server):
    with Client(server, hello=False) as client:
        assert "hello" in client.ask("play")["error"]
        client.do("hello", tab=client.name)
        for data in (
            *(
                "",
                "{",
                "[]",
                "[" * 100_000,
                '{"type": []}',
                '{"type": "speed", "rate": NaN}',
                " " * 2 * wire.LARGEST_JSON,
            ),
            *(b"", b"\xff" * 9, b"\x02\0\0\0\xff\xfe", '{"type": "open", "name": "a", "data": {"$bytes": [0, 9]}}'),
        ):
            client.socket.send(data)
            assert client.reply(None)["error"]
        for message, fields, words in (
            ("paly", {}, "Did you mean 'play'"),
            ("select", {"site": [120, 0]}, "outside the world"),
            ("seek", {"generation": 2**31}, "whole number from 0"),
            ("stroke", {"stroke": "a", "tool": "paint", "points": [[0, 0]], "size": 10**6}, "size"),
            ("configure", {"settings": {"size": 10**5}}, "size must be"),
            ("play", {"until": "death"}, "Select an organism"),
            ("hello", {"tab": "another"}, "only once"),
        ):
            assert words in client.ask(message, **fields)["error"]
        assert replayed(client).fingerprint == World.from_preset("foam").fingerprint


def test_no_fields_of_any_message_get_past_the_checks(server):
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
        for name, kind in commands.TYPES.items()
        if issubclass(kind, commands.Command)
    )
    with Client(server) as client:

        @settings(max_examples=300)
        @given(messages)
        def check(message):
            client.socket.send(json.dumps({**message, "id": 0}))
            assert "The lab failed" not in client.reply(0).get("error", "")

        check()
        client.do("pause")
        assert replayed(client).generation == client.state["generation"]


def test_an_oversized_message_ends_only_that_connection(monkeypatch):
    monkeypatch.setattr(serving, "LARGEST_MESSAGE", 100_000)
    with running() as server, Client(server) as client:
        client.do("step")
        with pytest.raises(ConnectionClosed):
            client.ask("open", name="big", data=bytes(200_000))
        with Client(server, client.name) as again:
            assert again.state["generation"] == 1


def test_twenty_tabs_play_their_own_worlds_on_one_budget_and_stop_when_closed(server):
    with ExitStack() as stack:
        clients = [stack.enter_context(Client(server)) for _ in range(20)]
        for seed, client in enumerate(clients):
            client.do("configure", settings={"size": 40, "field_seed": seed})
            client.do("speed", rate=250)
            client.do("play")
        for client in clients:
            client.read_until(lambda client=client: client.state["generation"] > 20)
        assert {client.tab.bench.world._history.checkpoints.budget for client in clients} == {server.tabs.budget}
        for seed, client in enumerate(clients[:5]):
            client.do("pause")
            world = World.from_preset("foam", size=40, field_seed=seed)
            world.step(client.state["generation"])
            assert client.state["fingerprint"] == world.fingerprint
        clients[0].send("seek", generation=10**9)
        tabs = [client.tab for client in clients]
        until(lambda: tabs[0].work)
    until(lambda: all(it.work is None and (it._closed or not it.bench.player.playing) for it in tabs))


def test_tabs_and_sites_have_limits_and_a_closed_tab_gives_its_room_back():
    with running(Tabs(most_tabs=2, most_sites=50_000)) as server, Client(server) as first:
        first.do("configure", settings={"size": 200})
        first.do("configure", settings={"size": 100})
        with Client(server) as second:
            assert "at most 50,000 sites" in second.ask("configure", settings={"size": 220})["error"]
            assert "at most 50,000 sites" in first.ask("undo")["error"]
            assert first.state["settings"]["width"] == 100
            with Client(server) as third:
                assert "at most 2 tabs" in third.greeting["error"]
        until(lambda: second.tab.client is None)
        first.do("undo")
        assert first.state["settings"]["width"] == 200


def test_a_client_that_stops_reading_gets_no_queue_of_frames_or_requests(server):
    with Client(server, max_queue=1) as deaf, Client(server) as other:
        deaf.do("configure", settings={"size": 1024})
        deaf.do("speed", rate=None)
        deaf.do("play")
        connection, world = deaf.tab.client, deaf.tab.bench.world
        for _ in range(150):  # it even claims to have seen them
            generation = world.generation
            deaf.socket.send(wire.pack({"type": "seen", "frames": 1000}))
            until(lambda generation=generation: world.generation > generation + 1)
        assert connection.made < 60  # what the system's buffers hold
        for _ in range(2 * tab.MOST_WAITING):
            deaf.send("pause")
        other.do("step")
        assert connection.unanswered <= tab.MOST_WAITING


def test_edits_during_play_and_during_a_seek_agree_with_a_straight_replay(server):
    with Client(server) as client:
        client.do("preset", name="archipelago")
        client.do("speed", rate=None)
        for turn in range(12):
            client.send("play") if turn % 2 else client.send("seek", generation=client.state["generation"] + 300)
            client.read()
            client.send("stroke", stroke=str(turn), tool="paint", points=[[turn, 0], [90, 100]], size=3)
            client.do("configure", settings={"capacity": 50 + turn})
            assert not client.state["playing"]
        seek = client.send("seek", generation=10**9)
        edit = client.send("configure", settings={"support": 2})
        client.read_until(lambda: client.state.get("busy"))
        client.send("cancel")
        assert (client.reply(seek), client.reply(edit)) == ({"cancelled": True}, {"result": None})
        assert replayed(client).fingerprint == client.state["fingerprint"]


def test_a_foothold_spares_the_replay_unless_the_past_has_changed(server, monkeypatch):
    monkeypatch.setattr(report, "FOOTHOLD_SECONDS", 0)
    with Client(server) as client:
        client.do("seek", generation=50)
        client.read_until(lambda: "foothold orbital-bloom" in client.kept)
        foothold = {"foothold orbital-bloom": client.kept["foothold orbital-bloom"]}
        for generation, start in ((50, 49), (10, 0)):
            client.do("seek", generation=generation)
            client.do("configure", settings={"stride": 2})
            client.do("seek", generation=60)
            client.read_until(lambda: client.kept["place"]["moments"]["orbital-bloom"][0] == 60)
            kept = client.kept | foothold
            recipe = keepsake.recipe_in(kept, "orbital-bloom")
            assert keepsake.world_before(recipe, kept, server.tabs.budget).generation == start
            with Client(server, kept=kept) as heir:
                assert heir.state["fingerprint"] == client.state["fingerprint"]


def test_a_damaged_keepsake_gives_a_notice_and_a_working_world(server):
    with Client(server) as client:
        kept = client.kept
    for damage in ({"place": 3}, {"recipe orbital-bloom": kept["recipe orbital-bloom"][:-9]}):
        with Client(server, kept=kept | damage) as heir:
            assert "could not be brought back" in heir.state["notice"]
            assert heir.state["fingerprint"] == client.state["fingerprint"]


def test_a_keepsake_of_format_1_still_opens(server):
    kept = wire.unpack(Path(__file__).with_name("keepsake-1.bin").read_bytes())
    world = World.from_preset("archipelago", size=32)
    world.step(5)
    world.paint_sites([(x, 3) for x in range(10)], 2)
    world.set_rules(support=2)
    world.step(4)
    with Client(server, kept=kept) as client:
        assert client.state["fingerprint"] == world.fingerprint


def test_a_world_can_be_saved_when_the_server_cannot_write(server, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    with Client(server) as client:
        assert "cannot write" in client.ask("export", format="png")["error"]
        assert (
            World.load(io.BytesIO(client.do("export", format="dbw")["data"])).fingerprint == client.state["fingerprint"]
        )


def test_a_newer_connection_takes_a_tab_over_from_one_that_seems_alive(server):
    with Client(server) as old:
        old.do("step")
        with Client(server, old.name) as new, pytest.raises(ConnectionClosed, match="4000"):
            old.read_until(lambda: False)
        assert new.state["generation"] == 1


def test_the_page_is_told_of_a_compilation(server):
    with Client(server) as client, event.trigger_event("numba:compile"):
        client.send("seek", generation=10**9)
        client.read_until(lambda: client.state.get("busy"))
        assert "Compiling" in client.state["busy"]["text"]


@pytest.mark.parametrize("size", [1, 2, 3, 8, 32])
def test_a_brush_is_as_wide_as_its_size_and_stops_at_the_edges(size):
    dab = stroke_sites([(40, 40)], size, 100, 100)
    assert (dab.max(axis=0) - dab.min(axis=0) + 1).tolist() == [size, size]
    line = stroke_sites([(-500, 50), (900, 50)], size, 100, 100)
    assert len(line) == 100 * size
    assert not len(stroke_sites([(-90, -90)], size, 100, 100))
