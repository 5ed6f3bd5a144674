// Asks the server, in batches where a question names many runs.

import { inBatches } from "./batches.js";
import { fetchWhole } from "./patience.js";
import { createQueue } from "./queue.js";

/** @import { Range, Status, XAxis } from "./types.js" */

/** @typedef {Record<string, string | number | boolean | string[] | undefined>} Query */

/**
 * @typedef {object} PointQuery
 * @property {string[]} runs As many as need be.
 * @property {string} [tag] Every tag if left out.
 * @property {boolean} [optional] Whether all the runs may lack the tag.
 * @property {XAxis} [x]
 * @property {Range} [range] On `x`.
 * @property {true} [superseded] Only the points that a restart left behind.
 */

/** Writers that keep no clock give a wall time of 0, which would stretch a time axis to 1970. */
export const EARLIEST = { step: -Infinity, relative: 0, time: 1 };

/** @type {Record<string, string>} The routes whose reply does not call its list "series". */
const LIST_KEYS = { tags: "tags", layers: "runs" };

/** A browser allows six connections to a host. Two stay free, for the stream and the status. */
const inTurn = createQueue(4);

/** @type {typeof fetchWhole} */
export function request(url, signal, method) {
  return inTurn(() => fetchWhole(url, signal, method));
}

/**
 * @param {string} route
 * @param {Query} query
 */
export function urlOf(route, query) {
  const params = new URLSearchParams();
  for (const [name, values] of Object.entries(query)) {
    for (const value of [values ?? []].flat()) {
      params.append(name, String(value));
    }
  }
  return `api/${route}?${params}`;
}

/** The server wants a token, and the browser has no cookie with the right one. */
export class LockedError extends Error {}

/** @param {Response} response */
export function checked(response) {
  if (response.status === 401) {
    throw new LockedError("The server needs a token.");
  }
  if (!response.ok) {
    throw new Error(`The server answered with status ${response.status}.`);
  }
  return response;
}

/**
 * A route's reply, without waiting for the first load. A run or tag can vanish between hearing of
 * it and asking for it, so "not found" is null.
 *
 * @param {string} route
 * @param {Query} query
 * @param {AbortSignal} [signal]
 */
export async function answerOf(route, query, signal) {
  const response = await request(urlOf(route, { ...query, partial: true }), signal);
  return response.status === 404 ? null : checked(response).json();
}

/**
 * The list under `key` in that reply, or an empty one.
 *
 * @template T
 * @param {string} route
 * @param {string} key
 * @param {Query} query
 * @param {AbortSignal} [signal]
 * @returns {Promise<T[]>} Each entry has the reply's other fields too, such as `width`.
 */
export async function list(route, key, query, signal) {
  const { [key]: entries = [], ...shared } = (await answerOf(route, query, signal)) ?? {};
  return Object.keys(shared).length > 0
    ? entries.map((/** @type {T} */ entry) => ({ ...shared, ...entry }))
    : entries;
}

/**
 * A query for each batch of the runs.
 *
 * @param {PointQuery} points
 * @param {Query} more
 * @returns {Query[]}
 */
export function queriesFor({ runs, tag, optional, x, range, superseded }, more) {
  const from = range?.[0] ?? (x && x !== "step" ? EARLIEST[x] : undefined);
  const batches = inBatches(runs);

  // One batch of many may lack the tag, which is an error for a name but not for a pattern.
  const which =
    optional || batches.length > 1 ? { tag_glob: tag?.replace(/[*?[\\]/g, "\\$&") } : { tag };
  return batches.map((run) => ({ run, ...which, x, from, to: range?.[1], superseded, ...more }));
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
export async function listAll(route, queries, signal) {
  /** @type {T[][]} */
  const lists = [];
  for (const query of queries) {
    lists.push(await list(route, LIST_KEYS[route] ?? "series", query, signal));
  }
  return lists.flat();
}

/**
 * It waits for no other request, or a slow server would seem to be lost.
 *
 * @returns {Promise<Status>}
 */
export async function status() {
  return checked(await fetchWhole("api/status")).json();
}
