/** The only module that talks to the session. It matches replies to requests, and paces the session's frames. */

import { pack, unpack } from "./wire.js";

/**
 * @typedef {object} Transport What a host gives the page.
 * @property {(listener: Listener, signal: AbortSignal) => (message: Uint8Array<ArrayBuffer>) => void} connect
 *   Joins the page to a session until the signal, again after every loss, and returns the way to send to it.
 * @property {(name: string) => Promise<string>} file One of the page's own files, by its path in this folder.
 * @property {string} [address] Where a link opens this lab, if anywhere.
 *
 * @typedef {object} Listener
 * @property {() => string} tab Names this page's session, for a host that has many.
 * @property {(frame: ArrayBuffer) => void} received
 * @property {(why: string, takenOver?: boolean) => void} lost `takenOver` says that another page now has the session.
 *
 * @typedef {{tab: () => string, opened: () => void, takenOver?: () => void, changed: (changes: any) => void}} User
 * @typedef {{error?: string, result?: any, cancelled?: boolean}} Reply
 */

const HIDDEN_FRAME_MS = 1000;
const SLOW_MS = 800;

export class Connection {
  isOpen = false;
  /** @type {(message: Uint8Array<ArrayBuffer>) => void} */
  #send = () => {};
  /** @type {User | null} */
  #user = null;
  /** @type {Map<number, (reply: Reply) => void>} */
  #waiting = new Map();
  #slow = 0; // requests that have waited long
  #lastId = 0;
  #unseenFrames = 0;

  /** @param {Transport} transport @param {AbortSignal} signal */
  constructor(transport, signal) {
    this.transport = transport;
    this.signal = signal;
    signal.addEventListener("abort", () => this.#close());
  }

  /** @param {User} user */
  open(user) {
    if (this.signal.aborted) return;
    this.#user = user;
    /** @type {Listener} */
    const listener = {
      tab: user.tab,
      received: (frame) => this.#receive(unpack(frame)),
      lost: (why, takenOver) => {
        this.#close();
        if (takenOver) user.takenOver?.();
        user.changed({ offline: why, busy: null });
      },
    };
    this.#send = this.transport.connect(listener, this.signal);
  }

  /** A command. It resolves once the state shows its effect. @param {string} type @param {object} fields */
  async request(type, fields = {}) {
    let slow = false;
    const timer = setTimeout(() => {
      slow = true;
      this.#user?.changed({ slow: ++this.#slow > 0 });
    }, SLOW_MS);
    const reply = await this.#ask(++this.#lastId, type, fields);
    clearTimeout(timer);
    if (slow) this.#user?.changed({ slow: --this.#slow > 0 });
    return reply;
  }

  /**
   * A question that changes nothing. It throws for an error, and once the signal gives it up.
   * @param {string} type @param {object} fields @param {AbortSignal} [signal] @returns {Promise<any>}
   */
  async query(type, fields, signal) {
    signal?.throwIfAborted();
    const id = ++this.#lastId;
    const giveUp = () => this.#post({ type: "cancel", query: id });
    signal?.addEventListener("abort", giveUp);
    const { error, result } = await this.#ask(id, type, fields);
    signal?.removeEventListener("abort", giveUp);
    signal?.throwIfAborted();
    if (error) throw new Error(error);
    return result;
  }

  /** Stop the long command that the session is busy with. It jumps the queue. */
  cancel() {
    this.#post({ type: "cancel" });
  }

  /** @param {number} id @param {string} type @param {object} fields @returns {Promise<Reply>} */
  #ask(id, type, fields) {
    if (!this.isOpen) return Promise.resolve({ error: "That was not done, as there was no connection." });
    this.#post({ type, id, ...fields });
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }

  /** @param {object} message */
  #post(message) {
    if (this.isOpen) this.#send(pack(message));
  }

  /** @param {any} message */
  #receive({ frame, replies = [], ...changes }) {
    if (this.signal.aborted) return;
    if (frame && this.#unseenFrames++ === 0) this.#acknowledgeSoon();
    if (changes.catalogue) this.isOpen = true; // a session's first words
    this.#user?.changed({ busy: null, ...changes, ...(changes.catalogue && { offline: null }) });
    if (changes.catalogue) this.#user?.opened();
    for (const { id, ...reply } of replies) {
      this.#waiting.get(id)?.(reply);
      this.#waiting.delete(id);
    }
  }

  /** The session sends no more frames until these are drawn, so a slow or hidden tab skips some and never lags. */
  #acknowledgeSoon() {
    const acknowledge = () => {
      clearTimeout(timer);
      cancelAnimationFrame(drawing);
      if (this.#unseenFrames) this.#post({ type: "seen", frames: this.#unseenFrames });
      this.#unseenFrames = 0;
    };
    const timer = setTimeout(acknowledge, HIDDEN_FRAME_MS);
    const drawing = requestAnimationFrame(acknowledge);
  }

  #close() {
    this.isOpen = false;
    this.#unseenFrames = 0;
    for (const resolve of this.#waiting.values()) resolve({ error: "The connection was lost before an answer came." });
    this.#waiting.clear();
  }
}

/** The `file` of a transport whose host serves this folder. @param {string} name */
export async function fetchFile(name) {
  const response = await fetch(new URL(name, import.meta.url));
  if (!response.ok) throw new Error(`${name} could not be loaded: ${await response.text()}`);
  return response.text();
}
