/** The finds that the user has starred, which all tabs of a browser share. */

/** @import {Database} from "./storage.js" */
/** @import {Card, Entry} from "./finds.js" */

const FAVOURITES = "favourites"; // stored as the shelf is, so they never expire

export class Favourites {
  /** @type {Map<string, Entry & {card: Card}>} By link. */
  #kept = new Map();
  /** @type {Set<string>} The links of those that the browser would not store. */
  #unstored = new Set();

  /** @param {Database} database */
  constructor(database) {
    this.database = database;
  }

  /** Read them afresh, the newest first. */
  async all() {
    const stored = /** @type {Record<string, any>} */ (await this.database.entries(FAVOURITES));
    this.#kept = new Map([...Object.entries(stored), ...[...this.#kept].filter(([link]) => this.#unstored.has(link))]);
    return [...this.#kept.values()].sort((a, b) => b.number - a.number);
  }

  /** @param {Card} card */
  has({ link }) {
    return this.#kept.has(link);
  }

  /** Returns whether the browser stored it. @param {Entry} entry @param {Card} card */
  async add({ sought, title, facts }, card) {
    // A copy of the film, or the whole frame that it came in would be stored.
    const value = { number: Date.now(), sought, title, facts, card: { ...card, film: card.film.slice() } };
    this.#kept.set(card.link, value);
    this.#unstored.add(card.link);
    const stored = await this.database.write(({ entries }) => entries.put({ tab: FAVOURITES, name: card.link, value }));
    if (stored) this.#unstored.delete(card.link);
    return stored;
  }

  /** @param {Card} card */
  remove({ link }) {
    this.#kept.delete(link);
    this.database.write(({ entries }) => entries.delete([FAVOURITES, link]));
  }
}
