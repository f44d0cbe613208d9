"""The atlas's routes, behind the real command."""

import asyncio
import http.client
import json
import re
from contextlib import closing
from io import BytesIO

import pytest
from driftbloom.lab.atlas_nearby import THUMBNAIL_SIDE, Nearby, nearby
from PIL import Image
from typer.testing import CliRunner

from driftbloom import World, pictures
from driftbloom.cli.app import app
from driftbloom.lab import atlas
from tests.experiments.sweeping import made_here, process

MAP = {"x": "capacity", "y": "support", "measure": "population"}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return made_here(tmp_path_factory.mktemp("sweep"), runs=range(30))


@pytest.fixture(scope="module")
def ask(results):
    with process("-m", "driftbloom", "lab", results.folder, "--port", 0, "--no-browser") as lab:
        host = re.search(r"http://([^/]+)", lab.stdout.readline())[1]

        def request(path, body=None, **headers):
            with closing(http.client.HTTPConnection(host)) as connection:
                text = json.dumps(body) if isinstance(body, dict) else body
                connection.request("GET" if body is None else "POST", f"/atlas/{path}", text, headers)
                response = connection.getresponse()
                return response.status, response.getheader("Location") or response.read()

        yield request


def test_a_run_s_address_and_picture_are_that_run_s(ask, results):
    world = World.open(ask("run/7")[1].removeprefix("/"))
    assert world.fingerprint == results.table()["fingerprint"][7].as_py()
    expected = pictures.thumbnail(world.picture(), world.system.look, THUMBNAIL_SIDE)
    assert ask("api/thumbnail", {"run": 7}) == (200, expected)


def test_a_large_world_is_previewed_small_and_opens_at_its_own_size(ask):
    large = {"system": "orbital-bloom", "settings": {"size": "640x40"}, "steps": 5}
    assert Image.open(BytesIO(ask("api/preview", large)[1])).size == (320, 80)
    answer = nearby(Nearby(**large), lambda done, total: None)
    world = World.open(answer["cells"][answer["present"]]["link"])
    assert (world.width, world.generation) == (640, 0)


@pytest.mark.parametrize(
    ("path", "body", "words"),
    [
        ("api/chart", "{", "Invalid JSON"),
        ("api/chart", " " * 20_000, "at most 16,384 bytes"),
        ("api/chart", MAP | {"measure": "popluation"}, "Did you mean 'population'"),
        ("api/chart", MAP | {"x": "stride"}, "Unknown varied setting"),
        ("api/chart", MAP | {"held": {"edges": -1}}, "from 0 to 1"),
        ("api/chart", MAP | {"most": 10**6}, "most"),
        ("api/cell", MAP | {"cell": 12}, "from 0 to 11"),
        ("api/thumbnail", {"run": 72}, "from 0 to 71"),
        ("run/seven", None, "numbered 0 to 71"),
        ("api/preview", {"system": "orbital-bloom", "settings": {}, "steps": 10**9}, "steps"),
        ("api/nearby", {"system": "orbital-bloom", "settings": {"stride": 9}, "steps": 5}, "from 1 to 4"),
        ("api/nearby", {"system": "orbital-bloom", "settings": {}, "steps": 5, "x": "strength"}, "two different"),
    ],
    ids=range(12),
)
def test_a_bad_request_gets_its_cause_and_harms_nothing(ask, path, body, words):
    status, text = ask(path, body)
    assert status in (400, 404)
    assert words in text.decode()
    assert json.loads(ask("api/chart", MAP)[1])["done"] == 30


@pytest.mark.parametrize("header", [{"Origin": "http://elsewhere.example"}, {"Host": "elsewhere.example"}])
def test_the_guard_covers_the_atlas(ask, header):
    assert [ask(*request, **header)[0] for request in [("api/chart", MAP), ("run/1",), ("",)]] == [403] * 3


def test_a_replay_stops_when_its_page_leaves():
    class Leaving:
        answers = iter([False, False, True])

        async def is_disconnected(self):
            return next(self.answers)

    def endless(question, progress):
        World.from_preset("foam", history=0).seek(10**9, progress)

    with pytest.raises(atlas._Gone):
        asyncio.run(atlas._while_wanted(Leaving(), endless, None))


def test_a_folder_without_a_sweep_is_bad_input(tmp_path):
    result = CliRunner().invoke(app, ["lab", str(tmp_path), "--no-browser"])
    assert (result.exit_code, "is not a sweep's folder" in result.stderr) == (2, True)


def test_a_folder_hides_a_preset_only_if_it_holds_a_sweep(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "foam").mkdir()
    assert atlas.folder_named("foam") is None
    made_here(tmp_path / "foam", runs=range(0))
    assert atlas.folder_named("foam").name == "foam"
