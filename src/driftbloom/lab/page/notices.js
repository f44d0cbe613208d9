/** What the page tells the user: a passing notice, a lost connection, and work in progress. */

import { onClick } from "./dom.js";

/** @import {Lab} from "./mount.js" */

const NOTICE_MS = 5000;
const WORKING = { text: "Working…", share: null, cancellable: false };

export class Notices {
  #timer = 0;
  /** @type {number | null} The generation that the notice on show is about, if it is true only there. */
  #moment = null;

  /** @param {Lab} lab */
  constructor({ ui, store, state, connection, events, signal }) {
    this.ui = ui;
    this.state = state;
    onClick(ui.dismiss, () => this.dismiss());
    onClick(ui.cancel, () => connection.cancel());
    for (const type of ["pointerdown", "change", "drop", "paste"]) {
      (type === "change" ? ui.frame : events).addEventListener(type, (event) => this.moveOn(event), {
        capture: true,
        signal,
      });
    }
    signal.addEventListener("abort", () => this.dismiss());
    store.watch(["revision"], () => this.dismiss());
    store.watch(["generation", "playing"], () => {
      if (this.#moment !== null && (state.playing || state.generation !== this.#moment)) this.dismiss();
    });
    store.watch(["notice"], () => state.notice && this.notify(state.notice.text, { moment: state.notice.generation }));
    store.watch(["busy", "slow"], () => this.#showBusy());
    store.watch(["offline"], () => {
      ui.offline.hidden = !state.offline;
      if (ui.offline.textContent !== state.offline) ui.offline.textContent = state.offline;
    });
  }

  /**
   * Trouble stays until the user moves on, a notice about a moment until the world does, and an offer of an action
   * until it is dismissed or the world next changes.
   * @param {string} text
   * @param {{trouble?: boolean, action?: [string, () => unknown], moment?: number | null}} options
   */
  notify(text, { trouble = false, action, moment = null } = {}) {
    const { notice, noticeText, noticeAction } = this.ui;
    this.dismiss();
    this.#moment = moment;
    notice.hidden = false;
    notice.classList.toggle("trouble", trouble);
    noticeText.textContent = text;
    noticeAction.hidden = !action;
    noticeAction.textContent = action?.[0] ?? "";
    noticeAction.onclick = () => {
      this.dismiss();
      action?.[1]();
    };
    if (!trouble && !action && moment === null) this.#timer = setTimeout(() => this.dismiss(), NOTICE_MS);
  }

  /** Tell only screen readers. @param {string} text */
  announce(text) {
    if (this.ui.announcer.textContent !== text) this.ui.announcer.textContent = text;
  }

  dismiss() {
    clearTimeout(this.#timer);
    this.#moment = null;
    this.ui.notice.hidden = true;
  }

  /** The user is doing something new, so the last trouble is over. @param {Event} event */
  moveOn(event) {
    const { notice, noticeAction } = this.ui;
    const outside = !event.composedPath().includes(notice);
    if (outside && notice.classList.contains("trouble") && noticeAction.hidden) this.dismiss();
  }

  #showBusy() {
    const { ui, state } = this;
    const busy = state.busy ?? (state.slow ? WORKING : null);
    if (ui.busy.hidden === Boolean(busy)) ui.busy.hidden = !busy;
    if (!busy) return;
    if (ui.busyText.textContent !== busy.text) ui.busyText.textContent = busy.text;
    ui.cancel.hidden = !busy.cancellable;
    if (busy.share === null) ui.busyShare.removeAttribute("value");
    else ui.busyShare.setAttribute("value", String(busy.share));
  }
}
