// /api/layers, and the notes about layers. Each note has its near misses.

import assert from "node:assert/strict";
import { sharedServer } from "../support/cases.js";
import { assertClose, assertHas, column, range } from "../support/checks.js";
import { scalar } from "../support/events.js";
import { flat, learning, repeat, spread } from "../support/training.js";
import { atStep, curve, text } from "../support/values.js";

const testOn = sharedServer("layers");

const MOVING = [1, 1.1, 1.2, 1.3, 1.4, 1.5];
const STILL = repeat(MOVING.length, 1);
const DIES = [1, 1, 1, 0, 0, 0];

const scaled = (factor) => MOVING.map((size) => size * factor);

/** Each tag's sizes, 50 steps apart, in the order given. They are histograms unless `as` says. */
function network(sizesByTag, { as = spread, loss = learning(300) } = {}) {
  const entries = Object.entries(sizesByTag);
  const records = range(entries[0][1].length).map((index) =>
    atStep(50 * index, ...entries.map(([tag, sizes]) => as(tag, sizes[index]))),
  );
  return { ".": [curve("loss", loss), ...records] };
}

function notes(behaviour, logs, { message = /./, ...expected }) {
  testOn(behaviour, logs, async (view) => {
    const [note] = await view.verdicts();

    assert.deepEqual(await view.story(), [`note ${expected.kind} ${expected.tag}`]);
    assertHas(note, expected);
    assert.match(note.message, message);
    assert.match(note.advice, /\bcould\b.*\.$/);
  });
}

function passes(behaviour, logs) {
  testOn(behaviour, logs, async (view) => {
    assert.deepEqual(await view.story(), []);
    assert.equal((await view.list("layers")).length, 1);
  });
}

async function tagsByLayer(logs) {
  const [{ layers }] = await logs.list("layers");
  return layers.map(({ name, series }) => [name, column(series, "tag")]);
}

// /api/layers

testOn(
  "layers are in the order of their weights, though gradients arrive backwards",
  network({
    "gradients/head.weight": MOVING,
    "gradients/stem.weight": MOVING,
    "weights/stem.weight": MOVING,
    "weights/stem.bias": MOVING,
    "weights/head.weight": MOVING,
  }),
  async (logs) => {
    assert.deepEqual(await tagsByLayer(logs), [
      ["stem", ["weights/stem.weight", "weights/stem.bias", "gradients/stem.weight"]],
      ["head", ["weights/head.weight", "gradients/head.weight"]],
    ]);
  },
);

testOn(
  "Keras's histograms are gathered by layer",
  network({ "dense/kernel_0": MOVING, "dense/bias_0": MOVING, "dense_1/kernel/histogram": MOVING }),
  async (logs) => {
    assert.deepEqual(await tagsByLayer(logs), [
      ["dense", ["dense/kernel_0", "dense/bias_0"]],
      ["dense_1", ["dense_1/kernel/histogram"]],
    ]);
  },
);

testOn(
  "each series of a layer has its part, and the step and size of its last point",
  {
    ".": [
      atStep(0, spread("weights/fc", 1), spread("activations/fc", 1), scalar("grad_norm/fc", 9)),
      atStep(5, spread("activations/fc", 3), scalar("grad_norm/fc", 2)),
      atStep(7, scalar("update_ratio/fc", NaN), scalar("dead_units/fc", 0.25)),
    ],
  },
  async (logs) => {
    const [{ series }] = (await logs.list("layers"))[0].layers;
    const [outputs, weights, ...scalars] = series;

    assertHas(outputs, {
      tag: "activations/fc",
      kind: "histogram",
      part: "activations",
      last_step: 5,
    });
    assertHas(weights, { tag: "weights/fc", kind: "histogram", part: "weights", last_step: 0 });
    assertClose(outputs.size / weights.size, 3, { tolerance: 1e-6 });
    assert.deepEqual(scalars, [
      { tag: "grad_norm/fc", kind: "scalar", part: "grad_norm", last_step: 5, size: 2 },
      { tag: "update_ratio/fc", kind: "scalar", part: "update_ratio", last_step: 7, size: null },
      { tag: "dead_units/fc", kind: "scalar", part: "dead_units", last_step: 7, size: 0.25 },
    ]);
  },
);

