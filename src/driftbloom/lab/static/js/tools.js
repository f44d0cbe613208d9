/** The header's tools: inspect, paint or erase, the brush, undo and redo. */

import { redo, undo } from "./actions.js";
import { byId, choose, control, make, onChoice, onClick } from "./dom.js";
import { catalogue, state, update, watch } from "./store.js";

export function startTools() {
  const [size, heading] = [control("brush-size"), control("brush-heading")];
  onChoice("tool", (tool) => update({ tool }));
  size.addEventListener("input", () => update({ brush: size.valueAsNumber }));
  heading.addEventListener("change", () => update({ heading: heading.value ? Number(heading.value) : null }));
  onClick("undo", undo);
  onClick("redo", redo);
  watch(["catalogue"], () => {
    const options = catalogue().headings.map((name, index) => make("option", { value: String(index) }, name));
    if (heading.childElementCount === 1) heading.append(...options);
  });
  watch(["tool", "brush"], () => {
    choose("tool", state.tool);
    byId("brush").hidden = state.tool === "inspect";
    byId("brush-aim").hidden = state.tool !== "paint";
    byId("brush-width").textContent = String(state.brush);
  });
  // Not `disabled`, which would drop the keyboard's focus at the last undo.
  watch(["canUndo", "canRedo"], () => {
    byId("undo").ariaDisabled = String(!state.canUndo);
    byId("redo").ariaDisabled = String(!state.canRedo);
  });
}
