// From bucketed scalars to what a chart draws and says.

import assert from "node:assert/strict";
import { test } from "node:test";
import { describeBucket, readTraces } from "../../web/src/model/readings.js";
import {
  fitTraces,
  flatTags,
  nonfiniteLanes,
  toBuckets,
  toTraces,
} from "../../web/src/model/traces.js";

/** A series as the API gives it, with a ten-step bucket for each list of values. */
function series(run, buckets) {
  const finite = (reduce) =>
    buckets.map((all) => all.filter(Number.isFinite)).map((v) => (v.length ? reduce(v) : null));
  const count = (wanted) => buckets.map((all) => all.filter((v) => Object.is(v, wanted)).length);

  return {
    run,
    width: 10,
    buckets: {
      start: buckets.map((_, i) => i * 10),
      first_step: buckets.map((_, i) => i * 10),
      last_step: buckets.map((all, i) => i * 10 + all.length - 1),
      count: buckets.map((all) => all.length),
      min: finite((values) => Math.min(...values)),
      max: finite((values) => Math.max(...values)),
      mean: finite((values) => values.reduce((a, b) => a + b) / values.length),
      nan: count(NaN),
      pos_inf: count(Infinity),
      neg_inf: count(-Infinity),
    },
  };
}

/** A series with one point at each step. */
function sparse(run, steps, valueAt) {
  const one = series(
    run,
    steps.map((step) => [valueAt(step)]),
  );
  Object.assign(one.buckets, { first_step: steps, last_step: steps });
  return one;
}

const folded = (name) => ({ name, folders: [name], part: "", findings: [] });
const lineOf = (run) => ({ run, tag: "x", part: "", label: "" });

function loaded(list, xMode = "step") {
  return {
    curves: list.map((one) => ({ folder: one.run, tag: "x", buckets: toBuckets(one, xMode) })),
    grid: { count: 100, width: Math.max(...list.map(({ width }) => width)), log: false },
  };
}

function traces(list, range, xMode) {
  const lines = list.map(({ run }) => lineOf(folded(run)));
  return toTraces(loaded(list, xMode), lines, { range });
}

const valuesOf = (found) => fitTraces({ traces: found, superseded: [] }, "off", false).values;

function groupOf(list, options) {
  const group = { name: "group", members: list.map(({ run }) => folded(run)) };
  return toTraces(loaded(list), [lineOf(group)], { band: "deviation", ...options })[0].buckets;
}

test("the axis holds every spike, and there is a lane only for the kinds present", () => {
  const found = traces([series("a", [[NaN], [1, 1000, -2], [-Infinity]])]);

  assert.deepEqual(valuesOf(found), [-2, 1000]);
  assert.deepEqual(
    nonfiniteLanes(found).map((lane) => lane.label),
    ["NaN", "-Inf"],
  );
});

test("a few runs get a row each in a lane, and more are counted in one", () => {
  const lane = (names) => nonfiniteLanes(traces([...names].map((n) => series(n, [[NaN]]))))[0];

  assert.deepEqual([lane("abc").label, lane("abc").rows], ["NaN", 3]);
  assert.deepEqual([lane("abcde").label, lane("abcde").rows], ["5× NaN", 1]);
});

test("a tag is flat beside another that is a hundred times as large", () => {
  const [loss, lr] = traces([series("a", [[9], [1]]), series("b", [[1e-3], [1e-4]])]);

  assert.deepEqual(flatTags([loss, { ...lr, tag: "lr" }], [0, 9]), ["lr"]);
  assert.deepEqual(flatTags([lr], [0, 9]), []);
});

test("a zoom leaves out the buckets beyond it", () => {
  const list = [series("a", [[1000], [1], [2], [NaN]])];

  assert.deepEqual(valuesOf(traces(list, [10, 25])), [1, 2]);
  assert.deepEqual(traces(list, [100, 200]), []);
});

