/** Where the world lies on a canvas. All lengths here are device pixels, and a site is a whole number of them. */

import { clamp } from "./dom.js";

/** @import {Site} from "./types.js" */

const LARGEST_CELL = 72; // CSS pixels
const SMALLEST_ARROW = 9;
const MARGIN = 6;

export class Camera {
  width = 1; // of the canvas
  height = 1;
  ratio = 1;
  columns = 1; // of the world
  rows = 1;
  zoom = 1; // the wanted size of a site, which `cell` rounds
  x = 0; // of the world's corner
  y = 0;
  fitted = true;

  get cell() {
    return this.zoom < 1 ? this.zoom : Math.floor(this.zoom);
  }

  get showsArrows() {
    return this.cell >= SMALLEST_ARROW * this.ratio;
  }

  get fittingZoom() {
    return Math.max(1e-3, Math.min((this.width - MARGIN) / this.columns, (this.height - MARGIN) / this.rows));
  }

  /** The sites in view, from `left` and `top` up to but without `right` and `bottom`. */
  get region() {
    const [left, top] = this.siteAt(0, 0);
    const [right, bottom] = this.siteAt(this.width - 1, this.height - 1);
    return {
      left: clamp(left, 0, this.columns - 1),
      top: clamp(top, 0, this.rows - 1),
      right: clamp(right + 1, 1, this.columns),
      bottom: clamp(bottom + 1, 1, this.rows),
    };
  }

  /** It may be outside the world. @param {number} x @param {number} y @returns {Site} */
  siteAt(x, y) {
    return [Math.floor((x - Math.round(this.x)) / this.cell), Math.floor((y - Math.round(this.y)) / this.cell)];
  }

  /** @param {number} x @param {number} y of a site @returns {[number, number]} */
  cornerOf(x, y) {
    return [Math.round(this.x) + x * this.cell, Math.round(this.y) + y * this.cell];
  }

  /** @param {Site} site */
  holds([x, y]) {
    return x >= 0 && y >= 0 && x < this.columns && y < this.rows;
  }

  /** @param {number} width @param {number} height @param {number} ratio */
  resize(width, height, ratio) {
    this.x += (width - this.width) / 2;
    this.y += (height - this.height) / 2;
    Object.assign(this, { width, height, ratio });
    if (this.fitted) this.fit();
  }

  /** @param {number} columns @param {number} rows */
  show(columns, rows) {
    if (columns === this.columns && rows === this.rows) return;
    Object.assign(this, { columns, rows });
    this.fit();
  }

  fit() {
    this.zoom = this.fittingZoom;
    this.x = (this.width - this.columns * this.cell) / 2;
    this.y = (this.height - this.rows * this.cell) / 2;
    this.fitted = true;
  }

  /** Part of the world always stays in view. @param {number} dx @param {number} dy */
  pan(dx, dy) {
    this.x = clamp(this.x + dx, this.width / 4 - this.columns * this.cell, (this.width * 3) / 4);
    this.y = clamp(this.y + dy, this.height / 4 - this.rows * this.cell, (this.height * 3) / 4);
    this.fitted = false;
  }

  /** @param {number} factor @param {number} x @param {number} y the point that stays where it is */
  zoomBy(factor, x, y) {
    const before = this.cell;
    this.zoom = clamp(this.zoom * factor, this.fittingZoom / 2, Math.max(this.fittingZoom, LARGEST_CELL * this.ratio));
    const growth = this.cell / before - 1;
    this.pan((this.x - x) * growth, (this.y - y) * growth);
  }

  /** Bring a site that is out of view to the middle. @param {Site} site */
  reveal(site) {
    const [x, y] = this.cornerOf(...site);
    if (x < 0 || y < 0 || x + this.cell > this.width || y + this.cell > this.height) {
      this.pan((this.width - this.cell) / 2 - x, (this.height - this.cell) / 2 - y);
    }
  }
}
