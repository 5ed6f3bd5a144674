// A short pass over the page in the engines that the browser tests do not use.

/* global addEventListener, document, history, window */

import assert from "node:assert/strict";
import { once } from "node:events";
import { cpSync } from "node:fs";
import { createServer, get } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { exportTo } from "../support/export.js";
import { writeLogs } from "../support/logs.js";
import { fixture, startServer, tempFolder, until } from "../support/server.js";
import { justNow } from "../support/values.js";
import { startFirefox } from "./firefox.js";
import { startWebKit } from "./webkit.js";

/** Less than the page takes to give up on a silent stream, so only the stream can bring news. */
const STREAM_MS = 6000;

/** Runs in the page before its own script. Neither driver reports a page's errors. */
function recordErrors() {
  window.errors = [];
  console.error = (error) => window.errors.push(String(error));
  addEventListener("error", ({ message }) => window.errors.push(message));
  addEventListener("unhandledrejection", ({ reason }) => window.errors.push(String(reason)));
  addEventListener("securitypolicyviolation", (event) => window.errors.push(event.blockedURI));
}

/** Runs in the page: whether a canvas has pixels that are plainly no grey, as lines are. */
function hasDrawnChart() {
  document.querySelector("figure")?.scrollIntoView({ block: "center" });

  return [...document.querySelectorAll("figure canvas")].some((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.some((red, i) => i % 4 === 0 && Math.abs(red - data[i + 2]) > 60);
  });
}

/** Serves `target` as it is, but with `recordErrors` at the start of the page's script. */
async function startRecordingProxy(t, target) {
  const proxy = createServer(({ url }, response) => {
    get(new URL(url, target), (reply) => {
      delete reply.headers["content-length"];
      response.writeHead(reply.statusCode, reply.headers);
      if (url.startsWith("/app.js")) {
        response.write(`(${recordErrors})();\n`);
      }
      reply.pipe(response);
    }).on("error", () => response.destroy());
  });

  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close().closeAllConnections());
  return `http://127.0.0.1:${proxy.address().port}/`;
}

for (const [engine, start] of Object.entries({ Firefox: startFirefox, WebKit: startWebKit })) {
  test(engine, async (t) => {
    const browser = await start(t);
    const logs = tempFolder(t);
    cpSync(fixture("torch-healthy"), join(logs, "healthy"), { recursive: true });
    writeLogs(logs, { live: justNow("loss", [3, 2, 1]) });
    const url = await startRecordingProxy(t, (await startServer(t, [logs])).url);

    const call = (inPage) => browser.run(`return (${inPage})();`);
    const shows = (pattern, patienceMs) =>
      until(async () => {
        assert.match(await call(() => document.body.innerText), pattern);
        return true;
      }, patienceMs);

    await t.test("draws the charts", async () => {
      await browser.visit(url);
      await shows(/No problems found/);
      await until(() => call(hasDrawnChart));
    });

    await t.test("follows a run", async () => {
      writeLogs(logs, { live: justNow("loss", [NaN], 3) });
      await shows(/Live[^]*1 of 2 \w+ diverged/, STREAM_MS);
    });

    await t.test("opens a finding's chart, and closes it with Back", async () => {
      await until(() =>
        call(() => {
          document.querySelector("button.story-line").click();
          return document.querySelector("dialog[open] canvas") !== null;
        }),
      );
      await call(() => history.back());
      await until(() => call(() => !document.querySelector("dialog[open]")));
    });

    await t.test("has had no error", async () => {
      assert.deepEqual(await call(() => window.errors), []);
    });

    await t.test("opens an export", async () => {
      await browser.visit(pathToFileURL(exportTo(t, "page.html", [logs]).path).href);
      await shows(/Snapshot of[^]*1 of 2 \w+ diverged/);
      await until(() => call(hasDrawnChart));
    });
  });
}
