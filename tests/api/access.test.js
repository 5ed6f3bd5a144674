// Who is answered: host names, tokens, and the Unix socket.

import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { assertHas } from "../support/checks.js";
import { logFolder, run, start } from "../support/command.js";
import { startServer, tempFolder, until } from "../support/server.js";
import { curve } from "../support/values.js";
import { assertGuarded, exchange, sendOnly, subscribe } from "../support/wire.js";

const EVERYWHERE = ["--host", "0.0.0.0"];
const TOKEN = "c2Vj+cmV0/; %41=";

const serveWith = (t, ...args) =>
  startServer(t, [logFolder(t, { "hidden-run": curve("loss", [1]) }), ...args]);

const statusOf = async (server, headers, route = "api/runs") =>
  (await exchange(server, route, { headers })).status;

const bearer = (token) => ({ authorization: `Bearer ${token}` });
const tokenOf = ({ url }) => new URL(url).searchParams.get("token");

function tokenFile(t, text) {
  const path = join(tempFolder(t), "token");
  writeFileSync(path, text);
  return path;
}

async function assertRefused(args, message) {
  const { status, stdout, stderr } = await run(args);
  assert.match(stderr, message);
  assert.deepEqual({ status, stdout }, { status: 2, stdout: "" });
}

test("on loopback, only loopback's names are answered", async (t) => {
  const server = await serveWith(t);
  const own = ["localhost", "LocalHost.:1", "a.localhost:80", "127.0.0.9:7000", "[::1]", "[::1]:1"];
  const foreign = ["other.example", "localhost.example", "127.0.0.1.example:1", "xlocalhost"];

  for (const host of own) {
    assert.equal(await statusOf(server, { host }), 200, host);
  }
  for (const host of [...foreign, "localhost:1@other.example", "192.0.2.1", "[::2]", ":", "\xff"]) {
    for (const route of ["", "api/runs", "api/events"]) {
      const { status, body } = await exchange(server, route, { headers: { host } });
      assert.equal(status, 403, host);
      assert.match(JSON.parse(body).error, /--allow-host/);
    }
  }
});

test("a whole URL's host is the one checked, and a request with none is answered", async (t) => {
  const server = await serveWith(t);
  const path = "http://other.example/api/runs";
  const { heard } = await sendOnly(server, "GET /api/runs HTTP/1.0\r\n\r\n");

  assert.equal((await exchange(server, "", { path })).status, 403);
  await until(() => heard().includes("hidden-run"));
});

test("--allow-host adds names and patterns, on any port", async (t) => {
  const server = await serveWith(t, "--allow-host", "Gpu-1:80", "--allow-host=*.lab.example");
  const expected = { "gpu-1:8443": 200, "a.lab.example": 200, "gpu-10": 403, "lab.example": 403 };

  for (const [host, status] of Object.entries({ ...expected, localhost: 200 })) {
    assert.equal(await statusOf(server, { host }), status, host);
  }
});

test("beyond loopback, every data route needs the token that the URL has", async (t) => {
  const server = await serveWith(t, ...EVERYWHERE);
  const token = tokenOf(server);
  const { paths } = await server.json(`api/openapi.json?token=${token}`);
  const routes = [
    ...Object.keys(paths),
    "/metrics",
    "/data/runs",
    "/experiment/1/data/runs",
    "/api/nope",
    "/../api/runs",
  ];

  assert.match(server.url, /^http:\/\/127\.0\.0\.1:\d+\/\?token=[\da-f]{48}$/);
  for (const path of routes) {
    const { status, headers, body } = await exchange(server, "", { path });
    assert.deepEqual(
      [status, headers["www-authenticate"]],
      [401, 'Bearer realm="tailboard"'],
      path,
    );
    assert.match(JSON.parse(body).error, /Authorization: Bearer/);
    assertGuarded(headers);
  }

  assert.equal(await statusOf(server, { ...bearer(token), host: "gpu-1" }), 200);
  assert.equal(await statusOf(server, { authorization: `bearer  ${token}` }), 200);
  const { updates } = await subscribe(server, { headers: bearer(token) });
  await until(() => updates.length);
  assert.ok(!server.log().includes(token));
});

test("nothing but the token itself will do, however it is sent", async (t) => {
  const [server, other] = [await serveWith(t, ...EVERYWHERE), await serveWith(t, "--bind_all")];
  const token = tokenOf(server);
  const near = ["", token.slice(0, -1), `${token}0`, token + token, `${token}%00`, tokenOf(other)];

  assert.equal(await statusOf(other, {}), 401);
  assert.equal(await statusOf(other, bearer(tokenOf(other))), 200);
  for (const wrong of near) {
    assert.equal(await statusOf(server, bearer(wrong)), 401, wrong);
    assert.equal(await statusOf(server, { cookie: `tailboard-token=${wrong}` }), 401, wrong);

    for (const route of ["", "api/runs"]) {
      const { status, headers, body } = await exchange(server, `${route}?token=${wrong}`);
      assert.deepEqual([status, headers["set-cookie"]], [401, undefined], wrong);
      assert.ok(!wrong || !body.includes(wrong));
    }
  }
});

