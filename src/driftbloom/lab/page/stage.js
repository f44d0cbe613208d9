/** The main canvas, or the three of a pair: it redraws at most once a frame, when something on show has changed. */

import { isBrush } from "./actions.js";
import { drawBox, withPattern } from "./boxes.js";
import { Camera } from "./camera.js";
import { Cells } from "./cells.js";
import { number, onClick } from "./dom.js";
import { Overlays } from "./overlays.js";
import { sitesDiffer } from "./pair.js";

/** @import {Lab} from "./mount.js" */
/** @import {Explanation, Mark, Picture, Site} from "./types.js" */
/**
 * @typedef {{canvas: HTMLCanvasElement, context: CanvasRenderingContext2D, cells: Cells, overlays: Overlays,
 *   side?: string}} Pane
 */

const ZOOM_STEP = 1.6;
const BORDER = "#2a3342";
const WALK = "#ffd84d";
/** @type {Mark} */
const PREVIEW = { shape: "fill", colour: "#ffffff", label: "Pattern" };

export class Stage {
  camera = new Camera();
  #due = false;

  /** @param {Lab} lab */
  constructor({ ui, store, state, signal }) {
    this.store = store;
    /** A, B and their difference, under one camera. A world by itself is in the first. @type {Pane[]} */
    this.panes = [ui.world, ui.twin, ui.difference].map((element, index) => {
      const canvas = /** @type {HTMLCanvasElement} */ (/** @type {HTMLElement} */ (element));
      const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));
      const overlays = new Overlays(store, context, this.camera);
      return { canvas, context, overlays, cells: new Cells(store), side: "AB"[index] };
    });
    this.canvas = this.panes[0].canvas;
    const observer = new ResizeObserver(([entry]) => this.#resize(entry));
    signal.addEventListener("abort", () => observer.disconnect());
    this.#observe(observer, signal);
    onClick(ui.zoomIn, () => this.zoom(1));
    onClick(ui.zoomOut, () => this.zoom(-1));
    onClick(ui.fit, () => this.fit());
    store.watch(["picture"], () => state.picture && this.camera.show(state.picture.width, state.picture.height));
    store.watch(["selected"], () => state.selected && this.camera.reveal(state.selected));
    store.watch(["system", "settings", "generation", "counts", "difference", "pair"], () => this.#describe());
    store.watch(["picture", "playing", "selected", "explanation", "lineage", "life", "pattern", "corner", "box"], () =>
      this.redraw(),
    );
    store.watch(["pair", "otherPicture", "difference", "contrast", "walk"], () => this.redraw());
    store.watch(["pointer", "tool", "brush", "colourOff", "arrows", "marks", "soften"], () => this.redraw());
  }

  get wraps() {
    return this.store.state.settings.edges === "wrap";
  }

  /** After how many sites x and y come round. @returns {Site} */
  get period() {
    return this.wraps ? [this.camera.columns, this.camera.rows] : [Infinity, Infinity];
  }

  /** The site in the middle of the view. @returns {Site} */
  get middle() {
    const { left, top, right, bottom } = this.camera.region;
    return [(left + right) >> 1, (top + bottom) >> 1];
  }

  redraw() {
    if (this.#due) return;
    this.#due = true;
    requestAnimationFrame(() => this.#draw());
  }

  /** Zoom about the middle, or about the selection, which zooming in draws toward the middle. @param {1 | -1} direction */
  zoom(direction) {
    const { camera } = this;
    const { selected } = this.store.state;
    const [x, y] = selected
      ? camera.cornerOf(selected[0] + 0.5, selected[1] + 0.5)
      : [camera.width / 2, camera.height / 2];
    camera.zoomBy(ZOOM_STEP ** direction, x, y);
    if (direction > 0) camera.pan((camera.width / 2 - x) / 2, (camera.height / 2 - y) / 2);
    this.redraw();
  }

  fit() {
    this.camera.fit();
    this.redraw();
  }

  #draw() {
    this.#due = false;
    const { state } = this.store;
    const { picture, otherPicture, difference, pair } = state;
    if (!picture) return;
    const [a, b, between] = this.panes;
    const [chosen, other] = pair?.side === "B" ? [b, a] : [a, b];
    this.#drawPane(chosen, picture, this.store.overlays, true);
    if (!otherPicture || !difference) return;
    this.#drawPane(other, otherPicture, state.contrast?.other.overlays ?? [], false);
    const { codes } = difference;
    this.#drawPane(between, { ...picture, codes, before: picture.before && codes, palette: "difference" }, [], false);
  }

  /** @param {Pane} pane @param {Picture} picture @param {Explanation["overlays"]} evidence @param {boolean} isChosen */
  #drawPane({ context, cells, overlays }, picture, evidence, isChosen) {
    const { camera, period } = this;
    const { state, catalogue } = this.store;
    const { life, walk, selected, pattern, pointer } = state;
    context.fillStyle = catalogue.stage;
    context.fillRect(0, 0, camera.width, camera.height);
    const [x, y] = camera.cornerOf(0, 0);
    context.strokeStyle = BORDER;
    context.lineWidth = 1;
    context.strokeRect(x - 1.5, y - 1.5, picture.width * camera.cell + 3, picture.height * camera.cell + 3);
    const isAlive = (/** @type {number} */ code) => this.store.palette.swatches[code].alive;
    withPattern(picture, isChosen ? pattern : null, state.corner, isAlive, () => cells.draw(context, camera, picture));
    if (pattern && isChosen) {
      if (pattern.sites) overlays.sites(pattern.sites, PREVIEW, state.corner, period);
      drawBox(context, camera, [...state.corner, pattern.width, pattern.height], catalogue.stage);
      return;
    }
    if (state.box && isChosen) return drawBox(context, camera, state.box, catalogue.stage);
    if (selected) overlays.sights(selected); // under the evidence
    for (const { sites, symbol } of evidence) overlays.sites(sites, symbol, [0, 0], period);
    if (life && isChosen && !state.playing) overlays.path(life.path);
    if (walk && !state.playing) overlays.path(walk.path, WALK);
    if (selected) overlays.frame(selected);
    if (pointer && isBrush(state.tool)) overlays.brush(pointer, state.brush, period);
  }

  #describe() {
    const { state, system } = this.store;
    const { title, counts, births, deaths } = system;
    const { difference, pair } = state;
    const world = `${title}, ${state.settings.width} by ${state.settings.height}, generation ${state.generation}`;
    if (!difference) {
      const told = ["population", ...births, ...deaths].map((name) => `${counts[name]} ${number(state.counts[name])}`);
      this.canvas.ariaLabel = `${world}: ${told.join(", ")}.`;
      return;
    }
    const [a, b, between] = this.panes.map((pane) => pane.canvas);
    a.ariaLabel = `A: ${world}, population ${number(difference.population_a)}. Keys work on ${pair?.side}; T swaps.`;
    b.ariaLabel = `B: population ${number(difference.population_b)}.`;
    between.ariaLabel = `The difference: ${sitesDiffer(difference.differing)}. N selects the next.`;
  }

  /** @param {ResizeObserverEntry} entry */
  #resize({ contentRect, devicePixelContentBoxSize }) {
    const { canvas, camera } = this;
    const [width, height] = [contentRect.width, contentRect.height].map((side) => side * devicePixelRatio);
    if (!width || !height) return; // out of sight, as in a folded cell of a notebook
    // The exact size in device pixels is missing in Safari, and wrong under an emulated pixel ratio.
    const box = devicePixelContentBoxSize?.[0];
    const exact = box && Math.abs(box.inlineSize - width) <= 1;
    canvas.width = Math.max(1, exact ? box.inlineSize : Math.round(width));
    canvas.height = Math.max(1, exact ? box.blockSize : Math.round(height));
    const size = this.store.state.pair ? { width: canvas.width, height: canvas.height } : { width: 1, height: 1 };
    for (const pane of this.panes.slice(1)) Object.assign(pane.canvas, size);
    camera.resize(canvas.width, canvas.height, devicePixelRatio);
    const { selected } = this.store.state;
    if (selected) camera.reveal(selected);
    this.#draw();
  }

  /**
   * A window can move to a screen of another ratio without changing its size.
   * @param {ResizeObserver} observer @param {AbortSignal} signal
   */
  #observe(observer, signal) {
    observer.disconnect();
    observer.observe(this.canvas);
    const ratio = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
    ratio.addEventListener("change", () => this.#observe(observer, signal), { once: true, signal });
  }
}
