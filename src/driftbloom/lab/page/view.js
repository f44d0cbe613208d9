/** The switches that change only how the world is drawn. */

import { field } from "./fields.js";

/** @import {Lab} from "./mount.js" */

const SWITCHES = /** @type {const} */ ([
  ["colourOff", "Color off", "Show only which sites are occupied."],
  ["arrows", "Arrows", "Show headings once sites are large enough."],
  ["marks", "Lifecycle marks", "Mark the births and deaths of the last Step."],
  ["soften", "Soften flicker", "Blend frames when play would strobe. A paused picture is always exact."],
]);

/** @param {Lab} lab */
export function startView({ ui, store, state }) {
  for (const [key, title, description] of SWITCHES) {
    const { element, show } = field(key, { type: "boolean", title, description }, (on) => store.update({ [key]: on }));
    show(state[key]);
    store.watch([key], () => show(state[key]));
    if (key === "marks")
      store.watch(["system"], () => element.toggleAttribute("hidden", !store.system.look.marks.length));
    ui.view.append(element);
  }
}
