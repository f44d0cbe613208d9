/** The server's transport: a WebSocket that is opened again whenever it is lost. `connection.py` is its other end. */

import { fetchFile } from "../../../page/connection.js";

/** @import {Listener, Transport} from "../../../page/connection.js" */

const ROOT = new URL("../../../", import.meta.url);
const RETRY_MS = 500;
const RETRY_WHEN_REFUSED_MS = 3000;
const LONGEST_SILENCE = 20; // seconds
const [TAKEN_OVER, REFUSED] = [4000, 4001];
const LOST = "Connection lost. Nothing is gone, and it all comes back when the server does. Retrying…";

/** @returns {Transport} */
export function socketTransport() {
  // The server has turned the token into a cookie, so it need not stay where it could be copied.
  const address = new URL(location.href);
  if (address.searchParams.has("token")) address.searchParams.delete("token");
  history.replaceState(null, "", address);
  return { connect, file: fetchFile, address: ROOT.href };
}

/** @type {Transport["connect"]} */
function connect(listener, signal) {
  /** @type {WebSocket} */
  let socket;
  (async () => {
    while (!signal.aborted) {
      socket = new WebSocket(`${ROOT.href.replace("http", "ws")}socket?tab=${encodeURIComponent(listener.tab())}`);
      const { code, reason } = await listen(socket, listener, signal);
      if (signal.aborted) return;
      listener.lost(code === REFUSED ? reason : LOST, code === TAKEN_OVER);
      await sleep(code === REFUSED ? RETRY_WHEN_REFUSED_MS : RETRY_MS);
      await serverIsBack(listener, signal);
    }
  })();
  return (message) => socket.send(message);
}

/**
 * Pass frames on until the connection ends.
 * @param {WebSocket} socket @param {Listener} listener @param {AbortSignal} signal
 * @returns {Promise<{code: number, reason: string}>}
 */
function listen(socket, listener, signal) {
  /** @type {ArrayBuffer[]} */
  const pieces = [];
  let [expected, silence] = [1, 0];
  return new Promise((resolve) => {
    const end = ({ code = 0, reason = "" }) => {
      clearInterval(clock);
      signal.removeEventListener("abort", giveUp);
      socket.onclose = socket.onmessage = null;
      socket.close();
      resolve({ code, reason });
    };
    const giveUp = () => end({});
    // A network that just goes away closes nothing. Ticks are counted, since a page that was busy has heard nothing.
    const clock = setInterval(() => ++silence > LONGEST_SILENCE && giveUp(), 1000);
    signal.addEventListener("abort", giveUp);
    socket.binaryType = "arraybuffer";
    socket.onclose = end;
    socket.onmessage = ({ data }) => {
      silence = 0;
      if (typeof data === "string") expected = Number(data) || expected;
      else if (pieces.push(data) === expected) {
        expected = 1;
        listener.received(joined(pieces.splice(0)));
      }
    };
  });
}

/** @param {ArrayBuffer[]} pieces all but the last of one length */
function joined(pieces) {
  if (pieces.length === 1) return pieces[0];
  const whole = new Uint8Array(pieces.reduce((length, piece) => length + piece.byteLength, 0));
  for (const [index, piece] of pieces.entries()) whole.set(new Uint8Array(piece), index * pieces[0].byteLength);
  return whole.buffer;
}

/**
 * Firefox waits longer and longer between WebSockets that fail, so plain requests do the waiting.
 * @param {Listener} listener @param {AbortSignal} signal
 */
async function serverIsBack(listener, signal) {
  while (!signal.aborted) {
    const patience = AbortSignal.any([signal, AbortSignal.timeout(1000 * LONGEST_SILENCE)]);
    const response = await fetch(ROOT, { method: "HEAD", cache: "no-store", signal: patience }).catch(() => null);
    if (response?.ok) return;
    if (response?.status === 403) listener.lost("The server has a new token. Open its new address in this browser.");
    await sleep(RETRY_MS);
  }
}

/** @param {number} milliseconds */
function sleep(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
