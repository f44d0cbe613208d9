/** Copy, cut and paste. The page has a clipboard of its own, since the browser may keep it from the system's. */

import { onClick, originOf } from "./dom.js";
import { isTyping } from "./keys.js";
import { openBytes } from "./opening.js";

/** @import {Lab} from "./mount.js" */
/** @import {Stamp} from "./types.js" */

const NO_BOX = "Select a box first: choose Select, and drag or use the arrows.";

export class Clipboard {
  /** @type {Promise<Stamp | undefined>} A paste waits for a copy that is under way. */
  #copied = Promise.resolve(undefined);

  /** @param {Lab} lab */
  constructor(lab) {
    const { ui, store, state, events, signal } = lab;
    this.lab = lab;
    onClick(ui.copy, () => this.copy());
    onClick(ui.cut, () => this.copy({ cut: true }));
    onClick(ui.paste, () => this.paste());
    for (const button of [ui.keepBox, ui.keepPattern]) onClick(button, () => this.keep());
    store.watch(["box"], () => {
      for (const button of [ui.copy, ui.cut, ui.keepBox]) button.ariaDisabled = String(!state.box);
    });
    /** @param {ClipboardEvent} event */
    const fromMenuOrKeys = (event) => {
      const aboutText = isTyping(originOf(event)) || String(getSelection()) || ui.frame.querySelector("dialog[open]");
      if (!state.box || aboutText) return;
      event.preventDefault();
      event.stopPropagation();
      this.copy({ cut: event.type === "cut" });
    };
    for (const type of /** @type {const} */ (["copy", "cut"]))
      events.addEventListener(type, fromMenuOrKeys, { signal });
  }

  async copy({ cut = false } = {}) {
    const { ui, state, notices } = this.lab;
    if (!state.box) return notices.notify(NO_BOX);
    const [copying, earlier] = [this.#ask("copy", { box: state.box, cut }), this.#copied];
    this.#copied = copying.then((stamp) => stamp ?? earlier);
    share(copying);
    const stamp = await copying;
    if (!stamp) return;
    ui.paste.ariaDisabled = "false";
    if (!state.pattern) notices.notify(`${cut ? "Cut" : "Copied"} ${stamp.detail}.`);
  }

  async paste() {
    const stamp = await this.#copied;
    if (stamp) await openBytes(this.lab, "The copy", stamp.rle);
    else this.lab.notices.notify("Nothing has been copied here yet. To paste from elsewhere, press Ctrl+V or ⌘V.");
  }

  /** Put the held pattern on the shelf, or else what is in the box. */
  async keep() {
    const { state, notices, shelf } = this.lab;
    if (!state.pattern && !state.box) return notices.notify(NO_BOX);
    const stamp = await (state.pattern ? this.#ask("held") : this.#ask("copy", { box: state.box }));
    if (stamp) await shelf.keep(stamp);
  }

  /** @param {string} command @param {object} [fields] @returns {Promise<Stamp | undefined>} */
  async #ask(command, fields) {
    return (await this.lab.actions.ask(command, fields)).result;
  }
}

/**
 * Put RLE on the system's clipboard. Browsers allow that only during the click, so they are given a promise of it.
 * @param {Promise<Stamp | undefined>} copying
 */
async function share(copying) {
  const text = copying.then((stamp) => (stamp ? new Blob([stamp.rle], { type: "text/plain" }) : Promise.reject()));
  text.catch(() => {}); // the refusal has been told
  try {
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": text })]);
  } catch {} // a page that is not on loopback or HTTPS has no clipboard
}
