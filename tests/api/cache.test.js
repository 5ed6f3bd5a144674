// The cache spares a start the reading of what an earlier one has read, and changes no answer.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { range, seeded, sum } from "../support/checks.js";
import { run, start } from "../support/command.js";
import { scalar, startRecord, summaryRecord } from "../support/events.js";
import { beginJob } from "../support/jobs.js";
import { assertLikeFresh, eventually, serve, writeLogs } from "../support/logs.js";
import { UNLESS_EMULATED, binary, startServer, tempFolder } from "../support/server.js";
import { T0, curve, histogramRows, hparams, image, strings, text } from "../support/values.js";
import { GENLOGS } from "../support/workloads.js";

const SUMMARY = "/api/scalars?buckets=97&smooth=0.5";

/** Enough for a log to be cached, or to be saved again. */
const bulk = (step, byte = step) =>
  summaryRecord(step, [image("bulk", Buffer.alloc(300_000, byte))], T0 + step);

const entriesOf = (cache) =>
  fs.existsSync(cache) ? fs.readdirSync(cache).map((name) => join(cache, name)) : [];
const sizeOf = (cache) => sum(entriesOf(cache).map((path) => fs.statSync(path).size));

/** A folder for logs, and one for the cache that is not there yet. `args` name both. */
function folders(t) {
  const [logs, cache] = ["logs", "cache"].map((name) => join(tempFolder(t), name));
  return { logs, cache, args: [logs, "--cache-dir", cache] };
}

/** One log of 6 MB, whose entry is large enough to be read only in part. */
function longLog(t, scale = 0.012) {
  const made = folders(t);
  execFileSync(GENLOGS, ["long", made.logs, String(scale)]);
  const folder = join(made.logs, fs.readdirSync(made.logs)[0]);
  return { ...made, log: join(folder, fs.readdirSync(folder)[0]) };
}

/** What a command prints, and how many bytes it reads and writes on the way. */
function traffic(args, env = {}) {
  const script = '"$0" "$@" 2>&1 | tail -c 2000 >&2; cat /proc/$$/io';
  const { stdout, stderr } = spawnSync("sh", ["-c", script, binary, ...args], {
    encoding: "utf8",
    env: { ...process.env, ...env },
  });
  const count = (name) => Number(new RegExp(`${name}: (\\d+)`).exec(stdout)[1]);
  return { read: count("rchar"), written: count("wchar"), printed: stderr };
}

async function assertAsWithout(args, options, route = SUMMARY) {
  const [cached, fresh] = await Promise.all([
    run(["get", ...args, route], options),
    run(["get", ...args, "--no-cache", route], options),
  ]);
  assert.equal(cached.status, 0, cached.stderr);
  assert.equal(cached.stdout, fresh.stdout);
  return cached;
}

const bytesReadBy = ({ pid }) =>
  Number(/rchar: (\d+)/.exec(fs.readFileSync(`/proc/${pid}/io`, "utf8"))[1]);

/** Holds all the answers of a server against a fresh one's. Returns what it read to start. */
async function assertServedAsWithout(t, args) {
  const server = await serve(t, args);
  const read = bytesReadBy(server);

  await assertLikeFresh(t, server);
  await server.stop();
  return read;
}

/** The same for a long log, whose points would take long to list. */
async function assertSummedUpAsWithout(server) {
  const { stdout } = await run(["get", ...server.args, "--no-cache", SUMMARY]);

  await eventually(async () => (await server.request(SUMMARY)).text(), stdout);
  await server.stop();
}

function overwrite(path, offset, bytes) {
  const fd = fs.openSync(path, "r+");
  fs.writeSync(fd, bytes, 0, bytes.length, offset);
  fs.closeSync(fd);
}

const moreLoss = (count, step) =>
  curve("loss", Array(count).fill(0.25), { step, time: T0 + 1e6 + step });

