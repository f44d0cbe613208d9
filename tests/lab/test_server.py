"""The server, as any client meets it: who gets in, what is refused, and what strain it takes."""

import gc
import http.client
import signal
import socket
import sys
import weakref
from contextlib import ExitStack, closing
from types import SimpleNamespace

import numpy as np
import pytest
from numba.core import event
from typer.testing import CliRunner
from websockets.exceptions import ConnectionClosed, InvalidStatus

from benchmarks.browser import served
from driftbloom import World
from driftbloom.cli.app import app
from driftbloom.lab.hosts.server import listening as serving
from driftbloom.lab.hosts.server import tabs as tabs_module
from driftbloom.lab.hosts.server.tabs import Tabs
from driftbloom.lab.session import Setup, commands, session, wire
from tests.lab.serving import PATIENCE, Client, running, until


def get(server, path="/", **headers):
    with closing(http.client.HTTPConnection(server.host, server.port)) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse()


def replayed(client):
    return World.from_link(client.do("share")["link"])


def test_a_foreign_host_or_origin_is_refused(server):
    assert get(server).status == get(server, Host=f"localhost:{server.port}").status == 200
    for headers in ({"Host": "evil.example"}, {"Host": "[bad"}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}):
        assert get(server, **headers).status == 403
    with pytest.raises(InvalidStatus):
        Client(server, origin="http://evil.example")


def test_another_host_needs_the_token_and_links_never_hold_it(monkeypatch):
    monkeypatch.setattr(serving, "LOOPBACK", ())
    with running() as server:
        assert get(server).status == get(server, "/?token=%C3%A9").status == get(server, "/page/mount.js").status == 403
        with pytest.raises(InvalidStatus):
            Client(server)
        assert server.addresses[0].endswith(f"?token={server.token}")
        cookie = get(server, f"/?token={server.token}").getheader("Set-Cookie").partition(";")[0]
        assert get(server, Cookie=cookie, Host="evil.example").status == 403
        with Client(server, additional_headers={"Cookie": cookie}) as client:
            assert server.token not in client.do("share")["link"]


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


@pytest.mark.hosts("server")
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
        client.do("hello")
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
        ):
            assert words in client.ask(message, **fields)["error"]
        assert replayed(client).fingerprint == World.from_preset("foam").fingerprint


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
        assert {client.tab.session.workspace.slot.history.checkpoints.budget for client in clients} == {
            server.tabs.setup.budget
        }
        for seed, client in enumerate(clients[:5]):
            client.do("pause")
            world = World.from_preset("foam", size=40, field_seed=seed)
            world.step(client.state["generation"])
            assert client.state["fingerprint"] == world.fingerprint
        clients[0].send("seek", generation=10**9)
        tabs = [client.tab for client in clients]
        clients[0].read_until(lambda: clients[0].state.get("busy"))
    until(lambda: all(it._loop.is_closed() or it.session.wait() is None for it in tabs))


def test_tabs_and_sites_have_limits_and_a_closed_tab_gives_its_room_back():
    with running(Tabs(most_tabs=2, most_sites=50_000)) as server, Client(server) as first:
        first.do("configure", settings={"size": 200})
        first.do("configure", settings={"size": 100})
        with Client(server) as second:
            assert "at most 50,000 sites" in second.ask("configure", settings={"size": 220})["error"]
            assert "at most 50,000 sites" in first.ask("undo")["error"]
            assert first.state["settings"]["width"] == 100
            with pytest.raises(ConnectionClosed, match="at most 2 tabs"):
                Client(server)
        until(lambda: second.tab.client is None)
        first.do("undo")
        assert first.state["settings"]["width"] == 200


def test_a_client_that_stops_reading_gets_no_queue_of_frames_or_requests(server):
    with Client(server, max_queue=1) as deaf, Client(server) as other:
        deaf.do("configure", settings={"size": 1024})
        deaf.do("speed", rate=None)
        deaf.do("play")
        connection, world = deaf.tab.session.page, deaf.tab.session.workspace.world
        for _ in range(150):  # it even claims to have seen them
            generation = world.generation
            deaf.socket.send(wire.pack({"type": "seen", "frames": 1000}))
            until(lambda generation=generation: world.generation > generation + 1)
        assert connection.pacing.made < 60  # what the system's buffers hold
        for _ in range(2 * session.MOST_WAITING):
            deaf.send("pause")
        other.do("step")
        assert len(connection.replies) <= 2 * session.MOST_WAITING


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