testOn(
  "a run with nothing about layers is not listed",
  {
    deep: atStep(0, spread("fc.weight", 1)),
    empty: [],
    plain: atStep(0, scalar("grad_norm", 1), spread("lengths", 1), text("weights", "none")),
  },
  async (logs) => assert.deepEqual(column(await logs.list("layers"), "name"), ["deep"]),
);

// frozen

notes(
  "weights that never change while others do are frozen",
  network({ "fc1.weight": MOVING, "fc2.weight": STILL, "fc3.weight": MOVING }),
  { kind: "frozen", tag: "fc2.weight", message: /1 of 3/ },
);

passes(
  "a bias that never changes is all right",
  network({ "fc.weight": MOVING, "fc.bias": STILL }),
);

passes(
  "weights that began to change late are not frozen",
  network({ "fc1.weight": [1, 1, 1, 1, 1, 1.1], "fc2.weight": MOVING }),
);

passes(
  "two points are too few to call weights frozen",
  network({ "fc1.weight": [1, 1], "fc2.weight": [1, 2] }),
);

passes(
  "no weights are frozen if none change",
  network({ "fc1.weight": STILL, "fc2.weight": STILL }),
);

// dead

notes(
  "the first layer whose outputs are all zero is dead, from where that began",
  network({
    "gradients/a": DIES,
    "activations/a": MOVING,
    "activations/b": DIES,
    "activations/c": DIES,
  }),
  { kind: "dead", tag: "activations/b", step: 150, message: /layer b passes nothing on/ },
);

notes(
  "gradients that are all zero show a dead layer, where no outputs are logged",
  network({ "gradients/a": DIES, "gradients/b": MOVING }),
  { kind: "dead", tag: "gradients/a", step: 150, message: /layer a gets no gradient/ },
);

notes(
  "a layer is dead if all of its units are",
  network({ "dead_units/a": repeat(6, 0.5), "dead_units/b": [0, 0, 1, 1, 1, 1] }, { as: scalar }),
  { kind: "dead", tag: "dead_units/b", step: 100 },
);

notes(
  "a dead layer is told without the frozen weights that follow from it",
  network({ "activations/a": repeat(6, 0), "weights/a": STILL, "weights/b": MOVING }),
  { kind: "dead", tag: "activations/a", step: 0 },
);

passes(
  "a layer with a few live units is not dead",
  network({ "dead_units/a": repeat(6, 0.9) }, { as: scalar }),
);
passes("a layer that came to life is not dead", network({ "activations/a": [0, 0, 0, 0, 0, 1] }));
passes("one point of zeros is no dead layer", network({ "activations/a": [1, 1, 1, 1, 1, 0] }));
passes("a bias may have no gradient", network({ "gradients/a.bias": repeat(6, 0) }));

// vanishing

function gradients(factors, prefix = "gradients") {
  return Object.fromEntries(
    factors.map((factor, index) => [`${prefix}/fc${index}`, scaled(factor)]),
  );
}

const SHRINKING = [1e-6, 1e-4, 1e-2, 1];

notes("gradients that shrink by orders toward the input vanish", network(gradients(SHRINKING)), {
  kind: "vanishing",
  tag: "gradients/fc0",
});

notes(
  "the norms of gradients show that too",
  network(gradients(SHRINKING, "grad_norm"), { as: scalar }),
  { kind: "vanishing", tag: "grad_norm/fc0" },
);

passes(
  "gradients that shrink a hundredfold do not vanish",
  network(gradients([0.01, 0.05, 0.2, 1])),
);
passes(
  "gradients that grow toward the input do not vanish",
  network(gradients([1, 1e-2, 1e-4, 1e-6])),
);
passes("one layer with small gradients is all right", network(gradients([1, 1e-6, 1, 0.9, 0.8])));

testOn(
  "where gradients vanish and nothing is learnt, the cause comes first and has the advice",
  network(gradients(SHRINKING), { loss: flat(300, 2.3) }),
  async (logs) => {
    const [cause, effect] = await logs.verdicts();

    assert.deepEqual(await logs.story(), [
      "note vanishing gradients/fc0",
      "note not_learning loss",
    ]);
    assert.deepEqual(column(effect.evidence, "tag"), [cause.tag]);
    assert.deepEqual([typeof cause.advice, effect.advice], ["string", null]);
  },
);
