// The page and the API under real web servers, set up as docs/headless.md says.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { findChart, pageTest, scalarLog, showsText } from "../browser/harness.js";
import { serve } from "../support/logs.js";
import { example } from "../support/manual.js";
import { binary, fixture, tempFolder, until } from "../support/server.js";
import { exchange } from "../support/wire.js";
import { freePort, launch, unpacked } from "./programs.js";

const SERVERS = {
  lighttpd: {
    path: "/tailboard",
    validator: { from: "etag", to: "if-none-match" },
    command(setup, folder) {
      writeFileSync(join(folder, "tailboard.conf"), setup);
      return ["lighttpd", "-D", "-f", "tailboard.conf", "-m", join(unpacked, "usr/lib/lighttpd")];
    },
  },
  busybox: {
    path: "/cgi-bin/tailboard",
    validator: { from: "last-modified", to: "if-modified-since" },
    command: (setup) => ["sh", "-ec", setup],
  },
};

/** Returns the URL that the manual says to open. */
async function startWebServer(t, name, logs) {
  const port = await freePort();
  const folder = tempFolder(t);
  const url = `http://127.0.0.1:${port}${SERVERS[name].path}`;
  const setup = example("headless.md", name, {
    8080: port,
    "/usr/local/bin/tailboard": binary,
    "/srv/logs": logs,
  });

  await launch(t, url, folder, SERVERS[name].command(setup, folder));
  return url;
}

/** The statuses of the page's polls as they came over the wire, before the cache hid the 304s. */
async function recordPolls(page, url) {
  const session = await page.context().newCDPSession(page);
  const polls = new Set();
  const replies = [];

  session.on("Network.requestWillBeSent", ({ requestId, request }) => {
    if (request.url.startsWith(`${url}/api/status`)) {
      polls.add(requestId);
    }
  });
  session.on("Network.responseReceivedExtraInfo", (reply) => replies.push(reply));
  await session.send("Network.enable");
  return () => replies.filter((each) => polls.has(each.requestId)).map((each) => each.statusCode);
}

for (const [name, { validator }] of Object.entries(SERVERS)) {
  test(`${name} serves the API as tailboard itself does`, async (t) => {
    const web = { url: `${await startWebServer(t, name, fixture())}/` };
    const own = await serve(t, [fixture()]);
    const [{ images }] = await own.list("images");

    for (const route of [
      "index.html",
      "api/series?run=torch-diverges&tag=loss%2Ftrain",
      "api/scalars?format=csv",
      images[0].url,
      "api/series?tag=a+b%26%C3%A9",
      "api/series?--help",
    ]) {
      const [actual, expected] = [await exchange(web, route), await exchange(own, route)];
      assert.equal(actual.status, expected.status, route);
      assert.equal(actual.headers["content-type"], expected.headers["content-type"], route);
      assert.ok(actual.body.equals(expected.body), route);
    }

    const { body } = await exchange(web, "metrics");
    assert.match(String(body), /^tailboard_run_diverged\{run="torch-diverges"\} 1$/m);
    assert.equal((await exchange(web, "api/health?fail=true")).status, 503);

    const head = await exchange(web, "api/tags", { method: "HEAD" });
    const headers = { [validator.to]: head.headers[validator.from] };
    assert.equal((await exchange(web, "api/tags", { headers })).status, 304);
  });

  pageTest(`under ${name} the page polls, gets 304s, and shows new points`, async (t, open) => {
    const logs = tempFolder(t);
    const log = scalarLog(join(logs, "run"));
    log({ loss: [4, 3, 2] });

    // The harness opens a page on a server of its own, which gets no logs.
    const { page } = await open(tempFolder(t));
    const url = await startWebServer(t, name, logs);
    const polls = await recordPolls(page, url);
    await page.goto(url);

    const chart = await findChart(page, "loss");
    await until(() => chart.drawnAt(2, 2));

    // Loading the page asks more than once, so only what follows is surely a poll.
    const atLoad = polls().length;
    await until(() => polls().slice(atLoad).includes(304));

    log({ loss: [1, NaN] });
    await showsText(page.getByRole("main"), /diverged/);
    await until(async () => (await chart.drawnAt(3, 1)) && chart.drawnAt(4, "NaN"));
  });
}
