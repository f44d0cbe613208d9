/** How one site looks: a swatch with its arrow, or a mark. */

import { contextOf, make } from "./dom.js";
import { catalogue } from "./store.js";

/** @import {Mark, Swatch} from "./types.js" */

const SMALLEST_SHAPE = 4; // device pixels; below it a mark is a plain square
const SMALLEST_CASING = 6;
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
  const square = (/** @type {number} */ inset, /** @type {number} */ width) => {
    context.lineWidth = width;
    context.strokeRect(inset + width / 2, inset + width / 2, side - 2 * inset - width, side - 2 * inset - width);
  };
  if (shape === "cross") {
    const [near, far] = [side * 0.2, side * 0.8];
    context.fillStyle = `${catalogue().stage}cc`;
    context.fillRect(line, line, side - 2 * line, side - 2 * line);
    context.strokeStyle = colour;
    context.lineWidth = 1.3 * line;
    context.stroke(new Path2D(`M${near} ${near}L${far} ${far}M${far} ${near}L${near} ${far}`));
    return;
  }
  context.strokeStyle = catalogue().stage;
  if (side >= SMALLEST_CASING) square(line, line);
  if (shape === "dashes") {
    // A dash round each corner, and a gap in the middle of each side, where an outline under it shows.
    const length = side - line;
    const gap = Math.max(2, 0.4 * length);
    context.setLineDash([length - gap, gap]);
    context.lineDashOffset = (length - gap) / 2;
  }
  context.strokeStyle = colour;
  square(0, line);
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
