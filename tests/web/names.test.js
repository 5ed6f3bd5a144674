// The order and the labels of runs.

import assert from "node:assert/strict";
import { test } from "node:test";
import { runLabel, sortRuns } from "../../web/src/model/names.js";

test("runs are sorted by the numbers in their names", () => {
  const names = ["Base", "lr1e-3", "lr0.02", "lr0.1", "lr0.1/eval", "lr1", "run9", "run10"];
  const sorted = sortRuns([...names].reverse().map((name) => ({ name })));
  assert.deepEqual(
    sorted.map(({ name }) => name),
    names,
  );
});

test("the run at the top of a single log folder goes by the folder's name", () => {
  assert.equal(runLabel(".", ["logs/baseline/"]), "baseline");
  assert.equal(runLabel(".", ["a", "b"]), ".");
  assert.equal(runLabel("train", ["logs"]), "train");
});
