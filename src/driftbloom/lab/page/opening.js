/** Bringing things in: files by Open, drop or paste, and links by the address bar or paste. */

import { onClick, originOf } from "./dom.js";
import { isTyping } from "./keys.js";
import { recalled } from "./storage.js";

/** @import {Lab} from "./mount.js" */

const MIDDLE_BUTTON = 1;
const MIDDLE_PASTE_MS = 500;

/** The fragment goes once it has been read, or a reload would open it again over later edits. @param {Lab} lab */
export async function openFragment({ actions, connection, options }) {
  const text = location.hash;
  if (!text) return;
  await actions.ask("link", { text });
  if (location.hash !== text || !connection.isOpen || options.embed) return;
  history.replaceState(null, "", location.pathname + location.search);
}

/** @param {Lab} lab @param {string} name @param {Uint8Array} data @param {boolean} enlarge the world to hold a pattern */
export async function openBytes(lab, name, data, enlarge = false) {
  const { result } = await lab.actions.ask("open", { name, data, enlarge });
  if (result?.tooSmall) {
    lab.notices.notify(result.tooSmall, {
      trouble: true,
      action: ["Enlarge and clear", () => openBytes(lab, name, data, true)],
    });
  }
}

/** @param {Lab} lab */
export function startOpening(lab) {
  const { ui, store, state, notices, events, signal } = lab;
  let middleClicked = -Infinity;

  /** @param {File} file */
  async function openFile(file) {
    const refuse = (/** @type {string} */ why) => notices.notify(`${file.name} ${why}.`, { trouble: true });
    const largest = state.catalogue?.largestFile ?? Infinity;
    if (file.size > largest) return refuse(`is larger than the ${largest / 2 ** 20} MB that the page opens`);
    const buffer = await file.arrayBuffer().catch(() => refuse("cannot be read"));
    if (buffer) await openBytes(lab, file.name, new Uint8Array(buffer));
  }

  /** @param {DataTransfer | null} transfer */
  function receive(transfer) {
    const text = transfer?.getData("text/plain") ?? "";
    if (transfer?.files.length) openFile(transfer.files[0]);
    else if (text.trim()) openBytes(lab, "The pasted text", new TextEncoder().encode(text));
  }

  /** @param {DragEvent} event */
  function drag(event) {
    event.preventDefault();
    event.stopPropagation();
    ui.frame.classList.toggle("dropping", event.type === "dragover");
    if (event.type === "drop") receive(event.dataTransfer);
  }

  /** @param {ClipboardEvent} event */
  function paste(event) {
    // On Linux the middle button, which pans, also pastes whatever text is selected anywhere.
    if (!isTyping(originOf(event)) && event.timeStamp - middleClicked > MIDDLE_PASTE_MS) receive(event.clipboardData);
  }

  /** @param {PointerEvent} event */
  function noteButton({ button, timeStamp }) {
    middleClicked = button === MIDDLE_BUTTON ? timeStamp : -Infinity;
  }

  onClick(ui.open, () => ui.file.click());
  ui.file.addEventListener("change", () => {
    if (ui.file.files?.length) openFile(ui.file.files[0]);
    ui.file.value = "";
  });
  if (lab.options.wholePage) addEventListener("hashchange", () => openFragment(lab), { signal });
  events.addEventListener("paste", paste, { signal });
  for (const type of /** @type {const} */ (["pointerdown", "pointerup"]))
    events.addEventListener(type, noteButton, { signal });
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"]))
    events.addEventListener(type, drag, { signal });
  ui.controls.addEventListener("dragstart", (event) => event.preventDefault());
  store.watch(["catalogue"], () => {
    ui.toAtlas.hidden = !store.catalogue.hasAtlas;
    ui.toAtlas.setAttribute("href", `atlas/${recalled("atlas") ?? ""}`);
  });
}
