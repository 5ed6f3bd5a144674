// The routes that list things, and what all routes share: filters, paging and errors.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, column, range } from "../support/checks.js";
import { scalar } from "../support/events.js";
import { eventually, serve, serveLogs } from "../support/logs.js";
import { T0, atStep, curve, floats, hparams, image, text } from "../support/values.js";

const SERIES_ROUTES = ["series", "scalars", "histograms", "texts", "images", "nonfinite"];
const ROUTES = ["status", "events", "runs", "health", "tags", ...SERIES_ROUTES];

const SWEEP = {
  "sweep/b": [curve("loss/val", [4]), curve("loss/train", [5, 6])],
  "sweep/a": [curve("lr", [1]), curve("loss/train", [2, 3])],
  base: [curve("loss/train", [7]), atStep(0, floats("weights", [1, 2]), text("notes", "hi"))],
};

async function names(server, route) {
  return (await server.list(route)).map(({ run, tag }) => `${run} ${tag}`);
}

test("status counts runs, series, points of every kind, and bytes", async (t) => {
  const server = await serveLogs(t, SWEEP);
  const bytes = Buffer.concat(Object.values(SWEEP).flat()).length;
  const { version, revision, ...counts } = await server.get("status");

  assert.match(version, /^\d+\.\d+\.\d+$/);
  assert.ok(Number.isInteger(revision));
  assertHas(counts, { loading: false, runs: 3, series: 7, points: 9, logdirs: [server.root] });
  assertHas(counts, { bytes_read: bytes, bytes_total: bytes });
});

test("a run has its times and last step, which are null while its files are empty", async (t) => {
  const server = await serveLogs(t, {
    empty: [],
    full: [curve("loss", [1, 2, 3], { step: 10 }), curve("epoch", [1], { time: T0 + 20.5 })],
  });
  const plain = {
    state: "ok",
    active: false,
    lacks_loss: false,
    outcome: null,
    has_job: false,
    machine_only: false,
    restarts: [],
    hparams: {},
    notices: [],
  };
  const unknown = { total_steps: null, steps_per_second: null, eta_seconds: null };

  assert.deepEqual(await server.list("runs"), [
    {
      ...plain,
      name: "empty",
      trial: "empty",
      first_time: null,
      last_time: null,
      last_step: null,
      progress: unknown,
    },
    {
      ...plain,
      name: "full",
      trial: "full",
      first_time: T0 + 10,
      last_time: T0 + 20.5,
      last_step: 12,
      progress: { ...unknown, steps_per_second: 1 },
    },
  ]);
});

test("hyperparameters fill their run, and are no series", async (t) => {
  const settings = { lr: 0.001, layers: 12, optimizer: 'adam "w"', amp: true, tied: false };
  const server = await serveLogs(t, {
    ".": atStep(0, hparams({ ...settings, clip: Infinity }), scalar("loss", 1)),
  });

  assert.deepEqual((await server.one("runs")).hparams, { ...settings, clip: "Infinity" });
  assert.deepEqual(column(await server.list("tags"), "tag"), ["loss"]);
});

test("tags are listed once, with their kind, their role and how many runs have them", async (t) => {
  const server = await serveLogs(t, SWEEP);

  const tags = await server.list("tags");

  assert.equal(
    Object.keys(tags[0]).join(" "),
    "tag kind runs role split better scope rl_or_gan points last_step",
  );
  assert.deepEqual(tags.map(Object.values), [
    ["loss/train", "scalar", 3, "loss", "train", "lower", "total", false, 2, 1],
    ["loss/val", "scalar", 1, "loss", "validation", "lower", "total", false, 1, 0],
    ["lr", "scalar", 1, "learning_rate", null, null, null, false, 1, 0],
    ["notes", "text", 1, null, null, null, null, false, 1, 0],
    ["weights", "tensor", 1, "weight", null, null, null, false, 1, 0],
  ]);
  assertHas(await server.one("tags?run_glob=sweep/*&tag=loss/train"), { runs: 2 });
});

test("the top tags of a run are those with no number, and then its losses and scores", async (t) => {
  const tags = ["a/1", "a/2", "lr", "top1"];
  const server = await serveLogs(t, { ".": tags.map((tag) => curve(tag, [1])) });

  for (const [top, wanted] of [
    [1, ["lr"]],
    [3, ["a/1", "lr", "top1"]],
    [9, tags],
  ]) {
    const reply = await server.get(`tags?top=${top}`);
    assert.deepEqual([column(reply.tags, "tag"), reply.left_out], [wanted, 4 - wanted.length]);
  }
});

