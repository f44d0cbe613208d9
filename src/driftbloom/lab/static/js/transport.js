/** Time: play, step, speed, the timeline with its edits, going to a generation, and "Run until". */

import { ask, drag, seek, step, togglePlay } from "./actions.js";
import { byId, capitalised, control, dialog, make, number, onClick } from "./dom.js";
import { announce, notify } from "./notices.js";
import { state, system, watch } from "./store.js";
import { watchCalmly } from "./telemetry.js";

const SPEEDS = [1, 2, 4, 8, 15, 30, 60, 120, 250, 1000];

const [scrub, generation, speed, edits] = ["scrub", "generation", "speed", "edits"].map(control);
let scrubbing = false;
let typing = false;

function showPlaying() {
  byId("play").ariaLabel = state.playing ? "Pause" : "Play";
  byId("play-icon").setAttribute("href", `/icons.svg#${state.playing ? "pause" : "play"}`);
}

function announceMoment() {
  const { playing, counts } = state;
  announce(playing ? "Playing." : `Paused at generation ${state.generation}, population ${number(counts.population)}.`);
}

function showMoment() {
  scrub.max = String(state.end);
  if (!scrubbing) scrub.value = String(state.generation);
  scrub.ariaValueText = `Generation ${state.generation} of ${state.end}`;
  if (!typing) generation.value = String(state.generation);
  if (state.edits.length) byId("edit-marks").style.setProperty("--end", String(Math.max(1, state.end)));
}

function showEdits() {
  const marks = state.edits.map(([at, text]) => {
    const mark = make("i", { title: `Generation ${at}: ${text}`, onclick: () => seek(at) });
    mark.style.left = `calc(100% * ${at} / var(--end))`;
    return mark;
  });
  byId("edit-marks").replaceChildren(...marks);
  const options = state.edits.map(([at, text]) => make("option", { value: String(at) }, `${at}: ${text}`));
  edits.replaceChildren(make("option", { value: "" }, "Edits"), ...options);
  edits.hidden = !options.length;
}

function showStops() {
  const buttons = Object.entries(system().stops).map(([until, label]) => {
    const onclick = () => {
      dialog("until-dialog").close();
      ask("play", { until });
    };
    return make("button", { onclick }, capitalised(label));
  });
  byId("stops").replaceChildren(...buttons);
}

function goToTyped() {
  const digits = generation.value.replaceAll(/[,\s_]/g, "");
  stopTyping();
  if (/^\d+$/.test(digits)) seek(Number(digits));
  else notify("A generation is a whole number, from 0 up.", { trouble: true });
}

function stopTyping() {
  typing = false;
  showMoment();
}

export function startTransport() {
  onClick("play", togglePlay);
  onClick("step", () => step(1));
  onClick("back", () => step(-1));
  speed.append(...SPEEDS.map((rate) => make("option", { value: String(rate) }, `${number(rate)} / s`)));
  speed.append(make("option", { value: "unlimited" }, "Unlimited"));
  speed.addEventListener("change", () => ask("speed", { rate: Number(speed.value) || null }));
  edits.addEventListener("change", () => edits.value && seek(Number(edits.value)));
  edits.addEventListener("blur", () => {
    edits.value = "";
  });

  let scrubs = 0;
  let sweeping = false; // by a pointer or a held key
  scrub.addEventListener("pointerdown", () => {
    sweeping = true;
  });
  scrub.addEventListener("keydown", ({ repeat }) => {
    sweeping = repeat;
  });
  scrub.addEventListener("input", async () => {
    scrubbing = true;
    scrubs++;
    await (sweeping ? drag : seek)(scrub.valueAsNumber);
    scrubbing = --scrubs > 0;
    showMoment();
  });
  generation.addEventListener("focus", () => {
    typing = state.playing; // a running number cannot be typed over
    generation.select();
  });
  generation.addEventListener("input", () => {
    typing = true;
  });
  generation.addEventListener("change", goToTyped);
  generation.addEventListener("blur", stopTyping);

  watch(["playing"], showPlaying);
  watch(["playing", "generation", "counts"], announceMoment);
  watch(["system"], showStops);
  watch(["edits"], showEdits);
  watch(["speed"], () => {
    speed.value = String(state.speed ?? "unlimited");
  });
  watchCalmly(["generation", "end", "edits"], showMoment);
}
