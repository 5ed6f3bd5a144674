// `tailboard check --follow`, whose status 1 makes a job script cancel its job.

import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas } from "../support/checks.js";
import { logFolder, shellQuote, start } from "../support/command.js";
import { startRecord } from "../support/events.js";
import { writeLogs } from "../support/logs.js";
import { tempFolder, until } from "../support/server.js";
import { T0, curve, justNow } from "../support/values.js";

const WRECK = [2, 1, NaN, NaN, NaN, NaN];

const DEFAULT_QUIET_AFTER_S = 600;

/** How long the first marker of a barrier is active. Each further one is for twice as long. */
const FIRST_MARKER_S = 0.25;

/** How often the main thread of a process has gone to sleep. */
function napsOf(pid) {
  const status = readFileSync(`/proc/${pid}/task/${pid}/status`, "utf8");
  return Number(/^voluntary_ctxt_switches:\s*(\d+)/m.exec(status)[1]);
}

/**
 * Follows the folders "job" and "other", and waits for the first load: it ends with a message about
 * "other", which is not there yet.
 */
async function follow(t, logs, { options = [], quietAfterS } = {}) {
  const root = logFolder(t, logs);
  const folders = ["job", "other"].map((name) => join(root, name));
  const limit = quietAfterS ? ["--quiet-after", String(quietAfterS)] : [];
  const args = ["check", ...folders, "--follow", "--poll", "0.05", ...limit, ...options];
  const started = start(t, args);
  const { child, output } = started;
  const write = (more) => writeLogs(root, more);
  let barriers = 0;

  /** Waits like `until`, but fails at once if the command has ended. */
  async function whileRunning(probe) {
    await until(() => child.exitCode !== null || probe());
    assert.equal(child.exitCode, null, `it ended too soon: ${output.stderr}`);
  }

  /**
   * Returns once all earlier writes have been judged, and the command has chosen to go on. It writes
   * a marker, a run that is about to go quiet, and waits for the alert. A marker that is quiet
   * before it is seen raises none, so longer ones follow.
   */
  async function barrier() {
    const name = `marker${++barriers}`;
    let [markers, quietAt] = [0, 0];

    await whileRunning(() => {
      const now = Date.now() / 1000;
      if (now > quietAt + FIRST_MARKER_S) {
        quietAt = now + FIRST_MARKER_S * 2 ** markers++;
        const time = quietAt - (quietAfterS ?? DEFAULT_QUIET_AFTER_S);
        write({ [`job/${name}-${markers}`]: curve("x", [1, 1], { time: time - 1 }) });
      }
      return new RegExp(`${name}-\\d+ went quiet`).test(output.stderr);
    });

    // Between two naps, the main thread decides whether to exit.
    const naps = napsOf(child.pid);
    await whileRunning(() => napsOf(child.pid) >= naps + 2);
  }

  await until(() => /other does not exist.*waiting/.test(output.stderr));
  return { ...started, root, write, barrier };
}

/**
 * Has each of `scenes` judged in turn, while a run dated just ahead keeps the job active. Then it
 * lets all go quiet. The last write goes to a run that was there at the start, where it counts as
 * new however late it is seen.
 */
async function play(t, before, scenes) {
  const anchor = { "job/anchor": curve("x", [1], { time: Date.now() / 1000 + 50 }) };
  const job = await follow(t, { ...before, ...anchor, "job/steady": [] }, { quietAfterS: 0.3 });

  for (const scene of scenes) {
    job.write(scene());
    await job.barrier();
  }
  job.write({ "job/steady": justNow("x", [1]) });
  rmSync(join(job.root, "job/anchor"), { recursive: true });
  return job.ended;
}

const oldWreck = () => ({ "job/tfevents.1": curve("val_loss", WRECK) });

/** What is there at the start, and what is then written. */
const HARMLESS = {
  "a loss that is NaN for two steps": [
    {},
    [() => ({ job: justNow("loss", [1, NaN, NaN]) }), () => ({ job: justNow("loss", [1], 3) })],
  ],
  "gradients that overflow again and again": [
    {},
    [0, 3, 6].map((step) => () => ({ job: justNow("grad", [1, Infinity, Infinity], step) })),
  ],
  "a metric that is never finite": [{}, [() => ({ job: justNow("auc", [NaN, NaN, NaN, NaN]) })]],
  "a NaN from before a resume": [
    oldWreck(),
    [
      () => ({ "job/tfevents.2": [] }),
      () => ({ "job/tfevents.2": justNow("lr", [1, 1, 1], 6) }),
      () => ({ "job/tfevents.2": startRecord(1) }),
    ],
  ],
  "a NaN from moments before it began": [
    { job: justNow("loss", WRECK) },
    [() => ({ job: justNow("lr", [1, 1, 1], 6) })],
  ],
  "one new NaN on top of old ones": [
    oldWreck(),
    [() => ({ "job/tfevents.2": justNow("val_loss", [NaN], 6) })],
  ],
  "an old log that is copied in": [{}, [oldWreck]],
  "an old log that is copied in piece by piece": [
    {},
    [
      () => ({ job: curve("loss", [1, 1]) }),
      () => ({ job: curve("loss", WRECK, { step: 2, time: T0 + 2 }) }),
    ],
  ],
  "an old log that arrives together with its resume": [
    {},
    [() => ({ job: [curve("val_loss", WRECK), justNow("lr", [1, 1], 6)] })],
  ],
};

