// The rules on curves that are as noisy, and as long, as real ones.

import assert from "node:assert/strict";
import { test } from "node:test";

import { scalar, summaryRecord } from "../support/events.js";
import { serveLogs } from "../support/logs.js";

const START = 1.7e9;

/** Normal values, the same at every run. */
function normalFrom(seed) {
  const uniform = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  return () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
}

/** `valuesAt` gives a step's values by tag. A step takes a second. */
function records(steps, valuesAt) {
  return Array.from({ length: steps }, (_, step) => {
    const values = Object.entries(valuesAt(step)).map(([tag, value]) => scalar(tag, value));
    return summaryRecord(step, values, START + step);
  });
}

test("a loss of small batches is no blow-up at any of its first points", async (t) => {
  const normal = normalFrom(1);
  const logs = {};

  for (let run = 0; run < 12; run++) {
    const all = records(50, (step) => ({
      loss: (1 + Math.exp(-step / 20)) * Math.exp(0.5 * normal()),
    }));
    for (let points = 8; points <= all.length; points++) {
      logs[`${run}-${points}`] = all.slice(0, points);
    }
  }

  const runs = await (await serveLogs(t, logs)).list("health");
  assert.equal(runs.length, Object.keys(logs).length);
  assert.deepEqual(
    runs.flatMap(({ findings }) => findings),
    [],
  );
});

test("in a long run, trouble is placed at its very step, with what came before", async (t) => {
  const [STEPS, AT] = [9000, 5517];
  const normal = normalFrom(2);
  const healthy = (step) => (0.5 + 3 * Math.exp((-6 * step) / STEPS)) * (1 + 0.1 * normal());
  const lr = (step) => (step < AT ? 0.001 : 0.05);

  const server = await serveLogs(t, {
    sudden: records(STEPS, (step) => ({
      loss: healthy(step) + (step < AT + 3 ? 0 : 5),
      lr: lr(step),
    })),
    slow: records(STEPS, (step) => ({
      loss: healthy(step) + Math.min(6, Math.max(0, step - AT) / 100),
      lr: lr(step),
    })),
    spike: records(STEPS, (step) => ({
      loss: healthy(step) + (step === AT ? 8 : 0),
      grad_norm: (step >= AT - 12 && step <= AT ? 30 : 1) * (1 + 0.1 * normal()),
    })),
  });
  const told = async (run) => {
    const { findings, notes } = await server.one(`health?run=${run}`);
    const [{ kind, step, evidence }] = [...findings, ...notes];
    return { kind, step, before: evidence.map((each) => [each.tag, each.step]) };
  };

  assert.deepEqual(await told("sudden"), { kind: "blowup", step: AT + 3, before: [["lr", AT]] });
  assert.deepEqual((await told("slow")).before, [["lr", AT]]);
  assert.deepEqual(await told("spike"), {
    kind: "spike",
    step: AT,
    before: [["grad_norm", AT - 12]],
  });
});

test("a total that is NaN from the start is broken, though a few terms are finite", async (t) => {
  const server = await serveLogs(t, {
    total: records(2, () => ({ "loss/g/total": NaN, "loss/g/dur": 1, "loss/g/fm": 2 })),
    placeholder: records(2, () => ({ loss: 1, "loss/box": NaN, "loss/mask": NaN })),
  });

  assert.equal((await server.one("health?run=total")).state, "diverged");
  assert.equal((await server.one("health?run=placeholder")).state, "warning");
});

test("an agent that begins to learn after gathering experience has not slowed down", async (t) => {
  const timeOf = (step) => START + 0.01 * Math.min(step, 25) + Math.max(step - 25, 0);
  const run = (tag) =>
    Array.from({ length: 100 }, (_, step) =>
      summaryRecord(step, [scalar(tag, step)], timeOf(step)),
    );
  const server = await serveLogs(t, { agent: run("reward"), other: run("accuracy") });
  const kinds = async (name) =>
    (await server.one(`health?run=${name}`)).notes.map(({ kind }) => kind);

  assert.deepEqual(await kinds("agent"), []);
  assert.deepEqual(await kinds("other"), ["slowdown"]);
});

test("times near the largest double are judged without harm", async (t) => {
  const timeOf = (step) => 1e160 * (1 + step + 2 * Math.max(step - 30, 0));
  const run = Array.from({ length: 60 }, (_, step) =>
    summaryRecord(step, [scalar("loss", 1 / (step + 1))], timeOf(step)),
  );

  assert.equal((await (await serveLogs(t, { run })).one("health")).state, "ok");
});
