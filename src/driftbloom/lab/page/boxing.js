/** The Select tool's box: a rectangle of sites, which on a torus may cross the seams. */

import { clamp, wrapped } from "./dom.js";

/** @import {Lab} from "./mount.js" */
/** @import {Box, Site} from "./types.js" */

const FIRST_SIDE = 8; // of a box that the keyboard makes

export class Boxing {
  /** @param {Lab} lab */
  constructor({ ui, store, state, actions, stage, notices }) {
    this.store = store;
    this.state = state;
    this.actions = actions;
    this.stage = stage;
    let shape = "";
    store.watch(["settings"], () => {
      const before = shape;
      shape = String([state.settings.width, state.settings.height, state.settings.edges]);
      if (shape !== before) this.drop();
    });
    store.watch(["tool"], () => {
      ui.clipboard.hidden = state.tool !== "select";
      if (state.tool !== "select") this.drop();
    });
    store.watch(["box"], () => {
      const [x, y, width, height] = state.box ?? [];
      if (state.box) notices.announce(`Selected ${width} by ${height} at (${x}, ${y}).`);
    });
  }

  drop() {
    if (this.state.box) this.store.update({ box: null });
  }

  all() {
    const { columns, rows } = this.stage.camera;
    this.store.update({ tool: "select" });
    this.#show([0, 0, columns, rows]);
  }

  /**
   * A drag that starts inside the box moves it, and any other draws a new one. Either may leave the world.
   * @param {Site} start @returns {(site: Site) => void} to be told where the pointer is
   */
  drag(start) {
    const { box } = this.state;
    const sides = this.#sides;
    // A box round the whole world leaves nowhere else to start a new one.
    if (box && this.holds(start) && (box[2] < sides[0] || box[3] < sides[1])) {
      return ([x, y]) => this.#show([box[0] + x - start[0], box[1] + y - start[1], box[2], box[3]]);
    }
    return (site) => {
      const [[x, width], [y, height]] = [0, 1].map((axis) => {
        const side = sides[axis];
        const from = this.stage.wraps ? start[axis] : clamp(start[axis], 0, side - 1);
        const to = this.stage.wraps
          ? clamp(site[axis], from - side + 1, from + side - 1)
          : clamp(site[axis], 0, side - 1);
        return [Math.min(from, to), Math.abs(to - from) + 1];
      });
      this.#show([x, y, width, height]);
    };
  }

  /** The first press makes a box, at the inspected site if there is one. @param {Site} way @param {boolean} resize */
  nudge([dx, dy], resize) {
    const { box, selected } = this.state;
    const sides = this.#sides;
    if (!box) return this.#show([...(selected ?? this.stage.middle), FIRST_SIDE, FIRST_SIDE]);
    const [x, y, width, height] = box;
    if (!resize) this.#show([x + dx, y + dy, width, height]);
    else {
      const [left, top] = this.stage.wraps ? [0, 0] : box;
      this.#show([x, y, clamp(width + dx, 1, sides[0] - left), clamp(height + dy, 1, sides[1] - top)]);
    }
    const [left, top, across, down] = this.state.box ?? box;
    this.stage.camera.reveal(resize ? [(left + across - 1) % sides[0], (top + down - 1) % sides[1]] : [left, top]);
  }

  /** @param {Site} site */
  holds(site) {
    const { box } = this.state;
    const inside = (/** @type {number} */ axis) =>
      box && wrapped(site[axis] - box[axis], this.#sides[axis]) < box[axis + 2];
    return Boolean(this.stage.camera.holds(site) && inside(0) && inside(1));
  }

  get #sides() {
    return [this.stage.camera.columns, this.stage.camera.rows];
  }

  /** Selecting pauses, so that what is copied is what was seen. @param {Box} box */
  #show(box) {
    const [x, y] = this.#sides.map((side, axis) =>
      this.stage.wraps ? wrapped(box[axis], side) : clamp(box[axis], 0, side - box[axis + 2]),
    );
    if (this.actions.asked.playing ?? this.state.playing) this.actions.togglePlay();
    if (String([x, y, box[2], box[3]]) !== String(this.state.box)) this.store.update({ box: [x, y, box[2], box[3]] });
  }
}
