// Hears of the server's changes, and of losing it.

import { listen } from "./events.js";
import { expectSoon } from "./patience.js";
import { LockedError, status } from "./request.js";

/** @import { Status } from "./types.js" */

/**
 * @typedef {object} ChangeHandlers
 * @property {(runs?: string[], status?: Status) => void} onUpdate With no names, any run may have
 *   changed. `status` is given if that is how the change was found.
 * @property {(locked: boolean) => void} onLost
 */

const RECONNECT_MS = 2000;
const POLL_MS = 5000;
const HIDDEN_POLL_MS = 15_000;

/** With the silence that ends a stream, this stays below twenty seconds. */
const STATUS_MS = 10_000;

/**
 * Streams the changes if the server can. Under CGI it cannot, so this polls: the browser asks with
 * the last reply's ETag, and while nothing has changed the server reads no log. A hidden tab polls
 * too. The status is asked for between two streams, so changes show even if no stream gets through.
 *
 * @param {ChangeHandlers} handlers
 */
export async function follow({ onUpdate, onLost }) {
  /** @type {number | undefined} */
  let reported;
  let live = false;

  /** @param {{revision: number, runs?: string[], found?: Status}} update */
  function report({ revision, runs, found }) {
    if (revision !== reported) {
      reported = revision;
      onUpdate(runs, found);
    }
  }

  async function check() {
    const reply = await (live ? expectSoon(status(), STATUS_MS) : status());
    live = reply.live;
    report({ revision: reply.revision, found: reply });
  }

  async function stream() {
    let heard = false;
    const broken = await listen((update) => {
      heard = true;
      report(update);
    });

    if (broken && !heard) {
      await pause(POLL_MS);
    } else if (broken) {
      await check();
      await pause(RECONNECT_MS);

      // A server that has started anew counts its revisions from the beginning.
      reported = undefined;
    }
  }

  for (;;) {
    try {
      await check();
      if (!live || document.hidden) {
        await pause(document.hidden ? HIDDEN_POLL_MS : POLL_MS);
      } else {
        await stream();
      }
    } catch (error) {
      reported = undefined;
      onLost(error instanceof LockedError);
      await pause(RECONNECT_MS);
    }
  }
}

/**
 * Waits, but not past the moment when the tab is shown or hidden.
 *
 * @param {number} ms
 */
function pause(ms) {
  return new Promise((resolve) => {
    const timer = setTimeout(wake, ms);
    document.addEventListener("visibilitychange", wake);

    function wake() {
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", wake);
      resolve(null);
    }
  });
}
