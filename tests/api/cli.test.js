// The command line: help, bad usage, ports, signals and the demo.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { assertHas, column } from "../support/checks.js";
import { onTerminal, start } from "../support/command.js";
import { serve, serveLogs, writeLogs } from "../support/logs.js";
import { PATIENCE_MS, binary, startServer, tempFolder, until } from "../support/server.js";
import { curve } from "../support/values.js";

const DEFAULT_PORT = 6006;

function run(args, env = {}) {
  return spawnSync(binary, args, {
    encoding: "utf8",
    env: { ...process.env, ...env },
    timeout: PATIENCE_MS,
  });
}

function assertRefused({ status, stdout, stderr }, message) {
  assert.match(stderr, /^tailboard: .*\n$/);
  assert.match(stderr, message);
  assert.deepEqual({ status, stdout }, { status: 2, stdout: "" });
}

test("--help shows usage and examples, wherever it stands", () => {
  for (const args of [
    ["--help"],
    ["help"],
    ["help", "check"],
    ["demo", "--help"],
    ["logs", "--port=1", "-h"],
  ]) {
    const result = run(args);
    assertHas(result, { status: 0, stderr: "" });
    assert.match(result.stdout, /Usage:[^]*--port[^]*Examples:/);
  }
});

test("--version prints the version that the API gives", async (t) => {
  const { version } = await (await serveLogs(t, {})).get("status");

  for (const option of ["--version", "-V", "version"]) {
    assertHas(run([option]), { status: 0, stdout: `tailboard ${version}\n` });
  }
});

test("bad usage is status 2, with a line that says what is wrong", () => {
  const mistakes = [
    [[], /which logs\?/],
    [["serve"], /which logs\?/],
    [["check"], /check needs logs/],
    [["status"], /status needs logs/],
    [[""], /empty/],
    [["--memory", "8M", "check", "logs"], /command comes first.*tailboard check.*\.\/check/],
    [["logs", "status"], /command comes first/],
    [["logs", "--json"], /--json is for status and check, not for serve/],
    [["check", "logs", "--watch"], /--watch is for status, not for check/],
    [["status", "logs", "--on-alert=x"], /is for serve, demo, check and run, not for status/],
    [["check", "logs", "--strict=true"], /--strict takes no value/],
    [["check", "logs", "--ignore", "--strict"], /--ignore needs a value/],
    [["logs", "--host", "127.0.0.1:7000"], /give the port to --port/],
    [["demo", "logs"], /takes no folder/],
    [["logs", "--prot", "1"], /unknown option --prot.*"--port"/],
    [["logs", "-x"], /unknown option -x/],
    [["logs", "--port"], /--port needs a number/],
    [["logs", "--port", "65536"], /--port needs .*"65536"/],
    [["logs", "--port=-1"], /--port needs .*"-1"/],
    [["logs", "--poll", "0"], /--poll needs a duration/],
    [["logs", "--quiet-after", "10x"], /--quiet-after needs a duration.*"10x"/],
    [["--logdir="], /--logdir needs a value/],
    [["--logdir_spec", "a:logs,b:"], /--logdir_spec needs a list/],
    [["--logdir", "gs://bucket/logs"], /not from URLs/],
    [["--logdir_spec", "a:s3://bucket"], /not from URLs/],
    [["--inspect", "--logdir", "logs"], /--inspect is not supported.*tailboard status/],
    [["logs", "--bind_all", "--host", "::1"], /takes no --host/],
    [["logs", "--socket", "s", "--port", "1"], /--socket takes the place/],
    [["logs", "--no-auth", "--token-file", "f"], /one or the other/],
  ];

  for (const [args, message] of mistakes) {
    assertRefused(run(args), message);
  }
});

test("the folder may follow serve or --logdir", async (t) => {
  const root = writeLogs(tempFolder(t), { a: curve("loss", [1]) });

  for (const args of [["serve", root], ["--logdir", root], [`--logdir=${root}`]]) {
    assert.deepEqual(await (await serve(t, args)).values(), { a: [1] });
  }
});

