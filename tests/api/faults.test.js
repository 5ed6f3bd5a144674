// What file systems do to a server: things that are no files, permissions, and limits that run out.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas, column, range } from "../support/checks.js";
import { run } from "../support/command.js";
import {
  MODES,
  NO_POLL,
  ONLY_POLL,
  assertLikeFresh,
  eventually,
  serve,
  serveLogs,
  writeLogs,
} from "../support/logs.js";
import { ONLY_POSIX, ON_LINUX, startServer, tempFolder, until } from "../support/server.js";
import { point } from "../support/values.js";

const MAX_DEPTH = 256;

/** Root ignores permissions, unless it gives that up. Another user might not reach the binary. */
const BOUND_BY_PERMISSIONS = {
  wrapper: process.getuid() ? [] : ["setpriv", "--bounding-set=-dac_override,-dac_read_search"],
};

/** Has some system calls written to a file. The leak check cannot run under strace. */
function traced(calls, output, ...more) {
  return {
    wrapper: ["strace", "-D", "-f", "-o", output, "-e", `trace=${calls}`, ...more],
    env: { ASAN_OPTIONS: "detect_leaks=0" },
  };
}

/** Has a system call fail or dawdle, as strace's `inject` spells it. */
function failing(call, how, ...more) {
  return traced(call, "/dev/null", "-e", `inject=${call}:${how}`, ...more);
}

/** The messages of all notices, with paths from the root on. */
async function noticesOf(server) {
  const notices = column(await server.list("runs"), "notices").flat();
  return notices.map(({ message }) => message.replace(`${server.root}/`, ""));
}

async function assertShows(server, values, notices = []) {
  await eventually(async () => [await server.values(), await noticesOf(server)], [values, notices]);
}

test("what has an event file's name but is no file is reported, by check too", async (t) => {
  const root = writeLogs(tempFolder(t), { a: point(1) });
  execFileSync("mkfifo", [join(root, "a/tfevents.pipe")]);
  fs.symlinkSync("/dev/zero", join(root, "a/tfevents.zero"));
  fs.symlinkSync("tfevents.loop", join(root, "a/tfevents.loop"));
  fs.symlinkSync("nowhere", join(root, "a/tfevents.dangling"));
  const server = { ...(await serve(t, [root])), root };

  await assertShows(server, { a: [1] }, [
    "a/tfevents.dangling is a link that leads nowhere",
    "a/tfevents.loop is a link that leads in a circle",
    "a/tfevents.pipe is a pipe, not a regular file",
    "a/tfevents.zero is a device, not a regular file",
  ]);
  const { state, notices } = await server.one("runs");
  assert.equal(state, "warning");
  assertHas(notices[2], { kind: "unreadable", file: join(root, "a/tfevents.pipe"), offset: 0 });

  const checked = await run(["check", root, "--strict"]);
  assert.equal(checked.status, 1);
  assert.match(checked.stdout, /tfevents\.dangling is a link that leads nowhere/);
});

test("a pipe that is given as the log is refused, not waited on", async (t) => {
  const pipe = join(tempFolder(t), "pipe");
  execFileSync("mkfifo", [pipe]);
  const { status, stdout } = await run(["check", pipe]);

  assert.equal(status, 2);
  assert.match(stdout, /is a pipe/);
});

for (const [mode, options] of MODES) {
  test(`a log that becomes a pipe and then a log again is followed (${mode})`, async (t) => {
    const server = await serveLogs(t, { tfevents: point(1) }, options);
    const [path, spare] = ["tfevents", "spare"].map((name) => join(server.root, name));

    execFileSync("mkfifo", [spare]);
    fs.renameSync(spare, path);
    await assertShows(server, { ".": [] }, ["tfevents is a pipe, not a regular file"]);
    fs.writeFileSync(spare, point(2));
    fs.renameSync(spare, path);
    await assertShows(server, { ".": [2] });
  });

  test(`permissions may come and go, on files and folders (${mode})`, async (t) => {
    const logs = { "a/tfevents": point(1), "a/b/tfevents": point(2), "c/tfevents": point(3) };
    const server = await serveLogs(t, logs, options, BOUND_BY_PERMISSIONS);
    const unsearched = (name) => `${name} cannot be searched for logs: Permission denied`;
    const unread = "a/tfevents, offset 0: cannot be read: Permission denied";
    const cases = [
      ["a/tfevents", 0, { a: [], "a/b": [2], c: [3] }, [unread]],
      ["a", 0, { a: [], c: [3] }, [unsearched("a")]],
      ["a", 0o100, { a: [], c: [3] }, [unsearched("a")]],
      // POSIX's listing of a folder does not tell which names are folders.
      [
        "a",
        0o400,
        ...(ONLY_POSIX
          ? [{ a: [], c: [3] }, [unread]]
          : [{ a: [], "a/b": [], c: [3] }, [unread, unsearched("a/b")]]),
      ],
      [".", 0, { ".": [] }, [unsearched(server.root)]],
    ];

    for (const [name, permissions, values, notices] of cases) {
      fs.chmodSync(join(server.root, name), permissions);
      try {
        await assertShows(server, values, notices);
        await assertLikeFresh(t, server);
      } finally {
        fs.chmodSync(join(server.root, name), 0o700);
      }
      await assertShows(server, { a: [1], "a/b": [2], c: [3] });
    }
  });

  test(`a root that is moved away and back is read again (${mode})`, async (t) => {
    const parent = writeLogs(tempFolder(t), { "logs/a": point(1) });
    const [root, away] = ["logs", "away"].map((name) => join(parent, name));
    const server = await serve(t, [root, ...options]);

    fs.renameSync(root, away);
    await eventually(server.values, {});
    writeLogs(away, { a: point(2) });
    fs.renameSync(away, root);
    await eventually(server.values, { a: [1, 2] });
    writeLogs(root, { a: point(3) });
    await eventually(server.values, { a: [1, 2, 3] });
  });
}

