/** Small helpers for the document. Text only ever goes in as text. */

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

/** @param {HTMLElement} element @param {() => unknown} act */
export function onClick(element, act) {
  element.addEventListener("click", () => act());
}

/** The element that an event began at, which `target` hides outside a shadow root. @param {Event} event */
export function originOf(event) {
  return /** @type {HTMLElement} */ (event.composedPath()[0]);
}

/** One choice in a group of `.segments`. @param {string} name @param {string} value @param {string} label */
export function segment(name, value, label) {
  return make("label", {}, make("input", { type: "radio", name, value }), label);
}

/** @param {HTMLElement} group of `.segments` @param {string} value */
export function choose(group, value) {
  for (const input of group.querySelectorAll("input")) input.checked = input.value === value;
}

/** @param {HTMLElement} group of `.segments` @param {(value: string) => unknown} act */
export function onChoice(group, act) {
  group.addEventListener("change", (event) => act(/** @type {HTMLInputElement} */ (event.target).value));
}

/** @param {Uint8Array} png */
export function pngSource(png) {
  return `data:image/png;base64,${btoa(Array.from(png, (byte) => String.fromCharCode(byte)).join(""))}`;
}

export function randomName() {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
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
