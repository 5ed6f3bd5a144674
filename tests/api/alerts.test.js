// Alerts, and the three places that they go to. ../unit/alerts_test.c has the finer rules.

import assert from "node:assert/strict";
import { existsSync, readFileSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas, column, range } from "../support/checks.js";
import { linesOf, shellQuote } from "../support/command.js";
import { startRecord } from "../support/events.js";
import { MODES, eventually, serveLogs } from "../support/logs.js";
import { tempFolder, until } from "../support/server.js";
import { curve, justNow } from "../support/values.js";
import { subscribe } from "../support/wire.js";

const WRECK = [1, NaN, NaN, NaN];

const brief = (alerts) => alerts.map(({ kind, run }) => `${run} ${kind}`);

/** A server whose `hook` runs in the folder `scratch`. */
async function watch(t, logs, { hook = "cat >>alerts", options = [] } = {}) {
  let server = null;

  // The server stops before its folders go, or a hook could still be writing there.
  t.after(() => server?.stop());
  const scratch = tempFolder(t);
  const command = `cd ${shellQuote(scratch)} || exit; ${hook}`;
  server = await serveLogs(t, logs, ["--on-alert", command, ...options]);

  const { alerts, updates } = await subscribe(server);
  const read = (name) => readFileSync(join(scratch, name), "utf8");

  /** Wrecks a run and waits for its alert, by which time earlier changes have had theirs. */
  async function wreck(run) {
    server.write({ [run]: justNow("loss", WRECK) });
    await until(() => alerts.some((alert) => alert.run === run));
  }

  /** The alerts of the event stream, once the log and the hook have had the same. */
  async function delivered() {
    await eventually(() => linesOf(read("alerts")).map(JSON.parse), alerts);
    await eventually(() => server.log().match(/^tailboard: alert: /gm).length, alerts.length);
    return alerts;
  }

  await until(() => updates.length);
  return { ...server, scratch, alerts, read, wreck, delivered };
}

test("each change alerts once, in the log, the event stream and the hook", async (t) => {
  const server = await watch(t, { "a/tfevents.1": curve("loss", [3, 2]) });
  const live = (records) => server.write({ "a/tfevents.2": records });

  live(justNow("loss", WRECK, 2));
  await until(() => server.alerts.length === 1);
  live(justNow("loss", [NaN, NaN, NaN], 6));
  await server.wreck("b");
  live(justNow("loss", [1, 1, 1], 9));
  await until(() => server.alerts.length === 3);
  live(justNow("loss", [1], 12));
  await server.wreck("c");

  // Only old events are left, so the run is quiet with no wait.
  rmSync(join(server.root, "a/tfevents.2"));
  await until(() => server.alerts.length === 5);
  await server.wreck("d");

  const alerts = await server.delivered();
  const [diverged, recovered, quiet, ...more] = alerts.filter(({ run }) => run === "a");
  assert.deepEqual(diverged, {
    kind: "diverged",
    run: "a",
    trial: "a",
    tag: "loss",
    step: 3,
    message: "a diverged at step 3: loss, NaN (was 1)",
  });
  assertHas(recovered, { kind: "recovered", tag: null, message: "a recovered at step 11" });
  assertHas(quiet, { kind: "quiet", tag: null, step: 1 });
  assert.match(quiet.message, /^a went quiet at step 1: nothing logged for \d+ years$/);
  assert.deepEqual(more, []);
  assert.deepEqual(server.log().match(/(?<=alert: ).*/g), column(alerts, "message"));
});

test("what the first load finds is no news, but a resume from it is", async (t) => {
  const server = await watch(t, { old: curve("loss", WRECK), recent: justNow("loss", WRECK) });

  server.write({ recent: justNow("loss", [NaN], 4) });
  await server.wreck("new");
  server.write({ "old/tfevents.2": startRecord(1) });

  await eventually(() => brief(server.alerts), ["new diverged", "old recovered"]);
});

test("a run that diverged before the start alerts if it goes on", async (t) => {
  const server = await watch(t, { a: justNow("loss", WRECK) });

  server.write({ a: justNow("loss", [NaN, NaN, NaN], 4) });
  await server.wreck("b");

  assert.deepEqual(brief(server.alerts), ["a diverged", "b diverged"]);
});

