/** What the lab and the atlas both stand on: a shadow root with their markup and styles, and one signal that ends all. */

import { make } from "./dom.js";

/** @import {Transport} from "./connection.js" */
/**
 * @typedef {HTMLInputElement & Pick<HTMLDialogElement, "open" | "close" | "showModal">} Control
 *   Any element of the markup, typed for whichever kind its user knows it to be.
 */

export class Shell {
  /**
   * @param {HTMLElement} root it is filled, so it needs a height
   * @param {Transport} transport
   * @param {string} markup the name of its file
   * @param {string[]} styles the names of theirs, in `css/`
   */
  static async open(root, transport, markup, styles) {
    const names = [markup, ...styles.map((name) => `css/${name}.css`)];
    const [html, ...sheets] = await Promise.all(names.map((name) => transport.file(name)));
    return new Shell(root, html, sheets);
  }

  /** @param {HTMLElement} root @param {string} html @param {string[]} sheets */
  constructor(root, html, sheets) {
    const { content } = make("template", { innerHTML: html });
    /** The markup's named elements, with `copy-link` as `copyLink`. Nothing is ever looked for in the document. */
    this.ui = /** @type {Record<string, Control>} */ ({});
    for (const element of content.querySelectorAll("[id]")) {
      this.ui[element.id.replaceAll(/-(.)/g, (_, letter) => letter.toUpperCase())] = /** @type {any} */ (element);
    }
    this.host = document.createElement("driftbloom-page");
    this.shadow = this.host.attachShadow({ mode: "open" });
    this.shadow.append(make("style", {}, sheets.join("\n")), content);
    root.append(this.host);
    this.ending = new AbortController();
    /** Whatever reaches outside the shadow root, or into the future, must end with this. */
    this.signal = this.ending.signal;
  }

  /** @param {Node} element */
  hasFocusIn(element) {
    return element.contains(this.shadow.activeElement);
  }

  unmount() {
    this.ending.abort();
    this.host.remove();
  }
}