test("a folder forbidden from the start loads once it may, and lost+found is no run", async (t) => {
  const root = writeLogs(tempFolder(t), { a: point(1) });
  fs.mkdirSync(join(root, "lost+found"), 0);
  fs.chmodSync(join(root, "a"), 0);
  const server = await serve(t, [root, ...NO_POLL], BOUND_BY_PERMISSIONS);
  const { name, state } = await server.one("health");

  fs.chmodSync(join(root, "a"), 0o700);
  await eventually(server.values, { a: [1] });
  fs.rmdirSync(join(root, "lost+found"));
  assert.deepEqual([name, state], ["a", "warning"]);
});

test("a forbidden file counts no bytes, even if it held no whole record", async (t) => {
  const logs = { tfevents: point(1).subarray(0, 20) };
  const server = await serveLogs(t, logs, NO_POLL, BOUND_BY_PERMISSIONS);

  fs.chmodSync(join(server.root, "tfevents"), 0);
  await assertLikeFresh(t, server);
});

const skip = ON_LINUX.skip || (process.getuid() !== 0 && "only root can add to such a folder");

test(
  "a newcomer in a folder that may be listed but not entered is reported",
  { skip },
  async (t) => {
    const server = await serveLogs(t, { "a/tfevents": [] }, NO_POLL, BOUND_BY_PERMISSIONS);

    fs.chmodSync(join(server.root, "a"), 0o400);
    await eventually(async () => (await server.one("runs")).state, "warning");
    server.write({ "a/b": point(1) });
    await eventually(server.values, { a: [], "a/b": [] });
  },
);

test("a folder that fails to list keeps its points, and says so", async (t) => {
  const root = writeLogs(tempFolder(t), { "a/tfevents": point(1) });

  // The first listing takes two calls.
  const how = failing("getdents64", "error=EIO:when=3+", "-P", join(root, "a"));
  const server = { ...(await serve(t, [root, ...ONLY_POLL], how)), root };

  writeLogs(root, { "a/tfevents": point(2), "a/tfevents.unseen": point(9) });
  const [notice] = await until(async () => {
    const notices = await noticesOf(server);
    return notices.length && notices;
  });

  // glibc and musl word the error differently.
  assert.match(notice, /^a cannot be searched for logs: (Input\/output|I\/O) error$/);
  await assertShows(server, { a: [1, 2] }, [notice]);
});

test("a folder past the depth limit is refused, and the rest is read", async (t) => {
  const deepest = Array(MAX_DEPTH).fill("d").join("/");
  const logs = { [deepest]: point(1), [`${deepest}/e`]: point(2), [`${deepest}/e/f`]: point(3) };
  const server = await serveLogs(t, logs, NO_POLL);

  await assertShows(server, { [deepest]: [1], [`${deepest}/e`]: [] }, [
    `${deepest}/e is not searched for logs: it is over ${MAX_DEPTH} folders deep`,
  ]);
  fs.renameSync(join(server.root, deepest, "e"), join(server.root, "e"));
  await assertShows(server, { [deepest]: [1], e: [2], "e/f": [3] });
});

