// `tailboard status`: the table, in a pipe and on terminals of several sizes.

import assert from "node:assert/strict";
import { truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas, range } from "../support/checks.js";
import { assertFits, linesOf, logFolder, onTerminal, run } from "../support/command.js";
import { start, startOnTerminal, widthOf } from "../support/command.js";
import { serve, writeLogs } from "../support/logs.js";
import { fixture, tempFolder, until } from "../support/server.js";
import { T0, atStep, curve, double, floats, justNow } from "../support/values.js";

const [RED, GREEN, CURSOR_HOME, CONTROL_C] = ["\x1b[1;31m", "\x1b[32m", "\x1b[H", "\x03"];

const AWKWARD_NAMES = {
  [`sweep/${"long-".repeat(40)}seed7`]: curve(
    `train/${"deep/".repeat(40)}loss`,
    range(50).reverse(),
  ),
  ["学习率".repeat(20)]: curve("損失の平均".repeat(9), range(50), { step: 1e9, time: T0 }),
  "a\x1b[2J\n\tb": curve("loss\r\0", [1, -1.2345e-30]),
};

const OVERFIT = [
  curve(
    "loss",
    range(40).map((step) => 1 / (step + 1)),
  ),
  curve(
    "val_loss",
    range(40).map((step) => 1 + Math.abs(step - 10) / 10),
  ),
];

const ago = (seconds) => Date.now() / 1000 - seconds;

/** The cells of each row, between the heading and the totals. */
async function rowsOf(t, logs, ...options) {
  const { stdout } = await run(["status", logFolder(t, logs), ...options]);
  return linesOf(stdout)
    .slice(1, -2)
    .map((line) => line.split(/ {2,}/));
}

function manyRuns(count) {
  return Object.fromEntries(range(count).map((index) => [`r${index}`, curve("loss", [2, 1])]));
}

test("a row has the state, the step, the age, the latest values and sparklines", async (t) => {
  const time = ago(5.5 * 3600);
  const root = logFolder(t, {
    fine: [curve("acc", range(8), { time }), curve("loss", [8, 4.5, 1], { time })],
    wreck: curve("loss", [1, 2, Infinity], { time }),
  });
  const { status, stdout } = await run(["status", root]);

  assert.equal(status, 0);
  assert.deepEqual(linesOf(stdout), [
    "RUN    STATE     STEP  AGE  TAG   LAST  TREND",
    "wreck  diverged     2  5 h  loss  +Inf  ▁█!",
    "fine   ok           7  5 h  loss     1  █▅▁",
    "                            acc      7  ▁▂▃▄▅▆▇█",
    "",
    "2 runs: 1 diverged; 0 active, 2 quiet",
  ]);
});

test("the training loss comes first, then other losses, then tags in trouble", async (t) => {
  const order = ["train/loss", "val/loss", "box_loss", "z_grad", "acc", "w2", "w10"];
  const records = order.map((tag) => curve(tag, tag === "z_grad" ? [NaN, 1] : [1, 1]));
  const rows = await rowsOf(t, { a: records.reverse() });

  assert.deepEqual(
    rows.map((cells) => cells.at(-3)),
    order,
  );
});

test("--role changes which tag leads, and a reward leads the losses of an agent", async (t) => {
  const logs = { a: ["acc", "loss", "zeta"].map((tag) => curve(tag, [1])) };
  const agent = { a: ["train/value_loss", "rollout/ep_rew_mean"].map((tag) => curve(tag, [1])) };
  const tagsOf = async (...args) => (await rowsOf(t, ...args)).map((cells) => cells.at(-3));

  assert.deepEqual(await tagsOf(logs, "--role", "z*=loss", "--role", "loss=none"), [
    "zeta",
    "acc",
    "loss",
  ]);
  assert.deepEqual(await tagsOf(agent), ["rollout/ep_rew_mean", "train/value_loss"]);
});

