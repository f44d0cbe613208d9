/** The header's tools: inspect, paint, erase or select, the brush, undo and redo. */

import { isBrush } from "./actions.js";
import { choose, make, onChoice, onClick } from "./dom.js";

/** @import {Lab} from "./mount.js" */

/** @param {Lab} lab */
export function startTools({ ui, store, state, actions }) {
  const [size, heading] = [ui.brushSize, ui.brushHeading];
  onChoice(ui.tool, (tool) => store.update({ tool }));
  size.addEventListener("input", () => store.update({ brush: size.valueAsNumber }));
  heading.addEventListener("change", () => store.update({ heading: heading.value ? Number(heading.value) : null }));
  for (const name of ["undo", "redo"]) onClick(ui[name], () => actions.ask(name));
  store.watch(["catalogue"], () => {
    const options = store.catalogue.headings.map((name, index) => make("option", { value: String(index) }, name));
    if (heading.childElementCount === 1) heading.append(...options);
  });
  store.watch(["tool", "brush", "system"], () => {
    choose(ui.tool, state.tool);
    ui.brush.hidden = !isBrush(state.tool);
    ui.brushAim.hidden = state.tool !== "paint" || !state.catalogue || !store.system?.hasHeadings;
    ui.brushWidth.textContent = String(state.brush);
  });
  // Not `disabled`, which would drop the keyboard's focus at the last undo.
  store.watch(["canUndo", "canRedo"], () => {
    ui.undo.ariaDisabled = String(!state.canUndo);
    ui.redo.ariaDisabled = String(!state.canRedo);
  });
}
