// Thins lists of histograms, as the server does for `steps=`. See docs/api.md.

/**
 * Even picks, and the first bad one.
 *
 * @template T
 * @param {T[]} points
 * @param {number | undefined} steps
 * @param {(point: T) => boolean} [isBad]
 */
export function thin(points, steps, isBad = () => false) {
  if (!steps || steps >= points.length) {
    return points;
  }

  const last = points.length - 1;
  const bad = points.findIndex(isBad);
  const gaps = Math.max(steps - Number(bad > 0 && bad < last), 2) - 1;
  const picks = new Set(
    Array.from({ length: gaps + 1 }, (_, i) => Math.floor((i * last + (gaps >> 1)) / gaps)),
  );
  return points.filter((_, i) => picks.has(i) || i === bad);
}