test("the runs of one trial make one alert, which tells what came before", async (t) => {
  const server = await watch(t, {});
  const steady = (value) => range(12).map(() => value);

  server.write({
    "a/train": [
      justNow("lr", [...steady(0.01), 0.5, 0.5, 0.5, 0.5]),
      justNow("loss", [...steady(1), ...WRECK]),
    ],
  });
  await until(() => server.alerts.length);
  server.write({ "a/validation": justNow("loss", WRECK) });
  await server.wreck("b");

  assert.deepEqual(column(server.alerts, "trial"), ["a", "b"]);
  assert.equal(
    server.alerts[0].message,
    "a/train diverged at step 13: loss, NaN (was 1). " +
      "At step 12, the learning rate jumped from 0.01 to 0.5",
  );
});

for (const [mode, options] of MODES) {
  test(`renaming diverged runs is no news, whether old or new, with ${mode}`, async (t) => {
    const old = range(50).map((index) => [`sweep/${index}`, curve("loss", WRECK)]);
    const server = await watch(t, Object.fromEntries(old), { options });

    await server.wreck("sweep/new/train");
    server.write({ "sweep/new/validation": justNow("loss", WRECK) });
    await server.wreck("a");
    renameSync(join(server.root, "sweep"), join(server.root, "kept"));
    await eventually(async () => (await server.list("series?run_glob=kept/*")).length, 52);
    await server.wreck("b");

    assert.deepEqual(column(server.alerts, "trial"), ["sweep/new", "a", "b"]);
  });
}

test("old logs that are moved in are no news", async (t) => {
  const server = await watch(t, {});

  server.write({ old: curve("loss", WRECK) });
  await until(async () => (await server.list("series")).length);
  await server.wreck("new");

  assert.deepEqual(brief(server.alerts), ["new diverged"]);
});

test("blips raise nothing, and a run that relapses alerts again", async (t) => {
  const server = await watch(t, {});

  server.write({ a: [justNow("loss", [1, NaN, NaN]), justNow("auc", [NaN, NaN, NaN])] });
  await server.wreck("b");
  server.write({ a: justNow("loss", [1], 3), b: justNow("loss", [1], 4) });
  await until(() => server.alerts.length === 2);
  server.write({ b: justNow("loss", WRECK, 5) });

  await eventually(() => brief(server.alerts), ["b diverged", "b recovered", "b diverged"]);
});

test("a log that rsync replaces does not alert again", async (t) => {
  const server = await watch(t, {});
  const [path, copy] = ["a/tfevents.1", "a/.tfevents.1.XXXX"].map((name) =>
    join(server.root, name),
  );
  const records = justNow("loss", WRECK);

  server.write({ "a/tfevents.1": records });
  await until(() => server.alerts.length);
  writeFileSync(copy, Buffer.concat([records, justNow("loss", [NaN], 4)]));
  renameSync(copy, path);
  await eventually(async () => (await server.one("series")).count, 5);
  await server.wreck("b");

  assert.deepEqual(brief(server.alerts), ["a diverged", "b diverged"]);
});

test("the clock alone makes a run quiet, unless it logged only one step", async (t) => {
  const server = await watch(t, {}, { options: ["--quiet-after", "0.5"] });
  let attempts = 0;

  // A busy machine may not see a run while it is active, so new ones are tried until it does.
  await until(async () => {
    attempts++;
    server.write({ [`once${attempts}`]: justNow("x", [1]) });
    server.write({ [`steady${attempts}`]: justNow("x", [1, 1]) });
    return until(() => server.alerts.length, 2000);
  });
  await server.wreck("last");

  assert.match(brief(server.alerts)[0], /^steady\d+ quiet$/);
  assert.doesNotMatch(brief(server.alerts).join(), /once/);
});

test("500 tags make one alert, and many runs one each", async (t) => {
  const server = await watch(t, {});
  const runs = range(40).map((index) => `r${index}`);

  server.write({ wide: range(500).map((index) => justNow(`w${index}`, WRECK)) });
  server.write(Object.fromEntries(runs.map((run) => [run, justNow("loss", WRECK)])));
  await until(() => server.alerts.length > runs.length);

  assert.deepEqual(column(await server.delivered(), "run").sort(), [...runs, "wide"].sort());
});

