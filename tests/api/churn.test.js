// Whatever happens to the files, a running server ends up with the answers of a fresh start, and
// no whole record is lost. CHURN_SEEDS=N tries N seeds, from CHURN_FIRST_SEED on.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { range, seeded } from "../support/checks.js";
import { churn } from "../support/churn.js";
import { run } from "../support/command.js";
import { MODES, assertLikeFresh, serve } from "../support/logs.js";
import { tempFolder } from "../support/server.js";
import { FRACTION, textChurn } from "../support/text-churn.js";

const SEEDS = range(
  Number(process.env.CHURN_SEEDS ?? 2),
  Number(process.env.CHURN_FIRST_SEED ?? 1),
);
const [ROUNDS, CHANGES_PER_ROUND] = [3, 70];

async function serialsServed(server) {
  const routes = ["scalars?tag_glob=serial", "scalars?tag_glob=serial&superseded=true"];
  const series = await Promise.all(routes.map(server.list));
  return new Set(series.flat().flatMap(({ points }) => points.value));
}

/** Returns how many points there are. */
async function assertWholeNumbers(server) {
  // A column of steps that mostly do not rise is read as a value.
  const series = (await server.list("scalars")).filter(({ tag }) => tag !== "step");
  const values = series.flatMap(({ points }) => points.value);

  assert.deepEqual(
    values.filter((value) => value !== "NaN" && value % 1 !== FRACTION),
    [],
  );
  return values.length;
}

for (const seed of SEEDS) {
  for (const [mode, options] of MODES) {
    test(`files in turmoil read as they do cold, by ${mode} alone (seed ${seed})`, async (t) => {
      const random = seeded(seed);
      const logs = churn(tempFolder(t), random);
      const server = await serve(t, [logs.root, ...options]);

      for (const change of range(ROUNDS * CHANGES_PER_ROUND, 1)) {
        logs.change();

        // The server sees some states in between, and keeps verdicts and cuts that must not last.
        if (!random(4)) {
          await sleep(random(25));
          await server.get(["health", "series", "histograms?last=1"][random(3)]);
        }
        if (change % CHANGES_PER_ROUND === 0) {
          await assertLikeFresh(t, server);
          const served = await serialsServed(server);
          assert.deepEqual(
            logs.intactSerials().filter((serial) => !served.has(serial)),
            [],
          );
        }
      }
    });

    test(`so do text logs, with no half number, by ${mode} alone (seed ${seed})`, async (t) => {
      const random = seeded(seed);
      const logs = textChurn(tempFolder(t), random);
      const server = await serve(t, [logs.root, ...options]);

      for (const change of range(ROUNDS * CHANGES_PER_ROUND, 1)) {
        logs.change();

        if (!random(4)) {
          await sleep(random(25));
          await server.get("health");
          await assertWholeNumbers(server);
        }
        if (change % CHANGES_PER_ROUND === 0) {
          await assertLikeFresh(t, server);
          assert.ok((await assertWholeNumbers(server)) > 0);
        }
      }
    });
  }
}

for (const seed of SEEDS) {
  test(`files in turmoil read the same through the cache (seed ${seed})`, async (t) => {
    const random = seeded(seed);
    const logs = churn(tempFolder(t), random, { isBulky: true });
    const cache = tempFolder(t);
    const args = [logs.root, "--cache-dir", cache];
    const following = await serve(t, args);

    for (const change of range(ROUNDS * CHANGES_PER_ROUND, 1)) {
      logs.change();
      if (!random(12)) {
        await run(["check", ...args]);
      }
      if (change % (CHANGES_PER_ROUND / 2) === 0) {
        const restarted = await serve(t, args);
        await assertLikeFresh(t, restarted);
        await restarted.stop();
      }
    }
    await assertLikeFresh(t, following);
    assert.ok(readdirSync(cache).length > 0);
  });
}
