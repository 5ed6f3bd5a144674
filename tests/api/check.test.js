// `tailboard check`: the story that it tells, and its exit status. --follow has a file of its own.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas, range } from "../support/checks.js";
import { assertFits, linesOf, logFolder, onTerminal, run } from "../support/command.js";
import { scalar } from "../support/events.js";
import { serve } from "../support/logs.js";
import { fixture, tempFolder } from "../support/server.js";
import { atStep, curve, floats, justNow } from "../support/values.js";

const GARBAGE = Buffer.alloc(100, "not an event file");

const FALLING = range(40).map((step) => 1 / (step + 1));
const BEST_AT_10 = range(40).map((step) => 1 + Math.abs(step - 10) / 10);
const OVERFIT = [curve("loss", FALLING), curve("val_loss", BEST_AT_10)];

const ago = (seconds) => Date.now() / 1000 - seconds;
const statusOf = async (...args) => (await run(["check", ...args])).status;

/** The fixtures' age is not what is under test, so they count as quiet on any day. */
async function checkFixture(name, ...options) {
  const result = await run(["check", name, "--quiet-after", "1", ...options], { cwd: fixture() });
  return { ...result, lines: linesOf(result.stdout.replace(/\d+ (s|min|h|days|years)\b/g, "AGE")) };
}

/** The lines of the report, with each piece of advice as "ADVICE". */
async function story(t, logs, ...options) {
  const { stdout } = await run(["check", logFolder(t, logs), ...options]);
  return linesOf(stdout.replace(/^ +You could .*/gm, "ADVICE"));
}

test("the story gives the evidence, what broke first, when the loss did, and advice", async () => {
  assertHas(await checkFixture("torch-diverges"), {
    status: 1,
    lines: [
      "torch-diverges: diverged, quiet for AGE, last step 75",
      "  step 49  the gradient norm rose to 1.32 (usually 0.104), 15 steps before the trouble at step 64 [grad_norm/fc1]",
      "  step 55  the loss blew up, from 0.3673 to 4275 [loss/train]",
      "  step 64  the learning rate was at its highest yet, 8.92 [lr]",
      "  step 64  nonfinite in grad_norm/head: +Inf (was 189.7); non-finite for good from step 68  <- first",
      "  step 64  nonfinite in grads/head: 2 of 48 values non-finite",
      "  step 68  nonfinite in loss/train: NaN (was 5320); also grad_norm/fc1 and grad_norm/fc2",
      "           You could try a lower peak for the learning rate.",
      "  not shown: exploding in 1 tag; check --json lists all",
    ],
  });
});

test("a finite blow-up is told after its cause", async (t) => {
  const losses = curve("loss", [...FALLING, ...Array(40).fill(50)]);
  const rates = curve(
    "lr",
    range(80).map((step) => (step < 40 ? 0.01 : 1)),
  );
  const lines = await story(t, { a: [rates, losses] });

  assert.match(lines[0], /^a: diverged, .*, last step 79$/);
  assert.equal(lines[1], "  step 40  the learning rate jumped from 0.01 to 1 [lr]");
  assert.match(lines[2], /^ {2}step 40 {2}blowup: loss rose from .* to 50\b/);
  assert.deepEqual(lines.slice(3), ["ADVICE"]);
});

test("a note is told with its kind, ahead of a warning, and fails nothing", async (t) => {
  const noted = await story(t, { a: OVERFIT });
  const warned = await story(t, { a: [curve("auc", [NaN]), ...OVERFIT] });

  assert.match(noted[0], /^a: 1 note, quiet for /);
  assert.match(noted[1], /^ {2}step 10 {2}overfit: val_loss was best at step 10,/);
  assert.match(noted[2], /^ {2}step 10 {2}the training loss .* \[loss\]$/);
  assert.deepEqual(noted.slice(3), ["ADVICE"]);
  assert.deepEqual(warned.slice(1), [
    ...noted.slice(1),
    "  step  0  nonfinite in auc: NaN; never finite",
  ]);
  assert.equal(await statusOf(logFolder(t, { a: OVERFIT }), "--strict"), 0);
});

test("a note that explains another is told once, with one piece of advice", async (t) => {
  const zeros = curve("activations/fc1", Array(100).fill([0, 0, 0]), { as: floats });
  const lines = await story(t, { a: [zeros, curve("loss", Array(400).fill(2.3))] });

  assert.deepEqual(
    lines.slice(1).map((line) => line.replace(/^ +step +\d+ +(\S+ \S+).*/, "$1")),
    ["dead: activations/fc1", "not_learning: loss", "ADVICE"],
  );
});

