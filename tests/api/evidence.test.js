// What a finding says moved before it, and what it suggests.

import assert from "node:assert/strict";
import { sharedServer } from "../support/cases.js";
import { assertHas, column, range } from "../support/checks.js";
import { atSteps, flat, learning, ramp, repeat, spliced } from "../support/training.js";
import { T0, curve, floats } from "../support/values.js";

const testOn = sharedServer("evidence and advice");

const HEALTHY = learning(300);
const FAILURES = {
  nonfinite: spliced(HEALTHY, 200, repeat(100, NaN)),
  blowup: spliced(HEALTHY, 200, flat(100, 55)),
  spike: spliced(HEALTHY, 200, [8]),
};
const [BREAKS, BLOWS_UP] = [curve("loss", FAILURES.nonfinite), curve("loss", FAILURES.blowup)];

const rateJumpingAt = (step) => curve("lr", [...repeat(step, 0.001), ...repeat(300 - step, 0.1)]);
const normRisingAt = (step) => curve("grad_norm", [...flat(step, 1), ...repeat(300 - step, 40)]);

async function aboutLoss(logs) {
  return (await logs.verdicts()).find(({ tag }) => tag === "loss");
}

/** The finding about the loss must have one piece of evidence. */
function shows(behaviour, logs, { message, advice = /\bcould\b/, ...expected }) {
  testOn(behaviour, logs, async (view) => {
    const found = await aboutLoss(view);

    assert.equal(found.evidence.length, 1, JSON.stringify(found));
    assertHas(found.evidence[0], expected);
    assert.match(found.evidence[0].message, message);
    assert.match(found.advice, advice);
  });
}

function showsNothing(behaviour, logs) {
  testOn(behaviour, logs, async (view) => {
    const { evidence, advice } = await aboutLoss(view);

    assert.deepEqual(evidence, []);
    assert.match(advice, /checkpoint/);
  });
}

for (const [kind, values] of Object.entries(FAILURES)) {
  shows(
    `a jump of the learning rate is evidence for ${kind}`,
    { ".": [curve("loss", values), rateJumpingAt(198)] },
    { tag: "lr", step: 198, message: /jumped from 0\.001 to 0\.1$/, advice: /schedule/ },
  );
}

shows(
  "a learning rate at its highest yet is evidence",
  { ".": [BLOWS_UP, curve("lr", ramp(300, 0, 0.299))] },
  { tag: "lr", step: 200, message: /highest yet, 0\.2$/, advice: /lower peak/ },
);

shows(
  "a gradient norm that rose first is evidence, with its lead",
  { ".": [BLOWS_UP, normRisingAt(188)] },
  {
    tag: "grad_norm",
    step: 188,
    message: /rose to 40 .*, 12 steps before the trouble at step 200$/,
  },
);

showsNothing("a steady gradient norm and a falling rate are no evidence", {
  ".": [BREAKS, curve("grad_norm", flat(300, 1)), curve("lr", ramp(300, 0.1, 0))],
});

showsNothing("what moved afterwards is no evidence", {
  ".": [BLOWS_UP, rateJumpingAt(201), normRisingAt(201)],
});

showsNothing("what moved long before is no evidence", {
  ".": [BLOWS_UP, rateJumpingAt(100), normRisingAt(100)],
});

shows(
  "a rate that counts epochs is matched by time",
  {
    ".": [
      BLOWS_UP,
      ...range(30).map((epoch) =>
        atSteps("lr", [epoch], [epoch < 19 ? 0.001 : 0.1], T0 + 9 * epoch),
      ),
    ],
  },
  { tag: "lr", step: 19, message: /jumped/ },
);

shows(
  "evidence may lie in another run of the trial, which it names",
  { ".": rateJumpingAt(198), train: BLOWS_UP },
  { run: ".", tag: "lr", step: 198, message: /jumped/ },
);

showsNothing("another trial's learning rate is no evidence", {
  a: rateJumpingAt(198),
  b: BLOWS_UP,
});

const inputBadAt = (badStep) =>
  curve(
    "activations/input",
    range(300).map((step) => [1, step === badStep ? NaN : 2]),
    { as: floats },
  );

shows(
  "an input that already held a NaN is evidence",
  { ".": [inputBadAt(200), BREAKS] },
  { tag: "activations/input", step: 200, message: /input already held/, advice: /batch/ },
);

showsNothing("a NaN in an input of long ago is no evidence", { ".": [inputBadAt(50), BREAKS] });

const resumedAt = (step) => ({
  "tfevents.1": curve("loss", HEALTHY.slice(0, step + 20)),
  "tfevents.2": curve("loss", FAILURES.blowup.slice(step), { step, time: T0 + 1000 }),
});

shows("a restart just before is evidence", resumedAt(195), {
  tag: null,
  step: 195,
  message: /restarted/,
});

showsNothing("a restart long before is no evidence", resumedAt(100));

testOn(
  "a blow-up before a NaN is its evidence, after what led to that",
  { ".": [curve("loss", spliced(FAILURES.blowup, 260, repeat(40, NaN))), rateJumpingAt(198)] },
  async (logs) => {
    const [{ first }] = await logs.list("health");

    assert.deepEqual(await logs.story(), ["error nonfinite loss"]);
    assertHas(first, { kind: "nonfinite", step: 260 });
    assert.deepEqual(column(first.evidence, "step"), [198, 200]);
    assert.match(first.evidence[1].message, /blew up/);
  },
);

testOn(
  "only the first error has evidence and advice, and a warning has none",
  {
    ".": [
      curve("auc", [NaN]),
      BREAKS,
      curve("val_loss", spliced(HEALTHY, 205, repeat(95, NaN))),
      rateJumpingAt(198),
    ],
  },
  async (logs) => {
    const told = (await logs.verdicts()).map(({ tag, evidence, advice }) => [
      tag,
      evidence.length,
      advice !== null,
    ]);

    assert.deepEqual(told, [
      ["auc", 0, false],
      ["loss", 1, true],
      ["val_loss", 0, false],
    ]);
  },
);
