// `tailboard record`: lines of JSON, good and bad, and the process's life beside a training.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { assertHas, column, range } from "../support/checks.js";
import { run } from "../support/command.js";
import { eventually } from "../support/logs.js";
import { listOf, record, scalarsOf, startRecorder, withBytes } from "../support/recording.js";
import { PATIENCE_MS, binary, tempFolder, until } from "../support/server.js";

const FORMAT_1 = fileURLToPath(new URL("../formats/record-1", import.meta.url));

test("a line's numbers are scalars, under their paths, as float32 unless that overflows", async (t) => {
  const result = await record(
    t,
    '{"step": 3, "loss": 0.123456789, "val": {"acc": 1e300, "top": {"5": true}}, "gap": null}',
    '{"step": 3, "_scalar": "step", "_value": -2, "_time": 1700000000.5}',
  );

  assertHas(result, { status: 0, stdout: "", stderr: "" });
  assert.deepEqual(await scalarsOf(result.logs), {
    loss: [[3, 0.12345679]],
    step: [[3, -2]],
    "val/acc": [[3, 1e300]],
    "val/top/5": [[3, 1]],
  });
  assertHas((await listOf(result.logs, "series?tag=step"))[0], { last_time: 1700000000.5 });
});

test("non-finite values are read bare or quoted, and their words stay text in a tag", async (t) => {
  const words = ["NaN", "Infinity", "-Infinity", '"NaN"', '"-Infinity"', '"Inf"', "nan", "1e999"];
  const { logs } = await record(t, ...words.map((word) => `{"NaN \\" Infinity": ${word}}`));
  const [{ tag, points }] = await listOf(logs, "scalars");
  const [nan, inf] = ["NaN", "Infinity"];

  assert.equal(tag, 'NaN " Infinity');
  assert.deepEqual(points.value, [nan, inf, `-${inf}`, nan, `-${inf}`, inf, nan, inf]);
});

test("a number is read however many digits it is printed with", async (t) => {
  const printed = [`${BigInt(3e57)}.000000`, `0.${"0".repeat(200)}25`, `-1.${"5".repeat(80)}e2`];
  const { logs } = await record(t, ...printed.map((number) => `{"x": ${number}}`));
  const [{ points }] = await listOf(logs, "scalars");

  assert.deepEqual(points.value.map(Math.fround), printed.map(Number).map(Math.fround));
  assert.equal(points.value[0], 3e57);
});

test("a missing step is the last one plus 1, and a step is exact to 64 bits", async (t) => {
  const { logs } = await record(
    t,
    ...['{"_hparams": {}}', '{"a": 1}', '{"a": 1}', '{"step": 10.0, "a": 1}', '{"a": 1}'],
    ...['{"step": "-4", "a": 1}', '{"step": 9007199254740993, "a": 1}', '{"a": 1}'],
  );
  const { stdout } = await run(["get", logs, "api/scalars"]);

  assert.match(stdout, /"step":\[0,1,10,11,-4,9007199254740993,9007199254740994\]/);
});

test("a byte-order mark, any line end, blank lines and quotes read like a clean file", async (t) => {
  const lines = ['{"step": "0", "a": "1.5"}', "", " \t", '{"a": " 2 "}', '\ufeff{"a": 3}'];

  for (const end of ["\n", "\r\n", "\r"]) {
    const result = await record(t, Buffer.from(`\ufeff${lines.join(end)}`));
    assertHas(result, { status: 0, stderr: "" });
    assert.deepEqual((await scalarsOf(result.logs)).a.flat(), [0, 1.5, 1, 2, 2, 3]);
  }
});