test("a list of tags can be asked for only what has grown since an earlier one", async (t) => {
  const server = await serveLogs(t, { ".": ["a", "b", "c"].map((tag) => curve(tag, [1, 2])) });
  let cursor = 0;

  async function after(...records) {
    const { points } = await server.get("status");
    server.write({ ".": records });
    await eventually(async () => (await server.get("status")).points, points + records.length);

    const reply = await server.get(`tags?top=2&since=${cursor}`);
    cursor = reply.cursor;
    return [reply.changes_only, ...reply.tags.map((one) => one.tag + one.points)];
  }
  const next = (tag, step) => curve(tag, [3], { step });

  assert.deepEqual(await after(), [false, "a2", "b2"]);
  assert.deepEqual(await after(), [true]);
  assert.deepEqual(await after(next("b", 2)), [true, "b3"]);
  assert.deepEqual(await after(next("a", 2)), [true, "a3"]);
  assert.deepEqual(await after(next("a", 3), next("b", 3), next("c", 3)), [false, "a4", "b4"]);
  assert.deepEqual(await after(next("a_new", 3)), [false, "a4", "a_new1"]);

  const other = await serve(t, server.args);
  assert.equal((await other.get(`tags?since=${cursor}`)).changes_only, false);
});

test("long curves and long spans of NaN are told as exactly as short ones", async (t) => {
  const values = Array.from({ length: 40_000 }, (_, i) => (i > 35_000 ? NaN : i % 7));
  const server = await serveLogs(t, { ".": curve("x", values) });

  let [average, bias] = [0, 1];
  const smoothed = values.slice(0, 35_001).map((value) => {
    average = average * 0.999 + (1 - 0.999) * value;
    return average / (1 - (bias *= 0.999));
  });
  const { buckets } = await server.one("scalars?buckets=1&from=2000&smooth=0.999");
  const mean = smoothed.slice(2000).reduce((sum, value) => sum + value) / 33_001;

  assert.ok(Math.abs(buckets.smoothed[0] - mean) < 1e-10);
  assertHas((await server.one("scalars?from=34000&to=34000&smooth=0.999")).points, {
    smoothed: [smoothed[34_000]],
  });
  assertHas(await server.one("series"), { last_finite: 0 });
  assertHas((await server.one("nonfinite")).spans[0], {
    first_step: 35_001,
    last_step: 39_999,
    count: 4999,
  });
});

test("a series' figures are over its finite values, and count the others", async (t) => {
  const values = [2, -1, NaN, 8, Infinity, 3, -Infinity, NaN];
  const server = await serveLogs(t, {
    ".": [curve("mixed", values, { step: 10 }), curve("never", [NaN])],
  });

  assert.deepEqual(await server.one("series?tag=mixed"), {
    ...{ run: ".", tag: "mixed", kind: "scalar", count: 8, superseded: 0 },
    ...{ first_step: 10, last_step: 17, last_time: T0 + 17, last: "NaN", last_finite: 3 },
    ...{ min: -1, step_of_min: 11, max: 8, step_of_max: 13, mean: 3 },
    ...{ nonfinite: 4, nan: 2, pos_inf: 1, neg_inf: 1 },
  });
  assertHas(await server.one("series?tag=never"), {
    ...{ last_finite: null, min: null, step_of_min: null, max: null, step_of_max: null },
    ...{ mean: null, count: 1, nan: 1 },
  });
});

test("a tag logged as several kinds is several series, each on its own route", async (t) => {
  const server = await serveLogs(t, {
    ".": [scalar("x", 1), floats("x", [1, 2]), image("x", "GIF89a"), text("x", "hi")].map(
      (value, step) => atStep(step, value),
    ),
  });
  const kinds = { scalars: "scalar", histograms: "tensor", images: "image", texts: "text" };

  assert.deepEqual(column(await server.list("series?tag=x"), "count"), [1, 1, 1, 1]);
  for (const [route, kind] of Object.entries(kinds)) {
    assertHas(await server.one(`${route}?tag=x`), { kind });
  }
});

test("names and patterns pick series, repeat, and add up", async (t) => {
  const server = await serveLogs(t, SWEEP);
  const picks = {
    "run=sweep/a": ["sweep/a loss/train", "sweep/a lr"],
    "tag=lr&tag=loss/val&tag=lr": ["sweep/a lr", "sweep/b loss/val"],
    "run=sweep/b&run=base&tag=loss/train": ["base loss/train", "sweep/b loss/train"],
    "run_glob=s*b": ["sweep/b loss/train", "sweep/b loss/val"],
    "run_glob=sweep/[!b]&tag_glob=l?": ["sweep/a lr"],
    "tag=lr&tag_glob=*val&tag_glob=*/v*": ["sweep/a lr", "sweep/b loss/val"],
    "run=base&run_glob=*/a&tag_glob=*train": ["base loss/train", "sweep/a loss/train"],
    "tag_glob=loss": [],
    "run_glob=BASE": [],
  };

  for (const [query, expected] of Object.entries(picks)) {
    assert.deepEqual(await names(server, `series?${query}`), expected, query);
    assert.deepEqual(await names(server, `scalars?${query}`), expected, query);
  }
});

