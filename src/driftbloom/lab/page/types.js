/**
 * The shapes of what the session sends. `session/catalogue.py`, `report.py` and `autosaver.py` make them.
 *
 * @typedef {[number, number]} Site
 * @typedef {[x: number, y: number, width: number, height: number]} Box
 * @typedef {number | string | boolean} Value
 * @typedef {{shape: "fill" | "outline" | "dashes" | "ringed dashes" | "cross", colour: string, label: string}} Mark
 * @typedef {{colour: string, alive: boolean, heading: number | null, mark: Mark | null, plain?: string | null}} Swatch
 * @typedef {{swatches: Swatch[], legend: Mark[]}} Palette
 * @typedef {{marks: Mark[], overlays: Mark[], explore: string, phases: [string, string][]}} Look
 * @typedef {{type: string, title: string, description: string, enum?: string[], minimum?: number,
 *   maximum?: number}} Schema
 * @typedef {{title: string, look: Look, rules: Record<string, Schema>, counts: Record<string, string>,
 *   births: string[], deaths: string[], hasHeadings: boolean, stops: Record<string, string>,
 *   colourings: [string | null, string][], hasTrails: boolean, presets: {name: string, description: string}[]}} System
 * @typedef {{systems: Record<string, System>, layout: Record<string, Schema>, headings: string[], stage: string,
 *   plain: string, largestFile: number, formats: string[], hasAtlas: boolean, hasFinds: boolean,
 *   exhibits: {name: string, description: string, picture: Uint8Array}[]}} Catalogue
 *
 * @typedef {{width: number, height: number, codes: Uint8Array, before: Uint8Array | null, palette: string}} Picture
 *   `before` is the Step before, sent while play would strobe. `palette` names one of `state.palettes`.
 * @typedef {{rows: number[], stride: number, bits: Uint8Array}} SiteSet
 *   One bit for each site of the rows that have any, `stride` bytes to a row.
 * @typedef {{title: string, facts: [string, string][], table: string[][]}} Section
 * @typedef {{site: Site, generation: number, summary: string, occupied: boolean, mark: Mark | null,
 *   sections: Section[], overlays: {symbol: Mark, sites: SiteSet}[]}} Explanation
 * @typedef {{facts?: [string, string][], parent?: string | null, overlays?: Explanation["overlays"],
 *   replay?: string}} Lineage It has only `replay`, an offer, while the ids would be long in coming.
 * @typedef {{summary: string, path: Uint8Array, moments: {generation: number, site: Site, text: string}[]}} Life
 *   `path` is x and y of each site in turn, as little-endian 16-bit numbers.
 * @typedef {{width: number, height: number, codes?: Uint8Array, sites?: SiteSet}} Pattern
 *   It has `sites` in place of a picture's `codes` if its organisms will draw their looks where they land.
 * @typedef {{side: "A" | "B", settings: Record<string, [Value, Value]>}} Pair It has the settings that differ.
 * @typedef {{codes: Uint8Array, differing: number, occupancy: number, spread: number, population_a: number,
 *   population_b: number}} Difference
 * @typedef {{differsIn: string | null, other: Explanation}} Contrast Of the selected site.
 * @typedef {{summary: string, path: Uint8Array,
 *   links: {kind: string, generation: number, site: Site, text: string}[]}} Walk Its path is like a life's.
 * @typedef {{rle: Uint8Array<ArrayBuffer>, picture: Uint8Array, detail: string}} Stamp
 * @typedef {{text: string, share: number | null, cancellable: boolean}} Busy
 * @typedef {{text: string, generation?: number | null}} Notice With a generation, it holds only while paused there.
 * @typedef {Record<string, object | null>} Entries Of an autosave.
 * @typedef {{title: string, detail: string, picture?: Uint8Array}} Summary
 * @typedef {{id: string, replaces?: string | null, slot: string, moment: [number, number], summary: Summary,
 *   recipe?: object | null, checkpoint?: object | null, used?: number}} Recent The page adds the last three.
 */

export {};
