/** Discover: a search that goes on beside the lab, the favourites, and the catalogue of a folder. */

import { choose, onChoice, onClick } from "./dom.js";
import { Finds } from "./finds.js";
import { Latest } from "./latest.js";

/** @import {Lab} from "./mount.js" */
/** @import {Card, Listing} from "./finds.js" */

const LONGEST_MS = 180_000; // then it waits for Go on, so that a forgotten search does not drain a battery
const INVITATION = "Search tries random rules, and keeps whatever is unlike all that it has found so far.";

/** @param {Lab} lab */
export function startDiscover(lab) {
  const { ui, store, connection, options } = lab;
  const finds = new Finds(lab, ({ sought }, { link }) => begin({ sought, like: link }));
  let search = listingOf("search", INVITATION);
  let view = "search";
  let greeted = false;

  const searching = new Latest((trouble) => {
    if (trouble) search.words = trouble;
    setSearching(false);
  });
  const loading = new Latest((trouble) => trouble && finds.show(listingOf("folder", trouble)));

  /** @param {string} source @param {string} words @returns {Listing} */
  function listingOf(source, words) {
    /** @type {Map<number, Card>} */
    const cards = new Map();
    return {
      entries: [],
      words,
      async cardOf({ number, card }) {
        card ??= cards.get(number) ?? /** @type {Card} */ (await connection.query("card", { source, number }));
        cards.set(number, card);
        return card;
      },
    };
  }

  /** @param {{sought: string, near?: boolean, like?: string}} fields */
  function begin(fields) {
    search = listingOf("search", "Searching…");
    ui.sought.value = fields.sought;
    goOn({ ...fields, seed: crypto.getRandomValues(new Uint32Array(1))[0] });
    showView("search");
    ui.searchStop.focus();
  }

  /** @param {object} [fields] of a new search */
  function goOn(fields) {
    setSearching(true);
    searching.run(async (signal) => {
      if (fields) await connection.query("discover", fields);
      for (const end = performance.now() + LONGEST_MS; performance.now() < end; ) {
        // It is never given up half way, since its reply may be the only word of new finds.
        const [listing, reply] = [search, await connection.query("searchon", {})];
        Object.assign(listing, reply);
        refresh();
        signal.throwIfAborted();
      }
    });
  }

  /** @param {boolean} on */
  function setSearching(on) {
    ui.searchStop.hidden = false;
    ui.searchStop.textContent = on ? "Stop" : "Go on";
    ui.discover.classList.toggle("searching", on);
    refresh();
  }

  function refresh() {
    const on = ui.discover.classList.contains("searching");
    ui.discover.textContent = on ? `Discover: ${search.entries.length} so far` : "Discover";
    if (ui.discoverDialog.open && view === "search") finds.show(search);
  }

  /** @param {string} name */
  function showView(name) {
    view = name;
    choose(ui.discoverView, name);
    ui.searchControls.hidden = name !== "search";
    loading.run(async (signal) => {
      const entries = await finds.favourites.all();
      const listing = name === "search" ? search : listingOf(name, "");
      if (name === "folder") Object.assign(listing, await connection.query("finds", {}, signal));
      if (name === "favourites") {
        const words = entries.length
          ? "They are kept in this browser, until its site data is cleared."
          : "None yet. Star a find to keep it here.";
        Object.assign(listing, { entries, words });
      }
      if (!signal.aborted) finds.show(listing);
    });
  }

  /** The gallery stays as it was left, so that one can look at find after find. @param {string} [name] */
  function open(name) {
    ui.discoverDialog.showModal();
    finds.films.play(ui.findsMove.checked);
    if (name || view !== "folder") showView(name ?? view);
  }

  onClick(ui.discover, open);
  onClick(ui.toFinds, () => open(view === "folder" ? undefined : "folder"));
  onChoice(ui.discoverView, showView);
  onClick(ui.searchStart, () => begin({ sought: ui.sought.value, near: ui.searchNear.value === "near" }));
  onClick(ui.searchStop, () => {
    if (!ui.discover.classList.contains("searching")) return goOn();
    searching.stop();
    setSearching(false);
  });
  ui.discoverDialog.addEventListener("close", () => finds.films.play(ui.discoverDialog.open && ui.findsMove.checked));
  store.watch(["catalogue"], () => {
    const { hasFinds } = store.catalogue;
    ui.toFinds.hidden = ui.folderView.hidden = !hasFinds;
    if (hasFinds && !greeted && !options.embed && !location.hash) open("folder");
    greeted = true;
  });
}
