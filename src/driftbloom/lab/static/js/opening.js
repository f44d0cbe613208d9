/** Bringing things in: files by Open, drop or paste, and links by the address bar or paste. */

import { ask } from "./actions.js";
import { byId, control, onClick } from "./dom.js";
import { abandoned } from "./keepsake.js";
import { isTyping } from "./keys.js";
import { notify } from "./notices.js";
import { catalogue, state } from "./store.js";

/** @param {File} file */
async function openFile(file) {
  const megabytes = catalogue().largestFile / 2 ** 20;
  if (file.size > catalogue().largestFile) {
    notify(`${file.name} is larger than the ${megabytes} MB that the page opens.`, { trouble: true });
    return;
  }
  const buffer = await file.arrayBuffer().catch(() => notify(`${file.name} cannot be read.`, { trouble: true }));
  if (buffer) await openBytes(file.name, new Uint8Array(buffer));
}

/** @param {string} name @param {Uint8Array} data @param {boolean} enlarge the world to hold a pattern */
async function openBytes(name, data, enlarge = false) {
  const { result } = await ask("open", { name, data, enlarge });
  if (result?.tooSmall) {
    notify(result.tooSmall, { trouble: true, action: ["Enlarge and clear", () => openBytes(name, data, true)] });
  }
}

/** @param {DataTransfer | null} transfer */
function receive(transfer) {
  const text = transfer?.getData("text/plain") ?? "";
  if (transfer?.files.length) openFile(transfer.files[0]);
  else if (text.trim()) openBytes("The pasted text", new TextEncoder().encode(text));
}

/** The fragment goes once it has been read, or a reload would open it again over later edits. */
export async function openFragment() {
  const text = location.hash;
  if (!text) return;
  await ask("link", { text });
  if (location.hash === text && !state.offline) history.replaceState(null, "", location.pathname + location.search);
}

/** A new tab offers the world of the last one, if that has been closed with work in it. */
export async function offerLastWorld() {
  const kept = await abandoned();
  if (kept) notify("Your last world is still here.", { action: ["Reopen it", () => ask("reopen", { kept })] });
}

export function startOpening() {
  const picker = control("file");
  onClick("open", () => picker.click());
  picker.addEventListener("change", () => {
    if (picker.files?.length) openFile(picker.files[0]);
    picker.value = "";
  });
  addEventListener("hashchange", openFragment);
  addEventListener("paste", (event) => isTyping(event.target) || receive(event.clipboardData));
  addEventListener("dragover", (event) => {
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    event.preventDefault();
    document.body.classList.remove("dropping");
    receive(event.dataTransfer);
  });
  byId("controls").addEventListener("dragstart", (event) => event.preventDefault());
}
