// Lays out a trial's timeline: which steps it shows, and the marks on each tag's strip.

import { groupBy } from "./lists.js";
import { clamp, extentOf, nearest } from "./numbers.js";
import { NONFINITE_LANES, streaks, toBuckets } from "./traces.js";

/** @import { Finding, Range, Run, ScalarSeries, Span } from "../api/types.js" */
/** @import { Nonfinite } from "./traces.js" */

/** @typedef {Nonfinite | "unknown" | "exploding" | "blowup"} MarkKind */
/** @typedef {{kind: MarkKind, x: number, last: number}} Mark From step `x` to step `last`. */

/** The calm before the trouble gets this share of the trouble's own length, and some steps anyway. */
const LEAD_IN = 0.5;
const MIN_LEAD_IN_STEPS = 5;

/** Closer marks than this share of the strip are joined. */
const RESOLUTION = 1 / 200;

/**
 * From a little before the first finding or restart to the run's end, so that the order in which
 * tags broke shows even at the end of a long run.
 *
 * @param {Pick<Run, "findings" | "restarts" | "last_step">} run
 * @returns {Range}
 */
export function timelineRange({ findings, restarts, last_step }) {
  const steps = [...findings, ...restarts].flatMap(({ step }) => step ?? []);
  const [first, latest] = extentOf(steps) ?? [0, 0];
  const last = Math.max(latest, last_step ?? latest);

  const leadIn = Math.max(Math.ceil((last - first) * LEAD_IN), MIN_LEAD_IN_STEPS);
  return [Math.max(first - leadIn, Math.min(first, 0)), last + 1];
}

/**
 * A finding for each tag that has a place in time. Of a tag that exploded and then went non-finite,
 * it is the latter.
 *
 * @template {Finding & {run?: {name: string}}} T
 * @param {T[]} findings
 */
export function stripFindings(findings) {
  const placed = findings.filter((finding) => typeof finding.step === "number");
  const byTag = groupBy(placed, ({ run, tag }) => `${run?.name}\n${tag}`);
  const chosen = new Set(
    [...byTag.values()].map(
      (own) =>
        own.find(({ kind }) => kind === "nonfinite") ??
        own.find(({ kind }) => kind === "blowup") ??
        own[0],
    ),
  );
  return placed.filter((finding) => chosen.has(finding));
}

/**
 * Of histograms and tensors, only the steps that hold bad values are known.
 *
 * @param {Span[]} spans
 * @param {Range} range
 */
export function spanMarks(spans, [from, to]) {
  /** @type {Mark[]} */
  const marks = [];

  for (const { first_step: x, last_step: last } of spans) {
    const before = marks.at(-1);
    if (before && x >= before.x && x - before.last < (to - from) * RESOLUTION) {
      before.last = Math.max(before.last, last);
    } else {
      marks.push({ kind: "unknown", x, last });
    }
  }
  return marks;
}

/**
 * A scalar's buckets tell NaN from infinity.
 *
 * @param {ScalarSeries[]} scalars Of one tag.
 * @param {Finding[]} findings Of that tag.
 * @returns {Mark[]}
 */
export function scalarMarks(scalars, findings) {
  const buckets = scalars.flatMap((series) => toBuckets(series, "step"));
  const marks = NONFINITE_LANES.flatMap(({ kind }) =>
    streaks(buckets, (bucket) => bucket.nonfinite[kind] > 0).map((streak) => ({
      kind,
      x: streak[0].steps[0],
      last: streak[streak.length - 1].steps[1],
    })),
  );

  /** @type {Mark[]} */
  const explosions = findings.flatMap(({ kind, step }) =>
    (kind === "exploding" || kind === "blowup") && typeof step === "number"
      ? { kind, x: step, last: step }
      : [],
  );
  return [...explosions, ...marks];
}

/**
 * Where the trouble that is nearest to a step began.
 *
 * @param {Range[]} troubles At least one.
 * @param {number} step
 */
export function nearestOnset(troubles, step) {
  const places = troubles.map((steps) => ({ x: clamp(step, steps), onset: steps[0] }));
  return nearest(places, step).onset;
}

/**
 * The zoom that shows a step in its context, or undefined if the whole run does.
 *
 * @param {number} step
 * @param {number | null} lastStep
 * @param {number} reach How many steps to show on each side.
 * @returns {Range | undefined}
 */
export function rangeAround(step, lastStep, reach) {
  const [first, last] = [Math.min(step, 0), Math.max(lastStep ?? step, step)];
  return last - first > 2 * reach
    ? [Math.max(step - reach, first), Math.min(step + reach, last + 1)]
    : undefined;
}
