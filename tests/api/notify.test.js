// --notify, against a server on loopback. No URL here may name another host.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { assertHas } from "../support/checks.js";
import { logFolder, run, start } from "../support/command.js";
import { serveLogs, writeLogs } from "../support/logs.js";
import { UNLESS_EMULATED, tempFolder, until } from "../support/server.js";
import { curve } from "../support/values.js";

const RUN = `@it's "$(touch a)" <!channel> & é`;
const TAG = "loss `b`; %s \\n";
const MESSAGE = `${RUN} diverged at step 1: ${TAG}, NaN (was 1)`;
const SECRET = "s3cret-t0pic";
const DIRECT = { no_proxy: "*" };
const HANG = 0;

const broken = (tag = "loss") => curve(tag, [1, NaN, NaN, NaN], { time: Date.now() / 1000 });

/** Replies with each of the `statuses` in turn, and then with 200. */
async function mockService(t, statuses = []) {
  const posts = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const body = await text(request);
    const status = statuses[posts.length] ?? 200;

    posts.push({ method, url, headers, body });
    if (status !== HANG) {
      response.writeHead(status, { location: "/elsewhere" }).end(url);
    }
  });

  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { posts, origin: `http://127.0.0.1:${server.address().port}` };
}

function serveNotifying(t, url, options = [], env = {}) {
  return serveLogs(t, {}, ["--notify", url, ...options], { env: { ...DIRECT, ...env } });
}

/** What the service gets for one alert. */
async function postTo(t, { prefix = "", path, logs = () => ({ [RUN]: broken(TAG) }), env }) {
  const { posts, origin } = await mockService(t);
  const server = await serveNotifying(t, prefix + origin + path, [], env);

  server.write(logs());
  await until(() => posts.length);
  assertHas(posts[0], { method: "POST", url: path });
  return posts[0];
}

test("a plain webhook gets the alert's JSON", async (t) => {
  const { headers, body } = await postTo(t, { path: "/hook?a=[1-3]&b={x,y}" });

  assert.equal(headers["content-type"], "application/json");
  assertHas(JSON.parse(body), { kind: "diverged", run: RUN, tag: TAG, step: 1, message: MESSAGE });
});

test("ntfy gets the message as text, with a title", async (t) => {
  const { headers, body } = await postTo(t, { prefix: "ntfy+", path: "/topic" });

  assertHas(headers, { title: "tailboard: diverged", priority: "high" });
  assert.equal(body, MESSAGE);
});

test("Slack gets the message with its markup escaped", async (t) => {
  const { body } = await postTo(t, { path: "/services/T01/B02/key" });
  const escaped = MESSAGE.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");

  assert.deepEqual(JSON.parse(body), { text: escaped, mrkdwn: false });
});

