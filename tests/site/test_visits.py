"""What is particular to a site in a browser. tests/lab has the lab itself, in every host."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.browser import new_page
from benchmarks.site import evaluate, python_page, serving
from driftbloom import World
from driftbloom.lab.hosts.browser.site import build
from driftbloom.lab.hosts.browser.trial import trial
from driftbloom.systems.registry import presets
from tests.lab.driver import Lab, stepped
from tests.lab.firefox import launch_firefox

KEPT_FOR_OFFLINE = """async () => {
  const registration = await navigator.serviceWorker.ready;
  await registration.update();
  while (registration.installing || registration.waiting || registration.active.state !== "activated")
    await new Promise((resolve) => setTimeout(resolve, 50));
  return caches.keys();
}"""
WATCH_PROGRESS = """
window.shares = [];
new MutationObserver((changes) => {
  for (const { target } of changes) if (target.localName === "progress") shares.push(target.value);
}).observe(document, { subtree: true, attributeFilter: ["value"] });
"""


@pytest.fixture
def lab(browser):
    yield (lab := Lab(new_page(browser)))
    lab.page.context.close()
    assert lab.errors == []


def visit(lab, address):
    lab.page.goto("about:blank")
    lab.page.goto(address)
    return lab.wait_until_ready()


def test_under_a_prefix_it_asks_no_other_host_works_offline_and_is_replaced_by_a_rebuild(lab, tmp_path):
    folder, asked = tmp_path / "my course" / "lab", []
    lab.page.context.on("request", lambda request: asked.append(request.url.removeprefix("blob:")))
    build(folder, ["trails"])
    with serving(tmp_path) as root:
        address = f"{root}my%20course/lab/"
        visit(lab, address).shows(World.from_preset("trails"))
        assert lab.ask("share", address=lab.root.evaluate("(it) => it.lab.transport.address"))["link"].startswith(
            address
        )
        (first,) = lab.page.evaluate(KEPT_FOR_OFFLINE)
        build(folder, ["lace"])
        visit(lab, f"{address}?embed").shows(World.from_preset("lace"))  # an embedded lab starts afresh
        assert len(kept := lab.page.evaluate(KEPT_FOR_OFFLINE)) == 1
        assert kept != [first]
    lab.page.context.new_cdp_session(lab.page).send("Network.clearBrowserCache")
    world = stepped("foam", 7)
    visit(lab, world.link(f"{address}index.html")).shows(world)
    expect(lab["#exhibits button"]).to_have_text(["Lace"])
    assert any(url.endswith("packages.zip") for url in asked)
    assert [url for url in asked if not url.startswith((root, "data:"))] == []


def test_sources_are_the_gallery_and_the_first_opens_behind_a_picture_and_a_bar(lab, tmp_path):
    saved, linked = stepped("archipelago", 9), stepped("flocks", 4)
    saved.paint(1, 1)
    saved.save(tmp_path / "<b>week 1.dbw")
    build(tmp_path / "site", [str(tmp_path / "<b>week 1.dbw"), linked.link(), "orbits"])
    lab.page.add_init_script(WATCH_PROGRESS)
    with serving(tmp_path / "site") as address:
        lab.page.goto(address)
        assert lab.page.locator("#loading img").evaluate("(picture) => picture.naturalWidth") == 640
        lab.wait_until_ready().shows(saved)
    shares = lab.page.evaluate("shares")
    assert (shares == sorted(shares), len(set(shares)) > 5, shares[-1]) == (True, True, pytest.approx(1))
    expect(lab.page.locator("#loading")).to_have_count(0)
    expect(lab["#exhibits button"]).to_have_text(["<b>week 1", "Link 2", "Orbits"])
    lab.button("Link 2").click()
    lab.shows(linked)


def test_embedded_in_another_page_it_shows_just_the_linked_world_and_its_controls(lab, site, tmp_path, monkeypatch):
    monkeypatch.setenv("DRIFTBLOOM_SITE", site.address)
    world = stepped("archipelago", 5)
    source = world.link().replace("#", "?embed#")
    (tmp_path / "index.html").write_text(f'<iframe src="{source}" width="600" height="600"></iframe>')
    with serving(tmp_path) as course:
        lab.page.goto(course)
        inner = Lab(lab.page, lab.page.frame_locator("iframe")).wait_until_ready()
    inner.shows(world)
    expect(inner.button("Save")).to_be_hidden()
    expect(inner.field("Capacity")).to_be_hidden()
    inner.button("Step").click()
    world.step()
    inner.shows(world)


def test_too_large_a_world_is_refused_no_video_is_offered_and_a_failed_worker_starts_again(lab, site):
    world = visit(lab, site.address).load(stepped("foam", 3))
    huge = World.from_preset("foam", size=4096, field="empty", history=0)
    lab.transfer("paste", None, huge.link())
    expect(lab.root.get_by_text(re.compile("too large for a browser's memory"))).to_be_visible()
    lab.shows(world)
    assert {"png", "gif", "mp4", "webp"} & set(lab.root.evaluate("(it) => it.lab.state.catalogue.formats")) == {
        "png",
        "gif",
    }

    with lab.page.expect_worker():
        lab.page.workers[0].evaluate("void setTimeout(() => { throw new Error('A fault.'); })")
    expect(lab.root.get_by_text(re.compile("The lab stopped.*A fault"))).to_be_visible()
    lab.page.wait_for_function("(it) => it.lab.connection.isOpen", arg=lab.root.element_handle())
    lab.shows(world)
    lab.button("Step").click()
    lab.shows(stepped("foam", 4))


def test_a_download_that_is_cut_short_is_named(lab, tmp_path):
    build(tmp_path)
    (packages,) = tmp_path.glob("*/packages.zip")
    packages.write_bytes(packages.read_bytes()[:1000])
    with serving(tmp_path) as address:
        lab.page.goto(address)
        expect(lab.page.get_by_role("status")).to_contain_text("packages.zip could not be downloaded")


def test_firefox_gives_the_native_runs(playwright, site):
    with launch_firefox(playwright) as firefox:
        page = python_page(firefox, site.folder, site.address)
        found = evaluate(page, f"from {trial.__module__} import trial", f"trial({list(presets())})")
        assert found == trial(presets())
        world = stepped("foam", 20)
        visit(Lab(page), world.link(site.address)).shows(world)