test("a string among a line's numbers is left out, with one message for its key", async (t) => {
  const result = await record(
    t,
    '{"phase": "train", "a": 1, "to": {"path": "C:\\users"}}',
    '{"phase": "val", "a": 2,}',
    '{"a": "0,25", "b": 3}',
  );

  assert.equal(result.status, 0);
  assert.deepEqual(result.stderr.match(/line \d+: "\S+"(?= is no number)/g), [
    'line 1: "phase"',
    'line 1: "to/path"',
    'line 3: "a"',
  ]);
  const { a, b, ...others } = await scalarsOf(result.logs);
  assert.deepEqual([a.flat(), b.flat(), others], [[0, 1, 1, 2], [2, 3], {}]);
});

test("a bad line is reported by its number and skipped whole, and the rest is kept", async (t) => {
  const mistakes = [
    ["epoch 1 done", /not JSON, near `epoch 1 done`/],
    ['{"a": 9', /cut short/],
    ['{"a": 9} {"a": 9}', /not JSON/],
    ['{"a": 9,,}', /not JSON, near `,}`/],
    ["[".repeat(1001), /over 1000 levels deep/],
    [`{"_histogram": "h", "_values": [${"0,".repeat(2e6)}0]}`, /over 2000000 values/],
    ["[9]", /one JSON object/],
    ['{"a": 9, "_scalar": "b", "_value": "0,25"}', /"b" must be a number, not "0,25"/],
    ['{"a": [9]}', /"a" must be a number, not \[9\]/],
    ['{"a": 9, "step": 1.5}', /"step" must be a whole number, not 1.5/],
    ['{"a": 9, "_time": NaN}', /"_time" must be/],
    ['{"a": 9, "_histgram": "h"}', /reserved.*"_histgram"/],
    ['{"a": 9, "_histogram": "h"}', /_histogram with _values or _npy/],
    ['{"_histogram": "h", "_values": [1, null]}', /"_values" must be all numbers, not null/],
    ['{"_text": "t", "_value": 9}', /"_value" must be a string/],
    ['{"": 9}', /cannot be a tag/],
    [Buffer.from('{"caf\xe9": 9}\n', "latin1"), /not UTF-8/],
    ['{"\\u001b[2J": []}', /"\\x1b\[2J" must be/],
  ];
  const result = await record(t, '{"a": 1}', "", ...column(mistakes, 0), '{"a": 2}');
  const messages = result.stderr.trimEnd().split("\n");

  assert.equal(result.status, 1);
  assert.equal(messages.length, mistakes.length, result.stderr);
  mistakes.forEach(([, expected], index) => {
    assert.match(messages[index], new RegExp(`^tailboard: line ${index + 3}: .*; skipped$`));
    assert.match(messages[index], expected);
  });
  assert.deepEqual(
    (await listOf(result.logs, "tags")).map(({ tag, kind }) => [tag, kind]),
    [["a", "scalar"]],
  );
  assert.deepEqual((await scalarsOf(result.logs)).a.flat(), [0, 1, 1, 2]);
});

test("UTF-16 gets one message that names it, and a flood of bad lines is summed up", async (t) => {
  const wide = await record(t, Buffer.from('\ufeff{"a": 1}\r\n{"a": 2}\r\n', "utf16le"));
  assert.match(wide.stderr, /^tailboard: line 1: the input is UTF-16.*\n$/);

  const flood = await record(t, range(500).map(String));
  assert.ok(flood.stderr.split("\n").length < 110);
  assert.match(flood.stderr, /500 bad lines were skipped\n$/);
});

test("a start supersedes what an earlier recording logged from its step on", async (t) => {
  const { logs } = await record(t, ...range(5).map(() => '{"a": 1, "b": 1}'));
  const { child, ended } = startRecorder(t, logs);

  child.stdin.end('{"step": 1, "_start": true}\n{"a": 2}\n');
  await ended;
  const { a, b } = await scalarsOf(logs);
  assert.deepEqual({ a: a.flat(), b: b.flat() }, { a: [0, 1, 1, 2], b: [0, 1] });
});

