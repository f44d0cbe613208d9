"""All the tabs of one server, and the limits that they share."""

import threading

from driftbloom.errors import BadInput
from driftbloom.lab.bench import Bench
from driftbloom.lab.tab import Client, Tab
from driftbloom.runs.checkpoints import Budget
from driftbloom.world import World

MOST_TABS = 40
MOST_SITES = 80_000_000  # in all worlds: the largest world, and room to spare
MOST_ABSENT = 8  # tabs that wait for their page to reload or reconnect; past that, it comes back by its keepsake


class Tabs:
    def __init__(self, opening: World | None = None, most_tabs: int = MOST_TABS, most_sites: int = MOST_SITES) -> None:
        """Each new tab starts with a copy of `opening`, or else with the default preset."""
        self.budget, self._opening = Budget(), opening
        self._most_tabs, self._most_sites = most_tabs, most_sites
        self._lock = threading.RLock()
        self._tabs: dict[str, Tab] = {}  # those that left their page longest ago come first
        self._sites: dict[Tab, int] = {}

    def join(self, name: str, client: Client) -> Tab:
        with self._lock:
            if name not in self._tabs:
                if len(self._tabs) >= self._most_tabs and not self._drop_an_absent():
                    raise BadInput(f"This server holds at most {self._most_tabs} tabs. Close one, and this one starts.")
                self._tabs[name] = self._new_tab()
            self._tabs[name].attach(client)
            return self._tabs[name]

    def leave(self, name: str, client: Client) -> None:
        with self._lock:
            tab = self._tabs.get(name)
            if tab is None or tab.client is not client:
                return
            tab.attach(None)
            self._tabs[name] = self._tabs.pop(name)
            if not tab.greeted:  # its world is not back yet, so the keepsake is the better record
                self._drop(name)
            elif len(self._absent()) > MOST_ABSENT:
                self._drop_an_absent()

    def close(self) -> None:
        with self._lock:
            for name in list(self._tabs):
                self._drop(name)

    def _new_tab(self) -> Tab:
        bench = Bench(self.budget, lambda sites: self._claim(tab, sites), self._opening)
        tab: Tab = Tab(bench, lambda sites: self._settle(tab, sites))
        self._sites[tab] = 0
        return tab

    def _claim(self, tab: Tab, sites: int) -> None:
        with self._lock:
            while sites > (free := self._most_sites - sum(self._sites.values()) + self._sites.get(tab, 0)):
                if not self._drop_an_absent():
                    raise BadInput(
                        f"This server holds at most {self._most_sites:,} sites in all its tabs. This tab would have "
                        f"{sites:,}, and there is room for {free:,}. Close a tab, or use a smaller world."
                    )
            self._settle(tab, sites)

    def _settle(self, tab: Tab, sites: int) -> None:
        with self._lock:
            if tab in self._sites:
                self._sites[tab] = sites

    def _absent(self) -> list[str]:
        return [name for name, tab in self._tabs.items() if tab.client is None]

    def _drop_an_absent(self) -> bool:
        if absent := self._absent():
            self._drop(absent[0])
        return bool(absent)

    def _drop(self, name: str) -> None:
        tab = self._tabs.pop(name)
        del self._sites[tab]
        tab.close()
