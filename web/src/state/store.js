// A value that tells its subscribers when it is replaced.

/**
 * @template T
 * @typedef {object} Store
 * @property {() => T} get
 * @property {(patch: Partial<T>) => void} update
 * @property {(listener: () => void) => () => void} subscribe Returns how to unsubscribe.
 */

/**
 * @template {object} T
 * @param {T} initial
 * @returns {Store<T>}
 */
export function createStore(initial) {
  let value = initial;

  /** @type {Set<() => void>} */
  const listeners = new Set();

  return {
    get: () => value,
    update(patch) {
      value = { ...value, ...patch };
      listeners.forEach((listener) => listener());
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}
