/** All that the page knows, and who wants to hear when a part of it changes. */

/** @import {Busy, Catalogue, Explanation, Life, Pattern, Picture, Site, System, Value} from "./types.js" */

export const state = {
  // From the server, which sends only the keys that have changed.
  catalogue: /** @type {Catalogue | null} */ (null),
  busy: /** @type {Busy | null} */ (null),
  system: "",
  settings: /** @type {Record<string, Value>} */ ({}),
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
  fingerprint: /** @type {string | null} */ (null),
  playing: false,
  until: /** @type {string | null} */ (null),
  speed: /** @type {number | null} */ (null),
  selected: /** @type {Site | null} */ (null),
  following: false,
  explanation: /** @type {Explanation | null} */ (null),
  life: /** @type {Life | null} */ (null),
  pattern: /** @type {Pattern | null} */ (null),
  notice: /** @type {string | null} */ (null),

  // The page's own.
  offline: /** @type {string | null} */ (null),
  tool: "inspect",
  brush: 1,
  heading: /** @type {number | null} */ (null),
  pointer: /** @type {Site | null} */ (null),
  corner: /** @type {Site} */ ([0, 0]),
  colourOff: false,
  arrows: true,
  marks: false,
  soften: true,
};

/** @typedef {keyof typeof state} Key */

/** @type {{keys: Key[], react: () => void}[]} */
const watchers = [];

/** @param {Key[]} keys @param {() => void} react */
export function watch(keys, react) {
  watchers.push({ keys, react });
}

/** @param {Partial<typeof state>} changes */
export function update(changes) {
  Object.assign(state, changes);
  for (const { keys, react } of watchers) if (keys.some((key) => key in changes)) react();
}

/** The catalogue arrives before any world, so whatever reacts to a world may call this. */
export function catalogue() {
  return /** @type {Catalogue} */ (state.catalogue);
}

/** @returns {System} */
export function system() {
  return catalogue().systems[state.system];
}