def test_a_newer_connection_takes_a_tab_over_from_one_that_seems_alive(server):
    with Client(server) as old:
        old.do("step")
        with Client(server, old.name) as new, pytest.raises(ConnectionClosed, match="4000"):
            old.read_until(lambda: False)
        assert new.state["generation"] == 1


def test_the_page_is_told_of_a_compilation(server, monkeypatch):
    def compile_something(*_):
        with event.trigger_event("numba:compile"):
            pass

    monkeypatch.setattr(commands.Pause, "run", compile_something)
    with Client(server) as client:
        client.send("pause")
        client.read_until(lambda: client.state.get("busy"))
        assert "Compiling" in client.state["busy"]["text"]


def test_tabs_that_open_at_once_all_get_the_opening_world():
    world = World.from_preset("archipelago", size=400)
    world.step(5)
    world.erase_sites(np.argwhere(world.arrays["heading"] >= 0)[::3, ::-1])
    for _ in range(5):
        opening = World.from_link(world.link())  # with its erased organisms still in the list
        with running(Tabs(Setup(opening._history))) as server, ExitStack() as stack:
            clients = [stack.enter_context(Client(server, hello=False)) for _ in range(3)]
            for client, number in [(it, it.send("hello")) for it in clients]:
                client.reply(number)
                client.read_until(lambda client=client: client.state["fingerprint"])
                assert client.state["fingerprint"] == world.fingerprint


def test_a_dropped_tab_is_freed_without_the_cycle_collector(monkeypatch):
    monkeypatch.setattr(tabs_module, "MOST_ABSENT", 0)
    gc.disable()
    try:
        with running() as server:
            with Client(server) as client:
                client.do("select", site=[3, 3])
                client.do("configure", settings={"stride": 2})
                client.ask("configure", settings={"stride": 9})
                client.do("fork")
                client.do("play")
                engine = weakref.ref(client.tab.session.workspace.slot.history.engine)
                client.send("seek", generation=10**9)
                client.read_until(lambda: client.state.get("busy"))
            until(lambda: engine() is None)
    finally:
        gc.enable()


def test_a_large_frame_goes_in_pieces_so_that_a_slow_line_is_never_silent(server):
    with Client(server) as client:
        client.send("configure", settings={"size": 1024})
        while not (count := client.socket.recv(PATIENCE)) or isinstance(count, bytes):
            pass
        pieces = [client.socket.recv(PATIENCE) for _ in range(int(count))]
        assert max(map(len, pieces)) <= 2**16
        assert wire.unpack(b"".join(pieces))["picture"]["width"] == 1024


def test_replies_do_not_wait_for_nagle(server):
    with Client(server):
        (connection,) = (it for it in server._uvicorn.server_state.connections if hasattr(it, "ping_timeout"))
        assert connection.transport.get_extra_info("socket").getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_the_cookies_of_other_programs_do_no_harm(server):
    cookies = "; ".join(f"other{number}={'x' * 4000}" for number in range(40))
    assert get(server, Cookie=cookies).status == 200
    with Client(server, additional_headers={"Cookie": cookies}) as client:
        assert client.state["generation"] == 0


def test_a_real_network_comes_before_virtual_ones(monkeypatch):
    interfaces = {
        "lo": "127.0.0.1",
        "Ethernet 2": "192.168.56.1",
        "vEthernet (WSL)": "172.20.16.2",
        "tailscale0": "100.64.0.7",
        "eth1": "169.254.3.3",
        "Wi-Fi": "10.0.0.23",
    }
    for name, value in {
        "net_if_stats": lambda it: SimpleNamespace(isup=True),
        "net_if_addrs": lambda it: [SimpleNamespace(family=socket.AF_INET, address=it)],
        "net_io_counters": lambda it: SimpleNamespace(bytes_recv=0),
    }.items():
        monkeypatch.setattr(serving.psutil, name, lambda value=value, **_: {k: value(v) for k, v in interfaces.items()})
    first, *_, last = serving._own_addresses()
    assert (first, last) == ("10.0.0.23", "127.0.0.1")