test("a folder whose path is too long for the kernel is reported", async (t) => {
  const long = Array(12).fill("n".repeat(200)).join("/");
  const root = writeLogs(tempFolder(t), { [`a/${long}`]: point(1), [`b/${long}`]: point(2) });
  const [near, far] = [join(root, "b"), join(root, "a", long, "b")];

  fs.renameSync(near, far);
  const { stdout } = await run(["check", root, "--json"]);
  fs.renameSync(far, near);

  const { runs } = JSON.parse(stdout);
  assert.deepEqual(column(runs, "state"), ["ok", "warning"]);
  assert.match(runs[1].findings[0].message, /cannot be searched for logs: File ?name too long/);
});

/** Serves `count` runs, writes to each and to a new one, and waits to see it all. */
async function followMany(t, count, options, how) {
  const each = (size, value) =>
    Object.fromEntries(range(size).map((index) => [`run${index}`, value]));
  const server = await serveLogs(t, each(count, point(1)), options, how);

  await assertShows(server, each(count, [1]));
  server.write({ ...each(count, point(2)), "new/run": point(3) });
  await assertShows(server, { ...each(count, [1, 2]), "new/run": [3] });
  return server;
}

test("there may be more runs than file descriptors", async (t) => {
  await followMany(t, 300, NO_POLL, { wrapper: ["prlimit", "--nofile=48"] });
});

test("there may be more runs than inotify watches, which is said once", ON_LINUX, async (t) => {
  const how = failing("inotify_add_watch", "error=ENOSPC:when=4+");
  const server = await followMany(t, 10, ["--poll", "50ms"], how);

  await until(() => /max_user_watches/.test(server.log()));
  assert.equal(server.log().match(/out of inotify watches/g).length, 1);
});

test("where inotify is refused altogether, the poll does its work", ON_LINUX, async (t) => {
  const server = await followMany(
    t,
    3,
    ["--poll", "50ms"],
    failing("inotify_init1", "error=EMFILE"),
  );

  await until(() => /inotify is not available/.test(server.log()));
});

test("events that overflow inotify's queue lose no write", ON_LINUX, async (t) => {
  const server = await serveLogs(t, { a: point(1) }, NO_POLL);
  const queueLength = Number(fs.readFileSync("/proc/sys/fs/inotify/max_queued_events", "utf8"));
  const others = ["x", "y"].map((name) => fs.openSync(join(server.root, name), "w"));

  // The kernel joins an event to an equal one just before it, so two files take turns.
  process.kill(server.pid, "SIGSTOP");
  for (const index of range(Math.min(queueLength, 100_000) + 100)) {
    fs.writeSync(others[index % 2], ".");
  }
  server.write({ a: point(2), b: point(3) });
  process.kill(server.pid, "SIGCONT");

  others.forEach((fd) => fs.closeSync(fd));
  await assertShows(server, { a: [1, 2], b: [3] });
});

test("a signal ends a walk that has far to go", async (t) => {
  const root = tempFolder(t);
  range(300).forEach((index) => fs.mkdirSync(join(root, `${index}`)));
  const server = await startServer(t, [root], failing("getdents64", "delay_enter=100ms"));

  assertHas(await server.json("api/status"), { loading: true });
  assert.equal(await server.stop(), 0);
});

test("checkpoint files are listed once, and never looked at", ON_LINUX, async (t) => {
  const root = writeLogs(tempFolder(t), { a: point(1) });
  const trace = join(tempFolder(t), "trace");
  range(1000).forEach((index) => fs.writeFileSync(join(root, `a/shard-${index}`), ""));
  const server = await serve(t, [root, ...NO_POLL], traced("%file", trace));
  writeLogs(root, { "a/tfevents.2": point(2), "a/eval": point(3) });
  await eventually(server.values, { a: [1, 2], "a/eval": [3] });

  const calls = fs.readFileSync(trace, "utf8");
  assert.equal(calls.match(/open.*\/a", .*O_DIRECTORY/g).length, 1);
  assert.ok(!calls.includes("shard"));
});

test("a watch ends with what it was for", ON_LINUX, async (t) => {
  const server = await serveLogs(t, {}, NO_POLL);
  const outside = writeLogs(tempFolder(t), { "x/tfevents": point(1), y: point(2) });
  const info = `/proc/${server.pid}/fdinfo`;
  const watches = () =>
    fs
      .readdirSync(info)
      .flatMap((fd) => fs.readFileSync(join(info, fd), "utf8").match(/^inotify /gm) ?? []).length;

  fs.symlinkSync(join(outside, "x/tfevents"), join(server.root, "tfevents"));
  fs.symlinkSync(join(outside, "y"), join(server.root, "y"));
  await eventually(watches, 3);
  ["tfevents", "y"].forEach((name) => fs.unlinkSync(join(server.root, name)));
  await eventually(watches, 1);
});
