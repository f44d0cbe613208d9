/** The atlas page. What it shows is in the address, so that Back from a run returns to the same map. */

import { byId, choose, clamp, control, download, make, number, onChoice, onClick } from "../js/dom.js";
import { showDetails, showPairs, showTrouble } from "./details.js";
import { drawGrid, fillSelect, markCurrent, placeOf, withAxis } from "./grid.js";
import { formatFor, GRADIENT, intervalOf, marginOf, shade } from "./numbers.js";
import { answer, Latest, post } from "./server.js";
import { Thumbnails } from "./thumbnails.js";

/** @import {Axis} from "./grid.js" */
/** @import {Cell} from "./numbers.js" */
/**
 * @typedef {{name: string, facts: [string, string][], runs: number, x: string, y: string, outcomes: string[],
 *   axes: Record<string, Axis>, usuallyHeld: string[],
 *   measures: Record<string, {label: string, description: string}>}} Sweep
 * @typedef {{x: Axis, y: Axis, cells: Cell[], done: number, pooled: string[]}} Chart
 */

const POLL_MS = 2500;
const REST_MS = 180; // a pointer on its way to the rail does not rest this long on a cell
const FEWEST_BANDS = 12;
const MOST_BANDS = { heat: 32, pictures: 16 };
const POOLED = "pooled";
const LEAST_CELL = 24; // pixels

/** @type {Sweep} */
let sweep;
/** @type {Chart} */
let chart;
/** @type {HTMLElement[]} */
let cells = [];
const shown = { view: "heat", measure: "mean_density", x: "", y: "", cell: -1 };
/** @type {Record<string, string>} The number of the band that each setting has while it is on neither axis. */
const held = {};
let drawn = { x: "", y: "", held: {}, measure: "", most: 0 };
let resting = 0;

const charting = new Latest(showTrouble);
const picturing = new Latest((words) => words && showTrouble(words));
const saving = new Latest(showTrouble);

function readAddress() {
  const given = Object.fromEntries(new URLSearchParams(location.search));
  const varied = (/** @type {string} */ name) => Object.hasOwn(sweep.axes, name);
  const usable = varied(given.x) && given.x !== given.y && (given.y === "" || varied(given.y));
  Object.assign(shown, usable ? { x: given.x, y: given.y } : { x: sweep.x, y: sweep.y });
  if (given.view === "pictures") shown.view = given.view;
  if (Object.hasOwn(sweep.measures, given.measure)) shown.measure = given.measure;
  if (/^\d+$/.test(given.cell)) shown.cell = Number(given.cell);
  for (const [name, { labels }] of Object.entries(sweep.axes)) {
    const [asked, usual] = [
      given[`at.${name}`],
      sweep.usuallyHeld.includes(name) ? String(labels.length >> 1) : POOLED,
    ];
    held[name] = asked === POOLED || Object.keys(labels).includes(asked) ? asked : usual;
  }
}

function writeAddress() {
  const holds = others().map((name) => [`at.${name}`, held[name]]);
  const pairs = [...Object.entries(shown), ...holds].map((pair) => pair.map(String));
  history.replaceState(null, "", `?${new URLSearchParams(pairs)}`);
  sessionStorage.setItem("atlas", location.search); // for the laboratory's link back
}

function others() {
  return Object.keys(sweep.axes).filter((name) => name !== shown.x && name !== shown.y);
}

function showControls() {
  /** @type {[string, string][]} */
  const axes = Object.entries(sweep.axes).map(([name, { title }]) => [name, title]);
  choose("view", shown.view);
  fillSelect(byId("x"), axes.length ? axes : [["", "Nothing"]], shown.x);
  fillSelect(byId("y"), [...axes.filter(([name]) => shown.y || name !== shown.x), ["", "Nothing"]], shown.y);
  byId("meaning").textContent = sweep.measures[shown.measure].description;
  byId("others").hidden = !others().length;
  byId("held").replaceChildren(...others().map(holder));
}

/** @param {string} name */
function holder(name) {
  const select = make("select");
  /** @type {[string, string][]} */
  const bands = sweep.axes[name].labels.map((label, band) => [String(band), label]);
  fillSelect(select, [...bands, [POOLED, "All, pooled"]], held[name]);
  select.onchange = () => {
    held[name] = select.value;
    load();
  };
  return make("label", { className: "picker" }, sweep.axes[name].title, select);
}

/** @param {Partial<typeof shown>} changes */
function change(changes) {
  Object.assign(shown, changes);
  showControls();
  load();
}

/** Draw the map, and again whenever a sweep that is still running has more rows. */
function load() {
  const room = Math.floor(byId("map").clientWidth / LEAST_CELL);
  const most = clamp(room, FEWEST_BANDS, shown.view === "heat" ? MOST_BANDS.heat : MOST_BANDS.pictures);
  const bands = others().flatMap((name) => (held[name] === POOLED ? [] : [[name, Number(held[name])]]));
  const query = { x: shown.x, y: shown.y, held: Object.fromEntries(bands), measure: shown.measure, most };
  charting.run(async (signal) => {
    for (let done = -1; done < sweep.runs; ) {
      if (done >= 0) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      if (done >= 0 && document.hidden && !signal.aborted) continue;
      /** @type {Chart} */
      const latest = await answer("chart", query, signal);
      if (latest.done === done) continue;
      [chart, drawn, done] = [latest, query, latest.done];
      showTrouble("");
      draw();
    }
  });
}

