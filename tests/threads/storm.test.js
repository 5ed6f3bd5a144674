// Every thread at work at once: files load, grow, are replaced and go, while clients ask for
// everything, listen to events and set off the hook. The thread sanitizer is the main judge.

import assert from "node:assert/strict";
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { range, seeded } from "../support/checks.js";
import { logFolder } from "../support/command.js";
import { assertLikeFresh, serve, writeLogs } from "../support/logs.js";
import { startServer, until } from "../support/server.js";
import { atStep, curve, floats, hparams, image, justNow, text } from "../support/values.js";
import { subscribe } from "../support/wire.js";

const RUNS = 6;
const CLIENTS = 4;
const CHANGES = 120;
const FIRST_POINTS = 30_000;

const ROUTES = [
  ...["runs", "health", "tags", "series", "nonfinite", "histograms", "texts", "images"],
  ...["scalars?buckets=50&smooth=0.9", "scalars?last=2000&format=csv", "series?superseded=true"],
]
  .map((route) => `api/${route}${route.includes("?") ? "&" : "?"}partial=true`)
  .concat("api/status", "metrics");

const others = (step) =>
  atStep(step, floats("w", [1, NaN]), text("note", "a"), image("i", "b"), hparams({ step }));

function firstLogs() {
  const long = curve("loss", range(FIRST_POINTS).map(Math.sin));
  return Object.fromEntries(range(RUNS).map((run) => [`${run}/tfevents.1`, [long, others(0)]]));
}

function changeSomething(root, roll, step) {
  const run = roll(RUNS);
  const losses = range(1 + roll(400)).map(() => (step % 3 ? roll(100) : NaN));

  switch (roll(8)) {
    case 0:
      writeLogs(root, { [`${run}/.tfevents.new`]: curve("loss", losses) });
      renameSync(join(root, `${run}/.tfevents.new`), join(root, `${run}/tfevents.1`));
      break;
    case 1:
      rmSync(join(root, `${run}/tfevents.2`), { force: true });
      break;
    default:
      writeLogs(root, { [`${run}/tfevents.2`]: [others(step), justNow("loss", losses, step)] });
  }
}

/** Asks for routes at random, `count` times, and calls `between` after each. */
async function ask(server, roll, count, between = () => {}) {
  for (const turn of range(count)) {
    const route = ROUTES[roll(ROUTES.length)];
    const response = await server.request(route);
    assert.equal(response.status, 200, `${route}: ${await response.text()}`);
    between(turn);
  }
}

for (const [where, options] of Object.entries({ "in memory": [], spilling: ["--memory", "1M"] })) {
  test(`queries during the first load, ${where}`, async (t) => {
    const server = await startServer(t, [logFolder(t, firstLogs()), ...options]);

    await Promise.all(range(CLIENTS).map((client) => ask(server, seeded(client + 1), 15)));
    const { series } = await server.json("api/series?tag=loss");
    assert.deepEqual(
      series.map(({ count }) => count),
      Array(RUNS).fill(FIRST_POINTS),
    );
    assert.equal((await server.json("api/status")).spilled_bytes > 0, where === "spilling");
  });

  test(`queries, streams and alerts while the logs change, ${where}`, async (t) => {
    const root = logFolder(t, firstLogs());
    const server = await serve(t, [root, "--on-alert", "cat >/dev/null", ...options]);
    const streams = await Promise.all(range(CLIENTS).map(() => subscribe(server)));
    const roll = seeded(99);

    await Promise.all([
      ask(server, roll, CHANGES, (turn) => changeSomething(root, roll, FIRST_POINTS - 50 + turn)),
      ...range(CLIENTS).map((client) => ask(server, seeded(client + 1), CHANGES)),
    ]);
    writeLogs(root, { last: justNow("loss", [1, NaN, NaN, NaN]) });
    await until(() => streams.every(({ alerts }) => alerts.some(({ run }) => run === "last")));
    await assertLikeFresh(t, server);
  });
}
