"""Running the `driftbloom` command as a user would."""

import re
import subprocess
import threading
from contextlib import contextmanager


@contextmanager
def running_lab(command, folder):
    """Start a lab on a free port, and yield the address that it prints."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "encoding": "utf-8"}
    with subprocess.Popen([*command, "--no-browser", "--port", "0"], cwd=folder, **pipes) as lab:
        watchdog = threading.Timer(120, lab.kill)
        watchdog.start()
        try:
            said = ""
            while not (address := re.search(r"http://\S+", said)):
                line = lab.stdout.readline()
                assert line, said
                said += line
            yield address[0]
        finally:
            watchdog.cancel()
            lab.kill()


def output_of(*command, folder=None):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, encoding="utf-8")
    assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stdout
