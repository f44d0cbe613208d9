/** A gallery of finds that can be sorted and filtered. It shows a search, the favourites or a folder alike. */

import { capitalised, make, number, onClick } from "./dom.js";
import { Favourites } from "./favourites.js";
import { Films } from "./films.js";
import { fillSelect } from "./grid.js";

/** @import {Lab} from "./mount.js" */
/** @import {Value} from "./types.js" */
/**
 * @typedef {{link: string, film: Uint8Array<ArrayBuffer>, colours: string[]}} Card
 * @typedef {{number: number, sought: string, title: string, facts: Record<string, Value>, card?: Card}} Entry
 * @typedef {{entries: Entry[], words: string, cardOf: (entry: Entry) => Promise<Card>}} Listing
 */

const AT_FIRST = 60; // tiles, and as many again for each "Show more"
const COMPARISON = /([a-z_]+)\s*([<>]=?|=)\s*([^\s,]+)/g;

export class Finds {
  /** @type {Listing | null} */
  #listing = null;
  /** @type {Map<number, HTMLElement>} By the entry's number. A tile stays while others come, and so does the focus. */
  #tiles = new Map();
  #most = AT_FIRST;

  /** @param {Lab} lab @param {(entry: Entry, card: Card) => void} moreLike */
  constructor(lab, moreLike) {
    const { ui } = lab;
    this.lab = lab;
    this.moreLike = moreLike;
    this.favourites = new Favourites(lab.autosave.database);
    this.films = new Films(ui.findsView, lab.signal);
    ui.findsMove.checked = !matchMedia("(prefers-reduced-motion: reduce)").matches;
    ui.findsMove.onchange = () => this.films.play(ui.findsMove.checked);
    ui.findsFilter.oninput = ui.findsOrder.onchange = () => this.#fromTheTop();
    onClick(ui.findsReverse, () => {
      ui.findsReverse.ariaPressed = String(ui.findsReverse.ariaPressed !== "true");
      this.#fromTheTop();
    });
    onClick(ui.findsMore, () => {
      this.#most += AT_FIRST;
      this.#draw();
    });
  }

  /** Show a listing, or what has been added to the one on show. @param {Listing} listing */
  show(listing) {
    const { findsOrder, findsFilter } = this.lab.ui;
    if (listing !== this.#listing) {
      this.#listing = listing;
      this.#tiles.clear();
      this.#most = AT_FIRST;
      findsFilter.value = "";
    }
    const names = [...new Set(listing.entries.slice(0, AT_FIRST).flatMap(({ facts }) => Object.keys(facts)))];
    if (String(["", ...names]) !== String([...findsOrder.querySelectorAll("option")].map((it) => it.value))) {
      /** @type {[string, string][]} */
      const choices = names.map((name) => [name, capitalised(name.replaceAll("_", " "))]);
      fillSelect(findsOrder, [["", "As listed"], ...choices], names.includes(findsOrder.value) ? findsOrder.value : "");
    }
    findsFilter.placeholder = names.includes("period") ? "traveller period>6" : "bands occupancy<0.3";
    this.#draw();
  }

  #fromTheTop() {
    this.#most = AT_FIRST;
    this.lab.ui.findsView.scrollTop = 0;
    this.#draw();
  }

  #draw() {
    const [{ ui }, listing] = [this.lab, this.#listing];
    if (!listing) return;
    const by = ui.findsOrder.value;
    const passing = listing.entries.filter(filterOf(ui.findsFilter.value));
    if (by) passing.sort((a, b) => Number(a.facts[by] > b.facts[by]) - Number(a.facts[by] < b.facts[by]));
    if (ui.findsReverse.ariaPressed === "true") passing.reverse();
    const shown = passing.slice(0, this.#most);
    this.#tiles = new Map(shown.map((it) => [it.number, this.#tiles.get(it.number) ?? this.#tile(it, listing)]));
    const wanted = new Set(this.#tiles.values());
    for (const tile of [...ui.finds.children]) if (!wanted.has(/** @type {any} */ (tile))) tile.remove();
    for (const [place, entry] of shown.entries()) {
      const tile = /** @type {HTMLElement} */ (this.#tiles.get(entry.number));
      if (ui.finds.children[place] !== tile) ui.finds.insertBefore(tile, ui.finds.children[place] ?? null);
      /** @type {HTMLElement} */ (tile.querySelector("small")).textContent = detailOf(entry, by);
    }
    ui.findsMore.hidden = shown.length === passing.length;
    const matching = passing.length < listing.entries.length ? ` Matching the filter: ${number(passing.length)}.` : "";
    ui.findsWords.textContent = listing.words + matching;
  }

  /** @param {Entry} entry @param {Listing} listing */
  #tile(entry, listing) {
    const { ui, rails, actions } = this.lab;
    const picture = make("span", { className: "thumbnail" });
    const settings = Object.entries(entry.facts).map(([name, value]) => `${name} = ${value}`);
    const open = make(
      "button",
      { className: "open", title: settings.join("\n") },
      picture,
      make("span", {}, entry.title),
    );
    const like = make("button", { className: "quiet" }, "More like this");
    const star = make("button", { className: "icon star", title: "Favourite", ariaLabel: "Favourite" });
    star.innerHTML = '<svg aria-hidden="true"><use href="#icon-star"/></svg>';
    const row = make("div", { className: "row" }, like, star);
    const loading = listing.cardOf(entry).then(async (card) => {
      star.ariaPressed = String(this.favourites.has(card));
      picture.append(await this.films.canvas(card.film, card.colours));
      return card;
    });
    loading.catch((error) => picture.replaceChildren(error.message));
    /** @param {HTMLElement} button @param {(card: Card) => unknown} act */
    const withCard = (button, act) => onClick(button, () => loading.then(act, () => {}));
    withCard(open, async ({ link }) => {
      ui.discoverDialog.close();
      rails.closeDrawers();
      const { error, cancelled } = await actions.ask("link", { text: link });
      if (!error && !cancelled && ui.findsMove.checked) actions.ask("play");
    });
    withCard(like, (card) => this.moreLike(entry, card));
    withCard(star, async (card) => {
      const adding = !this.favourites.has(card);
      star.ariaPressed = String(adding);
      if (!adding) this.favourites.remove(card);
      else if (!(await this.favourites.add(entry, card))) ui.favouritesUnstored.hidden = false;
    });
    return make("li", {}, open, make("small"), row);
  }
}

/** A line under the title. @param {Entry} entry @param {string} by the fact that the gallery is sorted by */
function detailOf({ facts }, by) {
  const usual = "share" in facts ? ["population", "count"] : ["population"];
  const names = [...new Set([...usual, by])].filter((name) => name in facts && name !== "code");
  return names.map((name) => `${name.replaceAll("_", " ")} ${facts[name]}`).join(", ");
}

/** Every comparison, such as `period > 6`, must hold, and every other word must be in the title or the code. @param {string} text */
function filterOf(text) {
  const lower = text.toLowerCase();
  const comparisons = [...lower.matchAll(COMPARISON)];
  const words = lower.replaceAll(COMPARISON, " ").split(/[\s,]+/);
  return (/** @type {Entry} */ { title, facts }) =>
    words.every((word) => `${title} ${facts.code ?? ""}`.toLowerCase().includes(word)) &&
    comparisons.every(([, name, sign, given]) => {
      const [value, limit] = [facts[name], Number(given)];
      if (typeof value !== "number") return sign === "=" && String(value) === given;
      return (
        (sign.includes("=") && value === limit) || (sign[0] === "<" ? value < limit : sign[0] === ">" && value > limit)
      );
    });
}
