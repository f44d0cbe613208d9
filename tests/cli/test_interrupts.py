import ctypes
import signal
import time

import pytest
from typer.testing import CliRunner

from driftbloom.cli import interrupts
from driftbloom.cli.app import app
from driftbloom.pictures.painter import Painter


def wait():
    for _ in range(3000):
        time.sleep(0.01)


def fail():
    raise RuntimeError("no compiled object yet")


@pytest.mark.parametrize("afterwards", [wait, fail])
def test_ctrl_c_inside_a_callback_from_c_still_ends_the_command(afterwards):
    def command():
        with interrupts.listening() as interrupt, interrupts.insisting(interrupt):
            ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGINT))()
            afterwards()

    with pytest.raises(KeyboardInterrupt):
        command()


def test_a_patient_run_ignores_an_echo_but_not_a_later_ctrl_c(monkeypatch):
    with interrupts.listening() as interrupt:
        interrupt.patient = True
        monkeypatch.setattr(interrupts, "ECHO_SECONDS", 1000)
        signal.raise_signal(signal.SIGTERM)
        signal.raise_signal(signal.SIGINT)
        assert interrupt.number == signal.SIGTERM
        interrupt.since -= 1001
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)


def test_an_echo_does_not_break_into_tidying_up(monkeypatch):
    monkeypatch.setattr(interrupts, "ECHO_SECONDS", 1000)
    with interrupts.listening() as interrupt:
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)
        assert interrupt.status == 130


def test_sigterm_leaves_no_draft_of_an_animation(tmp_path, monkeypatch):
    monkeypatch.setattr(Painter, "picture", lambda painter: signal.raise_signal(signal.SIGTERM))
    result = CliRunner().invoke(app, ["render", "foam", "--steps", "1", "--out", str(tmp_path / "clip.gif")])
    assert (result.exit_code, result.stderr) == (143, "Interrupted.\n")
    assert not list(tmp_path.iterdir())
