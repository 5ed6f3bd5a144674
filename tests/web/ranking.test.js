// Ranking runs by a metric: its value in each run, the table's order, and a sweep's scatters.

import assert from "node:assert/strict";
import { test } from "node:test";
import { listMetrics, readAt, readWhole } from "../../web/src/model/ranking.js";
import { isPlottable, layOutScatter } from "../../web/src/model/scatter.js";
import {
  bestValue,
  hparamColumn,
  metricColumn,
  resolveSort,
  sortEntries,
} from "../../web/src/model/table.js";
import { stepAt } from "../../web/src/model/xtag.js";

const loss = (tag, split) => ({ tag, kind: "scalar", role: "loss", better: "lower", split });
const score = (tag, split) => ({ tag, kind: "scalar", role: "score", better: "higher", split });
const trial = (name, hparams = {}, state = "ok") => ({ name, hparams, state });
const names = (entries) => entries.map(({ name }) => name).join(" ");

function columnOf(values, metric = { ...loss("loss"), id: "loss@val" }) {
  const readings = new Map(
    Object.entries(values).map(([name, value]) => [name, { value, step: 9 }]),
  );
  return metricColumn({ metric, statistic: "last", readings }, "");
}

test("the main metric is a score or a held-out loss, that most runs have", () => {
  const main = (...tags) => listMetrics([{ name: "", tags }])[0].id;
  const training = loss("train/loss", "train");

  assert.equal(main({ tag: "loss_scale" }, training), "train/loss");
  assert.equal(main(training, loss("val/loss", "validation")), "val/loss");
  assert.equal(main(training, score("rollout/ep_rew_mean")), "rollout/ep_rew_mean");
  assert.equal(main({ ...training, runs: 9 }, score("val/mAP", "validation")), "train/loss");

  const parts = ["train", "validation"].map((name) => ({ name, tags: [loss("epoch_loss")] }));
  assert.equal(listMetrics(parts)[0].id, "epoch_loss@validation");
});

test("a resumed trial's best value may lie in either folder, and its last in the newer", () => {
  const summaries = [
    { min: 1, step_of_min: 5, last: "NaN", last_step: 9 },
    { min: 2, step_of_min: 20, last: 3, last_step: 30 },
  ];

  assert.deepEqual(readWhole(summaries, "min"), { value: 1, step: 5 });
  assert.deepEqual(readWhole(summaries, "last"), { value: 3, step: 30 });
  assert.equal(readWhole([{ min: null, last: "NaN", last_step: 0 }], "min").value, NaN);
});

test("a run has reached a step unless one of its points is overdue by then", () => {
  const whole = [{ first_step: 500, last_step: 1000, count: 2, last: 7 }];

  assert.deepEqual(readAt(whole, whole[0], 1499), { value: 7, step: 1000 });
  assert.deepEqual(readAt(whole, whole[0], 1500), { step: 1000 });
  assert.deepEqual(readAt(whole, undefined, 499), { step: 500, late: true });
});

test("a rising tag gives the last step at which it has a value", () => {
  const knots = (...pairs) => pairs.map(([step, value]) => ({ step, value }));
  const tokens = { knots: knots([10, 30], [99, 297]), holds: false };
  const epochs = { knots: knots([0, 0], [90, 0], [100, 1], [190, 1]), holds: true };

  assert.deepEqual(
    [29, 30, 100, 297, 298].map((x) => stepAt(tokens, x)),
    [-Infinity, 10, 33, 99, Infinity],
  );
  assert.deepEqual(
    [0, 0.5, 1].map((x) => stepAt(epochs, x)),
    [99, 99, 190],
  );
});

test("blanks and NaNs sort last either way, and are never the best", () => {
  const entries = ["a", "b", "c", "d"].map((name) => trial(name));
  const columns = [columnOf({ b: 2, c: NaN, d: 1 })];
  const order = (sort) => names(sortEntries(entries, columns, resolveSort(sort, columns)));

  assert.deepEqual(["", "-last:loss", "-name"].map(order), ["d b a c", "b d a c", "d c b a"]);
  assert.equal(bestValue(entries, columns[0]), 1);
  assert.equal(bestValue(entries, columnOf({ a: 1, b: 2 }, { tag: "loss_scale" })), null);
});

test("numbers that were logged as text sort as numbers, and all show every digit", () => {
  const entries = ["0.01", "1e-4", 3e-4, 1234567].map((lr, i) => trial(`r${i}`, { lr }));
  const column = hparamColumn("lr", entries);
  const sorted = sortEntries(entries, [column], "hparam:lr");
  assert.deepEqual(
    sorted.map((entry) => column.cell(entry).text),
    ["1e-4", "3e-4", "0.01", "1234567"],
  );
});

test("a group's cell is the mean of its finite values, and counts the others", () => {
  const group = { members: ["a", "b", "c"].map((name) => trial(name)) };

  assert.deepEqual(columnOf({ a: 1, b: 3 }).cell(group), { text: "2", detail: "± 1.4 · 2 runs" });
  assert.equal(columnOf({ a: 1 }).cell(group).detail, "1 run");
  assert.deepEqual(columnOf({ a: 1, b: NaN }).cell(group), { text: "1", detail: "1 of 2 NaN" });
  assert.equal(columnOf({ a: 1, b: NaN, c: 3 }).value(group), 2);
  assert.equal(columnOf({ b: NaN }).cell(group).text, "NaN");
});

test("long fractions get one notation, and as few digits as tell them apart", () => {
  function texts(...values) {
    const entries = values.map((x) => trial("", { x }));
    return entries.map((entry) => hparamColumn("x", entries).cell(entry).text).join(" ");
  }

  assert.equal(texts(6.77761719898337e-4, 0.00105991100733225, 0), "6.78e-4 1.06e-3 0");
  assert.equal(texts(0.1234561, 0.1234012, 0.5, 1234567), "0.1235 0.1234 0.5000 1234567");
  assert.equal(texts(1e-4, 0.9995, "3.10"), "1e-4 0.9995 3.10");
});

test("a scatter has a log axis for decades, and a blown-up trial does not flatten it", () => {
  const results = [1, 2, 1e30, NaN].map((value, i) => ({
    trial: trial(
      `r${i}`,
      { lr: 10 ** -i, opt: i < 2 ? "adam" : "sgd", dir: `d${i}` },
      i < 2 ? "ok" : "diverged",
    ),
    value,
  }));
  const layOut = (name) => layOutScatter(results, name, { width: 400, height: 200 });
  const { points, xLog, yTicks } = layOut("lr");

  assert.ok(xLog);
  assert.deepEqual(
    points.map(({ y }) => y === yTicks.at(-1).at),
    [true, true, false, false],
  );
  assert.ok(points[3].y - points[2].y > 100);

  const [lane, , best, worst] = layOutScatter(
    results,
    "lr",
    { width: 400, height: 200 },
    true,
  ).points;
  assert.ok(lane.y > worst.y && worst.y > best.y);
  assert.deepEqual(
    layOut("opt").xTicks.map(({ label }) => label),
    ["adam", "sgd"],
  );
  assert.ok(
    !isPlottable(
      results.map((result) => result.trial),
      "dir",
    ),
  );
});