test("the runs of a trial share one story, and count once", async (t) => {
  const lines = await story(t, {
    "a/train": curve("loss", [2, 1, NaN, NaN, NaN]),
    "a/validation": curve("loss", [2, 1, NaN, NaN, NaN, NaN]),
    b: curve("loss", [1]),
  });

  assert.deepEqual(
    lines.map((line) => line.replace(/\d+ years/, "AGE")),
    [
      "a: diverged, quiet for AGE, last step 4",
      "  step 2  nonfinite in loss (train): NaN (was 1); also loss (validation)",
      "ADVICE",
      "",
      "b: no fault found, quiet for AGE, at step 0",
      "",
      "2 trials: 1 diverged; 0 active, 2 quiet",
    ],
  );
});

test("only an active run has time left, and a total that it has passed is not told", async (t) => {
  const live = { a: curve("x", range(11), { time: ago(20) }) };
  const headline = async (logs, total) => (await story(t, logs, "--total-steps", total))[0];

  assert.equal(
    await headline(live, "340"),
    "a: no fault found, active, at step 10 of 340, about 5 min left",
  );
  assert.equal(await headline(live, "5"), "a: no fault found, active, at step 10");
  assert.match(await headline({ a: curve("x", range(11)) }, "340"), /, at step 10 of 340$/);
});

test("the story starts at an overflow that seemed to pass", async () => {
  const { lines } = await checkFixture("torch-diverges-blip");

  assert.match(
    lines.join("\n"),
    /^ {2}step {2}97 {2}nonfinite in grad_norm\/head: .* 104 {2}<- first$/m,
  );
});

test("the story names the loss where TensorFlow 1 blamed the biases", async () => {
  const { status, lines } = await checkFixture("tf1-retrain-nan");

  assert.equal(status, 1);
  assert.equal(lines[0], "tf1-retrain-nan: diverged, quiet for AGE, last step 39");
  assert.equal(lines.at(-2), "  step 39  nonfinite in cross_entropy (train): NaN (was 17.26)");
});

test("a run that died with no NaN on disk is not called healthy, and --max-age fails it", async () => {
  const { status, stdout, lines } = await checkFixture("tf1-retrain-silent");

  assert.equal(status, 0);
  assert.match(lines[0], /^\S+: no fault found, quiet since 2026-12-25 04:15 .* step 30$/);
  assert.doesNotMatch(stdout, /healthy|\bok\b|fine|crashed|done|finished/i);
  assert.equal(await statusOf(fixture("tf1-retrain-silent"), "--max-age", "1m"), 1);
});

test("mixed-precision overflows are a warning, which fails only --strict", async () => {
  assertHas(await checkFixture("torch-amp-like"), {
    status: 0,
    lines: [
      "torch-amp-like: warning, quiet for AGE, last step 299",
      "  step 120  nonfinite in grad_norm: +Inf (was 0.4893); recovered (6 bad of 300 points)",
    ],
  });
  assert.equal(await statusOf(fixture("torch-amp-like"), "--strict"), 1);
});

test("a metric that was never finite is a warning", async (t) => {
  const { status, stdout } = await run(["check", logFolder(t, { a: curve("auc", [NaN, NaN]) })]);

  assert.equal(status, 0);
  assert.match(
    stdout,
    /^a: warning, .*\n {2}step 0 {2}nonfinite in auc: NaN; never finite\n {2}no training loss .*\n$/,
  );
});

test("sound logs from real writers pass even --strict", async () => {
  const sound = ["keras-healthy", "keras-profile", "tensorboardx", "tf1-restart", "tf2-hparams"];
  sound.push("torch-healthy", "torch-resume", "torch-resume-purge", "torch-sweep", "two-writers");

  assert.equal(await statusOf(...sound.map((name) => fixture(name)), "--strict"), 0);
});

test("500 tags that go NaN at once are one line, which names the loss", async (t) => {
  const tags = [...range(499).map((index) => `w/${index}`), "loss"];
  const records = [2, NaN].map((value, step) =>
    atStep(step, ...tags.map((tag) => scalar(tag, value))),
  );

  assert.deepEqual((await story(t, { a: records })).slice(1), [
    "  step 1  nonfinite in w/0: NaN (was 2); also loss, w/1, w/2 and 496 more",
    "ADVICE",
  ]);
});

