// Fetches for a component while it is mounted, and again as its data changes.

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { createPacer } from "../state/pacer.js";

/**
 * A new `question` is the user's doing, so it is asked at once and the old one is dropped. A new
 * `version` of the data waits its turn. The last answer stays until the next one comes.
 *
 * @template T
 * @param {(signal: AbortSignal) => Promise<T>} load
 * @param {unknown} question Compared as JSON, as is `version`.
 * @param {unknown} version
 * @returns {{data?: T, error?: Error}}
 */
export function useQuery(load, question, version) {
  const [result, setResult] = useState(/** @type {{data?: T, error?: Error}} */ ({}));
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
        setResult({ data });
      },
      (error) => setResult(({ data }) => ({ data, error })),
    );
    pacer.current = current;

    return () => {
      current.stop();
      abort.abort();
    };
  }, [questionKey]);

  useLayoutEffect(() => pacer.current?.request(), [questionKey, JSON.stringify(version)]);

  return result;
}
