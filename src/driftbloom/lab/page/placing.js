/** A pattern that is held over the world, as a preview, to be turned and placed. */

import { clamp, onClick, wrapped } from "./dom.js";

/** @import {Lab} from "./mount.js" */
/** @import {Pattern, Site} from "./types.js" */

export class Placing {
  /** @param {Lab} lab */
  constructor({ ui, store, state, actions, stage }) {
    this.store = store;
    this.actions = actions;
    this.stage = stage;
    onClick(ui.place, () => this.place());
    onClick(ui.discard, () => this.discard());
    onClick(ui.turn, () => actions.ask("turn"));
    onClick(ui.mirror, () => actions.ask("mirror"));
    /** @type {Pattern | null} */
    let last = null;
    store.watch(["pattern"], () => {
      const [x, y] = state.corner;
      // One that is turned or replaced stays where it was aimed.
      this.centreOn(last ? [x + (last.width >> 1), y + (last.height >> 1)] : stage.middle);
      if (state.pattern && !last) stage.canvas.focus();
      last = state.pattern;
    });
    store.watch(["pattern", "corner"], () => {
      const { pattern, corner } = state;
      ui.placing.hidden = !pattern;
      if (pattern) ui.placingText.textContent = `${pattern.width}×${pattern.height} pattern at (${corner.join(", ")})`;
    });
  }

  /** It goes round a torus, and stays inside a bounded world. @param {number} x @param {number} y */
  moveCorner(x, y) {
    const { pattern, corner: old } = this.store.state;
    const { columns, rows } = this.stage.camera;
    if (!pattern) return;
    /** @type {Site} */
    const corner = this.stage.wraps
      ? [wrapped(x, columns), wrapped(y, rows)]
      : [clamp(x, 0, columns - pattern.width), clamp(y, 0, rows - pattern.height)];
    if (String(corner) !== String(old)) this.store.update({ corner });
  }

  /** @param {Site} site */
  centreOn([x, y]) {
    const { pattern } = this.store.state;
    if (pattern) this.moveCorner(x - Math.floor(pattern.width / 2), y - Math.floor(pattern.height / 2));
  }

  place() {
    return this.actions.ask("place", { corner: this.store.state.corner });
  }

  discard() {
    return this.actions.ask("place", { corner: null });
  }
}
