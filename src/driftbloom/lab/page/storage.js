/** The browser's storage, which its user may block, or clear at any moment. The page must work all the same. */

/** A value that lasts as long as the browser's tab. @param {string} key */
export function recalled(key) {
  try {
    return sessionStorage.getItem(key);
  } catch {
    return null;
  }
}

/** @param {string} key @param {string | null} value */
export function remember(key, value) {
  try {
    if (value === null) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, value);
  } catch {} // blocked
}

/**
 * Autosaves by name. The store `tabs` has a record for each, and `kept` has its entries under `[name, entry]`.
 *
 * @typedef {{tab: string, used: number, format?: number, summary?: import("./types.js").Summary}} Header
 * @typedef {{headers: IDBObjectStore, entries: IDBObjectStore}} Stores
 */
export class Database {
  /** @type {Promise<IDBDatabase> | null} */
  #opened = null;

  /** @param {() => void} onCleared @param {AbortSignal} signal */
  constructor(onCleared, signal) {
    this.onCleared = onCleared;
    this.signal = signal;
    // After the writes that unmounting starts.
    signal.addEventListener("abort", () =>
      setTimeout(() =>
        this.#opened?.then(
          (it) => it.close(),
          () => {},
        ),
      ),
    );
  }

  /** Make changes, all or none. Returns whether they were made. @param {(stores: Stores) => void} change */
  async write(change) {
    try {
      const transaction = await this.#transaction("readwrite");
      change({ headers: transaction.objectStore("tabs"), entries: transaction.objectStore("kept") });
      return await new Promise((resolve) => {
        transaction.oncomplete = () => resolve(true);
        transaction.onabort = () => resolve(false);
      });
    } catch {
      return false;
    }
  }

  /** The most recently used first. @returns {Promise<Header[]>} */
  async headers() {
    return (await this.#all("tabs")).sort((a, b) => b.used - a.used);
  }

  /** @param {string} name @returns {Promise<import("./types.js").Entries>} */
  async entries(name) {
    return Object.fromEntries((await this.#all("kept", rangeOf(name))).map((record) => [record.name, record.value]));
  }

  /** @param {string} store @param {IDBKeyRange} [range] @returns {Promise<any[]>} */
  async #all(store, range) {
    try {
      return await outcome((await this.#transaction("readonly")).objectStore(store).getAll(range));
    } catch {
      return [];
    }
  }

  /** @param {IDBTransactionMode} mode */
  async #transaction(mode) {
    this.#opened ??= this.#open();
    try {
      return (await this.#opened).transaction(["kept", "tabs"], mode);
    } catch (error) {
      this.#opened = null; // so that the next call tries afresh
      throw error;
    }
  }

  async #open() {
    const opening = indexedDB.open("driftbloom", 1);
    opening.onupgradeneeded = () => {
      opening.result.createObjectStore("kept", { keyPath: ["tab", "name"] });
      opening.result.createObjectStore("tabs", { keyPath: "tab" });
    };
    const database = await outcome(opening);
    database.onclose = database.onversionchange = () => {
      database.close();
      this.#opened = null;
      if (!this.signal.aborted) this.onCleared();
    };
    return database;
  }
}

/** @param {Stores} stores @param {string} name of an autosave */
export function forget({ headers, entries }, name) {
  headers.delete(name);
  entries.delete(rangeOf(name));
}

/** @template Result @param {IDBRequest<Result>} request @returns {Promise<Result>} */
function outcome(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @param {string} name of an autosave */
function rangeOf(name) {
  return IDBKeyRange.bound([name], [name, []]);
}
