// What a tag is taken for, and --role. tests/unit/role_test.c has many more names.

import assert from "node:assert/strict";
import { test } from "node:test";
import { column } from "../support/checks.js";
import { logFolder, run } from "../support/command.js";
import { scalar } from "../support/events.js";
import { serveLogs } from "../support/logs.js";
import { flat, learning, spread } from "../support/training.js";
import { atStep, curve, text } from "../support/values.js";

/** Each tag's role, split and better. */
async function meanings(t, values, options) {
  const tags = await (await serveLogs(t, { ".": atStep(0, ...values) }, options)).list("tags");
  return Object.fromEntries(
    tags.map(({ tag, role, split, better }) => [tag, [role, split, better]]),
  );
}

const scalarsOf = (byTag) => Object.keys(byTag).map((tag) => scalar(tag, 1));

test("a scalar's name gives its role, its split and which way is better", async (t) => {
  const expected = {
    cross_entropy: ["loss", null, "lower"],
    "test/nll": ["loss", "test", "lower"],
    "train/value_loss": ["loss", "train", "lower"],
    value_loss: ["loss", null, "lower"],
    loss_scale: [null, null, null],
    "rollout/ep_rew_mean": ["score", null, "higher"],
    "val/mAP": ["score", "validation", "higher"],
    val_acc1: ["score", "validation", "higher"],
    "eval/wer": ["score", "validation", "lower"],
    grad_norm: ["gradient", null, null],
    weight_norm: ["weight", null, null],
    act_norm: ["activation", null, null],
    "lr-Adam": ["learning_rate", null, null],
    epoch: ["counter", null, null],
    "time/fps": ["speed", null, "higher"],
    "system/cpu_percent": ["system", null, null],
  };

  assert.deepEqual(await meanings(t, scalarsOf(expected)), expected);
});

test("a histogram has a role by its name too, and a text has none", async (t) => {
  const histograms = ["dense/kernel", "fc1.weight.grad", "relu/output"].map((tag) =>
    spread(tag, 1),
  );

  assert.deepEqual(await meanings(t, [...histograms, text("loss", "high")]), {
    "dense/kernel": ["weight", null, null],
    "fc1.weight.grad": ["gradient", null, null],
    "relu/output": ["activation", null, null],
    loss: [null, null, null],
  });
});

test("--role overrides a guess but keeps the split, and the last match wins", async (t) => {
  const roles = [
    "*J=loss",
    "aux_loss=none",
    "m/*=score",
    "m/b=gradient",
    "k=2=counter",
    "wer=score",
  ];
  const expected = {
    "val/J": ["loss", "validation", "lower"],
    aux_loss: [null, null, null],
    "m/a": ["score", null, "higher"],
    "m/b": ["gradient", null, null],
    "k=2": ["counter", null, null],
    wer: ["score", null, "lower"],
    loss: ["loss", null, "lower"],
  };
  const options = roles.flatMap((role) => ["--role", role]);

  assert.deepEqual(await meanings(t, scalarsOf(expected), options), expected);
});

test("--role decides which series is judged as the loss", async (t) => {
  const blownUp = [...learning(200), ...flat(100, 20)];
  const root = logFolder(t, { a: curve("J", blownUp), b: curve("loss", blownUp) });
  const states = async (...options) => {
    const { stdout } = await run(["get", root, "/api/health", ...options]);
    return column(JSON.parse(stdout).runs, "state");
  };

  assert.deepEqual(await states(), ["ok", "diverged"]);
  assert.deepEqual(await states("--role", "J=loss", "--role", "loss=none"), ["diverged", "ok"]);
});

test("a --role that lacks its glob or names no role is refused", async (t) => {
  const root = logFolder(t, { a: curve("loss", [1]) });

  for (const given of ["loss", "=loss", "J=", "J=lossy"]) {
    const { status, stderr } = await run(["check", root, "--role", given]);
    assert.equal(status, 2, given);
    assert.match(stderr, /--role/);
  }
});
