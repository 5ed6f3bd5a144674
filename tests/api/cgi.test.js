// The program as a web server runs it: a request in the environment, a response on its output.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { assertHas, column, range } from "../support/checks.js";
import { scalar, summaryRecord } from "../support/events.js";
import { serve, writeLogs } from "../support/logs.js";
import { binary, fixture, tempFolder, until } from "../support/server.js";
import { T0, curve } from "../support/values.js";
import { assertGuarded } from "../support/wire.js";

const BUSYBOX = { SERVER_SOFTWARE: "busybox httpd/1.35.0" };

/** One request for `target`, which is what follows the program's name in the URL. */
function cgi(logs, target, variables = {}, [program, ...args] = [binary]) {
  const [path, query = ""] = target.split(/\?(.*)/);
  const env = {
    PATH: process.env.PATH,
    XDG_CACHE_HOME: process.env.XDG_CACHE_HOME,
    GATEWAY_INTERFACE: "CGI/1.1",
    REQUEST_METHOD: "GET",
    SCRIPT_NAME: "/cgi-bin/tailboard",
    PATH_INFO: path,
    QUERY_STRING: query,
    TAILBOARD_LOGDIR: logs,
    ...variables,
  };
  const { status, stdout, stderr } = spawnSync(program, args, { env, maxBuffer: Infinity });
  assert.equal(status, 0, String(stderr));

  const end = stdout.indexOf("\r\n\r\n");
  const [first, ...lines] = String(stdout.subarray(0, end)).split("\r\n");
  const body = stdout.subarray(end + 4);
  return {
    status: Number(/^Status: (\d{3}) \w/.exec(first)[1]),
    headers: Object.fromEntries(lines.map((line) => line.split(/: (.*)/, 2))),
    body,
    json: () => JSON.parse(body),
    log: String(stderr),
  };
}

/** Like `cgi`, and adds what it opened in the logs: `opened`, and the `runs` whose files it read. */
function traced(t, logs, target, variables) {
  const trace = join(tempFolder(t), "trace");
  const command = ["strace", "-f", "-e", "trace=/^open", "-o", trace, binary];

  // The leak checker cannot work under a tracer.
  const reply = cgi(logs, target, { ...variables, ASAN_OPTIONS: "detect_leaks=0" }, command);
  const paths = [...readFileSync(trace, "utf8").matchAll(/"(.*?)"/g)].map((match) => match[1]);
  const opened = paths.filter((path) => path.startsWith(logs));
  const runs = opened.filter((path) => /tfevents/.test(path)).map((path) => path.split("/").at(-2));
  return { ...reply, opened, runs: [...new Set(runs)].sort() };
}

function threeRuns(t) {
  const records = [curve("loss", [3, 2, 1]), curve("grad_norm", [1, NaN, NaN, NaN])];
  return writeLogs(tempFolder(t), { a1: records, a2: records, b: records });
}

const repeating = (reply) => ({ HTTP_IF_NONE_MATCH: reply.headers.ETag });

test("every reply has the server's protective headers", (t) => {
  const logs = threeRuns(t);

  for (const target of ["", "/", "/app.js", "/api/runs", "/metrics", "/nope"]) {
    assertGuarded(cgi(logs, target, { HTTP_ORIGIN: "http://other.example" }).headers);
  }
  assertGuarded(cgi("", "/").headers);
});

test("replies equal the server's", async (t) => {
  const server = await serve(t, [fixture(), "--quiet-after", "1s"]);
  const [{ images }] = await server.list("images");
  const routes = [
    "",
    "icon.svg",
    "api/openapi.json",
    "api/runs",
    "api/runs?tag=lr&limit=3&offset=1",
    "api/health?fail=true",
    "api/health?run=torch-diverges&tag_glob=loss*",
    "api/tags?run_glob=keras*",
    "api/series?tag=loss%2Ftrain",
    "api/scalars?format=csv",
    "api/scalars?run_glob=*resume*&tag=loss/train&superseded=true",
    "api/scalars?run_glob=*resume*&tag=loss/train&buckets=9&x=relative&smooth=0.5",
    "api/histograms?run=torch-diverges&tag=grads/head&steps=4&bins=5",
    "api/texts",
    "api/images",
    images[0].url,
    "api/nonfinite?tag_glob=grad*",
    "api/series?run=torch-diverge",
    "api/series?run=torch-diverges&tag=loss",
    "api/scalars?run=torch-diverges&tag=grads/head",
    "api/scalars?buckets=many",
    "api/helth",
  ];

  for (const route of routes) {
    const expected = await server.request(route);
    const reply = cgi(fixture(), `/${route}`, { TAILBOARD_OPTIONS: "--quiet-after 1s" });

    assert.equal(reply.status, expected.status, route);
    assert.equal(reply.headers["Content-Type"], expected.headers.get("content-type"), route);
    assert.ok(reply.body.equals(Buffer.from(await expected.arrayBuffer())), route);
  }
});