test("of 500 tags that go NaN one by one, the first and the loss are told", async (t) => {
  const tags = [...range(499).map((index) => `w/${index}`), "loss"];
  const lines = await story(t, { a: tags.map((tag, step) => curve(tag, [2, NaN], { step })) });

  assert.deepEqual(lines.slice(1), [
    "  step   1  nonfinite in w/0: NaN (was 2)  <- first",
    "  step 500  nonfinite in loss: NaN (was 2)",
    "ADVICE",
    "  not shown: nonfinite in 498 tags; check --json lists all",
  ]);
});

test("earlier blips do not crowd out what went bad with the first error", async (t) => {
  const blips = range(20).map((step) => curve(`blip${step}`, [Infinity, 1], { step }));
  const trouble = [
    curve("loss", [2, NaN], { step: 50 }),
    curve("grad", [3, Infinity, 3], { step: 50 }),
  ];
  const lines = await story(t, { a: [...blips, ...trouble] });

  assert.deepEqual(lines.slice(1), [
    "  step 51  nonfinite in loss: NaN (was 2)  <- first",
    "  step 51  nonfinite in grad: +Inf (was 3)",
    "ADVICE",
    "  not shown: nonfinite in 20 tags; check --json lists all",
  ]);
});

test("among thousands of runs the diverged come first, and the rest are counted", async (t) => {
  const losses = (index) => (index % 100 === 99 ? [1, NaN] : index % 10 ? [1, 1] : [NaN, 1]);
  const root = logFolder(
    t,
    Object.fromEntries(range(2000).map((index) => [`r${index}`, curve("loss", losses(index))])),
  );
  const lines = linesOf((await run(["check", root])).stdout);

  assert.match(lines[0], /^r99: diverged/);
  assert.match(lines[4], /^r199: diverged/);
  assert.deepEqual(
    lines.filter((line) => /^(and|\d)/.test(line)),
    [
      "and 10 more runs that diverged: nonfinite in r1099, r1199, r1299, r1399, r1499 and 5 more",
      "and 190 more runs with warnings: nonfinite in r100, r110, r120, r130, r140 and 185 more",
      "and 1770 more runs with no fault found",
      "2000 runs: 20 diverged, 200 with warnings; 0 active, 2000 quiet",
    ],
  );
  assert.ok(lines.length < 80, `${lines.length} lines`);
});

test("on a terminal, other runs do not scroll a divergence away", async (t) => {
  const others = range(30).map((index) => [`r${index}`, curve("loss", [index % 2 ? NaN : 1, 1])]);
  const root = logFolder(t, { ...Object.fromEntries(others), wreck: curve("loss", [1, NaN]) });
  const screen = await onTerminal(t, ["check", root]);

  assertFits(screen, 80, 24);
  assert.match(linesOf(screen)[0], /^wreck: diverged/);
});

test("the runs that a terminal has no room for are named", async (t) => {
  const root = logFolder(t, { a: OVERFIT, b: OVERFIT, c: OVERFIT, wreck: curve("loss", [1, NaN]) });
  const lines = linesOf(await onTerminal(t, ["check", root]));

  assert.ok(lines.includes("and 1 more run with notes: overfit in c"), lines.join("\n"));
});

test("a run whose loss was not recognised says so, until --role names it", async (t) => {
  const root = logFolder(t, { odd: curve("J", FALLING) });
  const unnamed = await run(["check", root]);
  const named = await run(["check", root, "--role", "J=loss"]);

  assert.equal(unnamed.status, 0);
  assert.match(unnamed.stdout, /\n {2}no training loss was recognised; --role TAG=loss names one/);
  assert.doesNotMatch(named.stdout + named.stderr, /--role/);
});

test("a reward, an error measure or a loss in another run of the trial is enough", async (t) => {
  const root = logFolder(t, {
    agent: curve("rollout/ep_rew_mean", [1, 2]),
    "fit/train": curve("loss", [2, 1]),
    "fit/validation": curve("accuracy", [1, 2]),
    odd: curve("J", [2, 1]),
    regression: curve("mse", [2, 1]),
  });
  const { runs } = JSON.parse((await run(["check", root, "--json"])).stdout);

  assert.deepEqual(
    runs.filter((one) => one.lacks_loss).map(({ name }) => name),
    ["odd"],
  );
});

test("a --role that matches no tag is warned of", async (t) => {
  const root = logFolder(t, { odd: curve("J", FALLING) });

  assertHas(await run(["check", root, "--role", "j=loss", "--role", "J*=loss"]), {
    status: 0,
    stderr: 'tailboard: --role: no tag matches "j"\n',
  });
});

