/** How one site looks: a swatch with its arrow, or a mark. */

import { contextOf, make } from "./dom.js";
import { catalogue } from "./store.js";

/** @import {Mark, Swatch} from "./types.js" */

const SMALLEST_SHAPE = 4; // device pixels; below it a mark is a plain square
const SMALLEST_GAP = 10;

/** @param {number} side @param {(context: CanvasRenderingContext2D) => void} draw */
export function tile(side, draw) {
  const canvas = make("canvas", { width: side, height: side });
  canvas.getContext("2d", { willReadFrequently: true });
  draw(contextOf(canvas));
  return canvas;
}

/** @param {CanvasRenderingContext2D} context @param {Swatch} swatch @param {number} side */
export function drawSwatch(context, { colour, heading, mark }, side) {
  const gap = side < SMALLEST_GAP ? 0 : Math.ceil(side / 24);
  context.fillStyle = catalogue().stage;
  context.fillRect(0, 0, side, side);
  context.fillStyle = colour;
  context.fillRect(0, 0, side - gap, side - gap);
  if (heading !== null) drawArrow(context, heading, side - gap);
  if (mark) drawMark(context, mark, side - gap);
}

/**
 * A dark casing keeps each shape visible on an organism of its own colour.
 * @param {CanvasRenderingContext2D} context @param {Mark} mark @param {number} side
 */
export function drawMark(context, { shape, colour }, side) {
  if (shape === "fill" || side < SMALLEST_SHAPE) {
    context.fillStyle = colour;
    context.fillRect(0, 0, side, side);
    return;
  }
  const line = Math.max(1, Math.round(side / 11));
  const path = new Path2D();
  if (shape === "cross") {
    const [near, far] = [side * 0.18, side * 0.82];
    path.addPath(new Path2D(`M${near} ${near}L${far} ${far}M${far} ${near}L${near} ${far}`));
  } else {
    path.rect(line / 2, line / 2, side - line, side - line);
  }
  context.strokeStyle = catalogue().stage;
  context.lineWidth = side < 6 ? line : 3 * line;
  context.stroke(path);
  if (shape === "dashes") {
    // A dash round each corner, and a gap in the middle of each side.
    const gap = Math.max(2, (side - line) / 3);
    context.setLineDash([side - line - gap, gap]);
    context.lineDashOffset = (side - line - gap) / 2;
  }
  context.strokeStyle = colour;
  context.lineWidth = shape === "cross" ? 1.3 * line : line;
  context.stroke(path);
}

/** @param {CanvasRenderingContext2D} context @param {number} heading @param {number} side */
function drawArrow(context, heading, side) {
  context.save();
  context.translate(side / 2, side / 2);
  context.rotate((heading * Math.PI) / 4);
  context.scale(side / 100, side / 100);
  context.fillStyle = catalogue().stage;
  context.fill(new Path2D("M0 -36L25 28L0 13L-25 28Z"));
  context.restore();
}