test("a note takes the place of ok, and its tag leads", async (t) => {
  const root = logFolder(t, { a: OVERFIT, b: [...OVERFIT, curve("auc", [NaN])] });
  const { stdout } = await run(["status", root]);

  assert.match(stdout, /^a +overfit +39 .* val_loss /m);
  assert.match(stdout, /^b +warning, overfit +39 .* val_loss /m);
  assert.match(stdout, /^2 runs: 0 diverged, 1 with warnings, 1 with notes;/m);
});

test("a total gives an active run its time left, which a narrow screen has room for", async (t) => {
  const live = curve("x", range(11), { time: ago(20) });
  const args = ["status", logFolder(t, { live }), "--total-steps", "340"];
  const crowded = logFolder(t, {
    ...AWKWARD_NAMES,
    live,
    noted: [...OVERFIT, curve("auc", [NaN])],
  });

  assert.match(
    (await run(args)).stdout,
    /^RUN .* AGE +LEFT +TAG.*\nlive +ok +10\/340 +\d+ s +5 min +x /,
  );
  assert.match(
    linesOf(await onTerminal(t, args, { columns: 40 }))[2],
    /^live +ok +10 +\d+ s +5 min$/,
  );
  for (const columns of [40, 64, 80]) {
    assertFits(await onTerminal(t, args.with(1, crowded), { columns }), columns);
  }
});

test("a sparkline follows the order of writing, and lays concurrent writers over each other", async (t) => {
  const rows = await rowsOf(t, {
    epochs: [curve("x", [7, 6, 5, 4]), curve("x", [3, 2, 1, 0], { time: T0 + 4 })],
    "ranks/tfevents.1": curve("x", [7, 0, 0, 0]),
    "ranks/tfevents.2": curve("x", [0, 0, 7, 0], { time: T0 + 0.5 }),
    "resumed/tfevents.1": curve("x", [7, 6, NaN, NaN]),
    "resumed/tfevents.2": curve("x", [1, 0], { step: 2, time: T0 + 9 }),
  });

  assert.deepEqual(Object.fromEntries(rows.map((cells) => [cells[0], cells.at(-1)])), {
    epochs: "█▇▆▅▄▃▂▁",
    ranks: "█▁█▁",
    resumed: "█▇▂▁",
  });
});

test("a spike does not flatten a sparkline, nor does noise fill it", async (t) => {
  const rows = await rowsOf(t, {
    blowup: curve("x", [0.4, 0.2, 0.2, 0.2, 19, 1.5, 1.5, 1.5, 1.5, 1.5]),
    noise: curve("x", [1, 1.02, 1.01, 1, 19, 1.02, 1, 1.01, 1.02, 1]),
  });

  assert.deepEqual(
    rows.map((cells) => cells.at(-1)),
    ["▁▁▁▁█▅▅▅▅▅", "▁▁▁▁█▁▁▁▁▁"],
  );
});

test("a run is not ok while another of its trial has a note", async (t) => {
  const rows = await rowsOf(t, {
    "fit/train": OVERFIT[0],
    "fit/validation": OVERFIT[1],
    other: OVERFIT[0],
  });

  assert.deepEqual(Object.fromEntries(rows.map(([name, state]) => [name, state])), {
    "fit/validation": "overfit",
    "fit/train": "(overfit)",
    other: "ok",
  });
});

test("a sparkline loses no spike and no NaN, whatever the values", async (t) => {
  const long = range(5000).map((step) => (step === 1234 ? 50 : step === 4321 ? NaN : 1));
  const rows = await rowsOf(t, {
    a: curve("x", long),
    b: curve("x", [NaN, NaN]),
    c: curve("x", [-Number.MAX_VALUE, Number.MAX_VALUE], { as: double }),
    d: curve("x", [1, 1e3, 1e6]),
  });
  const trends = Object.fromEntries(rows.map((cells) => [cells[0], cells.at(-1)]));

  assert.match(trends.a, /^▁+█▁+!▁+$/);
  assertHas(trends, { b: "!!", c: "▁█" });
  assert.match(trends.d, /^▁[▄▅]█$/);
});

