/** The switches that change only how the world is drawn. */

import { byId } from "./dom.js";
import { field } from "./fields.js";
import { state, system, update, watch } from "./store.js";

const SWITCHES = /** @type {const} */ ([
  ["colourOff", "Color off", "Show only which sites are occupied."],
  ["arrows", "Arrows", "Show headings once sites are large enough."],
  ["marks", "Lifecycle marks", "Mark the births and deaths of the last Step."],
  ["soften", "Soften flicker", "Blend frames when play would strobe. A paused picture is always exact."],
]);

export function startView() {
  for (const [key, title, description] of SWITCHES) {
    const { element, show } = field(key, { type: "boolean", title, description }, (on) => update({ [key]: on }));
    show(state[key]);
    watch([key], () => show(state[key]));
    if (key === "marks") watch(["system"], () => element.toggleAttribute("hidden", !system().look.marks.length));
    byId("view").append(element);
  }
}
