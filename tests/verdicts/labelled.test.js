// The verdicts on logs from real frameworks, and that the scorer would notice a wrong one.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { logFolder } from "../support/command.js";
import { curve } from "../support/values.js";
import { parseLabel, readLabels, scoreCase } from "./score.js";

const RUNS = fileURLToPath(new URL("runs", import.meta.url));
const RIGHT = { missed: [], falseErrors: [], falseNotes: [] };

const scoreAs = (...cells) => scoreCase(RUNS, parseLabel(cells.join("\t")));

for (const label of readLabels(RUNS)) {
  test(`${label.name} gets the verdict of its label`, async () => {
    assert.deepEqual(await scoreCase(RUNS, label), RIGHT);
  });
}

test("a fault is missed if its kind, its step or its tag is another", async () => {
  const wrong = ["overfit", "slowdown@11", "slowdown~elsewhere"];
  const must = [...wrong, "overfit/slowdown@21"].join(" ");

  assert.deepEqual(await scoreAs("slows-by-epoch", must, "-"), { ...RIGHT, missed: wrong });
});

test("an error or a note that the label does not allow is false", async () => {
  const { falseErrors } = await scoreAs("labels-out-of-step", "-", "collapse");
  const { falseNotes } = await scoreAs("slows-by-epoch", "-", "-");

  assert.match(falseErrors[0], /^blowup in .* at step \d+$/);
  assert.match(falseNotes.join(), /^slowdown in .* at step \d+$/);
});

test("an error that has gone by the end is false too, unless the label allows it", async (t) => {
  const root = logFolder(t, { a: curve("loss", [3, 2, NaN, NaN, NaN, 2, 2, 1, 1, 1]) });
  const falseErrors = ["diverged in loss at step 2, while it ran"];

  assert.deepEqual(await scoreCase(root, parseLabel("a\t-\t-")), { ...RIGHT, falseErrors });
  assert.deepEqual(await scoreCase(root, parseLabel("a\t-\tearlier_error")), RIGHT);
});
