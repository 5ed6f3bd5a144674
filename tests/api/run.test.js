// `tailboard run`: the job notices nothing, and its outcome is recorded.

import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  readFileSync,
  readdirSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas } from "../support/checks.js";
import { run, shellQuote, start, startOnTerminal } from "../support/command.js";
import { writeLogs } from "../support/logs.js";
import { UNLESS_EMULATED, binary, tempFolder, until } from "../support/server.js";
import { curve, justNow } from "../support/values.js";

const CONSOLE = "tailboard-console.log";

/**
 * It ends by itself in time, so that a test that fails leaves nothing behind. The shell does the
 * counting, since a signal to the group would kill `seq` and so end the loop.
 */
const IDLE = "i=0; while [ $((i += 1)) -le 1200 ]; do sleep 0.05; done";
const WAIT = `echo ready; ${IDLE}`;

const words = (folder, script, options = []) => [
  "run",
  folder,
  ...options,
  "--",
  "sh",
  "-c",
  script,
];

async function outcomes(folder) {
  const { runs } = JSON.parse((await run(["get", folder, "/api/runs"])).stdout);
  return Object.fromEntries(runs.map(({ name, outcome }) => [name, outcome]));
}

/** Runs a script to its end. Resolves as `run` does, with the folder and its run's outcome. */
async function finish(t, script, options, how) {
  const folder = tempFolder(t);
  const ended = await run(words(folder, script, options), how);
  return { ...ended, folder, outcome: (await outcomes(folder))["."] };
}

/** Starts a script, and waits until it prints "ready". */
async function begin(t, script, options, folder = tempFolder(t)) {
  const job = start(t, words(folder, script, options));
  await until(() => job.output.stdout.includes("ready"));
  return { ...job, folder };
}

function childrenOf(pid) {
  const ids = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").trim().split(" ");
  return ids.map(Number);
}

const isAlive = (pid) => existsSync(`/proc/${pid}/fd/1`);

const TRACEBACK = `printf 'Traceback (most recent call last):\\n  File "t.py", line 1, in <module>\\n%s\\n'`;

for (const [behaviour, script, status, expected] of [
  [
    "a job that exits with 0 has finished",
    "true",
    0,
    { kind: "finished", exit_code: 0, signal: null },
  ],
  ["another status is passed on", "exit 3", 3, { kind: "failed", exit_code: 3, message: null }],
  [
    "an exception is the message",
    `${TRACEBACK} 'ValueError: bad' >&2; exit 1`,
    1,
    { kind: "failed", message: "ValueError: bad" },
  ],
  [
    "a traceback is no failure if the job ends well",
    `${TRACEBACK} 'ValueError: bad'`,
    0,
    { kind: "finished", message: null },
  ],
  [
    "SIGKILL alone is not out of memory",
    "kill -9 $$",
    137,
    { kind: "killed", exit_code: null, signal: 9, message: "killed by SIGKILL" },
  ],
  [
    "a shell's child may be what was killed",
    "exit 139",
    139,
    { kind: "killed", exit_code: 139, signal: 11 },
  ],
  ["a status that is no signal's is a failure", "exit 150", 150, { kind: "failed", signal: null }],
  ["SIGINT interrupts", "kill -INT $$", 130, { kind: "interrupted", signal: 2 }],
]) {
  test(behaviour, async (t) => {
    const ended = await finish(t, script);

    assert.equal(ended.status, status);
    assertHas(ended.outcome, expected);
    assert.match(ended.stderr, new RegExp(`${expected.kind} \\d+ s ago`));
  });
}

test("SIGTERM at Slurm's end time is its time limit", async (t) => {
  const at = (seconds) => ({
    env: { SLURM_JOB_END_TIME: `${Math.round(Date.now() / 1000 + seconds)}` },
  });

  assert.match((await finish(t, "kill $$", [], at(0))).outcome.message, /time limit/);
  assert.equal((await finish(t, "kill $$", [], at(3600))).outcome.message, "killed by SIGTERM");
});

test("a command that is not there gives 127, and one that cannot run 126", async (t) => {
  const folder = tempFolder(t);
  const missing = await run(["run", folder, "--", "no-such-command"]);

  assert.equal(missing.status, 127);
  assert.match(missing.stderr, /cannot run no-such-command: there is no such command/);
  assert.equal((await run(["run", folder, "--", folder])).status, 126);
});

