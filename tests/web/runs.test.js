// Folding, filtering and grouping runs, and the table that compares them.

import assert from "node:assert/strict";
import { test } from "node:test";
import { bestValues, nextSort, tableColumns, tableRows } from "../../web/src/model/table.js";
import {
  filterRuns,
  foldRuns,
  groupNamer,
  groupRuns,
  hparamNames,
} from "../../web/src/model/runs.js";

function run(name, hparams = {}, facts = {}) {
  const quiet = {
    state: "ok",
    findings: [],
    notes: [],
    notices: [],
    last_step: 9,
    last_time: 1,
    stamp: 1,
  };
  return { name, trial: name, hparams, ...quiet, ...facts };
}

const names = (runs) => runs.map(({ name }) => name);

const sweep = foldRuns([
  run("a_s0", { lr: 0.1, opt: "adam", batch: 8 }),
  run("a_s1", { lr: 0.1, opt: "sgd", batch: 8 }, { state: "diverged" }),
  run("b_s0", { lr: 0.02, opt: "sgd", batch: 8 }),
  run("base"),
]);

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

test("a filter's words test names and hyperparameters, and all must hold", () => {
  const passing = (filter) => names(filterRuns(sweep, filter));

  assert.deepEqual(passing("lr>=1e-1 opt!=adam"), ["a_s1"]);
  assert.deepEqual(passing("S0 lr<0.1"), ["b_s0"]);
  assert.deepEqual(passing("constructor!=1"), []);
});

test("groups come from a hyperparameter or a pattern, and leave no run out", () => {
  const groups = (grouping) => groupRuns(sweep, groupNamer(grouping));

  assert.deepEqual(names(groups("hparam:lr")), ["lr = 0.02", "lr = 0.1", "no lr"]);
  assert.deepEqual(names(groups("name:(.)_s")), ["a", "b", "no match"]);
  assert.deepEqual(names(groups("name:s\\d")), ["no match", "s0", "s1"]);
  assert.equal(groups("hparam:lr")[1].state, "diverged");
  assert.deepEqual(["", "name:", "name:("].map(groupNamer), [null, null, null]);
});

test("hyperparameters that differ come first", () => {
  assert.deepEqual(hparamNames(sweep), ["lr", "opt", "batch"]);
});

function lossColumns(lasts) {
  const summaries = lasts.map((last, i) => ({ run: sweep[i].name, kind: "scalar", last }));
  return tableColumns(["opt"], [[{ tag: "loss", better: "lower" }, summaries]]);
}

test("blanks and NaNs sort last either way, and are never the best", () => {
  const columns = lossColumns([2, "NaN", 1]);
  const order = (sort) => names(tableRows(sweep, columns, sort).map(({ entry }) => entry));

  assert.deepEqual(order("last:loss").slice(0, 2), ["b_s0", "a_s0"]);
  assert.deepEqual(order("-last:loss").slice(0, 2), ["a_s0", "b_s0"]);
  assert.deepEqual(order("-name"), ["base", "b_s0", "a_s1", "a_s0"]);
  assert.equal(bestValues(tableRows(sweep, columns, ""), columns)[3], 1);
});

test("a group's cell is its mean, which a NaN is not left out of", () => {
  const groups = groupRuns(sweep, groupNamer("name:^a"));
  const cells = (lasts) => tableRows(groups, lossColumns(lasts), "")[0].cells;

  assert.deepEqual(cells([1, 3])[3], { value: 2, deviation: Math.SQRT2 });
  assert.equal(cells([1, "NaN"])[3].value, NaN);
  assert.equal(cells([1, 3])[2].value, "2 values");
});

test("which way is better is the server's to say, whatever a tag is called", () => {
  const summaries = [1, 2].map((last, i) => ({ run: sweep[i].name, last }));
  const best = (better) => {
    const columns = tableColumns([], [[{ tag: "loss_scale", better }, summaries]]);
    return bestValues(tableRows(sweep, columns, ""), columns)[2];
  };

  assert.deepEqual([null, "lower", "higher"].map(best), [null, 1, 2]);
});

test("a first click sorts the best to the top", () => {
  const [loss, accuracy] = tableColumns(
    [],
    [
      [{ tag: "val_loss", better: "lower" }, []],
      [{ tag: "val_acc", better: "higher" }, []],
    ],
  ).filter(({ label }) => label === "last");

  assert.equal(nextSort("", loss), "last:val_loss");
  assert.equal(nextSort("", accuracy), "-last:val_acc");
  assert.equal(nextSort("-last:val_acc", accuracy), "last:val_acc");
});
