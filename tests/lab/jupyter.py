"""A real JupyterLab, and a notebook in it."""

import json
import os
import socket
import subprocess
import sys
import uuid
from contextlib import contextmanager, suppress
from urllib.request import Request, urlopen

import psutil

from tests.lab.driver import Lab
from tests.lab.serving import until

RUN = """async ([index, code]) => {
  const { content, sessionContext } = jupyterapp.shell.currentWidget;
  await sessionContext.ready;
  while (content.widgets.length <= index) content.model.sharedModel.addCell({ cell_type: "code" });
  const { model } = content.widgets[(content.activeCellIndex = index)];
  model.sharedModel.setSource(code);
  await jupyterapp.commands.execute("notebook:run-cell");
  return model.outputs.toJSON();
}"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(command, port, folder, **environment):
    """A program that serves on a port, and its address. Afterwards it is ended, with all that it started."""

    def listens():
        assert process.poll() is None, (folder / "log").read_text()
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with (folder / "log").open("w") as log:
        process = psutil.Popen(command, cwd=folder, env=os.environ | environment, stdout=log, stderr=subprocess.STDOUT)
    try:
        until(listens)
        yield f"http://127.0.0.1:{port}/"
    finally:
        with suppress(psutil.NoSuchProcess):
            for each in [process, *process.children(recursive=True)]:
                each.kill()
        process.wait()


@contextmanager
def jupyterlab(folder):
    port, token = free_port(), uuid.uuid4().hex
    options = {
        "ServerApp.port": port,
        "ServerApp.ip": "127.0.0.1",
        "ServerApp.allow_root": True,
        "IdentityProvider.token": token,
        "LabApp.expose_app_in_browser": True,
        "LabApp.extension_manager": "readonly",  # these three would ask other hosts
        "LabApp.news_url": None,
        "LabApp.check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
    }
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", *(f"--{key}={it}" for key, it in options.items())]
    own = dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"), str(folder / ".own"))
    with serving(command, port, folder, **own) as address:
        yield Jupyter(address, token, folder)


class Jupyter:
    def __init__(self, address, token, folder):
        self.address, self.token, self.folder = address, token, folder

    def call(self, path, method="GET"):
        with urlopen(Request(f"{self.address}api/{path}?token={self.token}", method=method)) as response:
            return json.loads(response.read() or "null")


class Notebook:
    def __init__(self, jupyter, page):
        self.jupyter, self.page = jupyter, page
        self.path = jupyter.folder / f"{uuid.uuid4().hex}.ipynb"
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python"}}
        self.path.write_text(json.dumps({"cells": [], "metadata": kernel, "nbformat": 4, "nbformat_minor": 5}))
        self.open()

    def open(self):
        self.page.goto(
            f"{self.jupyter.address}doc/workspaces/{self.path.stem}/tree/{self.path.name}?token={self.jupyter.token}"
        )
        self.page.wait_for_function("window.jupyterapp?.shell.currentWidget?.content?.widgets?.length", timeout=120_000)
        self.page.evaluate("jupyterapp.restored.then(() => jupyterapp.shell.collapseLeft())")

    def run(self, code, cell=0):
        """Returns what it printed."""
        outputs = self.page.evaluate(RUN, [cell, code])
        assert not [it["traceback"] for it in outputs if it["output_type"] == "error"]
        return "".join("".join(it.get("text", "")) for it in outputs).strip()

    def command(self, name, **arguments):
        self.page.evaluate("async (it) => { await jupyterapp.commands.execute(...it); }", [name, arguments])

    def lab(self, cell=0):
        return Lab(self.page, self.page.locator(".jp-Cell").nth(cell)).wait_until_ready()

    def end_kernel(self):
        for session in self.jupyter.call("sessions"):
            if session["path"] == self.path.name:
                self.jupyter.call(f"sessions/{session['id']}", "DELETE")
