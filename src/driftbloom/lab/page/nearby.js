/** "Nearby rules": a map of what the settings around the present ones do. */

import { download, make, onClick } from "./dom.js";
import { drawGrid, fillSelect, placeOf, withAxis } from "./grid.js";
import { Latest } from "./latest.js";
import { Thumbnails } from "./thumbnails.js";

/** @import {Lab} from "./mount.js" */
/** @import {Axis} from "./grid.js" */
/**
 * @typedef {{x: Axis & {name: string}, y: Axis & {name: string}, choices: [string, string][], present: number,
 *   cells: ({settings: object, link: string} | null)[], note: string, sweep: string}} Nearby
 */

/** @param {Lab} lab */
export function startNearby({ ui, state, connection, actions, rails }) {
  const thumbnails = new Thumbnails(connection, "preview");
  /** @type {Record<string, {x: string, y: string}>} By system. The session chooses at first. */
  const axes = {};

  const loading = new Latest((words) => {
    if (words) ui.nearbyNote.textContent = words;
  });

  function load() {
    const { system, settings, startPattern: pattern } = state;
    const steps = Number(ui.nearbySteps.value);
    loading.run(async (signal) => {
      /** @type {Nearby} */
      const nearby = await connection.query("nearby", { system, settings, pattern, steps, ...axes[system] }, signal);
      const { x, y } = nearby;
      axes[system] = { x: x.name, y: y.name };
      fillSelect(ui.nearbyX, nearby.choices, x.name);
      fillSelect(ui.nearbyY, nearby.choices, y.name);
      ui.nearbyNote.textContent = nearby.note;
      ui.nearbySweep.onclick = () => download("sweep.toml", new Blob([nearby.sweep]));
      const cells = nearby.cells.map((cell, index) => {
        const button = make("button", { className: "cell", ariaLabel: placeOf(x, y, index) });
        if (index === nearby.present) button.ariaCurrent = "true";
        if (!cell) button.ariaDisabled = "true";
        else {
          button.append(thumbnails.add({ system, settings: cell.settings, pattern, steps }));
          button.onclick = () => hop(cell.link);
        }
        return button;
      });
      drawGrid(ui.nearbyMap, x, y, cells, nearby.present);
      await thumbnails.load(signal);
    });
  }

  /** It stays paused, on the moment that was pictured. @param {string} text a link */
  function hop(text) {
    ui.nearbyDialog.close();
    rails.closeDrawers();
    actions.ask("link", { text });
  }

  onClick(ui.nearby, () => {
    ui.nearbyMap.replaceChildren();
    ui.nearbyDialog.showModal();
    load();
  });
  ui.nearbyDialog.addEventListener("close", () => ui.nearbyDialog.open || loading.stop());
  ui.nearbySteps.onchange = load;
  for (const [axis, select] of /** @type {const} */ ([
    ["x", ui.nearbyX],
    ["y", ui.nearbyY],
  ])) {
    select.onchange = () => {
      axes[state.system] = withAxis(axes[state.system], axis, select.value);
      load();
    };
  }
}
