// The only module that talks to the server. The rest of the page is handed an `Api`, so another
// source of the same replies can stand in for this one.

import { inBatches } from "./batches.js";

/** @import { Histogram, Kind, MediaPoint, Range, Run, RunHealth, RunInfo } from "./types.js" */
/** @import { RunLayers, ScalarSeries, SpanSeries, Status, Summary, Tag } from "./types.js" */
/** @import { UnreadablePoint, XAxis } from "./types.js" */

/** @typedef {typeof httpApi} Api */
/** @typedef {Record<string, string | number | boolean | string[] | undefined>} Query */
/** @typedef {{onUpdate: (runs: string[]) => void, onLost: (locked: boolean) => void}} ChangeHandlers */

/**
 * @typedef {object} PointQuery
 * @property {string[]} runs As many as need be.
 * @property {string} [tag] Every tag if left out.
 * @property {XAxis} [x]
 * @property {Range} [range] On `x`.
 */

/** Writers that keep no clock give a wall time of 0, which would stretch a time axis to 1970. */
const EARLIEST = { step: undefined, relative: 0, time: 1 };

/** @type {Record<string, string>} The routes whose reply does not call its list "series". */
const LIST_KEYS = { tags: "tags", layers: "runs" };

const RECONNECT_MS = 2000;
const POLL_MS = 5000;
const HIDDEN_POLL_MS = 15_000;

/**
 * @param {string} route
 * @param {Query} query
 */
function urlOf(route, query) {
  const params = new URLSearchParams();
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values ?? []].flat()) {
      params.append(name, String(value));
    }
  }
  return `api/${route}?${params}`;
}

/** The server wants a token, and the browser has no cookie with the right one. */
class LockedError extends Error {}

/** @param {Response} response */
function checked(response) {
  if (response.status === 401) {
    throw new LockedError("The server needs a token.");
  }
  if (!response.ok) {
    throw new Error(`The server answered with status ${response.status}.`);
  }
  return response;
}

/**
 * The list under `key` in a route's reply, without waiting for the first load. A run or tag can
 * vanish between hearing of it and asking for it, so "not found" is an empty list.
 *
 * @template T
 * @param {string} route
 * @param {string} key
 * @param {Query} query
 * @param {AbortSignal} [signal]
 * @returns {Promise<T[]>} Each entry has the reply's other fields too, such as `width`.
 */
async function list(route, key, query, signal) {
  const response = await fetch(urlOf(route, { ...query, partial: true }), { signal });
  if (response.status === 404) {
    return [];
  }

  const { [key]: entries, ...shared } = await checked(response).json();
  return entries.map((/** @type {T} */ entry) => ({ ...shared, ...entry }));
}

/**
 * A query for each batch of the runs.
 *
 * @param {PointQuery} points
 * @param {Query} more
 * @returns {Query[]}
 */