test("a line is on disk while the pipe stays open, and a sync is answered", async (t) => {
  const { logs, child, output } = startRecorder(t);

  child.stdin.write('{"a": 1}\r');
  await eventually(() => scalarsOf(logs), { a: [[0, 1]] });
  child.stdin.write('\n{"b": 2, "_sync": true}\n');
  await until(() => output.stdout === "ok\n");
  assert.deepEqual((await scalarsOf(logs)).b, [[1, 2]]);
  child.stdin.end();
});

test("Ctrl-C, a hangup and SIGTERM lose nothing that is sent", async (t) => {
  for (const signal of ["SIGINT", "SIGHUP", "SIGUSR1", "SIGTERM"]) {
    const { logs, child, output, ended } = startRecorder(t);
    child.stdin.write('{"a": 1, "_sync": true}\n');
    await until(() => output.stdout);

    child.kill(signal);
    child.stdin.end('{"a": 2}\n');
    assertHas(await ended, { status: 0, stderr: "" });
    assert.deepEqual((await scalarsOf(logs)).a.flat(), [0, 1, 1, 2]);
  }
});

test("SIGTERM ends it once an open pipe falls silent", async (t) => {
  const { child, output, ended } = startRecorder(t);
  child.stdin.write('{"_sync": true}\n');
  await until(() => output.stdout);

  child.kill("SIGTERM");
  assert.match((await ended).stderr, /ended by SIGTERM/);
});

test("closed or unread outputs neither reach the file nor stop the reading", async (t) => {
  const scripts = {
    closed: `printf '{"a": 1}\\nbad\\n' | "$0" record "$1" >&- 2>&-`,
    unread: `mkfifo "$1/out"; yes '{"a": 1, "_sync": true}' | head -n 30000 | "$0" record "$1" 1<>"$1/out"`,
  };

  for (const [name, count] of Object.entries({ closed: 1, unread: 30000 })) {
    const logs = tempFolder(t);
    spawnSync("sh", ["-c", scripts[name], binary, logs], { timeout: PATIENCE_MS });
    assertHas((await listOf(logs, "series"))[0], { count });
    assertHas((await listOf(logs, "health"))[0], { findings: [] });
  }
});

test("hyperparameters keep their types, and an integer that no double holds its digits", async (t) => {
  const given = '{"seed": 1234567890123456, "id": 9007199254740993, "by": {"size": "8"}, "l": [1]}';
  const { logs } = await record(t, `{"_hparams": ${given}}`);
  const [{ hparams }] = await listOf(logs, "runs");

  assert.deepEqual(hparams, {
    seed: 1234567890123456,
    id: "9007199254740993",
    "by/size": "8",
    l: "[1]",
  });
});

// A limit on file size stands in for a full disk, which a test cannot make without being root.
test("a full disk is a clear error, breaks no pipe, and loses nothing once it clears", async (t) => {
  for (const clears of [false, true]) {
    const logs = tempFolder(t);
    const child = spawn("prlimit", ["--fsize=1000:unlimited", binary, "record", logs]);
    let [stdout, stderr] = ["", ""];
    child.stdout.on("data", (text) => (stdout += text));
    child.stderr.on("data", (text) => (stderr += text));

    child.stdin.write(`${'{"a": 1}\n'.repeat(100)}{"_sync": true}\n`);
    await until(() => stdout === "error: File too large\n");
    if (clears) {
      spawnSync("prlimit", [`--pid=${child.pid}`, "--fsize=unlimited"]);
    }
    child.stdin.end('{"a": 1}\n');

    assert.deepEqual(await once(child, "close"), [clears ? 0 : 2, null]);
    assert.equal(stderr.match(/cannot write \S+tfevents\S+: File too large/g).length, 1);
    assert.equal((await scalarsOf(logs)).a.length === 101, clears);
    assertHas((await listOf(logs, "runs"))[0], { notices: [] });
  }
});

