/** The numbers by the canvas: the last Step's counts, the fingerprint, and a chart of recent frames. */

import { capitalised, make, number } from "./dom.js";

/** @import {Lab} from "./mount.js" */
/** @typedef {{generation: number, population: number, births: number, deaths: number}} Sample */

const SAMPLES = 200;
const SHORTEST_SPAN = 20; // generations
const [WIDTH, HEIGHT] = [200, 60]; // the chart's own units

/** @param {Lab} lab */
export function startTelemetry({ ui, store, state }) {
  /** @type {Sample[]} */
  let samples = [];
  let revision = -1;
  /** @type {string | undefined} */
  let side;
  let played = false; // up to the last frame

  function record() {
    const { generation, counts } = state;
    const sum = (/** @type {string[]} */ names) => names.reduce((total, name) => total + counts[name], 0);
    // An edit that also moves in time has gone to another timeline.
    if (revision !== state.revision && generation !== samples.at(-1)?.generation) samples = [];
    // A line across a long seek would show Steps that were never seen.
    if (!played && !state.playing && generation - (samples.at(-1)?.generation ?? 0) > SHORTEST_SPAN) samples = [];
    if (side && side !== state.pair?.side) samples = [];
    side = state.pair?.side;
    revision = state.revision;
    played = state.playing;
    samples = samples.filter((sample) => sample.generation < generation).slice(-SAMPLES);
    samples.push({
      generation,
      population: counts.population,
      births: sum(store.system.births),
      deaths: sum(store.system.deaths),
    });
  }

  function showCounts() {
    const values = ui.counts.querySelectorAll("dd");
    for (const [index, name] of Object.keys(store.system.counts).entries()) {
      values[index].textContent = number(state.counts[name]);
    }
  }

  /** Births and deaths share a scale of their own, in the lower half, or a large population would flatten them. */
  function showChart() {
    const first = samples[0].generation;
    const across = WIDTH / Math.max(SHORTEST_SPAN, state.generation - first);
    const most = Math.max(1, ...samples.map((sample) => sample.population));
    const busiest = Math.max(1, ...samples.map((sample) => Math.max(sample.births, sample.deaths)));
    for (const name of /** @type {const} */ (["population", "births", "deaths"])) {
      const scale = (HEIGHT - 2) / (name === "population" ? most : 2 * busiest);
      const points = samples.map((sample) =>
        [(sample.generation - first) * across, HEIGHT - 1 - sample[name] * scale].map((at) => at.toFixed(1)).join(" "),
      );
      ui[`chart${capitalised(name)}`].setAttribute("d", `M${points.join("L")}`);
    }
    ui.chart.ariaLabel =
      `Chart from generation ${first} to ${state.generation}: ` +
      `population up to ${number(most)}, births and deaths up to ${number(busiest)} in a Step.`;
  }

  function showRemark() {
    const { until, playing, picture, soften, fingerprint } = state;
    const blended = soften && picture?.before ? "blended frames" : "";
    const text = playing ? (until ? `until ${until}` : blended) : (fingerprint ?? "");
    const remark = ui.remark;
    if (remark.textContent === text) return;
    remark.textContent = text;
    remark.title = playing ? "" : "Fingerprint of this state";
  }

  store.watch(["system"], () => {
    samples = [];
    const pairs = Object.values(store.system.counts).map((label) => make("div", {}, make("dt", {}, label), make("dd")));
    ui.counts.replaceChildren(...pairs);
  });
  store.watch(["system", "generation", "counts", "playing", "pair"], record);
  store.watchCalmly(["system", "generation", "counts"], () => {
    showCounts();
    showChart();
  });
  store.watch(["until", "playing", "picture", "soften", "fingerprint"], showRemark);
}
