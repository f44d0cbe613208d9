/** "Why do they differ here?": the offer in the inspector, and the causes that the walk back has found. */

import { capitalised, make, onClick } from "./dom.js";
import { withLinks } from "./inspector.js";

/** @import {Lab} from "./mount.js" */

/** @type {Record<string, string>} */
const ASPECTS = { occupied: "whether it is occupied", stream: "its random stream alone" };

/** @param {Lab} lab */
export function startWalk({ ui, shell, store, state, actions, rails }) {
  function showOffer() {
    const name = state.contrast?.differsIn;
    ui.contrast.hidden = !state.contrast;
    ui.whyDiffer.hidden = !name;
    ui.differsIn.textContent = name
      ? `This site differs in ${ASPECTS[name] ?? `its ${name}`}.`
      : "This site is the same in both.";
  }

  function showWalk() {
    const { walk } = state;
    const focused = shell.hasFocusIn(ui.walk);
    ui.walkSummary.textContent = walk?.summary ?? "";
    const items = (walk?.links ?? []).map(({ kind, generation, site, text }, index, links) => {
      const ariaLabel = `Generation ${generation} at (${site.join(", ")})`;
      const onclick = () => actions.seek(generation, site);
      const words = withLinks(text, (other) => actions.seek(generation, other));
      return make(
        "li",
        { className: links[index - 1]?.generation === generation ? "" : "first" },
        make("button", { className: "link", ariaLabel, onclick }, String(generation)),
        make("span", {}, make("b", {}, `${capitalised(kind)}. `), ...words),
      );
    });
    ui.links.replaceChildren(...items);
    ui.walk.hidden = !walk;
    if (walk) {
      rails.enterContext();
      ui.context.scrollTop = ui.links.scrollTop = 0;
      ui.walkTitle.focus();
    } else if (focused) ui.context.focus();
  }

  onClick(ui.whyDiffer, () => actions.ask("why"));
  onClick(ui.closeWalk, () => actions.ask("why", { on: false }));
  store.watch(["contrast"], showOffer);
  store.watch(["walk"], showWalk);
  store.watch(["walk", "playing"], () => ui.walk.toggleAttribute("hidden", !state.walk || state.playing));
}
