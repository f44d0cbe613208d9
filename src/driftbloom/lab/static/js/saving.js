/** Taking things out: files, pictures, clips and links. */

import { ask } from "./actions.js";
import { byId, control, dialog, download, onClick } from "./dom.js";
import { notify } from "./notices.js";
import { camera } from "./stage.js";
import { state } from "./store.js";

/** @param {string} format @param {number} steps of a clip */
async function save(format, steps = 0) {
  dialog("save-dialog").close();
  const style = { marks: state.marks, arrows: state.arrows && camera.showsArrows, plain: state.colourOff };
  const { result } = await ask("export", { format, steps, ...style });
  if (result) download(result.name, new Blob([result.data]));
}

async function copyLink() {
  const { result } = await ask("share");
  if (!result) return;
  if (result.tooBig) {
    notify(result.tooBig, { trouble: true, action: ["Save the world", () => save("dbw")] });
    return;
  }
  const link = `${location.origin}/#${result.fragment}`;
  try {
    await navigator.clipboard.writeText(link);
    notify(`Copied a link to generation ${result.generation}.`);
  } catch {
    // A page that is not on loopback or HTTPS has no clipboard.
    control("link").value = link;
    dialog("link-dialog").showModal();
    control("link").select();
  }
}

export function startSaving() {
  onClick("copy-link", copyLink);
  for (const button of byId("exports").querySelectorAll("button")) button.onclick = () => save(button.value);
  byId("clip").addEventListener("submit", (event) => {
    event.preventDefault();
    save(control("clip-format").value, control("clip-steps").valueAsNumber);
  });
}
