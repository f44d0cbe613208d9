/** A pattern that waits, as a preview, to be placed. */

import { ask } from "./actions.js";
import { byId, clamp, onClick, wrapped } from "./dom.js";
import { camera, canvas, period } from "./stage.js";
import { state, update, watch } from "./store.js";

/** @import {Site} from "./types.js" */

/** It goes round a torus, and stays inside a bounded world. @param {number} x @param {number} y */
export function moveCorner(x, y) {
  if (!state.pattern) return;
  const { width, height } = state.pattern;
  /** @type {Site} */
  const corner = Number.isFinite(period()[0])
    ? [wrapped(x, camera.columns), wrapped(y, camera.rows)]
    : [clamp(x, 0, camera.columns - width), clamp(y, 0, camera.rows - height)];
  if (String(corner) !== String(state.corner)) update({ corner });
}

/** @param {Site} site */
export function centreOn([x, y]) {
  if (state.pattern) moveCorner(x - Math.floor(state.pattern.width / 2), y - Math.floor(state.pattern.height / 2));
}

export const place = () => ask("place", { corner: state.corner });
export const discard = () => ask("place", { corner: null });

function describe() {
  const { pattern, corner } = state;
  byId("placing").hidden = !pattern;
  if (pattern)
    byId("placing-text").textContent = `${pattern.width}×${pattern.height} pattern at (${corner.join(", ")})`;
}

export function startPlacing() {
  onClick("place", place);
  onClick("discard", discard);
  watch(["pattern"], () => {
    if (!state.pattern) return;
    const { left, top, right, bottom } = camera.region;
    centreOn([(left + right) >> 1, (top + bottom) >> 1]);
    canvas.focus();
  });
  watch(["pattern", "corner"], describe);
}
