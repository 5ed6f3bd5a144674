// From bucketed scalars to what a chart draws and says.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  describeBucket,
  fitTraces,
  nonfiniteLanes,
  readTraces,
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

const folded = (name) => ({ name, folders: [name], findings: [] });

function traces(list, range, xMode = "step") {
  return toTraces(
    list,
    list.map(({ run }) => folded(run)),
    xMode,
    range,
  );
}

const valuesOf = (found) => fitTraces({ traces: found, superseded: [] }, "off", false).values;

function groupOf(list) {
  const group = { name: "group", members: list.map(({ run }) => folded(run)) };
  return toTraces(list, [group], "step")[0].buckets;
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

test("a zoom leaves out the buckets beyond it", () => {
  const list = [series("a", [[1000], [1], [2], [NaN]])];

  assert.deepEqual(valuesOf(traces(list, [5, 25])), [1, 2]);
  assert.deepEqual(traces(list, [100, 200]), []);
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
  assert.deepEqual([second.finite.min, second.finite.max], [4, 6]);
});

test("a run that logs seldom counts between its points, but not after its end", () => {
  const seldom = series("b", [[10], [30]]);
  Object.assign(seldom.buckets, { first_step: [0, 20], last_step: [0, 20] });
  const buckets = groupOf([series("a", [[0], [0], [0], [0]]), seldom]);

  assert.deepEqual(
    buckets.map(({ finite }) => finite.mean),
    [5, 10, 15, 0],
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