test("the status is 3, never 1, after", { concurrency: 4 }, async (suite) => {
  const cases = Object.entries(HARMLESS).map(([name, [before, scenes]]) =>
    suite.test(name, async (t) => {
      const { status, stderr } = await play(t, before, scenes);
      assert.doesNotMatch(stderr, /diverged/);
      assert.equal(status, 3);
    }),
  );
  await Promise.all(cases);
});

test("a log from minutes ago is old too, though it arrives in pieces and is active", async (t) => {
  const time = Date.now() / 1000 - 120;
  const job = await follow(t, {});

  job.write({ job: curve("loss", [1, 1], { time }) });
  await job.barrier();
  job.write({ job: curve("loss", WRECK, { step: 2, time: time + 2 }) });
  await job.barrier();
  job.write({ other: justNow("loss", WRECK) });

  const alerts = (await job.ended).stderr.match(/alert: (?!job\/marker)\w+/g);
  assert.deepEqual(alerts, ["alert: other"]);
});

test("a new divergence is status 1, with the story", async (t) => {
  const job = await follow(t, { job: justNow("loss", [3]) });
  job.write({ job: justNow("loss", WRECK, 1) });
  const { status, stdout, stderr } = await job.ended;

  assert.equal(status, 1);
  assert.match(stderr, /alert: job diverged at step 3: loss, NaN \(was 1\)\n/);
  assert.match(
    stdout,
    /^job: diverged, active.*\n {2}step 3 {2}nonfinite in loss: NaN \(was 1\)\n/,
  );
});

test("a writer whose clock is half a minute behind is status 1 too", async (t) => {
  const job = await follow(t, {});
  job.write({ job: curve("loss", WRECK, { time: Date.now() / 1000 - 30 }) });

  assert.equal((await job.ended).status, 1);
});

test("it waits for a folder that is not there yet", async (t) => {
  const job = await follow(t, {}, { options: ["--json"] });
  job.write({ job: justNow("grad", WRECK) });
  const { status, stdout } = await job.ended;

  assert.equal(status, 1);
  assertHas(JSON.parse(stdout).runs[0].first, { tag: "grad", step: 2 });
});

test("it waits beside quiet logs, and catches a resume that diverges again", async (t) => {
  const job = await follow(t, oldWreck());

  // At the default limit a marker is dated before the start, so nothing new has been written yet.
  await job.barrier();
  job.write({ "job/tfevents.2": justNow("val_loss", WRECK, 1) });
  const { status, stderr } = await job.ended;

  assert.equal(status, 1);
  assert.match(stderr, /job diverged at step 3/);
});

test("three more NaNs in a run that had diverged already are status 1", async (t) => {
  const job = await follow(t, { job: justNow("loss", WRECK) });
  job.write({ job: justNow("loss", [NaN, NaN, NaN], 6) });

  assert.equal((await job.ended).status, 1);
});

test("a divergence is caught behind a half-written record", async (t) => {
  const job = await follow(t, { job: [] });
  job.write({ job: justNow("loss", WRECK).subarray(0, -5) });

  assert.equal((await job.ended).status, 1);
});

test("the status is 3 once it has seen a write and all is quiet", async (t) => {
  const job = await follow(t, { job: curve("loss", [3]) }, { quietAfterS: 0.2 });
  job.write({ job: justNow("loss", [2, 1], 1) });
  const { status, stdout } = await job.ended;

  assert.equal(status, 3);
  assert.match(stdout, /^job: no fault found, quiet since .*, at step 2\n$/);
});

test("the hook has finished by the time that it exits", async (t) => {
  const scratch = tempFolder(t);
  const hook = `cd ${shellQuote(scratch)} || exit
    until [ -e go ]; do sleep 0.05; done
    sleep 0.2; kill -0 $PPID && cat >>alerts`;
  const job = await follow(t, {}, { options: ["--on-alert", hook, "--alert-timeout", "40"] });
  job.write({ job: justNow("loss", WRECK) });

  // Once the story is told, nothing but the hook keeps the command from exiting.
  await until(() => job.output.stdout).finally(() => writeFileSync(join(scratch, "go"), ""));

  assert.equal((await job.ended).status, 1);
  const alert = JSON.parse(readFileSync(join(scratch, "alerts"), "utf8"));
  assertHas(alert, { kind: "diverged", run: "job" });
});

test("a signal is not status 1", async (t) => {
  const job = await follow(t, oldWreck());
  job.child.kill("SIGINT");

  assertHas(await job.ended, { status: null, signal: "SIGINT" });
});
