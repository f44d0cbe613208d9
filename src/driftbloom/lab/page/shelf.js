/** The shelf of kept stamps, which all tabs of a browser share. */

import { download, make, onClick, pngSource, randomName } from "./dom.js";
import { openBytes } from "./opening.js";

/** @import {Lab} from "./mount.js" */
/** @import {Stamp} from "./types.js" */
/** @typedef {Stamp & {name: string, kept: number}} Kept `kept` is when. */

const SHELF = "shelf"; // stored like an autosave with an entry for each stamp, but with no header, so it never expires
const LONGEST_NAME = 60;

export class Shelf {
  /** @type {Map<string, Kept>} Those that the browser would not store, by id. They last as long as the page. */
  #unstored = new Map();

  /** @param {Lab} lab */
  constructor(lab) {
    this.lab = lab;
    onClick(lab.ui.showShelf, () => this.show());
  }

  /** The way onto the shelf. `stamps.stamp` in the session makes a stamp. @param {Stamp} stamp @param {string} [name] */
  async keep({ rle, picture, detail }, name) {
    const numbers = (await this.#all()).map(([, it]) => Number(/^Stamp (\d{1,9})$/.exec(it.name)?.[1] ?? 0));
    name ??= `Stamp ${Math.max(0, ...numbers) + 1}`;
    // Copies, or the whole frame that they came in would be stored.
    const kept = { rle: rle.slice(), picture: picture.slice(), detail, name, kept: Date.now() };
    const until = (await this.#put(randomName(), kept)) ? "" : ", but this browser will not store it past a reload";
    const { ui, notices } = this.lab;
    notices.notify(
      `${name} is on the shelf${until}.`,
      ui.clipboard.hidden ? { action: ["Show", () => this.show()] } : {},
    );
  }

  async show() {
    const { ui, notices } = this.lab;
    const all = await this.#all();
    notices.dismiss();
    ui.stamps.replaceChildren(...all.map(([id, kept]) => this.#row(id, kept)));
    ui.noStamps.hidden = all.length > 0;
    ui.unstored.hidden = !this.#unstored.size;
    ui.shelfDialog.showModal();
  }

  /** The newest first. */
  async #all() {
    const stored = /** @type {Record<string, Kept>} */ (await this.lab.autosave.database.entries(SHELF));
    return Object.entries({ ...stored, ...Object.fromEntries(this.#unstored) }).sort(([, a], [, b]) => b.kept - a.kept);
  }

  /** Returns whether it is stored. @param {string} id @param {Kept} value */
  async #put(id, value) {
    this.#unstored.set(id, value);
    const stored = await this.lab.autosave.database.write(({ entries }) =>
      entries.put({ tab: SHELF, name: id, value }),
    );
    if (stored && this.#unstored.get(id) === value) this.#unstored.delete(id);
    return stored;
  }

  /** @param {string} id */
  #remove(id) {
    this.#unstored.delete(id);
    this.lab.autosave.database.write(({ entries }) => entries.delete([SHELF, id]));
  }

  /** @param {string} id @param {Kept} kept */
  #row(id, kept) {
    const { ui, rails } = this.lab;
    const picture = make("button", { className: "picture" }, make("img", { src: pngSource(kept.picture), alt: "" }));
    const name = make("input", { value: kept.name, ariaLabel: "Name", maxLength: LONGEST_NAME, autocomplete: "off" });
    const [save, remove] = ["download", "remove"].map((icon) =>
      make("button", { className: "icon", innerHTML: `<svg aria-hidden="true"><use href="#icon-${icon}"/></svg>` }),
    );
    const [gone, restore] = [make("span"), make("button", {}, "Put it back")];
    const parts = [picture, make("div", {}, name, make("small", {}, kept.detail)), save, remove];
    const row = make("li", {}, ...parts);

    const label = () => {
      for (const [verb, button] of Object.entries({ Paste: picture, Download: save, Remove: remove })) {
        Object.assign(button, { title: verb, ariaLabel: `${verb} ${kept.name}` });
      }
    };
    label();
    onClick(picture, () => {
      ui.shelfDialog.close();
      rails.closeDrawers();
      openBytes(this.lab, `${kept.name}.rle`, kept.rle);
    });
    name.addEventListener("input", () => {
      kept = { ...kept, name: name.value.trim() || kept.name };
      label();
      this.#put(id, kept);
    });
    name.addEventListener("blur", () => Object.assign(name, { value: kept.name }));
    onClick(save, () => download(`${kept.name}.rle`, new Blob([kept.rle])));
    onClick(remove, () => {
      this.#remove(id);
      gone.textContent = `Removed ${kept.name}.`;
      row.replaceChildren(gone, restore);
      restore.focus();
    });
    onClick(restore, () => {
      this.#put(id, kept);
      row.replaceChildren(...parts);
      picture.focus();
    });
    return row;
  }
}
