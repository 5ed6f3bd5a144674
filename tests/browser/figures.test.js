// Charts saved as SVG and PNG.

import assert from "node:assert/strict";
import { writeLogs } from "../support/logs.js";
import { tempFolder } from "../support/server.js";
import { curve, floats } from "../support/values.js";
import { assertAccessible, findChart, pageTest, saved, showsText } from "./harness.js";

/** Runs in the page: what an XML parser finds in a file. */
function readSvg(text) {
  const root = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  const all = (selector) => [...root.querySelectorAll(selector)];
  return {
    size: ["width", "height"].map((side) => Number(root.getAttribute(side))),
    elements: [...new Set(all("*").map((element) => element.localName))].sort(),
    texts: all("text").map((element) => element.textContent),
    paper: all("path")[0].getAttribute("fill"),
    lines: all('[stroke-width="1.5"]').map((line) =>
      ["stroke", "stroke-dasharray"].map((name) => line.getAttribute(name)),
    ),
  };
}

pageTest("a figure is on white, and names its axes, smoothing and lines", async (t, open) => {
  const name = '<b>&"\u0001';
  const logs = writeLogs(tempFolder(t), {
    [name]: [
      curve("loss/train", [3, 2, 1]),
      curve("loss/val", [4, 3, 2]),
      curve("w", [[1, 2, 3]], { as: floats }),
    ],
  });
  const { page } = await open(logs, { fragment: "#smooth=0.9", colorScheme: "dark" });
  const save = async (chart, format) => saved(page, await chart.button(`Save as ${format}`));
  const chart = await findChart(page, "loss");

  const file = await save(chart, "SVG");
  const svg = await page.evaluate(readSvg, String(file.bytes));
  assert.equal(file.name, "loss.svg");
  assert.deepEqual(svg.elements, ["clipPath", "g", "path", "rect", "text"]);
  for (const text of [/^loss$/, /^Step$/, /^Smoothing 0\.9 /, /^<b>&"\ufffd: .*val$/]) {
    assert.ok(
      svg.texts.some((found) => text.test(found)),
      `${text} in ${svg.texts}`,
    );
  }
  const lines = [
    ["#0072b2", null],
    ["#0072b2", "6 4"],
  ];
  assert.deepEqual([svg.paper, svg.lines], ["#ffffff", [...lines, ...lines]]);

  const { bytes } = await save(chart, "PNG");
  assert.deepEqual([bytes.readUInt32BE(16) / 2, bytes.readUInt32BE(20) / 2], svg.size);

  const heat = await findChart(page, "w in " + name);
  assert.match(String((await save(heat, "SVG")).bytes), /<image [^>]*"data:image\/png;/);

  await page.evaluate(() => (HTMLCanvasElement.prototype.toBlob = (done) => done(null)));
  await (await heat.button("Save as PNG")).press("Enter");
  await showsText(heat.card.getByRole("alert"), /^Could not save the PNG\. /);
  await assertAccessible(page);
  await page.keyboard.press("Escape");
  await heat.card.getByRole("alert").waitFor({ state: "detached" });
});
