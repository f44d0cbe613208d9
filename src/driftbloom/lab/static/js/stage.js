/** The main canvas: it redraws at most once a frame, when something that it shows has changed. */

import { Camera } from "./camera.js";
import { Cells } from "./cells.js";
import { byId, number, onClick } from "./dom.js";
import { drawBrush, drawPath, drawSelection, drawSites } from "./overlays.js";
import { catalogue, state, system, watch } from "./store.js";

/** @import {Mark, Site} from "./types.js" */

const ZOOM_STEP = 1.6;
const BORDER = "#2a3342";
/** @type {Mark} */
const PREVIEW = { shape: "fill", colour: "#fff", label: "Pattern" };

export const canvas = /** @type {HTMLCanvasElement} */ (byId("world"));
export const camera = new Camera();
const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
const cells = new Cells();
let due = false;

export function redraw() {
  if (due) return;
  due = true;
  requestAnimationFrame(draw);
}

/** Zoom about the middle, or about the selection, which zooming in draws toward the middle. @param {1 | -1} direction */
export function zoom(direction) {
  const [x, y] = state.selected
    ? camera.cornerOf(state.selected[0] + 0.5, state.selected[1] + 0.5)
    : [camera.width / 2, camera.height / 2];
  camera.zoomBy(ZOOM_STEP ** direction, x, y);
  if (direction > 0) camera.pan((camera.width / 2 - x) / 2, (camera.height / 2 - y) / 2);
  redraw();
}

export function fit() {
  camera.fit();
  redraw();
}

/** After how many sites x and y come round. @returns {Site} */
export function period() {
  return state.settings.edges === "wrap" ? [camera.columns, camera.rows] : [Infinity, Infinity];
}

function draw() {
  due = false;
  const { picture, explanation, life, selected, pattern, pointer } = state;
  context.fillStyle = state.catalogue?.stage ?? getComputedStyle(document.documentElement).backgroundColor;
  context.fillRect(0, 0, camera.width, camera.height);
  if (!picture) return;
  const [x, y] = camera.cornerOf(0, 0);
  context.strokeStyle = BORDER;
  context.lineWidth = 1;
  context.strokeRect(x - 1.5, y - 1.5, picture.width * camera.cell + 3, picture.height * camera.cell + 3);
  cells.draw(context, camera, picture);
  if (pattern) {
    context.fillStyle = `${catalogue().stage}99`;
    context.fillRect(x, y, picture.width * camera.cell, picture.height * camera.cell);
    drawSites(context, camera, pattern.sites, PREVIEW, state.corner, period());
    return;
  }
  for (const { sites, symbol } of explanation?.overlays ?? [])
    drawSites(context, camera, sites, symbol, [0, 0], period());
  if (life && !state.playing) drawPath(context, camera, life.path);
  if (selected) drawSelection(context, camera, selected);
  if (pointer && state.tool !== "inspect") drawBrush(context, camera, pointer, state.brush);
}

function describe() {
  const { title, counts, births, deaths } = system();
  const told = ["population", ...births, ...deaths].map((name) => `${counts[name]} ${number(state.counts[name])}`);
  const size = `${state.settings.width} by ${state.settings.height}`;
  canvas.ariaLabel = `${title}, ${size}, generation ${state.generation}: ${told.join(", ")}.`;
}

/** @param {ResizeObserverEntry[]} entries */
function resize([{ contentRect, devicePixelContentBoxSize }]) {
  const [width, height] = [contentRect.width, contentRect.height].map((side) => side * devicePixelRatio);
  // The exact size in device pixels is missing in Safari, and wrong under an emulated pixel ratio.
  const box = devicePixelContentBoxSize?.[0];
  const exact = box && Math.abs(box.inlineSize - width) <= 1;
  canvas.width = Math.max(1, exact ? box.inlineSize : Math.round(width));
  canvas.height = Math.max(1, exact ? box.blockSize : Math.round(height));
  camera.resize(canvas.width, canvas.height, devicePixelRatio);
  draw();
}

/** A window can move to a screen of another ratio without changing its size. @param {ResizeObserver} observer */
function observe(observer) {
  observer.disconnect();
  observer.observe(canvas);
  matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", () => observe(observer), {
    once: true,
  });
}

export function startStage() {
  observe(new ResizeObserver(resize));
  onClick("zoom-in", () => zoom(1));
  onClick("zoom-out", () => zoom(-1));
  onClick("fit", fit);
  watch(["picture"], () => state.picture && camera.show(state.picture.width, state.picture.height));
  watch(["selected"], () => state.selected && camera.reveal(state.selected));
  watch(["system", "settings", "generation", "counts"], describe);
  watch(["picture", "playing", "selected", "explanation", "life", "pattern", "corner"], redraw);
  watch(["pointer", "tool", "brush", "colourOff", "arrows", "marks", "soften"], redraw);
}
