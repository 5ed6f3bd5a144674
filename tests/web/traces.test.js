// From bucketed scalars to what a chart draws and says.

import assert from "node:assert/strict";
import { test } from "node:test";
import { describeBucket, measureTraces, readTraces, toTraces } from "../../web/src/model/traces.js";

/** A series as the API gives it, with a ten-step bucket for each list of values. */
function series(run, buckets) {
  const finite = (reduce) =>
    buckets.map((all) => all.filter(Number.isFinite)).map((v) => (v.length ? reduce(v) : null));
  const count = (wanted) => buckets.map((all) => all.filter((v) => Object.is(v, wanted)).length);

  return {
    run,
    buckets: {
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

function traces(list, range) {
  const runs = list.map(({ run }) => ({ name: run }));
  return toTraces(list, runs, range);
}

test("the frame holds every spike, and has a lane only for the kinds present", () => {
  const measured = measureTraces(traces([series("a", [[NaN], [1, 1000, -2], [-Infinity]])]));

  assert.deepEqual(measured.steps, [0, 20]);
  assert.deepEqual(measured.values, [-2, 1000]);
  assert.deepEqual(
    measured.lanes.map((lane) => lane.label),
    ["NaN", "-Inf"],
  );
});

test("a zoom leaves out the buckets beyond it", () => {
  const list = [series("a", [[1000], [1], [2], [NaN]])];

  assert.deepEqual(measureTraces(traces(list, [5, 25])).values, [1, 2]);
  assert.deepEqual(traces(list, [100, 200]), []);
});

test("a reading is sorted by value, non-finite first, without runs that have ended", () => {
  const list = [
    series("low", [[1], [1]]),
    series("ended", [[9]]),
    series("high", [[2], [2]]),
    series("broken", [[3], [NaN]]),
  ];
  const { focus, rows } = readTraces(traces(list), 8);

  assert.equal(focus.step, 10);
  assert.deepEqual(
    rows.map((row) => row.run.name),
    ["broken", "high", "low"],
  );
});

test("a bucket's description hides neither its range nor its bad points", () => {
  const [{ buckets }] = traces([series("a", [[1, 3, NaN, NaN, Infinity], [Infinity], [0.5]])]);

  assert.deepEqual(buckets.map(describeBucket), [
    { value: "2", range: "1 to 3", bad: "2 NaN, 1 +Inf" },
    { value: "", range: "", bad: "+Inf" },
    { value: "0.5", range: "", bad: "" },
  ]);
});
