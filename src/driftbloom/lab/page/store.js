/** All that one page knows, and who wants to hear when a part of it changes. */

/** @import {Box, Busy, Catalogue, Explanation, Life, Lineage, Notice, Palette, Pattern, Picture, Site, Value} from "./types.js" */
/** @import {Contrast, Difference, Pair, Walk} from "./types.js" */

const CALM_MS = 100;

const newState = () => ({
  // From the session, which sends only the keys that have changed.
  catalogue: /** @type {Catalogue | null} */ (null),
  busy: /** @type {Busy | null} */ (null),
  system: "",
  settings: /** @type {Record<string, Value>} */ ({}),
  startPattern: /** @type {string | null} */ (null), // the scenario's, as RLE
  notes: /** @type {Record<string, string>} */ ({}),
  preset: /** @type {string | null} */ (null),
  revision: 0,
  edits: /** @type {[number, string][]} */ ([]),
  canUndo: false,
  canRedo: false,
  generation: 0,
  end: 0,
  counts: /** @type {Record<string, number>} */ ({}),
  picture: /** @type {Picture | null} */ (null),
  palettes: /** @type {Record<string, Palette>} */ ({}),
  colouring: { by: /** @type {string | null} */ (null), trails: 0 },
  catchingUp: /** @type {number | null} */ (null), // the share done, while the colors are long in coming
  fingerprint: /** @type {string | null} */ (null),
  playing: false,
  until: /** @type {string | null} */ (null),
  speed: /** @type {number | null} */ (null),
  selected: /** @type {Site | null} */ (null),
  following: false,
  explanation: /** @type {Explanation | null} */ (null),
  lineage: /** @type {Lineage | null} */ (null),
  life: /** @type {Life | null} */ (null),
  pattern: /** @type {Pattern | null} */ (null),
  notice: /** @type {Notice | null} */ (null),
  // In a pair, all of the above is about the chosen side.
  pair: /** @type {Pair | null} */ (null),
  otherPicture: /** @type {Picture | null} */ (null),
  difference: /** @type {Difference | null} */ (null),
  growth: /** @type {[generation: number, differing: number][] | null} */ (null),
  contrast: /** @type {Contrast | null} */ (null),
  walk: /** @type {Walk | null} */ (null),

  // The page's own.
  offline: /** @type {string | null} */ (null),
  slow: false, // a request has waited long
  tool: "inspect",
  brush: 1,
  heading: /** @type {number | null} */ (null),
  pointer: /** @type {Site | null} */ (null),
  corner: /** @type {Site} */ ([0, 0]),
  box: /** @type {Box | null} */ (null),
  colourOff: false,
  arrows: true,
  marks: false,
  soften: true,
});

/** @typedef {ReturnType<typeof newState>} State */
/** @typedef {keyof State} Key */

export class Store {
  state = newState();
  /** @type {{keys: Key[], react: () => void}[]} */
  #watchers = [];

  /** @param {Key[]} keys @param {() => void} react */
  watch(keys, react) {
    this.#watchers.push({ keys, react });
  }

  /**
   * React at once when paused, and in play only as often as numbers can be read, which also spares the browser.
   * @param {Key[]} keys @param {() => void} react
   */
  watchCalmly(keys, react) {
    let lastTick = 0;
    this.watch([...keys, "playing"], () => {
      const tick = Math.floor(performance.now() / CALM_MS);
      if (!this.state.playing || tick !== lastTick) react();
      lastTick = tick;
    });
  }

  /** @param {Partial<State>} changes */
  update(changes) {
    Object.assign(this.state, changes);
    for (const { keys, react } of this.#watchers) if (keys.some((key) => key in changes)) react();
  }

  /** It arrives before any world, so whatever reacts to a world may use it. */
  get catalogue() {
    return /** @type {Catalogue} */ (this.state.catalogue);
  }

  /** Of the picture on show. */
  get palette() {
    return this.state.palettes[/** @type {Picture} */ (this.state.picture).palette];
  }

  /** What the inspector marks on the world, the lowest first. */
  get overlays() {
    return [...(this.state.lineage?.overlays ?? []), ...(this.state.explanation?.overlays ?? [])];
  }

  get system() {
    return this.catalogue.systems[this.state.system];
  }
}
