// Failures that stay finite: a blow-up, and the notes about curves. Each has its near misses.

import assert from "node:assert/strict";
import { sharedServer } from "../support/cases.js";
import { assertClose, assertHas, range } from "../support/checks.js";
import { flat, learning, noisy, paced, ramp, repeat, spliced } from "../support/training.js";
import { T0, curve } from "../support/values.js";

const testOn = sharedServer("blow-ups and notes");

const HEALTHY = learning(300);

/** Takes each tag's values, or its records. */
function logsOf(series) {
  const entries = Object.entries(series);
  return { ".": entries.map(([tag, each]) => (Array.isArray(each) ? curve(tag, each) : each)) };
}

/** The run must have this one finding or note, which suggests something to try. */
function finds(behaviour, series, { message = /./, advice = /./, ...expected }) {
  testOn(behaviour, logsOf(series), async (logs) => {
    const [{ state, first, findings, notes }] = await logs.list("health");
    const isError = expected.kind === "blowup";
    const [found] = isError ? findings : notes;

    assert.deepEqual(await logs.story(), [
      `${isError ? "error" : "note"} ${expected.kind} ${expected.tag}`,
    ]);
    assertHas(found, expected);
    assert.match(found.message, message);
    assert.match(found.advice, advice);
    assert.match(found.advice, /\bcould\b.*\.$/);
    assert.deepEqual([state, first], isError ? ["diverged", found] : ["ok", null]);
  });
}

function passes(behaviour, series) {
  testOn(behaviour, logsOf(series), async (logs) => {
    assert.deepEqual(await logs.story(), []);
    assert.deepEqual(await logs.byRun("health", "state"), { ".": "ok" });
  });
}

passes("a loss that falls and levels off is all right", { loss: HEALTHY });

// blowup

for (const [good, all] of [
  [3, 200],
  [50, 2500],
  [20, 20000],
]) {
  finds(
    `a blow-up after ${good} points is not forgotten in ${all}`,
    { loss: spliced(flat(all, 3), good, flat(all - good, 55)) },
    { kind: "blowup", tag: "loss", step: good },
  );
}

for (const [good, all] of [
  [1, 30],
  [5, 200],
  [2, 20000],
]) {
  finds(
    `a loss that leaps after ${good} of ${all} points has blown up, though it then falls`,
    { loss: [...repeat(good, 0.7), ...spliced(ramp(all - good, 1e6, 5e4), 12, [0])] },
    { kind: "blowup", tag: "loss", step: good },
  );
}

passes("a first loss that is tiny by chance is no start to rise from", {
  loss: [1e-8, ...HEALTHY],
});

passes("a loss that starts with a partial sum, and then learns, is all right", {
  loss: [0.02, ...learning(300, 425, 28)],
});

for (const tag of ["rewards/margins", "privacy/epsilon", "val/adv_acc"]) {
  finds(
    `${tag} is no sign that the loss may rise`,
    { loss: spliced(HEALTHY, 200, flat(100, 55)), [tag]: flat(300, 1) },
    { kind: "blowup", tag: "loss" },
  );
}

finds(
  "one term that rises beyond all measure is enough",
  { loss_cls: spliced(HEALTHY, 200, flat(100, 500)), loss_box: HEALTHY },
  { kind: "blowup", tag: "loss_cls" },
);

passes("a total that rises as a KL term is turned up is all right", {
  loss: HEALTHY.map((value, step) => value + Math.max(0, step - 150) / 30),
  recon_loss: HEALTHY,
  kl_loss: flat(300, 5),
});

finds(
  "a loss that rises far above its start, and stays, has blown up",
  { loss: spliced(HEALTHY, 200, flat(100, 55)) },
  { kind: "blowup", tag: "loss", step: 200, time: T0 + 200, message: /has stayed there/ },
);

finds(
  "a loss that loses most of its progress has blown up",
  { loss: spliced(HEALTHY, 200, flat(100, 2.5)) },
  { kind: "blowup", tag: "loss", step: 200 },
);

finds(
  "a loss below zero can blow up",
  { nll: spliced(learning(300, 1, -3), 200, flat(100, 0.5)) },
  { kind: "blowup", tag: "nll", step: 200 },
);

testOn(
  "a blow-up has the level that the loss is at, and the one that it left",
  logsOf({ loss: spliced(HEALTHY, 200, flat(100, 55)) }),
  async (logs) => {
    const [{ value, previous }] = await logs.verdicts();
    assertClose([value, previous], [55, 0.5], { tolerance: 0.05 });
  },
);

passes("a loss that keeps most of its progress has not blown up", {
  loss: [...learning(200), ...noisy(ramp(100, 0.5, 1.2))],
});

passes("three high points at the end are too few to tell", {
  loss: [...HEALTHY, 20, 20, 20],
});

passes("a loss that rises while the accuracy holds has only changed its meaning", {
  loss: spliced(HEALTHY, 200, flat(100, 2.5)),
  val_acc: learning(300, 0.1, 0.9),
});

passes("the losses of a game may rise", {
  "train/value_loss": spliced(HEALTHY, 200, flat(100, 20)),
  "rollout/ep_rew_mean": learning(300, 20, 400),
});

passes("one term of three that rises is no blow-up", {
  box_loss: HEALTHY,
  cls_loss: HEALTHY,
  objectness_loss: spliced(HEALTHY, 200, flat(100, 5)),
});

