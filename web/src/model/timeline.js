// Lays out a troubled run's timeline: which steps it shows, and the marks on each tag's strip.

import { groupBy } from "./lists.js";
import { extentOf } from "./numbers.js";
import { NONFINITE_LANES, stretches, toBuckets } from "./traces.js";

/** @import { Finding, Kind, Range, Run, ScalarSeries, SpanSeries } from "../api/types.js" */
/** @import { Nonfinite } from "./traces.js" */

/** @typedef {Nonfinite | "unknown" | "exploding"} MarkKind */
/** @typedef {{kind: MarkKind, x: number, last: number}} Mark From step `x` to step `last`. */
/** @typedef {{kind: Kind, marks: Mark[]}} Strip */

/** The calm before the trouble gets this share of the trouble's own length, and some steps anyway. */
const LEAD_IN = 0.5;
const MIN_LEAD_IN_STEPS = 5;

/** Closer marks than this share of the strip are joined. */
const RESOLUTION = 1 / 200;

/** The steps shown on each side of one that was clicked. */
const CONTEXT_STEPS = 100;
const CONTEXT_SHARE = 0.1;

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
 * @param {Finding[]} findings
 */
export function stripFindings(findings) {
  const placed = findings.filter((finding) => typeof finding.step === "number");
  const byTag = groupBy(placed, (finding) => finding.tag);
  const chosen = new Set(
    [...byTag.values()].map((own) => own.find(({ kind }) => kind === "nonfinite") ?? own[0]),
  );
  return placed.filter((finding) => chosen.has(finding));
}

/**
 * A scalar's buckets tell NaN from infinity. Of other kinds only the bad stretches are known.
 *
 * @param {{findings: Finding[], scalars: ScalarSeries[], spans: SpanSeries[]}} series Of one tag.
 * @param {Range} range
 * @returns {Strip}
 */
export function toStrip({ findings, scalars, spans }, [from, to]) {
  const [bad] = spans;
  if (bad && bad.kind !== "scalar") {
    /** @type {Mark[]} */
    const marks = [];
    for (const { first_step: x, last_step: last } of bad.spans) {
      const before = marks.at(-1);
      if (before && x >= before.x && x - before.last < (to - from) * RESOLUTION) {
        before.last = Math.max(before.last, last);
      } else {
        marks.push({ kind: "unknown", x, last });
      }
    }
    return { kind: bad.kind, marks };
  }

  const buckets = scalars.flatMap((series) => toBuckets(series, "step"));
  const marks = NONFINITE_LANES.flatMap(({ kind }) =>
    stretches(buckets, (bucket) => bucket.nonfinite[kind] > 0).map((stretch) => ({
      kind,
      x: stretch[0].steps[0],
      last: stretch[stretch.length - 1].steps[1],
    })),
  );

  /** @type {Mark[]} */
  const explosions = findings.flatMap(({ kind, step }) =>
    kind === "exploding" && typeof step === "number" ? { kind, x: step, last: step } : [],
  );
  return { kind: "scalar", marks: [...explosions, ...marks] };
}

/**
 * The zoom that shows a step in its context, or undefined if the whole run does.
 *
 * @param {number} step
 * @param {number | null} lastStep
 * @param {Kind} kind Histograms are logged too seldom to fill so few steps.
 * @returns {Range | undefined}
 */
export function rangeAround(step, lastStep, kind) {
  const last = Math.max(lastStep ?? step, step);
  const reach = Math.max(CONTEXT_STEPS, kind === "scalar" ? 0 : Math.round(last * CONTEXT_SHARE));
  return last > 2 * reach
    ? [Math.max(step - reach, Math.min(step, 0)), Math.min(step + reach, last + 1)]
    : undefined;
}
