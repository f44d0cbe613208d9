/** The rail on one cell of the atlas: its mean, its outcomes and its runs. */

import { capitalised, clamp, make, number } from "../dom.js";
import { Latest } from "../latest.js";
import { Thumbnails } from "../thumbnails.js";
import { formatFor, intervalOf } from "./scales.js";

/** @import {Connection} from "../connection.js" */
/** @import {Shell} from "../shell.js" */
/** @import {Cell} from "./scales.js" */
/** @typedef {{run: number, value: number | null, outcome: string, settings: string}} Run */
/** @typedef {{sweep: string, cell: number}} Query It also has the map's own fields. */

const PAGE = 12;

/** @param {HTMLElement} list a `dl` @param {[string, string][]} pairs */
export function showPairs(list, pairs) {
  list.replaceChildren(...pairs.flatMap(([term, words]) => [make("dt", {}, term), make("dd", {}, words)]));
}

/** Where a run opens in the laboratory. @param {string} sweep its id @param {number | null} run */
export function addressOf(sweep, run) {
  return `run/${run}?sweep=${encodeURIComponent(sweep)}`;
}

/** Returns the function that shows a cell. @param {Shell} shell @param {Connection} connection @param {(words: string) => void} showTrouble */
export function startDetails({ ui, shadow }, connection, showTrouble) {
  const loading = new Latest((words) => words && connection.isOpen && showTrouble(words));
  const thumbnails = new Thumbnails(connection, "thumbnail");

  /** @param {string} place @param {Cell} cell @param {string[]} outcomes @param {Query} query that names the cell */
  function show(place, cell, outcomes, query) {
    const [mean, width] = [cell.mean ?? 0, (cell.high ?? 0) - (cell.low ?? 0)];
    const format = formatFor(width > mean * 1e-9 ? clamp(10 * width, mean / 100, mean || 1) : mean); // enough to part the ends
    ui.context.hidden = false;
    ui.place.textContent = place;
    ui.mean.textContent = cell.mean === null ? "–" : format(cell.mean);
    ui.interval.textContent = intervalOf(cell, format);
    const counted = outcomes.map((kind, index) => /** @type {const} */ ([capitalised(kind), cell.outcomes[index]]));
    showPairs(
      ui.outcomes,
      counted.filter(([, runs]) => runs).map(([kind, runs]) => [kind, `${number(runs)} of ${number(cell.runs)}`]),
    );
    const same = ui.runs.dataset.query === JSON.stringify(query);
    ui.runs.dataset.query = JSON.stringify(query);
    showRuns(cell, query, same ? Number(ui.runs.dataset.start) : 0, format);
  }

  /** @param {Cell} cell @param {Query} query @param {number} start @param {(value: number) => string} format */
  function showRuns(cell, query, start, format) {
    const list = ui.runs;
    list.dataset.start = String(start);
    ui.pages.hidden = cell.runs <= PAGE;
    const last = Math.min(start + PAGE, cell.runs);
    ui.runsTitle.textContent = cell.runs > PAGE ? `Runs ${number(start + 1)}–${number(last)}` : "Runs";
    for (const [id, to] of Object.entries({ earlier: start - PAGE, later: start + PAGE })) {
      const possible = to >= 0 && to < cell.runs;
      ui[id].ariaDisabled = String(!possible);
      ui[id].onclick = () => possible && showRuns(cell, query, to, format);
    }
    loading.run(async (signal) => {
      /** @type {{runs: Run[], values: number[]}} */
      const { runs, values } = await connection.query("cell", { ...query, start, count: PAGE }, signal);
      const focused = [...list.querySelectorAll("a")].indexOf(/** @type {any} */ (shadow.activeElement));
      list.replaceChildren(...runs.map((run) => make("li", {}, card(query.sweep, run, format))));
      list.querySelectorAll("a")[focused]?.focus({ preventScroll: true });
      drawSpread(cell, values, format);
      await thumbnails.load(signal);
    });
  }

  /** @param {string} sweep @param {Run} run @param {(value: number) => string} format */
  function card(sweep, { run, value, outcome, settings }, format) {
    const shown = value === null ? "–" : format(value);
    const title = `Open run ${run}: ${shown}, ${outcome}; ${settings}`;
    const words = make("span", {}, make("small", {}, `#${run}`), " ", make("b", {}, shown));
    return make(
      "a",
      { href: addressOf(sweep, run), title, ariaLabel: title },
      thumbnails.add({ sweep, number: run }),
      words,
    );
  }

  /** A tick for each run above the interval, which shows what a mean hides: runs of two kinds.
   * @param {Cell} cell @param {number[]} values @param {(value: number) => string} format
   */
  function drawSpread({ mean, low, high }, values, format) {
    const all = [...values, low, high].filter((value) => value !== null);
    const [least, most] = [Math.min(...all), Math.max(...all)];
    const at = (/** @type {number} */ value) => (most > least ? 1 + (98 * (value - least)) / (most - least) : 50);
    const ends = most > least ? [least, most] : [];
    ui.spreadEnds.replaceChildren(...ends.map((end) => make("span", {}, format(end))));
    ui.spreadRuns.setAttribute("d", values.map((value) => `M${at(value)} 2v10`).join(""));
    ui.spreadInterval.setAttribute("d", low === null || high === null ? "" : `M${at(low)} 20H${at(high)}`);
    ui.spreadMean.setAttribute("d", mean === null ? "" : `M${at(mean)} 15v10`);
  }

  return show;
}