test("a tag filter keeps the runs that have such a tag", async (t) => {
  const server = await serveLogs(t, SWEEP);

  for (const route of ["runs", "health"]) {
    assertHas(await server.one(`${route}?tag=lr`), { name: "sweep/a" });
    assertHas(await server.one(`${route}?tag_glob=*val`), { name: "sweep/b" });
  }
});

test("every list is sorted by run, then tag, and can be read page by page", async (t) => {
  const values = ["z", "m"].flatMap((tag) => [
    scalar(`${tag}-scalar`, NaN),
    floats(`${tag}-tensor`, [1, 2]),
    text(`${tag}-text`, "hi"),
    image(`${tag}-image`, "GIF89a"),
  ]);
  const records = atStep(0, ...values);
  const server = await serveLogs(t, { c: records, a: records, "a/b": records, "a-b": records });

  for (const route of ["runs", "health", "tags", ...SERIES_ROUTES]) {
    const all = await server.list(route);
    const keys = all.map(({ name, run, tag }) => [name, run, tag].join("\0"));

    assert.ok(all.length >= 4, route);
    assert.deepEqual(keys, [...keys].sort(), route);
    assert.deepEqual(await server.list(`${route}?limit=2&offset=1`), all.slice(1, 3), route);
    assert.deepEqual(await server.list(`${route}?offset=3`), all.slice(3), route);
    assert.deepEqual(await server.list(`${route}?limit=0`), [], route);
    assert.deepEqual(await server.list(`${route}?offset=1000`), [], route);
    assert.deepEqual(await server.list(`${route}?partial=true`), all, route);
  }
});

test("a sweep of hundreds of runs is listed whole", async (t) => {
  const runs = range(300, 100).map((seed) => `seed-${seed}`);
  const logs = Object.fromEntries(runs.map((run) => [run, curve("loss", [1])]));
  const server = await serveLogs(t, logs);

  assert.deepEqual(column(await server.list("runs"), "name"), runs);
  assertHas(await server.one("tags"), { runs: 300 });
});

test("an unknown parameter is a 400 that names it, on every route", async (t) => {
  const server = await serveLogs(t, SWEEP);
  const misplaced = ["scalars?Tag", "scalars?bins", "histograms?buckets", "runs?fail"];

  for (const route of [...ROUTES.map((each) => `${each}?colour`), ...misplaced]) {
    const { error } = await server.get(`${route}=1`, 400);
    assert.ok(error.includes(`"${route.split("?")[1]}"`), error);
  }
});

test("a malformed parameter is a 400 that names it", async (t) => {
  const server = await serveLogs(t, SWEEP);
  const malformed = {
    series: ["limit=-1", "limit=1.5", "limit=", "limit", "limit=1&limit=2", "offset=x"],
    health: ["fail=yes", "partial=maybe", "offset=99999999999999999999"],
    scalars: [
      ...["x=epoch", "from=one", "from=NaN", "to=1x", "to=", "to=nan&x=time", "last=-1"],
      ...["split=2", "superseded=no", "buckets=0", "buckets=1000001", "buckets=2%00"],
      ...["smooth=1", "smooth=-0.1", "smooth=nan", "format=xml", "buckets=2&format=csv"],
    ],
    histograms: ["steps=0", "bins=0", "bins=10001", "low=0", "high=inf&bins=2"],
    "histograms?bins=2": ["low=2&high=1"],
  };

  for (const [route, queries] of Object.entries(malformed)) {
    for (const query of queries) {
      const { error } = await server.get(route + (route.includes("?") ? "&" : "?") + query, 400);
      assert.ok(error.includes(`"${query.split("=")[0]}"`), `${query}: ${error}`);
    }
  }
});

test("a name that matches nothing is a 404 that offers the nearest", async (t) => {
  const server = await serveLogs(t, SWEEP);
  const errors = {
    "runs?run=bsae": /"bsae".*nearest are "base"/,
    "scalars?run=base&run=sweep/c": /"sweep\/c".*nearest are "sweep\/a", "sweep\/b"/,
    "series?tag=Loss/Train": /"Loss\/Train".*nearest are "loss\/train"/,
    "tags?tag=val": /"val".*nearest are "loss\/val"/,
    "health?tag=loss/*": /"loss\/\*".*nearest/,
    "scalars?run=base&tag=lr": /"lr" in the chosen runs/,
    "scalars?tag=weights": /"weights" is of kind tensor/,
    scalar: /nearest are "\/api\/scalars"/,
  };

  for (const [route, pattern] of Object.entries(errors)) {
    assert.match((await server.get(route, 404)).error, pattern);
  }
});

test("with no logs at all, every list is empty", async (t) => {
  const server = await serveLogs(t, {});

  for (const route of ["runs", "health", "tags", "scalars?buckets=9", ...SERIES_ROUTES]) {
    assert.deepEqual(await server.list(route), [], route);
  }
  assert.match((await server.get("series?tag=loss", 404)).error, /"loss"/);
});
