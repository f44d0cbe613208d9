/** The atlas page. What it shows is in the address, so that Back from a run returns to the same map. */

import { Connection } from "../connection.js";
import { choose, clamp, download, make, number, onChoice, onClick, randomName } from "../dom.js";
import { drawGrid, fillSelect, markCurrent, placeOf, withAxis } from "../grid.js";
import { Latest } from "../latest.js";
import { Shell } from "../shell.js";
import { remember } from "../storage.js";
import { Thumbnails } from "../thumbnails.js";
import { addressOf, showPairs, startDetails } from "./details.js";
import { formatFor, GRADIENT, intervalOf, marginOf, shade } from "./scales.js";

/** @import {Transport} from "../connection.js" */
/** @import {Axis} from "../grid.js" */
/** @import {Cell} from "./scales.js" */
/**
 * @typedef {{id: string, name: string, facts: [string, string][], runs: number, x: string, y: string, outcomes: string[],
 *   axes: Record<string, Axis>, usuallyHeld: string[],
 *   measures: Record<string, {label: string, description: string}>}} Sweep
 * @typedef {{x: Axis, y: Axis, cells: Cell[], done: number, pooled: string[]}} Chart
 */

const POLL_MS = 2500;
const REST_MS = 180; // a pointer on its way to the rail does not rest this long on a cell
const FEWEST_BANDS = 12;
const MOST_BANDS = 32;
const USUAL_MEASURE = "mean_density";
const POOLED = "pooled";
const LEAST_CELL = 24; // pixels

