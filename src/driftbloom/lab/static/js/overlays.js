/** What is drawn over the cells: sets of marked sites, the selection, a life's path and the brush. */

import { Sheet } from "./cells.js";
import { contextOf, make, wrapped } from "./dom.js";
import { catalogue } from "./store.js";
import { drawMark, tile } from "./tiles.js";

/** @import {Camera} from "./camera.js" */
/** @import {Mark, Site, SiteSet} from "./types.js" */

const sheet = new Sheet();
const stencil = make("canvas");

/**
 * Mark every site of a set at a cost that follows the view, since a body may have millions.
 * @param {CanvasRenderingContext2D} context @param {Camera} camera @param {SiteSet} sites @param {Mark} mark
 * @param {Site} shift from the set to the camera's sites
 * @param {Site} period after which x and y come round; `Infinity` where they do not
 */
export function drawSites(context, camera, { rows, stride, bits }, mark, shift, period) {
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
  const marked = tile(side, (drawing) => drawMark(drawing, mark, side));
  const pattern = /** @type {CanvasPattern} */ (cutout.createPattern(marked, "repeat"));
  pattern.setTransform(new DOMMatrix().translate(...camera.cornerOf(0, 0)));
  cutout.globalCompositeOperation = "source-in";
  cutout.fillStyle = pattern;
  cutout.fillRect(0, 0, camera.width, camera.height);
  context.drawImage(stencil, x0, y0);
}

/** A frame round the site and, where sites are small, sights that lead the eye to it.
 * @param {CanvasRenderingContext2D} context @param {Camera} camera @param {Site} site */
export function drawSelection(context, camera, site, sights = camera.cell < 16 * camera.ratio) {
  const { cell, ratio } = camera;
  const [x, y] = camera.cornerOf(...site);
  const line = Math.round(1.5 * ratio);
  const path = new Path2D();
  path.rect(x - line / 2, y - line / 2, cell + line, cell + line);
  const [near, far] = [1.5 * cell + 6 * ratio, 1.5 * cell + 16 * ratio];
  for (const side of sights ? [-1, 1] : []) {
    path.addPath(new Path2D(`M${x + cell / 2 + side * near} ${y + cell / 2}h${side * (far - near)}`));
    path.addPath(new Path2D(`M${x + cell / 2} ${y + cell / 2 + side * near}v${side * (far - near)}`));
  }
  context.save();
  // The casing stays off the site itself, whose colour is evidence.
  context.clip(new Path2D(`M0 0H${camera.width}V${camera.height}H0ZM${x} ${y}h${cell}v${cell}h${-cell}Z`), "evenodd");
  strokeCased(context, path, line);
  context.restore();
}

/** @param {CanvasRenderingContext2D} context @param {Camera} camera @param {Uint8Array} bytes a life's path */
export function drawPath(context, camera, bytes) {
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
  strokeCased(context, path, 2 * camera.ratio);
  context.restore();
}

/** @param {CanvasRenderingContext2D} context @param {Camera} camera @param {Site} site @param {number} size */
export function drawBrush(context, camera, [x, y], size) {
  const before = Math.floor((size - 1) / 2);
  const side = size * camera.cell;
  const path = new Path2D();
  path.roundRect(...camera.cornerOf(x - before, y - before), side, side, size > 2 ? side / 2 : 0);
  strokeCased(context, path, camera.ratio);
}

/** @param {number} distance @param {number} round the length of the way round */
function shortest(distance, round) {
  return distance - round * Math.round(distance / round);
}

/** @param {CanvasRenderingContext2D} context @param {Path2D} path @param {number} width */
function strokeCased(context, path, width) {
  context.strokeStyle = catalogue().stage;
  context.lineWidth = 2.5 * width;
  context.stroke(path);
  context.strokeStyle = "#fff";
  context.lineWidth = width;
  context.stroke(path);
}
