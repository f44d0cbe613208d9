/** Opening and closing the rails, which are drawers in a narrow frame, and the dialogs. */

import { onClick } from "./dom.js";

/** @import {Lab, Options} from "./mount.js" */

const NARROW = 900; // pixels, as in phone.css
const ROOM_FOR_BOTH = 1200; // in a frame that shares its window, where the world should get most of the room

export class Rails {
  narrow = false;

  /** @param {Lab} lab */
  constructor({ ui, shell, options, signal }) {
    this.shell = shell;
    this.toggles = new Map([
      [ui.controls, ui.toggleControls],
      [ui.context, ui.toggleContext],
    ]);
    const observer = new ResizeObserver(() => {
      const { clientWidth } = shell.host;
      if (clientWidth && this.narrow !== clientWidth <= NARROW) this.arrange(options);
    });
    observer.observe(shell.host);
    signal.addEventListener("abort", () => observer.disconnect());
    this.arrange(options);
    for (const [rail, toggle] of this.toggles) onClick(toggle, () => this.#toggle(rail));
    onClick(ui.why, () => this.enterContext());
    onClick(ui.closeContext, () => this.#setOpen(ui.context, false));
    onClick(ui.scrim, () => this.#setOpen(ui.controls, false));

    for (const dialog of ui.frame.querySelectorAll("dialog")) {
      dialog.setAttribute("closedby", "any");
      const opener = ui.frame.querySelector(`[data-opens="${dialog.id}"]`);
      opener?.addEventListener("click", () => dialog.showModal());
    }
  }

  /** Open the rails that there is room for. @param {Options} options */
  arrange({ wholePage, embed }) {
    const { host, ui } = this.shell;
    this.narrow = host.clientWidth <= NARROW;
    const open = !this.narrow && !embed;
    this.#setOpen(ui.context, open);
    this.#setOpen(ui.controls, open && (Boolean(wholePage) || host.clientWidth >= ROOM_FOR_BOTH));
  }

  /** By Tab alone, the whole control rail lies between the canvas and the evidence. */
  enterContext() {
    const { context } = this.shell.ui;
    this.closeDrawers();
    this.#setOpen(context, true);
    context.focus();
  }

  /** Returns whether one was open. */
  closeDrawers() {
    const open = this.narrow ? [...this.toggles.keys()].filter((rail) => !rail.hidden) : [];
    for (const rail of open) this.#setOpen(rail, false);
    return open.length > 0;
  }

  /** @param {HTMLElement} rail @param {boolean} open */
  #setOpen(rail, open) {
    const toggle = /** @type {HTMLElement} */ (this.toggles.get(/** @type {any} */ (rail)));
    if (!open && this.shell.hasFocusIn(rail)) toggle.focus();
    rail.hidden = !open;
    toggle.ariaExpanded = String(open);
  }

  /** @param {HTMLElement} rail */
  #toggle(rail) {
    const open = Boolean(rail.hidden);
    this.closeDrawers();
    this.#setOpen(rail, open);
    if (open && this.narrow) (rail.querySelector("input") ?? rail).focus();
  }
}
