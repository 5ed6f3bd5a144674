// List operations that the oldest supported browsers lack.

/**
 * In the order in which keys first appear.
 *
 * @template T, K
 * @param {T[]} items
 * @param {(item: T) => K} keyOf
 */
export function groupBy(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();

  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key) ?? [];
    group.push(item);
    groups.set(key, group);
  }
  return groups;
}

/**
 * @template T
 * @param {T[]} items
 * @param {T} item Added if it is missing, and removed if not.
 */
export function toggled(items, item) {
  return items.includes(item) ? items.filter((other) => other !== item) : [...items, item];
}

/**
 * @template K, V
 * @param {Map<K, V>} map
 * @param {K} key
 * @param {V | undefined} value Undefined removes the key.
 */
export function withEntry(map, key, value) {
  const next = new Map(map);
  if (value === undefined) {
    next.delete(key);
  } else {
    next.set(key, value);
  }
  return next;
}
