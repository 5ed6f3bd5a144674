// Alerts for text logs whose points have no times, so that only their steps tell new from old.

import assert from "node:assert/strict";
import { appendFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { run, start } from "../support/command.js";
import { csvRows, fallingLoss, textFolder } from "../support/endings.js";
import { eventually, serve, writeLogs } from "../support/logs.js";
import { until } from "../support/server.js";
import { justNow } from "../support/values.js";
import { subscribe } from "../support/wire.js";

const HEADER = "step,loss\n";
const nan = () => "nan";
const HEALTHY = HEADER + csvRows(0, 200);
const WRECK = HEALTHY + csvRows(200, 210, nan);

async function watch(t, files, ...options) {
  const root = textFolder(t, files);
  const server = await serve(t, [root, ...options]);
  const { alerts, updates } = await subscribe(server);
  let markers = 0;

  /** Returns once all earlier writes have been judged, with the alerts so far. */
  async function told() {
    const marker = `marker${++markers}`;
    writeLogs(root, { [marker]: justNow("loss", [1, NaN, NaN, NaN]) });
    await until(() => alerts.some((alert) => alert.run === marker));
    return alerts
      .filter((alert) => !alert.run.startsWith("marker"))
      .map((alert) => `${alert.run} ${alert.kind} ${alert.step}`);
  }

  async function reaches(name, step) {
    const lastStep = async () =>
      (await server.list("runs")).find((r) => r.name === name)?.last_step;
    await eventually(lastStep, step);
  }

  await until(() => updates.length);
  return { root, alerts, told, reaches, path: (name) => join(root, name) };
}

test("a loss that turns NaN or blows up alerts once", async (t) => {
  const { path, told, reaches } = await watch(t, { "a/log.csv": HEALTHY, "b/log.csv": HEALTHY });

  for (const from of [200, 300]) {
    appendFileSync(path("a/log.csv"), csvRows(from, from + 100, nan));
    await reaches("a", from + 99);
    await told();
    appendFileSync(
      path("b/log.csv"),
      csvRows(from, from + 100, (step) => 40 + (step % 3)),
    );
    await reaches("b", from + 99);
  }
  assert.deepEqual(await told(), ["a diverged 200", "b diverged 200"]);
});

test("old trouble and a copy raise nothing until three more bad points", async (t) => {
  const { root, path, told, reaches } = await watch(t, { "a/log.csv": WRECK });

  textFolder(t, { "b/log.csv": WRECK }, { root });
  await reaches("b", 209);
  assert.deepEqual(await told(), []);

  for (const name of ["a", "b"]) {
    appendFileSync(path(`${name}/log.csv`), csvRows(210, 211, nan));
    await reaches(name, 210);
  }
  assert.deepEqual(await told(), []);

  for (const name of ["a", "b"]) {
    appendFileSync(path(`${name}/log.csv`), csvRows(211, 213, nan));
    await reaches(name, 212);
    await told();
  }
  assert.deepEqual(await told(), ["a diverged 200", "b diverged 200"]);
});

test("a copy that comes in large pieces raises nothing", async (t) => {
  const { root, path, told, reaches } = await watch(t, {});
  const last = csvRows(5000, 5010, nan);

  textFolder(t, { "a/log.csv": HEADER + csvRows(0, 5000) }, { root });
  await sleep(100);
  appendFileSync(path("a/log.csv"), last);
  await reaches("a", 5009);
  assert.deepEqual(await told(), []);
});

test("a file that is rewritten with a new column, or renamed, does not alert again", async (t) => {
  const { path, told, reaches } = await watch(t, { "a/log.csv": HEALTHY });
  const wider = (from, to, loss) => csvRows(from, to, (step) => `${loss(step)},0.5`);

  appendFileSync(path("a/log.csv"), csvRows(200, 210, nan));
  await reaches("a", 209);
  await told();

  writeFileSync(path("a/log.csv"), "");
  await told();
  appendFileSync(path("a/log.csv"), `step,loss,val_acc\n${wider(0, 100, fallingLoss)}`);
  await told();
  appendFileSync(path("a/log.csv"), wider(100, 200, fallingLoss) + wider(200, 220, nan));
  await reaches("a", 219);
  await told();
  renameSync(path("a"), path("b"));
  await reaches("b", 219);
  assert.deepEqual(await told(), ["a diverged 200"]);
});

test("each new checkpoint repeats the history, and only the first with a NaN alerts", async (t) => {
  const checkpoint = (steps) => {
    const entry = (step) =>
      `{"epoch": ${step / 10}, "loss": ${step > 20 ? "NaN" : fallingLoss(step)}, "step": ${step}}`;
    const history = Array.from({ length: steps }, (_, i) => entry(i + 1)).join(",\n");
    const state = `{"global_step": ${steps}, "log_history": [\n${history}\n]}\n`;
    return { [`a/checkpoint-${steps}/trainer_state.json`]: state };
  };
  const { root, path, told, reaches } = await watch(t, checkpoint(10));

  for (const steps of [20, 30, 40, 50]) {
    textFolder(t, checkpoint(steps), { root });
    rmSync(path(`a/checkpoint-${steps - 10}`), { recursive: true });
    await reaches("a", steps);
    await told();
  }
  assert.deepEqual(await told(), ["a diverged 21"]);
});

test("a resume from before the NaN recovers", async (t) => {
  const { path, told, reaches } = await watch(t, { "a/log.csv": WRECK });

  await told();
  appendFileSync(path("a/log.csv"), csvRows(100, 150));
  await reaches("a", 149);
  assert.deepEqual(await told(), ["a recovered 149"]);
});

test("a run is active by its file's time, and then goes quiet", async (t) => {
  const { root, path, alerts } = await watch(t, { "a/log.csv": HEALTHY }, "--quiet-after", "2");

  assert.match((await run(["status", root])).stdout, /^a +ok +199 +\d+ s /m);
  appendFileSync(path("a/log.csv"), csvRows(200, 201));
  await until(() => alerts.some(({ kind, step }) => kind === "quiet" && step === 200));
});

test("check --follow fails for new NaNs, and not for old ones", async (t) => {
  for (const [rows, expected] of [
    [csvRows(210, 213, nan), 1],
    [csvRows(210, 211, nan), 3],
  ]) {
    const root = textFolder(t, { "a/log.csv": WRECK }, { ageS: 100 });
    const folders = [root, join(root, "absent")];
    const { output, ended } = start(t, ["check", ...folders, "--follow", "--quiet-after", "1"]);

    await until(() => /waiting/.test(output.stderr));
    await sleep(300);
    appendFileSync(join(root, "a/log.csv"), rows);
    assert.equal((await ended).status, expected);
  }
});
