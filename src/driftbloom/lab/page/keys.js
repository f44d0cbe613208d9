/** The keyboard. One table both acts and fills the list of keys. */

import { isBrush, Stroke } from "./actions.js";
import { clamp, make, originOf, wrapped } from "./dom.js";

/** @import {Lab} from "./mount.js" */
/** @import {Site} from "./types.js" */
/** @typedef {{key: string, shiftKey: boolean, repeat: boolean}} Press */

/** @type {Record<string, Site>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowUp: [0, -1], ArrowRight: [1, 0], ArrowDown: [0, 1] };
/** @type {Record<string, string>} */
const CAPS = { ArrowLeft: "←", ArrowUp: "↑", ArrowRight: "→", ArrowDown: "↓", Escape: "Esc", Backspace: "⌫" };
const TOOLS = ["inspect", "paint", "erase", "select"];
const STRIDE_WITH_SHIFT = 10;

/** Whether keys pressed on an element are text. @param {Element} target */
export function isTyping(target) {
  return target.matches?.("input:not([type=checkbox], [type=radio], [type=range])");
}

/** A control keeps only the keys that work it, and a rail those that scroll it. @param {string} key @param {Element} target */
function isTaken(key, target) {
  if (key === "Enter") return target.matches("button, a, select, summary, input") || Boolean(target.closest(".rail"));
  if (!(key in ARROWS || key === "Home" || key === "End")) return false;
  return (
    target.matches("select, [type=radio], [type=range]") ||
    Boolean(target.closest(".rail") && !target.matches("button"))
  );
}

/** The letter on the key or, on a layout without Latin letters, the one in its place. Likewise digits. @param {KeyboardEvent} event */
function keyOf({ key, code }) {
  if (key.length > 1 && key !== "Dead") return key;
  if (/^[a-z0-9+=?-]$/i.test(key)) return key.toUpperCase().replace("=", "+");
  return /^(?:Key|Digit)(.)$/.exec(key > "~" || key === "Dead" ? code : "")?.[1] ?? key;
}