test("the first visit sets a cookie, named for the port that the browser sees", async (t) => {
  const server = await serveWith(t, "--token-file", tokenFile(t, TOKEN));
  const visit = async (headers) => {
    const reply = await exchange(server, `?token=${encodeURIComponent(TOKEN)}`, { headers });
    assert.equal(reply.status, 200);
    return reply.headers["set-cookie"][0].split("; ");
  };
  const [cookie, ...attributes] = await visit({ host: "localhost:16006" });

  assert.match(cookie, /^tailboard-token-16006=/);
  assert.deepEqual(attributes, ["HttpOnly", "SameSite=Lax"]);
  assert.ok((await visit({ "x-forwarded-proto": "https" })).includes("Secure"));
  assert.equal(await statusOf(server, { cookie: `a; tailboard-token-1=x; ${cookie}; b=2` }), 200);
});

test("--token-file is trimmed, holds on loopback, and is never printed", async (t) => {
  const server = await serveWith(t, "--token-file", tokenFile(t, ` ${TOKEN}\r\n\n`));
  const base64 = await serveWith(t, "--token-file", tokenFile(t, "a+b/c=="), ...EVERYWHERE);

  assert.equal(await statusOf(server, {}), 401);
  assert.equal(await statusOf(server, bearer(TOKEN)), 200);
  assert.equal(await statusOf(server, { ...bearer(TOKEN), host: "other.example" }), 403);
  assert.equal(await statusOf(base64, {}, "api/runs?token=a+b/c=="), 200);
  assert.doesNotMatch(server.url + server.log() + base64.url + base64.log(), /c2Vj|token=|a\+b/);
});

test("a token file that cannot be used is an error, not an open door", async (t) => {
  const faults = [
    [join(tempFolder(t), "missing"), /No such file/],
    [tempFolder(t), /Is a directory/],
    [tokenFile(t, " \n"), /empty/],
    [tokenFile(t, "one\ntwo"), /one line/],
    [tokenFile(t, "x".repeat(1025)), /1024 bytes/],
  ];

  for (const [path, message] of faults) {
    await assertRefused([tempFolder(t), "--port", "0", "--token-file", path], message);
  }
});

test("--no-auth lets anyone in and says so, unless --allow-host narrows that", async (t) => {
  const open = await serveWith(t, ...EVERYWHERE, "--no-auth");
  const narrow = await serveWith(t, ...EVERYWHERE, "--no-auth", "--allow-host", "gpu-1");

  assert.equal(tokenOf(open), null);
  assert.equal(await statusOf(open, { host: "gpu-2" }), 200);
  assert.equal(await statusOf(narrow, { host: "gpu-1" }), 200);
  assert.equal(await statusOf(narrow, { host: "gpu-2" }), 403);
  await until(() => /anyone who can reach port \d+/.test(open.log()));
});

const runsAt = (socketPath) => exchange({ url: "http://localhost/" }, "api/runs", { socketPath });

test("--socket is its owner's alone whatever the umask, and is removed at exit", async (t) => {
  const path = join(tempFolder(t), "socket");
  const wrapper = ["sh", "-c", 'umask 0 && exec "$@"', "sh"];
  const server = await startServer(t, [tempFolder(t), "--socket", path], { wrapper });

  assert.equal(server.url, `http://unix:${path}:/`);
  assert.equal(statSync(path).mode & 0o777, 0o600);
  assertHas(await runsAt(path), { status: 200 });

  await assertRefused([tempFolder(t), "--socket", path], /in use by another server/);
  assertHas(await runsAt(path), { status: 200 });
  await server.stop();
  assert.ok(!existsSync(path));
});

test("a killed server's socket is taken over, and a successor's is left alone", async (t) => {
  const path = join(tempFolder(t), "socket");
  const killed = start(t, [tempFolder(t), "--socket", path]);
  await until(() => killed.output.stdout);
  killed.child.kill("SIGKILL");
  await killed.ended;
  assert.ok(statSync(path).isSocket());

  const second = await serveWith(t, "--socket", path);
  assertHas(await runsAt(path), { status: 200 });

  rmSync(path);
  await serveWith(t, "--socket", path);
  await second.stop();
  assertHas(await runsAt(path), { status: 200 });
});

test("--socket replaces no file, and says why a path will not do", async (t) => {
  const [logs, file] = [tempFolder(t), tokenFile(t, "precious")];

  await assertRefused([logs, "--socket", file], /not a socket/);
  await assertRefused([logs, "--socket", join(logs, "missing/socket")], /No such file/);
  await assertRefused([logs, "--socket", join(logs, "x".repeat(108))], /107 bytes/);
  assert.equal(readFileSync(file, "utf8"), "precious");
});