test("an asset or a bad request opens nothing in the logs", (t) => {
  const logs = threeRuns(t);
  const statuses = { "/": 200, "/api/openapi.json": 200, "/nothing": 404, "/api/runs?a=1": 400 };

  for (const [target, status] of Object.entries(statuses)) {
    assertHas(traced(t, logs, target), { status, opened: [] }, target);
  }
  assert.equal(cgi(logs, "/", repeating(cgi(logs, "/"))).status, 304);
});

test("only the runs asked for are read", (t) => {
  const logs = threeRuns(t);
  const runsRead = (target) => traced(t, logs, target).runs;

  assert.deepEqual(runsRead("/api/health"), ["a1", "a2", "b"]);
  assert.deepEqual(runsRead("/api/scalars?run=b&tag=loss"), ["b"]);
  assert.deepEqual(runsRead("/api/health?run_glob=a*"), ["a1", "a2"]);
  assert.deepEqual(runsRead("/metrics?run=a2"), ["a2"]);
});

test("an unchanged poll is a 304 that opens no event file", (t) => {
  const logs = threeRuns(t);
  const first = cgi(logs, "/api/status");
  const again = traced(t, logs, "/api/status", repeating(first));

  assertHas(first.json(), { live: false, loading: false, runs: 3, points: 21 });
  assertHas(again, { status: 304, runs: [], body: Buffer.alloc(0) });
  assert.equal(again.headers.ETag, first.headers.ETag);
});

test("a write, a new run and a removal each change the ETag and the revision", (t) => {
  const logs = threeRuns(t);
  const changes = [
    () => writeLogs(logs, { b: curve("loss", [0], { step: 3 }) }),
    () => writeLogs(logs, { c: [] }),
    () => rmSync(join(logs, "a1"), { recursive: true }),
  ];

  for (const change of changes) {
    const before = cgi(logs, "/api/status");
    change();
    const after = cgi(logs, "/api/status", repeating(before));
    assert.equal(after.status, 200, String(change));
    assert.notEqual(after.json().revision, before.json().revision);
  }
});

test("an ETag holds for one request with one set of options, whatever other runs do", (t) => {
  const logs = threeRuns(t);
  const etag = repeating(cgi(logs, "/api/health?run=b"));

  writeLogs(logs, { a1: curve("loss", [0], { step: 3 }) });
  assert.equal(cgi(logs, "/api/health?run=b", etag).status, 304);
  assert.equal(cgi(logs, "/api/runs?run=b", etag).status, 200);
  assert.equal(cgi(logs, "/api/health?run=b&tag=loss", etag).status, 200);

  const ignoring = { ...etag, TAILBOARD_OPTIONS: "--ignore norm" };
  assert.equal(cgi(logs, "/api/health?run=b", ignoring).status, 200);
});

test("an ETag expires when a run goes quiet", async (t) => {
  const options = { TAILBOARD_OPTIONS: "--quiet-after 2s" };

  // On a slow machine the run may be quiet by the first request; then another is tried.
  const { logs, active } = await until(() => {
    const root = writeLogs(tempFolder(t), { run: summaryRecord(0, [scalar("loss", 1)]) });
    const reply = cgi(root, "/api/health", options);
    return reply.json().runs[0].active && { logs: root, active: reply };
  });

  const quiet = await until(() => {
    const reply = cgi(logs, "/api/health", { ...options, ...repeating(active) });
    return reply.status === 200 && !reply.json().runs[0].active && reply;
  });
  assert.equal(cgi(logs, "/api/health", { ...options, ...repeating(quiet) }).status, 304);
});

test("under busybox alone, Last-Modified carries the ETag", (t) => {
  const logs = threeRuns(t);

  for (const target of ["/index.html", "/api/status"]) {
    const since = cgi(logs, target, BUSYBOX).headers["Last-Modified"];
    const statusSince = (value) => cgi(logs, target, { HTTP_IF_MODIFIED_SINCE: value }).status;

    assert.equal(statusSince(since), 304);
    assert.equal(statusSince(since.split(";")[0]), 200, "a date alone proves nothing");
    assert.equal(cgi(logs, target).headers["Last-Modified"], undefined);
  }
});

