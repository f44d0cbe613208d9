/** The laboratory's part of the atlas: "Nearby rules", and the way to the map when a sweep is open. */

import { ask } from "../js/actions.js";
import { byId, control, dialog, download, make, onClick } from "../js/dom.js";
import { state } from "../js/store.js";
import { drawGrid, fillSelect, placeOf, withAxis } from "./grid.js";
import { answer, Latest } from "./server.js";
import { Thumbnails } from "./thumbnails.js";

/** @import {Axis} from "./grid.js" */
/**
 * @typedef {{x: Axis & {name: string}, y: Axis & {name: string}, choices: [string, string][], present: number,
 *   cells: ({settings: object, link: string} | null)[], note: string, sweep: string}} Nearby
 */

/** @type {Record<string, {x: string, y: string}>} By system. The server chooses at first. */
const axes = {};

const loading = new Latest((words) => {
  if (words) byId("nearby-note").textContent = words;
});

function load() {
  const { system, settings } = state;
  const steps = Number(control("nearby-steps").value);
  loading.run(async (signal) => {
    /** @type {Nearby} */
    const nearby = await answer("nearby", { system, settings, steps, ...axes[system] }, signal);
    const { x, y } = nearby;
    axes[system] = { x: x.name, y: y.name };
    fillSelect(byId("nearby-x"), nearby.choices, x.name);
    fillSelect(byId("nearby-y"), nearby.choices, y.name);
    byId("nearby-note").textContent = nearby.note;
    byId("nearby-sweep").onclick = () => download("sweep.toml", new Blob([nearby.sweep]));
    const thumbnails = new Thumbnails();
    const cells = nearby.cells.map((cell, index) => {
      const button = make("button", { className: "cell", ariaLabel: placeOf(x, y, index) });
      if (index === nearby.present) button.ariaCurrent = "true";
      if (!cell) button.ariaDisabled = "true";
      else {
        button.append(thumbnails.add({ system, settings: cell.settings, steps }));
        button.onclick = () => hop(cell.link);
      }
      return button;
    });
    drawGrid(byId("nearby-map"), x, y, cells, nearby.present);
    await thumbnails.load(signal);
  });
}

/** @param {string} text a link */
async function hop(text) {
  const { playing } = state;
  dialog("nearby-dialog").close();
  const { error } = await ask("link", { text });
  if (playing && !error) ask("play");
}

export async function startNearby() {
  const lastMap = sessionStorage.getItem("atlas");
  const firstVisit = !location.hash && lastMap === null;
  onClick("nearby", () => {
    byId("nearby-map").replaceChildren();
    dialog("nearby-dialog").showModal();
    load();
  });
  dialog("nearby-dialog").addEventListener("close", () => dialog("nearby-dialog").open || loading.stop());
  control("nearby-steps").onchange = load;
  for (const axis of /** @type {const} */ (["x", "y"])) {
    control(`nearby-${axis}`).onchange = () => {
      axes[state.system] = withAxis(axes[state.system], axis, control(`nearby-${axis}`).value);
      load();
    };
  }
  if (!(await answer("sweep", {}).catch(() => null))) return;
  byId("to-atlas").hidden = false;
  byId("to-atlas").setAttribute("href", `/atlas/${lastMap ?? ""}`);
  sessionStorage.setItem("atlas", lastMap ?? "");
  if (firstVisit) location.replace("/atlas/");
}
