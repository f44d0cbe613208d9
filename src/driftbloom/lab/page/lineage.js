/** The inspector's lines on who the selected organism is, and who its relatives are. */

import { make, onClick } from "./dom.js";

/** @import {Lab} from "./mount.js" */

/** @param {Lab} lab */
export function startLineage({ ui, shell, store, state, actions }) {
  onClick(ui.identify, () => actions.ask("identify"));
  store.watch(["lineage"], () => {
    const { facts = [], parent, replay } = state.lineage ?? {};
    const focused = shell.hasFocusIn(ui.lineage);
    const lines = facts.flatMap(([label, text]) => [make("dt", {}, label), make("dd", {}, text)]);
    if (parent) {
      const link = make("button", { className: "link", onclick: () => actions.ask("parent") }, parent);
      lines.push(make("dt", {}, "Parent"), make("dd", {}, link));
    }
    ui.lineage.hidden = !state.lineage;
    ui.kin.replaceChildren(...lines);
    ui.identify.hidden = !replay;
    ui.identify.textContent = replay ?? "";
    if (focused && !shell.hasFocusIn(ui.context)) ui.site.focus();
  });
}
