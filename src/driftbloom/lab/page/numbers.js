/** Numbers as people type them. What could mean two things is refused, never guessed. */

const GROUPED = /^[-+]?[1-9]\d{0,2}([,\s_'’]\d{3})+$/; // 1,000 and 1 000
const DOT_GROUPED = /^[-+]?[1-9]\d{0,2}(\.\d{3})+$/; // a thousand in some countries, and one in others
const DECIMAL = /^[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?$/i;

/**
 * @param {string} name of the field @param {string} text @param {boolean} whole
 * @returns {{value: number, error?: undefined} | {value?: undefined, error: string}}
 */
export function readNumber(name, text, whole) {
  const typed = text.normalize("NFKC").trim().replace("−", "-");
  const kind = whole ? "a whole number" : "a number";
  if (!typed) return { error: `${name} needs ${kind}, and was left empty.` };
  if (whole && GROUPED.test(typed)) return { value: Number(typed.replaceAll(/[^-\d]/g, "")) };
  if (whole && DOT_GROUPED.test(typed)) return { error: `${name} must be ${kind}. Write “${typed}” without the dot.` };
  const value = DECIMAL.test(typed) ? Number(typed.replace(",", ".")) : Number.NaN;
  const usable = whole ? Number.isSafeInteger(value) : Number.isFinite(value);
  return usable ? { value } : { error: `${name} must be ${kind}, not “${typed.slice(0, 40)}”.` };
}
