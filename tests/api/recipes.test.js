// Runs the curl and jq recipes of docs/api.md as they stand on the page, but for the port.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { linesOf } from "../support/command.js";
import { serve, writeLogs } from "../support/logs.js";
import { fixture, tempFolder, until } from "../support/server.js";
import { curve, image, justNow } from "../support/values.js";

const RUNS = { baseline: "torch-healthy", hot: "torch-diverges", tuned: "tf2-hparams/run-0" };

const page = readFileSync(new URL("../../docs/api.md", import.meta.url), "utf8");
const section = /^### curl and jq\n([^]*?)^#/m.exec(page)[1];
const recipes = [...section.matchAll(/([^]*?)```sh\n([^]*?)```/g)];

/** What each recipe must give, by how its caption starts. */
const OUTCOMES = {
  "What broke first": async ({ lines }) => {
    assert.deepEqual(await lines(), ["hot: grad_norm/head at step 64"]);
  },
  "Act on a divergence": async ({ lines }) => {
    assert.deepEqual(await lines(), ["look at the runs"]);
  },
  "The latest value": async ({ lines, server }) => {
    const { last } = await server.one("series?run=baseline&tag=loss/train");
    assert.deepEqual((await lines()).map(Number), [last]);
  },
  "The three runs": async ({ lines }) => {
    assert.match((await lines()).join("\n"), /^baseline\t[\d.]+\t\d+\nhot\t0\.36\d+\t\d+$/);
  },
  "Each run's hyperparameters": async ({ lines, server }) => {
    const { hparams } = await server.one("runs?run=tuned");
    assert.deepEqual(JSON.parse((await lines()).at(-1)), { name: "tuned", ...hparams });
  },
  "Where the NaNs": async ({ lines }) => {
    assert.equal((await lines())[0], "hot\tgrad_norm/fc1\t68\t75");
  },
  "Every point": async ({ saved }) => {
    const csv = await saved("losses.csv");
    assert.match(csv, /^run,tag,step,time,value\nbaseline,[^]*\nhot,loss\/train,75,[\d.]+,NaN\n/);
  },
  "Save the newest image": async ({ saved }) => {
    assert.equal(await saved("sample.png"), "newest");
  },
  "Print alerts": async ({ output, server }) => {
    // Nothing says when curl has connected, so runs diverge until it hears of one.
    let count = 0;
    await until(() => {
      writeLogs(server.args[0], { [`new${count++}`]: justNow("loss", [1, NaN, NaN, NaN]) });
      return output.stdout.includes("\n");
    });
    assert.match(output.stdout, /^new\d+ diverged at step 1: loss, NaN \(was 1\)\n/);
  },
};

/** Starts a recipe in a folder of its own. One that streams ends when the server does. */
function startRecipe(t, server, recipe) {
  const cwd = tempFolder(t);
  const script = recipe.replaceAll("localhost:6006", new URL(server.url).host);
  const child = spawn("sh", ["-ec", script], { cwd, env: { PATH: process.env.PATH } });
  const closed = once(child, "close");
  const output = { stdout: "", stderr: "" };

  child.stdout.on("data", (text) => (output.stdout += text));
  child.stderr.on("data", (text) => (output.stderr += text));

  async function lines() {
    const [status] = await closed;
    assert.deepEqual({ status, stderr: output.stderr }, { status: 0, stderr: "" });
    return linesOf(output.stdout);
  }

  const saved = (name) => lines().then(() => readFileSync(join(cwd, name), "utf8"));
  return { server, output, lines, saved };
}

test("the recipes on the API page", async (suite) => {
  const root = tempFolder(suite);
  for (const [run, name] of Object.entries(RUNS)) {
    cpSync(fixture(name), join(root, run), { recursive: true });
  }
  writeLogs(root, { baseline: curve("samples", ["older", "newest"], { as: image }) });
  const server = await serve(suite, [root]);

  assert.equal(recipes.length, Object.keys(OUTCOMES).length);
  for (const [start, expectOutcome] of Object.entries(OUTCOMES)) {
    await suite.test(start, (t) => {
      const [, , recipe] = recipes.find(([, caption]) => caption.trim().startsWith(start));
      return expectOutcome(startRecipe(t, server, recipe));
    });
  }
});
