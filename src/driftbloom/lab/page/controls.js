/** The control rail: system, gallery, rules and the world's settings, all from the catalogue. */

import { capitalised, choose, make, onChoice, onClick, pngSource, segment } from "./dom.js";
import { field } from "./fields.js";

/** @import {Field} from "./fields.js" */
/** @import {Lab} from "./mount.js" */
/** @import {Schema, Value} from "./types.js" */

const SIZES = ["80", "120", "160"];
const CUSTOM = "custom";

/** @param {Lab} lab */
export function startControls(lab) {
  const { ui, store, state, actions, notices } = lab;
  /** @type {Map<string, Field>} */
  const fields = new Map();
  let customChosen = false;

  /** @param {Record<string, Value>} settings */
  async function configure(settings) {
    await actions.ask("configure", { settings });
    showSettings(); // puts back a size that was refused
  }

  /** @param {HTMLElement} place @param {Record<string, Schema>} schemas */
  function build(place, schemas) {
    const refuse = (/** @type {string} */ why) => notices.notify(why, { trouble: true });
    const elements = Object.entries(schemas).map(([name, schema]) => {
      const made = field(name, schema, (value) => configure({ [name]: value }), refuse);
      fields.set(name, made);
      return made.element;
    });
    place.replaceChildren(...elements);
  }

  function showSystem() {
    const systems = Object.entries(store.catalogue.systems);
    if (!ui.system.childElementCount)
      ui.system.append(...systems.map(([name, { title }]) => segment("system", name, title)));
    choose(ui.system, state.system);
    fields.clear();
    build(ui.rules, store.system.rules);
    build(ui.layout, store.catalogue.layout);
  }

  function showSettings() {
    for (const [name, made] of fields) made.show(state.settings[name], state.notes[name]);
    const { width, height } = state.settings;
    const custom = customChosen || width !== height || !SIZES.includes(String(width));
    choose(ui.sizes, custom ? CUSTOM : String(width));
    for (const name of ["width", "height"]) fields.get(name)?.element.toggleAttribute("hidden", !custom);
  }

  ui.sizes.append(...[...SIZES, CUSTOM].map((size) => segment("size", size, capitalised(size))));
  onChoice(ui.sizes, (size) => {
    customChosen = size === CUSTOM;
    if (customChosen) showSettings();
    else configure({ size: Number(size) });
  });
  onChoice(ui.system, async (name) => {
    await actions.ask("system", { name });
    choose(ui.system, state.system);
  });
  for (const name of ["reset", "clear", "randomize"]) onClick(ui[name], () => actions.ask(name));
  onClick(ui.randomizeShortcut, () => actions.ask("randomize"));
  store.watch(["system"], showSystem);
  store.watch(["system", "settings", "notes"], showSettings);
  startGallery(lab);
}

/** The host's own exhibits, if it has any, and the system's presets. @param {Lab} lab */
function startGallery({ ui, store, state, actions, connection, rails }) {
  /** @param {{name: string, description: string}} world @param {string} command @param {object} fields */
  function card({ name, description }, command, fields) {
    const onclick = () => {
      rails.closeDrawers();
      actions.ask(command, fields);
    };
    return make("button", { value: name, title: description, onclick }, make("i"), capitalised(name));
  }

  /** @param {HTMLElement} button @param {Uint8Array} png */
  function illustrate(button, png) {
    button.firstChild?.replaceWith(make("img", { src: pngSource(png), alt: "" }));
    return button;
  }

  store.watch(["catalogue"], () => {
    const cards = store.catalogue.exhibits.map((it, number) => illustrate(card(it, "exhibit", { number }), it.picture));
    ui.exhibits.replaceChildren(...cards);
    ui.exhibition.hidden = !cards.length;
  });
  store.watch(["system"], async () => {
    const buttons = store.system.presets.map((preset) => card(preset, "preset", { name: preset.name }));
    ui.gallery.replaceChildren(...buttons);
    // They come again with the system after a lost connection, and the names serve until then.
    const pictures = await connection.query("gallery", { system: state.system }).catch(() => null);
    if (pictures) for (const button of buttons) illustrate(button, pictures[button.value]);
  });
  store.watch(["system", "preset"], () => {
    for (const button of ui.gallery.querySelectorAll("button"))
      button.ariaPressed = String(button.value === state.preset);
  });
}