test("names with shell syntax stay data", async (t) => {
  const server = await watch(t, {});
  const name = "$(touch a) `touch b`; touch c '\" %s\\n\n\x1b[2J";

  server.write({ [name]: justNow(name, WRECK) });
  await until(() => server.alerts.length);

  assertHas((await server.delivered())[0], { run: name, tag: name });
  assert.deepEqual(readdirSync(server.scratch), ["alerts"]);
  assert.match(server.log(), /^tailboard: alert: \$\(touch a\).*\\x0a\\x1b\[2J diverged .*$/m);
});

test("a hook that hangs holds up neither reading nor alerts, and catches up", async (t) => {
  const hook = "until [ -e go ]; do sleep 0.05; done; cat >>alerts";
  const server = await watch(t, {}, { hook, options: ["--alert-timeout", "1h"] });

  await server.wreck("a");
  await server.wreck("b");
  assert.equal((await server.list("series")).length, 2);
  assert.ok(!existsSync(join(server.scratch, "alerts")));

  writeFileSync(join(server.scratch, "go"), "");
  assert.deepEqual(brief(await server.delivered()), ["a diverged", "b diverged"]);
});

test("a divergence gets to the hook ahead of the quiet alerts that wait", async (t) => {
  const hook = "touch started; until [ -e go ]; do sleep 0.05; done; cat >>alerts";
  const options = ["--alert-timeout", "1h", "--quiet-after", "0.3"];
  const server = await watch(t, {}, { hook, options });
  let count = 0;

  // A busy machine may not see a run while it is active, so new ones are written until it has.
  await until(() => {
    server.write({ [`idle${count++}`]: justNow("x", [1, 1]) });
    return server.alerts.length >= 5 && existsSync(join(server.scratch, "started"));
  });
  await server.wreck("a");
  await server.wreck("b");
  writeFileSync(join(server.scratch, "go"), "");

  await eventually(
    () => brief(linesOf(server.read("alerts")).map(JSON.parse)).slice(1, 3),
    ["a diverged", "b diverged"],
  );
});

/** Where nothing reaps orphans, an ended process stays as a zombie. */
function isRunning(pid) {
  const path = `/proc/${pid}/stat`;
  return existsSync(path) && !/\) Z /.test(readFileSync(path, "utf8"));
}

test("a slow hook is timed out and reported, and the next alert gets its turn", async (t) => {
  const server = await watch(t, {}, { hook: "sleep 600", options: ["--alert-timeout", "0.1"] });

  await server.wreck("a");
  await server.wreck("b");

  await eventually(() => server.log().match(/--on-alert timed out after 0\.1 s/g)?.length, 2);
});

test("stopping the server ends a running hook, with all that it started", async (t) => {
  const hook = "sleep 600 & echo $! >pid; wait";
  const server = await watch(t, {}, { hook, options: ["--alert-timeout", "1h"] });

  await server.wreck("a");
  const pid = await until(() => Number(server.read("pid")));

  assert.equal(await server.stop(), 0);
  await eventually(() => isRunning(pid), false);
});

const FAILURES = [
  ["echo no route to host; exit 7", /^no route to host\n.*--on-alert failed with status 7$/gm],
  ["./no-such-program", /--on-alert failed with status 127/g],
  ["kill -TERM $$", /--on-alert failed: Terminated/g],
];

for (const [hook, report] of FAILURES) {
  test(`the hook \`${hook}\` is reported each time that it fails`, async (t) => {
    const server = await watch(t, {}, { hook });

    await server.wreck("a");
    await until(() => server.log().match(report));
    await server.wreck("b");
    await eventually(() => server.log().match(report).length, 2);
  });
}

test("a hook may ignore its input, even one larger than a pipe holds", async (t) => {
  const server = await watch(t, {}, { hook: "echo ran >>marks" });

  server.write({ a: justNow(`loss${"x".repeat(50_000)}`, WRECK) });
  await server.wreck("b");

  await eventually(() => server.read("marks"), "ran\nran\n");
  assert.doesNotMatch(server.log(), /--on-alert/);
});
