// /metrics. tests/servers holds it against Prometheus itself.

import assert from "node:assert/strict";
import { test } from "node:test";
import { assertHas, range } from "../support/checks.js";
import { eventually, serveLogs } from "../support/logs.js";
import { T0, curve, double, floats, text } from "../support/values.js";

const recent = (tag, values, options) =>
  curve(tag, values, { time: Date.now() / 1000 - 30, ...options });

/** Each sample's value by its name and labels, as text. It also checks the format's rules. */
async function scrape(server, query = "") {
  const response = await server.request(`metrics?${query}`);
  const body = new TextDecoder("utf-8", { fatal: true }).decode(await response.arrayBuffer());
  assert.equal(response.status, 200, body);
  assert.equal(response.headers.get("content-type"), "text/plain; version=0.0.4; charset=utf-8");
  assert.ok(body.endsWith("\n"));

  const samples = {};
  let family;
  for (const line of body.trimEnd().split("\n")) {
    family = /^# TYPE (\w+) (gauge|counter)$/.exec(line)?.[1] ?? family;
    if (!line.startsWith("#")) {
      const [, key, name, value] = /^((\w+)(?:\{.*\})?) (\S+)$/s.exec(line);
      assert.equal(name, family, "a sample stands below its own TYPE line");
      assert.ok(!(key in samples), `${key} is there twice`);
      samples[key] = value;
    }
  }
  return samples;
}

/** One metric's values by their labels. */
function only(name, samples) {
  const entries = Object.entries(samples).filter(([key]) => key.startsWith(`${name}{`));
  return Object.fromEntries(entries.map(([key, value]) => [key.slice(name.length + 1, -1), value]));
}

function serveTwoRuns(t) {
  return serveLogs(t, {
    live: [recent("loss", [2, 0.1]), recent("lr", [1, 1])],
    old: [curve("loss", [2, NaN, NaN]), curve("lr", [1, 1, 1])],
  });
}

test("every run has its verdict, and the server its figures", async (t) => {
  const server = await serveTwoRuns(t);
  const samples = await scrape(server);
  const status = await server.get("status");

  assertHas(samples, {
    'tailboard_run_diverged{run="live"}': "0",
    'tailboard_run_diverged{run="old"}': "1",
    'tailboard_run_active{run="live"}': "1",
    'tailboard_run_active{run="old"}': "0",
    'tailboard_run_step{run="old"}': "2",
    'tailboard_run_last_write_timestamp_seconds{run="old"}': String(T0 + 2),
    [`tailboard_build_info{version="${status.version}"}`]: "1",
    tailboard_loading: "0",
    tailboard_runs: "2",
    tailboard_series: "4",
    tailboard_points: "10",
    tailboard_read_bytes: String(status.bytes_read),
    tailboard_log_bytes: String(status.bytes_total),
    tailboard_spilled_bytes: "0",
    tailboard_spill_failing: "0",
  });
  assert.ok(samples.process_resident_memory_bytes > 0 && samples.process_cpu_seconds_total >= 0);
});

test("findings and notes are counted by kind, where a run has any", async (t) => {
  const server = await serveLogs(t, {
    fine: curve("loss", [2, 1]),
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
    wreck: [curve("loss", [2, NaN]), curve("auc", [NaN])],
  });
  const samples = await scrape(server, "tag_glob=nothing*");

  assert.deepEqual(only("tailboard_run_findings", samples), {
    'run="wreck",kind="nonfinite"': "2",
  });
  assert.deepEqual(only("tailboard_run_notes", samples), { 'run="overfit",kind="overfit"': "1" });
});

test("progress is there as far as it is known", async (t) => {
  const time = Math.floor(Date.now() / 1000) - 30;
  const logs = { live: curve("x", range(11), { time }), old: curve("x", [1]) };
  const samples = await scrape(await serveLogs(t, logs, ["--total-steps", "100"]));

  assert.deepEqual(only("tailboard_run_total_steps", samples), {
    'run="live"': "100",
    'run="old"': "100",
  });
  assert.deepEqual(only("tailboard_run_steps_per_second", samples), { 'run="live"': "1" });
  assert.deepEqual(only("tailboard_run_eta_seconds", samples), { 'run="live"': "90" });
  assert.deepEqual(only("tailboard_run_total_steps", await scrape(await serveLogs(t, logs))), {});
});

test("per-tag metrics cover active runs, unless runs are chosen", async (t) => {
  const server = await serveTwoRuns(t);
  const live = { 'run="live",tag="loss"': "0.1", 'run="live",tag="lr"': "1" };
  const old = { 'run="old",tag="loss"': "NaN", 'run="old",tag="lr"': "1" };
  const scalars = async (query) => only("tailboard_scalar", await scrape(server, query));

  assert.deepEqual(await scalars(""), live);
  assert.deepEqual(await scalars("run=old"), old);
  assert.deepEqual(await scalars("run_glob=*"), { ...live, ...old });
  assert.deepEqual(only("tailboard_nonfinite_points", await scrape(server)), {
    'run="live",tag="loss"': "0",
    'run="live",tag="lr"': "0",
  });
  assert.deepEqual(only("tailboard_run_diverged", await scrape(server, "run=old")), {
    'run="old"': "1",
  });
});