test("every command reads on from where the first one ended", UNLESS_EMULATED, async (t) => {
  const { logs, cache, args, log } = longLog(t);
  const size = fs.statSync(log).size;
  const asCgi = {
    GATEWAY_INTERFACE: "CGI/1.1",
    REQUEST_METHOD: "GET",
    PATH_INFO: "/api/series",
    QUERY_STRING: "tag=loss",
    TAILBOARD_LOGDIR: logs,
    TAILBOARD_OPTIONS: `--cache-dir ${cache}`,
  };

  // It needs one tag, but keeps all for those who come after it.
  assert.ok(traffic([], asCgi).read > size);
  fs.appendFileSync(log, moreLoss(10, 60_000));
  for (const later of [
    traffic(["check", ...args]),
    traffic(["status", ...args]),
    traffic(["get", ...args, "/api/series"]),
    traffic([], asCgi),
  ]) {
    assert.ok(later.read < size / 5 && later.written < 10_000, JSON.stringify(later));
    assert.match(later.printed, /"loss"|nonfinite|diverged/);
  }
  const server = await serve(t, args);
  assert.ok(bytesReadBy(server) < size / 10);
  await assertSummedUpAsWithout(server);
  assert.ok(traffic(["check", ...args, "--no-cache"]).read > size);
});

test("what is written follows what was appended, and waste is cleared", UNLESS_EMULATED, (t) => {
  const { cache, args, log } = longLog(t);
  const written = [];

  traffic(["check", ...args]);
  const first = sizeOf(cache);
  for (const round of range(3)) {
    const appended = moreLoss(8000, 60_000 + 8000 * round);
    fs.appendFileSync(log, appended);
    written.push(traffic(["check", ...args]).written / appended.length);
  }
  assert.ok(Math.min(...written) > 0.05 && Math.max(...written) < 0.3, String(written));

  for (const round of range(30)) {
    fs.appendFileSync(log, Buffer.concat([moreLoss(1, 90_000 + round), bulk(round)]));
    traffic(["get", ...args, "/api/status"]);
  }
  assert.ok(sizeOf(cache) < 2 * first + 500_000, `${sizeOf(cache)} after ${first}`);
});

test("all that an event file says comes back from the cache", UNLESS_EMULATED, async (t) => {
  const { logs, cache, args } = folders(t);
  const rows = (step, plugin) =>
    summaryRecord(step, [histogramRows("w", [[0, 1, step]], { plugin })], T0 + step);
  const job = beginJob(join(logs, "a"), { time: T0 });

  writeLogs(logs, {
    "a/tfevents.1": [
      summaryRecord(0, [hparams({ lr: 0.1, net: "wide" }), text("notes", "hello")], T0),
      summaryRecord(0, [strings("odd", ["x"], { plugin: "mine" }), scalar("a\0\\x00", 1)], T0),
      rows(1, "histograms"),
      curve("loss", range(1500)),
      Buffer.alloc(50),
      curve("loss", [NaN, 3], { step: 1400, time: T0 + 1500 }),
      startRecord(1000, T0 + 1600),
      curve("loss", [5, 4], { step: 1000, time: T0 + 1601 }),
      ...range(10).map((step) => bulk(step)),
    ],
  });
  range(6000).forEach((step) => job.sample(step, T0 + step));
  job.end({ kind: "failed", exit_code: 3, message: "ValueError: no" }, [], T0 + 7000);
  await assertServedAsWithout(t, args);
  assert.equal(entriesOf(cache).length, 2);
  assert.ok((await assertServedAsWithout(t, args)) < 500_000);

  writeLogs(logs, {
    "a/tfevents.1": [
      rows(2, null),
      summaryRecord(1, [strings("odd", ["y"]), scalar("a\0\\x00", 2)], T0 + 1700),
      curve("loss", [Infinity, NaN], { step: 1002, time: T0 + 1701 }),
    ],
    "a/tfevents.2": [rows(3, null), bulk(11)],
  });
  await assertServedAsWithout(t, args);
  await assertServedAsWithout(t, args);

  // The kind that the second file has borrowed goes with the first.
  fs.rmSync(join(logs, "a/tfevents.1"));
  await assertServedAsWithout(t, args);
});

