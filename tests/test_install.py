"""Installed outside the checkout, with no extra, the package runs the same."""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from urllib.request import urlopen

import pytest

from driftbloom import World
from tests.launch import output_of, running_lab

ROOT = Path(__file__).parents[1]
LAB = ROOT / "src/driftbloom/lab"


def check(programs, folder):
    command = shutil.which("driftbloom", path=programs)
    for preset in ("foam", "archipelago"):
        world = World.from_preset(preset)
        world.step(20)
        report = json.loads(output_of(command, "run", preset, "--steps", "20", "--json", folder=folder))
        assert report["fingerprint"] == world.fingerprint
    with running_lab([command], folder) as address:
        assert b"Driftbloom" in urlopen(address).read()
        for path in [*LAB.glob("page/**/*.*"), *LAB.glob("hosts/server/static/*")]:
            with urlopen(f"{address.rstrip('/')}/{path.relative_to(LAB).as_posix()}") as response:
                assert response.read() == path.read_bytes()
    refused = subprocess.run(
        [command, "render", "foam", "--steps", "2", "--out", "a.mp4"], cwd=folder, capture_output=True
    )
    assert (refused.returncode, b"[video]" in refused.stderr) == (2, True)


@pytest.mark.timeout(600)
def test_the_wheel_and_a_git_url(tmp_path):
    output_of(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT)  # by way of the source archive
    venv.create(tmp_path / "venv", symlinks=os.name != "nt")
    programs = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin")
    pip = [sys.executable, "-m", "pip", "--python", shutil.which("python", path=programs), "install", "--quiet"]
    output_of(*pip, "--no-compile", next(tmp_path.glob("*.whl")))
    check(programs, tmp_path)

    repository = tmp_path / "repository"
    shutil.unpack_archive(next(tmp_path.glob("*.tar.gz")), repository)
    (repository,) = repository.iterdir()
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "--message=test"]):
        output_of("git", *arguments, folder=repository)
    output_of(*pip, "--force-reinstall", "--no-deps", f"git+{repository.as_uri()}")
    check(programs, tmp_path)
