// The order and the labels of runs.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  nameMatcher,
  runLabel,
  shortPaths,
  sortRuns,
  splitName,
} from "../../web/src/model/names.js";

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

test("a search is text or a regular expression, even a malformed one", () => {
  const found = (search) => ["Loss(val)", "lr", "acc"].filter(nameMatcher(search));

  assert.deepEqual(found("loss("), ["Loss(val)"]);
  assert.deepEqual(found("^lr|acc"), ["lr", "acc"]);
  assert.equal(found(" ").length, 3);
});

test("a long name keeps whole words at its end, and no character is split", () => {
  assert.deepEqual(splitName("policy/learner_stats/total_loss", 14), [
    "policy/learner_stats",
    "/total_loss",
  ]);
  assert.deepEqual(splitName("keras-diverges/validation", 9), ["keras-diverges", "/validation"]);
  assert.deepEqual(splitName("a/b", 14), ["a/b", ""]);
  assert.deepEqual(splitName("🙂🙂🙂", 1), ["🙂🙂", "🙂"]);
});

test("long titles lose the folders that they share", () => {
  const long = ["total_loss", "stats/total_loss"].map(
    (end) => `ray/tune/info/learner/default/${end}`,
  );

  assert.deepEqual(
    [...shortPaths(["ray/lr", ...long]).values()],
    ["…/total_loss", "…/stats/total_loss"],
  );
  assert.equal(shortPaths([long[0], long[0]]).size, 0);
});
