// Splits a list of names so that no request grows past what servers and proxies accept.

const MAX_NAMES = 250;
const MAX_CHARACTERS = 6000;

/** What "&run=" adds to each name. */
const OVERHEAD = 5;

/** @param {string[]} names */
export function inBatches(names) {
  /** @type {string[][]} */
  const batches = [];
  let room = 0;

  for (const name of names) {
    const length = encodeURIComponent(name).length + OVERHEAD;
    if (length > room || batches[batches.length - 1].length === MAX_NAMES) {
      batches.push([]);
      room = MAX_CHARACTERS;
    }
    batches[batches.length - 1].push(name);
    room -= length;
  }
  return batches;
}
