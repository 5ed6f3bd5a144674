// From histograms to the columns of a heat map.

import assert from "node:assert/strict";
import { test } from "node:test";
import * as heatmap from "../../web/src/model/heatmap.js";

const UNKNOWN = { unbinned: null, nan: null, pos_inf: null, neg_inf: null };

const good = (step) => ({
  step,
  count: 48,
  min: -1,
  max: 1,
  edges: [-1, 0, 1],
  counts: [16, 32],
  ...UNKNOWN,
});
const bad = (step, facts) => ({ ...good(step), has_nonfinite: true, ...facts });

test("a heat map is scaled on its finite steps alone", () => {
  const points = [good(0), bad(10, { edges: [-1e20, 0, "NaN"] }), { step: 20, error: "gone" }];
  assert.deepEqual(heatmap.fitColumns(heatmap.toColumns(points), "off", false).values, [-1, 1]);
});

test("a bad step's finite values are drawn, if its writer kept where they lie", () => {
  const ends = (facts) => heatmap.toColumns([bad(0, facts)])[0].finite;
  const torch = { min: "NaN", max: "NaN", unbinned: 1, edges: [0, 1, 2, 3, 4] };

  assert.deepEqual(ends({ nan: 1, pos_inf: 0, neg_inf: 0 }), { min: -1, max: 1 });
  assert.deepEqual(ends({ ...torch, counts: [0, 20, 27, 0] }), { min: 1, max: 3 });
  assert.equal(ends({ ...torch, counts: [23, 0, 1, 23] }), null, "they lie beyond the bins");
  assert.equal(ends({ ...torch, counts: [0, 48, 0, 0], unbinned: null }), null);
});

test("bins that a bad step has stretched count as wasted", () => {
  const binnedOn = (edges) => heatmap.toColumns([{ ...good(0), edges }, bad(1, { max: 1e30 })]);

  assert.ok(heatmap.wastesBins(binnedOn([-1, 5e29, 1e30]), [-1, 1]));
  assert.ok(!heatmap.wastesBins(binnedOn([-1, 0, 1]), [-1, 1]));
});

test("quantiles spread each bin evenly, and end at the true extremes", () => {
  const [even, broken] = heatmap.toColumns([{ ...good(0), counts: [50, 50] }, bad(1)]);
  const rounded = heatmap.columnQuantiles(even).map((value) => Number(value.toFixed(6)));

  assert.deepEqual(rounded, [-1, -0.95, -0.68, 0, 0.68, 0.95, 1]);
  assert.deepEqual(heatmap.columnQuantiles(broken), []);
});

test("values beyond the bins are not drawn as if they lay in the last one", () => {
  const [{ cells }] = heatmap.toColumns([{ ...good(0), max: 10_000 }]);
  assert.deepEqual([cells[1].high, cells[1].heat < 0.02], [10_000, true]);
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

  assert.equal(note, "First at step 5: count not recorded (+3 steps)");
  assert.equal(heatmap.describeBadSteps(heatmap.toColumns([good(0)]), []), "");
});
