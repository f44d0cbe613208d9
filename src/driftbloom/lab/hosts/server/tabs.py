"""All the tabs of one server, each a session on a thread of its own, and the limits that they share."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Protocol

from driftbloom.errors import BadInput
from driftbloom.lab.hosts.driver import Driver, loop_on_a_thread
from driftbloom.lab.session import Session, Setup
from driftbloom.machine import within_container

MOST_TABS = 40
MOST_SITES = 80_000_000  # in all worlds: the largest world, and room to spare
BYTES_A_SITE = 32  # at most, in a busy world
MOST_ABSENT = 8  # tabs that wait for their page to reload or reconnect; past that, it comes back by its autosave


class Client(Protocol):
    """A connection to a page. Both may be called from any thread."""

    def send(self, frame: bytes) -> None: ...

    def displace(self) -> None: ...


class Tab:
    def __init__(self, setup: Setup) -> None:
        self.client: Client | None = None
        self.claimed = 0  # sites, which is more than it holds while it opens a larger world
        self._loop = loop_on_a_thread()
        self._driver = Driver(Session(setup), self._loop)

    @property
    def session(self) -> Session:
        return self._driver.session

    def attach(self, client: Client | None) -> None:
        if self.client and client:
            self.client.displace()
        self.client = client
        self._call(partial(self._driver.connect, client.send) if client else self._driver.disconnect)

    def receive(self, data: bytes | str) -> Future[None]:
        """The future is done once the tab's thread has taken the message."""
        taken: Future[None] = Future()

        def receive() -> None:  # not a coroutine, which would wait for one more slice to start
            wanted = taken.set_running_or_notify_cancel()
            self._driver.receive(data)
            if wanted:
                taken.set_result(None)

        self._call(receive)
        return taken

    def close(self) -> None:
        self.client = None
        self._call(self._driver.close)
        self._call(self._loop.stop)

    def _call(self, act: Callable[[], None]) -> None:
        with suppress(RuntimeError):  # it is closed already
            self._loop.call_soon_threadsafe(act)


class Tabs:
    def __init__(self, setup: Setup | None = None, most_tabs: int = MOST_TABS, most_sites: int = MOST_SITES) -> None:
        self.setup, self._most_tabs = setup or Setup(), most_tabs
        self._most_sites = within_container(most_sites * BYTES_A_SITE, 1 / 2) // BYTES_A_SITE
        self._lock = threading.RLock()
        self._tabs: dict[str, Tab] = {}  # those that left their page longest ago come first

    def join(self, name: str, client: Client) -> Tab:
        with self._lock:
            if name not in self._tabs:
                if len(self._tabs) >= self._most_tabs and not self._drop_an_absent():
                    raise BadInput(f"This server holds at most {self._most_tabs} tabs. Close one, and this one starts.")
                # It claims by its name. A session that referred to its tab would keep both from being freed.
                self._tabs[name] = Tab(replace(self.setup, claim=partial(self._claim, name)))
            self._tabs[name].attach(client)
            return self._tabs[name]

    def leave(self, name: str, client: Client) -> None:
        with self._lock:
            tab = self._tabs.get(name)
            if tab is None or tab.client is not client:
                return
            tab.attach(None)
            self._tabs[name] = self._tabs.pop(name)
            if not tab.session.greeted:  # its world is not back yet, so the autosave is the better record
                self._tabs.pop(name).close()
            elif len(self._absent()) > MOST_ABSENT:
                self._drop_an_absent()

    def close(self) -> None:
        with self._lock:
            while self._tabs:
                self._tabs.popitem()[1].close()

    def _claim(self, name: str, sites: int) -> None:
        with self._lock:
            if not (tab := self._tabs.get(name)):
                raise BadInput("This tab is closed.")
            while sites > tab.claimed and sites > (free := self._free(but=tab)):
                if not self._drop_an_absent():
                    raise BadInput(
                        f"This server holds at most {self._most_sites:,} sites in all its tabs. This tab would have "
                        f"{sites:,}, and there is room for {free:,}. Close a tab, or use a smaller world."
                    )
            tab.claimed = sites

    def _free(self, but: Tab) -> int:
        return self._most_sites - sum(tab.claimed for tab in self._tabs.values() if tab is not but)

    def _absent(self) -> list[str]:
        return [name for name, tab in self._tabs.items() if tab.client is None]

    def _drop_an_absent(self) -> bool:
        if absent := self._absent():
            self._tabs.pop(absent[0]).close()
        return bool(absent)
