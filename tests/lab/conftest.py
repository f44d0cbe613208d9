from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.browser import launch_chromium
from benchmarks.site import serving
from driftbloom import World
from driftbloom.lab.hosts.browser.site import build
from driftbloom.systems.registry import SYSTEMS
from tests.lab.firefox import launch_firefox
from tests.lab.hosts import HOSTS, AddressHost, NotebookHost, SiteHost
from tests.lab.jupyter import jupyterlab
from tests.lab.serving import PATIENCE, running

expect.set_options(timeout=1000 * PATIENCE)


def pytest_generate_tests(metafunc):
    """A test that takes `lab` or `new_lab` runs in every host, unless it names some."""
    if "host" in metafunc.fixturenames:
        named = metafunc.definition.get_closest_marker("hosts")
        names = [name for name in HOSTS if not named or name in named.args]
        metafunc.parametrize("host", names + ["firefox"] * bool(metafunc.definition.get_closest_marker("firefox")))


@pytest.fixture(scope="session", autouse=True)
def compiled():
    """So that no wait in a test has to allow for compiling."""
    for system in SYSTEMS.values():
        world = World.from_preset(system.default_preset, size=32)
        world.step()
        world.explain(0, 0)
        world.organisms()


@pytest.fixture(scope="module")
def playwright():
    """Not for the whole session: while Playwright runs, no other test can start an event loop in this thread."""
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def browser(playwright):
    return launch_chromium(playwright)


@pytest.fixture(scope="module")
def server():
    with running() as started:
        yield started


@pytest.fixture(scope="session")
def jupyter(tmp_path_factory):
    with jupyterlab(tmp_path_factory.mktemp("jupyter")) as started:
        yield started


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    build(folder := tmp_path_factory.mktemp("site"))
    with serving(folder) as address:
        yield SimpleNamespace(folder=folder, address=address)


@pytest.fixture(scope="module")
def site_host(browser, site):
    return SiteHost(browser, site.address)


@pytest.fixture(scope="module")
def server_host(browser, server):
    return AddressHost(browser, server.addresses[0])


@pytest.fixture(scope="module")
def firefox_host(playwright, server):
    with launch_firefox(playwright) as firefox:
        yield AddressHost(firefox, server.addresses[0])


@pytest.fixture(scope="module")
def notebook_host(browser, jupyter):
    yield (host := NotebookHost(browser, jupyter))
    if host.spare:
        host.close(host.spare)


@pytest.fixture
def new_lab(request, host):
    """Opens paused labs, and fails the test if a script of one does."""
    opened, started = [], request.getfixturevalue(f"{host}_host")
    with ExitStack() as stack:

        def open_one(*address, **options):
            opened.append(stack.enter_context(started.lab(*address, **options)))
            return opened[-1]

        yield open_one
    assert [error for lab in opened for error in lab.errors] == []


@pytest.fixture
def lab(new_lab):
    return new_lab()
