/** A map over two settings, for the atlas and for "Nearby rules". It is one Tab stop, and arrows move within it. */

import { clamp, make } from "./dom.js";

/** @typedef {{title: string, labels: string[]}} Axis The title is empty when the map has only one. */

const MOST_LABELS = 16;
const [LETTER, LINE, TITLE] = [7.5, 17, 36]; // pixels that an axis needs

/** @type {Record<string, [number, number]>} */
const MOVES = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
  Home: [-Infinity, 0],
  End: [Infinity, 0],
};

/** A cell's settings in words. @param {Axis} x @param {Axis} y @param {number} index */
export function placeOf(x, y, index) {
  const columns = x.labels.length;
  const parts = [x.title && `${x.title} ${x.labels[index % columns]}`];
  parts.push(y.title && `${y.title} ${y.labels[Math.floor(index / columns)]}`);
  return parts.filter(Boolean).join(", ") || "All runs";
}

/**
 * @param {HTMLElement} map
 * @param {Axis} x
 * @param {Axis} y
 * @param {HTMLElement[]} cells row by row, from the bottom
 * @param {number} current the cell that Tab goes to
 */
export function drawGrid(map, x, y, cells, current) {
  const [columns, rows] = [x.labels.length, y.labels.length];
  const hadFocus = map.matches(":focus-within");
  const board = make("div", { className: "board" });
  for (let row = rows - 1; row >= 0; row--) board.append(...cells.slice(row * columns, (row + 1) * columns));
  map.style.setProperty("--columns", String(columns));
  map.style.setProperty("--rows", String(rows));
  const left = TITLE + lengthOf(y);
  const crowded = (lengthOf(x) + 2) * Math.min(columns, MOST_LABELS) > map.clientWidth - left;
  map.style.setProperty("--left", `${left}px`);
  map.style.setProperty("--below", `${TITLE + (crowded ? lengthOf(x) : LINE)}px`);
  const className = crowded ? "plot crowded" : "plot";
  map.replaceChildren(make("div", { className }, ...axis(y, "y"), board, ...axis(x, "x")));
  markCurrent(cells, current);
  if (hadFocus) cells[current].focus({ preventScroll: true });
  board.onkeydown = (event) => {
    if (!(event.key in MOVES) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const [dx, dy] = MOVES[event.key];
    const from = cells.indexOf(/** @type {HTMLElement} */ (event.target));
    const to =
      clamp(Math.floor(from / columns) + dy, 0, rows - 1) * columns + clamp((from % columns) + dx, 0, columns - 1);
    markCurrent(cells, to);
    cells[to].focus();
  };
}

/** @param {HTMLElement[]} cells @param {number} current */
export function markCurrent(cells, current) {
  for (const [index, cell] of cells.entries()) cell.tabIndex = index === current ? 0 : -1;
}

/** Of the longest label. @param {Axis} axis */
function lengthOf({ labels }) {
  return LETTER * Math.max(...labels.map((label) => label.length));
}

/** Hidden from screen readers, since each cell says its own settings. @param {Axis} given @param {string} name */
function axis({ title, labels }, name) {
  const every = Math.ceil(labels.length / MOST_LABELS);
  const ticks = labels.map((label, index) => make("span", {}, index % every ? "" : label));
  const strip = make("div", { className: `ticks ${name}`, ariaHidden: "true" }, ...ticks);
  return [make("div", { className: `title ${name}`, ariaHidden: "true" }, title), strip];
}

/** @param {HTMLElement} select @param {[value: string, label: string][]} options @param {string} chosen */
export function fillSelect(select, options, chosen) {
  select.replaceChildren(...options.map(([value, label]) => new Option(label, value, false, value === chosen)));
}

/** The axes after one is changed. Taking the other's setting swaps them.
 * @param {{x: string, y: string}} axes @param {"x" | "y"} changed @param {string} name
 */
export function withAxis({ x, y }, changed, name) {
  return changed === "x" ? { x: name, y: y === name ? x : y } : { x: x === name ? y : x, y: name };
}
