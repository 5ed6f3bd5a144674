// Lets only a few jobs run at once. The others wait in the order in which they came.

/** @param {number} size */
export function createQueue(size) {
  /** @type {(() => void)[]} */
  const waiting = [];
  let running = 0;

  /**
   * @template T
   * @param {() => Promise<T>} job
   */
  async function inTurn(job) {
    if (running < size) {
      running++;
    } else {
      await new Promise((resolve) => waiting.push(() => resolve(null)));
    }

    try {
      return await job();
    } finally {
      const next = waiting.shift();
      if (next) {
        next();
      } else {
        running--;
      }
    }
  }
  return inTurn;
}