test("a run with no scalars, or no events, still has its row", async (t) => {
  const rows = await rowsOf(t, { empty: [], tensors: atStep(4, floats("t", [1, 2])) });

  assert.deepEqual(rows[0].slice(0, 3), ["tensors", "ok", "4"]);
  assert.deepEqual(rows[1], ["empty", "ok"]);
});

test("runs go diverged, active by name, quiet with warnings, then latest first", async (t) => {
  const logs = {
    wreck: curve("loss", [NaN]),
    live2: curve("loss", [1], { time: ago(200) }),
    live10: justNow("loss", [1]),
    shaky: curve("loss", [NaN, 1]),
    yesterday: curve("loss", [1], { time: ago(86400) }),
    ancient: curve("loss", [1]),
  };
  const names = (await rowsOf(t, logs)).map(([name]) => name);

  assert.deepEqual(names, Object.keys(logs));
});

test("of 5,000 runs a pipe gets all, and a terminal the screenful that matters", async (t) => {
  const root = logFolder(t, { ...manyRuns(4999), wreck: curve("loss", [NaN]) });
  const [{ stdout }, screen] = await Promise.all([
    run(["status", root]),
    onTerminal(t, ["status", root]),
  ]);

  assert.equal(linesOf(stdout).length, 5003);
  assertFits(screen, 80, 24);
  assert.match(linesOf(screen)[1], /^wreck +diverged/);
  assert.deepEqual(linesOf(screen).slice(-3), [
    "and 4981 more; a pipe gets them all",
    "",
    "5000 runs: 1 diverged; 0 active, 5000 quiet",
  ]);
});

test("long, wide and control-character names fit 80 columns, and line up", async (t) => {
  const { stdout } = await run(["status", logFolder(t, AWKWARD_NAMES)]);
  const rows = linesOf(stdout).slice(1, -2);
  const widthsBefore = (pattern) => new Set(rows.map((row) => widthOf(row.split(pattern)[0])));

  assertFits(stdout, 80);
  assert.equal(rows.length, 3);
  assert.doesNotMatch(stdout.replaceAll("\n", ""), /\p{Cc}/u);
  assert.match(stdout, /^s\S*…\S*seed7 /m);
  assert.equal(widthsBefore(" ok ").size, 1);
  assert.equal(widthsBefore(/[▁-█]/).size, 1);
});

test("the table fits terminals of any likely size", async (t) => {
  const tags = range(40).map((index) => curve(`tag${index}`, [NaN, 1]));
  const few = logFolder(t, { ...AWKWARD_NAMES, tags });
  const many = logFolder(t, { ...AWKWARD_NAMES, ...manyRuns(100), tags });

  for (const size of ["200x50", "80x24", "64x10", "63x24", "40x15"]) {
    const [columns, rows] = size.split("x").map(Number);
    const screens = [few, many].map((root) => onTerminal(t, ["status", root], { columns, rows }));
    (await Promise.all(screens)).forEach((screen) => assertFits(screen, columns, rows));
  }
});

test("on a phone, tags stand below their run and keep their sparklines", async (t) => {
  const logs = { "resnet-lr0.1": curve("train/loss", range(8), { time: ago(5.5 * 3600) }) };
  const screen = await onTerminal(t, ["status", logFolder(t, logs)], { columns: 40 });

  assert.deepEqual(linesOf(screen).slice(0, 4), [
    "RUN           STATE  STEP  AGE",
    "  TAG         LAST  TREND",
    "resnet-lr0.1  ok        7  5 h",
    "  train/loss     7  ▁▂▃▄▅▆▇█",
  ]);
});

