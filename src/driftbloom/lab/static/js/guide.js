/** The context rail's static side: what to explore, the legend, and the rules in words. */

import { byId, capitalised, make } from "./dom.js";
import { catalogue, state, system, watch } from "./store.js";
import { drawMark, drawSwatch, tile } from "./tiles.js";

/** @import {Mark} from "./types.js" */

const KEY_SIDE = 28;

/** @type {Map<string, string>} */
const keys = new Map();

/** One line of a legend. A colour that stands for a single heading shows its arrow. @param {Mark} mark */
export function legendItem(mark) {
  const id = JSON.stringify([state.system, mark]);
  if (!keys.has(id)) {
    const alike = system().look.swatches.filter((swatch) => swatch.colour === mark.colour);
    const heading = new Set(alike.map((swatch) => swatch.heading)).size === 1 ? alike[0].heading : null;
    const key = tile(KEY_SIDE, (context) =>
      mark.shape === "fill"
        ? drawSwatch(context, { colour: mark.colour, alive: true, heading, mark: null }, KEY_SIDE)
        : drawMark(context, mark, KEY_SIDE),
    );
    keys.set(id, key.toDataURL());
  }
  return make("li", {}, make("img", { src: keys.get(id), alt: "" }), mark.label);
}

/** @param {string} title @param {Node[]} children */
export function section(title, ...children) {
  return make("section", {}, make("h3", {}, title), ...children);
}

/** @param {[string, string][]} entries each a name and a sentence or two */
function glossary(entries) {
  const items = entries.map(([name, text]) => make("li", {}, make("b", {}, `${capitalised(name)}. `), text));
  return make("ol", { className: "glossary" }, ...items);
}

/** @param {Mark[]} marks */
function legend(marks) {
  return make("ul", { className: "legend" }, ...marks.map(legendItem));
}

function show() {
  const { title, look, presets } = system();
  const preset = presets.find(({ name }) => name === state.preset);
  /** @type {Mark[]} */
  const colours = state.colourOff ? [{ shape: "fill", colour: catalogue().plain, label: "Occupied" }] : look.legend;
  const hint = make("p", { className: "help" }, "Select any site to learn why it lives, moves or dies.");
  byId("guide").replaceChildren(
    make("div", {}, make("h2", { className: "title" }, title), hint),
    section(
      "What to explore",
      make("p", {}, look.explore),
      glossary(preset ? [[preset.name, preset.description]] : []),
    ),
    section("Legend", legend(colours), legend([...look.marks, ...look.overlays])),
    section("Each Step", glossary(look.phases)),
  );
}

export function startGuide() {
  watch(["system", "preset", "colourOff"], show);
}
