// Small assertions, and numbers to test with.

import assert from "node:assert/strict";

/** Like deepEqual, but only for the keys that `expected` has. */
export function assertHas(actual, expected, message) {
  const picked = Object.keys(expected).map((key) => [key, actual?.[key]]);
  assert.deepEqual(Object.fromEntries(picked), expected, message);
}

/** Like deepEqual, for a value or a flat list, but numbers may differ by rounding. */
export function assertClose(actual, expected, { tolerance = 1e-9, label = "" } = {}) {
  const wanted = [expected].flat();
  const rounded = [actual].flat().map((value, index) => {
    const target = wanted[index];
    const areNumbers = typeof value === "number" && typeof target === "number";
    const slack = Math.max(tolerance * Math.abs(target), 1e-12);
    return areNumbers && Math.abs(value - target) <= slack ? target : value;
  });
  assert.deepEqual({ [label]: rounded }, { [label]: wanted });
}

/** `count` whole numbers, from `first` up. */
export function range(count, first = 0) {
  return Array.from({ length: count }, (_, index) => first + index);
}

export function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}

/** One field of each entry. */
export function column(entries, key) {
  return entries.map((entry) => entry[key]);
}

/** A repeatable source of whole numbers below a limit (the Lehmer generator). */
export function seeded(seed) {
  const modulus = 2 ** 31 - 1;
  let state = seed;

  return (limit) => {
    state = (state * 48271) % modulus;
    return state % limit;
  };
}