for (const command of ["status", "check"]) {
  test(`${command} has colour only on a terminal, and honours NO_COLOR`, async (t) => {
    const args = [command, fixture("tf1-retrain-nan")];

    assert.ok(!(await run(args)).stdout.includes("\x1b"));
    for (const env of [{}, { NO_COLOR: "" }]) {
      assert.ok((await onTerminal(t, args, { env })).includes(`${RED}diverged`));
    }
    for (const env of [{ NO_COLOR: "1" }, { TERM: "dumb" }]) {
      assert.match(await onTerminal(t, args, { env }), /^[\P{Cc}\n]*diverged[\P{Cc}\n]*$/u);
    }
  });

  test(`${command} shows a run in green only while it is active and has no note`, async (t) => {
    const isGreen = async (records) =>
      (await onTerminal(t, [command, logFolder(t, { a: records })])).includes(GREEN);

    assert.equal(await isGreen(justNow("loss", [1])), true);
    assert.equal(await isGreen(curve("loss", [1])), false);
    assert.equal(await isGreen([...OVERFIT, justNow("x", [1], 40)]), false);
  });
}

test("a long load shows its progress on standard error", async (t) => {
  const root = logFolder(t, { "tfevents.1": curve("loss", [1]) });
  truncateSync(join(root, "tfevents.1"), 1e11); // a hole, which takes no room
  const { output } = start(t, ["status", root]);

  await until(() => /^tailboard: loading, \d+% of 100000 MB$/m.test(output.stderr));
  assert.equal(output.stdout, "");
});

test("--json joins /api/runs and /api/series", async (t) => {
  const server = await serve(t, [fixture("keras-diverges")]);
  const { status, stdout } = await run(["status", ...server.args, "--json"]);

  assert.equal(status, 0);
  assert.deepEqual(JSON.parse(stdout), {
    ...(await server.get("runs")),
    ...(await server.get("series")),
  });
});

test("with no logs, the status is 2", async (t) => {
  for (const place of [tempFolder(t), join(tempFolder(t), "missing")]) {
    assertHas(await run(["status", place]), { status: 2, stdout: "" });
  }
});

test("--watch waits for logs, redraws in place, and ends at Ctrl-C", async (t) => {
  const root = join(tempFolder(t), "later");
  const { child, output, ended } = startOnTerminal(t, ["status", root, "--watch"]);
  const screen = () => linesOf(output.stdout.split(CURSOR_HOME).at(-1)).join("\n");

  await until(() => /^no event files or text logs in[^]*waiting/.test(screen()));
  writeLogs(root, { a: justNow("loss", [1, NaN]) });
  await until(() => /^RUN .*\na +diverged +1 .* NaN +▁!\n\n1 run: .*$/.test(screen()));

  child.stdin.write(CONTROL_C);
  assert.equal((await ended).status, 130);
});

test("--watch gives a pipe a table, or a line of JSON, for each change", async (t) => {
  const root = logFolder(t, { a: justNow("loss", [5]) });
  const table = start(t, ["status", root, "--watch"]).output;
  const json = start(t, ["status", root, "--watch", "--json"]).output;

  await until(() => table.stdout && json.stdout);
  writeLogs(root, { a: justNow("loss", [0.25], 1) });

  await until(() => /^RUN [^]* loss +5 [^]*\n\nRUN [^]* loss +0\.25 /.test(table.stdout));
  await until(() => JSON.parse(linesOf(json.stdout).at(-1)).series[0].last === 0.25);
  assert.equal(JSON.parse(linesOf(json.stdout)[0]).series[0].last, 5);
  assert.ok(!table.stdout.includes("\x1b"));
});

test("logs with no readable event get their table, and status 2", async (t) => {
  const pointer = Buffer.from("version https://git-lfs.github.com/spec/v1\n");
  const { status, stdout, stderr } = await run(["status", logFolder(t, { a: pointer })]);

  assert.equal(status, 2);
  assert.match(stdout, /^a +warning/m);
  assert.match(stderr, /no event could be read/);
});
