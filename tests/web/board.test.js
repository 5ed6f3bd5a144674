// Which charts there are, and in what order.

import assert from "node:assert/strict";
import { test } from "node:test";
import { arrange, parseChartId } from "../../web/src/model/board.js";

const LAYOUTS = {
  scalar: { section: "Scalars", numeric: true },
  histogram: { section: "Histograms" },
  tensor: { section: "Histograms" },
  text: { section: "Text" },
};

const ROLES = { "train/nll": "loss", "val/acc": "score" };

const run = (name, kind, tags) => ({
  name,
  tags: tags.map((tag) => ({ tag, kind, role: ROLES[tag] ?? null })),
});

const sections = (runs, search = "", pins = []) =>
  arrange(LAYOUTS, { overlaid: runs, single: runs }, search, pins);

test("tags are grouped by prefix, the server's losses first and numbers in order", () => {
  const tags = ["acc", "grad/l10", "grad/l2", "loss_scale", "train/acc", "train/nll"];
  const [{ groups }] = sections([run("a", "scalar", tags)]);

  assert.deepEqual(
    groups.map(({ prefix, charts }) => [prefix, ...charts.map((chart) => chart.tag)]),
    [
      ["train", "train/nll", "train/acc"],
      ["", "acc", "loss_scale"],
      ["grad", "grad/l2", "grad/l10"],
    ],
  );
});

test("scores follow the losses, and the figures of each layer come last", () => {
  const tags = ["train/nll", "val/acc", "lr", "dead_units/1", "grad_norm/0", "update_ratio/0"];
  const [{ groups }] = sections([run("a", "scalar", tags.toSorted())]);

  assert.deepEqual(
    groups.map(({ charts }) => charts[0].tag),
    tags,
  );
});

test("scalars overlay their runs, while each run has a heat map of its own", () => {
  const runs = [
    ...["a", "b"].map((name) => run(name, "scalar", ["w"])),
    ...["c", "d"].map((name) => run(name, "histogram", ["w"])),
    run("e", "tensor", ["w"]),
    run("f", "text", ["w"]),
  ];
  const names = ({ groups }) => groups[0].charts.map((c) => c.runs.map(({ name }) => name));

  assert.deepEqual(sections(runs).map(names), [[["a", "b"]], [["c"], ["d"], ["e"]], [["f"]]]);
});

test("a kind is drawn once the table has a row for it", () => {
  const runs = [run("a", "audio", ["speech"])];
  const layouts = { ...LAYOUTS, audio: { section: "Audio" } };
  const [{ title, groups }] = arrange(layouts, { overlaid: [], single: runs }, "", []);

  assert.deepEqual(sections(runs), []);
  assert.deepEqual([title, groups[0].charts[0].id], ["Audio", "audio:speech"]);
});

test("pinned charts come first, whatever the search", () => {
  const runs = [run("a", "scalar", ["acc", "loss", "lr"])];
  const tags = ({ title, groups }) => [title, ...groups[0].charts.map(({ tag }) => tag)];

  assert.deepEqual(sections(runs, "^L", ["scalar:acc", "scalar:gone"]).map(tags), [
    ["Pinned", "acc"],
    ["Scalars", "loss", "lr"],
  ]);
});

test("a chart's id gives back its kind and tag", () => {
  assert.deepEqual(parseChartId(LAYOUTS, "tensor:a:b"), { kind: "tensor", tag: "a:b" });
  assert.equal(parseChartId(LAYOUTS, "other:a"), null);
});