const date = (step) => new Date((T0 + 60 * step) * 1000).toISOString().slice(0, 19);
const TEXT_LOGS = {
  "metrics.csv": (step) =>
    `${step ? "" : "step,timestamp,loss,note\n"}${step},${date(step)},${step % 97}.5,${"x".repeat(90)}`,
  "log.jsonl": (step) => JSON.stringify({ step, loss: step % 89, note: "x".repeat(90) }),
  "train.log": (step) =>
    `${date(step)} ${"INFO ".repeat(3)}Epoch ${step >> 9} step ${step} loss ${step % 83}.25`,
};

for (const [name, line] of Object.entries(TEXT_LOGS)) {
  test(`${name} is cached, though its last line has no end`, UNLESS_EMULATED, async (t) => {
    const { logs, cache, args } = folders(t);
    const path = join(logs, name);
    const append = (steps) => {
      fs.appendFileSync(path, steps.map(line).join("\n"));
      fs.utimesSync(path, T0, T0);
    };

    fs.mkdirSync(logs);
    append(range(30_000));
    await assertAsWithout(args);
    assert.equal(entriesOf(cache).length, 1);
    assert.ok(traffic(["check", ...args], { TZ: "UTC" }).read < fs.statSync(path).size / 3);

    fs.appendFileSync(path, "\nnot a row, {\n");
    append(range(50, 29_000));
    await assertAsWithout(args, {}, "/api/runs");
    await assertAsWithout(args, {}, `${SUMMARY}&x=time&superseded=true`);
    await assertAsWithout(args, { env: { TZ: "XXX-9" } }, `${SUMMARY}&x=time`);
  });
}

test("a log that is no longer the one that was cached is read again", async (t) => {
  const { args, log } = longLog(t, 0.002);
  const bytes = fs.readFileSync(log);
  const edited = Buffer.from(bytes).fill(0, 500_000, 500_100);
  const changes = {
    "edited in place": () => overwrite(log, 500_000, Buffer.alloc(100)),
    "edited after an append that was too small to save": async () => {
      fs.appendFileSync(log, moreLoss(1, 10_000));
      await assertAsWithout(args);
      overwrite(log, 500_000, Buffer.alloc(100));
    },
    "cut short": () => fs.truncateSync(log, 700_000),
    "longer, with another beginning": () =>
      fs.writeFileSync(log, Buffer.concat([Buffer.from(bytes).fill(0, 2000, 2100), bulk(1)])),
    "longer, with another end": () =>
      fs.writeFileSync(
        log,
        Buffer.concat([
          bytes.subarray(0, -2000),
          Buffer.alloc(100),
          bytes.subarray(-1900),
          bulk(1),
        ]),
      ),
    "another file": () => {
      fs.writeFileSync(`${log}.new`, Buffer.concat([edited, bulk(1)]));
      fs.renameSync(`${log}.new`, log);
    },
  };

  for (const [name, change] of Object.entries(changes)) {
    fs.writeFileSync(log, bytes);
    const before = await run(["get", ...args, "/api/series?tag_glob=[lg]*"]);
    await change();
    const after = await assertAsWithout(args, {}, "/api/series?tag_glob=[lg]*");
    assert.notEqual(after.stdout, before.stdout, name);
  }
});

test("an entry that is cut or corrupt anywhere changes no answer, and is made anew", async (t) => {
  const { cache, args, log } = longLog(t);

  await run(["check", ...args]);
  const [entry] = entriesOf(cache);
  const sound = fs.readFileSync(entry);
  fs.appendFileSync(log, moreLoss(3, 60_000));
  const expected = await run(["get", ...args, "--no-cache", SUMMARY]);

  const flipped = (at) => Buffer.from(sound).fill(sound[at] ^ 4, at, at + 1);
  const places = [0, 70, 200, sound.length >> 1, sound.length - 20_000, sound.length - 1];
  for (const harmed of [...places.map(flipped), ...places.map((at) => sound.subarray(0, at))]) {
    fs.writeFileSync(entry, harmed, { mode: 0o600 });
    assert.deepEqual(await run(["get", ...args, SUMMARY]), expected);
    assert.ok(
      !fs.existsSync(entry) || !fs.readFileSync(entry).subarray(100).equals(harmed.subarray(100)),
    );
  }
});

