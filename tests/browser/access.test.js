// The page on a server that wants a token, and under its content policy.

import assert from "node:assert/strict";
import { join } from "node:path";
import { startServer, tempFolder } from "../support/server.js";
import { PHONE, assertAccessible, findChart, pageTest, scalarLog, showsText } from "./harness.js";

const EVERYWHERE = ["--host", "0.0.0.0"];

function oneRun(t) {
  const logs = tempFolder(t);
  return { logs, log: scalarLog(join(logs, "run")) };
}

pageTest(
  "the token leaves the address bar, and two servers keep a cookie each",
  async (t, open) => {
    const { logs, log } = oneRun(t);
    log({ loss: [3, 2] });
    const args = [...EVERYWHERE, "--path-prefix", "/a/b"];
    const { page, url, requests } = await open(logs, { args, fragment: "#y=log" });
    const bare = url.split("?")[0];

    await findChart(page, "loss");
    assert.equal(page.url(), `${bare}#y=log`);
    assert.equal(requests.filter(({ search }) => search.includes("token")).length, 1);
    assert.equal(await page.evaluate(() => document.cookie), "");

    await page.goto((await startServer(t, [logs, ...args])).url);
    await findChart(page, "loss");
    await page.goto(bare);
    await findChart(page, "loss");
    log({ loss: [NaN] });
    await showsText(page.getByRole("main"), /diverged/);
  },
);

pageTest("when its token no longer holds, the page says so and takes another", async (t, open) => {
  const { logs, log } = oneRun(t);
  log({ loss: [3, 2] });
  const expectedErrors = /Failed to load resource/;
  const { page, server, url } = await open(logs, { args: EVERYWHERE, expectedErrors });

  await findChart(page, "loss");
  await server.stop();
  const next = await startServer(t, [logs, ...EVERYWHERE, "--port", new URL(url).port]);
  await showsText(page.getByRole("main"), /^This server needs a token.*--token-file/);
  await page.getByLabel("Token").fill("wrong");
  await page.keyboard.press("Enter");
  await showsText(page.getByRole("alert"), /^That token was refused/);

  await page.goto(url);
  await showsText(page.getByRole("alert"), /^That token was refused/);
  assert.equal(await page.title(), "Token needed · tailboard");
  await assertAccessible(page);

  await page.keyboard.insertText(`tailboard: serving ${next.url} `);
  await page.keyboard.press("Enter");
  await findChart(page, "loss");
  assert.equal(new URL(page.url()).search, "");
});

pageTest("the window's title shows in the tab and the bar, and fits a phone", async (t, open) => {
  const title = "</title><b>ResNet & friends</b>, a long sweep over many learning rates";
  const { page } = await open(tempFolder(t), { args: ["--window_title", title], ...PHONE });

  await showsText(page.getByRole("status"), /Live/);
  assert.equal(await page.title(), title);
  assert.equal(await page.getByRole("heading", { level: 1 }).textContent(), title);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
});

pageTest("the policy stops inline scripts and requests to other origins", async (t, open) => {
  const other = await startServer(t, [tempFolder(t)]);
  const { page } = await open(tempFolder(t), { expectedErrors: /Content Security Policy/ });

  const stopped = await page.evaluate((url) => {
    const directives = [];
    document.head.append(Object.assign(document.createElement("script"), { text: "ran = 1" }));
    fetch(url, { mode: "no-cors" }).catch(() => {});
    new Image().src = `${url}icon.svg`;

    return new Promise((resolve) =>
      document.addEventListener("securitypolicyviolation", ({ effectiveDirective }) => {
        if (directives.push(effectiveDirective) === 3) {
          resolve(directives.sort());
        }
      }),
    );
  }, other.url);

  assert.deepEqual(stopped, ["connect-src", "img-src", "script-src-elem"]);
  assert.equal(await page.evaluate(() => window.ran), undefined);
});
