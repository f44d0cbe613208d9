/** The context rail's other side: the explanation of the selected site, and the life of its organism. */

import { capitalised, make, number, onClick } from "./dom.js";
import { legendItem, section } from "./guide.js";

/** @import {Lab} from "./mount.js" */
/** @import {Explanation, Section, Site} from "./types.js" */

// A site, an offset or a vector, with any punctuation that must stay on its line.
const PAIR = /(\([-+]?[\d.]+, [-+]?[\d.]+\)[.,;:]?)/;
const SITE = /^(\((\d+), (\d+)\))(.?)$/;
const LONGEST_OPEN_TABLE = 12; // rows

/** Text in which every site is a link. @param {string} text @param {(site: Site) => unknown} go */
export function withLinks(text, go) {
  return text.split(PAIR).map((part, index) => {
    if (index % 2 === 0) return part;
    const [, name, x, y, after] = SITE.exec(part) ?? [];
    if (!name) return make("span", { className: "pair" }, part);
    const link = make("button", { className: "link", onclick: () => go([Number(x), Number(y)]) }, name);
    return make("span", { className: "pair" }, link, after);
  });
}

/** @param {Lab} lab */
export function startInspector({ ui, shell, store, state, actions, notices }) {
  /** Whether the user has opened or closed a table, by its section's title. @type {Map<string, boolean>} */
  const opened = new Map();

  const linked = (/** @type {string} */ text) => withLinks(text, (site) => actions.select(site));

  /** @param {Section} given */
  function evidence({ title, facts, table }) {
    const pairs = facts.flatMap(([label, text]) => [make("dt", {}, ...linked(label)), make("dd", {}, ...linked(text))]);
    const element = section(title, ...(pairs.length ? [make("dl", {}, ...pairs)] : []));
    if (table.length > 1) element.append(foldedTable(title, table));
    return element;
  }

  /** @param {string} title @param {string[][]} table */
  function foldedTable(title, [header, ...rows]) {
    const label = make("summary", {}, `${capitalised(header.join(", ").toLowerCase())} (${number(rows.length)})`);
    const details = make("details", { open: opened.get(title) ?? rows.length <= LONGEST_OPEN_TABLE }, label);
    const head = make("thead", {}, make("tr", {}, ...header.map((text) => make("th", { scope: "col" }, text))));
    const lines = rows.map((row) => make("tr", {}, ...row.map((text) => make("td", {}, ...linked(text)))));
    const grid = make("table", {}, head, make("tbody", {}, ...lines));
    details.append(make("div", { className: "table", tabIndex: 0, role: "group", ariaLabel: title }, grid));
    label.onclick = () => opened.set(title, !details.open);
    return details;
  }

  function showExplanation() {
    const { explanation } = state;
    const focused = shell.hasFocusIn(ui.inspector) || shell.hasFocusIn(ui.evidence);
    ui.inspector.hidden = !explanation;
    const { contrast, pair } = state;
    /** @type {[name: string, why: Explanation][]} */
    const sides = explanation ? [[pair ? `${pair.side}: ` : "", explanation]] : [];
    if (contrast) sides[pair?.side === "A" ? "push" : "unshift"]([pair?.side === "A" ? "B: " : "A: ", contrast.other]);
    const summaries = sides.map(([name, { summary }]) => name + summary);
    const sections = sides.flatMap(([name, why]) => why.sections.map((it) => ({ ...it, title: name + it.title })));
    ui.evidence.replaceChildren(...sections.map(evidence));
    ui.verdictText.textContent = summaries.join(" ") || "Pause to see why.";
    if (!explanation) return;
    const { site, generation, occupied } = explanation;
    ui.site.textContent = `Site (${site.join(", ")}) at generation ${generation}`;
    ui.summary.replaceChildren(...linked(summaries[0]));
    ui.otherSummary.replaceChildren(...linked(summaries[1] ?? ""));
    ui.organism.hidden = !occupied;
    notices.announce(`${ui.site.textContent}. ${summaries.join(" ")}`);
    // A link that was followed is gone, and has taken the focus with it.
    if (focused && !shell.hasFocusIn(ui.context)) ui.site.focus();
  }

  function showKey() {
    const mark = state.explanation?.mark;
    const symbols = store.overlays.filter(({ sites }) => sites.rows.length).map(({ symbol }) => symbol);
    ui.overlayKey.replaceChildren(...[...(mark ? [mark] : []), ...symbols].map((it) => legendItem(store, it)));
  }

  function showLife() {
    const { life } = state;
    ui.lifeSummary.textContent = life?.summary ?? "";
    const items = (life?.moments ?? []).map(({ generation, site, text }) => {
      const where = `${generation} at (${site.join(", ")})`;
      const onclick = () => actions.seek(generation, site);
      const link = make("button", { className: "link", ariaLabel: `Generation ${where}`, onclick }, where);
      return make("li", {}, link, make("span", {}, ...withLinks(text, (other) => actions.seek(generation, other))));
    });
    ui.moments.replaceChildren(...items);
  }

  onClick(ui.deselect, () => actions.select(null));
  onClick(ui.follow, () => actions.toggleFollow());
  onClick(ui.trace, () => actions.ask("trace", { on: true }));
  onClick(ui.closeLife, () => actions.ask("trace", { on: false }));
  store.watch(["explanation", "contrast", "pair"], showExplanation);
  store.watch(["explanation", "lineage"], showKey);
  store.watch(["selected"], () => ui.verdict.toggleAttribute("hidden", !state.selected));
  store.watch(["life"], showLife);
  store.watch(["following"], () => {
    ui.follow.ariaPressed = String(state.following);
  });
  store.watch(["explanation", "life", "walk", "playing"], () => {
    ui.life.hidden = !state.life || state.playing;
    ui.guide.hidden = !ui.life.hidden || Boolean(state.explanation || (state.walk && !state.playing));
  });
}
