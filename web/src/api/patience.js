// Gives up on requests when the server falls silent, but never on a reply that is still coming.

/** A reply may take this long to begin, as when CGI reads all logs. It doubles if that was short. */
let patienceMs = 60_000;
const MAX_PATIENCE_MS = 240_000;

/** @type {Set<() => void>} How to fail each request that is under way. */
const underWay = new Set();

/** @type {Set<() => void>} */
const awaitingLife = new Set();

/**
 * Calls `onSilence` once `ms` have passed with no `reset`.
 *
 * @param {number} ms
 * @param {() => void} onSilence
 */
export function watchSilence(ms, onSilence) {
  let timer = setTimeout(onSilence, ms);

  return {
    reset() {
      clearTimeout(timer);
      timer = setTimeout(onSilence, ms);
    },
    stop: () => clearTimeout(timer),
  };
}

/**
 * Reads a body to its end.
 *
 * @param {Response} response
 * @param {(bytes: Uint8Array) => void} onBytes
 */
export async function readBody({ body }, onBytes) {
  const reader = body?.getReader();
  for (let bytes; (bytes = (await reader?.read())?.value);) {
    awaitingLife.forEach((reset) => reset());
    onBytes(bytes);
  }
}

/**
 * As `fetch`, but it resolves once the whole body has come, and its errors are fit to be shown.
 *
 * @param {string} url
 * @param {AbortSignal} [signal]
 * @param {string} [method]
 */
export async function fetchWhole(url, signal, method) {
  signal?.throwIfAborted();

  const abort = new AbortController();
  const giveUp = () => abort.abort();
  const waitedMs = patienceMs;
  const silence = watchSilence(waitedMs, () => {
    patienceMs = Math.min(Math.max(patienceMs, 2 * waitedMs), MAX_PATIENCE_MS);
    giveUp();
  });
  underWay.add(giveUp);
  signal?.addEventListener("abort", giveUp);

  try {
    const response = await fetch(url, { method, signal: abort.signal });
    silence.reset();
    await readBody(response.clone(), silence.reset);
    return response;
  } catch (cause) {
    signal?.throwIfAborted();
    throw new Error("The server did not answer.", { cause });
  } finally {
    silence.stop();
    underWay.delete(giveUp);
    signal?.removeEventListener("abort", giveUp);
  }
}

/**
 * Waits for a reply that the server makes at once. It may queue behind others, so any byte from the
 * server is a sign of life. With none for `ms`, every request fails.
 *
 * @template T
 * @param {Promise<T>} reply
 * @param {number} ms
 */
export function expectSoon(reply, ms) {
  const { reset, stop } = watchSilence(ms, () => underWay.forEach((giveUp) => giveUp()));
  awaitingLife.add(reset);

  return reply.finally(() => {
    awaitingLife.delete(reset);
    stop();
  });
}