test("it needs one folder and a command, and options after -- are the job's", async (t) => {
  const folder = tempFolder(t);

  for (const args of [
    ["--", "true"],
    [folder, "--"],
    [folder, folder, "--", "true"],
  ]) {
    const { status, stderr } = await run(["run", ...args]);
    assert.equal(status, 2);
    assert.match(stderr, /run needs the one folder/);
  }
  assert.equal((await run(["run", folder, "--", "echo", "--help", "--"])).stdout, "--help --\n");
});

test("with no --, run is a folder", async (t) => {
  const cwd = writeLogs(tempFolder(t), { run: curve("loss", [1]) });
  const server = start(t, ["run", "--port", "0"], { cwd });

  const [, url] = await until(() => /serving (\S+)/.exec(server.output.stdout));
  assert.equal((await (await fetch(`${url}api/runs`)).json()).runs.length, 1);
});

test("input, output and errors pass unchanged, and stay apart", async (t) => {
  const bytes = Buffer.from(Array.from({ length: 300_000 }, (_, index) => (index * 7) % 256));
  const job = start(t, words(tempFolder(t), "cat; echo oops >&2"), { encoding: "latin1" });

  job.child.stdin.end(bytes);
  const { stdout, stderr } = await job.ended;
  assert.ok(Buffer.from(stdout, "latin1").equals(bytes));
  assert.match(stderr, /^oops\n/);
});

const inShell = (line) => spawnSync("sh", ["-c", line], { encoding: "utf8" });
const quoted = (...args) => [binary, ...words(...args)].map(shellQuote).join(" ");

test("output and errors that lead to one place keep their order", (t) => {
  const script = "for i in 1 2 3 4 5; do echo o$i; echo e$i >&2; done";
  const { stdout } = inShell(`${quoted(tempFolder(t), script)} 2>&1`);

  assert.ok(stdout.startsWith(inShell(`(${script}) 2>&1`).stdout));
});

test("a job whose reader has gone gets SIGPIPE", async (t) => {
  const folder = tempFolder(t);

  assert.equal(inShell(`${quoted(folder, "exec yes")} | head -n 1`).stdout, "y\n");
  assertHas((await outcomes(folder))["."], { kind: "killed", signal: 13 });
});

test("the job has the signals and descriptors that it would have had", UNLESS_EMULATED, (t) => {
  const script = "ls /proc/self/fd; exec grep -E '^Sig(Blk|Ign)' /proc/self/status";
  const before = "trap '' HUP; exec 7</dev/null;";

  assert.equal(
    inShell(`${before} ${quoted(tempFolder(t), script)}`).stdout,
    inShell(`${before} ${script}`).stdout,
  );
});

test("a signal reaches the job once, sent to tailboard or to the group", async (t) => {
  const script = `trap 'echo one' USR1; trap 'echo two' USR2; trap 'exit 5' TERM; ${WAIT}`;
  const child = spawn(binary, words(tempFolder(t), script), { detached: true });
  let printed = "";

  t.after(() => child.kill());
  child.stdout.on("data", (text) => (printed += text));
  child.stderr.resume();
  await until(() => printed.includes("ready"));
  process.kill(-child.pid, "SIGUSR1");
  await until(() => printed.includes("one"));
  child.kill("SIGUSR2");
  await until(() => printed.includes("two"));
  child.kill("SIGTERM");

  assert.deepEqual(await once(child, "close"), [5, null]);
  assert.equal(printed, "ready\none\ntwo\n");
});

test("a relay that answers late costs the job no signal", async (t) => {
  const job = await begin(t, `trap 'echo one' USR1; trap 'echo two' USR2; ${WAIT}`);
  const [relay] = childrenOf(job.child.pid);
  const isPending = (pid) => !/ShdPnd:\s0+\n/.test(readFileSync(`/proc/${pid}/status`, "utf8"));

  // Its answer that it has had the first signal comes only after the question about the second.
  process.kill(relay, "SIGSTOP");
  try {
    await until(() => /State:\sT/.test(readFileSync(`/proc/${relay}/status`, "utf8")));
    process.kill(relay, "SIGUSR1");
    for (const signal of ["SIGUSR1", "SIGUSR2"]) {
      job.child.kill(signal);
      await until(() => !isPending(job.child.pid));
    }
  } finally {
    process.kill(relay, "SIGCONT");
  }
  await until(() => job.output.stdout.includes("two"));
});

