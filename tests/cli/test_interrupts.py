import ctypes
import signal
import time

import pytest

from driftbloom.cli import interrupts


def wait():
    for _ in range(3000):
        time.sleep(0.01)


def fail():
    raise RuntimeError("no compiled object yet")


@pytest.mark.parametrize("afterwards", [wait, fail])
def test_ctrl_c_inside_a_callback_from_c_still_ends_the_command(afterwards):
    def command():
        with interrupts.noting_interrupts(), interrupts.insisting():
            ctypes.CFUNCTYPE(None)(lambda: signal.raise_signal(signal.SIGINT))()
            afterwards()

    with pytest.raises(KeyboardInterrupt):
        command()


def test_a_patient_run_ignores_an_echo_but_not_a_later_ctrl_c(monkeypatch):
    with interrupts.noting_interrupts() as interrupt:
        interrupt.patient = True
        monkeypatch.setattr(interrupts, "ECHO_SECONDS", 1000)
        signal.raise_signal(signal.SIGTERM)
        signal.raise_signal(signal.SIGINT)
        assert interrupt.number == signal.SIGTERM
        interrupt.since -= 1001
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
