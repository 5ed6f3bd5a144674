// The page while logs grow, and while the server is away.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { writeLogs } from "../support/logs.js";
import { startServer, tempFolder, until } from "../support/server.js";
import { curve } from "../support/values.js";
import {
  assertAccessible,
  findChart,
  pageTest,
  reloadAt,
  scalarLog,
  settlesTo,
  showsText,
  textOf,
} from "./harness.js";

pageTest("an empty folder fills, diverges and empties, with no reload", async (t, open) => {
  const logs = tempFolder(t);
  const { page } = await open(logs, { expectedErrors: /status of 404/ });
  const main = page.getByRole("main");

  await showsText(main, /^No event files or text logs yet/);
  assert.ok((await textOf(main)).includes(`SummaryWriter("${logs}/first-run"`));
  await assertAccessible(page);

  const log = scalarLog(join(logs, "run"));
  log({ loss: [4, 3, 2] });
  await showsText(main, /^No problems found .*active/);
  const chart = await findChart(page, "loss");

  log({ loss: [1, NaN] });
  await showsText(main, /^The run diverged/);
  await until(async () => (await chart.drawnAt(3, 1)) && chart.drawnAt(4, "NaN"));

  rmSync(join(logs, "run"), { recursive: true });
  await showsText(main, /^No event files or text logs yet/);
});

pageTest("updates move neither the scroll, the zoom nor the tooltip", async (t, open) => {
  const logs = tempFolder(t);
  const log = scalarLog(join(logs, "run"));
  const everyTag = (values) =>
    Object.fromEntries([...Array(40).keys()].map((i) => [`t${i}`, values]));
  log(everyTag([...Array(50).keys()]));
  const { page } = await open(logs);

  const zoomed = await findChart(page, "t21");
  await zoomed.drag(10, 20);
  await until(async () => !(await zoomed.labels("x")).includes("0"));

  const hovered = await findChart(page, "t20");
  await hovered.hover(30);
  await showsText(hovered.tooltip, /^step 30 run 30$/);

  const corner = (locator) => locator.boundingBox().then(({ x, y }) => ({ x, y }));
  const observe = async () => ({
    card: await corner(hovered.card),
    zoom: await zoomed.labels("x"),
    tooltip: [await corner(hovered.tooltip), await textOf(hovered.tooltip)],
  });
  const before = await observe();

  // This also puts a report above the charts.
  log(everyTag([...Array(50).fill(7), NaN, NaN, NaN]));
  await page.getByText("The run diverged").waitFor();
  await until(async () => (await hovered.labels("y")).includes("NaN"));

  assert.deepEqual(await observe(), before);
});

pageTest("a lost connection shows, and the page catches up when it is back", async (t, open) => {
  const logs = tempFolder(t);
  const log = scalarLog(logs);
  log({ loss: [1, 2] });
  const { page, server } = await open(logs, { expectedErrors: /net::ERR_/ });
  const connection = () => textOf(page.getByRole("status"));
  const chart = await findChart(page, "loss");
  await settlesTo(connection, "Live");

  await server.stop();
  await settlesTo(connection, "Connection lost, retrying");
  assert.ok(await chart.drawnAt(1, 2), "what was drawn stays");

  log({ loss: [5] });
  await startServer(t, [logs, "--port", new URL(server.url).port]);
  await settlesTo(connection, "Live");
  await until(() => chart.drawnAt(2, 5));
});

pageTest("no verdict is given while the logs are loading", async (t, open) => {
  const logs = tempFolder(t);
  scalarLog(logs)({ loss: [1, 2] });
  const { page, server } = await open(logs);

  // A real load is over too soon to be caught reliably.
  const status = await server.json("api/status");
  const json = { ...status, loading: true, bytes_read: 40, bytes_total: 100 };
  await page.route("**/api/status*", (route) => route.fulfill({ json }));
  await page.reload();

  await showsText(page.getByRole("status"), /^Loading 40%$/);
  await showsText(page.getByRole("main"), /^Reading the logs/);

  await page.unrouteAll({ behavior: "wait" });
  await showsText(page.getByRole("main"), /^No problems found/);
});

