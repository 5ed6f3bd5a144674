// What tests/releases cannot record without a browser: the ids in links, and the page's own CSV.

import assert from "node:assert/strict";
import { run, start } from "../support/command.js";
import { fixture, tempFolder } from "../support/server.js";
import { findChart, pageTest, saved, settlesTo, showsText } from "./harness.js";

pageTest("a link of 0.1.0 still names its charts and its folded group", async (t, open) => {
  const pins = ["text:config/text_summary", "image:fc2", "histogram:grads/fc1", "scalar:loss/val"];
  const fragment = `#closed=scalars:loss&${pins.map((id) => `pin=${id}`).join("&")}`;
  const { page, url } = await open(fixture("torch-healthy"), { fragment });
  const section = (name) => page.getByRole("region", { name, exact: true });
  const labels = (figures) => figures.map((figure) => figure.getAttribute("aria-label"));

  await settlesTo(
    () => section("Pinned").getByRole("figure").evaluateAll(labels),
    ["config/text_summary in .", "fc2 in .", "grads/fc1 in .", "loss/val"],
  );
  await section("Scalars")
    .getByRole("button", { name: /^loss\s/, expanded: false })
    .waitFor();

  await page.goto(`${url}#zoom=10..20:scalar:loss/train`);
  const overview = await findChart(page, "loss");
  const ends = async () => (await overview.labels("x")).filter((x) => x < 10 || x > 20).length;
  await settlesTo(ends, 0);
  await overview.card.getByRole("button", { name: "Reset zoom" }).click();
  await page.waitForURL(({ hash }) => !hash.includes("zoom"));
});

pageTest("a link of 0.1.0 that names some folders of a trial shows just those", async (t, open) => {
  const { page, url, server } = await open(fixture("keras-sweep"));
  const listed = () => page.getByRole("complementary").locator(".name").allTextContents();
  const key = page.getByRole("figure", { name: "epoch_loss", exact: true }).locator(".key");

  for (const [link, name, parts] of [
    ["filter=validation", "trial-0/validation", /^validation$/],
    ["filter=/train$", "trial-0/train", /^train$/],
    ["group=name:(train|validation)", "train", /^train validation$/],
    ["run=trial-0/train", "trial-0/train", /^train last [\d.]+$/],
    [
      "run=trial-0/train&run=trial-0/validation&filter=/train",
      "trial-0/train, validation",
      /^train validation last/,
    ],
  ]) {
    await page.goto(`${url}#${link}`);
    await settlesTo(async () => (await listed()).includes(name), true);
    await showsText(key, parts);
  }

  const { series } = await server.json("api/series?tag=epoch_loss");
  const trained = series.filter((one) => one.run.endsWith("/train")).sort((a, b) => a.min - b.min);
  await page.goto(`${url}#tab=compare&filter=/train$&sort=min:epoch_loss`);
  await settlesTo(
    () => page.locator("tbody .name").allTextContents(),
    trained.map((one) => one.run),
  );

  await page.goto(`${url}#tab=compare&group=name:(train|validation)&rank=epoch_loss`);
  await showsText(page.locator("tbody"), /^validation 0\.\d+ .* train – /);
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
