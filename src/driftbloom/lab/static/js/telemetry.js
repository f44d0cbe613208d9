/** The numbers by the canvas: the last Step's counts, the fingerprint, and a chart of recent frames. */

import { byId, make, number } from "./dom.js";
import { state, system, watch } from "./store.js";

/** @import {Key} from "./store.js" */
/** @typedef {{generation: number, population: number, births: number, deaths: number}} Sample */

const CALM_MS = 100;
const SAMPLES = 200;
const SHORTEST_SPAN = 20; // generations
const [WIDTH, HEIGHT] = [200, 60]; // the chart's own units

/** @type {Sample[]} */
let samples = [];
let revision = -1;
let played = false; // up to the last frame

/**
 * React at once when paused, and in play only as often as numbers can be read, which also spares the browser.
 * @param {Key[]} keys @param {() => void} react
 */
export function watchCalmly(keys, react) {
  let lastTick = 0;
  watch([...keys, "playing"], () => {
    const tick = Math.floor(performance.now() / CALM_MS);
    if (!state.playing || tick !== lastTick) react();
    lastTick = tick;
  });
}

function record() {
  const { generation, counts } = state;
  const sum = (/** @type {string[]} */ names) => names.reduce((total, name) => total + counts[name], 0);
  // An edit that also moves in time has gone to another timeline.
  if (revision !== state.revision && generation !== samples.at(-1)?.generation) samples = [];
  // A line across a long seek would show Steps that were never seen.
  if (!played && !state.playing && generation - (samples.at(-1)?.generation ?? 0) > SHORTEST_SPAN) samples = [];
  revision = state.revision;
  played = state.playing;
  samples = samples.filter((sample) => sample.generation < generation).slice(-SAMPLES);
  samples.push({
    generation,
    population: counts.population,
    births: sum(system().births),
    deaths: sum(system().deaths),
  });
}

function showCounts() {
  const values = byId("counts").querySelectorAll("dd");
  for (const [index, name] of Object.keys(system().counts).entries()) {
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
    byId(`chart-${name}`).setAttribute("d", `M${points.join("L")}`);
  }
  byId("chart").ariaLabel =
    `Chart from generation ${first} to ${state.generation}: ` +
    `population up to ${number(most)}, births and deaths up to ${number(busiest)} in a Step.`;
}

function showRemark() {
  const { until, playing, picture, soften, fingerprint } = state;
  const blended = soften && picture?.before ? "blended frames" : "";
  const text = playing ? (until ? `until ${until}` : blended) : (fingerprint ?? "");
  const remark = byId("remark");
  if (remark.textContent === text) return;
  remark.textContent = text;
  remark.title = playing ? "" : "Fingerprint of this state";
}

export function startTelemetry() {
  watch(["system"], () => {
    samples = [];
    const pairs = Object.values(system().counts).map((label) => make("div", {}, make("dt", {}, label), make("dd")));
    byId("counts").replaceChildren(...pairs);
  });
  watch(["system", "generation", "counts", "playing"], record);
  watchCalmly(["system", "generation", "counts"], () => {
    showCounts();
    showChart();
  });
  watch(["until", "playing", "picture", "soften", "fingerprint"], showRemark);
}
