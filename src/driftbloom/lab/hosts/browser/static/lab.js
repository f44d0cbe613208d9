/** A site's page: the worker starts behind a picture and a progress bar, and then the lab takes their place. */

import { SessionWorker } from "./session-worker.js";

const DOWNLOAD_SHARE = 0.8; // of the bar; the rest is for Python's start

const loading = /** @type {HTMLElement} */ (document.getElementById("loading"));
const bar = /** @type {HTMLProgressElement} */ (loading.querySelector("progress"));
const words = /** @type {HTMLElement} */ (loading.querySelector("p"));
const site = JSON.parse(document.getElementById("site")?.textContent ?? "");

/** @param {import("./session-worker.js").Progress} progress */
function show({ bytes, allBytes, stages, allStages }) {
  bar.value = (DOWNLOAD_SHARE * bytes) / allBytes + ((1 - DOWNLOAD_SHARE) * stages) / allStages;
  words.ariaBusy = String(bytes < allBytes); // a screen reader need not hear of every change
  words.textContent = bytes < allBytes ? `Downloading: ${Math.floor((100 * bytes) / allBytes)}%` : "Starting the lab…";
}

try {
  words.textContent = "Loading…";
  const worker = new SessionWorker(site, show);
  const [{ mount }, { fetchFile }] = await Promise.all([
    import("../../../page/mount.js"),
    import("../../../page/connection.js"),
    worker.ready,
  ]);
  const transport = {
    connect: worker.connect.bind(worker),
    file: fetchFile,
    address: new URL(".", location.href).href,
  };
  await mount(document.body, transport, { wholePage: true, embed: new URLSearchParams(location.search).has("embed") });
  loading.remove();
  // Not before, so that it takes the files from the browser's cache. Some private windows refuse it.
  navigator.serviceWorker?.register("service-worker.js").catch(console.warn);
} catch (error) {
  bar.hidden = true;
  words.ariaBusy = "false";
  words.textContent = `The lab could not start. ${/** @type {Error} */ (error).message} Reload to try again.`;
}
