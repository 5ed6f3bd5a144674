// What a plugin's name does to the kind of a tag, in its own file and in the others of its run.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas, range } from "../support/checks.js";
import { logFolder, run } from "../support/command.js";
import { DTYPE, tensor } from "../support/events.js";
import { NO_POLL, assertLikeFresh, eventually, serveLogs } from "../support/logs.js";
import { atStep, histogramRows, strings } from "../support/values.js";

const ROWS = [
  [0, 1, 2],
  [1, 2, 3],
];

function floatsFor(plugin, tag, values, shape) {
  return tensor(tag, { dtype: DTYPE.float32, content: Float32Array.from(values), shape, plugin });
}

/** One value of each kind that needs its plugin. TensorFlow 1 names it only on the first record. */
function everyKind(step, isNamed) {
  const named = (plugin) => (isNamed ? plugin : null);
  return atStep(
    step,
    histogramRows("h", ROWS, { plugin: named("histograms") }),
    strings("i", ["4", "3", "GIF89a"], { plugin: named("images") }),
    floatsFor(named("mesh"), "p", [1, NaN]),
    floatsFor(named("scalars"), "s", [1], []),
    strings("t", ["words"], { plugin: named("text") }),
  );
}

const DECLARED = { h: "histogram", i: "image", p: "other", s: "scalar", t: "text" };
const UNDECLARED = { h: "tensor", i: "text", p: "tensor", s: "scalar", t: "text" };

/** Lines such as "a h histogram 2". */
function expectedSeries(name, kinds, count) {
  return Object.entries(kinds).map(([tag, kind]) => `${name} ${tag} ${kind} ${count}`);
}

function seriesLines(series) {
  return series.map((each) => `${each.run} ${each.tag} ${each.kind} ${each.count}`);
}

test("PyTorch's add_tensor is read as numbers, and its NaN counts", async (t) => {
  const records = [1, NaN].map((value, step) =>
    atStep(
      step,
      floatsFor("tensor", "loss", [value], []),
      floatsFor("tensor", "logits", [0, value, 2]),
    ),
  );
  const server = await serveLogs(t, { a: records });

  assertHas(await server.one("series?tag=loss"), { kind: "scalar", nonfinite: 1 });
  assertHas(await server.one("series?tag=logits"), { kind: "tensor", nan: 1 });
  assertHas((await server.one("health")).first, { tag: "loss", step: 1 });
});

test("a writer that reopens its file goes on in the same series, in its own run only", async (t) => {
  const reopened = range(40, 1).map((step) => [`a/tfevents.${step}`, everyKind(step, false)]);
  const root = logFolder(t, {
    ...Object.fromEntries(reopened),
    "a/tfevents.last-by-name": everyKind(0, true),
    b: everyKind(0, false),
  });
  const { stdout } = await run(["get", root, "/api/series"]);

  assert.deepEqual(seriesLines(JSON.parse(stdout).series), [
    ...expectedSeries("a", DECLARED, reopened.length + 1),
    ...expectedSeries("b", UNDECLARED, 1),
  ]);
});

test("the kinds follow the file that names the plugins as it comes and goes", async (t) => {
  const server = await serveLogs(t, { "a/tfevents.2": everyKind(1, false) }, NO_POLL);
  const series = async () => seriesLines(await server.list("series"));

  assert.deepEqual(await series(), expectedSeries("a", UNDECLARED, 1));
  server.write({ "a/tfevents.1": everyKind(0, true) });
  await eventually(series, expectedSeries("a", DECLARED, 2));
  await assertLikeFresh(t, server);

  rmSync(join(server.root, "a/tfevents.1"));
  await eventually(series, expectedSeries("a", UNDECLARED, 1));
});
