// Finds a snapshot's series, and unpacks the pieces that hold them when they are first needed.

import { groupBy } from "../model/lists.js";

/** @import { Kind } from "../api/types.js" */
/** @import { Catalog, Listing, StoredSeries } from "./types.js" */

/** @typedef {(id: string) => string} ReadElement */
/** @typedef {{runs: string[], tag?: string, kind?: Kind}} Choice */

/** @param {string} base64 */
export function decodeBase64(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) {
    bytes[i] = text.charCodeAt(i);
  }
  return bytes;
}

/** @param {string} base64 Of gzipped JSON. */
function unpack(base64) {
  const stream = new ReadableStream({
    start(controller) {
      controller.enqueue(decodeBase64(base64));
      controller.close();
    },
  });
  return new Response(stream.pipeThrough(new DecompressionStream("gzip"))).json();
}

/** @param {ReadElement} readElement */
export async function openPieces(readElement) {
  /** @type {Catalog} */
  const catalog = await unpack(readElement("catalog-0"));
  const byRun = groupBy(catalog.series, ({ run }) => run);

  /** @type {Map<number, Promise<StoredSeries[]>>} */
  const unpacked = new Map();

  /** @param {Listing} listing */
  async function read({ piece, index }) {
    const stored = unpacked.get(piece) ?? unpack(readElement(`records-${piece}`));
    unpacked.set(piece, stored);
    return (await stored)[index];
  }

  /** @param {Choice} choice */
  function find({ runs, tag, kind }) {
    return [...new Set(runs)]
      .sort()
      .flatMap((run) => byRun.get(run) ?? [])
      .filter((one) => one.tag === (tag ?? one.tag) && one.kind === (kind ?? one.kind));
  }

  /**
   * @template T What is stored for the chosen kind.
   * @param {Choice} choice
   * @returns {Promise<(Listing & {stored: StoredSeries & T})[]>}
   */
  function load(choice) {
    return Promise.all(find(choice).map(async (one) => ({ ...one, stored: await read(one) })));
  }

  return { catalog, find, load };
}
