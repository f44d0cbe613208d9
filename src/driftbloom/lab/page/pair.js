/** Two futures: Fork, the choice of a side, the chart of their difference, and keeping one of them. */

import { capitalised, choose, make, number, onChoice, onClick } from "./dom.js";

/** @import {Lab} from "./mount.js" */

const [WIDTH, HEIGHT] = [200, 60]; // the chart's own units
const SHORTEST_SPAN = 20; // generations

/** @param {number} count */
export function sitesDiffer(count) {
  return count === 1 ? "1 site differs" : `${count ? number(count) : "no"} sites differ`;
}

/** @param {Lab} lab */
export function startPair({ ui, shell, store, state, actions, notices, stage }) {
  /** @type {string | undefined} */
  let side;

  async function fork() {
    if (!(await actions.ask("fork")).error) notices.notify("Forked. Paint on B or change its rules, then play.");
  }

  /** @param {string} kept */
  async function keep(kept) {
    if ((await actions.ask("keepside", { side: kept })).error) return;
    notices.notify(`Kept ${kept}.`, { action: ["Bring back the pair", () => actions.ask("undo")] });
  }

  function showPair() {
    const { pair } = state;
    // The button that was pressed is about to go, and would take the focus with it.
    const focused = pair ? shell.hasFocusIn(ui.fork) : side && shell.hasFocusIn(ui.panes);
    ui.frame.classList.toggle("paired", Boolean(pair));
    for (const part of ui.frame.querySelectorAll(".of-pair")) part.toggleAttribute("hidden", !pair);
    ui.fork.hidden = Boolean(pair);
    if (focused) stage.canvas.focus({ preventScroll: true });
    if (pair && side && side !== pair.side) notices.announce(`Edits and rules now go to ${pair.side}.`);
    side = pair?.side;
    if (!pair) return;
    choose(ui.panes, pair.side);
    choose(ui.ruledSide, pair.side);
    const schemas = { ...store.catalogue.layout, ...store.system.rules };
    for (const [index, note] of [ui.settingsA, ui.settingsB].entries()) {
      const words = Object.entries(pair.settings).map(([name, values]) => `${schemas[name].title} ${values[index]}`);
      note.textContent = note.title = words.join(", ");
    }
  }

  function showDifference() {
    if (!state.difference) return;
    const { differing, occupancy, spread } = state.difference;
    ui.differing.textContent = capitalised(sitesDiffer(differing));
    ui.differingDetail.textContent = `${number(occupancy)} in occupancy, ${number(spread)} across`;
  }

  function showChart() {
    const points = state.growth?.length ? state.growth : [[state.generation, 0]];
    const [first, last] = [points[0][0], points[points.length - 1][0]];
    const most = Math.max(...points.map(([, count]) => count));
    const x = (/** @type {number} */ at) => ((WIDTH * (at - first)) / Math.max(SHORTEST_SPAN, last - first)).toFixed(1);
    const line = points.map(([at, count]) => `${x(at)} ${(HEIGHT - (count * (HEIGHT - 2)) / (most || 1)).toFixed(1)}`);
    ui.growthLine.setAttribute("d", `M${line.join("L")}`);
    ui.growthArea.setAttribute("d", `M0 ${HEIGHT}L${line.join("L")}V${HEIGHT}`);
    ui.growthNow.setAttribute(
      "d",
      state.generation < last && !state.playing ? `M${x(state.generation)} 0V${HEIGHT}` : "",
    );
    ui.growthScale.textContent = `Up to ${number(most)}, generations ${number(first)} to ${number(last)}`;
    ui.growth.ariaLabel = `Chart of the sites that differ. ${ui.growthScale.textContent}.`;
  }

  function showKey() {
    const items = (state.palettes.difference?.legend ?? []).map(({ colour, label }) => {
      const key = make("i");
      key.style.background = colour;
      return make("li", {}, key, label);
    });
    ui.differenceKey.replaceChildren(...items);
  }

  onClick(ui.fork, fork);
  onClick(ui.keepA, () => keep("A"));
  onClick(ui.keepB, () => keep("B"));
  for (const group of [ui.panes, ui.ruledSide]) onChoice(group, (chosen) => actions.chooseSide(chosen));
  store.watch(["pair"], showPair);
  store.watch(["palettes"], showKey);
  store.watchCalmly(["difference"], showDifference);
  store.watch(["growth", "difference"], () => state.pair && !state.playing && showChart());
  store.watch(["growth"], () => state.pair && state.playing && showChart());
}
