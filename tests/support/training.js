// Curves and records that look like those of a real training.

import { range, seeded, sum } from "./checks.js";
import { histogram, scalar, summaryRecord } from "./events.js";
import { T0, text } from "./values.js";

export const repeat = (count, value) => Array(count).fill(value);

/** Moves each value by up to a `share` of itself, in the same way every time. */
export function noisy(values, share = 0.02) {
  const random = seeded(7);
  return values.map((value) => value * (1 + (share * (random(2001) - 1000)) / 1000));
}

export const flat = (count, level) => noisy(repeat(count, level));

/** Goes evenly from one level to another. */
export function ramp(count, from, to) {
  return range(count).map((index) => from + ((to - from) * index) / (count - 1));
}

/** Moves fast at first, and is all but at `to` from halfway on. By default, a healthy loss. */
export function learning(count, from = 3, to = 0.5) {
  return noisy(range(count).map((index) => to + (from - to) * Math.exp((-10 * index) / count)));
}

/** A copy of `values` that has `others` from `index` on. */
export function spliced(values, index, others) {
  return [...values.slice(0, index), ...others, ...values.slice(index + others.length)];
}

/** Records with the given steps. Like those of `curve`, they take a second a step from T0. */
export function atSteps(tag, steps, values, startTime = T0) {
  return Buffer.concat(
    steps.map((step, index) => summaryRecord(step, [scalar(tag, values[index])], startTime + step)),
  );
}

/** Records for one tag, a step apart, each of which took as many `seconds` as given. */
export function paced(tag, values, seconds, startTime = T0) {
  return Buffer.concat(
    values.map((value, step) =>
      summaryRecord(step, [scalar(tag, value)], startTime + sum(seconds.slice(0, step + 1))),
    ),
  );
}

/** A summary value: a histogram of 100 numbers within `size` of 0. */
export function spread(tag, size) {
  const buckets = size
    ? { limits: [-size / 2, 0, size / 2, size], counts: [20, 30, 30, 20] }
    : { limits: [1e-12], counts: [100] };
  return histogram(tag, { min: -size, max: size, ...buckets });
}

/** A record: the settings that Hugging Face's Trainer logs as it starts. */
export function trainerArgs(settings, time = T0) {
  return summaryRecord(0, [text("args/text_summary", JSON.stringify(settings))], time);
}
