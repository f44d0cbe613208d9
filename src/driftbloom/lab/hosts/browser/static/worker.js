/** Runs `host.py`. The page first says what to load, and once that is ready, sends a port for each session. */

import { startPython } from "./python.js";

const progress = { bytes: 0, allBytes: 0, stages: 0, allStages: 3 };

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  console.error(event.reason);
  postMessage({ failure: lastLine(event.reason) });
});

self.onmessage = async ({ data: { files, deviceMemory } }) => {
  const [lock, wasm, library, packages, gallery] = files.map(download);
  // Pyodide is given what has been downloaded here, where its progress shows. It adds a file's name to `indexURL`.
  const [module, standard] = await Promise.all([wasm, library]);
  const indexURL = `${URL.createObjectURL(module.slice(0, module.size, "application/wasm"))}#/`;
  const stdLibURL = URL.createObjectURL(standard);
  const python = await startPython({ indexURL, stdLibURL }, await (await lock).text(), bytesOf(packages), finishStage);
  for (const address of [indexURL, stdLibURL]) URL.revokeObjectURL(address);
  const host = python.pyimport("driftbloom.lab.hosts.browser.host");
  const setup = host.set_up(await bytesOf(gallery), deviceMemory);
  finishStage();
  self.onmessage = ({ ports: [port] }) => {
    const receive = host.start(setup, later, (/** @type {{toJs: () => Uint8Array<ArrayBuffer>}} */ frame) => {
      const { buffer } = frame.toJs();
      port.postMessage(buffer, [buffer]);
    });
    port.onmessage = ({ data }) => {
      receive(data ?? undefined);
      if (!data) receive.destroy();
    };
  };
  postMessage({ ready: true });
};

/**
 * Call Python after a delay. Timers wait 4 ms at least, so no delay is a message, on a channel of its own: Pyodide's
 * loop has one for all, and while that stays busy Chromium delivers the page's messages only ten times a second.
 * @param {number} seconds @param {{copy: () => (() => void) & {destroy: () => void}}} borrowed
 */
function later(seconds, borrowed) {
  const call = borrowed.copy();
  const run = () => {
    call();
    call.destroy();
  };
  if (seconds > 0) return void setTimeout(run, Math.ceil(1000 * seconds));
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    port1.close();
    run();
  };
  port2.postMessage(null);
}

function finishStage() {
  progress.stages++;
  postMessage({ progress });
}

/** @param {[string, number]} file its address and size */
async function download([address, size]) {
  progress.allBytes += size;
  const counter = new TransformStream({
    transform(piece, output) {
      progress.bytes += piece.length;
      postMessage({ progress });
      output.enqueue(piece);
    },
  });
  const blob = await fetch(address)
    .then(({ body }) => new Response(body?.pipeThrough(counter)).blob())
    .catch(() => null);
  if (blob?.size !== size) throw new Error(`${address.split("/").pop()} could not be downloaded.`);
  return blob;
}

/** @param {Promise<Blob>} blob */
async function bytesOf(blob) {
  return (await blob).bytes();
}

/** Of a Python traceback, that is the error itself. @param {Error} error */
function lastLine(error) {
  return (
    String(error?.message ?? error)
      .trim()
      .split("\n")
      .pop() || "An unknown error."
  );
}
