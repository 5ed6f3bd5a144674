// Gathering runs into trials, and the order in which a trial's story is told.

import assert from "node:assert/strict";
import { test } from "node:test";
import { gatherTrials, storyOf, troubledTrials } from "../../web/src/model/trials.js";

function run(name, facts = {}) {
  const quiet = { state: "ok", first: null, findings: [], notes: [], active: false, last_step: 9 };
  return {
    name,
    trial: name,
    folders: [name],
    restarts: [],
    progress: { eta_seconds: null },
    ...quiet,
    ...facts,
  };
}

const error = (tag, step, facts) => ({
  kind: "nonfinite",
  severity: "error",
  tag,
  step,
  time: step,
  ...facts,
});
const warning = (tag, step) => error(tag, step, { severity: "warning" });

const story = (...runs) => storyOf(gatherTrials(runs)[0]);
const told = (...runs) => story(...runs).told.map(({ tag }) => tag);

test("a trial has its runs' worst state, and the progress of one of them", () => {
  const progress = { eta_seconds: 5 };
  const [trial, other] = gatherTrials([
    run("a/train", { trial: "a", progress }),
    run("a/validation", { trial: "a", state: "diverged", last_step: 900 }),
    run("b/only", { trial: "b" }),
  ]);

  assert.deepEqual([trial.name, trial.state, trial.last_step], ["a", "diverged", 9]);
  assert.equal(trial.progress, progress);
  assert.equal(other.name, "b/only");
});

test("reports go from errors to notes, and a healthy trial has none", () => {
  const trials = gatherTrials([
    run("healthy"),
    run("noted", { notes: [{}] }),
    run("warned", { state: "warning", findings: [{}] }),
    run("broken", { state: "diverged", findings: [{}] }),
  ]);
  assert.deepEqual(
    troubledTrials(trials).map(({ name }) => name),
    ["broken", "warned", "noted"],
  );
});

test("what broke first leads, with the tags of the same step", () => {
  const findings = [warning("blip", 3), error("other", 64), error("head", 64), error("loss", 68)];
  const { told: lines, others } = story(run("a", { first: error("head", 64), findings }));

  assert.deepEqual([lines.map(({ tag }) => tag), others], [["head"], ["other"]]);
});

test("of two runs that broke, the earlier leads, unless the server advises on the other", () => {
  const broken = (name, first) => run(name, { trial: "t", first, findings: [first] });

  assert.deepEqual(told(broken("a", error("late", 9)), broken("b", error("early", 5))), ["early"]);
  assert.deepEqual(
    told(broken("a", error("late", 9, { advice: "Try" })), broken("b", error("early", 5))),
    ["late"],
  );
});

test("a cause comes before its effect in another run, and both before a warning", () => {
  const lines = told(
    run("a", { trial: "t", notes: [{ tag: "effect" }], findings: [warning("blip", 3)] }),
    run("b", { trial: "t", notes: [{ tag: "cause", advice: "Try" }] }),
  );
  assert.deepEqual(lines, ["cause", "effect", "blip"]);
});

test("a cause that has its own line is not told again as evidence", () => {
  const cause = { tag: "relu", message: "is all zero" };
  const restart = { tag: null, message: "the run restarted" };
  const notes = [cause, { tag: "loss", evidence: [cause, restart] }];

  assert.deepEqual(story(run("a", { notes })).told[1].evidence, [restart]);
});
