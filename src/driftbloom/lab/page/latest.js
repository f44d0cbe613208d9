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
