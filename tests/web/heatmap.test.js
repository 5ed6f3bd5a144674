// From histograms to the columns of a heat map.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as heatmap from "../../web/src/model/heatmap.js";

const UNKNOWN = { unbinned: null, nan: null, pos_inf: null, neg_inf: null };

const good = (step) => ({ step, count: 48, edges: [-1, 0, 1], counts: [16, 32], ...UNKNOWN });
const bad = (step, facts) => ({ ...good(step), has_nonfinite: true, ...facts });

test("a heat map is scaled on its finite steps alone", () => {
  const points = [good(0), bad(10, { edges: [-1e20, 0, "NaN"] }), { step: 20, error: "gone" }];
  const measured = heatmap.measureColumns(heatmap.toColumns(points));
  assert.deepEqual(measured, { steps: [-5, 15], values: [-1, 1] });
});

test("bins that a bad step has stretched are asked for again on the finite range", () => {
  const binnedOn = (edges) => [{ ...good(0), min: -1, max: 1, edges }, bad(1, { max: 1e30 })];

  assert.deepEqual(heatmap.tighterRange(binnedOn([-1, 5e29, 1e30])), [-1, 1]);
  assert.equal(heatmap.tighterRange(binnedOn([-1, 0, 1])), null);
  assert.equal(heatmap.tighterRange([bad(1)]), null);
});

test("columns are in step order, and a repeated step keeps its bad histogram", () => {
  const columns = heatmap.toColumns([good(10), bad(2), good(2), good(0)]);

  assert.deepEqual(
    columns.map(({ reach, cells }) => [...reach, cells.length]),
    [
      [-1, 1, 2],
      [1, 6, 0],
      [6, 14, 2],
    ],
  );
});

test("bad values are counted as far as the writer allows, and never guessed", () => {
  const describe = (facts) => heatmap.describeBadValues(bad(0, facts));

  assert.equal(describe({ nan: 7, pos_inf: 3, neg_inf: 0 }), "7 NaN, 3 +Inf of 48 values");
  assert.equal(describe({ unbinned: 2 }), "2 of 48 values non-finite");
  assert.equal(describe({ unbinned: 0 }), "count not recorded");
  assert.equal(describe({}), "count not recorded");
});

test("the note counts the bad steps that thinning dropped", () => {
  const columns = heatmap.toColumns([good(0), bad(5)]);
  const note = heatmap.describeBadSteps(columns, [{ count: 3 }, { count: 1 }]);

  assert.equal(note, "Step 5: count not recorded (+3 steps)");
  assert.equal(heatmap.describeBadSteps(heatmap.toColumns([good(0)]), []), "");
});