finds(
  "a blow-up is told without the collapse that follows from it",
  {
    loss: spliced(HEALTHY, 200, flat(100, 55)),
    val_acc: spliced(learning(300, 0.1, 0.9), 200, flat(100, 0.1)),
  },
  { kind: "blowup", tag: "loss", step: 200 },
);

// spike

finds(
  "a loss that jumps and comes back had a spike",
  { loss: spliced(HEALTHY, 200, [8]) },
  { kind: "spike", tag: "loss", step: 200, time: T0 + 200, message: /to 8, and came back$/ },
);

finds(
  "a blow-up that comes back was a spike",
  { loss: [...learning(200), ...flat(100, 55), ...flat(50, 0.5)] },
  { kind: "spike", tag: "loss", step: 200 },
);

finds(
  "one note counts all the spikes, at the step of the first",
  { loss: HEALTHY.map((value, step) => ([120, 180, 240].includes(step) ? 8 : value)) },
  { kind: "spike", tag: "loss", step: 120, message: /\b3 spikes/ },
);

passes("a bump that is small beside the progress is no spike", {
  loss: spliced(HEALTHY, 200, [0.8]),
});

passes("a jump that the loss makes all along is its noise", {
  loss: HEALTHY.map((value, step) => (step % 5 ? value : 4 * value)),
});

passes("a rise at a warm restart is no spike", {
  loss: spliced(HEALTHY, 200, ramp(10, 1.5, 0.5)),
  lr: [...ramp(200, 0.1, 0.001), ...ramp(100, 0.1, 0.05)],
});

// not_learning

finds(
  "a loss that stays at its start is not learning",
  { loss: flat(300, 2.3), val_acc: flat(300, 0.1) },
  { kind: "not_learning", tag: "loss", message: /299 steps/ },
);

finds(
  "a reward that stays at its start is not learning",
  { "rollout/ep_rew_mean": flat(300, 21), "train/value_loss": HEALTHY },
  { kind: "not_learning", tag: "rollout/ep_rew_mean", advice: /exploration/ },
);

passes("fifty flat steps are no fair start", { loss: flat(50, 2.3) });

passes("a loss that falls by a tenth is learning", { loss: noisy(ramp(300, 2.3, 2.07)) });

passes("a flat loss is all right while the score rises", {
  loss: flat(300, 2.3),
  val_acc: learning(300, 0.1, 0.6),
});

passes("a flat loss is all right while the rate warms up", {
  loss: flat(300, 2.3),
  lr: ramp(300, 1e-7, 1e-4),
});

passes("a flat loss is all right in a log that begins late", {
  loss: curve("loss", flat(300, 0.5), { step: 10_000 }),
});

// overfit

const TURNS_UP = [...ramp(15, 2, 1), ...ramp(25, 1.02, 1.6)];

finds(
  "a validation loss that rises while the training loss falls is overfit, from its best step",
  { loss: ramp(40, 2, 0.1), val_loss: TURNS_UP },
  { kind: "overfit", tag: "val_loss", step: 14, message: /best at step 14\b/ },
);

passes("a validation loss that rises by a twentieth is not overfit", {
  loss: ramp(40, 2, 0.1),
  val_loss: [...ramp(15, 2, 1), ...ramp(25, 1, 1.05)],
});

passes("a validation loss that rises while the training loss stands is not overfit", {
  loss: [...ramp(10, 2, 1), ...flat(30, 1)],
  val_loss: TURNS_UP,
});

passes("one bad validation at the end is not overfit", {
  loss: ramp(40, 2, 0.1),
  val_loss: [...learning(39, 2, 1), 1.8],
});

// collapse

const REWARD = learning(300, 20, 400);

finds(
  "a reward that loses most of its gain, and stays, has collapsed",
  { reward: spliced(REWARD, 200, flat(100, 30)) },
  { kind: "collapse", tag: "reward", step: 200 },
);

finds(
  "an accuracy can collapse while the loss is fine",
  { loss: HEALTHY, val_acc: spliced(learning(300, 0.1, 0.9), 200, flat(100, 0.1)) },
  { kind: "collapse", tag: "val_acc", step: 200 },
);

passes("a reward that came back has not collapsed", { reward: spliced(REWARD, 200, flat(50, 30)) });

passes("a reward that keeps most of its gain has not collapsed", {
  reward: spliced(REWARD, 200, flat(100, 280)),
});

// zero_loss

finds(
  "a loss that falls to exactly 0 at once is noted, at the first zero",
  { loss: spliced(HEALTHY, 200, repeat(100, 0)) },
  { kind: "zero_loss", tag: "loss", step: 200 },
);

passes("a loss that dwindles to 0 is all right", {
  loss: range(300).map((step) => Number((3 * 0.95 ** step).toFixed(4))),
});

passes("one batch with a loss of 0 is all right, even as the last", { loss: [...HEALTHY, 0] });

// slowdown

const taking = (seconds) => ({
  loss: paced("loss", HEALTHY, spliced(repeat(300, 1), 200, seconds)),
});

finds("steps that take twice as long for good are a slowdown", taking(repeat(100, 2)), {
  kind: "slowdown",
  tag: "loss",
  step: 199,
  message: /2\.0 times/,
});

passes("steps that take half as long again are no slowdown", taking(repeat(100, 1.5)));
passes("a slow stretch that has passed is no slowdown", taking(repeat(60, 3)));
passes("a pause is no slowdown, even at the end", taking([...repeat(99, 1), 7200]));
