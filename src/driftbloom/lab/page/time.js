/** Time: play, step, speed, the timeline with its edits, going to a generation, and "Run until". */

import { capitalised, make, number, onClick } from "./dom.js";
import { readNumber } from "./numbers.js";
import { sitesDiffer } from "./pair.js";

/** @import {Lab} from "./mount.js" */

const SPEEDS = [1, 2, 4, 8, 15, 30, 60, 120, 250, 1000];

/** @param {Lab} lab */
export function startTime({ ui, store, state, actions, notices }) {
  const { scrub, generation, speed, edits } = ui;
  let scrubbing = false;
  let typing = false;

  function showPlaying() {
    ui.play.ariaLabel = state.playing ? "Pause" : "Play";
    ui.playIcon.setAttribute("href", `#icon-${state.playing ? "pause" : "play"}`);
  }

  function announceMoment() {
    const { playing, counts } = state;
    const how = state.difference ? sitesDiffer(state.difference.differing) : `population ${number(counts.population)}`;
    notices.announce(playing ? "Playing." : `Paused at generation ${state.generation}, ${how}.`);
  }

  function showMoment() {
    scrub.max = String(state.end);
    if (!scrubbing) scrub.value = String(state.generation);
    scrub.ariaValueText = `Generation ${state.generation} of ${state.end}`;
    if (!typing) generation.value = String(state.generation);
    if (state.edits.length) ui.editMarks.style.setProperty("--end", String(Math.max(1, state.end)));
  }

  function showEdits() {
    const marks = state.edits.map(([at, text]) => {
      const mark = make("i", { title: `Generation ${at}: ${text}`, onclick: () => actions.seek(at) });
      mark.style.left = `calc(100% * ${at} / var(--end))`;
      return mark;
    });
    ui.editMarks.replaceChildren(...marks);
    const options = state.edits.map(([at, text]) => make("option", { value: String(at) }, `${at}: ${text}`));
    edits.replaceChildren(make("option", { value: "" }, "Edits"), ...options);
    edits.hidden = !options.length;
  }

  function showStops() {
    const buttons = Object.entries(store.system.stops).map(([until, label]) => {
      const onclick = () => {
        ui.untilDialog.close();
        actions.ask("play", { until });
      };
      return make("button", { onclick }, capitalised(label));
    });
    ui.stops.replaceChildren(...buttons);
  }

  function goToTyped() {
    const { value, error } = readNumber("Generation", generation.value, true);
    stopTyping();
    if (value === undefined) notices.notify(error, { trouble: true });
    else actions.seek(value);
  }

  function stopTyping() {
    typing = false;
    showMoment();
  }

  onClick(ui.play, () => actions.togglePlay());
  onClick(ui.step, () => actions.step(1));
  onClick(ui.back, () => actions.step(-1));
  speed.append(...SPEEDS.map((rate) => make("option", { value: String(rate) }, `${number(rate)} / s`)));
  speed.append(make("option", { value: "unlimited" }, "Unlimited"));
  speed.addEventListener("change", () => actions.ask("speed", { rate: Number(speed.value) || null }));
  edits.addEventListener("change", () => edits.value && actions.seek(Number(edits.value)));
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
    await actions[sweeping ? "drag" : "seek"](scrub.valueAsNumber);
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

  store.watch(["playing"], showPlaying);
  store.watch(["playing", "generation", "counts"], announceMoment);
  store.watch(["system"], showStops);
  store.watch(["edits"], showEdits);
  store.watch(["speed"], () => {
    speed.value = String(state.speed ?? "unlimited");
  });
  store.watchCalmly(["generation", "end", "edits"], showMoment);
}
