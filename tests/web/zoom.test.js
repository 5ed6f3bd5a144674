// The ranges that gestures lead to.

import assert from "node:assert/strict";
import { test } from "node:test";
import { limitRange, pinchRange, scaleRange, snapRange } from "../../web/src/model/zoom.js";

test("a drag in either direction covers whole steps or milliseconds, and never none", () => {
  assert.deepEqual(snapRange([19.5, 10.5], "step"), [10, 20]);
  assert.deepEqual(snapRange([3, 3], "step"), [3, 4]);
  assert.deepEqual(snapRange([0.0123, 0.0456], "relative"), [0.012, 0.046]);
});

test("a pinch keeps each value under its finger", () => {
  assert.deepEqual(pinchRange([40, 60], [0.25, 0.75]), [30, 70]);
  assert.equal(pinchRange([40, 60], [0.75, 0.25]), null);
  assert.equal(pinchRange([40, 60], [0.5, 0.5]), null);
});

test("zooming out past the data ends the zoom", () => {
  assert.deepEqual(limitRange(scaleRange([10, 50], 40, 2), [0, 100]), [0, 60]);
  assert.equal(limitRange(scaleRange([10, 90], 50, 2), [0, 100]), undefined);
});
