// Verdicts on logs that have no times: lines give the order, and the file's time the activity.

import assert from "node:assert/strict";
import { assertHas, range } from "../support/checks.js";
import { textCases } from "../support/text-cases.js";
import { jsonLines, lines, lossTable, quiet } from "../support/texts.js";
import { T0 } from "../support/values.js";

const { testOn } = textCases("verdicts on text logs");

const verdictOf = async (view) => (await view.list("health"))[0];

testOn(
  "a run with no times is active by its file's time",
  { "new/log.csv": lossTable(3, 2), "old/log.csv": quiet(lossTable(3, 2)) },
  async (view) => {
    assert.deepEqual(await view.byRun("runs", "active"), { new: true, old: false });
    assertHas((await view.list("runs"))[1], { first_time: null, last_time: T0, last_step: 2 });
  },
);

testOn(
  "the first fault is the one on the earliest line, whatever its step and name",
  {
    "log.jsonl": lines(
      '{"step": 100, "loss": 3}',
      '{"step": 1, "accuracy": 0.5}',
      '{"step": 200, "loss": NaN}',
      '{"step": 2, "accuracy": NaN}',
      '{"step": 300, "loss": NaN}',
    ),
  },
  async (view) => {
    const { state, first } = await verdictOf(view);
    assert.equal(state, "diverged");
    assertHas(first, { kind: "nonfinite", tag: "loss", step: 200, time: 0 });
  },
);

testOn(
  "within one step too",
  { "log.csv": lines("step,a_loss,z_loss", "1,3,3", "2,2,2", "3,,inf", "3,nan,", "4,nan,nan") },
  async (view) => assertHas((await verdictOf(view)).first, { tag: "z_loss", step: 3 }),
);

testOn(
  "a resume clears the NaN that it went back over",
  { "log.csv": lines("step,loss", "1,9", "2,8", "3,nan", "4,nan", "2,7", "3,6") },
  async (view) => {
    assertHas(await verdictOf(view), { state: "ok", first: null });
    assert.equal((await view.list("runs"))[0].last_step, 3);
  },
);

testOn(
  "a finite blow-up is found",
  {
    "log.csv": lossTable(...range(300).map((at) => (at < 200 ? 2 - at / 150 : 50) + (at % 3) / 50)),
  },
  async (view) => {
    const { first } = await verdictOf(view);
    assertHas(first, { tag: "loss", step: 201 });
  },
);

testOn(
  "a line that is left out is a warning",
  { "log.csv": lossTable(3, "oops", 1) },
  async (view) =>
    assertHas((await verdictOf(view)).findings[0], { kind: "damaged", severity: "warning" }),
);

testOn(
  "a total in the rows gives the progress, and no curve",
  {
    "log.jsonl": jsonLines(
      [1, 2].map((step) => ({ current_steps: step, total_steps: 50, loss: 1 / step })),
    ),
  },
  async (view) => {
    assert.equal((await view.list("runs"))[0].progress.total_steps, 50);
    assert.equal((await view.list("scalars")).length, 1);
  },
);
