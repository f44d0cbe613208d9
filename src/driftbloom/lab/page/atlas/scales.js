/** Numbers as words and as colours. */

/** @typedef {{runs: number, mean: number | null, low: number | null, high: number | null, outcomes: number[],
 *   first: number | null}} Cell */

// Lightness rises all the way, so the order survives any kind of colour vision.
const RAMP = [
  [20, 28, 51],
  [39, 66, 122],
  [42, 127, 166],
  [92, 200, 200],
  [255, 243, 209],
];
export const GRADIENT = `linear-gradient(to right, ${RAMP.map((stop) => `rgb(${stop})`)})`;

/** A colour, and the one for text on it. @param {number} share of the way along the scale */
export function shade(share) {
  const along = share * (RAMP.length - 1);
  const stop = Math.min(Math.floor(along), RAMP.length - 2);
  const rgb = RAMP[stop].map((from, channel) => Math.round(from + (RAMP[stop + 1][channel] - from) * (along - stop)));
  const [red, green, blue] = rgb.map((level) => ((level / 255 + 0.055) / 1.055) ** 2.4);
  const light = 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.179; // where black and white contrast equally
  return { background: `rgb(${rgb})`, color: light ? "#000" : "#fff" };
}

/** Writes numbers with the decimals that give the largest of them three digits. @param {number} largest */
export function formatFor(largest) {
  const decimals = largest ? Math.min(Math.max(2 - Math.floor(Math.log10(largest)), 0), 8) : 0;
  return new Intl.NumberFormat("en", { minimumFractionDigits: decimals, maximumFractionDigits: decimals }).format;
}

/** @param {Cell} cell @param {(value: number) => string} format */
export function intervalOf({ runs, low, high }, format) {
  const from = `${runs.toLocaleString("en")} ${runs === 1 ? "run" : "runs"}`;
  if (low === null || high === null) return runs ? `${from}, so no interval` : "No run has finished here";
  return `95% interval ${format(low)} to ${format(high)}, from ${from}`;
}

/** The interval, short enough for a cell. A share's is not symmetric. @param {Cell} cell @param {(value: number) => string} format */
export function marginOf({ mean, low, high }, format) {
  if (mean === null || low === null || high === null) return "";
  const [below, above] = [format(mean - low), format(high - mean)];
  if (below === above) return `±${above}`;
  return format(low) === format(high) ? "" : `${format(low)}–${format(high)}`;
}
