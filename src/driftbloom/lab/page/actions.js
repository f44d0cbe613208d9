/** What the user can ask of the world, whether by a button, a key or a gesture. */

/** @import {Lab} from "./mount.js" */
/** @import {Site} from "./types.js" */

const MOST_POINTS = 1000; // in one message

/** @param {string} tool */
export function isBrush(tool) {
  return tool === "paint" || tool === "erase";
}

export class Actions {
  /** What has been asked for and not yet answered. Keys pressed in quick succession must build on it. */
  asked = {
    /** @type {Site | null} */ site: null,
    /** @type {boolean | null} */ playing: null,
    /** @type {string | null} */ side: null,
  };
  /** Whether the selection is a cursor that the arrow keys put there, and not a site picked to be inspected. */
  isCursor = false;
  #seekLatest = this.#latestOnly("seek", { interrupts: true });
  #stepLatest = this.#latestOnly("step");

  /** @param {Lab} lab */
  constructor({ state, connection, notices }) {
    this.state = state;
    this.connection = connection;
    this.notices = notices;
  }

  /** Make a request, and show its error if it has one. @param {string} type @param {object} [fields] */
  async ask(type, fields) {
    const reply = await this.connection.request(type, fields);
    if (reply.error) this.notices.notify(reply.error, { trouble: true });
    return reply;
  }

  /** @param {number} generation @param {Site} [site] to select there */
  seek(generation, site) {
    if (site) this.isCursor = false;
    return this.#seekLatest({ generation, site });
  }

  /** @param {number} generation that the timeline is dragged to */
  drag(generation) {
    return this.#seekLatest({ generation, steady: this.state.soften });
  }

  /** Every press counts, but a held key does not run ahead of the world. @param {1 | -1} by */
  step(by, held = false) {
    return held ? this.#stepLatest({ by, steady: this.state.soften }) : this.ask("step", { by });
  }

  /** @param {Site | null} site */
  async select(site, { isCursor = false } = {}) {
    this.asked.site = site;
    this.isCursor = isCursor;
    await this.ask("select", { site });
    if (this.asked.site === site) this.asked.site = null;
  }

  async togglePlay() {
    const playing = !(this.asked.playing ?? this.state.playing);
    this.asked.playing = playing;
    await this.ask(playing ? "play" : "pause");
    if (this.asked.playing === playing) this.asked.playing = null;
  }

  /** Of a pair: the one that edits and rules go to. @param {string} side */
  async chooseSide(side) {
    if (!this.state.pair || side === (this.asked.side ?? this.state.pair.side)) return;
    this.asked.side = side;
    await this.ask("chooseside", { side });
    if (this.asked.side === side) this.asked.side = null;
  }

  toggleFollow() {
    return this.ask("follow", { on: !this.state.following });
  }

  /**
   * For gestures that may repeat faster than the session answers: one request at a time, and then the latest.
   * @param {string} type
   * @param {{interrupts?: boolean}} options whether a new request cancels one that is taking long
   */
  #latestOnly(type, { interrupts = false } = {}) {
    /** @type {object | null} */
    let next = null;
    let asking = false;
    return async (/** @type {object} */ fields) => {
      next = fields;
      if (asking && interrupts && this.state.busy) this.connection.cancel();
      if (asking) return;
      asking = true;
      while (next) {
        const sent = next;
        next = null;
        await this.ask(type, sent);
      }
      asking = false;
    };
  }
}

/** One stroke of the brush, which is one edit however many messages carry it. */
export class Stroke {
  /** @param {Lab} lab @param {Site} start @param {string} tool */
  constructor({ actions, state, store }, start, tool) {
    const heading = store.system.hasHeadings ? state.heading : null;
    this.actions = actions;
    this.fields = { stroke: String(Math.random()), tool, size: state.brush, heading };
    this.points = [start];
    this.unsent = true;
    this.sending = false;
    this.send();
  }

  /** @param {Site} site */
  extend(site) {
    if (String(site) === String(this.points.at(-1))) return;
    this.points.push(site);
    this.unsent = true;
    if (!this.sending || this.points.length >= MOST_POINTS) this.send();
  }

  /** Send the rest now, so that whatever the user does next comes after it. */
  finish() {
    if (this.unsent) this.send();
  }

  async send() {
    const { points } = this;
    this.points = points.slice(-1); // the next part starts where this one ends, which leaves no gap
    this.unsent = false;
    this.sending = true;
    await this.actions.ask("stroke", { ...this.fields, points });
    this.sending = false;
    this.finish();
  }
}