test("a zoom between two points has the line between them, and reads only what was logged", () => {
  const found = traces([sparse("a", [0, 1000], (step) => step)], [250, 500]);

  assert.deepEqual(valuesOf(found), [250, 500]);
  assert.deepEqual(readTraces(found, 300).rows[0].bucket.steps, [0, 0]);
});

test("on a time axis a bucket lies in the middle of its interval", () => {
  const [{ buckets }] = traces([series("a", [[1], [2]])], undefined, "relative");
  assert.deepEqual(
    buckets.map(({ x }) => x),
    [5, 15],
  );
});

test("each run of a group weighs the same, and a NaN spoils no mean", () => {
  const [first, second] = groupOf([
    series("a", [[1, 1, 1, 1], [4]]),
    series("b", [[2], [NaN]]),
    series("c", [[3], [6]]),
  ]);

  assert.deepEqual(describeBucket(first), { value: "2", detail: "± 1 · 3 runs", bad: "" });
  assert.deepEqual(describeBucket(second), { value: "5", detail: "± 1.4 · 2 runs", bad: "1 NaN" });
});

test("a band is the whole deviation, the standard error or the range", () => {
  const list = [0, 0, 0, 8].map((value, i) => series(`seed${i}`, [[value]]));
  const band = (name) => {
    const [bucket] = groupOf(list, { band: name });
    const { min, max } = bucket.finite;
    return [Math.round(min), Math.round(max), describeBucket(bucket).detail];
  };

  assert.deepEqual(band("deviation"), [-2, 6, "± 4 · 4 runs"]);
  assert.deepEqual(band("error").slice(1), [4, "± 2 · 4 runs"]);
  assert.deepEqual(band("range"), [0, 8, "0 to 8 · 4 runs"]);
  assert.equal(describeBucket(groupOf([list[0]])[0]).detail, "1 run");
});

test("seeds that log at different steps all count, from end to end and in any zoom", () => {
  const seed = (start, value) =>
    sparse(`${start}`, [start, start + 1000, start + 2000], () => value);
  const list = [seed(0, 10), seed(300, 20), seed(700, 60)];

  for (const range of [undefined, [0, 200], [1400, 1600], [900, 2500]]) {
    const means = groupOf(list, { range }).map(({ finite }) => finite.mean.toFixed(6));
    assert.deepEqual([...new Set(means)], ["30.000000"], String(range));
  }
});

test("a run that logs seldom counts between its points, but not once its next is due", () => {
  const seldom = series("b", [[10], [30]]);
  Object.assign(seldom.buckets, { first_step: [0, 20], last_step: [0, 20] });
  const buckets = groupOf([series("a", [[0], [0], [0], [0], [0]]), seldom]);

  assert.deepEqual(
    buckets.map(({ finite }) => finite.mean),
    [5, 10, 15, 15, 0],
  );
});

test("batches on different grids are averaged on the widest", () => {
  const coarse = { ...series("b", [[5]]), width: 20 };
  const buckets = groupOf([series("a", [[0, 0, 0], [4]]), coarse]);

  assert.deepEqual(
    buckets.map(({ finite }) => finite.mean),
    [3],
  );
});

test("a reading is sorted by value, non-finite first, without runs that have ended", () => {
  const list = [
    series("low", [[1], [1]]),
    series("ended", [[9]]),
    series("high", [[2], [2]]),
    series("broken", [[3], [NaN]]),
  ];
  const { focus, rows } = readTraces(traces(list), 8);

  assert.equal(focus.x, 10);
  assert.deepEqual(
    rows.map((row) => row.trace.run.name),
    ["broken", "high", "low"],
  );
});

test("a bucket's description hides neither its range nor its bad points", () => {
  const [{ buckets }] = traces([series("a", [[1, 3, NaN, NaN, Infinity], [Infinity], [0.5]])]);

  assert.deepEqual(
    buckets.map((bucket) => describeBucket(bucket)),
    [
      { value: "2", detail: "1 to 3", bad: "2 NaN, 1 +Inf" },
      { value: "", detail: "", bad: "+Inf" },
      { value: "0.5", detail: "", bad: "" },
    ],
  );
});