test("HEAD has the headers of GET, and no body", (t) => {
  const logs = threeRuns(t);

  for (const target of ["/", "/api/series", "/nothing"]) {
    const { status, headers, body } = cgi(logs, target);
    const head = cgi(logs, target, { REQUEST_METHOD: "HEAD" });

    assertHas(head, { status, headers, body: Buffer.alloc(0) }, target);
    assert.equal(Number(headers["Content-Length"]), body.length);
  }
});

test("a long reply streams, compressed if the client accepts that", (t) => {
  const logs = writeLogs(tempFolder(t), { run: curve("loss", range(20_000), { time: T0 }) });
  const plain = cgi(logs, "/api/scalars");
  const packed = cgi(logs, "/api/scalars", { HTTP_ACCEPT_ENCODING: "gzip" });

  assert.deepEqual(plain.json().series[0].points.value, range(20_000));
  assertHas(packed.headers, { "Content-Encoding": "gzip", "Content-Length": undefined });
  assert.ok(gunzipSync(packed.body).equals(plain.body));
});

test("errors say what is wrong, and have no ETag", (t) => {
  const logs = threeRuns(t);
  const cases = [
    ["/api/runs", { REQUEST_METHOD: "POST" }, 405, /only GET and HEAD/],
    ["/api/runs?run=a", {}, 404, /nearest are "a1", "a2"/],
    ["/api/events", {}, 404, /poll/],
    ["/api/runs", { TAILBOARD_LOGDIR: undefined }, 500, /TAILBOARD_LOGDIR/],
    ["/api/runs", { TAILBOARD_LOGDIR: "" }, 500, /TAILBOARD_LOGDIR/],
  ];

  for (const [target, variables, status, message] of cases) {
    const reply = cgi(logs, target, variables);
    assert.equal(reply.status, status, target);
    assert.match(reply.json().error, message);
    assert.equal(reply.headers.ETag, undefined);
  }
});

test("the program's own URL redirects to the page below it", (t) => {
  const logs = threeRuns(t);
  const redirect = (variables) => {
    const { status, headers } = cgi(logs, "", variables);
    return `${status} ${headers.Location}`;
  };

  const site = { HTTP_HOST: "pi:8080", SCRIPT_NAME: "/cgi-bin/tailboard" };
  const bare = { SERVER_NAME: "pi", SERVER_PORT: "443", HTTPS: "on", SCRIPT_NAME: "/t" };

  assert.equal(redirect(site), "302 http://pi:8080/cgi-bin/tailboard/");
  assert.equal(redirect(bare), "302 https://pi/t/");
  assert.equal(redirect({ ...bare, SERVER_PORT: "8443" }), "302 https://pi:8443/t/");
  assert.equal(redirect({ ...bare, QUERY_STRING: "run=a%2Fb&x" }), "302 https://pi/t/?run=a%2Fb&x");
  assert.equal(
    redirect({ ...bare, PATH_INFO: undefined, SCRIPT_NAME: "/a b\r\n", QUERY_STRING: "\r\n" }),
    "302 https://pi/a%20b%0D%0A/?%0D%0A",
  );
  assert.equal(
    redirect({ ...site, ...BUSYBOX }),
    "302 http://pi:8080/cgi-bin/tailboard/index.html",
  );
});

test("TAILBOARD_OPTIONS holds options for reading, and nothing else", (t) => {
  const logs = threeRuns(t);
  const health = (options) => cgi(logs, "/api/health", { TAILBOARD_OPTIONS: options });

  const { ok, runs } = health(" --exclude a*\t--ignore=grad_norm ").json();
  assert.deepEqual([ok, column(runs, "name")], [true, ["b"]]);
  assert.equal(health("").json().ok, false);

  for (const options of ["--nonsense", "--port 1", "--exclude", "--help", "--ignore a b"]) {
    const reply = health(options);
    assert.equal(reply.status, 500, options);
    assert.match(reply.json().error, /TAILBOARD_OPTIONS/);
    assert.match(reply.log, /^tailboard: /);
  }
});

test("arguments are ignored, since a web server may take them from the query", (t) => {
  const logs = threeRuns(t);
  const { body } = cgi(logs, "/api/runs");

  for (const args of [["--help"], ["--exclude", "b"], ["check", fixture()]]) {
    assert.deepEqual(cgi(logs, "/api/runs", {}, [binary, ...args]).body, body);
  }
});
