// The points of a precision-recall curve.

import assert from "node:assert/strict";
import { test } from "node:test";
import { curvePoints, curvesCsv, nearestPoint } from "../../web/src/model/precision.js";
import { column } from "../support/checks.js";

const LOGGED = {
  run: "=a",
  step: 7,
  thresholds: [0, 0.25, 0.5, 1],
  true_positives: [4, 4, 2, 0],
  false_positives: [4, 1, 0, 0],
  true_negatives: [0, 3, 4, 4],
  false_negatives: [0, 0, 2, 4],
  precision: [0.5, 0.8, 1, 0],
  recall: [1, 1, 0.5, 0],
};

test("a threshold that nothing passes has no precision, unless no counts were logged", () => {
  const none = [0, 0, 0, 0];
  const uncounted = { ...LOGGED, true_positives: none, false_positives: none };

  assert.deepEqual(column(curvePoints(LOGGED), "precision"), [0.5, 0.8, 1]);
  assert.equal(curvePoints(uncounted).length, 4);
  assert.deepEqual(curvePoints({ ...uncounted, precision: none }), []);
  assert.deepEqual(curvePoints({ error: "malformed" }), []);
});

test("thresholds of one recall are told apart by precision", () => {
  const read = (...place) => nearestPoint(curvePoints(LOGGED), ...place).thresholds;
  assert.deepEqual([read(0.9, 1), read(0.9, 0), read(0, 0)], [0.25, 0, 0.5]);
});

test("the CSV has every threshold", () => {
  const [header, first, ...rest] = curvesCsv("pr", [LOGGED]).trim().split("\n");

  assert.match(header, /^run,tag,step,threshold,precision,recall,true_positives,/);
  assert.deepEqual([first, rest.length], ["'=a,pr,7,0,0.5,1,4,4,0,0", 3]);
});
