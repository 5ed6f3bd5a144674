// The scripts in docs/headless.md, run as they stand there.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { serveLogs, writeLogs } from "../support/logs.js";
import { example } from "../support/manual.js";
import { background } from "../support/process.js";
import { binary, tempFolder, until } from "../support/server.js";
import { curve } from "../support/values.js";

const RUN = `@it's "$(touch a)" <!channel> & é`;
const TAG = "loss `touch b`; %s \\n";

const recent = (tag, values) => curve(tag, values, { time: Date.now() / 1000 });

/** Runs an example as the hook of a run that diverges. Returns what a mock of its service gets. */
async function notify(t, heading, origin) {
  const received = [];
  const mock = createServer(async (request, response) => {
    const { method, url, headers } = request;
    received.push({ method, url, type: headers["content-type"], body: await text(request) });
    response.end("ok");
  });
  await once(mock.listen(0, "127.0.0.1"), "listening");
  t.after(() => mock.close());

  const line = example("headless.md", heading, {
    [origin]: `http://127.0.0.1:${mock.address().port}`,
  });
  assert.doesNotMatch(line, /https:/, "nothing may reach a real service");

  const folder = tempFolder(t);
  writeFileSync(join(folder, "notify.sh"), line);
  const hook = `cd '${folder}' && no_proxy='*' sh notify.sh && echo delivered`;
  const server = await serveLogs(t, {}, ["--on-alert", hook]);

  server.write({ [RUN]: recent(TAG, [1, NaN, NaN, NaN]) });
  await until(() => /^delivered$/m.test(server.log()));
  assert.deepEqual(readdirSync(folder), ["notify.sh"], "no name was run as a command");
  assert.equal(received.length, 1);
  return received[0];
}

test("the phone push posts the message, whatever the names hold", async (t) => {
  const { method, url, body } = await notify(t, "A phone push", "https://ntfy.sh");

  assert.deepEqual([method, url], ["POST", "/YOUR-TOPIC"]);
  assert.equal(body, `${RUN} diverged at step 1: ${TAG}, NaN (was 1)`);
});

test("the Slack message is JSON, with Slack's markup escaped", async (t) => {
  const { method, url, type, body } = await notify(t, "A Slack message", "https://hooks.slack.com");

  assert.deepEqual([method, url, type], ["POST", "/services/YOUR-WEBHOOK", "application/json"]);
  assert.deepEqual(JSON.parse(body), {
    text: `@it's "$(touch a)" &lt;!channel&gt; &amp; é diverged at step 1: ${TAG}, NaN (was 1)`,
    mrkdwn: false,
  });
});

/** Stands in for a training: it ends with status 7 once a file tells it to. */
const TRAINING = `
trap 'touch cancelled; exit 9' TERM
touch started
until [ -e finish ]; do sleep 0.05; done
exit 7`;

async function startJob(t, options = "") {
  const folder = tempFolder(t);
  const has = (name) => existsSync(join(folder, name));
  const script = example("headless.md", "Cancelling a job", {
    "python train.py": "sh train.sh",
    "tailboard check": `'${binary}' check ${options}`,
    'wait "$watcher"': 'touch watched; wait "$watcher"',
  });
  writeFileSync(join(folder, "train.sh"), TRAINING);

  const job = background(t, "sh", ["-c", script], { cwd: folder });
  await until(() => /logs does not exist/.test(job.output()) && has("started"));
  return {
    ...job,
    has,
    log: (values) => writeLogs(folder, { logs: recent("loss", values) }),
    finish: () => writeFileSync(join(folder, "finish"), ""),
  };
}

test("the job script cancels a training that diverges", async (t) => {
  const job = await startJob(t);

  job.log([2, 1, NaN, NaN, NaN]);
  assert.equal(await job.ended(), 9);
  assert.ok(job.has("cancelled"));
  assert.match(job.output(), /step 2 +nonfinite in loss: NaN \(was 1\)/);
});

test("the job script ends with a training that finishes, and with its status", async (t) => {
  const job = await startJob(t);

  job.log([2, NaN, 1]);
  job.finish();
  assert.equal(await job.ended(), 7);
  assert.ok(!job.has("cancelled"));
});

test("the job script leaves a quiet training alone", async (t) => {
  let quietAfterS = 0.25;

  // A busy machine may not see the run while it is active, so longer limits are tried until it does.
  const job = await until(async () => {
    const attempt = await startJob(t, `--quiet-after ${(quietAfterS *= 2)}`);

    attempt.log([2, 1]);
    await until(() => attempt.has("watched"));
    assert.match(attempt.output(), /went quiet/);
    return attempt;
  });

  job.finish();
  assert.equal(await job.ended(), 7);
  assert.ok(!job.has("cancelled"));
});

test("the job script takes the training and the watcher with it when it is stopped", async (t) => {
  const job = await startJob(t);

  assert.equal(await job.stop(), 9);
  assert.ok(job.has("cancelled"));
});
