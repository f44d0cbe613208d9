/** Opening and closing the rails, which are drawers on a narrow screen, and the dialogs. */

import { byId, dialog, onClick } from "./dom.js";

const RAILS = ["controls", "context"];
const narrow = matchMedia("(max-width: 900px)"); // as in phone.css

/** @param {string} id @param {boolean} open */
function setOpen(id, open) {
  if (!open && byId(id).contains(document.activeElement)) byId(`toggle-${id}`).focus();
  byId(id).hidden = !open;
  byId(`toggle-${id}`).ariaExpanded = String(open);
}

/** @param {string} id */
function toggle(id) {
  const open = Boolean(byId(id).hidden);
  closeDrawers();
  setOpen(id, open);
  if (open && narrow.matches) (byId(id).querySelector("input") ?? byId(id)).focus();
}

/** By Tab alone, the whole control rail lies between the canvas and the evidence. */
export function enterContext() {
  closeDrawers();
  setOpen("context", true);
  byId("context").focus();
}

/** Returns whether one was open. */
export function closeDrawers() {
  const open = narrow.matches ? RAILS.filter((id) => !byId(id).hidden) : [];
  for (const id of open) setOpen(id, false);
  return open.length > 0;
}

export function startRails() {
  const arrange = () => {
    for (const id of RAILS) setOpen(id, !narrow.matches);
  };
  arrange();
  narrow.addEventListener("change", arrange);
  for (const id of RAILS) onClick(`toggle-${id}`, () => toggle(id));
  onClick("why", enterContext);
  document.querySelector("main")?.addEventListener("pointerdown", () => narrow.matches && setOpen("controls", false));

  for (const button of document.querySelectorAll("[data-opens]")) {
    button.addEventListener("click", () => dialog(button.getAttribute("data-opens") ?? "").showModal());
  }
  for (const element of document.querySelectorAll("dialog")) element.setAttribute("closedby", "any");
}