/** @param {Lab} lab */
export function startKeys(lab) {
  const { ui, shell, store, state, actions, stage, placing, boxing, clipboard, shelf, rails, notices } = lab;
  const { camera, canvas } = stage;

  /** @type {[keys: string[], words: string, act: (press: Press) => unknown, repeats?: boolean][]} */
  const bindings = [
    [Object.keys(ARROWS), "Select a site; ten away with Shift. With Select, move the box; Shift sizes it", arrow, true],
    [["Enter"], "Paint there, or place the pattern", () => (state.pattern ? placing.place() : dab("paint"))],
    [["Delete", "Backspace"], "Erase there, or in the box", erase],
    [["P"], "Play or pause", () => actions.togglePlay()],
    [["S"], "Step", ({ repeat }) => actions.step(1, repeat), true],
    [["B"], "Step back", ({ repeat }) => actions.step(-1, repeat), true],
    [
      ["Home", "End"],
      "Go to the start or end of the timeline",
      ({ key }) => actions.seek(key === "End" ? state.end : 0),
    ],
    [["Z", "Y"], "Undo, redo", ({ key }) => actions.ask(key === "Z" ? "undo" : "redo")],
    [["F"], "Follow the selected organism", () => actions.toggleFollow()],
    [["H"], "How did it get here?", () => actions.ask("trace", { on: true })],
    [["T"], "Fork; in a pair, go to the other side", twin],
    [["W"], "Why do they differ here?", () => actions.ask("why")],
    [["N"], "Select the next site where they differ; back with Shift", ({ shiftKey }) => nextDiffering(shiftKey), true],
    [["O"], "What is this?", whatIsThis],
    [["E"], "Go to the evidence; Esc comes back", () => rails.enterContext()],
    [
      ["1", "2", "3", "4"],
      "Inspect, paint, erase, select",
      ({ key }) => store.update({ tool: TOOLS[Number(key) - 1] }),
    ],
    [["A"], "Select all", () => boxing.all()],
    [
      ["C", "X", "V"],
      "Copy, cut, paste",
      ({ key }) => (key === "V" ? clipboard.paste() : clipboard.copy({ cut: key === "X" })),
    ],
    [["R"], "Turn the pattern; back with Shift", ({ shiftKey }) => actions.ask("turn", { turns: shiftKey ? -1 : 1 })],
    [["M"], "Mirror the pattern", () => actions.ask("mirror")],
    [["K", "L"], "Keep it on the shelf, show the shelf", ({ key }) => (key === "K" ? clipboard.keep() : shelf.show())],
    [
      ["+", "-", "0"],
      "Zoom in, zoom out, fit",
      ({ key }) => (key === "0" ? stage.fit() : stage.zoom(key === "-" ? -1 : 1)),
      true,
    ],
    [["Escape"], "Cancel, close or deselect", backOut],
    [["?"], "This list", () => ui.keysDialog.showModal()],
  ];

  const here = () => actions.asked.site ?? state.selected;

  /** @param {Press} press */
  function arrow({ key, shiftKey, repeat }) {
    const [dx, dy] = ARROWS[key].map((way) => way * (shiftKey ? STRIDE_WITH_SHIFT : 1));
    if (state.pattern) return placing.moveCorner(state.corner[0] + dx, state.corner[1] + dy);
    if (state.tool === "select") return boxing.nudge(ARROWS[key], shiftKey);
    if (repeat && actions.asked.site) return;
    const within = (/** @type {number} */ at, /** @type {number} */ size) =>
      stage.wraps ? wrapped(at, size) : clamp(at, 0, size - 1);
    const from = here();
    /** @type {Site} */
    const to = from ? [within(from[0] + dx, camera.columns), within(from[1] + dy, camera.rows)] : stage.middle;
    actions.select(to, { isCursor: true });
  }

  function twin() {
    if (state.pair) actions.chooseSide((actions.asked.side ?? state.pair.side) === "A" ? "B" : "A");
    else ui.fork.click();
  }

  /** In reading order, round and round. @param {boolean} back */
  function nextDiffering(back) {
    if (!state.difference?.differing) return notices.notify(state.pair ? "No sites differ." : "Fork the world first.");
    const [{ codes }, { swatches }, [x, y]] = [state.difference, state.palettes.difference, here() ?? [-1, 0]];
    let at = y * camera.columns + x;
    do at = wrapped(at + (back ? -1 : 1), codes.length);
    while (!swatches[codes[at]].alive);
    actions.select([at % camera.columns, Math.floor(at / camera.columns)]);
  }

  function whatIsThis() {
    rails.enterContext();
    ui.whatIsThis.click();
  }

  function erase() {
    if (state.box && !state.pattern) actions.ask("erasebox", { box: state.box });
    else dab("erase");
  }

  /** A key must not change a site that the user only picked to read about. @param {string} tool */
  function dab(tool) {
    const site = here();
    if (state.tool === "select") return;
    if (!site) actions.select(stage.middle, { isCursor: isBrush(state.tool) });
    else if (isBrush(state.tool) || actions.isCursor) new Stroke(lab, site, tool);
    else notices.notify(`To ${tool} by key, go to the site with the arrows, or choose the brush with 2 or 3.`);
  }

  function backOut() {
    if (state.busy) lab.connection.cancel();
    else if (state.pattern) placing.discard();
    else if (shell.hasFocusIn(ui.context)) {
      rails.closeDrawers();
      canvas.focus();
    } else if (rails.closeDrawers()) return;
    else if (state.box) boxing.drop();
    else actions.select(null);
  }

  /** @param {KeyboardEvent} event */
  function press(event) {
    const [key, target] = [keyOf(event), originOf(event)];
    if (event.ctrlKey || event.metaKey || event.altKey || isTyping(target) || isTaken(key, target)) return;
    if (!state.picture || ui.frame.querySelector("dialog[open]")) return;
    const [, , act, repeats] = bindings.find(([keys]) => keys.includes(key)) ?? [];
    if (!act) return;
    event.preventDefault();
    notices.moveOn(event);
    if (key in ARROWS) canvas.focus(); // so that Enter paints, and does not press the last button again
    if (repeats || !event.repeat) act({ key, shiftKey: event.shiftKey, repeat: event.repeat });
  }

  lab.events.addEventListener("keydown", press, { signal: lab.signal });
  for (const [keys, words] of bindings) {
    ui.keys.append(make("dt", {}, ...keys.map((key) => make("kbd", {}, CAPS[key] ?? key))), make("dd", {}, words));
  }
}