test("a small entry with a damaged chunk is made anew at once", async (t) => {
  const { cache, args } = longLog(t, 0.002);

  await run(["check", ...args]);
  const [entry] = entriesOf(cache);
  const { size } = fs.statSync(entry);
  overwrite(entry, 2000, Buffer.from("harm"));
  await assertAsWithout(args);
  assert.equal(fs.statSync(entry).size, size);
  assert.ok(!fs.readFileSync(entry).includes("harm"));
});

test("a hole in a text log that is filled later is read then", async (t) => {
  const { logs, args } = folders(t);
  const path = join(logs, "log.jsonl");
  const whole = Buffer.from(`${range(5000).map(TEXT_LOGS["log.jsonl"]).join("\n")}\n`);

  fs.mkdirSync(logs);
  fs.writeFileSync(path, Buffer.from(whole.subarray(0, -500)).fill(0, 300_000, 308_000));
  await run(["check", ...args]);
  overwrite(path, 0, whole);
  assert.match((await assertAsWithout(args, {}, "/api/series")).stdout, /"count":5000/);
});

test("a server answers on when its cache is emptied or wiped under it", async (t) => {
  const { cache, args, log } = longLog(t);

  for (const harm of [(path) => fs.rmSync(path), (path) => fs.truncateSync(path)]) {
    await run(["check", ...args]);
    const server = await serve(t, args);
    entriesOf(cache).forEach(harm);
    fs.appendFileSync(log, moreLoss(3, 60_000 + fs.statSync(log).size));
    await assertSummedUpAsWithout(server);
  }
});

test("processes that share it, and are killed at any moment, leave it sound", async (t) => {
  const { args, log } = longLog(t);
  const random = seeded(5);
  const began = performance.now();

  await run(["check", ...args, "--no-cache"]);
  const lastsMs = performance.now() - began;
  for (const round of range(Number(process.env.CACHE_KILLS ?? 6))) {
    fs.appendFileSync(log, Buffer.concat([moreLoss(500, 60_000 + 500 * round), bulk(round)]));
    if (!random(3)) {
      fs.utimesSync(log, T0 + round, T0 + round);
    }

    const doomed = range(2).map(async () => {
      const { child, ended } = start(t, ["check", ...args]);
      await sleep(random(Math.ceil(lastsMs)));
      child.kill("SIGKILL");
      await ended;
    });
    await Promise.all([...doomed, round % 2 && assertAsWithout(args)]);
    await assertAsWithout(args);
  }
});

test("a cache that cannot be written costs only time", async (t) => {
  const { logs, cache, args } = longLog(t, 0.002);
  const expected = (await run(["get", logs, "--no-cache", SUMMARY])).stdout;

  // Its writes fail as on a full disk, and leave nothing behind.
  const limited = spawnSync("prlimit", ["--fsize=20000", binary, "get", ...args, SUMMARY]);
  assert.deepEqual([limited.status, String(limited.stdout)], [0, expected]);
  assert.deepEqual(entriesOf(cache), []);

  const file = join(cache, "file");
  fs.writeFileSync(file, "");
  const named = await run(["get", logs, "--cache-dir", join(file, "cache"), SUMMARY]);
  assert.equal(named.stdout, expected);
  assert.match(named.stderr, /^tailboard: cannot write in --cache-dir .*: Not a directory;.*\n$/);

  const usual = await run(["get", logs, SUMMARY], { env: { XDG_CACHE_HOME: file } });
  assert.deepEqual([usual.stdout, usual.stderr], [expected, ""]);
});

