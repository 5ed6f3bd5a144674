// The range and the marks of a troubled run's timeline.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  nearestOnset,
  rangeAround,
  scalarMarks,
  spanMarks,
  stripFindings,
  timelineRange,
} from "../../web/src/model/timeline.js";

test("the timeline of a long run starts shortly before the trouble, or before a restart", () => {
  const run = { findings: [{ step: 999_980 }, { step: null }], restarts: [], last_step: 1e6 };

  assert.deepEqual(timelineRange(run), [999_970, 1_000_001]);
  assert.deepEqual(timelineRange({ ...run, restarts: [{ step: 10 }] }), [0, 1_000_001]);
});

test("a tag that exploded and then went non-finite has one strip, at the latter", () => {
  const findings = [
    { kind: "exploding", tag: "loss", step: 3 },
    { kind: "nonfinite", tag: "grad", step: 4 },
    { kind: "nonfinite", tag: "loss", step: 5 },
    { kind: "damaged", tag: null, step: null },
  ];

  assert.deepEqual(stripFindings(findings), findings.slice(1, 3));
  assert.deepEqual(scalarMarks([], findings), [{ kind: "exploding", x: 3, last: 3 }]);
});

test("bad spans too close to tell apart are joined", () => {
  const spans = [0, 2, 500].map((step) => ({ first_step: step, last_step: step }));

  assert.deepEqual(
    spanMarks(spans, [0, 1000]).map(({ x, last }) => [x, last]),
    [
      [0, 2],
      [500, 500],
    ],
  );
});

test("a click zooms a long run, and leaves a short one whole", () => {
  assert.equal(rangeAround(64, 75, 100), undefined);
  assert.deepEqual(rangeAround(5000, 1e6, 100), [4900, 5100]);
  assert.deepEqual(rangeAround(5000, 1e6, 1e5), [0, 105_000]);
});

test("a click in or near bad steps leads to where they began", () => {
  const troubles = [
    [100, 900],
    [1000, 1000],
  ];

  assert.deepEqual(
    [0, 890, 960].map((step) => nearestOnset(troubles, step)),
    [100, 100, 1000],
  );
});
