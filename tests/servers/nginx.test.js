// TLS, a path prefix and a token behind a real nginx, set up as docs/access.md says.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { test } from "node:test";
import { findChart, pageTest, scalarLog, showsText } from "../browser/harness.js";
import { column } from "../support/checks.js";
import { logFolder } from "../support/command.js";
import { scalar } from "../support/events.js";
import { writeLogs } from "../support/logs.js";
import { example } from "../support/manual.js";
import { background } from "../support/process.js";
import { startServer, tempFolder, until } from "../support/server.js";
import { atStep, curve } from "../support/values.js";
import { assertGuarded, exchange, open, subscribe } from "../support/wire.js";
import { env, freePort } from "./programs.js";

const NAME = "gpu-1.example.com";
const TOKEN = "a-token";
const TEMPORARY_PATHS = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];

/** Makes a certificate for the name in `folder`, and gives it. */
function certify(folder) {
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"];
  const names = ["-subj", `/CN=${NAME}`, "-addext", `subjectAltName=DNS:${NAME}`];
  const files = ["-keyout", "key.pem", "-out", "cert.pem"];

  execFileSync("openssl", ["req", "-x509", ...key, ...names, ...files], {
    cwd: folder,
    stdio: "pipe",
  });
  return readFileSync(join(folder, "cert.pem"));
}

/** Gives the proxy's URL, and the `options` with which a client reaches it by the manual's name. */
async function serveBehindNginx(t, logs) {
  const [folder, port] = [tempFolder(t), await freePort()];
  const words = example("access.md", "tailboard behind the proxy").trim().split(" ");
  const paths = { logs, token: join(folder, "token") };

  writeFileSync(paths.token, TOKEN);
  const direct = await startServer(
    t,
    words.slice(1).map((word) => paths[word] ?? word),
  );
  const site = example("access.md", "TLS through nginx", {
    443: `127.0.0.1:${port}`,
    "/etc/ssl/tailboard": folder,
    6006: new URL(direct.url).port,
  });
  const temporary = TEMPORARY_PATHS.map((name) => `${name}_temp_path ${name};`).join(" ");
  const main = "daemon off; master_process off; pid nginx.pid; events {}";
  writeFileSync(
    join(folder, "nginx.conf"),
    `${main} http { access_log off; ${temporary} ${site} }`,
  );

  const headers = { host: `${NAME}:${port}`, authorization: `Bearer ${TOKEN}` };
  const options = { ca: certify(folder), headers };
  const proxy = { url: `https://127.0.0.1:${port}/tailboard/`, options, direct };
  const args = ["-p", folder, "-c", "nginx.conf", "-e", "stderr"];
  const nginx = background(t, "nginx", args, { env });

  await until(async () => (await exchange(proxy, "api/runs", options)).status === 200).catch(
    (cause) => assert.fail(`${cause}: ${nginx.output()}`),
  );
  return proxy;
}

test("nginx passes on the token, the host's name and the protective headers", async (t) => {
  const proxy = await serveBehindNginx(t, logFolder(t, { a: curve("loss", [1]) }));
  const { host } = proxy.options.headers;
  const ask = (route, headers) =>
    exchange(proxy, route, { ca: proxy.options.ca, servername: NAME, headers });

  assert.equal((await ask("api/runs", { host })).status, 401);
  assert.equal((await ask("", { host: "other.example" })).status, 403);

  const visit = await ask(`?token=${TOKEN}`, { host });
  const [cookie, ...attributes] = visit.headers["set-cookie"][0].split("; ");
  assertGuarded(visit.headers);
  assert.ok(attributes.includes("Secure"));
  assert.match(String((await ask("metrics", { host, cookie })).body), /^tailboard_runs 1$/m);
});

test("events and big replies stream through nginx", async (t) => {
  const record = atStep(1, ...Array(100).fill(scalar("x", 0.12345678)));
  const logs = logFolder(t, { big: Array(4000).fill(record) });
  const proxy = await serveBehindNginx(t, logs);
  const route = "api/scalars?run=big&format=csv";

  const { updates } = await subscribe(proxy, proxy.options);
  const stalled = await open(proxy, route, proxy.options);
  for (const name of ["b", "c"]) {
    writeLogs(logs, { [name]: curve("loss", [1]) });
    await until(() => column(updates, "runs").flat().includes(name));
  }

  const expected = await exchange(proxy.direct, `${route}&token=${TOKEN}`);
  assert.equal(stalled.headers["transfer-encoding"], "chunked");
  assert.ok(expected.body.length > 10e6 && expected.body.equals(await buffer(stalled)));
});

pageTest("behind nginx the page takes the token, and follows the logs", async (t, openPage) => {
  const logs = tempFolder(t);
  const log = scalarLog(join(logs, "run"));
  log({ loss: [4, 3, 2] });

  // The harness opens a page on a server of its own, which gets no logs.
  const options = { ignoreHTTPSErrors: true, expectedErrors: /status of 401/ };
  const { page } = await openPage(tempFolder(t), options);
  await page.goto((await serveBehindNginx(t, logs)).url.slice(0, -1));
  await page.getByLabel("Token").fill(TOKEN);
  await page.keyboard.press("Enter");

  const chart = await findChart(page, "loss");
  await until(() => chart.drawnAt(2, 2));
  log({ loss: [1, NaN] });
  await showsText(page.getByRole("main"), /diverged/);
  await showsText(page.getByRole("banner"), /Live/);
});
