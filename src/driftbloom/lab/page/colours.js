/** The choice of colours and trails, which the session works out, and the banner that shows while it catches up. */

import { make, onClick } from "./dom.js";
import { field } from "./fields.js";

/** @import {Lab} from "./mount.js" */

const TRAILS = [0, 4, 8, 16, 32]; // Steps

/** @param {Lab} lab */
export function startColours({ ui, store, state, actions }) {
  /** @param {string} name @param {string} title @param {string} description */
  function picker(name, title, description) {
    const made = field(name, { type: "string", title, description, enum: [] }, choose);
    return { ...made, select: /** @type {HTMLSelectElement} */ (made.element.querySelector("select")) };
  }
  const by = picker("colour", "Color by", "What an organism's color tells.");
  const trails = picker("trails", "Trails", "Show where each living organism has just been.");

  function choose() {
    return actions.ask("colour", { by: by.select.value || null, trails: Number(trails.select.value) });
  }

  const option = (/** @type {string} */ value, /** @type {string} */ label) => make("option", { value }, label);
  trails.select.append(...TRAILS.map((steps) => option(String(steps), steps ? `${steps} Steps` : "Off")));
  ui.view.prepend(by.element, trails.element);
  store.watch(["system"], () => {
    by.select.replaceChildren(...store.system.colourings.map(([name, title]) => option(name ?? "", title)));
    trails.element.hidden = !store.system.hasTrails;
  });
  store.watch(["system", "colouring"], () => {
    const { colouring } = state;
    // One that is the same as the system's own is listed only as that.
    by.show(store.system.colourings.find(([name]) => name === colouring.by)?.[0] ?? "");
    trails.show(String(colouring.trails));
  });

  onClick(ui.giveUpColours, () => actions.ask("colour"));
  store.watch(["catchingUp", "busy"], () => {
    const hidden = state.catchingUp === null || Boolean(state.busy);
    if (ui.catchingUp.hidden !== hidden) ui.catchingUp.hidden = hidden;
    if (!hidden) ui.caughtUp.setAttribute("value", String(state.catchingUp));
  });
}
