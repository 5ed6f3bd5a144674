// The shipped Prometheus files and /metrics, under a real Prometheus and its promtool.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { eventually, serve, serveLogs, writeLogs } from "../support/logs.js";
import { example } from "../support/manual.js";
import { fixture, startServer, tempFolder } from "../support/server.js";
import { curve } from "../support/values.js";
import { env, freePort, launch } from "./programs.js";

const SHIPPED = fileURLToPath(new URL("../../packaging/prometheus", import.meta.url));
const ODD_RUN = 'lr "1"\\\né';

const recent = (tag, values, step = 0) => curve(tag, values, { step, time: Date.now() / 1000 });

function assertPromtoolPasses(args, input) {
  const { status, stdout, stderr } = spawnSync("promtool", args, { env, input });
  assert.equal(status, 0, `${stdout}${stderr}`);
}

/** Runs Prometheus on the shipped files, with every wait a second long and these two targets. */
function startShipped(t, local, remote) {
  const folder = tempFolder(t);
  const targets = { 6006: local, 16006: remote };

  for (const name of ["prometheus.yml", "tailboard.rules.yml"]) {
    const text = readFileSync(join(SHIPPED, name), "utf8")
      .replace(/(_interval|for): \w+$/gm, "$1: 1s")
      .replace(/127\.0\.0\.1:(\d+)/g, (_, port) => new URL(targets[port].url).host);
    writeFileSync(join(folder, name), text);
  }
  return startPrometheus(t, folder);
}

async function startPrometheus(t, folder) {
  const address = `127.0.0.1:${await freePort()}`;

  await launch(t, `http://${address}/-/ready`, folder, [
    "prometheus",
    "--config.file=prometheus.yml",
    "--storage.tsdb.path=data",
    `--web.listen-address=${address}`,
  ]);

  const get = async (route) =>
    (await (await fetch(`http://${address}/api/v1/${route}`)).json()).data;
  return {
    async values(query) {
      const { result } = await get(`query?${new URLSearchParams({ query })}`);
      return result.map(({ metric, value }) => [metric.instance, metric.run, value[1]]).sort();
    },
    async firing() {
      const alerts = (await get("alerts")).alerts.filter(({ state }) => state === "firing");
      return alerts.map(({ labels }) => [labels.alertname, labels.instance, labels.run]).sort();
    },
  };
}

test("promtool accepts the configuration and its rules", () => {
  assertPromtoolPasses(["check", "config", join(SHIPPED, "prometheus.yml")]);
});

test("the rules pass their unit tests", () => {
  assertPromtoolPasses([
    "test",
    "rules",
    fileURLToPath(new URL("rules.test.yml", import.meta.url)),
  ]);
});

test("promtool accepts the metrics of real logs, and of odd names", async (t) => {
  const tags = ["", "a\0b", "c\r\n", '"\\', Buffer.from([0xff])];
  const odd = await serveLogs(t, { [ODD_RUN]: tags.map((tag) => recent(tag, [-Infinity])) });

  for (const server of [await serve(t, [fixture()]), odd]) {
    const metrics = await (await server.request("metrics?run_glob=*")).text();
    assert.match(metrics, /^tailboard_scalar\{/m);
    assertPromtoolPasses(["check", "metrics"], metrics);
  }
});

test("Prometheus scrapes two tailboards, and alerts on the right one", async (t) => {
  const healthy = [recent("loss", [3, 2]), recent("grad_norm", [1, 1])];
  const local = await serveLogs(t, { [ODD_RUN]: healthy, ancient: curve("loss", [1, NaN]) });
  const remote = await serveLogs(t, { [ODD_RUN]: healthy, other: healthy });
  const prometheus = await startShipped(t, local, remote);

  await eventually(
    () => prometheus.values("tailboard_scalar"),
    [
      ["gpu-1", ODD_RUN, "2"],
      ["gpu-1", "other", "2"],
      ["local", ODD_RUN, "2"],
    ],
  );
  assert.deepEqual(await prometheus.firing(), []);

  // The shipped filter leaves this tag out, and the verdict must count it all the same.
  const diverged = ["TailboardRunDiverged", "gpu-1", ODD_RUN];
  remote.write({ [ODD_RUN]: recent("grad_norm", [NaN, NaN, NaN], 2) });
  await eventually(prometheus.firing, [diverged]);

  await local.stop();
  await eventually(prometheus.firing, [["TailboardDown", "local", undefined], diverged]);
});

test("Prometheus scrapes with a token, set up as the manual says", async (t) => {
  const folder = tempFolder(t);
  const token = join(folder, "token");
  writeFileSync(token, "a-token\n");

  const logs = writeLogs(tempFolder(t), { a: recent("loss", [3]) });
  const { host } = new URL((await startServer(t, [logs, "--bind_all", "--token-file", token])).url);
  const job = example("headless.md", "Another machine", {
    "/etc/prometheus/tailboard.token": token,
    "gpu-1:6006": host,
  });
  writeFileSync(join(folder, "prometheus.yml"), `global: { scrape_interval: 1s }\n${job}`);

  const prometheus = await startPrometheus(t, folder);
  await eventually(() => prometheus.values("tailboard_scalar"), [[host, "a", "3"]]);
});
