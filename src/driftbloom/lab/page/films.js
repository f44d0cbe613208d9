/** Moving thumbnails. A film is the length of its side, and then square frames of swatch codes, deflated. */

import { contextOf, make } from "./dom.js";

const FRAME_MS = 170; // so that a world which blinks with every Step flashes under three times a second

export class Films {
  /** @type {WeakMap<HTMLCanvasElement, (frame: number) => void>} */
  #drawers = new WeakMap();
  #timer = 0;
  #frame = 0;

  /** @param {HTMLElement} holder of the canvases, which scrolls @param {AbortSignal} signal */
  constructor(holder, signal) {
    this.holder = holder;
    signal.addEventListener("abort", () => this.play(false));
  }

  /** @param {Uint8Array<ArrayBuffer>} film @param {string[]} swatches the colour of each code */
  async canvas(film, swatches) {
    const side = film[0];
    const inflated = new Blob([film.subarray(1)]).stream().pipeThrough(new DecompressionStream("deflate"));
    const codes = await new Response(inflated).bytes();
    const bytes = swatches.flatMap((colour) => [1, 3, 5].map((at) => hex(colour, at)).concat(255));
    const colours = new Uint32Array(Uint8Array.from(bytes).buffer);
    const [canvas, image] = [make("canvas", { width: side, height: side }), new ImageData(side, side)];
    const pixels = new Uint32Array(image.data.buffer);
    const draw = (/** @type {number} */ frame) => {
      const start = (frame * pixels.length) % codes.length;
      for (let site = 0; site < pixels.length; site++) pixels[site] = colours[codes[start + site]];
      contextOf(canvas).putImageData(image, 0, 0);
    };
    draw(this.#frame);
    this.#drawers.set(canvas, draw);
    return canvas;
  }

  /** @param {boolean} on */
  play(on) {
    clearInterval(this.#timer);
    if (on) this.#timer = setInterval(() => this.#advance(), FRAME_MS);
  }

  #advance() {
    this.#frame++;
    const view = this.holder.getBoundingClientRect();
    for (const canvas of this.holder.querySelectorAll("canvas")) {
      const { top, bottom } = canvas.getBoundingClientRect();
      if (bottom > view.top && top < view.bottom) this.#drawers.get(canvas)?.(this.#frame);
    }
  }
}

/** @param {string} colour as `#rrggbb` @param {number} at */
function hex(colour, at) {
  return Number.parseInt(colour.slice(at, at + 2), 16);
}
