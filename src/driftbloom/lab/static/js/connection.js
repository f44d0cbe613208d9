/** The only module that talks to the server. It retries a lost connection, and paces the server's frames. */

import { becomeCopy, keep, recall } from "./keepsake.js";
import { update } from "./store.js";
import { pack, unpack } from "./wire.js";

const RETRY_MS = 500;
const RETRY_WHEN_REFUSED_MS = 3000;
const LONGEST_SILENCE_MS = 20_000;
const HIDDEN_FRAME_MS = 1000;
const TAKEN_OVER = 4000;
const LOST = "Connection lost. Your world is safe, and comes back when the server does. Retrying…";
const UNSENT = "That was not done, as there was no connection to the server.";
const NEW_TOKEN = " If it has been restarted, open its new address in this browser.";
const hasToken = location.search.includes("token=");

/** @typedef {{error?: string, result?: any}} Reply */

/** @type {WebSocket} */
let socket;
/** @type {Map<number, (reply: Reply) => void>} */
const waiting = new Map();
let lastId = 0;
let unseenFrames = 0;

/**
 * Resolves once the state shows the request's effect.
 * @param {string} type @param {object} fields @returns {Promise<Reply>}
 */
export function request(type, fields = {}) {
  if (socket?.readyState !== WebSocket.OPEN) return Promise.resolve({ error: UNSENT });
  socket.send(pack({ type, id: ++lastId, ...fields }));
  return new Promise((resolve) => waiting.set(lastId, resolve));
}

/** Stop what the server is busy with. It jumps the queue, and has no reply. */
export function cancel() {
  signal({ type: "cancel" });
}

/** @param {(outcome: {play: boolean}) => void} onReady called each time that the tab has its world */
export async function connect(onReady) {
  const hello = await recall();
  let refusal = "";
  let silence = 0;
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/socket`);
  socket.binaryType = "arraybuffer";
  socket.onmessage = (event) => {
    listen();
    receive(unpack(event.data));
  };
  socket.onopen = async () => {
    update({ offline: null });
    const { error, result } = await request("hello", hello);
    if (result) onReady(result);
    else if (error && socket.readyState === WebSocket.OPEN) {
      refusal = error;
      socket.close();
    }
  };
  socket.onclose = ({ code }) => lose(code);
  listen();

  /** A network that just goes away closes nothing. */
  function listen() {
    clearTimeout(silence);
    silence = setTimeout(lose, LONGEST_SILENCE_MS);
  }

  function lose(code = 0) {
    clearTimeout(silence);
    socket.onclose = socket.onmessage = null;
    socket.close();
    for (const resolve of waiting.values()) resolve({ error: "The connection was lost before the server answered." });
    waiting.clear();
    unseenFrames = 0;
    if (code === TAKEN_OVER) becomeCopy();
    update({ offline: refusal || LOST + (hasToken ? NEW_TOKEN : ""), busy: null });
    setTimeout(() => connect(onReady), refusal ? RETRY_WHEN_REFUSED_MS : RETRY_MS);
  }
}

/** @param {any} message */
function receive({ frame, replies = [], kept, ...changes }) {
  if (frame && unseenFrames++ === 0) acknowledgeSoon();
  if (kept) keep(kept);
  update(changes);
  for (const { id, ...reply } of replies) {
    waiting.get(id)?.(reply);
    waiting.delete(id);
  }
}

/** The server sends no more frames until these are drawn, so a slow or hidden tab skips some and never lags. */
function acknowledgeSoon() {
  const acknowledge = () => {
    clearTimeout(timer);
    cancelAnimationFrame(drawing);
    if (unseenFrames) signal({ type: "seen", frames: unseenFrames });
    unseenFrames = 0;
  };
  const timer = setTimeout(acknowledge, HIDDEN_FRAME_MS);
  const drawing = requestAnimationFrame(acknowledge);
}

/** @param {object} message */
function signal(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(pack(message));
}
