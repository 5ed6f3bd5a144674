// The only module that talks to the server. The rest of the page is handed an `Api`, so another
// source of the same replies can stand in for this one.

/** @import { Histogram, Kind, Range, Run, RunHealth, RunInfo } from "./types.js" */
/** @import { ScalarSeries, Span, Status, Tag, UnreadablePoint } from "./types.js" */

/** @typedef {typeof httpApi} Api */
/** @typedef {Record<string, string | number | string[] | undefined>} Query */
/** @typedef {{run: string | string[], tag: string, range?: Range}} Points */
/** @typedef {{onUpdate: (runs: string[]) => void, onLost: () => void}} Listener */

const RECONNECT_MS = 2000;
const POLL_MS = 5000;

/**
 * @param {string} route
 * @param {Query} query
 * @param {AbortSignal} [signal]
 */
async function request(route, query, signal) {
  const params = new URLSearchParams();
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values ?? []].flat()) {
      params.append(name, String(value));
    }
  }

  return fetch(`api/${route}?${params}`, { signal });
}

/**
 * @template T
 * @param {Response} response
 * @returns {Promise<T>}
 */
async function parse(response) {
  if (!response.ok) {
    throw new Error(`The server answered with status ${response.status}.`);
  }
  return response.json();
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
 * @returns {Promise<T[]>}
 */
async function list(route, key, query, signal) {
  const response = await request(route, { ...query, partial: "true" }, signal);
  if (response.status === 404) {
    return [];
  }

  /** @type {Record<string, T[]>} */
  const body = await parse(response);
  return body[key];
}

/** @param {Points} points */
function pointsQuery({ run, tag, range }) {
  return { run, tag, from: range?.[0], to: range?.[1] };
}

export const httpApi = {
  /** @returns {Promise<Status>} */
  async status() {
    return parse(await request("status", {}));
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
      ...info,
      ...healthByName.get(info.name),
    }));
  },

  /**
   * @param {string} run
   * @param {AbortSignal} signal
   * @returns {Promise<Tag[]>}
   */
  tags(run, signal) {
    return list("tags", "tags", { run }, signal);
  },

  /**
   * @param {Points & {buckets: number}} query
   * @param {AbortSignal} signal
   * @returns {Promise<ScalarSeries[]>}
   */
  scalars(query, signal) {
    return list("scalars", "series", { ...pointsQuery(query), buckets: query.buckets }, signal);
  },

  /**
   * @param {Points & {kind: Kind, steps: number, bins: number, values?: Range}} query
   * @param {AbortSignal} signal
   */
  async histograms(query, signal) {
    const { kind, steps, bins, values } = query;
    const shape = { steps, bins, low: values?.[0], high: values?.[1] };

    /** @type {{kind: Kind, histograms: (Histogram | UnreadablePoint)[]}[]} */
    const found = await list("histograms", "series", { ...pointsQuery(query), ...shape }, signal);
    return found.find((series) => series.kind === kind)?.histograms ?? [];
  },

  /**
   * @param {Points & {kind: Kind}} query
   * @param {AbortSignal} signal
   */
  async nonfinite(query, signal) {
    /** @type {{kind: Kind, spans: Span[]}[]} */
    const found = await list("nonfinite", "series", pointsQuery(query), signal);
    return found.find((series) => series.kind === query.kind)?.spans ?? [];
  },

  /**
   * Reports the runs that change: every run at first, and again after each reconnection.
   *
   * @param {Listener} listener
   */
  watch(listener) {
    follow(listener);
  },
};

/**
 * Streams the changes if the server can. Under CGI it cannot, so this polls: the browser asks with
 * the last reply's ETag, and while nothing has changed the server reads no log.
 *
 * @param {Listener} listener
 * @param {number} [revision] The last that a poll reported.
 */
async function follow(listener, revision) {
  const lose = () => {
    listener.onLost();
    setTimeout(follow, RECONNECT_MS, listener);
  };

  try {
    const status = await httpApi.status();
    if (status.live) {
      stream(listener, lose);
      return;
    }

    if (status.revision !== revision) {
      /** @type {RunInfo[]} */
      const runs = await list("runs", "runs", {});
      listener.onUpdate(runs.map((run) => run.name));
    }
    setTimeout(follow, POLL_MS, listener, status.revision);
  } catch {
    lose();
  }
}

/**
 * @param {Listener} listener
 * @param {() => void} onEnd
 */
function stream(listener, onEnd) {
  const events = new EventSource("api/events");
  events.addEventListener("update", (event) => listener.onUpdate(JSON.parse(event.data).runs));

  // EventSource gives up for good on an error status, as from a proxy whose server is down.
  events.addEventListener("error", () => {
    events.close();
    onEnd();
  });
}