/** @param {HTMLElement} root it is filled, so it needs a height @param {Transport} transport */
export async function mountAtlas(root, transport) {
  const shell = await Shell.open(root, transport, "atlas/atlas.html", ["base", "layout", "grid", "atlas"]);
  const { ui } = shell;
  const needSweep = [ui.controls, ui.context, ui.hint, ui.saveDiagram, ui.map];
  const connection = new Connection(transport, shell.signal);
  const thumbnails = new Thumbnails(connection, "thumbnail");
  const showDetails = startDetails(shell, connection, showTrouble);
  /** @type {Sweep} */
  let sweep;
  /** @type {Chart} */
  let chart;
  /** @type {HTMLElement[]} */
  let cells = [];
  const shown = { view: "heat", measure: USUAL_MEASURE, x: "", y: "", cell: -1 };
  /** @type {Record<string, string>} The number of the band that each setting has while it is on neither axis. */
  const held = {};
  let drawn = { sweep: "", x: "", y: "", held: {}, measure: "", most: 0 };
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
    remember("atlas", location.search); // for the laboratory's link back
  }

  function others() {
    return Object.keys(sweep.axes).filter((name) => name !== shown.x && name !== shown.y);
  }

  function showControls() {
    /** @type {[string, string][]} */
    const axes = Object.entries(sweep.axes).map(([name, { title }]) => [name, title]);
    choose(ui.view, shown.view);
    fillSelect(ui.x, axes.length ? axes : [["", "Nothing"]], shown.x);
    fillSelect(ui.y, [...axes.filter(([name]) => shown.y || name !== shown.x), ["", "Nothing"]], shown.y);
    ui.meaning.textContent = sweep.measures[shown.measure].description;
    ui.others.hidden = !others().length;
    ui.held.replaceChildren(...others().map(holder));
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

  /** Draw the map, and again whenever the folder has other rows. */
  function load() {
    // Both views have the same cells, so that the chosen one stays where it is.
    const most = clamp(Math.floor(ui.map.clientWidth / LEAST_CELL), FEWEST_BANDS, MOST_BANDS);
    const bands = others().flatMap((name) => (held[name] === POOLED ? [] : [[name, Number(held[name])]]));
    const query = {
      sweep: sweep.id,
      x: shown.x,
      y: shown.y,
      held: Object.fromEntries(bands),
      measure: shown.measure,
      most,
    };
    charting.run(async (signal) => {
      for (let last = ""; ; await pause(signal)) {
        /** @type {Chart | null} */
        const latest = await connection.query("map", query, signal);
        if (!latest) return open();
        if (JSON.stringify(latest) === last) continue;
        [chart, drawn, last] = [latest, query, JSON.stringify(latest)];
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
    cells = chart.cells.map((cell, index) => {
      const value = cell.mean === null ? "" : `${format(cell.mean)} ${marginOf(cell, format)}; `;
      const ariaLabel = `${placeOf(chart.x, chart.y, index)}: ${value}${intervalOf(cell, format)}`;
      const link = make("a", { className: "cell", ariaLabel });
      if (cell.mean === null) Object.assign(link, { role: "link", ariaDisabled: "true" });
      else {
        link.href = addressOf(sweep.id, cell.first);
        if (heat) Object.assign(link.style, shade(most > least ? (cell.mean - least) / (most - least) : 0));
        if (heat) link.append(make("b", {}, format(cell.mean)), " ", make("small", {}, marginOf(cell, format)));
        else link.append(thumbnails.add({ sweep: sweep.id, number: cell.first }));
      }
      return listen(link, index);
    });
    if (!(shown.cell in cells)) shown.cell = leastAgreed();
    ui.map.classList.toggle("square", !heat);
    drawGrid(ui.map, chart.x, chart.y, cells, shown.cell);
    showCaption(heat);
    ui.scale.hidden = !heat || !means.length;
    ui.least.textContent = format(least);
    ui.most.textContent = format(most);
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
    ui.title.textContent = heat ? sweep.measures[shown.measure].label : "End states";
    const parts = [heat ? "Mean of each cell’s runs, with its 95% interval" : "The first run of each cell"];
    if (heat && chart.pooled.length) parts.push(`pooled over ${chart.pooled.join(", ").toLowerCase()}`);
    if (chart.done < sweep.runs) parts.push(`unfinished: ${number(chart.done)} of ${number(sweep.runs)} runs`);
    ui.subtitle.textContent = parts.join(" · ");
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
    ui.readout.textContent = cells[index].ariaLabel;
    ui.measured.textContent = sweep.measures[drawn.measure].label.toLowerCase();
    showDetails(placeOf(chart.x, chart.y, index), chart.cells[index], sweep.outcomes, { ...drawn, cell: index });
    writeAddress();
  }

  /** @param {string} words */
  function showTrouble(words) {
    ui.trouble.hidden = !words;
    ui.trouble.textContent = words;
  }

  /** Show the sweep that is in the folder now. It may have been replaced, here or behind a new server. */
  function open() {
    charting.run(async (signal) => {
      for (; ; await pause(signal)) {
        const latest = await connection.query("sweep", {}, signal);
        if (latest) return show(latest);
        showNone();
      }
    });
  }

  function showNone() {
    for (const part of [...needSweep, ui.scale]) part.hidden = true;
    ui.title.textContent = "No sweep is open";
    ui.subtitle.textContent = "Start the lab with a sweep’s folder: driftbloom lab DIR";
  }

  /** @param {Sweep} latest */
  function show(latest) {
    if (sweep && latest.id !== sweep.id) {
      history.replaceState(null, "", location.pathname);
      Object.assign(shown, { measure: USUAL_MEASURE, cell: -1 });
    }
    sweep = latest;
    for (const part of needSweep) part.hidden = false;
    document.title = `${sweep.name} · Atlas · Driftbloom`;
    readAddress();
    fillSelect(
      ui.measure,
      Object.entries(sweep.measures).map(([name, { label }]) => [name, label]),
      shown.measure,
    );
    showPairs(ui.facts, sweep.facts);
    change({});
  }

  ui.ramp.style.background = GRADIENT;
  onChoice(ui.view, (view) => change({ view }));
  ui.measure.onchange = () => change({ measure: ui.measure.value });
  for (const axis of /** @type {const} */ (["x", "y"])) {
    ui[axis].onchange = () => change({ ...withAxis(shown, axis, ui[axis].value), cell: -1 });
  }
  onClick(ui.saveDiagram, () =>
    saving.run(async () =>
      download(`${sweep.name}-${drawn.measure}.png`, new Blob([await connection.query("diagram", drawn)])),
    ),
  );
  shell.signal.addEventListener("abort", () => charting.stop());
  const tab = randomName();
  let hasAtlas = false;
  connection.open({
    tab: () => tab,
    opened: () => (hasAtlas ? open() : showNone()),
    changed: ({ offline, catalogue }) => {
      if (catalogue) hasAtlas = catalogue.hasAtlas;
      if (offline) for (const work of [charting, picturing]) work.stop();
      if (offline !== undefined) showTrouble(offline ?? "");
    },
  });
  return shell;
}

/** @param {AbortSignal} signal */
async function pause(signal) {
  do await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  while (document.hidden && !signal.aborted);
}
