/** Pictures of end states. The session replays a run for each, so they are asked for a few at a time and remembered. */

import { make, pngSource } from "./dom.js";

/** @import {Connection} from "./connection.js" */
/** @typedef {{src: string, extinct: boolean}} Picture */

const AT_ONCE = 2;
const MOST_KEPT = 600;

export class Thumbnails {
  /** @type {Map<string, Picture>} */
  #kept = new Map();
  /** @type {[HTMLElement, object][]} */
  #waiting = [];

  /** @param {Connection} connection @param {string} query the type of query that gives one */
  constructor(connection, query) {
    this.connection = connection;
    this.query = query;
  }

  /** A place for a picture, which the next `load` fills. @param {object} fields of its query */
  add(fields) {
    const frame = make("span", { className: "thumbnail" });
    const picture = this.#kept.get(JSON.stringify(fields));
    if (picture) draw(frame, picture);
    else this.#waiting.push([frame, fields]);
    return frame;
  }

  /** @param {AbortSignal} signal */
  async load(signal) {
    const queue = this.#waiting.splice(0).values();
    const askInTurn = async () => {
      for (const [frame, fields] of queue) draw(frame, await this.#ask(fields, signal));
    };
    await Promise.all(Array.from({ length: AT_ONCE }, askInTurn));
  }

  /** @param {object} fields @param {AbortSignal} signal */
  async #ask(fields, signal) {
    const { png, extinct } = await this.connection.query(this.query, fields, signal);
    const picture = { src: pngSource(png), extinct };
    if (this.#kept.size >= MOST_KEPT) this.#kept.delete([...this.#kept.keys()][0]);
    this.#kept.set(JSON.stringify(fields), picture);
    return picture;
  }
}

/** @param {HTMLElement} frame @param {Picture} picture */
function draw(frame, { src, extinct }) {
  frame.replaceChildren(extinct ? make("small", { className: "extinct" }) : make("img", { src, alt: "" }));
}
