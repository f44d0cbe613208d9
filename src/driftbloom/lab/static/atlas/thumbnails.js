/** Pictures of end states. The server replays a run for each, so they are fetched a few at a time and remembered. */

import { make } from "../js/dom.js";
import { post } from "./server.js";

const AT_ONCE = 2;
const MOST_KEPT = 600;

/** @typedef {{src: string, extinct: boolean}} Picture */

/** @type {Map<string, Picture>} */
const kept = new Map();

export class Thumbnails {
  /** @type {[HTMLElement, object][]} */
  waiting = [];

  /** A place for a picture. @param {object} subject a run's number, or a scenario and its Steps */
  add(subject) {
    const frame = make("span", { className: "thumbnail" });
    const picture = kept.get(JSON.stringify(subject));
    if (picture) draw(frame, picture);
    else this.waiting.push([frame, subject]);
    return frame;
  }

  /** @param {AbortSignal} signal */
  async load(signal) {
    const queue = this.waiting.values();
    const fetchInTurn = async () => {
      for (const [frame, subject] of queue) draw(frame, await fetchPicture(subject, signal));
    };
    await Promise.all(Array.from({ length: AT_ONCE }, fetchInTurn));
  }
}

/** @param {object} subject @param {AbortSignal} signal */
async function fetchPicture(subject, signal) {
  const response = await post("run" in subject ? "thumbnail" : "preview", subject, signal);
  const picture = {
    src: URL.createObjectURL(await response.blob()),
    extinct: response.headers.get("Population") === "0",
  };
  if (kept.size >= MOST_KEPT) {
    const [[oldest, { src }]] = kept;
    URL.revokeObjectURL(src);
    kept.delete(oldest);
  }
  kept.set(JSON.stringify(subject), picture);
  return picture;
}

/** @param {HTMLElement} frame @param {Picture} picture */
function draw(frame, { src, extinct }) {
  frame.replaceChildren(extinct ? make("small", {}, "extinct") : make("img", { src, alt: "" }));
}
