/** Draws a picture's cell codes. The cost follows the pixels in view, however large the world. */

import { contextOf, make } from "./dom.js";
import { swatchTile } from "./tiles.js";

/** @import {Camera} from "./camera.js" */
/** @import {Store} from "./store.js" */
/** @import {Picture} from "./types.js" */
/** @typedef {{tiles: Uint32Array, drawn: Uint8Array, draw: (code: number) => void}} Atlas */

const FADE_MS = 160;

/** A bitmap with one pixel for each site in view or, far out, for every few sites. */
export class Sheet {
  canvas = make("canvas");
  image = new ImageData(1, 1);

  /** @param {number} width @param {number} height */
  pixels(width, height) {
    if (this.image.width !== width || this.image.height !== height) this.image = new ImageData(width, height);
    return new Uint32Array(this.image.data.buffer);
  }

  /** @param {Camera} camera */
  cover(camera) {
    const { left, top, right, bottom } = camera.region;
    const every = Math.max(1, Math.floor(1 / camera.cell));
    const [width, height] = [Math.ceil((right - left) / every), Math.ceil((bottom - top) / every)];
    return { left, top, every, width, height, pixels: this.pixels(width, height) };
  }

  /** @param {CanvasRenderingContext2D} context @param {Camera} camera */
  stretch(context, camera) {
    const { canvas, image } = this;
    const { left, top, right, bottom } = camera.region;
    if (canvas.width !== image.width || canvas.height !== image.height) {
      Object.assign(canvas, { width: image.width, height: image.height });
    }
    contextOf(canvas).putImageData(image, 0, 0);
    context.imageSmoothingEnabled = camera.cell < 1;
    context.drawImage(
      canvas,
      ...camera.cornerOf(left, top),
      (right - left) * camera.cell,
      (bottom - top) * camera.cell,
    );
  }
}

export class Cells {
  sheet = new Sheet();
  /** @type {Map<string, Atlas>} */
  atlases = new Map();
  /** @type {{view: string, time: number, colours: Float32Array} | null} */
  afterglow = null;

  /** @param {Store} store */
  constructor(store) {
    this.store = store;
  }

  /** @param {CanvasRenderingContext2D} context @param {Camera} camera @param {Picture} picture */
  draw(context, camera, picture) {
    const { state, system } = this.store;
    const before = state.soften ? picture.before : null;
    const large = camera.showsArrows;
    const marked = state.marks && system.look.marks.length > 0;
    if (!before) this.afterglow = null;
    if (!before && camera.cell >= 2 && (large || marked)) {
      this.drawTiles(context, camera, picture, this.atlas(picture, camera.cell, large && state.arrows, marked));
      return;
    }
    const palette = this.atlas(picture, 1, false, marked && !before).tiles;
    const { left, top, every, width, height, pixels } = this.sheet.cover(camera);
    const { codes } = picture;
    const [even, odd] = before && state.generation % 2 ? [before, codes] : [codes, before];
    for (let row = 0, to = 0; row < height; row++) {
      const first = (top + row * every) * picture.width + left;
      for (let at = first, last = first + width * every; at < last; at += every) {
        const colour = palette[even[at]];
        // A blend of two Steps stills a field that inverts, and favouring the even one keeps its pattern visible.
        pixels[to++] = odd ? mean(colour, mean(colour, palette[odd[at]])) : colour;
      }
    }
    if (before) this.fade(String([left, top, width, height]));
    this.sheet.stretch(context, camera);
  }

  /** @param {CanvasRenderingContext2D} context @param {Camera} camera @param {Picture} picture @param {Atlas} atlas */
  drawTiles(context, camera, { codes, width }, { tiles, drawn, draw }) {
    const { cell } = camera;
    const { left, top, right, bottom } = camera.region;
    const pixels = this.sheet.pixels((right - left) * cell, (bottom - top) * cell);
    let to = 0;
    for (let y = top; y < bottom; y++) {
      for (const code of codes.subarray(y * width + left, y * width + right)) if (!drawn[code]) draw(code);
      for (let line = 0; line < cell; line++) {
        for (let at = y * width + left, end = y * width + right; at < end; at++) {
          let from = (codes[at] * cell + line) * cell;
          for (const last = from + cell; from < last; from++) pixels[to++] = tiles[from];
        }
      }
    }
    context.putImageData(this.sheet.image, ...camera.cornerOf(left, top));
  }

  /**
   * A short memory, for flicker with a period longer than two Steps.
   * @param {string} view the memory is of no use once this changes
   */
  fade(view) {
    const { data } = this.sheet.image;
    const time = performance.now();
    if (this.afterglow?.view !== view) this.afterglow = { view, time, colours: Float32Array.from(data) };
    const { colours } = this.afterglow;
    const share = 1 - Math.exp((this.afterglow.time - time) / FADE_MS);
    this.afterglow.time = time;
    for (let at = 0; at < data.length; at++) {
      colours[at] += (data[at] - colours[at]) * share;
      data[at] = colours[at];
    }
  }

  /**
   * The pixels of every code's tile, one after another. A palette may have hundreds, so each is drawn when first needed.
   * @param {Picture} picture @param {number} side @param {boolean} arrows @param {boolean} marks @returns {Atlas}
   */
  atlas({ palette }, side, arrows, marks) {
    const { state, catalogue } = this.store;
    const colourOff = state.colourOff && palette !== "difference"; // whose colours are all that it says
    const key = String([palette, colourOff, side, arrows, marks]);
    let atlas = this.atlases.get(key);
    if (atlas) return atlas;
    const { swatches } = state.palettes[palette];
    const [tiles, drawn] = [new Uint32Array(swatches.length * side * side), new Uint8Array(swatches.length)];
    const draw = (/** @type {number} */ code) => {
      const swatch = swatches[code];
      const plain = swatch.alive ? catalogue.plain : (swatch.plain ?? swatch.colour);
      const shown = {
        ...swatch,
        colour: colourOff ? plain : swatch.colour,
        heading: arrows && !colourOff ? swatch.heading : null,
        mark: marks && !colourOff ? swatch.mark : null,
      };
      tiles.set(new Uint32Array(swatchTile(shown, side, catalogue.stage).data.buffer), code * side * side);
      drawn[code] = 1;
    };
    if (side === 1) for (const code of swatches.keys()) draw(code);
    atlas = { tiles, drawn, draw };
    if (this.atlases.size > 8) this.atlases.clear();
    this.atlases.set(key, atlas);
    return atlas;
  }
}

/** Of two colours, all four channels at once. @param {number} a @param {number} b */
function mean(a, b) {
  return (a & b) + (((a ^ b) & 0xfefefefe) >>> 1);
}
