// /api/openapi.json, held against the server: its routes, its parameters and its real replies.

import assert from "node:assert/strict";
import { linkSync, readFileSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import Ajv from "ajv/dist/2020.js";
import { column, range } from "../support/checks.js";
import { logFolder } from "../support/command.js";
import { consoleLines, textFolder } from "../support/endings.js";
import { histogram, scalar, summaryRecord } from "../support/events.js";
import { UNWATCHED, serve, serveLogs } from "../support/logs.js";
import { fixture, tempFolder, until } from "../support/server.js";
import { atStep, curve, floats, hparams, image, justNow } from "../support/values.js";
import { audio, chartLayout, prCurve, strings, text, wav } from "../support/values.js";
import { subscribe } from "../support/wire.js";

const source = (path) => readFileSync(new URL(`../../server/api/${path}`, import.meta.url), "utf8");
const description = JSON.parse(source("openapi.json"));

const ODD_VALUES = [
  scalar("x", NaN),
  floats("t", [NaN, NaN]),
  histogram("h", { min: -Infinity, max: NaN, limits: [1], counts: [Infinity], num: NaN }),
  strings("table", ["a", "b"]),
  image("picture", "no image at all"),
  audio("speech", wav(4)),
  audio("speech", ""),
  prCurve("pr", [
    [2, NaN],
    [1, 0],
  ]),
  chartLayout([
    { title: "a", charts: [{ title: "b", margins: [{ value: "x", lower: "", upper: "" }] }] },
  ]),
];

/** What real writers seldom log. */
const ODD_LOGS = {
  empty: [],
  damaged: Buffer.alloc(100, "not an event file"),
  ahead: curve("x", [1], { time: 4e9 }),
  backwards: [atStep(5, scalar("x", 1)), atStep(-5, scalar("x", 1))],
  timeless: [NaN, Infinity, 0].map((time) => summaryRecord(0, ODD_VALUES, time)),
  overfit: [
    curve(
      "loss",
      range(40).map((step) => 1 / (step + 1)),
    ),
    curve(
      "val_loss",
      range(40).map((step) => 1 + Math.abs(step - 10) / 10),
    ),
  ],
  "resumed/tfevents.1": curve("x", [1, 1, NaN], { time: 1e9 }),
  "resumed/tfevents.2": curve("x", [1, 1], { step: 1, time: 1e9 + 100 }),
  tuned: atStep(0, hparams({ lr: 0.1, name: "adam", amp: true, clip: Infinity })),
};

const POINT_ROUTES = [
  "series",
  "scalars",
  "histograms",
  "texts",
  "images",
  "nonfinite",
  "steps",
  "audio",
  "pr_curves",
  "layouts",
];
const ROUTES = [
  ...["status", "runs", "tags", "layers", "health", "health?fail=true", "openapi.json"],
  ...POINT_ROUTES.flatMap((route) => [`${route}?last=9`, `${route}?split=true&superseded=true`]),
  ...["series", "series?last=0", "histograms?bins=3&steps=3", "scalars?smooth=0.5&last=20"],
  ...["scalars?buckets=9&smooth=0.5", "scalars?buckets=3&x=time", "scalars?buckets=1&limit=0"],
  ...["", "&buckets=2"].map((more) => `scalars?from=3&to=5&neighbours=true&smooth=0.5${more}`),
  ...["scalars?format=csv&last=1", "scalars?format=csv&smooth=0.5&last=1"],
  ...["tags?top=1&since=0", "runs?run=nobody", "series?limit=x", "image", "clip", "events?x=1"],
];

function resolve(item) {
  const keys = item.$ref?.split("/").slice(1);
  return keys ? keys.reduce((parent, key) => parent[key], description) : item;
}

const parametersOf = (path) => description.paths[path].get.parameters.map(resolve);

/**
 * The description allows for fields of later versions. This validator does not, and it also keeps
 * in `unseen` the described fields that no reply has had yet.
 */
function strictValidator() {
  const ajv = new Ajv({ strictTypes: false, formats: { int64: true } });
  const unseen = new Set();

  function tighten(node, path) {
    if (node === null || typeof node !== "object") {
      return node;
    }
    const entries = Object.entries(node).map(([key, value]) => [
      key,
      tighten(value, [...path, key]),
    ]);
    const copy = Array.isArray(node) ? column(entries, 1) : Object.fromEntries(entries);

    if (node.properties && !path.at(-1).endsWith("Base")) {
      copy.unevaluatedProperties = false;
    }
    if (path.at(-2) === "properties") {
      unseen.add((copy.field = path.join("/")));
    }
    return copy;
  }

  ajv.addVocabulary(Object.keys(description));
  ajv.addKeyword({ keyword: "field", validate: (name) => unseen.delete(name) || true });
  ajv.addSchema(tighten(description, []), "api");

  /** `keys` lead from the top of the description to a schema. */
  function check(keys, value, label) {
    const pointer = keys.map((key) => key.replaceAll("/", "~1")).join("/");
    assert.ok(ajv.validate(`api#/${pointer}`, value), `${label}: ${ajv.errorsText()}`);
  }
  return { check, unseen };
}

/** Holds a route's status, type and body against the description. Returns the body. */
async function checkReply(server, check, route) {
  const response = await server.request(route);
  const path = new URL(response.url).pathname;
  const [type] = response.headers.get("content-type").split(";");
  const body = await (type === "application/json" ? response.json() : response.text());

  const { responses } = description.paths[path].get;
  const status = response.status in responses ? String(response.status) : "default";
  const keys = responses[status].$ref?.split("/").slice(1);
  const media = resolve(responses[status]).content[type];

  assert.ok(media, `${route} is not described as ${type}`);
  if (media.schema) {
    const place = keys ?? ["paths", path, "get", "responses", status];
    check([...place, "content", type, "schema"], body, route);
  }
  return body;
}

async function checkLogs(t, check, root) {
  const server = await serve(t, [root]);
  const [{ images }] = await server.list("images");

  for (const route of [...ROUTES.map((each) => `api/${each}`), images[0].url]) {
    await checkReply(server, check, route);
  }
}

async function checkOutcome(t, check) {
  const server = await serve(t, [textFolder(t, { "train.log": `${consoleLines(0, 30)}Killed\n` })]);

  for (const route of ["runs", "health", "console?run=."]) {
    await checkReply(server, check, `api/${route}`);
  }
}

/** The file is emptied under another name, which the watch on its folder does not hear of. */
async function checkLostPoints(t, check) {
  const logs = { "tfevents.1": atStep(0, floats("t", [1, 2]), text("note", "hello")) };
  const root = logFolder(t, logs);
  const otherName = join(tempFolder(t), "link");
  linkSync(join(root, "tfevents.1"), otherName);
  const server = await serve(t, [root, ...UNWATCHED]);

  truncateSync(otherName);
  for (const route of ["histograms", "texts"]) {
    const { series } = await checkReply(server, check, `api/${route}`);
    assert.match(series[0][route][0].error, /changed or gone/);
  }
}

async function checkEvents(t, check) {
  const server = await serveLogs(t, { "a/tfevents.1": curve("loss", [2, 1]) });
  const { response, updates, alerts } = await subscribe(server);
  const type = response.headers["content-type"];
  const keys = ["paths", "/api/events", "get", "responses", "200", "content", type, "x-events"];

  await until(() => updates.length);
  server.write({ "a/tfevents.2": justNow("loss", [NaN, NaN, NaN], 2) });
  await until(() => alerts.length);
  rmSync(join(server.root, "a/tfevents.2"));
  await until(() => alerts.length === 3);

  assert.deepEqual(column(alerts, "kind"), ["diverged", "recovered", "quiet"]);
  updates.forEach((update) => check([...keys, "update"], update, "update"));
  alerts.forEach((alert) => check([...keys, "alert"], alert, "alert"));
}

test("real replies have only the described fields, and between them all of those", async (t) => {
  const { check, unseen } = strictValidator();

  await checkLogs(t, check, fixture());
  await checkLogs(t, check, logFolder(t, ODD_LOGS));
  await checkOutcome(t, check);
  await checkLostPoints(t, check);
  await checkEvents(t, check);
  assert.deepEqual([...unseen], []);
});

test("a field that is undocumented, missing or of another type fails", async (t) => {
  const { check } = strictValidator();
  const run = await (await serveLogs(t, { a: curve("loss", [NaN]) })).one("health");
  const attempt = (change) => () =>
    check(["components", "schemas", "Verdict"], { ...run, ...change }, "a run");

  attempt({})();
  assert.throws(attempt({ extra: 1 }), /unevaluated/);
  assert.throws(attempt({ first: { ...run.first, extra: 1 } }), /unevaluated/);
  assert.throws(attempt({ name: undefined }), /required/);
  assert.throws(attempt({ active: "true" }), /boolean/);
});

test("the server serves this description, which has its version", async (t) => {
  const server = await serveLogs(t, {});

  assert.deepEqual(await server.get("openapi.json"), description);
  assert.equal(description.info.version, (await server.get("status")).version);
});

test("the routes and their parameters are exactly the server's", async (t) => {
  const server = await serveLogs(t, {});
  const paths = Object.keys(description.paths);

  // No reply lists the routes, so they are read off the server's table.
  assert.deepEqual(
    [...paths].sort(),
    source("api.c")
      .match(/(?<=\{")\/api\/[^"]+/g)
      .sort(),
  );

  for (const path of paths) {
    const { error } = await server.get(`${path.replace("/api/", "")}?unheard_of=1`, 400);
    const taken = error.split(" takes ")[1].split(", ");
    assert.deepEqual(column(parametersOf(path), "name").sort(), taken.sort(), path);
  }
});

/** Values at the edges of what a schema allows, and just beyond them. */
function edgesOf({ type, minimum, maximum, exclusiveMaximum, enum: names }) {
  const good = names ?? (type === "boolean" ? [true, false] : [minimum ?? -0.5, maximum]);
  const bad = ["text", minimum - 1, maximum + 1, exclusiveMaximum, type === "integer" ? 1.5 : NaN];
  const defined = (values) => values.filter((value) => value !== undefined && !Number.isNaN(value));

  return { good: defined(good), bad: defined(bad) };
}

test("the server takes the values that a parameter's schema allows, and no others", async (t) => {
  const server = await serveLogs(t, {});

  for (const route of ["health", "scalars", "histograms"]) {
    for (const { name, schema } of parametersOf(`/api/${route}`)) {
      const stem = `${route}?${["low", "high"].includes(name) ? "bins=1&" : ""}${name}=`;
      const { good, bad } = schema.type === "array" ? { good: [], bad: [] } : edgesOf(schema);

      await Promise.all(good.map((value) => server.text(stem + value, 200)));
      await Promise.all(bad.map((value) => server.text(stem + value, 400)));
    }
  }
});
