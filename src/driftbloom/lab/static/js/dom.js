/** Small helpers for the document. Text only ever goes in as text. */

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** An input, a select or a button. @param {string} id */
export function control(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/** @param {string} id */
export function dialog(id) {
  return /** @type {HTMLDialogElement} */ (byId(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/** @param {string} id @param {() => unknown} act */
export function onClick(id, act) {
  byId(id).addEventListener("click", () => act());
}

/** One choice in a group of `.segments`. @param {string} name @param {string} value @param {string} label */
export function segment(name, value, label) {
  return make("label", {}, make("input", { type: "radio", name, value }), label);
}

/** @param {string} id of a group of `.segments` @param {string} value */
export function choose(id, value) {
  for (const input of byId(id).querySelectorAll("input")) input.checked = input.value === value;
}

/** @param {string} id of a group of `.segments` @param {(value: string) => unknown} act */
export function onChoice(id, act) {
  byId(id).addEventListener("change", (event) => act(/** @type {HTMLInputElement} */ (event.target).value));
}

/** @param {string} name @param {Blob} contents */
export function download(name, contents) {
  const href = URL.createObjectURL(contents);
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000); // by when the browser has started to save it
}

/** @param {HTMLCanvasElement} canvas */
export function contextOf(canvas) {
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

export const number = new Intl.NumberFormat("en").format;

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** @param {number} value @param {number} size */
export function wrapped(value, size) {
  return ((value % size) + size) % size;
}
