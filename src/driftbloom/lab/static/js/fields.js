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

  /** @type {Value} */
  let accepted = "";
  let typing = false;
  let unanswered = 0;
  // An answer to an earlier change must not overwrite what has been entered since.
  const refresh = () => {
    if (typing || unanswered) return;
    if (typeof accepted === "boolean") input.checked = accepted;
    else input.value = String(accepted);
    if (slider) slider.value = String(accepted);
  };
  const commit = async () => {
    typing = false;
    unanswered++;
    if (input.type === "checkbox") await change(input.checked);
    else if (input.value !== "") await change(input.type === "number" ? input.valueAsNumber : input.value);
    unanswered--;
    refresh(); // puts back a value that was cleared or refused
  };
  input.addEventListener("input", () => {
    typing = true;
  });
  // Some locales drop a decimal comma, which would turn 0,1 into 1.
  input.addEventListener("beforeinput", (event) => {
    if (schema.type !== "number" || !event.data?.includes(",")) return;
    event.preventDefault();
    document.execCommand("insertText", false, event.data.replace(",", "."));
  });
  input.addEventListener("blur", () => {
    typing = false;
    refresh();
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
      accepted = value;
      refresh();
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
