// TensorBoard's command line, and the path prefix.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas, column } from "../support/checks.js";
import { logFolder, run } from "../support/command.js";
import { eventually, serve, serveLogs, writeLogs } from "../support/logs.js";
import { startServer, tempFolder, until } from "../support/server.js";
import { curve } from "../support/values.js";
import { exchange, subscribe } from "../support/wire.js";

const LOSS = curve("loss", [1]);

const TUNING = {
  samples_per_plugin: "scalars=0,images=100",
  load_fast: "false",
  max_reload_threads: "4",
  reload_multifile: "true",
  reload_multifile_inactive_secs: "-1",
  reload_task: "thread",
  purge_orphaned_data: "false",
  detect_file_replacement: "true",
  generic_data: "auto",
  reuse_port: "true",
  grpc_creds_type: "local",
  extra_data_server_flags: "",
  verbosity: "0",
};

async function runNames(args, options) {
  const { stdout, stderr } = await run(["get", ...args, "/api/runs"], options);
  assert.equal(stderr, "");
  return column(JSON.parse(stdout).runs, "name");
}

test("a TensorBoard command line works with spaces or equals signs, and gets notes", async (t) => {
  const logdir = logFolder(t, { a: LOSS });
  const known = { logdir, host: "localhost", port: 0, path_prefix: "", window_title: "" };
  const flags = Object.entries({ ...TUNING, ...known, reload_interval: 0 });
  const forms = [
    ["serve", ...flags.flatMap(([name, value]) => [`--${name}`, String(value)])],
    flags.map(([name, value]) => `--${name}=${value}`),
  ];

  for (const args of forms) {
    const server = await serve(t, args);
    const noted = () => server.log().match(/(?<=^tailboard: --)\w+(?= is not needed)/gm);

    assert.match(server.url, /^http:\/\/localhost:\d+\/$/);
    assert.deepEqual(await server.values(), { a: [1] });
    await eventually(noted, Object.keys(TUNING));
  }
});

test("--reload_interval sets the poll", async (t) => {
  const server = await serveLogs(t, {}, ["--no-inotify", "--poll=1h", "--reload_interval", "0.1"]);

  writeLogs(server.root, { a: LOSS });
  await eventually(server.values, { a: [1] });
});

test("--logdir_spec puts each name before its folder's runs", async (t) => {
  const root = logFolder(t, { x: LOSS, "x/val": LOSS, "y:1/a": LOSS, "z/a": LOSS, "z/b": LOSS });
  const names = (spec, ...more) => runNames(["--logdir_spec", spec, ...more], { cwd: root });

  assert.deepEqual(await names("old:x,new/é:y:1"), ["new/é/a", "old/.", "old/val"]);
  assert.deepEqual(await names("old:x", "--exclude", ".*"), ["old/.", "old/val"]);
  assert.deepEqual(await names("both:y:1,both:z/b"), ["both/.", "both/a"]);
  assert.deepEqual(await names(join(root, "y:1")), ["a"]);
  assert.deepEqual(await names("z/a,n:y:1", "--logdir", "z/b"), ["a", "b", "n/a"]);
});

test("a tilde that the shell left stands for the home folder, and file:// for nothing", async (t) => {
  const options = { env: { HOME: logFolder(t, { "logs/a": LOSS }) } };

  assert.deepEqual(await runNames(["--logdir=~/logs"], options), ["a"]);
  assert.deepEqual(await runNames(["--logdir_spec=n:~"], options), ["n/logs/a"]);
  assert.deepEqual(await runNames([`--logdir_spec=file://${options.env.HOME}`]), ["logs/a"]);
});

test("--window_title is the page's title, as text, and for those with the token", async (t) => {
  const args = [tempFolder(t), "--window_title", "a </title> & é", "--host", "0.0.0.0"];
  const server = await startServer(t, args);
  const title = async (route) =>
    /<title>(.*)<\/title>/.exec((await exchange(server, route)).body)[1];

  assert.equal(await title(server.url), "a &lt;/title&gt; &amp; é");
  assert.equal(await title("/"), "tailboard");
});

test("a path prefix is in the URL however it is written", async (t) => {
  const forms = [
    ["--path_prefix=/a/b", "/a/b/"],
    ["--path-prefix=a//b/", "/a/b/"],
    ["--path-prefix=/", "/"],
    ["--path-prefix=/user/a%40b c", "/user/a%40b%20c/"],
  ];

  for (const [flag, path] of forms) {
    const server = await serveLogs(t, { a: LOSS }, [flag]);
    assert.equal(new URL(server.url).pathname, path);
    assert.deepEqual(await server.values(), { a: [1] });
  }
});

test("everything is below the prefix, and nothing outside it", async (t) => {
  const server = await serveLogs(t, { a: LOSS }, ["--path-prefix", "/a/b"]);
  const { updates } = await subscribe(server);
  const bare = await exchange(server, "/a/b?token=x%26y");

  await until(() => updates.length);
  for (const route of ["", "app.js", "metrics"]) {
    assertHas(await exchange(server, route), { status: 200 }, route);
  }
  assert.deepEqual([bare.status, bare.headers.location], [302, "./b/?token=x%26y"]);

  for (const path of ["/", "/api/runs", "/a/", "/a/bapi/runs", "/a/bc/"]) {
    const { status, body } = await exchange(server, path);
    assert.deepEqual([status, JSON.parse(body).error], [404, "everything here is below /a/b/"]);
  }
});
