/** The context rail's static side: what to explore, the legend, and the rules in words. */

import { capitalised, make } from "./dom.js";
import { canvasOf, swatchTile } from "./tiles.js";

/** @import {Lab} from "./mount.js" */
/** @import {Store} from "./store.js" */
/** @import {Mark} from "./types.js" */

const KEY_SIDE = 28;

/** One line of a legend, for marks that have one label. @param {Store} store @param {Mark[]} marks */
export function legendItem(store, ...marks) {
  return make(
    "li",
    { className: marks.length > 1 ? "many" : "" },
    ...marks.map((mark) => keyTo(store, mark)),
    marks[0].label,
  );
}

/** A colour that stands for a single heading shows its arrow. @param {Store} store @param {Mark} mark */
function keyTo({ palette, catalogue: { stage } }, mark) {
  const alike = palette.swatches.filter((swatch) => swatch.colour === mark.colour);
  const heading = new Set(alike.map((swatch) => swatch.heading)).size === 1 ? alike[0].heading : null;
  const look =
    mark.shape === "fill" ? { colour: mark.colour, heading, mark: null } : { colour: stage, heading: null, mark };
  return canvasOf(swatchTile({ alive: true, ...look }, KEY_SIDE, stage));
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

/** @param {Lab} lab */
export function startGuide({ ui, store, state }) {
  const legend = (/** @type {Mark[]} */ marks) => {
    const labels = [...new Set(marks.map(({ label }) => label))];
    const lines = labels.map((label) => legendItem(store, ...marks.filter((mark) => mark.label === label)));
    return make("ul", { className: "legend" }, ...lines);
  };
  let shown = "";

  store.watch(["picture", "preset", "colourOff"], () => {
    const wanted = String([state.picture?.palette, state.preset, state.colourOff]);
    if (!state.picture || wanted === shown) return;
    shown = wanted;
    const { title, look, presets } = store.system;
    const preset = presets.find(({ name }) => name === state.preset);
    /** @type {Mark[]} */
    const colours = state.colourOff
      ? [{ shape: "fill", colour: store.catalogue.plain, label: "Occupied" }]
      : store.palette.legend;
    const hint = make("p", { className: "help" }, "Select any site to learn why it lives, moves or dies.");
    ui.guide.replaceChildren(
      make("div", {}, make("h2", { className: "title" }, title), hint),
      section(
        "What to explore",
        make("p", {}, look.explore),
        glossary(preset ? [[preset.name, preset.description]] : []),
      ),
      section("Legend", legend(colours), legend([...look.marks, ...look.overlays])),
      section("Each Step", glossary(look.phases)),
    );
  });
}
