/** The control rail: system, presets, rules and the world's settings, all from the catalogue. */

import { ask, randomize } from "./actions.js";
import { byId, capitalised, choose, make, onChoice, onClick, segment } from "./dom.js";
import { field } from "./fields.js";
import { catalogue, state, system, watch } from "./store.js";

/** @import {Field} from "./fields.js" */
/** @import {Schema, Value} from "./types.js" */

const SIZES = ["80", "120", "160"];
const CUSTOM = "custom";

/** @type {Map<string, Field>} */
const fields = new Map();
let customChosen = false;

/** @param {Record<string, Value>} settings */
async function configure(settings) {
  await ask("configure", { settings });
  showSettings(); // puts back a size that was refused
}

/** @param {string} id @param {Record<string, Schema>} schemas */
function build(id, schemas) {
  const elements = Object.entries(schemas).map(([name, schema]) => {
    const made = field(name, schema, (value) => configure({ [name]: value }));
    fields.set(name, made);
    return made.element;
  });
  byId(id).replaceChildren(...elements);
}

function showSystem() {
  if (!byId("system").childElementCount) {
    const systems = Object.entries(catalogue().systems);
    byId("system").append(...systems.map(([name, { title }]) => segment("system", name, title)));
  }
  choose("system", state.system);
  fields.clear();
  build("rules", system().rules);
  build("layout", catalogue().layout);
  const buttons = system().presets.map(({ name, description }) => {
    const picture = make("img", { src: `/gallery/${name}.png`, alt: "" });
    const onclick = () => ask("preset", { name });
    return make("button", { value: name, title: description, onclick }, picture, capitalised(name));
  });
  byId("gallery").replaceChildren(...buttons);
}

function showSettings() {
  for (const [name, made] of fields) made.show(state.settings[name], state.notes[name]);
  const { width, height } = state.settings;
  const custom = customChosen || width !== height || !SIZES.includes(String(width));
  choose("sizes", custom ? CUSTOM : String(width));
  for (const name of ["width", "height"]) fields.get(name)?.element.toggleAttribute("hidden", !custom);
  for (const button of byId("gallery").querySelectorAll("button")) {
    button.ariaPressed = String(button.value === state.preset);
  }
}

export function startControls() {
  byId("sizes").append(...[...SIZES, CUSTOM].map((size) => segment("size", size, capitalised(size))));
  onChoice("sizes", (size) => {
    customChosen = size === CUSTOM;
    if (customChosen) showSettings();
    else configure({ size: Number(size) });
  });
  onChoice("system", async (name) => {
    await ask("system", { name });
    choose("system", state.system);
  });
  onClick("reset", () => ask("reset"));
  onClick("clear", () => ask("clear"));
  for (const id of ["randomize", "randomize-shortcut"]) onClick(id, randomize);
  watch(["system"], showSystem);
  watch(["system", "settings", "notes", "preset"], showSettings);
}