test("Discord gets the message with no Markdown and no mentions", async (t) => {
  const { body } = await postTo(t, { path: "/api/webhooks/1/key" });
  const content = MESSAGE.replace(/[\\<>`]/g, "\\$&");

  assert.deepEqual(JSON.parse(body), { content, allowed_mentions: { parse: [] } });
});

test("line ends and quotes in a name stay text", async (t) => {
  const name = 'a"\nheader = "X-Name: 1"\r\n';
  const logs = () => ({ [name]: broken() });
  const plain = await postTo(t, { path: "/hook", logs });
  const ntfy = await postTo(t, { prefix: "ntfy+", path: "/topic", logs });

  assert.equal(JSON.parse(plain.body).run, name);
  assert.ok(ntfy.body.startsWith('a"\\x0aheader = "X-Name: 1"\\x0d\\x0a diverged'), ntfy.body);
  assert.ok(!plain.headers["x-name"] && !ntfy.headers["x-name"]);
});

test("the user's .curlrc is not read", async (t) => {
  const home = tempFolder(t);
  writeFileSync(join(home, ".curlrc"), 'header = "X-Curlrc: 1"\n');

  const { headers } = await postTo(t, { path: "/hook", env: { HOME: home, CURL_HOME: home } });
  assert.equal(headers["x-curlrc"], undefined);
});

test("a failure that may pass is tried again, and the alerts stay in order", async (t) => {
  const { posts, origin } = await mockService(t, [503, 200, 429]);
  const server = await serveNotifying(t, origin);

  server.write({ a: broken() });
  await until(() => posts.length);
  server.write({ b: broken() });
  await until(() => posts.length === 4);

  assert.equal(posts.map(({ body }) => JSON.parse(body).run).join(""), "aabb");
  assert.doesNotMatch(server.log(), /--notify/);
});

for (const status of [404, 302]) {
  test(`the status ${status} is logged at once, without the URL`, async (t) => {
    const { posts, origin } = await mockService(t, [status]);
    const server = await serveNotifying(t, `${origin}/${SECRET}`);

    server.write({ a: broken() });
    await until(() => server.log().includes(`1 try: the server replied with status ${status}`));
    assert.equal(posts.length, 1);
    assert.ok(!server.log().includes(SECRET));
  });
}

test("a service that never replies gets four tries", async (t) => {
  const { origin } = await mockService(t, [HANG, HANG, HANG, HANG]);
  const server = await serveNotifying(t, origin, ["--alert-timeout", "0.2"]);

  server.write({ a: broken() });
  await until(() => /--notify failed after 4 tries: timed out/.test(server.log()));
});

test("a post that hangs delays neither --on-alert nor the server's exit", async (t) => {
  const { posts, origin } = await mockService(t, [HANG]);
  const options = ["--alert-timeout", "1h", "--on-alert", "echo told"];
  const server = await serveNotifying(t, origin, options);

  server.write({ a: broken() });
  await until(() => posts.length);
  server.write({ b: broken() });
  await until(() => server.log().match(/^told$/gm)?.length === 2);
  assert.equal(await server.stop(), 0);
  assert.doesNotMatch(server.log(), /--notify/);
});

test("the URL is in no arguments or environment, ours or a child's", UNLESS_EMULATED, async (t) => {
  const folder = tempFolder(t);
  const spy = `#!/bin/sh\n{ echo "$@"; env; } >'${folder}/curl.txt'\nprintf 200; touch '${folder}/done'`;
  writeFileSync(join(folder, "curl"), spy, { mode: 0o755 });

  const url = `http://127.0.0.1/${SECRET}`;
  const env = { PATH: `${folder}:${process.env.PATH}`, TAILBOARD_NOTIFY: url };
  const server = await serveNotifying(t, url, [`--notify=${url}`, "--on-alert", "env"], env);
  server.write({ a: broken() });
  await until(() => existsSync(join(folder, "done")) && /^PATH=/m.test(server.log()));

  const files = [`/proc/${server.pid}/cmdline`, `/proc/${server.pid}/environ`];
  for (const file of [...files, join(folder, "curl.txt")]) {
    assert.ok(!readFileSync(file, "utf8").includes(SECRET), file);
  }
  assert.ok(!server.log().includes(SECRET) && !server.log().includes("TAILBOARD_NOTIFY"));
});

test("check --follow takes the variable, and posts before it exits", async (t) => {
  const { posts, origin } = await mockService(t, [500]);
  const logs = join(tempFolder(t), "logs");
  const env = { ...DIRECT, TAILBOARD_NOTIFY: origin };
  const { output, ended } = start(t, ["check", logs, "--follow"], { env });

  await until(() => /does not exist/.test(output.stderr));
  writeLogs(logs, { a: broken() });
  assert.equal((await ended).status, 1);
  assert.equal(posts.length, 2);
});

test("run posts its job's crash, and the job never sees the URL", UNLESS_EMULATED, async (t) => {
  const { posts, origin } = await mockService(t);
  const url = `ntfy+${origin}/${SECRET}`;
  const job = ["sh", "-c", "env; cat /proc/$PPID/cmdline /proc/$PPID/environ; exit 3"];
  const args = ["run", tempFolder(t), "--notify", url, "--", ...job];
  const { status, stdout, stderr } = await run(args, { env: { ...DIRECT, TAILBOARD_NOTIFY: url } });

  assert.equal(status, 3);
  assert.ok(stdout.includes("--notify") && !(stdout + stderr).includes(SECRET));
  assert.equal(posts.length, 1);
  assert.equal(posts[0].headers.title, "tailboard: crashed");
});

test("a bad URL or a missing curl is refused at the start, without the URL", async (t) => {
  const good = `http://127.0.0.1/${SECRET}`;
  const cases = [
    [["serve", "logs", "--notify", `127.0.0.1/${SECRET}`], {}, /starts with http:\/\//],
    [["serve", "logs"], { TAILBOARD_NOTIFY: `${good} b` }, /has no spaces/],
    [["serve", "logs", "--notify", good], { PATH: tempFolder(t) }, /needs curl/],
    [["check", "logs", "--notify", good], {}, /only with --follow/],
    [["status", "logs", `--notify=${good}`], {}, /not for status/],
  ];

  for (const [args, env, expected] of cases) {
    const { status, stderr } = await run(args, { env });
    assert.equal(status, 2);
    assert.match(stderr, expected);
    assert.ok(!stderr.includes(SECRET));
  }
});

test("a command that raises no alerts ignores the variable", async (t) => {
  const logs = logFolder(t, { a: curve("loss", [2, 1]) });

  for (const command of ["check", "status"]) {
    assert.equal((await run([command, logs], { env: { TAILBOARD_NOTIFY: "bad" } })).status, 0);
  }
});
