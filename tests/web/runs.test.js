// Folding, filtering and grouping runs.

import assert from "node:assert/strict";
import { test } from "node:test";
import { explainFilter, filterRuns } from "../../web/src/model/filter.js";
import { groupKey, groupNamer, groupRuns } from "../../web/src/model/groups.js";
import { differBy, hparamNames } from "../../web/src/model/hparams.js";
import { foldRuns, partsOf, seriesOfPart } from "../../web/src/model/runs.js";
import { hparamColumn } from "../../web/src/model/table.js";
import { gatherTrials } from "../../web/src/model/trials.js";

function run(name, hparams = {}, facts = {}) {
  const quiet = {
    state: "ok",
    findings: [],
    notes: [],
    notices: [],
    restarts: [],
    progress: { eta_seconds: null },
    last_step: 9,
    last_time: 1,
    stamp: 1,
  };
  return { name, trial: name, hparams, ...quiet, ...facts };
}

const names = (runs) => runs.map(({ name }) => name);

const trialsOf = (...runs) => gatherTrials(foldRuns(runs));

const sweep = trialsOf(
  run("a_s0", { lr: 0.1, opt: "Adam", "batch size": 8, bn: true, eps: "1e-4", epochs: 3 }),
  run(
    "a_s1",
    { lr: 0.1, opt: "sgd", "batch size": 32, bn: 1, eps: "0.02", epochs: 3 },
    { state: "diverged" },
  ),
  run("b_s0", {
    lr: 0.02,
    opt: "sgd",
    "batch size": 8,
    bn: false,
    eps: Math.fround(1e-4),
    epochs: "3",
  }),
  run("base"),
);

test("an add_hparams folder folds into its parent, with its verdict", () => {
  const facts = { trial: "a", last_step: 0, state: "diverged", stamp: 7 };
  const leaf = run("a/results", { lr: 1 }, facts);
  const [folded, ...rest] = foldRuns([run("a", { lr: 1 }), leaf, run("a/eval")]);

  assert.deepEqual(names(rest), ["a/eval"]);
  assert.deepEqual(folded.folders, ["a", leaf.name]);
  assert.deepEqual([folded.state, folded.stamp, folded.last_step], ["diverged", 7, 9]);
});

test("it folds into a log folder's own run too, named or not", () => {
  const leaf = (folder) => run(`${folder}1700000000.5`, { lr: 1 }, { trial: `${folder}.` });

  assert.deepEqual(names(foldRuns([run("."), leaf("")])), ["."]);
  assert.deepEqual(names(foldRuns([run("old/."), leaf("old/")])), ["old/."]);
});

test("a subfolder that the server calls a trial of its own stays apart", () => {
  assert.equal(foldRuns([run("."), run("1700000000.1", { lr: 1 }, { last_step: 0 })]).length, 2);
});

test("a trial's train and validation stay apart, even in their first epoch", () => {
  for (const last_step of [0, 9]) {
    const parts = ["a/train", "a/validation"].map((name) =>
      run(name, { lr: 1 }, { trial: "a", last_step }),
    );
    assert.equal(foldRuns([run("a", { lr: 1 }, { last_step: null }), ...parts]).length, 3);
  }
});

test("a trial's parts are its folders below it, with training first, in a group too", () => {
  const keras = (trial) =>
    ["eval", "train"].map((part) => run(`${trial}/${part}`, { lr: 1 }, { trial }));
  const [group] = groupRuns(trialsOf(...keras("a"), ...keras("b")), groupNamer("hparam:lr"));

  assert.deepEqual(partsOf(group), [
    { name: "train", folders: ["a/train", "b/train"] },
    { name: "eval", folders: ["a/eval", "b/eval"] },
  ]);
  assert.deepEqual(names(partsOf(trialsOf(run("train", {}, { trial: "." }))[0])), ["train"]);
});

test("a resume in a new folder goes on with the part that it resumes", () => {
  const [trial] = trialsOf(
    run("runs/Feb01", {}, { trial: "runs/Jan31", first_time: 2 }),
    run("runs/Jan31", {}, { first_time: 1 }),
  );
  const byRun = new Map(trial.folders.map((name) => [name, name]));

  assert.deepEqual(names(partsOf(trial)), [""]);
  assert.deepEqual(seriesOfPart(byRun, trial, ""), ["runs/Jan31", "runs/Feb01"]);
});

