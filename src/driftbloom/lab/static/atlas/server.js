/** Requests to `lab/atlas.py`. Each is a POST, since a browser then always says which page sent it. */

/** @param {string} name @param {object} fields @param {AbortSignal} [signal] */
export async function post(name, fields, signal) {
  const options = { method: "POST", body: JSON.stringify(fields), signal };
  const response = await fetch(`/atlas/api/${name}`, options).catch((error) => {
    throw signal?.aborted ? error : new Error("There is no connection to the server.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @param {string} name @param {object} fields @param {AbortSignal} [signal] @returns {Promise<any>} */
export async function answer(name, fields, signal) {
  return (await post(name, fields, signal)).json();
}

/** Work of which only the newest matters: starting it again, or `stop`, abandons what is under way. */
export class Latest {
  /** @param {(trouble: string) => void} report is told an error's words, and "" after a success */
  constructor(report) {
    this.report = report;
    this.controller = new AbortController();
  }

  stop() {
    this.controller.abort();
  }

  /** @param {(signal: AbortSignal) => Promise<unknown>} work */
  async run(work) {
    this.stop();
    this.controller = new AbortController();
    const { signal } = this.controller;
    try {
      await work(signal);
      if (!signal.aborted) this.report("");
    } catch (error) {
      if (!signal.aborted) this.report(/** @type {Error} */ (error).message);
    }
  }
}
