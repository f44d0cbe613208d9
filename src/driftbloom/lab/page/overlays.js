/** What is drawn over the cells: sets of marked sites, the selection, a life's path and the brush. */

import { Sheet } from "./cells.js";
import { contextOf, make, wrapped } from "./dom.js";
import { canvasOf, markTile } from "./tiles.js";

/** @import {Camera} from "./camera.js" */
/** @import {Store} from "./store.js" */
/** @import {Mark, Site, SiteSet} from "./types.js" */

const SMALLEST_FRAME = 5; // device pixels
const SMALL_CELL = 16; // CSS pixels; below it a single site is hard to find

export class Overlays {
  sheet = new Sheet();
  stencil = make("canvas");

  /** @param {Store} store @param {CanvasRenderingContext2D} context @param {Camera} camera */
  constructor(store, context, camera) {
    this.store = store;
    this.context = context;
    this.camera = camera;
  }

  /**
   * Mark every site of a set at a cost that follows the view, since a body may have millions.
   * @param {SiteSet} sites @param {Mark} mark
   * @param {Site} shift from the set to the camera's sites
   * @param {Site} period after which x and y come round; `Infinity` where they do not
   */
  sites({ rows, stride, bits }, mark, shift, period) {
    const { context, camera, sheet, stencil } = this;
    const starts = new Map(rows.map((y, index) => [y, index * stride]));
    const source = (/** @type {number} */ at, /** @type {number} */ axis) =>
      Number.isFinite(period[axis]) ? wrapped(at - shift[axis], period[axis]) : at - shift[axis];
    const { left, top, every, width, height, pixels } = sheet.cover(camera);
    const columns = Int32Array.from({ length: width }, (_, column) => source(left + column * every, 0));
    let [west, north, east, south] = [width, height, 0, 0]; // the part of the sheet that has any
    pixels.fill(0);
    for (let row = 0; row < height; row++) {
      const start = starts.get(source(top + row * every, 1));
      if (start === undefined) continue;
      for (let column = 0; column < width; column++) {
        const x = columns[column];
        if (x < 0 || x >= 8 * stride || !(bits[start + (x >> 3)] & (128 >> (x & 7)))) continue;
        pixels[row * width + column] = ~0;
        west = Math.min(west, column);
        east = Math.max(east, column + 1);
        north = Math.min(north, row);
        south = row + 1;
      }
    }
    if (!south) return;

    const [x0, y0] = camera.cornerOf(left + west * every, top + north * every).map((at) => Math.max(0, Math.floor(at)));
    const [x1, y1] = camera.cornerOf(left + east * every, top + south * every).map(Math.ceil);
    if (x1 <= x0 || y1 <= y0 || x0 >= camera.width || y0 >= camera.height) return;
    Object.assign(stencil, { width: Math.min(x1, camera.width) - x0, height: Math.min(y1, camera.height) - y0 });
    const cutout = contextOf(stencil);
    cutout.translate(-x0, -y0);
    sheet.stretch(cutout, camera);
    const side = Math.ceil(camera.cell);
    const marked = canvasOf(markTile(mark, side, this.store.catalogue.stage));
    const pattern = /** @type {CanvasPattern} */ (cutout.createPattern(marked, "repeat"));
    pattern.setTransform(new DOMMatrix().translate(...camera.cornerOf(0, 0)));
    cutout.globalCompositeOperation = "source-in";
    cutout.fillStyle = pattern;
    cutout.fillRect(0, 0, camera.width, camera.height);
    context.drawImage(stencil, x0, y0);
    if (mark.shape === "ringed dashes" && camera.cell < SMALL_CELL * camera.ratio) {
      const ring = new Path2D();
      const centre = camera.cornerOf(left + west * every + 0.5, top + north * every + 0.5);
      ring.arc(...centre, camera.cell + 3 * camera.ratio, 0, 2 * Math.PI);
      this.#strokeCased(ring, 1.5 * camera.ratio, mark.colour);
    }
  }

