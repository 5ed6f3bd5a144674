// The server's event stream. A browser allows six connections to a host, so its windows share one
// stream: the window that came last holds it, and passes on what it hears.

import { readBody, watchSilence } from "./patience.js";
import { checked } from "./request.js";

/** @typedef {{revision: number, runs: string[]}} Update */

/**
 * @typedef {object} Relayed
 * @property {number} claim Of the window that sent it. The highest holds the stream.
 * @property {Update[]} [updates] Empty for a sign of life. Left out when the stream has ended.
 */

/** The server writes at least every five seconds. */
const SILENCE_MS = 8000;

const UPDATE = "event: update\ndata: ";

/**
 * EventSource would hide the server's heartbeat, which is a comment.
 *
 * @param {(updates: Update[]) => void} onHeard
 * @param {AbortSignal} signal
 */
async function readStream(onHeard, signal) {
  const headers = { Accept: "text/event-stream" };
  const response = checked(await fetch("api/events", { headers, signal, cache: "no-store" }));
  const decoder = new TextDecoder();
  let rest = "";

  await readBody(response, (bytes) => {
    const events = (rest + decoder.decode(bytes, { stream: true })).split("\n\n");
    rest = events.pop() ?? "";

    const updates = events.filter((event) => event.startsWith(UPDATE));
    onHeard(updates.map((event) => JSON.parse(event.slice(UPDATE.length))));
  });
}

/**
 * Passes on updates until the stream ends or falls silent, or the window is hidden.
 *
 * @param {(update: Update) => void} onUpdate
 * @returns {Promise<boolean>} Whether this window's own stream was refused or cut.
 */
export function listen(onUpdate) {
  const windows = new BroadcastChannel(location.pathname);
  const claim = Date.now() + Math.random();
  const holding = new AbortController();
  let holder = claim;

  return new Promise((resolve) => {
    const leave = () => end(false);
    const silence = watchSilence(SILENCE_MS, leave);

    /** @param {Update[]} [updates] */
    function relay(updates) {
      if (!holding.signal.aborted) {
        windows.postMessage({ claim, updates });
      }
    }

    /** @param {Update[]} updates */
    function hear(updates) {
      silence.reset();
      relay(updates);
      updates.forEach(onUpdate);
    }

    /** @param {boolean} broken */
    function end(broken) {
      relay();
      holding.abort();
      windows.close();
      silence.stop();
      document.removeEventListener("visibilitychange", leave);
      resolve(broken);
    }

    windows.onmessage = (/** @type {MessageEvent<Relayed>} */ { data }) => {
      if (data.claim >= holder) {
        holder = data.claim;
        holding.abort();
        if (data.updates) {
          hear(data.updates);
        } else {
          leave();
        }
      }
    };
    document.addEventListener("visibilitychange", leave);

    const onClosed = () => holding.signal.aborted || end(true);
    relay([]);
    readStream(hear, holding.signal).then(onClosed, onClosed);
  });
}
