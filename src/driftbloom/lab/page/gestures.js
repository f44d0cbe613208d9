/** Mouse, pen and touch on the canvases: inspect, paint, erase, select, place, pan and zoom. */

import { isBrush, Stroke } from "./actions.js";
import { originOf } from "./dom.js";

/** @import {Lab} from "./mount.js" */
/** @import {Site} from "./types.js" */
/** @typedef {[number, number]} Point in device pixels */

const SLOP = 5; // CSS pixels that a tap may wander
const DOUBLE_CLICK_MS = 600;
const PEN_ERASER = 5;

/** @param {Point} a @param {Point} b */
function distance(a, b) {
  return Math.hypot(a[0] - b[0], a[1] - b[1]);
}

/** @param {Lab} lab */
export function startGestures(lab) {
  const { ui, store, state, actions, stage, placing, boxing } = lab;
  const { camera } = stage;
  let { canvas } = stage; // in a pair: the one that is pointed at, or on which the gesture began
  /** @type {MouseEvent | null} The last press on anything else. */
  let pressElsewhere = null;
  /** @type {Map<number, Point>} */
  const pointers = new Map();
  /** @type {{start: Point, tool: string, moved: boolean, stroke?: Stroke, drag?: (site: Site) => void} | null} */
  let gesture = null;

  /** @param {MouseEvent} event @returns {Point} */
  function pointOf({ clientX, clientY }) {
    const box = canvas.getBoundingClientRect();
    return [((clientX - box.left) * canvas.width) / box.width, ((clientY - box.top) * canvas.height) / box.height];
  }

  /** @param {Event} event */
  function aim(event) {
    if (!pointers.size) canvas = /** @type {HTMLCanvasElement} */ (event.currentTarget);
  }

  /** Working on one side of a pair chooses it. Looking about does not. */
  function chooseSide() {
    const side = stage.panes.find((pane) => pane.canvas === canvas)?.side;
    if (side) actions.chooseSide(side);
  }

  /** @param {PointerEvent} event */
  function toolOf({ button }) {
    if (button === PEN_ERASER) return "erase";
    if (button !== 0) return "pan";
    return state.pattern ? "place" : state.tool;
  }

  /** The second half of a double click on a dialog, a drawer or a banner that the first half closed. @param {MouseEvent} event */
  function isLeftOver({ timeStamp, x, y }) {
    const last = pressElsewhere;
    return (
      last !== null && timeStamp - last.timeStamp < DOUBLE_CLICK_MS && distance([x, y], [last.x, last.y]) < 4 * SLOP
    );
  }

  /** @param {PointerEvent} event */
  function press(event) {
    if (!state.picture || isLeftOver(event)) return;
    const start = pointOf(event);
    if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, start);
    gesture?.stroke?.finish();
    gesture = { start, tool: pointers.size > 1 ? "pan" : toolOf(event), moved: false };
    if (!["pan", "inspect"].includes(gesture.tool)) chooseSide();
    // A finger waits to move or lift, since it may be the first of a pinch.
    if (isBrush(gesture.tool) && event.pointerType !== "touch") {
      gesture.stroke = new Stroke(lab, camera.siteAt(...start), gesture.tool);
    }
  }

  /** @param {PointerEvent} event */
  function move(event) {
    const point = pointOf(event);
    const site = camera.siteAt(...point);
    const last = pointers.get(event.pointerId);
    if (state.pattern && (!gesture || gesture.tool === "place") && camera.holds(site)) {
      chooseSide();
      placing.centreOn(site);
    }
    if (isBrush(state.tool) && String(site) !== String(state.pointer)) store.update({ pointer: site });
    if (!gesture || !last) return;
    gesture.moved ||= distance(point, gesture.start) > SLOP * camera.ratio;
    if (!gesture.moved && !gesture.stroke && pointers.size === 1) return;
    pointers.set(event.pointerId, point);
    if (isBrush(gesture.tool)) {
      gesture.stroke ??= new Stroke(lab, camera.siteAt(...gesture.start), gesture.tool);
      for (const part of event.getCoalescedEvents?.() ?? []) gesture.stroke.extend(camera.siteAt(...pointOf(part)));
      gesture.stroke.extend(site);
    } else if (gesture.tool === "select") {
      gesture.drag ??= boxing.drag(camera.siteAt(...gesture.start));
      gesture.drag(site);
    } else if (gesture.tool !== "place") {
      const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
      if (other) {
        const growth = distance(point, other) / Math.max(1, distance(last, other));
        camera.zoomBy(growth, (last[0] + other[0]) / 2, (last[1] + other[1]) / 2);
      }
      camera.pan((point[0] - last[0]) / pointers.size, (point[1] - last[1]) / pointers.size);
      stage.redraw();
    }
  }

  /** @param {PointerEvent} event */
  function release(event) {
    if (!pointers.delete(event.pointerId) || !gesture || pointers.size) return;
    const { start, tool, moved, stroke } = gesture;
    gesture = null;
    stroke?.finish();
    if (stroke || event.type === "pointercancel") return;
    const site = camera.siteAt(...start);
    if (tool === "inspect" && !moved) chooseSide();
    if (isBrush(tool)) new Stroke(lab, site, tool);
    else if (tool === "inspect" && !moved) actions.select(camera.holds(site) ? site : null);
    else if (tool === "select" && !moved && !boxing.holds(site)) boxing.drop();
    else if (tool === "place" && camera.holds(site)) {
      if (!moved) placing.centreOn(site);
      // A finger hides the preview, so it only aims, and the Place button confirms.
      if (event.pointerType !== "touch") placing.place();
    }
  }

  /** @param {WheelEvent} event */
  function wheel(event) {
    // A lab that is part of a longer page lets that scroll past it, until it is clicked.
    const isGuest = !lab.options.wholePage || lab.options.embed;
    if (isGuest && !event.ctrlKey && !(document.hasFocus() && lab.shell.hasFocusIn(ui.frame))) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    // A pinch on a trackpad arrives as small turns of the wheel, with Ctrl.
    camera.zoomBy(Math.exp(-pixels / (event.ctrlKey ? 100 : 400)), ...pointOf(event));
    stage.redraw();
  }

  ui.frame.addEventListener("pointerdown", (event) => {
    if (!originOf(event).matches(".pane canvas")) pressElsewhere = event;
  });
  for (const { canvas } of stage.panes) {
    for (const type of ["pointerdown", "pointermove", "wheel"]) canvas.addEventListener(type, aim, { passive: true });
    canvas.addEventListener("pointerdown", press);
    canvas.addEventListener("pointermove", move);
    canvas.addEventListener("pointerup", release);
    canvas.addEventListener("pointercancel", release);
    canvas.addEventListener("pointerleave", () => store.update({ pointer: null }));
    canvas.addEventListener("wheel", wheel, { passive: false });
    // Chromium takes a quick drag for a fling, whatever `touch-action` says, and then spends the next tap on stopping it.
    canvas.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  }
}
