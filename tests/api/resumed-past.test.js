// The non-finite points that a resume has superseded.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas } from "../support/checks.js";
import { DTYPE, tensor } from "../support/events.js";
import { exportPage } from "../support/export.js";
import { serveLogs } from "../support/logs.js";
import { atStep, curve, T0 } from "../support/values.js";

const AGAIN = { step: 2000, time: T0 + 5000 };

/** 3,000 points, which are NaN from a step on. */
const badFrom = (tag, step) =>
  curve(
    tag,
    Array.from({ length: 3000 }, (_, i) => (i < step ? 1 : NaN)),
  );

const LOGS = {
  "past/tfevents.1": [badFrom("loss", 2600), badFrom("grad_norm", 2500), badFrom("side", 2400)],
  "past/tfevents.2": ["loss", "grad_norm", "side"].map((tag) => curve(tag, [1, 1], AGAIN)),
  "sound/tfevents.1": badFrom("loss", Infinity),
  "sound/tfevents.2": curve("loss", [1, 1], AGAIN),
  "twice/tfevents.1": [badFrom("loss", 2600), badFrom("lr", 2500)],
  "twice/tfevents.2": [curve("loss", [1, NaN], AGAIN), curve("lr", [1, 1], AGAIN)],
  weights: atStep(
    0,
    tensor("weights", { dtype: DTYPE.float32, content: Float32Array.of(1, NaN), shape: [2] }),
  ),
};

test("the earliest NaN that a resume superseded is told, but is no finding or note", async (t) => {
  const server = await serveLogs(t, LOGS, ["--ignore", "side"]);
  const [past, sound, twice] = await server.list("health");

  assert.deepEqual(past.resumed_past, { tag: "grad_norm", step: 2500, restart_step: 2000 });
  assertHas(past, { state: "ok", findings: [] });
  assert.ok(past.notes.every(({ kind }) => kind !== "resumed"));
  assertHas(sound, { state: "ok", resumed_past: null });
  assertHas(twice, { state: "diverged", resumed_past: null });

  const { api } = await exportPage(t, [server.root, "--ignore", "side"]);
  const [{ notes }] = await api.runs(["past"]);
  assert.match(notes.at(-1).message, /resumed from step 2,000$/);

  const query = { runs: ["weights"], tag: "weights", kind: "tensor" };
  assert.equal((await api.nonfinite(query)).length, 1);
  assert.deepEqual(await api.nonfinite({ ...query, superseded: true }), []);
  assert.deepEqual(await api.histograms({ ...query, superseded: true }), []);
});
