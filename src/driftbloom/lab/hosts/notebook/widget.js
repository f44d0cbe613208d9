/** The notebook's end of the page: a transport over a widget's messages, and good manners toward the notebook. */

/** @import {Transport} from "../../page/connection.js" */

/** @type {Record<string, string>} The page's files by their paths. `widget.py` fills it. */
const FILES = {};
const PIECE = 2 ** 22; // bytes; Jupyter's server drops a connection that sends over 10 MB at once
const LONGEST_SILENCE_MS = 10_000;
const THEME_EVERY_MS = 300;
const IMPORT = /^(import [^;]*? from )"(.+?)"/gm;

/** A module of the page as a URL that can be imported. @param {string} path @param {Map<string, string>} made */
function moduleUrl(path, made) {
  if (!made.has(path)) {
    const source = FILES[path].replaceAll(IMPORT, (_, start, relative) => {
      return `${start}"${moduleUrl(new URL(relative, `file:///${path}`).pathname.slice(1), made)}"`;
    });
    made.set(path, URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
  }
  return /** @type {string} */ (made.get(path));
}

/** A browser never frees a module, so the labs of a notebook share the page's code. @returns {Promise<typeof import("../../page/mount.js")>} */
function pageCode() {
  const shared = /** @type {Record<symbol, any>} */ (/** @type {unknown} */ (globalThis));
  const key = Symbol.for(`driftbloom ${Object.values(FILES).join("")}`);
  shared[key] ??= import(moduleUrl("mount.js", new Map()));
  return shared[key];
}

/** @param {any} model @returns {Transport} */
function widgetTransport(model) {
  return {
    file: async (name) => FILES[name],
    connect(listener, signal) {
      const view = listener.tab();
      let lastSaid = 0;
      /** @param {string} kind @param {ArrayBuffer[]} buffers */
      function say(kind, buffers = []) {
        lastSaid = performance.now();
        model.send({ view, kind }, undefined, buffers);
      }
      /** @param {{view: string, lost?: string, again?: boolean}} content @param {DataView<ArrayBuffer>[]} buffers */
      function hear(content, [frame] = []) {
        if (content.view !== view) return;
        if (content.lost) listener.lost(content.lost);
        else listener.received(frame.buffer.slice(frame.byteOffset, frame.byteOffset + frame.byteLength));
        if (content.again) say("join");
        // The page answers no report of progress, and the kernel takes a long silence for a closed view.
        else if (performance.now() - lastSaid > LONGEST_SILENCE_MS) say("piece");
      }
      const end = () => listener.lost("The kernel has ended. Run the cell again.");
      model.on("msg:custom", hear);
      model.on("comm_live_update", end);
      addEventListener("pagehide", () => say("leave"), { signal });
      signal.addEventListener("abort", () => {
        model.off("msg:custom", hear);
        model.off("comm_live_update", end);
        say("leave");
      });
      say("join");
      return (message) => {
        for (let at = 0; at < message.length; at += PIECE) {
          say(at + PIECE < message.length ? "piece" : "message", [message.slice(at, at + PIECE).buffer]);
        }
      };
    },
  };
}

/** Every notebook has its own way to name its theme, but each gives its outputs a text colour. @param {HTMLElement} root @param {AbortSignal} signal */
function followTheme(root, signal) {
  const probe = document.createElement("span");
  probe.style.color = "oklch(from currentColor l 0 0)";
  root.append(probe);
  const follow = () => {
    const lightness = Number(/[\d.]+/.exec(getComputedStyle(probe).color)?.[0]);
    root.style.setProperty("--driftbloom-scheme", lightness > 0.6 ? "dark" : "light");
  };
  follow();
  const timer = setInterval(follow, THEME_EVERY_MS); // no event tells of a change in all of them
  signal.addEventListener("abort", () => clearInterval(timer));
}

/** Keys and the clipboard stay inside the lab that has the focus. @param {HTMLElement} root */
function keepInput(root) {
  for (const name of ["lmSuppressShortcuts", "jpSuppressContextMenu"]) root.dataset[name] = "true";
  for (const type of ["keydown", "keypress", "keyup", "copy", "cut", "paste", "mousedown", "dblclick"]) {
    root.addEventListener(type, (event) => event.stopPropagation());
  }
}

export default {
  /** @param {{model: any, el: HTMLElement, signal: AbortSignal}} view */
  async render({ model, el, signal }) {
    const root = document.createElement("div");
    root.style.cssText += `height: ${model.get("height")}px; max-height: 90vh; width: 100%; min-width: 320px`;
    root.style.cssText += "overflow: hidden; border-radius: 6px; outline: 1px solid #8884; outline-offset: -1px";
    const hidePicture = document.createElement("style");
    hidePicture.textContent = `.${model.get("picture_class")} { display: none }`;
    root.append(hidePicture);
    el.append(root);
    followTheme(root, signal);
    keepInput(root);
    const lab = await (await pageCode()).mount(root, widgetTransport(model));
    const leave = () => {
      lab.unmount();
      root.remove();
    };
    if (signal.aborted) leave();
    signal.addEventListener("abort", leave);
  },
};
