/** The rail on one cell of the atlas: its mean, its outcomes and its runs. */

import { byId, capitalised, clamp, control, make, number } from "../js/dom.js";
import { formatFor, intervalOf } from "./numbers.js";
import { answer, Latest } from "./server.js";
import { Thumbnails } from "./thumbnails.js";

/** @import {Cell} from "./numbers.js" */
/** @typedef {{run: number, value: number, outcome: string, settings: string}} Run */

const PAGE = 12;

/** @param {string} words */
export function showTrouble(words) {
  byId("trouble").hidden = !words;
  byId("trouble").textContent = words;
}

const loading = new Latest((words) => words && showTrouble(words));

/** @param {string} id of a `dl` @param {[string, string][]} pairs */
export function showPairs(id, pairs) {
  byId(id).replaceChildren(...pairs.flatMap(([term, words]) => [make("dt", {}, term), make("dd", {}, words)]));
}

/** @param {string} place @param {Cell} cell @param {string[]} outcomes @param {object} query that names the cell */
export function showDetails(place, cell, outcomes, query) {
  const [mean, width] = [cell.mean ?? 0, (cell.high ?? 0) - (cell.low ?? 0)];
  const format = formatFor(width > mean * 1e-9 ? clamp(10 * width, mean / 100, mean || 1) : mean); // enough to part the ends
  byId("context").hidden = false;
  byId("place").textContent = place;
  byId("mean").textContent = cell.mean === null ? "–" : format(cell.mean);
  byId("interval").textContent = intervalOf(cell, format);
  const counted = outcomes.map((kind, index) => /** @type {const} */ ([capitalised(kind), cell.outcomes[index]]));
  showPairs(
    "outcomes",
    counted.filter(([, runs]) => runs).map(([kind, runs]) => [kind, `${number(runs)} of ${number(cell.runs)}`]),
  );
  const same = byId("runs").dataset.query === JSON.stringify(query);
  byId("runs").dataset.query = JSON.stringify(query);
  showRuns(cell, query, same ? Number(byId("runs").dataset.start) : 0, format);
}

/** @param {Cell} cell @param {object} query @param {number} start @param {(value: number) => string} format */
function showRuns(cell, query, start, format) {
  const list = byId("runs");
  list.dataset.start = String(start);
  byId("pages").hidden = cell.runs <= PAGE;
  const last = Math.min(start + PAGE, cell.runs);
  byId("runs-title").textContent = cell.runs > PAGE ? `Runs ${number(start + 1)}–${number(last)}` : "Runs";
  for (const [id, to] of Object.entries({ earlier: start - PAGE, later: start + PAGE })) {
    const possible = to >= 0 && to < cell.runs;
    control(id).ariaDisabled = String(!possible);
    control(id).onclick = () => possible && showRuns(cell, query, to, format);
  }
  loading.run(async (signal) => {
    /** @type {{runs: Run[], values: number[]}} */
    const { runs, values } = await answer("cell", { ...query, start, count: PAGE }, signal);
    const thumbnails = new Thumbnails();
    const focused = [...list.querySelectorAll("a")].indexOf(/** @type {any} */ (document.activeElement));
    list.replaceChildren(...runs.map((run) => make("li", {}, card(run, thumbnails, format))));
    list.querySelectorAll("a")[focused]?.focus({ preventScroll: true });
    drawSpread(cell, values, format);
    await thumbnails.load(signal);
  });
}

/** @param {Run} run @param {Thumbnails} thumbnails @param {(value: number) => string} format */
function card({ run, value, outcome, settings }, thumbnails, format) {
  const title = `Open run ${run}: ${format(value)}, ${outcome}; ${settings}`;
  const words = make("span", {}, make("b", {}, format(value)), make("small", {}, `#${run}`));
  return make("a", { href: `/atlas/run/${run}`, title, ariaLabel: title }, thumbnails.add({ run }), words);
}

/** A tick for each run above the interval, which shows what a mean hides: runs of two kinds.
 * @param {Cell} cell @param {number[]} values @param {(value: number) => string} format
 */
function drawSpread({ mean, low, high }, values, format) {
  const all = [...values, low, high].filter((value) => value !== null);
  const [least, most] = [Math.min(...all), Math.max(...all)];
  const at = (/** @type {number} */ value) => (most > least ? 1 + (98 * (value - least)) / (most - least) : 50);
  const ends = most > least ? [least, most] : [];
  byId("spread-ends").replaceChildren(...ends.map((end) => make("span", {}, format(end))));
  byId("spread-runs").setAttribute("d", values.map((value) => `M${at(value)} 2v10`).join(""));
  byId("spread-interval").setAttribute("d", low === null || high === null ? "" : `M${at(low)} 20H${at(high)}`);
  byId("spread-mean").setAttribute("d", mean === null ? "" : `M${at(mean)} 15v10`);
}
