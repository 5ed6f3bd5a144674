// The points just outside a range of scalars, from the server and from an exported file.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, range } from "../support/checks.js";
import { scalar } from "../support/events.js";
import { exportPage } from "../support/export.js";
import { serveLogs } from "../support/logs.js";
import { atStep, curve, T0 } from "../support/values.js";

const LOGS = {
  sparse: [1, 4, NaN, 8].map((value, i) => atStep(i * 1000, scalar("x", value))),
  repeated: range(4000).map((i) => atStep(i < 2000 ? 1 : 3, scalar("x", i))),
  "resumed/tfevents.1": curve("x", range(3000)),
  "resumed/tfevents.2": curve("x", [-1, -2], { step: 2000, time: T0 + 5000 }),
};

const point = (step, value, x = step) => ({ x, step, value });

test("neighbours are the nearest points that count, on any axis", async (t) => {
  const server = await serveLogs(t, LOGS);
  const { api } = await exportPage(t, [server.root]);

  for (const [run, x, bounds, expected] of [
    ["sparse", "step", [100, 200], [point(0, 1), point(1000, 4)]],
    ["sparse", "step", [0, 1000], [null, point(2000, "NaN")]],
    ["sparse", "relative", [2500, 3000], [point(2000, "NaN"), null]],
    ["sparse", "time", [T0 + 1, T0 + 2], [point(0, 1, T0), point(1000, 4, T0 + 1000)]],
    ["repeated", "step", [2, 2], [point(1, 1999), point(3, 2000)]],
    ["resumed", "step", [1024, 1999], [point(1023, 1023), point(2000, -1)]],
    ["resumed", "step", [2500, 2600], [point(2001, -2), null]],
  ]) {
    const asked = `scalars?run=${run}&x=${x}&from=${bounds[0]}&to=${bounds[1]}&neighbours=true`;
    const query = { runs: [run], tag: "x", x, range: bounds, buckets: 4, neighbours: true };
    const [exported] = JSON.parse(JSON.stringify(await api.scalars(query)));

    for (const { before, after } of [
      await server.one(asked),
      await server.one(`${asked}&buckets=4`),
      exported,
    ]) {
      assert.deepEqual([before, after], expected, asked);
    }
  }

  const smoothed = await server.one("scalars?run=sparse&to=5&smooth=0.5&neighbours=true");
  assert.deepEqual([smoothed.before, smoothed.after], [null, { ...point(1000, 4), smoothed: 3 }]);
  assertHas(await server.one("scalars?run=sparse&from=500&last=1&neighbours=true"), {
    before: point(0, 1),
  });
  assert.ok(!("before" in (await server.one("scalars?run=sparse&from=5"))));
  assert.match(await server.text("scalars?format=csv&neighbours=true", 400), /neighbours/);
});
