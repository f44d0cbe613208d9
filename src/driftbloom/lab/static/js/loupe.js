/** The inspector's close-up: the sites round the selection, joined across the wrap, with the overlays. */

import { select } from "./actions.js";
import { Camera } from "./camera.js";
import { Cells } from "./cells.js";
import { byId, contextOf, wrapped } from "./dom.js";
import { drawSelection, drawSites } from "./overlays.js";
import { period, camera as world } from "./stage.js";
import { state, watch } from "./store.js";

/** @import {Site} from "./types.js" */

const REACH = 9;
const SIDE = 2 * REACH + 1;
const CELL = 10; // CSS pixels

const canvas = /** @type {HTMLCanvasElement} */ (byId("loupe"));
const camera = new Camera();
const cells = new Cells();

/** The world's site at a place in the close-up, if there is one. @param {Site} centre @param {Site} place */
function siteAt(centre, place) {
  const along = (/** @type {number} */ axis) => {
    const [at, round] = [centre[axis] + place[axis] - REACH, period()[axis]];
    return Number.isFinite(round) ? wrapped(at, round) : at;
  };
  /** @type {Site} */
  const site = [along(0), along(1)];
  return world.holds(site) ? site : null;
}

function draw() {
  const { explanation, picture } = state;
  if (!explanation || !picture) return;
  const cell = Math.round(CELL * devicePixelRatio);
  Object.assign(camera, { width: SIDE * cell, height: SIDE * cell, columns: SIDE, rows: SIDE, zoom: cell });
  camera.ratio = devicePixelRatio;
  canvas.width = canvas.height = SIDE * cell;
  canvas.style.width = canvas.style.height = `${(SIDE * cell) / devicePixelRatio}px`;
  const context = contextOf(canvas);
  const places = Array.from(
    { length: SIDE * SIDE },
    (_, at) => /** @type {Site} */ ([at % SIDE, Math.floor(at / SIDE)]),
  );
  const sites = places.map((place) => siteAt(explanation.site, place));
  const codes = Uint8Array.from(sites, (site) => (site ? picture.codes[site[1] * picture.width + site[0]] : 0));
  cells.draw(context, camera, { width: SIDE, height: SIDE, codes, before: null });
  for (const [at, place] of places.entries())
    if (!sites[at]) context.clearRect(...camera.cornerOf(...place), cell, cell);
  const [x, y] = explanation.site;
  for (const { sites, symbol } of explanation.overlays) {
    drawSites(context, camera, sites, symbol, [REACH - x, REACH - y], period());
  }
  drawSelection(context, camera, [REACH, REACH], false);
}

export function startLoupe() {
  watch(["explanation", "colourOff", "arrows", "marks"], draw);
  canvas.addEventListener("click", ({ offsetX, offsetY }) => {
    const place = camera.siteAt(offsetX * devicePixelRatio, offsetY * devicePixelRatio);
    const site = state.explanation && siteAt(state.explanation.site, place);
    if (site) select(site);
  });
}
