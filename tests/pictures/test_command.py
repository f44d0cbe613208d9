import numpy as np
import pytest
from typer.testing import CliRunner

from driftbloom import World
from driftbloom.cli.app import app
from tests.pictures.expected import frames_in


def render(*arguments):
    return CliRunner().invoke(app, ["render", *map(str, arguments)])


def test_the_command_writes_what_python_writes(tmp_path):
    options = "--set size=30 --steps 6 --skip 2 --every 2 --fps 10 --cell 5 --arrows --marks --plain"
    result = render("foam", *options.split(), "--out", tmp_path / "command.gif")
    assert (result.exit_code, result.stdout) == (0, f"Wrote {tmp_path / 'command.gif'}, ending at generation 8.\n")
    world = World.from_preset("foam", size=30)
    world.render(tmp_path / "python.gif", 6, skip=2, every=2, fps=10, cell=5, arrows=True, marks=True, plain=True)
    assert (tmp_path / "command.gif").read_bytes() == (tmp_path / "python.gif").read_bytes()


def test_a_saved_world_is_drawn_as_it_stands_with_its_marks(tmp_path):
    world = World.from_preset("foam", size=30)
    world.step(9)
    world.save(tmp_path / "run.dbw")
    assert render(tmp_path / "run.dbw", "--marks", "--out", tmp_path / "run.png").exit_code == 0
    assert np.array_equal(frames_in(tmp_path / "run.png")[0], [world.image(marks=True)])


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [("run.gif", [], "--steps N"), ("run.avi", ["--steps", 3], ".mp4"), ("run.png", ["--cell", 0], "cell must be")],
)
def test_bad_input_exits_with_2_and_a_message(tmp_path, name, options, words):
    result = render("foam", "--out", tmp_path / name, *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr
