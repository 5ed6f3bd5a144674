// Hears of the server's changes, and of losing it.

import { list, LockedError, status as askStatus } from "./request.js";

/** @import { RunInfo } from "./types.js" */

/** @typedef {{onUpdate: (runs: string[]) => void, onLost: (locked: boolean) => void}} ChangeHandlers */

const RECONNECT_MS = 2000;
const POLL_MS = 5000;
const HIDDEN_POLL_MS = 15_000;

/**
 * Streams the changes if the server can. Under CGI it cannot, so this polls: the browser asks with
 * the last reply's ETag, and while nothing has changed the server reads no log. A hidden tab polls
 * too, since a browser allows six connections to a host and each stream holds one.
 *
 * @param {ChangeHandlers} handlers
 * @param {number} [revision] The last that a poll reported.
 */
export async function follow(handlers, revision) {
  const lose = (locked = false) => {
    handlers.onLost(locked);
    setTimeout(follow, RECONNECT_MS, handlers);
  };

  try {
    const status = await askStatus();
    if (status.live && !document.hidden) {
      stream(handlers, lose);
      return;
    }

    if (status.revision !== revision) {
      /** @type {RunInfo[]} */
      const runs = await list("runs", "runs", {});
      handlers.onUpdate(runs.map((run) => run.name));
    }
    pause(document.hidden ? HIDDEN_POLL_MS : POLL_MS, () => follow(handlers, status.revision));
  } catch (error) {
    lose(error instanceof LockedError);
  }
}

/**
 * Waits, but not past the moment when the tab is shown or hidden.
 *
 * @param {number} ms
 * @param {() => void} then
 */
function pause(ms, then) {
  const timer = setTimeout(wake, ms);
  document.addEventListener("visibilitychange", wake);

  function wake() {
    clearTimeout(timer);
    document.removeEventListener("visibilitychange", wake);
    then();
  }
}

/**
 * @param {ChangeHandlers} handlers
 * @param {() => void} onError
 */
function stream(handlers, onError) {
  const events = new EventSource("api/events");
  events.addEventListener("update", (event) => handlers.onUpdate(JSON.parse(event.data).runs));

  /** @param {Event} event */
  function end({ type }) {
    events.close();
    document.removeEventListener("visibilitychange", end);
    if (type === "error") {
      onError();
    } else {
      follow(handlers);
    }
  }

  // EventSource gives up for good on an error status, as from a proxy whose server is down.
  events.addEventListener("error", end);
  document.addEventListener("visibilitychange", end);
}