test("on a terminal, long lines break between words and lose nothing", async (t) => {
  const root = logFolder(t, {
    ["学习率".repeat(20)]: curve(`loss/${"x".repeat(200)}`, [1, NaN]),
    damaged: GARBAGE,
  });
  const squeezed = (text) => linesOf(text).join("").replaceAll(" ", "");
  const piped = (await run(["check", root])).stdout;

  for (const columns of [80, 40, 9]) {
    const screen = await onTerminal(t, ["check", root], { columns });
    assertFits(screen, columns);
    assert.equal(squeezed(screen), squeezed(piped));
  }

  const screen = await onTerminal(t, ["check", fixture("torch-diverges")]);
  assert.match(
    linesOf(screen).join("\n"),
    /^ {2}step 64 {2}nonfinite in .* \(was 189\.7\);\n {11}non-finite for good from step 68 {2}<- first$/m,
  );
});

test("control characters in names are spelled out", async (t) => {
  const lines = await story(t, { "a\x1b[2J\nb": curve("loss\r\0\x9b", [1, NaN]) });

  assert.match(lines[0], /^a\\x1b\[2J\\x0ab: diverged/);
  assert.equal(lines[1], "  step 1  nonfinite in loss\\x0d\\x00\\x9b: NaN (was 1)");
});

test("an active run says so, with its step", async (t) => {
  assert.deepEqual(await story(t, { a: justNow("loss", [2, 1], 7) }), [
    "a: no fault found, active, at step 8",
  ]);
});

test("with --ignore, the verdict says that it is partial", async (t) => {
  const logs = { a: [curve("aux_loss", [NaN]), curve("loss", [1])] };
  const [line] = await story(t, logs, "--ignore", "aux*");

  assert.match(line, /^a: no fault found outside the ignored tags, quiet since 2023-11-14/);
});

test("damage is told once, as a warning", async (t) => {
  const root = logFolder(t, { a: [curve("loss", [1]), GARBAGE, curve("loss", [1], { step: 1 })] });
  const result = await run(["check", root]);

  assert.equal(result.status, 0);
  assert.doesNotMatch(result.stderr, /tfevents/);
  assert.match(result.stdout, /^a: warning, .*\n {2}damaged: .*tfevents.*\n$/);
  assert.equal(await statusOf(root, "--strict"), 1);
});

test("--max-age goes by the newest event, unless that is dated in the future", async (t) => {
  const old = curve("loss", [1]);
  const recent = logFolder(t, { old, recent: curve("loss", [1], { time: ago(1800) }) });
  const ahead = logFolder(t, { old, ahead: curve("loss", [1], { time: ago(-7200) }) });
  const stale = await run(["check", recent, "--max-age", "10m"]);

  assert.equal(stale.status, 1);
  assert.match(stale.stderr, /nothing was written in the last 10 min/);
  assert.equal(await statusOf(recent, "--max-age", "1h"), 0);
  assert.equal(await statusOf(ahead, "--max-age", "1h"), 1);
});

test("where nothing can be read, the status is 2 and there is no clean verdict", async (t) => {
  const places = [
    [join(tempFolder(t), "missing"), /does not exist/],
    [tempFolder(t), /no event files/],
    [logFolder(t, { a: [] }), /no event could be read/],
    [logFolder(t, { a: GARBAGE }), /no event could be read/],
  ];

  for (const [place, reason] of places) {
    const { status, stdout, stderr } = await run(["check", place]);
    assert.equal(status, 2);
    assert.match(stderr, reason);
    assert.doesNotMatch(stdout, /no fault/);
  }
});

test("a missing folder is status 2 beside sound logs, and hides no divergence", async (t) => {
  const root = logFolder(t, { sound: curve("loss", [1]), wreck: curve("loss", [NaN]) });

  assert.equal(await statusOf(join(root, "sound"), join(root, "typo")), 2);
  assert.equal(await statusOf(join(root, "wreck"), join(root, "typo")), 1);
});

test("--json prints /api/health, with the same exit status", async (t) => {
  const server = await serve(t, [fixture()]);

  assertHas(await run(["check", fixture(), "--json"]), {
    status: 1,
    stdout: await server.text("health"),
  });
  assert.equal(await statusOf(fixture("torch-healthy"), "--json"), 0);
});

test("options that do not go together are bad usage", async () => {
  for (const options of [["--follow", "--strict"], ["--on-alert", "true"], ["--watch"]]) {
    assertHas(await run(["check", fixture(), ...options]), { status: 2, stdout: "" });
  }
});