test("a filter's words test names and hyperparameters, however they are spelled", () => {
  const passing = {
    "lr>=1e-1 opt!=adam": "a_s1",
    "S0 lr<0.1": "b_s0",
    "lr = 0.02": "b_s0",
    "lr > 0.02, opt == 'SGD'": "a_s1",
    "opt=adam": "a_s0",
    "bn=True": "a_s0 a_s1",
    "a_ Batch Size=32": "a_s1",
    "eps=0.0001": "a_s0 b_s0",
    "eps>1e-3": "a_s1",
    "lr >": "a_s0 a_s1 b_s0",
    "lr>fast": "",
    "constructor!=1": "",
  };
  for (const [filter, expected] of Object.entries(passing)) {
    assert.equal(names(filterRuns(sweep, filter)).join(" "), expected, filter);
  }
  assert.equal(filterRuns(trialsOf(run("lr=0.1"), run("lr=0.2")), "lr = 0.1").length, 1);
});

test("a filter that nothing passes says which of its words is to blame", () => {
  assert.equal(explainFilter(sweep, "a_ lr=5"), "The values of lr are 0.02, 0.1.");
  assert.match(explainFilter(sweep, "rate=5"), /called “rate”. The runs have batch size, bn/);
  assert.equal(explainFilter(sweep, "lr=0.1 vgg"), "No name has “vgg”.");
  assert.match(explainFilter(sweep, "b_ lr=0.1"), /no run matches them all/);
});

test("groups come from a hyperparameter or a pattern, and leave no run out", () => {
  const groups = (grouping) => groupRuns(sweep, groupNamer(grouping));

  assert.deepEqual(names(groups("hparam:lr")), ["lr = 0.02", "lr = 0.1", "no lr"]);
  assert.deepEqual(names(groups("name:(.)_s")), ["a", "b", "no match"]);
  assert.deepEqual(names(groups("name:s\\d")), ["no match", "s0", "s1"]);
  assert.equal(groups("hparam:lr")[1].state, "diverged");
  assert.deepEqual(["", "name:", "name:("].map(groupNamer), [null, null, null]);
});

test("a hyperparameter does not differ by its spelling, or by a run that has none", () => {
  assert.deepEqual(hparamNames(sweep).constant, ["epochs"]);
});

test("a filter or a pattern that names some parts of a trial keeps just those", () => {
  const keras = (trial) =>
    ["", "/train", "/validation"].map((part) => run(trial + part, {}, { trial }));
  const trials = trialsOf(...keras("x1"), ...keras("pretrain"));
  const folders = (entries) => entries.map((entry) => entry.folders.join());
  const [x1, pretrain] = folders(trials);

  assert.deepEqual(folders(filterRuns(trials, "train")), ["x1/train", pretrain]);
  assert.deepEqual(folders(filterRuns(trials, "x1 ^(?!.*valid)")), ["x1,x1/train"]);
  assert.deepEqual(folders(filterRuns(trials, "1$")), [x1]);
  assert.deepEqual(folders(groupRuns(trials, groupNamer("name:\\d$"))), [x1, pretrain]);
  assert.deepEqual(folders(groupRuns(trials, groupNamer("name:/(train|validation)"))), [
    "x1,pretrain",
    "x1/train,pretrain/train",
    "x1/validation,pretrain/validation",
  ]);
});

test("text is shown as it was logged, and equals a number only if it is spelled as one", () => {
  const pairs = [
    ["3.10", "3.1", false],
    ["007", "7", false],
    ["1234e56", 1.234e59, false],
    ["1e999", "2e999", false],
    ["1e-04", 0.0001, true],
    ["0.0001", Math.fround(1e-4), true],
    ["1.0", 1, true],
  ];
  for (const [text, other, equal] of pairs) {
    const trials = trialsOf(run("a", { x: text }), run("b", { x: other }));
    const groups = groupRuns(trials, groupNamer("hparam:x"));
    const verdicts = [
      hparamNames(trials).constant.length === 1,
      !differBy([[trials[0]], [trials[1]]], "x"),
      groups.length === 1,
      groupKey(`x = ${text}`) === groupKey(`x = ${other}`),
      filterRuns(trials, `x=${other}`).length === 2,
    ];

    assert.equal(hparamColumn("x", trials).cell(trials[0]).text, text);
    assert.deepEqual(verdicts, Array(5).fill(equal), text);
  }
});

test("two groups differ by their settings, and not by how many they have", () => {
  const seeds = (...all) => all.map((seed) => run(`s${seed}`, { seed }));

  assert.ok(differBy([seeds(1, 2, 3), seeds(7, 8, 9)], "seed"));
  assert.ok(!differBy([seeds(1, 2, 3), seeds(3, 2, 1, 1)], "seed"));
  assert.equal(hparamColumn("seed", []).cell({ members: seeds(9, 7, 8) }).text, "7, 8, 9");
});
