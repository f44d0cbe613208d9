"""What the atlas's page may ask, and the command that opens it."""

import http.client
from contextlib import closing

import pytest
from typer.testing import CliRunner

from driftbloom import World, pictures
from driftbloom.cli.app import app
from driftbloom.cli.lab import _atlas_in
from driftbloom.lab.hosts.server.atlas import Atlas
from driftbloom.lab.hosts.server.tabs import Tabs
from driftbloom.lab.session import Setup
from driftbloom.lab.session.thumbnails import THUMBNAIL_SIDE
from tests.experiments.sweeping import made_here
from tests.lab.serving import Direct, running

MAP = {"x": "capacity", "y": "support", "measure": "population"}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return made_here(tmp_path_factory.mktemp("sweep"), runs=range(30))


@pytest.fixture
def client(results):
    return Direct(Setup(atlas=Atlas(results.folder)), hello=False)


def test_a_run_s_address_and_picture_are_that_run_s(client, results):
    def get(path, **headers):
        with closing(http.client.HTTPConnection(server.host, server.port)) as connection:
            connection.request("GET", f"/atlas/{path}", headers=headers)
            response = connection.getresponse()
            return response.getheader("Location") or response.read().decode()

    with running(Tabs(client.session.setup)) as server:
        world = World.from_link(get("run/7"))
        assert "numbered 0 to 71" in get("run/seven")
        assert "only to its own page" in get("run/7", Origin="http://elsewhere.example")
    assert world.fingerprint == results.table()["fingerprint"][7].as_py()
    expected = pictures.thumbnail(world.picture(), world.system.look, THUMBNAIL_SIDE)
    assert client.do("thumbnail", sweep=results.id, number=7)["png"] == expected


@pytest.mark.parametrize(
    ("query", "fields", "words"),
    [
        ("map", MAP | {"measure": "popluation"}, "Did you mean 'population'"),
        ("map", MAP | {"x": "stride"}, "Unknown varied setting"),
        ("map", MAP | {"held": {"edges": -1}}, "from 0 to 1"),
        ("map", MAP | {"most": 10**6}, "most"),
        ("cell", MAP | {"cell": 12}, "from 0 to 11"),
        ("cell", MAP | {"cell": 1, "sweep": "an earlier one"}, "another sweep"),
        ("thumbnail", {"number": 72}, "from 0 to 71"),
    ],
    ids=range(7),
)
def test_a_bad_query_gets_its_cause_and_harms_nothing(client, results, query, fields, words):
    assert words in client.ask(query, **{"sweep": results.id} | fields)["error"]
    assert client.do("map", sweep=results.id, **MAP)["done"] == 30


def test_a_folder_without_a_sweep_is_bad_input(tmp_path):
    result = CliRunner().invoke(app, ["lab", str(tmp_path), "--no-browser"])
    assert (result.exit_code, "is not a sweep's folder" in result.stderr) == (2, True)


def test_a_folder_hides_a_preset_only_if_it_holds_a_sweep(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    (tmp_path / "foam").mkdir()
    assert _atlas_in("foam") is None
    made_here(tmp_path / "foam", runs=range(0))
    assert _atlas_in("foam").folder == _atlas_in("~/foam").folder == tmp_path / "foam"
