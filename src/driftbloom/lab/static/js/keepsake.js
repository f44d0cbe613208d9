/**
 * What this tab keeps in the browser so that any server can make its worlds again. The server decides what that is.
 * IndexedDB holds it under `[tab, name]`, and session storage holds the tab's name across reloads.
 */

import { update } from "./store.js";

/** @import {Keepsake} from "./types.js" */

const WRITE_EVERY_MS = 250;
const MOST_TABS = 100; // remembered; the ones unused for longest are forgotten

/** @type {Keepsake} */
let kept = {};
/** @type {Set<string>} */
const unwritten = new Set();
let resting = false;
let timer = 0;
let warned = false;
const isNew = !sessionStorage.getItem("tab");
let tab = sessionStorage.getItem("tab") ?? newName();

/** @type {Promise<IDBDatabase | null>} Without a database the keepsake still lasts as long as the page. */
const database = new Promise((resolve) => {
  const opening = indexedDB.open("driftbloom", 1);
  opening.onupgradeneeded = () => {
    opening.result.createObjectStore("kept", { keyPath: ["tab", "name"] });
    opening.result.createObjectStore("tabs", { keyPath: "tab" });
  };
  opening.onsuccess = () => resolve(opening.result);
  opening.onerror = () => resolve(null);
});

const loaded = read(tab).then((found) => {
  kept = found;
  // A reload clears this flag on its way out, so a page that finds it is a duplicate of a tab that is still open.
  if (sessionStorage.getItem("open")) becomeCopy();
  claim();
  addEventListener("pageshow", claim);
  addEventListener("pagehide", () => {
    sessionStorage.removeItem("open");
    write();
  });
});

/** What to greet a server with. */
export async function recall() {
  await loaded;
  return { tab, kept };
}

/** @param {Keepsake} changes */
export function keep(changes) {
  for (const [name, value] of Object.entries(changes)) {
    // A view would take its whole message with it into storage.
    kept[name] = value instanceof Uint8Array ? value.slice() : value;
    unwritten.add(name);
    if (value instanceof Uint8Array) resting = false;
  }
  if (!resting) write();
}

/** Go on under a new name, with the same worlds. */
export function becomeCopy() {
  tab = newName();
  claim();
  keep(kept);
}

/** The keepsake of the tab that was used last, if this tab is new, and that one is closed and had edits. */
export async function abandoned() {
  const last = (await tabsByRecency()).find((name) => name !== tab);
  const open = await navigator.locks?.query();
  if (!isNew || !last || open?.held?.some((lock) => lock.name === last)) return null;
  const found = await read(last);
  return /** @type {{edited?: boolean} | undefined} */ (found.place)?.edited ? found : null;
}

export async function forgetOldTabs() {
  for (const old of (await tabsByRecency()).slice(MOST_TABS)) {
    const transaction = (await database)?.transaction(["kept", "tabs"], "readwrite");
    transaction?.objectStore("kept").delete(rangeOf(old));
    transaction?.objectStore("tabs").delete(old);
  }
}

function claim() {
  sessionStorage.setItem("tab", tab);
  sessionStorage.setItem("open", "yes");
  navigator.locks?.request(tab, { mode: "shared" }, () => new Promise(() => {})); // held until the page closes
}

async function write() {
  clearTimeout(timer);
  resting = unwritten.size > 0;
  if (!resting) return;
  timer = setTimeout(write, WRITE_EVERY_MS);
  const transaction = (await database)?.transaction(["kept", "tabs"], "readwrite");
  for (const name of unwritten) transaction?.objectStore("kept").put({ tab, name, value: kept[name] });
  unwritten.clear();
  transaction?.objectStore("tabs").put({ tab, used: Date.now() });
  transaction?.addEventListener("abort", warn);
  transaction?.commit();
  if (!transaction) warn();
}

function warn() {
  if (!warned) update({ notice: "This browser cannot store your world, so save it before you stop the server." });
  warned = true;
}

/** @param {string} name of a tab @returns {Promise<Keepsake>} */
async function read(name) {
  return Object.fromEntries((await all("kept", rangeOf(name))).map((record) => [record.name, record.value]));
}

/** @returns {Promise<string[]>} */
async function tabsByRecency() {
  return (await all("tabs")).sort((a, b) => b.used - a.used).map((record) => record.tab);
}

/** @param {string} store @param {IDBKeyRange} [range] @returns {Promise<any[]>} */
async function all(store, range) {
  const reading = (await database)?.transaction(store).objectStore(store).getAll(range);
  if (!reading) return [];
  return new Promise((resolve) => {
    reading.onsuccess = () => resolve(reading.result);
    reading.onerror = () => resolve([]);
  });
}

/** @param {string} name of a tab */
function rangeOf(name) {
  return IDBKeyRange.bound([name], [name, []]);
}

function newName() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