test("a full disk is tried again while the sender is silent", async (t) => {
  const logs = tempFolder(t);
  const child = spawn("prlimit", ["--fsize=1000:unlimited", binary, "record", logs]);
  let stderr = "";
  child.stderr.on("data", (text) => (stderr += text));
  t.after(() => child.stdin.end());

  child.stdin.write(`${'{"a": 1}\n'.repeat(100)}{"_folder": "b", "b": 1}\n{"a": NaN}\n`);
  await until(() => stderr.includes("File too large"));
  spawnSync("prlimit", [`--pid=${child.pid}`, "--fsize=unlimited"]);
  await until(() => stderr.includes("can be written again"));

  assert.deepEqual((await scalarsOf(logs)).a.at(-1), [101, "NaN"]);
});

test("_folder logs in a subfolder, and never outside", async (t) => {
  const line = (_folder, step) => JSON.stringify({ _folder, step, x: step });
  const refused = ["", "..", "a/../..", tempFolder(t), 5].map((folder) => line(folder, 9));
  const result = await record(t, line("a/b", 1), line(null, 2), line("a/b", 3), refused);
  const series = await listOf(result.logs, "scalars");

  assert.deepEqual(Object.fromEntries(series.map((each) => [each.run, each.points.step])), {
    ".": [2],
    "a/b": [1, 3],
  });
  assert.equal(readdirSync(join(result.logs, "a/b")).length, 1);
  assert.equal(result.stderr.match(/skipped/g).length, refused.length);
});

test("--suffix ends the name of every file", async (t) => {
  const logs = tempFolder(t);
  const input = '{"_folder": "a", "x": 1}\n';
  assert.equal(spawnSync(binary, ["record", logs, "--suffix", ".mine"], { input }).status, 0);

  const names = readdirSync(logs, { recursive: true });
  assert.equal(names.filter((name) => /tfevents.*\.mine$/.test(name)).length, 2);
  assert.match((await run(["record", logs, "--suffix", "a/b"])).stderr, /takes no slash/);
});

test("_summary logs an encoded Summary, and a bad one costs only its line", async (t) => {
  const tagged = (tag) => Buffer.from([0x0a, 8, 0x0a, 1, tag, 0x15, 0, 0, 0xc0, 0x3f]);
  const bad = [tagged(0xff), tagged(0x78).subarray(0, 7), Buffer.from([0x0a, 0])];
  const lines = [...bad, tagged(0x78)].map((bytes) => withBytes({ step: 4 }, bytes, "_summary"));
  const result = await record(t, ...lines, '{"x": 2}');

  assert.deepEqual((await scalarsOf(result.logs)).x.flat(), [4, 1.5, 5, 2]);
  assert.equal(result.stderr.match(/not a Summary/g).length, bad.length);
});

test("a folder that cannot be made, or none, is status 2", async (t) => {
  const file = join(tempFolder(t), "file");
  writeFileSync(file, "");

  const blocked = await run(["record", join(file, "run")]);
  assert.equal(blocked.status, 2);
  assert.match(blocked.stderr, /cannot write in .*file\/run: Not a directory/);
  assert.match((await run(["record"])).stderr, /record needs one folder/);
});

test("a file of format version 1 reads whole, as does its input recorded today", async (t) => {
  const today = await record(t, readFileSync(join(FORMAT_1, "input.bin")));
  const expected = JSON.parse(readFileSync(join(FORMAT_1, "answers.json"), "utf8"));

  for (const logs of [FORMAT_1, today.logs]) {
    const [{ hparams, restarts, notices }] = await listOf(logs, "runs");
    const [{ images }] = await listOf(logs, "images");
    const png = await run(["get", logs, images[0].url], { encoding: "base64" });
    const histograms = (await listOf(logs, "histograms"))[0].histograms;
    const [{ texts }] = await listOf(logs, "texts");

    const scalars = await scalarsOf(logs);
    const found = { hparams, restarts, notices, scalars, histograms, texts, png: png.stdout };
    assert.deepEqual(found, expected);
  }
});
