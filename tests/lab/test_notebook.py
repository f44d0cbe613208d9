"""What is particular to notebooks, in a real JupyterLab and a real marimo. The other page tests run there too."""

import json
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from benchmarks.browser import LAB, new_page
from tests.lab.driver import Lab, stepped
from tests.lab.jupyter import Notebook, free_port, serving
from tests.lab.serving import until
from tests.launch import output_of

START = "from driftbloom import World\nworld = World.from_preset('foam', size=32)\nworld.lab(height=420)"
MARIMO = """
import marimo

app = marimo.App(width="full")


@app.cell
def _():
    import marimo as mo

    from driftbloom import World

    world = World.from_preset("foam", size=32)
    world.lab(height=420)
    return mo, world


@app.cell
def _(mo, world):
    def advance(_):
        world.step(100)
        return world.fingerprint

    button = mo.ui.button(label="Advance", value="none", on_click=advance)
    button
    return (button,)


@app.cell
def _(button, mo):
    mo.md(f"Reached {button.value}")
"""


@pytest.fixture
def notebook(browser, jupyter):
    opened = Notebook(jupyter, new_page(browser, 1300, 1400))
    yield opened
    opened.page.context.close()
    opened.end_kernel()


def worked_on(lab):
    """Step and paint on the page, and return the same in Python."""
    world = stepped("foam", 2)
    lab["#world"].click()
    lab.keys("Escape", "s", "s", "2")
    lab.drag((1, 1), (20, 1))
    world.paint_sites([(x, 1) for x in range(1, 21)])
    lab.shows(world)
    return world


def test_the_page_and_the_cells_have_one_world_and_no_port_is_opened(notebook):
    ports = "import psutil\nprint(sum(it.status == 'LISTEN' for it in psutil.Process().net_connections()))"
    before = notebook.run(ports)
    notebook.run(START)
    world = worked_on(lab := notebook.lab())
    assert notebook.run("print(world.fingerprint)\nworld.step(100)", 1) == world.fingerprint
    world.step(100)
    lab.shows(world)
    lab.button("Play").click()
    lab.passes(105)
    still = "import time\nbefore = world.generation\ntime.sleep(0.3)\nprint(world.generation - before)"
    assert notebook.run(still, 1) == "0", "a cell sees a world that stands still"
    assert notebook.run(ports, 1) == before


def test_keys_stay_in_the_lab_that_has_the_focus(notebook):
    for cell in (0, 1):
        notebook.run(START, cell)
    first, second = notebook.lab(0), notebook.lab(1)
    cells = notebook.page.locator(".jp-Cell.jp-CodeCell")
    for lab, steps in ((first, 3), (second, 5)):
        lab["#world"].click()
        lab.keys("Escape", *"s" * steps, "b", *"dddjqq1", "Shift+Enter")  # each means something to JupyterLab
    first.shows(stepped("foam", 2))
    second.shows(stepped("foam", 4))
    expect(cells).to_have_count(2)
    cells.first.locator(".jp-InputPrompt").click()
    notebook.page.keyboard.press("b")
    expect(cells).to_have_count(3)
    first.shows(stepped("foam", 2))


def test_clearing_the_output_frees_the_session_and_the_world(notebook):
    notebook.run(
        "import gc, weakref\nfrom driftbloom import World\nworld = World.from_preset('foam')\n"
        "engine = weakref.ref(world._history.engine)\ndisplay(world.lab())\ndel world"
    )
    notebook.lab().button("Play").click()
    notebook.lab().passes(3)
    notebook.command("notebook:clear-all-cell-outputs")
    expect(notebook.page.locator(LAB)).to_have_count(0)
    until(lambda: notebook.run("print(engine())", 1) == "None")


def test_it_follows_the_theme_and_a_saved_notebook_keeps_a_picture(notebook):
    notebook.run(START)
    lab = notebook.lab()
    for theme, colour in (
        ("Light", "rgb(246, 247, 249)"),
        ("Dark", "rgb(17, 21, 29)"),
        ("Light", "rgb(246, 247, 249)"),
    ):
        notebook.command("apputils:change-theme", theme=f"JupyterLab {theme}")
        expect(lab["header"]).to_have_css("background-color", colour)
    assert lab.violations() == []
    picture = notebook.page.get_by_alt_text("Orbital Bloom, 32x32")
    expect(picture).to_be_hidden()
    notebook.command("docmanager:save")
    outputs = until(lambda: [it for cell in json.loads(notebook.path.read_text())["cells"] for it in cell["outputs"]])
    assert any("image/png" in output.get("data", {}) for output in outputs)
    notebook.end_kernel()
    notebook.open()
    expect(picture).to_be_visible()


def test_a_file_larger_than_jupyter_s_messages_opens(notebook):
    notebook.run(START)
    notebook.lab().open_file("padded.rle", b"x = 3, y = 1\n3o!\n" + b"#C padding padding\n" * 700_000)
    expect(notebook.lab()["#placing"]).to_contain_text("pattern")


def test_marimo_has_the_same_world_both_ways(browser, tmp_path):
    (tmp_path / "notebook.py").write_text(MARIMO)
    port = free_port()
    command = [sys.executable, "-m", "marimo", "run", "notebook.py", "--headless", f"--port={port}"]
    with (
        serving(command, port, tmp_path, MARIMO_SKIP_UPDATE_CHECK="1", XDG_CONFIG_HOME=str(tmp_path)) as address,
        new_page(browser).context as context,
    ):
        (page,) = context.pages
        page.goto(address)
        world = worked_on(lab := Lab(page).wait_until_ready())
        page.get_by_role("button", name="Advance").click()
        world.step(100)
        expect(page.get_by_text(f"Reached {world.fingerprint}")).to_be_visible()
        lab.shows(world)
        lab.button("Play").click()
        lab.passes(110)


def test_the_example_notebook_runs(tmp_path):
    example = Path(__file__).parents[2] / "examples/tour.ipynb"
    output_of(sys.executable, "-m", "nbconvert", "--execute", "--to=notebook", f"--output-dir={tmp_path}", example)
    assert "application/vnd.jupyter.widget-view+json" in (tmp_path / example.name).read_text(encoding="utf-8")


def test_a_notebook_that_is_run_as_a_script_gets_through_its_lab():
    script = "from driftbloom import World; print(*World.from_preset('foam').lab()._repr_mimebundle_()[0])"
    assert "image/png" in output_of(sys.executable, "-c", script)
