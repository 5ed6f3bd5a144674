// Repeats a job on demand: one at a time, and with a rest after each. The rest grows with the
// job's duration, so that an open page takes little from a slow machine that is busy training.

const MIN_REST_MS = 300;
const MAX_REST_MS = 5000;
const REST_PER_WORK = 3;
const RETRY_MS = 2000;

/**
 * @param {() => Promise<void>} job
 * @param {(error: Error) => void} onError The job is tried again afterwards.
 */
export function createPacer(job, onError) {
  let busy = false;
  let wanted = false;
  let stopped = false;

  async function run() {
    busy = true;
    wanted = false;

    let restMs = RETRY_MS;
    try {
      const started = performance.now();
      await job();
      const workMs = performance.now() - started;
      restMs = Math.min(Math.max(workMs * REST_PER_WORK, MIN_REST_MS), MAX_REST_MS);
    } catch (error) {
      if (stopped) {
        return;
      }
      wanted = true;
      onError(error instanceof Error ? error : new Error(String(error)));
    }

    setTimeout(() => {
      busy = false;
      if (wanted && !stopped) {
        run();
      }
    }, restMs);
  }

  return {
    /** Runs the job now if it is idle. Otherwise one more run serves all the requests made. */
    request() {
      wanted = true;
      if (!busy && !stopped) {
        run();
      }
    },
    stop() {
      stopped = true;
    },
  };
}