test("on a terminal the job has one of that size, reads the keys, and gets Ctrl-C", async (t) => {
  const folder = tempFolder(t);
  const script = `[ -t 0 ] && [ -t 1 ] && [ -t 2 ] && stty size <&1; read word; printf 'a\\r%s\\n' $word; ${WAIT}`;
  const job = startOnTerminal(t, words(folder, script), { columns: 91, rows: 17 });

  await until(() => job.output.stdout.includes("17 91"));
  job.child.stdin.write("typed\n");
  await until(() => job.output.stdout.includes("ready"));
  job.child.stdin.write("\x03");

  const { status, stdout } = await job.ended;
  assert.equal(status, 130);
  assert.ok(stdout.startsWith("17 91\na\rtyped\nready\n"), stdout);
  assert.equal((await outcomes(folder))["."].kind, "interrupted");
});

test("it ends with the job, though something that the job left behind has the output", async (t) => {
  const folder = tempFolder(t);
  const go = join(folder, "go");
  const job = start(
    t,
    words(folder, `(until [ -e ${go} ]; do sleep 0.05; done; echo late) & exit 4`),
  );

  assert.deepEqual(await once(job.child, "exit"), [4, null]);
  writeFileSync(go, "");
  assert.equal((await job.ended).stdout, "late\n");
});

for (const [victim, status] of [
  ["the observer", 6],
  ["tailboard itself", null],
]) {
  test(`the job and its output go on if ${victim} is killed`, async (t) => {
    const job = await begin(t, "echo ready; read word; echo $word; exit 6");
    const observer = await until(() => childrenOf(job.child.pid)[1]);
    const input = job.child.stdin;

    // Node closes a child's input when the child ends, and here the job outlives it.
    job.child.stdin = null;
    process.kill(status ? observer : job.child.pid, "SIGKILL");
    await until(() => !isAlive(observer));
    input.end("on\n");

    assertHas(await job.ended, { status, stdout: "ready\non\n" });
    assert.ok(Object.values(await outcomes(job.folder)).every((outcome) => outcome === null));
  });
}

test("a folder that cannot be written costs a message, and nothing else", async (t) => {
  const file = join(tempFolder(t), "file");
  writeFileSync(file, "");

  const { status, stdout, stderr } = await run(words(join(file, "logs"), "echo fine; exit 7"));
  assert.deepEqual([status, stdout], [7, "fine\n"]);
  assert.match(stderr, /Not a directory/);
});

