// Keeps the server's status and its list of runs current.

import { sortRuns } from "../model/names.js";
import { createPacer } from "./pacer.js";
import { createStore } from "./store.js";

/** @import { Api } from "../api/client.js" */
/** @import { Status } from "../api/types.js" */
/** @import { LiveRun } from "../model/runs.js" */

/**
 * @typedef {object} Feed
 * @property {boolean} lost Whether the server is out of reach.
 * @property {boolean} locked Whether that is for want of a token.
 * @property {Status | null} status Null until the first reply.
 * @property {Map<string, LiveRun>} runs In name order.
 */

/** Runs go quiet with no event to say so. */
const REFRESH_ALL_MS = 30_000;

/** A proxy that buffers the event stream must not leave the page blank. */
const FIRST_EVENT_MS = 1500;

/** More names than this would make too long a URL. */
const MAX_NAMED_RUNS = 32;

/**
 * A trial is judged as a whole, so a point in one of its runs can change the verdicts of the others.
 *
 * @param {Set<string>} names
 * @param {Map<string, LiveRun>} runs
 */
function withTrials(names, runs) {
  const trials = new Set([...names].map((name) => runs.get(name)?.trial));
  return [...runs.values()].filter(({ trial }) => trials.has(trial)).map(({ name }) => name);
}

/** @param {Api} api */
export function startFeed(api) {
  const feed = createStore(
    /** @type {Feed} */ ({ lost: false, locked: false, status: null, runs: new Map() }),
  );

  /** @type {Set<string>} */
  let pending = new Set();
  let wantAll = true;
  let streaming = true;
  let lastStamp = 0;

  /**
   * @param {Set<string>} changed
   * @param {boolean} all
   */
  async function refresh(changed, all) {
    const before = feed.get();
    const status = await api.status();
    const loading = status.loading || before.status?.loading;
    const stamp = ++lastStamp;

    const sameRuns =
      status.runs === before.runs.size && [...changed].every((name) => before.runs.has(name));
    const names = withTrials(changed, before.runs);
    const few = !all && !loading && sameRuns && names.length > 0 && names.length <= MAX_NAMED_RUNS;
    const some = few ? await api.runs(names) : [];

    // A run that joins a trial changes the verdicts of runs that were not asked for.
    const enough = few && some.every(({ name, trial }) => before.runs.get(name)?.trial === trial);
    const fetched = enough ? some : await api.runs();

    const runs = new Map(enough ? before.runs : []);
    for (const run of sortRuns(fetched)) {
      const unchanged = loading || changed.has(run.name) ? undefined : before.runs.get(run.name);
      runs.set(run.name, { ...run, stamp: unchanged?.stamp ?? stamp });
    }

    feed.update({ lost: !streaming, locked: false, status, runs });
    if (status.loading) {
      pacer.request();
    }
  }

  async function refreshPending() {
    const [changed, all] = [pending, wantAll];
    pending = new Set();
    wantAll = false;

    try {
      await refresh(changed, all);
    } catch (error) {
      changed.forEach((name) => pending.add(name));
      wantAll = true;
      throw error;
    }
  }

  const pacer = createPacer(refreshPending, () => feed.update({ lost: true }));

  api.subscribe({
    onUpdate(names) {
      streaming = true;
      names.forEach((name) => pending.add(name));
      pacer.request();
    },
    onLost(locked) {
      streaming = false;
      feed.update({ lost: true, locked });
    },
  });

  setTimeout(() => feed.get().status ?? pacer.request(), FIRST_EVENT_MS);
  setInterval(() => {
    wantAll = true;
    pacer.request();
  }, REFRESH_ALL_MS);

  return feed;
}