test("a mistyped command gets a note, and is waited for like any folder", async (t) => {
  const slips = ["chek", "stauts", "records", "expord", "dem"];
  const { output } = start(t, [...slips, "logs", "checked", "--port", "0"], { cwd: tempFolder(t) });

  await until(() => output.stderr.includes("checked does not exist yet"));
  assert.deepEqual(output.stderr.match(/(?<=did you mean `tailboard )\w+/g), [
    "check",
    "status",
    "record",
    "export",
    "demo",
  ]);
});

test("a folder may have a command's name if it exists, or follows serve or --", async (t) => {
  const cwd = writeLogs(tempFolder(t), { export: curve("loss", [1]) });

  for (const args of [
    ["--port=0", "export"],
    ["serve", "--port=0", "check"],
    ["--port=0", "--", "check"],
  ]) {
    const { output } = start(t, args, { cwd });
    await until(() => output.stdout.includes("tailboard: serving"));
  }
});

test("a port that is asked for is an error while taken, and usable once freed", async (t) => {
  const first = await serveLogs(t, {});
  const args = [first.root, "--port", new URL(first.url).port];

  assertRefused(run(args), new RegExp(`port ${args[2]}.*in use.*--port`));
  await first.stop();
  assert.equal((await serve(t, args)).url, first.url);
});

test("without --port, each server takes the next free one from 6006, on loopback", async (t) => {
  const root = tempFolder(t);
  const ports = [];

  while (ports.length < 2) {
    const child = spawn(binary, [root], { stdio: ["ignore", "pipe", "ignore"] });
    const closed = once(child, "close");
    t.after(() => child.kill() && closed);

    const [line] = await Promise.race([once(createInterface(child.stdout), "line"), closed]);
    ports.push(Number(/^tailboard: serving http:\/\/127\.0\.0\.1:(\d+)\/$/.exec(line)[1]));
  }
  assert.notEqual(ports[0], ports[1]);
  assert.ok(ports.every((port) => port >= DEFAULT_PORT && port < DEFAULT_PORT + 100));
});

test("--host chooses the address", async (t) => {
  const server = await serveLogs(t, {}, ["--host", "127.0.0.2"]);

  assert.equal(new URL(server.url).hostname, "127.0.0.2");
});

test("names from the logs cannot write escape codes to the terminal", async (t) => {
  const server = await serveLogs(t, { "\x1b[2Jrun": Buffer.alloc(100, "not an event file") });

  await until(() => server.log().includes("[2Jrun"));
  assert.ok(!server.log().includes("\x1b"), server.log());
});

test("nor can they through a route's body, which only a pipe gets as it is", async (t) => {
  const tag = "a\x1b]0;b\x07\x7f\x9b2Jé";
  const root = writeLogs(tempFolder(t), { run: curve(tag, [1, NaN, NaN, NaN]) });
  const csv = ["get", root, "/api/scalars?format=csv"];
  const json = [
    ["check", root, "--json"],
    ["status", root, "--json"],
  ];

  for (const args of [csv, ["get", root, "/metrics?run=run"], ...json]) {
    const shown = await onTerminal(t, args);
    assert.ok(shown.includes("a\\u001b]0;b\\u0007\\u007f\\u009b2Jé"), shown);
  }
  assert.ok(run(csv).stdout.includes(tag));
});

for (const signal of ["SIGINT", "SIGTERM"]) {
  test(`the demo logs live runs, and removes its folder at ${signal}`, async (t) => {
    const temporary = tempFolder(t);
    const server = await startServer(t, ["demo"], { env: { TMPDIR: temporary } });

    await until(async () => {
      const { series } = await server.json("api/series?tag_glob=*loss*");
      return series.filter(({ count }) => count > 2).length >= 4;
    });
    assert.deepEqual(column((await server.json("api/runs")).runs, "active"), Array(4).fill(true));
    assert.equal(readdirSync(temporary).length, 1);

    assert.equal(await server.stop(signal), 0);
    assert.deepEqual(readdirSync(temporary), []);
  });
}

test("a demo with nowhere to write says so", (t) => {
  const TMPDIR = join(tempFolder(t), "missing");

  assertRefused(run(["demo", "--port", "0"], { TMPDIR }), /cannot write in .*TMPDIR/);
});
