/** A labelled control, with its line of help, for any setting that has a JSON schema. */

import { capitalised, clamp, make } from "./dom.js";
import { readNumber } from "./numbers.js";

/** @import {Schema, Value} from "./types.js" */
/** @typedef {{element: HTMLElement, show: (value: Value, note?: string) => void}} Field */

const LONGEST_SLIDER = 255;

/**
 * @param {string} name @param {Schema} schema
 * @param {(value: Value) => unknown} change given what the user entered, which the session is left to judge
 * @param {(why: string) => void} refuse told why what was typed is no number
 * @returns {Field}
 */
export function field(name, schema, change, refuse = () => {}) {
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
    if (isNumber(schema)) describe();
  };
  const describe = () => {
    input.style.setProperty("--length", String(input.value.length));
    input.ariaValueNow = String(accepted);
  };
  const typed = () => readNumber(schema.title, input.value, schema.type === "integer");
  const commit = async () => {
    typing = false;
    unanswered++;
    if (input.type === "checkbox") await change(input.checked);
    else if (!isNumber(schema)) await change(input.value);
    else {
      const { value, error } = typed();
      if (value === undefined) refuse(error);
      else if (value !== accepted || unanswered > 1) await change(value);
    }
    unanswered--;
    refresh(); // puts back a value that was cleared or refused
  };
  input.addEventListener("input", () => {
    typing = true;
    if (isNumber(schema)) describe();
  });
  input.addEventListener("keydown", (event) => {
    const way = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!way || !isNumber(schema)) return;
    event.preventDefault();
    const next = (typed().value ?? Number(accepted)) + way * stepOf(schema);
    input.value = String(Number(clamp(next, schema.minimum ?? -Infinity, schema.maximum ?? Infinity).toFixed(12)));
    commit();
  });
  input.addEventListener("blur", () => {
    typing = false;
    refresh();
  });
  input.addEventListener("change", commit);
  slider?.addEventListener("input", () => {
    input.value = slider.value;
    describe();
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

/** @param {Schema} schema */
function isNumber(schema) {
  return !schema.enum && (schema.type === "integer" || schema.type === "number");
}

/** @param {Schema} schema */
function stepOf({ type, minimum = 0, maximum = 1 }) {
  return type === "integer" ? 1 : (maximum - minimum) / 100;
}

/** @param {Schema} schema @returns {HTMLInputElement} */
function inputFor(schema) {
  const { type, enum: choices, minimum, maximum } = schema;
  if (type === "boolean") return make("input", { type: "checkbox" });
  if (choices) {
    const select = make("select", {}, ...choices.map((value) => make("option", { value }, capitalised(String(value)))));
    return /** @type {any} */ (select);
  }
  const input = make("input", { className: "number", autocomplete: "off", spellcheck: false });
  if (!isNumber(schema)) return input;
  // Not `type="number"`: browsers drop the characters that they dislike, which turns 1,2 into 12 and 1k into 1.
  // A phone's keypad for numbers may have no minus sign.
  const inputMode = (minimum ?? -1) < 0 ? "text" : type === "integer" ? "numeric" : "decimal";
  return Object.assign(input, { role: "spinbutton", inputMode, ariaValueMin: minimum, ariaValueMax: maximum });
}

/** For the pointer only: the number beside it serves the keyboard and screen readers. @param {Schema} schema */
function sliderFor(schema) {
  const { minimum, maximum } = schema;
  if (minimum === undefined || maximum === undefined || maximum - minimum > LONGEST_SLIDER) return null;
  const range = { min: `${minimum}`, max: `${maximum}`, step: `${stepOf(schema)}` };
  return make("input", { type: "range", ...range, tabIndex: -1, ariaHidden: "true" });
}
