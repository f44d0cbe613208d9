/** What the page tells the user: a passing notice, a lost connection, and work in progress. */

import { cancel } from "./connection.js";
import { byId, onClick } from "./dom.js";
import { state, watch } from "./store.js";

const NOTICE_MS = 5000;

let timer = 0;

/**
 * Trouble stays until the user moves on, and an offer of an action until it is dismissed or the world next changes.
 * @param {string} text
 * @param {{trouble?: boolean, action?: [string, () => unknown]}} options
 */
export function notify(text, { trouble = false, action } = {}) {
  clearTimeout(timer);
  byId("notice").hidden = false;
  byId("notice").classList.toggle("trouble", trouble);
  byId("notice-text").textContent = text;
  const button = byId("notice-action");
  button.hidden = !action;
  button.textContent = action?.[0] ?? "";
  button.onclick = () => {
    dismiss();
    action?.[1]();
  };
  if (!trouble && !action) timer = setTimeout(dismiss, NOTICE_MS);
}

/** Tell only screen readers. @param {string} text */
export function announce(text) {
  if (byId("announcer").textContent !== text) byId("announcer").textContent = text;
}

export function dismiss() {
  byId("notice").hidden = true;
}

/** The user is doing something new, so the last trouble is over. @param {Event} event */
export function moveOn({ target }) {
  const outside = !(target instanceof Node && byId("notice").contains(target));
  if (outside && byId("notice").classList.contains("trouble") && byId("notice-action").hidden) dismiss();
}

function showBusy() {
  const { busy } = state;
  byId("busy").hidden = !busy;
  if (!busy) return;
  if (byId("busy-text").textContent !== busy.text) byId("busy-text").textContent = busy.text;
  byId("cancel").hidden = !busy.cancellable;
  if (busy.share === null) byId("busy-share").removeAttribute("value");
  else byId("busy-share").setAttribute("value", String(busy.share));
}

export function startNotices() {
  onClick("dismiss", dismiss);
  onClick("cancel", cancel);
  for (const type of ["pointerdown", "change", "drop", "paste"]) addEventListener(type, moveOn, { capture: true });
  watch(["revision"], dismiss);
  watch(["notice"], () => state.notice && notify(state.notice));
  watch(["busy"], showBusy);
  watch(["offline"], () => {
    byId("offline").hidden = !state.offline;
    if (byId("offline").textContent !== state.offline) byId("offline").textContent = state.offline;
  });
}
