/** "What is this?": the object that the selected organism is part of. */

import { onClick, pngSource } from "./dom.js";

/** @import {Lab} from "./mount.js" */

/** @param {Lab} lab */
export function startNaming({ ui, store, actions, shelf, notices }) {
  onClick(ui.whatIsThis, async () => {
    const { result } = await actions.ask("whatisthis");
    if (!result) return;
    ui.thingWords.textContent = result.words;
    ui.thingCode.textContent = result.code ?? "";
    ui.thingPicture.src = pngSource(result.stamp.picture);
    ui.keepThing.onclick = () => shelf.keep(result.stamp, result.name);
    ui.thing.hidden = false;
    ui.thing.scrollIntoView({ block: "nearest" });
    notices.announce(result.words);
  });
  store.watch(["explanation"], () => {
    ui.thing.hidden = true;
  });
}
