// The page takes what a tag means from the server, and guesses nothing from its name.

import assert from "node:assert/strict";
import { join } from "node:path";
import { scalar, summaryRecord } from "../support/events.js";
import { writeLogs } from "../support/logs.js";
import { tempFolder } from "../support/server.js";
import { chartLayout } from "../support/values.js";
import {
  findChart,
  pageTest,
  reloadAt,
  scalarLog,
  settlesTo,
  showsText,
  textOf,
} from "./harness.js";

const LAST_STEP = 1_000_000;

/** Logs each tag's function of the step, every so many steps. */
const every = (interval, curves, last = LAST_STEP) =>
  Array.from({ length: last / interval }, (_, i) => (i + 1) * interval).map((step) =>
    summaryRecord(
      step,
      Object.entries(curves).map(([tag, at]) => scalar(tag, at(step))),
    ),
  );

const section = (page, name) => page.getByRole("region", { name, exact: true });
const namesIn = (locator) =>
  locator.getByRole("figure").evaluateAll((all) => all.map((figure) => figure.ariaLabel));

const LAYOUT = chartLayout([
  {
    title: "Ours",
    charts: [{ title: "Span", margins: [{ value: "mid", lower: "lo", upper: "hi" }] }],
  },
  { title: "Rare", closed: true, charts: [{ title: "Ends", tags: ["lo$", "h."] }] },
]);

for (const [where, exported] of Object.entries({ "a served": false, "an exported": true })) {
  pageTest(`${where} page opens on an overview, and follows a layout`, async (t, open) => {
    const logs = writeLogs(tempFolder(t), {
      a: [
        summaryRecord(0, [LAYOUT, scalar("parameters", 1234567)]),
        ...every(500, {
          nll: () => 2,
          lr: () => 0.1,
          grad_norm: () => 1,
          epoch: (step) => step / 1e5,
        }),
        ...every(50_000, {
          val_nll: () => 3,
          val_acc1: () => 0.5,
          lo: () => 1,
          mid: () => 2,
          hi: () => 4,
        }),
      ],
    });
    const { page } = await open(logs, { exported });

    await settlesTo(
      () => namesIn(section(page, "Overview")),
      ["nll", "val_acc1", "lr", "grad_norm"],
    );
    const loss = await findChart(page, "nll");
    await showsText(loss.card.locator(".key"), /^nll val_nll last 2 3$/);
    assert.ok((await loss.drawnAt(500_000, 2)) && (await loss.drawnAt(500_000, 3)));

    await settlesTo(() => namesIn(section(page, "Custom scalars")), ["Span"]);
    const span = await findChart(page, "Span");
    assert.equal(await textOf(span.card.locator(".key")), "mid lo, hi");
    assert.ok((await span.drawnAt(500_000, 1)) && (await span.drawnAt(500_000, 4)));

    const single = section(page, "Single values").getByRole("figure");
    await single.scrollIntoViewIfNeeded();
    await showsText(single, /^parameters a 1234567$/);

    assert.deepEqual(await namesIn(section(page, "Scalars")), ["hi", "lo", "mid"]);
    await page.getByRole("button", { name: /^book-keeping/ }).click();
    await page.getByRole("button", { name: /^Rare/ }).click();
    await reloadAt(page, /opened=custom:Rare/);
    await settlesTo(() => namesIn(section(page, "Scalars")), ["hi", "lo", "mid", "epoch"]);
    await settlesTo(() => namesIn(section(page, "Custom scalars")), ["Span", "Ends"]);
    assert.equal(await page.getByText("cannot be drawn").count(), 0);
  });
}

pageTest("the table marks what is best by a tag's role, and not by its name", async (t, open) => {
  const logs = tempFolder(t);
  scalarLog(join(logs, "a"))({ loss_scale: [1], nll: [2], val_acc1: [3] });
  scalarLog(join(logs, "b"))({ loss_scale: [4], nll: [5], val_acc1: [6] });
  const { page } = await open(logs, { fragment: "#tab=compare" });

  await settlesTo(() => page.locator("mark").allInnerTexts(), ["6", "2"]);
});
