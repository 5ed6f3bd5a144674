// The benchmark's logs, at a tenth of their size. In each run the loss has one spike and one NaN.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { sum } from "../support/checks.js";
import { serve } from "../support/logs.js";
import { tempFolder } from "../support/server.js";
import { GENLOGS } from "../support/workloads.js";

const [RUNS, TAGS, SPIKE] = [8, 25, 1000];

for (const [workload, steps] of Object.entries({ torch: 5000, tf2: 2500 })) {
  test(`${workload} keeps every point, and every spike and NaN at any bucket count`, async (t) => {
    const logs = tempFolder(t);
    execFileSync(GENLOGS, [workload, logs, "0.1"]);
    const server = await serve(t, [logs]);

    assert.equal((await server.get("status")).points, RUNS * TAGS * steps);
    for (const x of ["step", "time", "relative"]) {
      for (const count of [1, 2, 3, 100, 1000, steps - 1, steps, 1_000_000]) {
        const series = await server.list(`scalars?tag=loss&x=${x}&buckets=${count}`);
        const found = series.map(({ buckets }) => ({
          points: sum(buckets.count),
          spikes: buckets.max.filter((max) => max === SPIKE).length,
          nans: sum(buckets.nan),
        }));
        assert.deepEqual(found, Array(RUNS).fill({ points: steps, spikes: 1, nans: 1 }));
      }
    }
  });
}
