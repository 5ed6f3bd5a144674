// The ranges that gestures lead to.

import assert from "node:assert/strict";
import { test } from "node:test";
import { logXAxis, xAxis } from "../../web/src/model/axis.js";
import { limitRange, pinchRange, scaleRange, snapRange } from "../../web/src/model/zoom.js";

test("a drag in either direction covers whole steps or milliseconds, and never none", () => {
  assert.deepEqual(snapRange([19.5, 10.5], "step"), [10, 20]);
  assert.deepEqual(snapRange([3, 3], "step"), [3, 4]);
  assert.deepEqual(snapRange([0.0123, 0.0456], "relative"), [0.012, 0.046]);
});

test("a range of plain numbers keeps the digits that tell its ends apart", () => {
  assert.deepEqual(snapRange([0.7512345, 0.2498765], "tag"), [0.2499, 0.75123]);
  assert.deepEqual(snapRange([1e9 + 0.123456, 1e9 + 2], "tag"), [1e9 + 0.123, 1e9 + 2]);
  assert.deepEqual(snapRange([1.234567e-9, 5e3], "tag"), [1.235e-9, 5e3]);
});

test("a zoom on a log axis halves the decades on both sides of its centre", () => {
  const range = scaleRange(logXAxis([1, 1e6], [0, 600], "step"), [1, 1e6], 100, 0.5);
  assert.deepEqual(range.map(Math.round), [10, 10_000]);
});

test("a pinch keeps each value under its finger", () => {
  assert.deepEqual(pinchRange([40, 60], [0.25, 0.75]), [30, 70]);
  assert.equal(pinchRange([40, 60], [0.75, 0.25]), null);
  assert.equal(pinchRange([40, 60], [0.5, 0.5]), null);
});

test("zooming out past the data ends the zoom", () => {
  const axis = xAxis([0, 128], [0, 128]);
  assert.deepEqual(limitRange(scaleRange(axis, [10, 50], 40, 2), [0, 100]), [0, 60]);
  assert.equal(limitRange(scaleRange(axis, [10, 90], 50, 2), [0, 100]), undefined);
});
