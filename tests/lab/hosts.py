"""The hosts that the one suite of page tests runs against. Each gives paused labs on `foam`, as a first visit would."""

from contextlib import contextmanager

from benchmarks.browser import LAB, new_page
from tests.lab.driver import Lab
from tests.lab.jupyter import Notebook

HOSTS = ("server", "notebook", "site")  # each has a fixture NAME_host in conftest.py
# The suite is about the lab, so it gets the whole window. test_notebook.py has it in its place.
FILL_WINDOW = """(lab) => {
  lab.parentElement.style.cssText += "position: fixed; inset: 0; z-index: 99999; height: auto; max-height: none";
  Object.assign(lab.parentElement, { role: "region", ariaLabel: "Output" });
  document.body.append(lab.parentElement);
  lab.lab.rails.arrange({ wholePage: true });
  lab.lab.stage.canvas.focus();
}"""
# The same worker gives a new session to a new lab, which finds nothing stored.
MOUNT_AFRESH = """async ({ lab }) => {
  lab.unmount();
  await new Promise((resolve) => (indexedDB.deleteDatabase("driftbloom").onsuccess = resolve));
  sessionStorage.clear();
  localStorage.clear();
  history.replaceState(null, "", lab.transport.address);
  const { mount } = await import(new URL("../../../page/mount.js", document.querySelector("script[src]").src));
  await mount(document.body, lab.transport, lab.options);
}"""


class AddressHost:
    """A host whose lab is a whole page."""

    def __init__(self, browser, address):
        self.browser, self.address = browser, address

    @contextmanager
    def lab(self, address=None, **options):
        page = new_page(self.browser, **options)
        try:
            lab = Lab(page)
            page.goto(address or self.address)
            yield lab.wait_until_ready()
        finally:
            page.context.close()


class SiteHost(AddressHost):
    """Pyodide takes seconds to start, so one page serves all the tests that need no special address or profile."""

    spare = None

    @contextmanager
    def lab(self, *address, width=1440, height=900, **options):
        if address or options:
            with super().lab(*address, width=width, height=height, **options) as lab:
                yield lab
            return
        page, self.spare = self.spare, None
        try:
            if page:
                page.set_viewport_size({"width": width, "height": height})
                for other in [it for it in page.context.pages if it is not page]:
                    other.close()  # it would store its worlds again
                page.locator(LAB).evaluate(MOUNT_AFRESH)
            else:
                page = new_page(self.browser, width, height)
                page.goto(self.address)
            yield Lab(page).wait_until_ready()
            self.spare = self.spare or page
        finally:
            if page and page is not self.spare:
                page.context.close()


class NotebookHost:
    """JupyterLab is slow to load, so one notebook serves all the tests that need no special browser profile."""

    def __init__(self, browser, jupyter):
        self.browser, self.jupyter, self.spare = browser, jupyter, None

    @contextmanager
    def lab(self, width=1440, height=900, **options):
        notebook, self.spare = (None, self.spare) if options else (self.spare, None)
        notebook = notebook or Notebook(self.jupyter, new_page(self.browser, **options))
        page = notebook.page
        page.set_viewport_size({"width": width, "height": height})
        try:
            notebook.run("from driftbloom import World\nWorld.from_preset('foam').lab()")
            notebook.lab().root.evaluate(FILL_WINDOW)
            lab = Lab(page)
            page.wait_for_function(
                "(it) => it.lab.stage.camera.fitted && it.clientHeight === innerHeight", arg=lab.root.element_handle()
            )
            page.evaluate("new Promise((it) => requestAnimationFrame(() => requestAnimationFrame(it)))")
            yield lab
            notebook.command("notebook:clear-all-cell-outputs")
            page.locator(LAB).wait_for(state="detached")
            if not options and not self.spare:
                page.evaluate("void indexedDB.deleteDatabase('driftbloom')")
                self.spare = notebook
        finally:
            if notebook is not self.spare:
                self.close(notebook)

    def close(self, notebook):
        notebook.page.context.close()
        notebook.end_kernel()
