/**
 * What the page keeps so that any later session can make its worlds again: this tab's autosave, and one for each
 * recent edited world. `session/autosave.py` decides what is in them.
 */

import { capitalised, randomName } from "./dom.js";
import { Database, forget, recalled, remember } from "./storage.js";

/** @import {Store} from "./store.js" */
/** @import {Stores} from "./storage.js" */
/** @import {Entries, Recent} from "./types.js" */

const FORMAT = 2; // of a header. Format 1 had no number, and no recent worlds.
const WRITE_EVERY_MS = 250;
const RETRY_MS = 1000;
const MOST_TABS = 100;
const MOST_RECENT = 40;

export class Autosave {
  /** @type {Entries} Without storage, they still last as long as the page. */
  entries = {};
  /** @type {Set<string>} */
  #unwritten = new Set();
  /** @type {Map<string, Recent>} By id: the recent worlds that are still to be written. */
  #unlisted = new Map();
  /** @type {Map<string, Recent>} By slot: the latest of each, to write again if the storage is cleared. */
  #listed = new Map();
  /** @type {WeakSet<object>} The checkpoints that their recent worlds already have. */
  #copied = new WeakSet();
  #resting = false;
  #timer = 0;
  #failed = false; // the last write
  #warned = false;

  /** @param {Store} store @param {boolean} ownsTab whether the worlds come back after a reload @param {AbortSignal} signal */
  constructor(store, ownsTab, signal) {
    this.store = store;
    this.ownsTab = ownsTab;
    // Labs under different paths of one site each have their own.
    this.key = (/** @type {string} */ name) => (location.pathname === "/" ? name : `${name} ${location.pathname}`);
    const earlier = ownsTab ? recalled(this.key("tab")) : null;
    this.isNewTab = ownsTab && !earlier;
    this.tab = earlier ?? randomName();
    this.database = new Database(() => this.#writeAll(), signal);
    this.loaded = this.#load(signal);
  }

  /** @param {{entries: Entries, recent: Recent[]}} changes */
  keep({ entries, recent }) {
    for (const [name, value] of Object.entries(entries)) {
      // A view would take its whole message with it into storage.
      this.entries[name] = value instanceof Uint8Array ? value.slice() : value;
      this.#unwritten.add(name);
      if (value instanceof Uint8Array) this.#resting = false;
    }
    for (const world of recent) {
      world.summary.picture &&= world.summary.picture.slice();
      this.#unlisted.set(world.id, world);
      this.#listed.set(world.slot, world);
    }
    if (!this.#resting) this.#write();
  }

  /** Go on under a new name, with the same worlds. */
  becomeCopy() {
    this.tab = randomName();
    this.#writeAll();
  }

  /** The most recently used first. */
  async recent() {
    this.#write();
    return (await this.database.headers()).filter((header) => header.summary);
  }

  /** @param {AbortSignal} signal */
  async #load(signal) {
    await this.#listFormat1();
    this.#forgetOldest();
    const leave = () => {
      if (this.ownsTab) remember(this.key("open"), null);
      this.#write();
      clearTimeout(this.#timer);
    };
    signal.addEventListener("abort", leave);
    addEventListener("pagehide", leave, { signal });
    if (!this.ownsTab) return;
    this.entries = await this.database.entries(this.tab);
    // A reload clears this flag on its way out, so a page that finds it is a duplicate of a tab that is still open.
    if (recalled(this.key("open"))) this.becomeCopy();
    this.#claim();
    addEventListener("pageshow", () => this.#writeAll(), { signal });
  }

  #claim() {
    if (!this.ownsTab) return;
    remember(this.key("tab"), this.tab);
    remember(this.key("open"), "yes");
  }

  #writeAll() {
    this.#claim();
    this.#copied = new WeakSet();
    this.#resting = false;
    const recent = [...this.#listed.values()].filter((world) => world.recipe === this.entries[`recipe ${world.slot}`]);
    for (const name of Object.keys(this.entries)) this.#unwritten.add(name);
    for (const world of recent) this.#unlisted.set(world.id, world);
    this.#write();
  }

  async #write() {
    clearTimeout(this.#timer);
    this.#resting = this.#unwritten.size > 0;
    if (!this.#resting) return;
    this.#timer = setTimeout(() => this.#write(), WRITE_EVERY_MS);
    const { tab } = this;
    const values = [...this.#unwritten].map((name) => ({ tab, name, value: this.entries[name] }));
    const worlds = [...this.#unlisted.values()];
    for (const world of worlds) {
      world.recipe ??= this.entries[`recipe ${world.slot}`];
      world.checkpoint ??= this.entries[`checkpoint ${world.slot}`];
    }
    this.#unwritten.clear();
    this.#unlisted.clear();
    const writes = [];
    if (this.ownsTab) writes.push(this.database.write((stores) => putTab(stores, tab, values)));
    for (const world of worlds) writes.push(this.database.write((stores) => this.#putRecent(stores, world)));
    const failedBefore = this.#failed;
    this.#failed = !(await Promise.all(writes)).every(Boolean);
    // Storage refuses everything for a moment while it is being cleared, so one failure says little.
    if (this.#failed && !failedBefore) setTimeout(() => this.database.signal.aborted || this.#writeAll(), RETRY_MS);
    if (!(this.#failed && failedBefore) || this.#warned || !this.ownsTab) return;
    this.#warned = true;
    this.store.update({ notice: { text: "This browser cannot store your world, so save it before you leave." } });
  }

  /** @param {Stores} stores @param {Recent} world */
  #putRecent(stores, { id, replaces, moment, summary, recipe, checkpoint, used = Date.now() }) {
    const tab = `world ${id}`;
    const put = (/** @type {string} */ name, /** @type {unknown} */ value) => stores.entries.put({ tab, name, value });
    if (replaces) forget(stores, `world ${replaces}`);
    const reading = stores.headers.get(tab);
    reading.onsuccess = () => {
      // An id stands for one recipe, so that is written once.
      if (!reading.result) put("recipe 1", recipe);
      if (checkpoint && !(reading.result && this.#copied.has(checkpoint))) put("checkpoint 1", checkpoint);
      if (checkpoint) this.#copied.add(checkpoint);
      put("place", { slot: "1", moments: { 1: moment } });
      stores.headers.put({ tab, used, format: FORMAT, summary: { ...reading.result?.summary, ...summary } });
    };
  }

  /** Format 1 kept edited worlds only in their tabs' autosaves, by system. */
  async #listFormat1() {
    for (const header of (await this.database.headers()).filter(({ format }) => !format)) {
      const entries = await this.database.entries(header.tab);
      const place = /** @type {{edited?: boolean, moments: Record<string, [number, number]>}} */ (entries.place);
      await this.database.write((stores) => {
        stores.headers.put({ ...header, format: FORMAT });
        for (const [slot, moment] of Object.entries(place?.edited ? place.moments : {})) {
          const summary = { title: slot.split("-").map(capitalised).join(" "), detail: `generation ${moment[0]}` };
          const [recipe, checkpoint] = [entries[`recipe ${slot}`], entries[`foothold ${slot}`]];
          const id = `${header.tab} ${slot}`;
          this.#putRecent(stores, { id, slot, moment, summary, recipe, checkpoint, used: header.used });
        }
      });
    }
  }

  async #forgetOldest() {
    const { tabs = [], worlds = [] } = Object.groupBy(await this.database.headers(), (it) =>
      it.summary ? "worlds" : "tabs",
    );
    const old = [...tabs.slice(MOST_TABS), ...worlds.slice(MOST_RECENT)].filter(({ tab }) => tab !== this.tab);
    if (old.length) this.database.write((stores) => old.map(({ tab }) => forget(stores, tab)));
  }
}

/** @param {Stores} stores @param {string} tab @param {object[]} values */
function putTab({ headers, entries }, tab, values) {
  for (const value of values) entries.put(value);
  headers.put({ tab, used: Date.now(), format: FORMAT });
  headers.transaction.commit(); // at once, since the page may be closing
}