  /** It stays inside the site, since the neighbours are evidence, and leaves the site's own colour in the middle.
   * @param {Site} site */
  frame(site) {
    const { context, camera } = this;
    const { cell } = camera;
    if (cell < SMALLEST_FRAME) return;
    const [x, y] = camera.cornerOf(...site);
    const line = Math.max(1, Math.round(cell / 12));
    for (const [index, colour] of ["#fff", this.store.catalogue.stage].slice(0, cell < 8 ? 1 : 2).entries()) {
      const inset = (index + 0.5) * line;
      Object.assign(context, { strokeStyle: colour, lineWidth: line });
      context.strokeRect(x + inset, y + inset, cell - 2 * inset, cell - 2 * inset);
    }
  }

  /** Where sites are small, lines that lead the eye to one. They start beyond its neighbours. @param {Site} site */
  sights([column, row]) {
    const { cell, ratio } = this.camera;
    if (cell >= SMALL_CELL * ratio) return;
    const [x, y] = this.camera.cornerOf(column + 0.5, row + 0.5);
    const path = new Path2D();
    const [near, length] = [1.5 * cell + 6 * ratio, 10 * ratio];
    for (const side of [-1, 1]) {
      path.addPath(new Path2D(`M${x + side * near} ${y}h${side * length}M${x} ${y + side * near}v${side * length}`));
    }
    this.#strokeCased(path, Math.round(1.5 * ratio));
  }

  /** @param {Uint8Array} bytes a life's path, or a walk's @param {string} [colour] */
  path(bytes, colour) {
    const { context, camera } = this;
    const numbers = new Uint16Array(bytes.slice().buffer);
    const centre = (/** @type {number} */ x, /** @type {number} */ y) => camera.cornerOf(x + 0.5, y + 0.5);
    const path = new Path2D();
    path.arc(...centre(numbers[0], numbers[1]), Math.max(3 * camera.ratio, camera.cell / 3), 0, 2 * Math.PI);
    path.moveTo(...centre(numbers[0], numbers[1]));
    for (let at = 2; at < numbers.length; at += 2) {
      const [fromX, fromY, x, y] = numbers.subarray(at - 2, at + 2);
      // A move across the wrap goes out by one edge and comes in by the other.
      const [dx, dy] = [shortest(x - fromX, camera.columns), shortest(y - fromY, camera.rows)];
      if (fromX + dx !== x || fromY + dy !== y) {
        path.lineTo(...centre(fromX + dx, fromY + dy));
        path.moveTo(...centre(x - dx, y - dy));
      }
      path.lineTo(...centre(x, y));
    }
    context.save();
    context.beginPath();
    context.rect(...camera.cornerOf(0, 0), camera.columns * camera.cell, camera.rows * camera.cell);
    context.clip();
    context.lineJoin = "round";
    this.#strokeCased(path, 2 * camera.ratio, colour);
    context.restore();
  }

  /** On a torus, what hangs over one edge shows at the other. @param {Site} site @param {number} size @param {Site} period */
  brush([x, y], size, period) {
    const { camera } = this;
    const before = Math.floor((size - 1) / 2);
    const side = size * camera.cell;
    const starts = (/** @type {number} */ at, /** @type {number} */ round) =>
      [at, at - round, at + round].map((it) => it - before).filter((it, index) => !index || (it > -size && it < round));
    const wraps = Number.isFinite(period[0]);
    if (wraps && !camera.holds([x, y])) return;
    const path = new Path2D();
    for (const left of starts(x, period[0])) {
      for (const top of starts(y, period[1])) {
        path.roundRect(...camera.cornerOf(left, top), side, side, size > 2 ? side / 2 : 0);
      }
    }
    this.#strokeCased(path, camera.ratio);
  }

  /** @param {Path2D} path @param {number} width */
  #strokeCased(path, width, colour = "#fff") {
    const { context } = this;
    Object.assign(context, { strokeStyle: this.store.catalogue.stage, lineWidth: 2.5 * width });
    context.stroke(path);
    Object.assign(context, { strokeStyle: colour, lineWidth: width });
    context.stroke(path);
  }
}

/** @param {number} distance @param {number} round the length of the way round */
function shortest(distance, round) {
  return distance - round * Math.round(distance / round);
}
