// Which charts there are, and in what order.

import assert from "node:assert/strict";
import { test } from "node:test";
import { histogramGroups, scalarGroups } from "../../web/src/model/board.js";

const run = (name, kind, tags) => ({ name, tags: tags.map((tag) => ({ tag, kind })) });

test("tags are grouped by prefix, losses first and numbers in order", () => {
  const tags = ["acc", "grad/l10", "grad/l2", "lr", "train/acc", "train/Loss"];
  const groups = scalarGroups([run("a", "scalar", tags)]);

  assert.deepEqual(
    groups.map(({ prefix, charts }) => [prefix, ...charts.map((chart) => chart.tag)]),
    [
      ["train", "train/Loss", "train/acc"],
      ["", "acc", "lr"],
      ["grad", "grad/l2", "grad/l10"],
    ],
  );
});

test("scalars overlay their runs, while each run has a heat map of its own", () => {
  const runs = [
    ...["a", "b"].map((name) => run(name, "scalar", ["w"])),
    ...["c", "d"].map((name) => run(name, "histogram", ["w"])),
    run("e", "tensor", ["w"]),
    run("f", "text", ["w"]),
  ];
  const names = ([{ charts }]) => charts.map((chart) => chart.runs.map(({ name }) => name));

  assert.deepEqual(names(scalarGroups(runs)), [["a", "b"]]);
  assert.deepEqual(names(histogramGroups(runs)), [["c"], ["d"], ["e"]]);
});
