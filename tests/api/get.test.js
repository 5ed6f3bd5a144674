// `tailboard get`, held against a server on the same logs. It loads only what its route asks for,
// so filters are where the two could part.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas } from "../support/checks.js";
import { logFolder, run } from "../support/command.js";
import { startRecord } from "../support/events.js";
import { serve } from "../support/logs.js";
import { fixture, tempFolder } from "../support/server.js";
import { T0, atStep, curve, floats } from "../support/values.js";

/** Latin-1 keeps every byte, so images compare too. */
async function assertLikeServer(server, routes) {
  for (const route of routes) {
    const [printed, response] = await Promise.all([
      run(["get", ...server.args, `/${route}`], { encoding: "latin1" }),
      server.request(route),
    ]);
    const body = Buffer.from(await response.arrayBuffer()).toString("latin1");

    assert.equal(printed.stdout, body, `${route}:\n${printed.stdout}\n${body}`.slice(0, 2000));
    assert.equal(printed.status, response.ok ? 0 : 1, route);
  }
}

const api = (...routes) => routes.map((route) => `api/${route}`);

test("every route has the server's body", async (t) => {
  const server = await serve(t, [fixture()]);
  const [{ images }] = await server.list("images?run=torch-healthy");

  await assertLikeServer(server, [
    ...api("runs", "health", "tags", "series", "scalars", "nonfinite", "texts", "images"),
    ...api("histograms?steps=3&bins=4", "scalars?buckets=5&smooth=0.6", "scalars?format=csv"),
    ...api("openapi.json", "health?fail=true", "series?partial=true"),
    images[0].url,
  ]);
});

test("filters give what the server gives", async (t) => {
  await assertLikeServer(
    await serve(t, [fixture()]),
    api(
      "runs?run=torch-resume&run_glob=tf2-h*",
      "runs?tag=cross_entropy",
      "health?tag=loss/train&limit=3&offset=1",
      "health?run=torch-healthy&fail=true",
      "tags?run_glob=keras*&tag_glob=*loss*",
      "series?tag=loss/train&tag_glob=*mae&offset=2&limit=9",
      "series?run=tf1-restart&tag=accuracy&split=true",
      "scalars?run_glob=torch-resume*&tag=loss/train&superseded=true",
      "scalars?tag=epoch_loss&x=relative&buckets=4",
      "nonfinite?tag_glob=grad*&last=5",
      "histograms?tag=h&from=1&to=2",
      "images?tag_glob=*&run=torch-healthy",
      "series?run_glob=nothing*",
    ),
  );
});

test("tags that are left out still count for a run's times and restarts", async (t) => {
  const root = logFolder(t, {
    "a/tfevents.1": [curve("early", [1], { time: T0 - 50 }), curve("loss", [1, 2, 3, NaN])],
    "a/tfevents.2": curve("lr", [1, 1], { step: 2, time: T0 + 100 }),
    "b/tfevents.1": [
      curve("loss", [1, 2, 3]),
      curve("lr", [1, 1, 1]),
      atStep(3, floats("lr", [1, 2])),
    ],
    "b/tfevents.2": [startRecord(1, T0 + 100), curve("lr", [1], { step: 1, time: T0 + 101 })],
  });

  await assertLikeServer(
    await serve(t, [root]),
    api(
      "scalars?tag=loss&x=relative&from=51",
      "series?tag=loss",
      "runs?tag=loss",
      "health?tag=loss",
    ),
  );
});

test("errors have the server's body, suggestions included, and status 1", async (t) => {
  const server = await serve(t, [fixture()]);
  const { stdout } = await run(["get", fixture(), "/api/scalars?tag=loss/trian"]);

  assert.match(JSON.parse(stdout).error, /no tag is named "loss\/trian".*"loss\/train"/);
  await assertLikeServer(
    server,
    api(
      "scalars?tag=loss/trian",
      "runs?run=torch-diverge",
      "health?tag=epoch_los",
      "series?run=torch-healthy&tag=cross_entropy",
      "scalars?run=torch-diverges&tag=grads/head",
      "histograms?tag=grads/haed",
      "image?run=torch-healthy&tag=x&id=0",
      "scalars?bukets=5",
      "scalars?buckets=0",
      "scalar",
    ),
  );
});

test("names are decoded as the server decodes them", async (t) => {
  const root = logFolder(t, {
    "a b": ["x&y=z", "100%", "é+", "nul\0"].map((tag) => curve(tag, [1])),
  });

  await assertLikeServer(
    await serve(t, [root]),
    api("series?run=a+b&tag=x%26y=z&&tag=100%25", "tags?tag=é%2B&tag=nul%00", "tags?tag=%ff"),
  );
});

test("/api/status counts as the server does, and says that it is not live", async (t) => {
  const server = await serve(t, [fixture()]);
  const printed = JSON.parse((await run(["get", fixture(), "api/status"])).stdout);

  assert.deepEqual(printed, {
    ...(await server.get("status")),
    live: false,
    revision: printed.revision,
  });
});

test("/api/events is refused instead of waited on", async () => {
  const { status, stdout } = await run(["get", fixture(), "/api/events"]);

  assert.equal(status, 1);
  assert.match(JSON.parse(stdout).error, /only `tailboard serve`/);
});

test("with no logs or no route, the status is 2 and nothing is printed", async (t) => {
  const empty = tempFolder(t);

  for (const args of [[empty, "/api/health"], [join(empty, "x"), "/api/runs"], [fixture()], []]) {
    assertHas(await run(["get", ...args]), { status: 2, stdout: "" });
  }
});

test("asking for one tag does not make a writer seem to have ended early", async (t) => {
  const root = logFolder(t, {
    "r/tfevents.1": [curve("acc", [1, 2, 3]), curve("loss", Array(20).fill(1), { time: T0 + 3 })],
    "r/tfevents.2": curve("acc", [4, 5, 6], { time: T0 + 10 }),
  });
  const { stdout } = await run(["get", root, "/api/scalars?tag=acc"]);

  assert.deepEqual(JSON.parse(stdout).series[0].points.value.toSorted(), [1, 2, 3, 4, 5, 6]);
});
