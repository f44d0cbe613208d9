/** The site's transport: the page's end of the worker that runs its session. */

/** @import {Listener} from "../../../page/connection.js" */
/**
 * @typedef {{worker: string, sizes: Record<string, number>}} Site Its script, and the bytes of each file that it loads.
 * @typedef {{bytes: number, allBytes: number, stages: number, allStages: number}} Progress
 */

const GB = 2 ** 30;
const MOST_RESTARTS = 3;

export class SessionWorker {
  /** @type {Listener | null} */
  #listener = null;
  #port = new MessageChannel().port1; // to the session
  #restarts = 0;
  #starting = Promise.withResolvers();
  ready = this.#starting.promise;

  /** @param {Site} site @param {(progress: Progress) => void} onProgress */
  constructor(site, onProgress) {
    this.site = site;
    this.onProgress = onProgress;
    this.worker = this.#start();
  }

  /** @param {Listener} listener @param {AbortSignal} signal */
  connect(listener, signal) {
    this.#listener = listener;
    this.#openSession(listener);
    signal.addEventListener("abort", () => {
      this.#listener = this.#port.onmessage = null;
      this.#port.postMessage(null);
    });
    return (/** @type {Uint8Array<ArrayBuffer>} */ message) => this.#port.postMessage(message, [message.buffer]);
  }

  /** @param {Listener} listener */
  #openSession(listener) {
    const { port1, port2 } = new MessageChannel();
    this.#port = port1;
    port1.onmessage = ({ data }) => listener.received(data);
    this.worker.postMessage(null, [port2]);
  }

  #start() {
    const worker = new Worker(this.site.worker, { type: "module" });
    worker.onerror = ({ message }) => this.#fail(message || "Its worker could not be loaded.");
    worker.onmessage = ({ data }) => {
      if (data.failure) this.#fail(data.failure);
      else if (data.progress) this.onProgress(data.progress);
      else if (this.#listener) this.#openSession(this.#listener);
      else this.#starting.resolve(null);
    };
    const files = Object.entries(this.site.sizes).map(([name, size]) => [new URL(name, location.href).href, size]);
    worker.postMessage({ files, deviceMemory: deviceMemory() });
    return worker;
  }

  /** A new session gets the worlds back from the page's autosave, as a restarted server does. @param {string} why */
  #fail(why) {
    this.worker.onerror = this.worker.onmessage = null;
    this.worker.terminate();
    if (!this.#listener) return this.#starting.reject(new Error(why));
    const again = ++this.#restarts <= MOST_RESTARTS;
    this.#listener.lost(`The lab stopped. ${why} ${again ? "Starting it again…" : "Reload to go on."}`);
    if (again) this.worker = this.#start();
  }
}

/** In bytes. Where a browser does not tell, a touch screen is taken for a modest phone. */
function deviceMemory() {
  const told = /** @type {{deviceMemory?: number}} */ (navigator).deviceMemory;
  return GB * (told ?? (matchMedia("(pointer: coarse)").matches ? 2 : 8));
}