test("a tag filter narrows the tags, and leaves the verdicts whole", async (t) => {
  const server = await serveTwoRuns(t);
  const verdicts = { 'run="live"': "0", 'run="old"': "1" };

  for (const [query, scalars] of [
    ["tag=lr", { 'run="live",tag="lr"': "1" }],
    ["tag_glob=*ss", { 'run="live",tag="loss"': "0.1" }],
    ["tag_glob=nothing*", {}],
  ]) {
    const samples = await scrape(server, query);
    assert.deepEqual(only("tailboard_scalar", samples), scalars, query);
    assert.deepEqual(only("tailboard_run_diverged", samples), verdicts, query);
  }
});

test("a wrong name or parameter is an error, as on any route", async (t) => {
  const server = await serveTwoRuns(t);

  for (const [query, status] of Object.entries({ "run=liv": 404, "tag=los": 404, "x=1": 400 })) {
    assert.equal((await server.request(`metrics?${query}`)).status, status, query);
  }
});

test("values are exact, and non-finite ones have Prometheus's spelling", async (t) => {
  const server = await serveLogs(t, {
    ".": [
      recent("a", [1, NaN]),
      recent("b", [Infinity, Infinity]),
      recent("c", [1, -Infinity]),
      recent("d", [NaN, 0.1 + 0.2], { as: double }),
    ],
  });
  const samples = await scrape(server);

  assert.deepEqual(Object.values(only("tailboard_scalar", samples)), [
    "NaN",
    "+Inf",
    "-Inf",
    "0.30000000000000004",
  ]);
  assert.deepEqual(Object.values(only("tailboard_nonfinite_points", samples)), [..."1211"]);
});

test("labels are escaped, and valid UTF-8 whatever a name holds", async (t) => {
  const tags = ['a"b', "c\\d", "e\nf", "g\0h", Buffer.from([0x69, 0xff]), "é}"];
  const server = await serveLogs(t, { 'r"\n': tags.map((tag) => recent(tag, [1])) });

  assert.deepEqual(
    Object.keys(only("tailboard_scalar", await scrape(server))),
    ['a\\"b', "c\\\\d", "e\\nf", "g␀h", "i\\\\xff", "é}"].map(
      (tag) => `run="r\\"\\n",tag="${tag}"`,
    ),
  );
});

test("a tag of two kinds has one sample of each metric, and text has none", async (t) => {
  const server = await serveLogs(t, {
    r: [
      recent("both", [NaN, 5]),
      recent(
        "both",
        [
          [1, NaN],
          [NaN, NaN],
        ],
        { as: floats },
      ),
      recent("note", ["hello"], { as: text }),
    ],
  });
  const samples = await scrape(server);

  assert.deepEqual(only("tailboard_scalar", samples), { 'run="r",tag="both"': "5" });
  assert.deepEqual(only("tailboard_nonfinite_points", samples), { 'run="r",tag="both"': "3" });
});

test("a run with no events has a verdict, but no time or step", async (t) => {
  const samples = await scrape(await serveLogs(t, { empty: [] }));

  assert.deepEqual(
    Object.keys(samples).filter((key) => key.includes("empty")),
    ['tailboard_run_diverged{run="empty"}', 'tailboard_run_active{run="empty"}'],
  );
});

test("a resume takes the points that it supersedes out of the metrics", async (t) => {
  const server = await serveLogs(t, { "r/1.tfevents": recent("loss", [3, NaN, NaN, NaN]) });
  const figures = async () => {
    const samples = await scrape(server);
    return ["run_diverged", "scalar", "nonfinite_points"].flatMap((name) =>
      Object.values(only(`tailboard_${name}`, samples)),
    );
  };

  assert.deepEqual(await figures(), ["1", "NaN", "3"]);
  server.write({ "r/2.tfevents": curve("loss", [2.5, 2], { step: 1, time: Date.now() / 1000 }) });
  await eventually(figures, ["0", "2", "0"]);
});

test("the metrics of many tags are streamed, and each is there once", async (t) => {
  const server = await serveLogs(t, { a: range(2000).map((i) => recent(`t${i}`, [i])) });
  const samples = await scrape(server);

  assert.equal((await server.request("metrics")).headers.get("transfer-encoding"), "chunked");
  for (const i of range(2000)) {
    assert.equal(samples[`tailboard_scalar{run="a",tag="t${i}"}`], `${i}`);
    assert.equal(samples[`tailboard_nonfinite_points{run="a",tag="t${i}"}`], "0");
  }
});