test("it is private, in the user's folder for caches, and never among the logs", async (t) => {
  const { logs } = longLog(t, 0.002);
  const [home, shared] = [tempFolder(t), tempFolder(t)];
  const modeOf = (path) => fs.statSync(path).mode & 0o777;

  await run(["check", logs, "--no-cache"], { env: { HOME: home, XDG_CACHE_HOME: "" } });
  assert.deepEqual(fs.readdirSync(home), []);

  for (const [folder, XDG_CACHE_HOME] of [
    [join(home, ".cache/tailboard"), "relative"],
    [join(shared, "tailboard"), shared],
  ]) {
    await run(["check", logs], { env: { HOME: home, XDG_CACHE_HOME } });
    assert.deepEqual([folder, ...entriesOf(folder)].map(modeOf), [0o700, 0o600]);
  }

  const named = await assertAsWithout([logs, "--cache-dir", join(logs, "new/cache")]);
  assert.match(named.stderr, /--cache-dir .* is among the logs, where tailboard never writes/);
  assert.equal((await assertAsWithout([logs], { env: { XDG_CACHE_HOME: logs } })).stderr, "");
  assert.equal(fs.readdirSync(logs).length, 1);
});

test("an entry that others could have written is not used", async (t) => {
  const { cache, args } = longLog(t, 0.002);

  await run(["check", ...args]);
  fs.chmodSync(entriesOf(cache)[0], 0o666);
  await assertAsWithout(args);
  assert.equal(fs.statSync(entriesOf(cache)[0]).mode & 0o777, 0o600);
});

test("it keeps within --cache-size, and gives up what was used longest ago", async (t) => {
  const cache = join(tempFolder(t), "cache");
  const [a, b, c] = range(3).map(() => longLog(t).logs);
  const check = (size, ...logs) =>
    run(["check", ...logs, "--cache-dir", cache, "--cache-size", size]);
  const age = (path, days) =>
    fs.utimesSync(path, ...Array(2).fill(Date.now() / 1000 - days * 86400));

  await check("1600K", a);
  const [ofA] = entriesOf(cache);
  await check("1600K", b);
  const ofB = entriesOf(cache).find((path) => path !== ofA);
  const foreign = join(cache, "notes.txt");
  fs.writeFileSync(foreign, "mine");
  [foreign, ofA, ofB].forEach((path, at) => age(path, 3 - at));

  await check("1600K", a);
  await check("1600K", c);
  assert.deepEqual([ofA, ofB, foreign].map(fs.existsSync), [true, false, true]);
  assert.equal(entriesOf(cache).length, 3);

  // Logs that do not all fit do not push each other out.
  const inodes = () => entriesOf(cache).map((path) => fs.statSync(path).ino);
  const before = inodes();
  await check("1600K", a, c, b);
  assert.deepEqual(inodes(), before);

  await check("1M", a);
  assert.deepEqual(entriesOf(cache).sort(), [ofA, foreign].sort());

  age(ofA, 31);
  await check("1G", b);
  assert.deepEqual(entriesOf(cache).sort(), [ofB, foreign].sort());
});

test("a log that has yet to be saved is followed while huge ones load", async (t) => {
  const { logs, args } = folders(t);
  const huge = range(9).map((i) => [`huge${i}/tfevents.1`, curve("loss", [1])]);
  writeLogs(logs, { "live/tfevents.1": [bulk(0), curve("x", [1])], ...Object.fromEntries(huge) });
  huge.forEach(([name]) => fs.truncateSync(join(logs, name), 1e12)); // a hole takes no room
  const server = await startServer(t, args);
  const values = async () => {
    const response = await server.request("api/scalars?run=live&partial=true");
    return (await response.json()).series[0].points.value;
  };

  await eventually(values, [1]);
  fs.appendFileSync(join(logs, "live/tfevents.1"), summaryRecord(1, [scalar("x", 2)], T0 + 1));
  await eventually(values, [1, 2]);
});
