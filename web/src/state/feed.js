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
 * @property {boolean} brief Whether their findings and notes are still to come.
 */

/** Runs go quiet with no event to say so. */
const REFRESH_ALL_MS = 30_000;

/** The findings of more runs than this take long enough to hold up the first chart. */
const MAX_RUNS_AT_ONCE = 1000;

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
    /** @type {Feed} */ ({
      lost: false,
      locked: false,
      status: null,
      runs: new Map(),
      brief: false,
    }),
  );

  /** @type {Set<string>} */
  let pending = new Set();
  let wantAll = true;
  let anyChanged = false;
  let streaming = true;

  /** @type {Status | undefined} What came with the first update saves the first chart a request. */
  let firstStatus;
  let lastStamp = 0;

  /**
   * @param {Set<string>} changed
   * @param {boolean} all Whether to ask for every run.
   * @param {boolean} unnamed Whether runs that are not named may have changed too.
   */
  async function refresh(changed, all, unnamed) {
    const before = feed.get();
    const status = firstStatus ?? (await api.status());
    firstStatus = undefined;
    const anew = unnamed || status.loading || before.status?.loading || before.brief;
    const brief = !before.status && status.live && status.runs > MAX_RUNS_AT_ONCE;
    const stamp = ++lastStamp;

    const sameRuns =
      status.runs === before.runs.size && [...changed].every((name) => before.runs.has(name));
    const names = withTrials(changed, before.runs);
    const few = !all && !anew && sameRuns && names.length > 0 && names.length <= MAX_NAMED_RUNS;
    const some = few ? await api.runs(names) : [];

    // A run that joins a trial changes the verdicts of runs that were not asked for.
    const enough = few && some.every(({ name, trial }) => before.runs.get(name)?.trial === trial);
    const fetched = enough ? some : await api.runs(undefined, brief);

    const runs = new Map(enough ? before.runs : []);
    for (const run of sortRuns(fetched)) {
      const unchanged = anew || changed.has(run.name) ? undefined : before.runs.get(run.name);
      runs.set(run.name, { ...run, stamp: unchanged?.stamp ?? stamp });
    }

    feed.update({ lost: !streaming, locked: false, status, runs, brief });
    if (status.loading || brief) {
      pacer.request();
    }
  }

  async function refreshPending() {
    const [changed, all, unnamed] = [pending, wantAll, anyChanged];
    pending = new Set();
    wantAll = anyChanged = false;

    try {
      await refresh(changed, all, unnamed);
    } catch (error) {
      changed.forEach((name) => pending.add(name));
      wantAll = true;
      anyChanged ||= unnamed;
      throw error;
    }
  }

  const pacer = createPacer(refreshPending, () => feed.update({ lost: true }));

  api.subscribe({
    onUpdate(names, status) {
      firstStatus = lastStamp === 0 ? status : undefined;
      streaming = true;
      anyChanged ||= !names;
      names?.forEach((name) => pending.add(name));
      pacer.request();
    },
    onLost(locked) {
      streaming = false;
      feed.update({ lost: true, locked });
    },
  });

  setInterval(() => {
    wantAll = true;
    pacer.request();
  }, REFRESH_ALL_MS);

  return feed;
}
