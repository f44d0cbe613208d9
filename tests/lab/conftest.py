import pytest
from playwright.sync_api import expect

from benchmarks.browser import chromium, open_lab
from driftbloom import World
from driftbloom.systems.registry import SYSTEMS
from tests.lab.driver import Lab
from tests.lab.serving import PATIENCE, running

expect.set_options(timeout=1000 * PATIENCE)


@pytest.fixture(scope="session", autouse=True)
def compiled():
    """So that no wait in a test has to allow for compiling."""
    for system in SYSTEMS.values():
        world = World.from_preset(system.default_preset, size=32)
        world.step()
        world.explain(0, 0)


@pytest.fixture(scope="module")
def browser():
    """Not for the whole session: while Playwright runs, no other test can start an event loop in this thread."""
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def server():
    with running() as started:
        yield started


@pytest.fixture
def new_lab(browser, server):
    """Opens paused pages, each in a fresh profile, and fails the test if a script on one does."""
    opened = []

    def open_one(address=None, **options):
        opened.append(Lab(open_lab(browser, address or server.addresses[0], **options)))
        return opened[-1]

    yield open_one
    for lab in opened:
        lab.page.context.close()
    assert [error for lab in opened for error in lab.errors] == []


@pytest.fixture
def lab(new_lab):
    return new_lab()
