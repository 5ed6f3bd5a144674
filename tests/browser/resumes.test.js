// Runs that are hard to set side by side: resumed in a new folder, of unlike lengths, or with unlike
// counts of steps. The charts and the ranking must read them alike.

import assert from "node:assert/strict";
import { range } from "../support/checks.js";
import { scalar, summaryRecord } from "../support/events.js";
import { writeLogs } from "../support/logs.js";
import { tempFolder, until } from "../support/server.js";
import { trainerArgs } from "../support/training.js";
import { atStep, double, T0 } from "../support/values.js";
import { findChart, pageTest, showsText, textOf } from "./harness.js";
import { reads } from "./reading.js";

/** One start of Hugging Face's Trainer, which logs every ten steps and every ten seconds. */
function trainerFolder(start, steps, loss, evaluations, accuracy) {
  const at = (step, ...values) => summaryRecord(step, values, start + step - steps[0]);
  return [
    trainerArgs({ output_dir: "hf", logging_steps: 10 }, start),
    ...steps.map((step) => at(step, scalar("train/loss", loss), scalar("tokens", step * 100))),
    ...evaluations.map(([step, value]) => at(step, scalar("eval/loss", value))),
    at(steps.at(-1), scalar("test/acc", accuracy)),
  ];
}

/** Ten epochs. The loss is the number of the step within its epoch. */
function epochs(length) {
  return range(10 * length).map((step) =>
    atStep(
      step,
      double("loss", step % length),
      scalar("epoch", Math.floor(step / length)),
      double("seen", step / length),
    ),
  );
}

const every = (stride, count, value) =>
  range(count).map((i) => atStep(i * stride, scalar("x", value)));

function writeRuns(t) {
  return writeLogs(tempFolder(t), {
    "hf/runs/Mar14_10-00-00_n": trainerFolder(
      T0,
      [10, 20, 30, 40, 50, 60],
      4,
      [
        [20, 3],
        [40, 1.25],
        [60, 0.125],
      ],
      0.5,
    ),
    "hf/runs/Mar14_11-00-00_n": trainerFolder(
      T0 + 100,
      [50, 60, 70, 80],
      2,
      [
        [60, 2],
        [80, 1.5],
      ],
      0.75,
    ),
    size_long: epochs(401),
    size_short: epochs(11),
    seed1: every(1000, 11, 10),
    seed2: every(1000, 11, 20),
    seed3: every(10, 521, 60),
    mixed: range(10).flatMap((epoch) => [
      summaryRecord(epoch * 1000, [scalar("train/loss", 1)], T0 + epoch),
      summaryRecord(epoch, [scalar("val/loss", 2)], T0 + epoch),
    ]),
  });
}

for (const exported of [false, true]) {
  pageTest(
    `resumed and unlike runs are read alike ${exported ? "in an export" : "when served"}`,
    async (t, open) => {
      const { page, url } = await open(writeRuns(t), { exported, fragment: "#filter=hf&search=." });
      const table = page.getByRole("region", { name: "Comparison" });

      /** Goes to a view, and gives its one chart. */
      async function chartAt(fragment, tag) {
        await page.goto(`${url}#${fragment}&search=^${tag}$`);
        return findChart(page, tag);
      }
      const readsAt = (chart, x, pattern) =>
        until(async () => {
          await chart.hover(x);
          assert.match(await textOf(chart.tooltip), pattern);
          return true;
        });

      const single = page.getByRole("figure", { name: "test/acc" });
      await single.scrollIntoViewIfNeeded();
      await showsText(single, /0\.75$/);

      await readsAt(
        await chartAt("filter=hf", "train/loss"),
        60,
        /^step 60 \S+ 4 superseded \S+ 2$/,
      );
      await readsAt(
        await chartAt("filter=hf&xtag=tokens", "train/loss"),
        6000,
        /4 step 60 · superseded \S+ 2 step 60$/,
      );
      const timed = await chartAt("filter=hf&x=relative&group=name:hf", "train/loss");
      await reads(timed, "Home", /hf 4 1 run · step 10$/);
      await reads(timed, "End", /^2m 10.* hf 2 1 run · step 80$/);
      await reads(
        await chartAt("filter=hf&x=relative&zoom=105..115:scalar:train/loss", "train/loss"),
        "End",
        / 2 step 60$/,
      );

      const zoomed = await chartAt("filter=seed&group=name:seed&zoom=5500..7500:scalar:x", "x");
      await reads(zoomed, "Home", /^step 6,000 .* 15 ± 7\.1 · 2 runs$/);

      await reads(await chartAt("filter=size&xtag=seen", "loss"), "Home", /size_short 0 step 0/);
      await reads(
        await chartAt("filter=size&xtag=epoch", "loss"),
        "Home",
        /^epoch 0 .*size_long 200 0 to 400 size_short 5 0 to 10$/,
      );

      await page.goto(`${url}#tab=compare&filter=hf&rank=eval/loss`);
      await showsText(table, / 1\.25 step 40 /);
      await page.goto(`${url}#tab=compare&filter=hf&rank=eval/loss&xtag=tokens&rank_at=same`);
      await showsText(table, /at tokens 8k .* 1\.5 step 80 /);
      await page.goto(`${url}#tab=compare&filter=hf&rank=eval/loss&xtag=tokens&rank_at=6.5k`);
      await showsText(table, /at tokens 6\.5k .* 2 step 60 /);

      await page.goto(`${url}#tab=compare&filter=mixed&rank_at=same`);
      await showsText(table, / 2 step 9 – .*1 run whose steps are not those of val\/loss/);
      await page.goto(`${url}#tab=compare&filter=mixed&rank_at=same&xtag=tokens`);
      await showsText(table, /at the same tokens .*Leaves out 1 run with no tokens/);
    },
  );
}