function draw() {
  const means = chart.cells.map((cell) => cell.mean).filter((mean) => mean !== null);
  const [least, most] = means.length ? [Math.min(...means), Math.max(...means)] : [0, 0];
  const format = formatFor(most || 1);
  const heat = shown.view === "heat";
  const thumbnails = new Thumbnails();
  cells = chart.cells.map((cell, index) => {
    const value = cell.mean === null ? "" : `${format(cell.mean)}; `;
    const ariaLabel = `${placeOf(chart.x, chart.y, index)}: ${value}${intervalOf(cell, format)}`;
    const link = make("a", { className: "cell", ariaLabel });
    if (cell.mean === null) Object.assign(link, { role: "link", ariaDisabled: "true" });
    else {
      link.href = `/atlas/run/${cell.first}`;
      if (heat) Object.assign(link.style, shade(most > least ? (cell.mean - least) / (most - least) : 0));
      if (heat) link.append(make("b", {}, format(cell.mean)), make("small", {}, marginOf(cell, format)));
      else link.append(thumbnails.add({ run: cell.first }));
    }
    return listen(link, index);
  });
  if (!(shown.cell in cells)) shown.cell = leastAgreed();
  byId("map").classList.toggle("square", !heat);
  drawGrid(byId("map"), chart.x, chart.y, cells, shown.cell);
  showCaption(heat);
  byId("scale").hidden = !heat || !means.length;
  byId("least").textContent = format(least);
  byId("most").textContent = format(most);
  select(shown.cell);
  picturing.run((signal) => thumbnails.load(signal));
}

/** The cell to begin with: where runs differ most, there is most to see. */
function leastAgreed() {
  const widths = chart.cells.map(({ runs, low, high }) => (runs ? (high ?? 0) - (low ?? 0) : -1));
  return widths.indexOf(Math.max(...widths));
}

/** @param {boolean} heat */
function showCaption(heat) {
  byId("title").textContent = heat ? sweep.measures[shown.measure].label : "End states";
  const parts = [heat ? "Mean of each cell’s runs, with its 95% interval" : "The first run of each cell"];
  if (heat && chart.pooled.length) parts.push(`pooled over ${chart.pooled.join(", ").toLowerCase()}`);
  if (chart.done < sweep.runs) parts.push(`unfinished: ${number(chart.done)} of ${number(sweep.runs)} runs`);
  byId("subtitle").textContent = parts.join(" · ");
}

/** A finger cannot rest on a cell, so its first tap only chooses. @param {HTMLElement} link @param {number} index */
function listen(link, index) {
  let choosing = false;
  link.onpointerdown = (event) => {
    choosing = event.pointerType === "touch" && shown.cell !== index;
  };
  link.onclick = (event) => {
    if (choosing) event.preventDefault();
    choosing = false;
    if (shown.cell !== index) select(index);
  };
  link.onfocus = () => shown.cell !== index && select(index);
  link.onpointermove = (event) => {
    clearTimeout(resting);
    if (event.pointerType !== "touch" && shown.cell !== index) resting = setTimeout(() => select(index), REST_MS);
  };
  link.onpointerleave = () => clearTimeout(resting);
  return link;
}

/** @param {number} index */
function select(index) {
  clearTimeout(resting);
  shown.cell = index;
  markCurrent(cells, index);
  byId("readout").textContent = cells[index].ariaLabel;
  byId("measured").textContent = sweep.measures[drawn.measure].label.toLowerCase();
  showDetails(placeOf(chart.x, chart.y, index), chart.cells[index], sweep.outcomes, { ...drawn, cell: index });
  writeAddress();
}

async function start() {
  sessionStorage.setItem("atlas", location.search);
  sweep = await answer("sweep", {});
  if (!sweep) {
    byId("title").textContent = "No sweep is open";
    byId("subtitle").textContent = "Start the lab with a sweep’s folder: driftbloom lab DIR";
    return;
  }
  document.title = `${sweep.name} · ${document.title}`;
  readAddress();
  fillSelect(
    byId("measure"),
    Object.entries(sweep.measures).map(([name, { label }]) => [name, label]),
    shown.measure,
  );
  showPairs("facts", sweep.facts);
  byId("ramp").style.background = GRADIENT;
  for (const id of ["controls", "context", "hint", "save-diagram"]) byId(id).hidden = false;
  onChoice("view", (view) => change({ view }));
  control("measure").onchange = () => change({ measure: control("measure").value });
  for (const id of /** @type {const} */ (["x", "y"])) {
    control(id).onchange = () => change({ ...withAxis(shown, id, control(id).value), cell: -1 });
  }
  onClick("save-diagram", () =>
    saving.run(async () => download(`${sweep.name}-${drawn.measure}.png`, await (await post("diagram", drawn)).blob())),
  );
  change({});
}

start().catch((error) => showTrouble(error.message));
