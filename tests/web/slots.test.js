// Which runs are drawn, and that they keep their colours.

import assert from "node:assert/strict";
import { test } from "node:test";
import {
  chooseRuns,
  keep,
  MAX_SHOWN,
  only,
  show,
  resolveSlots,
} from "../../web/src/model/slots.js";

const run = (name, facts) => ({ name, state: "ok", active: false, first_time: 0, ...facts });
const many = (length) => Array.from({ length }, (_, i) => run(`run${i}`, { first_time: i }));

test("hiding a run frees its slot and moves no other", () => {
  const slots = keep(["a", "b", "c"], (name) => name !== "b");
  assert.deepEqual(slots, ["a", null, "c"]);
  assert.deepEqual(show(slots, ["c", "d", "e"]), ["a", "d", "c", "e"]);
  assert.deepEqual(only(slots, "c"), [null, null, "c"]);
});

test("no more runs are drawn than there are colours", () => {
  const names = many(100).map(({ name }) => name);
  assert.equal(show([], names).length, MAX_SHOWN);
});

test("a new run that sorts first takes a new colour", () => {
  assert.deepEqual(chooseRuns(["b", "c"], [run("a"), run("b"), run("c")]), ["b", "c", "a"]);
});

test("the folders that a link names stand for their trials", () => {
  const trials = ["a", "b"].map((name) => ({ name, folders: [`${name}/train`, `${name}/val`] }));
  const find = (name) => trials.find(({ folders }) => folders.includes(name));
  const slots = resolveSlots(["a/train", "a/val", null, "b/val", "gone"], find);
  assert.deepEqual(slots, ["a", null, null, "b", "gone"]);
});

test("of 5,000 runs, the active, diverged and newest are chosen", () => {
  const runs = many(5000);
  runs[3].active = true;
  runs[9].state = "diverged";

  const expected = [3, 9, 4994, 4995, 4996, 4997, 4998, 4999].map((i) => `run${i}`);
  assert.deepEqual(chooseRuns([], runs), expected);
});
