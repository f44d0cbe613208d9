/** What the user can ask of the world, whether by a button, a key or a gesture. */

import { cancel, request } from "./connection.js";
import { notify } from "./notices.js";
import { state } from "./store.js";

/** @import {Site} from "./types.js" */

const MOST_POINTS = 1000; // in one message

/** Make a request, and show its error if it has one. @param {string} type @param {object} [fields] */
export async function ask(type, fields) {
  const reply = await request(type, fields);
  if (reply.error) notify(reply.error, { trouble: true });
  return reply;
}

/**
 * For gestures that may repeat faster than the server answers: one request at a time, and then the latest.
 * @param {string} type
 * @param {{interrupts?: boolean}} options whether a new request cancels one that is taking long
 */
function latestOnly(type, { interrupts = false } = {}) {
  /** @type {object | null} */
  let next = null;
  let asking = false;
  return async (/** @type {object} */ fields) => {
    next = fields;
    if (asking && interrupts && state.busy) cancel();
    if (asking) return;
    asking = true;
    while (next) {
      const sent = next;
      next = null;
      await ask(type, sent);
    }
    asking = false;
  };
}

const seekLatest = latestOnly("seek", { interrupts: true });
const stepLatest = latestOnly("step");

/** @param {number} generation @param {Site} [site] to select there */
export const seek = (generation, site) => seekLatest({ generation, site });

/** @param {number} generation that the timeline is dragged to */
export const drag = (generation) => seekLatest({ generation, steady: state.soften });

/** Every press counts, but a held key does not run ahead of the world. @param {1 | -1} by */
export const step = (by, held = false) => (held ? stepLatest({ by, steady: state.soften }) : ask("step", { by }));

/** What has been asked for and not yet answered. Keys pressed in quick succession must build on it. */
export const asked = {
  /** @type {Site | null} */ site: null,
  /** @type {boolean | null} */ playing: null,
};

/** @param {Site | null} site */
export async function select(site) {
  asked.site = site;
  await ask("select", { site });
  if (asked.site === site) asked.site = null;
}

export async function togglePlay() {
  const playing = !(asked.playing ?? state.playing);
  asked.playing = playing;
  await ask(playing ? "play" : "pause");
  if (asked.playing === playing) asked.playing = null;
}

export const toggleFollow = () => ask("follow", { on: !state.following });
export const trace = () => ask("trace", { on: true });
export const randomize = () => ask("randomize");
export const undo = () => ask("undo");
export const redo = () => ask("redo");

/** One stroke of the brush, which is one edit however many messages carry it. */
export class Stroke {
  /** @param {Site} start @param {string} tool */
  constructor(start, tool) {
    this.fields = { stroke: String(Math.random()), tool, size: state.brush, heading: state.heading };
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
    await ask("stroke", { ...this.fields, points });
    this.sending = false;
    this.finish();
  }
}
