/** The list of recent edited worlds, from every tab of this browser. */

import { make, onClick, pngSource } from "./dom.js";

/** @import {Lab} from "./mount.js" */

/** @param {Lab} lab */
async function showRecent({ ui, autosave, actions, rails }) {
  const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
  const buttons = (await autosave.recent()).map(({ tab, used, summary }) => {
    const { title = "", detail = "", picture } = summary ?? {};
    const onclick = async () => {
      ui.recentDialog.close();
      rails.closeDrawers();
      actions.ask("reopen", { autosave: await autosave.database.entries(tab) });
    };
    const name = make("b", {}, title);
    const words = make("span", {}, name, make("small", {}, detail), make("small", {}, when.format(used)));
    return make("button", { onclick }, picture ? make("img", { src: pngSource(picture), alt: "" }) : make("i"), words);
  });
  ui.recentWorlds.replaceChildren(...buttons);
  ui.noRecent.hidden = buttons.length > 0;
  ui.recentDialog.showModal();
}

/** A new tab says where the earlier work is. @param {Lab} lab */
export async function offerRecent(lab) {
  const earlier = (await lab.autosave.recent()).some(({ used }) => used < performance.timeOrigin);
  if (earlier)
    lab.notices.notify("The worlds that you edited are still here.", { action: ["Show them", () => showRecent(lab)] });
}

/** @param {Lab} lab */
export function startRecent(lab) {
  onClick(lab.ui.recent, () => showRecent(lab));
}
