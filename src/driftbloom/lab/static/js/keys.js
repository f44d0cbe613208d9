/** The keyboard. One table both acts and fills the list of keys. */

import { asked, redo, Stroke, seek, select, step, toggleFollow, togglePlay, trace, undo } from "./actions.js";
import { cancel } from "./connection.js";
import { byId, clamp, dialog, make, wrapped } from "./dom.js";
import { moveOn } from "./notices.js";
import { discard, moveCorner, place } from "./placing.js";
import { closeDrawers, enterContext } from "./rails.js";
import { camera, canvas, fit, period, zoom } from "./stage.js";
import { state, update } from "./store.js";

/** @import {Site} from "./types.js" */

/** @type {Record<string, Site>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowUp: [0, -1], ArrowRight: [1, 0], ArrowDown: [0, 1] };
/** @type {Record<string, string>} */
const CAPS = { ArrowLeft: "←", ArrowUp: "↑", ArrowRight: "→", ArrowDown: "↓", Escape: "Esc", Backspace: "⌫" };
const TOOLS = ["inspect", "paint", "erase"];
const STRIDE_WITH_SHIFT = 10;

/** @type {[keys: string[], words: string, act: (event: KeyboardEvent) => unknown, repeats?: boolean][]} */
const BINDINGS = [
  [Object.keys(ARROWS), "Select a site; ten away with Shift", arrow, true],
  [["Enter"], "Paint there, or place the pattern", () => (state.pattern ? place() : dab("paint"))],
  [["Delete", "Backspace"], "Erase there", () => dab("erase")],
  [["P"], "Play or pause", togglePlay],
  [["S"], "Step", (event) => step(1, event.repeat), true],
  [["B"], "Step back", (event) => step(-1, event.repeat), true],
  [["Home", "End"], "Go to the start or end of the timeline", ({ key }) => seek(key === "End" ? state.end : 0)],
  [["Z", "Y"], "Undo, redo", ({ key }) => (key.toUpperCase() === "Z" ? undo() : redo())],
  [["F"], "Follow the selected organism", toggleFollow],
  [["H"], "How did it get here?", trace],
  [["E"], "Go to the evidence; Esc comes back", enterContext],
  [["1", "2", "3"], "Inspect, paint, erase", ({ key }) => update({ tool: TOOLS[Number(key) - 1] })],
  [["+", "-", "0"], "Zoom in, zoom out, fit", ({ key }) => (key === "0" ? fit() : zoom(key === "-" ? -1 : 1)), true],
  [["Escape"], "Cancel, close or deselect", backOut],
  [["?"], "This list", () => dialog("keys-dialog").showModal()],
];

/** @returns {Site} */
function here() {
  const { left, top, right, bottom } = camera.region;
  return asked.site ?? state.selected ?? [(left + right) >> 1, (top + bottom) >> 1];
}

/** @param {KeyboardEvent} event */
function arrow({ key, shiftKey, repeat }) {
  const [dx, dy] = ARROWS[key].map((way) => way * (shiftKey ? STRIDE_WITH_SHIFT : 1));
  if (state.pattern) return moveCorner(state.corner[0] + dx, state.corner[1] + dy);
  if (repeat && asked.site) return;
  const [x, y] = here();
  if (!asked.site && !state.selected) return select([x, y]);
  const within = (/** @type {number} */ at, /** @type {number} */ size) =>
    Number.isFinite(period()[0]) ? wrapped(at, size) : clamp(at, 0, size - 1);
  select([within(x + dx, camera.columns), within(y + dy, camera.rows)]);
}

/** @param {string} tool */
function dab(tool) {
  const site = here();
  new Stroke(site, tool);
  if (!state.selected) select(site);
}

function backOut() {
  if (state.busy) cancel();
  else if (state.pattern) discard();
  else if (byId("context").contains(document.activeElement)) {
    closeDrawers();
    canvas.focus();
  } else if (!closeDrawers()) select(null);
}

/** Whether keys pressed on an element are text. @param {EventTarget | null} target */
export function isTyping(target) {
  return target instanceof Element && target.matches("select, input:not([type=checkbox], [type=radio], [type=range])");
}

/** Controls keep the named keys that work them, and the rails those that scroll them. @param {KeyboardEvent} event */
function isTaken({ key, target }) {
  if (key.length === 1 || key === "Escape" || target === canvas || target === document.body) return false;
  return !(key in ARROWS && target instanceof HTMLButtonElement);
}

/** @param {KeyboardEvent} event */
function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || isTyping(event.target) || isTaken(event)) return;
  if (!state.picture || document.querySelector("dialog[open]")) return;
  const key = event.key.length === 1 ? event.key.toUpperCase().replace("=", "+") : event.key;
  const [, , act, repeats] = BINDINGS.find(([keys]) => keys.includes(key)) ?? [];
  if (!act) return;
  event.preventDefault();
  moveOn(event);
  if (key in ARROWS) canvas.focus(); // so that Enter paints, and does not press the last button again
  if (repeats || !event.repeat) act(event);
}

export function startKeys() {
  addEventListener("keydown", press);
  for (const [keys, words] of BINDINGS) {
    byId("keys").append(make("dt", {}, ...keys.map((key) => make("kbd", {}, CAPS[key] ?? key))), make("dd", {}, words));
  }
}