pageTest("a hidden tab drops its stream, and its title and icon still warn", async (t, open) => {
  const logs = tempFolder(t);
  const log = scalarLog(join(logs, "run"));
  log({ loss: [1, 2] });
  const { page, server, requests } = await open(logs);
  const count = (route) => requests.filter((url) => url.pathname.endsWith(route)).length;
  const icon = () => page.locator("link[rel=icon]").getAttribute("href");

  // A headless tab is never hidden.
  const setHidden = (hidden) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);

  await findChart(page, "loss");
  await until(() => count("events") === 1);
  assert.equal(await page.title(), "tailboard");

  await page.clock.install();
  const dropped = page.waitForEvent("requestfailed", (request) => request.url().endsWith("events"));
  await setHidden(true);
  await dropped;

  log({ loss: [NaN] });
  await until(async () => !(await server.json("api/health")).ok);
  await until(async () => {
    await page.clock.fastForward(5000);
    return (await page.title()) === "Diverged: run · tailboard";
  });
  assert.match(await icon(), /^data:image\/svg/);
  assert.equal(count("events"), 1);

  await setHidden(false);
  await until(() => count("events") === 2);
});

/** Loads the page again on a clock that a test can put forward, and waits for its stream. */
async function reloadOnClock(page) {
  await page.clock.install();
  await Promise.all([page.waitForRequest("**/api/events"), page.reload()]);
}

pageTest("a suspended server shows as lost within 20 seconds", async (t, open) => {
  const logs = tempFolder(t);
  const log = scalarLog(logs);
  log({ loss: [1, 2] });
  const { page, server } = await open(logs);
  await reloadOnClock(page);
  const chart = await findChart(page, "loss");

  process.kill(server.pid, "SIGSTOP");
  try {
    await Promise.all([page.waitForRequest("**/api/status"), page.clock.fastForward(8000)]);
    await page.clock.fastForward(10_000);
    await until(async () => /^Connection lost/.test(await textOf(page.getByRole("status"))), 5000);
    log({ loss: [5] });
  } finally {
    process.kill(server.pid, "SIGCONT");
  }

  await page.clock.fastForward(2000);
  await showsText(page.getByRole("status"), /^Live$/);
  await until(() => chart.drawnAt(2, 5));
});

pageTest("charts go on when the event stream is silent", async (t, open) => {
  const logs = tempFolder(t);
  const log = scalarLog(logs);
  log({ loss: [1, 2] });
  const { page, server } = await open(logs);
  await page.route("**/api/events", () => {});
  await reloadOnClock(page);
  const chart = await findChart(page, "loss");

  log({ loss: [5] });
  await until(async () => (await server.json("api/status")).points === 3);
  await page.clock.fastForward(8000);
  await until(() => chart.drawnAt(2, 5), 5000);
  assert.equal(await textOf(page.getByRole("status")), "Live");
});

pageTest("seven windows on one server all follow, whichever closes", async (t, open) => {
  const logs = tempFolder(t);
  const log = scalarLog(logs);
  log({ loss: [1, 2] });
  const { page, url } = await open(logs, { fragment: "#run=" });
  const points = (window) => window.getByRole("banner");

  const windows = [page];
  while (windows.length < 7) {
    const popup = page.waitForEvent("popup");
    await page.evaluate((address) => void window.open(address), `${url}#run=`);
    windows.push(await popup);
    await showsText(points(windows.at(-1)), /2 points Live/);
  }

  log({ loss: [3] });
  await Promise.all(windows.map((one) => showsText(points(one), /3 points Live/)));

  await windows.pop().close();
  log({ loss: [4] });
  await Promise.all(windows.map((one) => showsText(points(one), /4 points Live/)));
});

pageTest("Back keeps an enlarged chart's zoom, and a reload the scroll", async (t, open) => {
  const tags = Array.from({ length: 40 }, (_, i) => curve(`t${i}`, [...Array(50).keys()]));
  const { page } = await open(writeLogs(tempFolder(t), { run: tags }));
  const scrolled = () => page.evaluate(() => scrollY);

  await (await (await findChart(page, "t30")).button("Enlarge")).click();
  await (await findChart(page, "t30, enlarged")).drag(10, 20);
  await page.waitForURL(/zoom=/);
  await page.goBack();
  await page.waitForURL(/#zoom=[^&]*t30$/);
  await page.getByRole("dialog").waitFor({ state: "detached" });

  const top = await scrolled();
  assert.ok(top > 1000);
  await reloadAt(page, /zoom=/);
  await settlesTo(scrolled, top);
});
