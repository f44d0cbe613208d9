/** The inspector's close-up: the sites round the selection, joined across the wrap, with the overlays. */

import { Camera } from "./camera.js";
import { Cells } from "./cells.js";
import { contextOf, wrapped } from "./dom.js";
import { Overlays } from "./overlays.js";

/** @import {Lab} from "./mount.js" */
/** @import {Site} from "./types.js" */

const REACH = 9;
const SIDE = 2 * REACH + 1;
const CELL = 10; // CSS pixels

/** @param {Lab} lab */
export function startLoupe({ ui, store, state, actions, stage }) {
  const canvas = /** @type {HTMLCanvasElement} */ (/** @type {HTMLElement} */ (ui.loupe));
  const [context, camera, cells] = [contextOf(canvas), new Camera(), new Cells(store)];
  const overlays = new Overlays(store, context, camera);

  /** The world's site at a place in the close-up, if there is one. @param {Site} centre @param {Site} place */
  function siteAt(centre, place) {
    const along = (/** @type {number} */ axis) => {
      const [at, round] = [centre[axis] + place[axis] - REACH, stage.period[axis]];
      return Number.isFinite(round) ? wrapped(at, round) : at;
    };
    /** @type {Site} */
    const site = [along(0), along(1)];
    return stage.camera.holds(site) ? site : null;
  }

  function draw() {
    const { explanation, picture } = state;
    if (!explanation || !picture) return;
    const cell = Math.round(CELL * devicePixelRatio);
    Object.assign(camera, { width: SIDE * cell, height: SIDE * cell, columns: SIDE, rows: SIDE, zoom: cell });
    camera.ratio = devicePixelRatio;
    canvas.width = canvas.height = SIDE * cell;
    canvas.style.width = canvas.style.height = `${(SIDE * cell) / devicePixelRatio}px`;
    const places = Array.from(
      { length: SIDE * SIDE },
      (_, at) => /** @type {Site} */ ([at % SIDE, Math.floor(at / SIDE)]),
    );
    const sites = places.map((place) => siteAt(explanation.site, place));
    const codes = Uint8Array.from(sites, (site) => (site ? picture.codes[site[1] * picture.width + site[0]] : 0));
    cells.draw(context, camera, { width: SIDE, height: SIDE, codes, before: null, palette: picture.palette });
    for (const [at, place] of places.entries())
      if (!sites[at]) context.clearRect(...camera.cornerOf(...place), cell, cell);
    const [x, y] = explanation.site;
    for (const { sites, symbol } of store.overlays) {
      overlays.sites(sites, symbol, [REACH - x, REACH - y], stage.period);
    }
    overlays.frame([REACH, REACH]);
  }

  store.watch(["explanation", "lineage", "picture", "colourOff", "arrows", "marks"], draw);
  canvas.addEventListener("click", ({ offsetX, offsetY }) => {
    const place = camera.siteAt(offsetX * devicePixelRatio, offsetY * devicePixelRatio);
    const site = state.explanation && siteAt(state.explanation.site, place);
    if (site) actions.select(site);
  });
}
