/** A labelled control, with its line of help, for any setting that has a JSON schema. */

import { capitalised, make } from "./dom.js";

/** @import {Schema, Value} from "./types.js" */
/** @typedef {{element: HTMLElement, show: (value: Value, note?: string) => void}} Field */

const LONGEST_SLIDER = 255;

/**
 * @param {string} name @param {Schema} schema
 * @param {(value: Value) => unknown} change given what the user entered, which the server is left to judge
 * @returns {Field}
 */
export function field(name, schema, change) {
  const id = `setting-${name}`;
  const input = inputFor(schema);
  const slider = sliderFor(schema);
  const note = make("p", { id: `${id}-note`, className: "help note" });
  const help = make("p", { id: `${id}-help`, className: "help" }, schema.description);
  input.id = id;
  input.setAttribute("aria-describedby", `${help.id} ${note.id}`);

  // Another setting's change must not overwrite what is being typed here.
  let typing = false;
  const commit = () => {
    typing = false;
    if (input.type === "checkbox") change(input.checked);
    else change(input.type === "number" && input.value !== "" ? input.valueAsNumber : input.value);
  };
  input.addEventListener("input", () => {
    typing = true;
  });
  input.addEventListener("blur", () => {
    typing = false;
  });
  input.addEventListener("change", commit);
  slider?.addEventListener("input", () => {
    input.value = slider.value;
  });
  slider?.addEventListener("change", commit);

  const label = make("label", { htmlFor: id }, schema.title);
  return {
    element: make("div", { className: "field" }, label, slider ?? "", input, help, note),
    show(value, text = "") {
      note.textContent = text;
      if (typing) return;
      if (typeof value === "boolean") input.checked = value;
      else input.value = String(value);
      if (slider) slider.value = String(value);
    },
  };
}

/** @param {Schema} schema @returns {HTMLInputElement} */
function inputFor({ type, enum: choices, minimum, maximum }) {
  if (type === "boolean") return make("input", { type: "checkbox" });
  if (choices) {
    const select = make("select", {}, ...choices.map((value) => make("option", { value }, capitalised(value))));
    return /** @type {any} */ (select);
  }
  return make("input", {
    type: "number",
    min: `${minimum}`,
    max: `${maximum}`,
    step: type === "integer" ? "1" : "any",
  });
}

/** For the pointer only: the number beside it serves the keyboard and screen readers. @param {Schema} schema */
function sliderFor({ type, minimum, maximum }) {
  if (minimum === undefined || maximum === undefined || maximum - minimum > LONGEST_SLIDER) return null;
  const step = type === "integer" ? 1 : (maximum - minimum) / 100;
  const range = { min: `${minimum}`, max: `${maximum}`, step: `${step}` };
  return make("input", { type: "range", ...range, tabIndex: -1, ariaHidden: "true" });
}
