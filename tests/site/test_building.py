import gzip
import json
import shutil
import sys

import pytest

from driftbloom import BadInput, World
from driftbloom.lab.hosts.browser import folder, packages, programs
from driftbloom.lab.hosts.browser.site import build
from tests.launch import output_of
from tests.plugins import LIFE, installed


def contents(path):
    return {it.relative_to(path).as_posix(): it.read_bytes() for it in path.rglob("*") if it.is_file()}


def test_the_command_writes_the_same_small_site_every_time(site, tmp_path):
    assert "Wrote a site" in output_of(sys.executable, "-m", "driftbloom", "site", "new/lab", folder=tmp_path)
    assert (files := contents(tmp_path / "new/lab")) == contents(site.folder)
    assert sum(len(gzip.compress(data, 6)) for data in files.values()) <= 13e6


def test_a_rebuild_removes_its_own_old_files_and_no_others(tmp_path):
    theirs = {".git": b"1", "CNAME": b"2"}
    for name, data in theirs.items():
        (tmp_path / name).write_bytes(data)
    folder.write(tmp_path, {"old/deep/a.js": b"", "shared/b.js": b"", "index.html": b"old"})
    (tmp_path / "shared/notes.txt").write_bytes(b"3")
    folder.write(tmp_path, new := {"new/a.js": b"", "index.html": b"new"})
    found = contents(tmp_path)
    assert json.loads(found.pop(folder.RECORD)) == sorted(new)
    assert found == new | theirs | {"shared/notes.txt": b"3"}
    assert not (tmp_path / "old").exists()


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("site/index.html", "mine", "not a Driftbloom site.*index.html"),
        ("site", "a file", "Cannot write"),
        (f"site/{folder.RECORD}", '["../kept"]', "is damaged"),
        (f"site/{folder.RECORD}", '["a", ', "is damaged"),
    ],
)
def test_what_is_not_a_site_is_left_alone(tmp_path, name, text, words):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(text)
    (tmp_path / "kept").touch()
    before = contents(tmp_path)
    with pytest.raises(BadInput, match=words):
        build(tmp_path / "site")
    assert contents(tmp_path) == before


def test_a_bad_source_or_a_missing_tool_is_named_and_nothing_is_written(tmp_path, monkeypatch):
    with pytest.raises(BadInput, match="Did you mean 'foam'"):
        build(tmp_path / "site", ["lace", "fome"])
    with pytest.raises(BadInput, match=r"Link 1: .* too large"):
        build(tmp_path / "site", [World.from_preset("foam", size=4096, field="empty", history=0).link()])
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BadInput, match=r"needs node.*Node\.js"):
        build(tmp_path / "site")
    monkeypatch.setitem(sys.modules, "ziglang", None)
    with pytest.raises(BadInput, match=r"driftbloom\[site\]"):
        build(tmp_path / "site")
    assert not list(tmp_path.iterdir())


def test_pip_and_npm_follow_their_own_settings(tmp_path, monkeypatch):
    settings = {
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": tmp_path,
        "npm_config_offline": "true",
        "npm_config_cache": tmp_path,
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, str(value))
    with pytest.raises(BadInput, match=r"(?s)pip could not fetch numpy.*No matching distribution"):
        programs.fetch_wheels(["numpy"])
    with pytest.raises(BadInput, match=r"(?s)npm could not fetch pyodide.*ENOTCACHED"):
        programs.fetch_pyodide()


def test_an_installed_system_comes_along_and_a_run_that_differs_there_fails_the_build(tmp_path):
    source = shutil.copytree(LIFE / "driftbloom_life", tmp_path / "odd_life") / "__init__.py"
    source.write_text(source.read_text().replace("== rules.birth", "== rules.birth + (np.dtype(int).itemsize == 4)"))
    with installed(tmp_path, {"life": "odd_life:Life"}), pytest.raises(BadInput, match="another run of 'life-soup'"):
        build(tmp_path / "site")
    assert not (tmp_path / "site").exists()


def test_a_system_that_is_not_pure_python_is_left_out(tmp_path):
    (shutil.copytree(LIFE / "driftbloom_life", tmp_path / "native_life") / "fast.so").touch()
    with installed(tmp_path, {"life": "native_life:Life"}):
        found = packages.installed((said := []).append)
    assert said == ["The system 'life' is left out, because native_life is not pure Python."]
    assert (found.names, "life-soup" in found.presets) == (["driftbloom"], False)
