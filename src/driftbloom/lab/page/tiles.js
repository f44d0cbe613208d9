/**
 * How one site looks: a swatch with its arrow, or a mark.
 *
 * Tiles are worked out pixel by pixel. A browser that resists fingerprinting gives false pixels back from a canvas,
 * so nothing on this page is ever read from one.
 */

import { contextOf, make } from "./dom.js";

/** @import {Mark, Swatch} from "./types.js" */
/** @typedef {(x: number, y: number) => boolean} Shape Whether it covers a point, in pixels from a tile's corner. */

const SMALLEST_SHAPE = 4; // device pixels; below it a mark is a plain square
const SMALLEST_CASING = 6;
const SMALLEST_GAP = 10;
const LARGEST_FINE = 48; // a larger tile is sampled less finely

/** @param {Swatch} swatch @param {number} side @param {string} stage the colour behind all sites */
export function swatchTile({ colour, heading, mark }, side, stage) {
  const image = new ImageData(side, side);
  const face = side - (side < SMALLEST_GAP ? 0 : Math.ceil(side / 24));
  paint(image, side, stage);
  paint(image, face, colour);
  if (heading !== null) paint(image, face, stage, arrow(heading, face));
  if (mark) paintMark(image, mark, face, stage);
  return image;
}

/** A mark on a clear ground. @param {Mark} mark @param {number} side @param {string} stage */
export function markTile(mark, side, stage) {
  const image = new ImageData(side, side);
  paintMark(image, mark, side, stage);
  return image;
}

/** @param {ImageData} image */
export function canvasOf(image) {
  const canvas = make("canvas", { width: image.width, height: image.height });
  contextOf(canvas).putImageData(image, 0, 0);
  return canvas;
}

/**
 * A dark casing keeps each shape visible on an organism of its own colour.
 * @param {ImageData} image @param {Mark} mark @param {number} side @param {string} stage
 */
function paintMark(image, { shape, colour }, side, stage) {
  if (shape === "fill" || side < SMALLEST_SHAPE) return paint(image, side, colour);
  const [line, half] = [Math.max(1, Math.round(side / 11)), side / 2];
  /** @param {(near: number, far: number) => boolean} covers by the distances from the two middle lines @returns {Shape} */
  const symmetric = (covers) => (x, y) => {
    const [a, b] = [Math.abs(x - half), Math.abs(y - half)];
    return covers(Math.min(a, b), Math.max(a, b));
  };
  const fill = (/** @type {string} */ ink, /** @type {(near: number, far: number) => boolean} */ covers, opacity = 1) =>
    paint(image, side, ink, symmetric(covers), opacity);
  if (shape === "cross") {
    fill(stage, (_, far) => far < half - line, 0.8);
    return fill(colour, (near, far) => far - near <= Math.max(0.92 * line, 1.01) && far + near < 0.6 * side);
  }
  if (side >= SMALLEST_CASING) fill(stage, (_, far) => far > half - 2 * line && far < half - line);
  // Dashes go round each corner, with a gap in the middle of each side, where an outline under them shows.
  const gap = shape === "outline" ? -1 : Math.max(1, 0.2 * (side - line));
  fill(colour, (near, far) => far > half - line && near > gap);
  if (shape === "ringed dashes") {
    fill(stage, (near, far) => Math.abs(Math.hypot(near, far) - 0.36 * side) < 0.1 * side);
    fill(colour, (near, far) => Math.abs(Math.hypot(near, far) - 0.36 * side) < 0.06 * side);
  }
}

/** A dart with a notch in its tail. @param {number} heading @param {number} side @returns {Shape} */
function arrow(heading, side) {
  const [sin, cos] = [Math.sin((heading * Math.PI) / 4), Math.cos((heading * Math.PI) / 4)];
  return (x, y) => {
    const [east, south] = [x / side - 0.5, y / side - 0.5];
    const [across, back] = [Math.abs(east * cos + south * sin), south * cos - east * sin];
    return back > 2.56 * across - 0.36 && back < 0.6 * across + 0.13;
  };
}

/**
 * Lay a colour over the part of a square that a shape covers.
 * @param {ImageData} image @param {number} side of the square @param {string} colour as `#rrggbb` @param {Shape} [shape]
 */
function paint({ data, width }, side, colour, shape, opacity = 1) {
  const rgb = [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
  const samples = side > LARGEST_FINE ? 2 : 4; // along each side of a pixel
  for (let y = 0; y < side; y++) {
    for (let x = 0; x < side; x++) {
      let hits = shape ? 0 : samples * samples;
      for (let n = 0; shape && n < samples * samples; n++) {
        if (shape(x + ((n % samples) + 0.5) / samples, y + (Math.floor(n / samples) + 0.5) / samples)) hits++;
      }
      if (!hits) continue;
      const [at, share] = [4 * (y * width + x), (opacity * hits) / (samples * samples)];
      const under = (data[at + 3] / 255) * (1 - share);
      for (let channel = 0; channel < 3; channel++) {
        data[at + channel] = (rgb[channel] * share + data[at + channel] * under) / (share + under);
      }
      data[at + 3] = 255 * (share + under);
    }
  }
}
