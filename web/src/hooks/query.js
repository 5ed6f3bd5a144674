// Fetches for a component while it is mounted, and again as its data changes.

import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { createPacer } from "../state/pacer.js";

/**
 * @template T
 * @typedef {object} Answer
 * @property {T} [data] The last that came.
 * @property {boolean} [stale] Whether `data` answers an older question than the one now asked.
 * @property {Error} [error] Why the last try at this question failed. It is being tried again.
 */

/**
 * A new `question` is the user's doing, so it is asked at once and the old one is dropped. A new
 * `version` of the data waits its turn. The last answer stays until the next one comes.
 *
 * @template T
 * @param {(signal: AbortSignal) => Promise<T>} load
 * @param {unknown} question Compared as JSON, as is `version`.
 * @param {unknown} version
 * @returns {Answer<T>}
 */
export function useQuery(load, question, version) {
  const [answer, setAnswer] = useState(/** @type {{to: string, data: T} | null} */ (null));
  const [failure, setFailure] = useState(/** @type {{of: string, error: Error} | null} */ (null));
  const pacer = useRef(/** @type {ReturnType<typeof createPacer> | null} */ (null));
  const latestLoad = useRef(load);
  latestLoad.current = load;

  const questionKey = JSON.stringify(question);

  useLayoutEffect(() => {
    const abort = new AbortController();
    const current = createPacer(
      async () => {
        const data = await latestLoad.current(abort.signal);
        abort.signal.throwIfAborted();
        setAnswer({ to: questionKey, data });
        setFailure(null);
      },
      (error) => setFailure({ of: questionKey, error }),
    );
    pacer.current = current;

    return () => {
      current.stop();
      abort.abort();
    };
  }, [questionKey]);

  useLayoutEffect(() => pacer.current?.request(), [questionKey, JSON.stringify(version)]);

  const stale = answer !== null && answer.to !== questionKey;
  const error = failure?.of === questionKey ? failure.error : undefined;
  return useMemo(() => ({ data: answer?.data, stale, error }), [answer, stale, error]);
}
