/** Taking things out: files, pictures, clips and links. */

import { download, onClick } from "./dom.js";
import { readNumber } from "./numbers.js";

/** @import {Lab} from "./mount.js" */

/** @param {Lab} lab */
export function startSaving({ ui, store, state, actions, notices, stage, transport }) {
  /** @param {string} format @param {number} steps of a clip @param {boolean} pair both sides */
  async function save(format, steps = 0, pair = Boolean(state.pair)) {
    ui.saveDialog.close();
    const plain = state.colourOff;
    const style = { marks: state.marks && !plain, arrows: state.arrows && stage.camera.showsArrows && !plain, plain };
    const { result } = await actions.ask("export", { format, steps, pair, ...style });
    if (result) download(result.name, new Blob([result.data]));
  }

  async function copyLink() {
    const { result } = await actions.ask("share", { address: transport.address });
    if (!result) return;
    if (result.tooBig) {
      notices.notify(result.tooBig, { trouble: true, action: ["Save the world", () => save("dbw")] });
      return;
    }
    const { link } = result;
    try {
      await navigator.clipboard.writeText(link);
      notices.notify(`Copied a link to ${state.pair ? "the pair at " : ""}generation ${result.generation}.`);
    } catch {
      // A page that is not on loopback or HTTPS has no clipboard.
      ui.link.value = link;
      ui.linkDialog.showModal();
      ui.link.select();
    }
  }

  onClick(ui.copyLink, copyLink);
  for (const button of ui.exports.querySelectorAll("button")) {
    const ofBoth = button.matches(".of-pair, [value=png]");
    button.onclick = () => save(button.value, 0, ofBoth && Boolean(state.pair));
  }
  store.watch(["pair"], () => {
    ui.savedSide.textContent = `World, scenario, counts and pattern are those of ${state.pair?.side}.`;
  });
  ui.clip.addEventListener("submit", (event) => {
    event.preventDefault();
    const { value, error } = readNumber("The number of Steps", ui.clipSteps.value, true);
    ui.clipSteps.setCustomValidity(error ?? "");
    if (ui.clipSteps.reportValidity()) save(ui.clipFormat.value, value);
  });
  ui.clipSteps.addEventListener("input", () => ui.clipSteps.setCustomValidity(""));
  store.watch(["catalogue"], () => {
    for (const option of ui.clipFormat.querySelectorAll("option")) {
      if (!store.catalogue.formats.includes(option.value)) option.remove();
    }
  });
}