function queriesFor({ runs, tag, x, range }, more) {
  const from = range?.[0] ?? EARLIEST[x ?? "step"];
  const batches = inBatches(runs);

  // One batch of many may lack the tag, which is an error for a name but not for a pattern.
  const which = batches.length > 1 ? { tag_glob: tag?.replace(/[*?[\\]/g, "\\$&") } : { tag };
  return batches.map((run) => ({ run, ...which, x, from, to: range?.[1], ...more }));
}

/**
 * Batches go one after another, so that a sweep leaves connections for the other charts.
 *
 * @template T
 * @param {string} route
 * @param {Query[]} queries
 * @param {AbortSignal} signal
 * @returns {Promise<T[]>}
 */
async function listAll(route, queries, signal) {
  /** @type {T[][]} */
  const lists = [];
  for (const query of queries) {
    lists.push(await list(route, LIST_KEYS[route] ?? "series", query, signal));
  }
  return lists.flat();
}

/**
 * Trades a token for the server's cookie.
 *
 * @param {string} token
 * @returns {Promise<string>} What went wrong, if anything.
 */
export async function presentToken(token) {
  try {
    const visit = await fetch(`./?${new URLSearchParams({ token })}`, { method: "HEAD" });
    if (visit.status === 401) {
      return "That is not the token.";
    }
    await httpApi.status();
    return "";
  } catch (error) {
    return error instanceof LockedError
      ? "The token is right, but the browser did not keep the cookie. Try a tab of its own."
      : "The server is out of reach.";
  }
}

export const httpApi = {
  /** @returns {Promise<Status>} */
  async status() {
    return checked(await fetch("api/status")).json();
  },

  /**
   * @param {string[]} [names] All runs if left out.
   * @returns {Promise<Run[]>}
   */
  async runs(names) {
    /** @type {[RunInfo[], RunHealth[]]} */
    const [infos, healths] = await Promise.all([
      list("runs", "runs", { run: names }),
      list("health", "runs", { run: names }),
    ]);

    const healthByName = new Map(healths.map((health) => [health.name, health]));
    return infos.map((info) => ({
      first: null,
      findings: [],
      notes: [],
      ...info,
      ...healthByName.get(info.name),
    }));
  },

  /**
   * @param {string[]} runs
   * @param {AbortSignal} signal
   * @returns {Promise<Tag[]>} A tag may come more than once.
   */
  tags(runs, signal) {
    return listAll("tags", queriesFor({ runs }, {}), signal);
  },

  /**
   * @param {string[]} runs
   * @param {AbortSignal} signal
   * @returns {Promise<RunLayers[]>} Of those runs that have any.
   */
  layers(runs, signal) {
    return listAll("layers", queriesFor({ runs }, {}), signal);
  },

  /**
   * The end of what the job that wrote a run has printed.
   *
   * @param {string} run
   * @param {AbortSignal} signal
   * @returns {Promise<string | null>}
   */
  async console(run, signal) {
    const response = await fetch(urlOf("console", { run, partial: true }), { signal });
    return response.status === 404 ? null : (await checked(response).json()).text;
  },

  /**
   * @param {PointQuery} query
   * @param {AbortSignal} signal
   * @returns {Promise<Summary[]>}
   */
  summaries(query, signal) {
    return listAll("series", queriesFor(query, {}), signal);
  },

  /**
   * Superseded points come as a series for each segment.
   *
   * @param {PointQuery & {buckets: number, smooth?: number, superseded?: true}} query
   * @param {AbortSignal} signal
   * @returns {Promise<ScalarSeries[]>}
   */
  scalars(query, signal) {
    const { buckets, smooth, superseded } = query;
    const shape = { buckets, smooth: smooth || undefined, superseded, split: superseded };
    return listAll("scalars", queriesFor(query, shape), signal);
  },

  /**
   * Where to download every point as CSV. One batch streams from the server; more are joined here.
   *
   * @param {PointQuery & {smooth: number}} query
   * @returns {Promise<string | Blob>}
   */
  async scalarsCsv(query) {
    const shape = { format: "csv", smooth: query.smooth || undefined };
    const urls = queriesFor(query, shape).map((batch) => urlOf("scalars", batch));
    if (urls.length === 1) {
      return urls[0];
    }

    const parts = [];
    for (const url of urls) {
      const text = await checked(await fetch(url)).text();
      parts.push(parts.length === 0 ? text : text.slice(text.indexOf("\n") + 1));
    }
    return new Blob(parts, { type: "text/csv" });
  },

  /**
   * Those of the first run that has any. With no `steps` and `bins`, all of them as logged.
   *
   * @param {PointQuery & {kind: Kind, steps?: number, bins?: number, values?: Range}} query
   * @param {AbortSignal} signal
   */
  async histograms(query, signal) {
    const { kind, steps, bins, values } = query;
    const shape = { steps, bins, low: values?.[0], high: values?.[1] };

    /** @type {{kind: Kind, histograms: (Histogram | UnreadablePoint)[]}[]} */
    const found = await listAll("histograms", queriesFor(query, shape), signal);
    return found.find((series) => series.kind === kind)?.histograms ?? [];
  },

  /**
   * The texts or images of the first run that has any. An image's `url` is ready for an `img`.
   * The route, and the list in its reply, are named by the plural of the kind.
   *
   * @param {PointQuery & {kind: Kind, steps: number}} query
   * @param {AbortSignal} signal
   */
  async media(query, signal) {
    const route = `${query.kind}s`;

    /** @type {Record<string, MediaPoint[]>[]} */
    const found = await listAll(route, queriesFor(query, { steps: query.steps }), signal);
    return found[0]?.[route] ?? [];
  },

  /**
   * @param {PointQuery} query
   * @param {AbortSignal} signal
   * @returns {Promise<SpanSeries[]>}
   */
  nonfinite(query, signal) {
    return listAll("nonfinite", queriesFor(query, {}), signal);
  },

  /**
   * In words, how a chart's points were reduced to fit in an exported file. A server has them all.
   *
   * @type {(query: PointQuery & {kind: Kind}) => string}
   */
  reduction: () => "",

  /**
   * Reports the runs that change: every run at first, and again after each reconnection.
   *
   * @param {ChangeHandlers} handlers
   */
  subscribe(handlers) {
    follow(handlers);
  },
};

/**
 * Streams the changes if the server can. Under CGI it cannot, so this polls: the browser asks with
 * the last reply's ETag, and while nothing has changed the server reads no log. A hidden tab polls
 * too, since a browser allows six connections to a host and each stream holds one.
 *
 * @param {ChangeHandlers} handlers
 * @param {number} [revision] The last that a poll reported.
 */
async function follow(handlers, revision) {
  const lose = (locked = false) => {
    handlers.onLost(locked);
    setTimeout(follow, RECONNECT_MS, handlers);
  };

  try {
    const status = await httpApi.status();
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