test("a disk that fills costs only the copy", (t) => {
  const { stdout, stderr } = inShell(
    `ulimit -f 8; ${quoted(tempFolder(t), "seq 100000; echo end")} | tail -n 2`,
  );

  assert.equal(stdout, "100000\nend\n");
  assert.equal(stderr.match(/cannot keep the job's output/g).length, 1);
});

test("the console is private, takes each attempt, and can be declined", async (t) => {
  const { folder } = await finish(t, "printf one");
  await run(words(folder, "echo two >&2"));
  await run(words(folder, "echo three", ["--no-console"]));

  assert.equal(readFileSync(join(folder, CONSOLE), "utf8"), "one\ntwo\n");
  assert.equal(statSync(join(folder, CONSOLE)).mode & 0o777, 0o600);
  assert.ok(!readdirSync((await finish(t, "echo x", ["--no-console"])).folder).includes(CONSOLE));
});

test("a console is never written through a link", async (t) => {
  const [folder, other] = [tempFolder(t), join(tempFolder(t), "precious")];
  writeFileSync(other, "kept");
  symlinkSync(other, join(folder, CONSOLE));

  await run(words(folder, "echo x"));
  assert.equal(readFileSync(other, "utf8"), "kept");
});

test("a long console keeps its end, in whole lines", (t) => {
  const folder = tempFolder(t);
  inShell(`${quoted(folder, `yes ${"x".repeat(999)} | head -n 20000; echo end`)} >/dev/null`);

  const kept = readFileSync(join(folder, CONSOLE), "utf8");
  assert.ok(kept.length > 8e6 && kept.length <= 16 << 20, `${kept.length} bytes`);
  assert.deepEqual([kept.indexOf("\n"), kept.slice(-5)], [999, "\nend\n"]);
});

test("printed metrics are the log of a job that writes none", async (t) => {
  const { folder, stderr } = await finish(t, "echo step 1 loss 2; echo step 2 loss nan");

  assert.match(stderr, /diverged.*\n +step 2 +nonfinite in loss/);
  assert.equal((await run(["check", folder])).status, 1);
  assert.doesNotMatch((await run(["status", folder])).stdout, /system/);
});

test("--stop-on ends every process of the job, and those that ignore SIGTERM later", async (t) => {
  const script = `(setsid sh -c 'trap "" TERM; echo $$ ready; exec sleep 60' &); trap 'echo asked' TERM; ${IDLE}`;
  const job = await begin(t, script, ["--stop-on", "diverged", "--grace", "0.3s"]);
  const orphan = parseInt(job.output.stdout);

  writeLogs(job.folder, { train: justNow("loss", [2, 1, NaN, NaN, NaN]) });
  const { status, stdout, stderr } = await job.ended;
  assert.equal(status, 1);
  assert.match(stdout, /asked/);
  assert.match(stderr, /stopping the job: train diverged at step 2/);
  assert.ok(!isAlive(orphan));
  assertHas((await outcomes(job.folder)).train, { kind: "stopped", signal: 9 });
});

test("--stop-on minds only its kinds, and only what this attempt logged", async (t) => {
  const folder = writeLogs(tempFolder(t), { old: justNow("loss", [2, NaN, NaN, NaN]) });
  const stopping = await begin(
    t,
    "echo ready; read word",
    ["--stop-on", "diverged", "--alert-on", "zero_loss"],
    folder,
  );
  const lenient = await begin(t, "echo ready; read word", ["--stop-on", "overfit"]);

  writeLogs(folder, { fresh: justNow("loss", [2, 2, 2, 0, 0, 0]) });
  writeLogs(lenient.folder, { fresh: justNow("loss", [2, NaN, NaN, NaN]) });
  for (const job of [stopping, lenient]) {
    await until(() => job.output.stderr.includes("alert: fresh"));
    job.child.stdin.end("\n");
    assert.equal((await job.ended).status, 0);
  }
  assert.doesNotMatch(stopping.output.stderr, /old/);
});

test("a crash reaches the hook before tailboard exits, and an end only if asked for", async (t) => {
  const heard = join(tempFolder(t), "alerts");
  const hook = ["--on-alert", `cat >>${shellQuote(heard)}`];

  await finish(t, "true", hook);
  await finish(t, "exit 3", hook);
  await finish(t, "true", [...hook, "--alert-on", "finished"]);
  const alerts = readFileSync(heard, "utf8").trim().split("\n");
  assert.deepEqual(
    alerts.map((line) => JSON.parse(line).kind),
    ["crashed", "finished"],
  );
});

for (const [where, script] of Object.entries({
  "its console": "for i in 1 2 3 4; do echo step $i loss nan; done",
  "a table": `printf 'step,loss\\n1,2\\n2,nan\\n3,nan\\n4,nan\\n' >"$0/log.csv"`,
})) {
  test(`--stop-on sees NaNs that a job writes to ${where} at once`, async (t) => {
    const folder = tempFolder(t);
    const args = [...words(folder, `${script}; ${WAIT}`, ["--stop-on", "diverged"]), folder];

    assert.equal((await run(args)).status, 1);
  });
}

test("a job that clears its folder still has its outcome and its console", async (t) => {
  const folder = tempFolder(t);
  await run([
    ...words(folder, 'echo one; sleep 0.1; rm -r "$0"; mkdir "$0"; echo two; exit 3'),
    folder,
  ]);

  assert.equal((await outcomes(folder))["."].exit_code, 3);
  assert.equal(readFileSync(join(folder, CONSOLE), "utf8"), "one\ntwo\n");
});

test("an exception after a Ctrl-C that was dealt with is a failure", async (t) => {
  const job = await begin(
    t,
    `trap "${TRACEBACK.replaceAll('"', '\\"')} 'ValueError: bad'; exit 1" INT; ${WAIT}`,
  );

  job.child.kill("SIGINT");
  await job.ended;
  assertHas((await outcomes(job.folder))["."], { kind: "failed", message: "ValueError: bad" });
});

test("the output ends with the job, though what it left behind has standard error", async (t) => {
  const folder = tempFolder(t);
  const job = start(
    t,
    words(
      folder,
      `(for i in $(seq 1200); do [ -e ${folder}/go ] || sleep 0.05; done) >/dev/null & echo hi`,
    ),
  );

  await once(job.child.stdout, "end");
  assert.ok(!job.child.stderr.readableEnded);
  writeFileSync(join(folder, "go"), "");
  assert.equal((await job.ended).stdout, "hi\n");
});

test("output that cannot be written is told of once", (t) => {
  const { stderr } = inShell(`${quoted(tempFolder(t), "echo a; echo b")} >/dev/full`);

  assert.equal(stderr.match(/cannot write the job's output/g).length, 1);
});
