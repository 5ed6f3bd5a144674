// What a scalar chart's tooltip says.

import { formatCount, formatInteger, formatValue } from "./format.js";
import { extentOf, nearest } from "./numbers.js";
import { NONFINITE_LANES } from "./traces.js";

/** @import { Range } from "../api/types.js" */
/** @import { ValueFormat } from "./format.js" */
/** @import { Bucket, Trace } from "./traces.js" */

/**
 * @param {Range} a
 * @param {Range} b
 */
function overlap(a, b) {
  return a[0] <= b[1] && a[1] >= b[0];
}

/**
 * The focus is the logged point nearest to `x`, in view if any is. Each trace is read at its own
 * point nearest to that, never between two, and the highest value comes first. A run that ended
 * before the focus, or began after it, is not read. `span` covers the readings at the focus.
 *
 * @template {Trace} T
 * @param {T[]} traces Not empty.
 * @param {number} x
 */
export function readTraces(traces, x) {
  const lines = traces.map((trace) => ({
    trace,
    points: trace.buckets.map((bucket) => bucket.beyond ?? bucket),
  }));
  const inView = traces.flatMap(({ buckets }) => buckets.filter((bucket) => !bucket.beyond));
  const focus = nearest(inView.length > 0 ? inView : lines.flatMap(({ points }) => points), x);

  const passing = lines.filter(({ points }) =>
    overlap([points[0].span[0], points[points.length - 1].span[1]], focus.span),
  );

  // Validation starts after training and lags behind it, and is still read along with it.
  const accompanies = (/** @type {Trace} */ { run, label }) => {
    const others = passing.filter(({ trace }) => trace.run.name === run.name);
    return others.length > 0 && others.every(({ trace }) => trace.label !== label);
  };

  const rank = (/** @type {Bucket} */ bucket) => bucket.finite?.line ?? Number.MAX_VALUE;
  const rows = lines
    .filter((line) => passing.includes(line) || accompanies(line.trace))
    .map(({ trace, points }) => ({ trace, bucket: nearest(points, focus.x) }))
    .sort((a, b) => rank(b.bucket) - rank(a.bucket));

  const here = rows.map(({ bucket }) => bucket).filter(({ span }) => overlap(span, focus.span));
  return { focus, here, span: extentOf(here.flatMap(({ span }) => span)) ?? focus.span, rows };
}

/**
 * A bucket in words: the value of its line, what that hides, and its non-finite points.
 *
 * @param {Bucket} bucket
 * @param {ValueFormat} [format]
 * @param {ValueFormat} [exact] For a value just as it was logged.
 */
export function describeBucket(bucket, format = formatValue, exact = format) {
  const { count, finite, nonfinite, across } = bucket;
  const bad = NONFINITE_LANES.filter(({ kind }) => nonfinite[kind] > 0)
    .map(({ kind, label }) => (count === 1 ? label : `${formatInteger(nonfinite[kind])} ${label}`))
    .join(", ");
  if (!finite) {
    return { value: "", detail: "", bad };
  }

  const { min, max, mean, line } = finite;
  const range = `${format(min)} to ${format(max)}`;
  if (across) {
    const band = across.spread === null ? range : `± ${format(across.spread, 2)}`;
    const runs = formatCount(across.runs, "run");
    return { value: format(line), detail: across.runs > 1 ? `${band} · ${runs}` : runs, bad };
  }
  if (min < max) {
    return { value: format(line), detail: range, bad };
  }
  return format(line) === format(mean)
    ? { value: exact(min), detail: "", bad }
    : { value: format(line), detail: `raw ${exact(min)}`, bad };
}
