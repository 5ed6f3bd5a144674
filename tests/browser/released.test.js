// What tests/releases cannot record without a browser: the ids in links, and the page's own CSV.

import assert from "node:assert/strict";
import { run, start } from "../support/command.js";
import { fixture, tempFolder } from "../support/server.js";
import { findChart, pageTest, saved, settlesTo } from "./harness.js";

pageTest("a link of 0.1.0 still names its charts and its folded group", async (t, open) => {
  const pins = ["text:config/text_summary", "image:fc2", "histogram:grads/fc1", "scalar:loss/val"];
  const fragment = `#closed=scalars:&${pins.map((id) => `pin=${id}`).join("&")}`;
  const { page } = await open(fixture("torch-healthy"), { fragment });
  const section = (name) => page.getByRole("region", { name, exact: true });
  const labels = (figures) => figures.map((figure) => figure.getAttribute("aria-label"));

  await settlesTo(
    () => section("Pinned").getByRole("figure").evaluateAll(labels),
    ["config/text_summary in .", "fc2 in .", "grads/fc1 in .", "loss/val"],
  );
  await section("Scalars")
    .getByRole("button", { name: /^general/, expanded: false })
    .waitFor();
});

pageTest(
  "a histogram's CSV keeps its columns, and spells a tag as the server does",
  async (t, open) => {
    const [logs, tag] = [tempFolder(t), "a;=1+1"];
    const recorder = start(t, ["record", logs]);
    recorder.child.stdin.end(`${JSON.stringify({ [tag]: 1, _histogram: tag, _values: [1, 2] })}\n`);
    assert.equal((await recorder.ended).status, 0);

    const { page } = await open(logs);
    const chart = await findChart(page, `${tag} in .`);
    const ours = String((await saved(page, await chart.button("Save as CSV"))).bytes);
    const theirs = (await run(["get", logs, "/api/scalars?format=csv"])).stdout;
    const names = (csv) => csv.split("\n")[1].split(",").slice(0, 2);

    assert.match(ours, /^run,tag,step,time,low,high,count,has_nonfinite\b/);
    assert.deepEqual(names(ours), names(theirs));
  },
);
