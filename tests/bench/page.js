// The page's size, its time to the first chart, and its smoothness, in Chromium.
// usage: page.js TAILBOARD TENSORBOARD_WEBFILES_ZIP LOGDIR...

import { basename } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";

import { launchChromium } from "../support/chromium.js";
import { median, startTailboard } from "./measure.js";
import { readZipped } from "./zip.js";

const ROUNDS = 5;
const BUDGET = { kilobytes: 100, firstChartMs: 500 };
const VIEWPORT = { width: 1440, height: 900 };

/** What TensorBoard needs before it can draw. Its fonts, icons and chart worker are left out. */
const THEIR_FILES = ["index.html", "index.js"];

const PATIENCE_MS = 30_000;
const FRAME_MS = 16;
const SETTLE_MS = 400;
const SCROLL = { moves: 120, pixels: 15 };
const FLING = { moves: 60, pixels: 100 };
const HOVER_MOVES = 120;
const ZOOMS = 4;

const [tailboard, webfiles, ...logdirs] = process.argv.slice(2);

/** Runs in the page: notes when a chart is first on screen, and the time between frames. */
function instrument(patienceMs) {
  const { prototype } = CanvasRenderingContext2D;
  const { fillText } = prototype;

  // A chart labels its axes only once it has data. The verdict's small pictures do not count. A task
  // queued in a frame runs after its paint.
  window.firstChart = new Promise((resolve, reject) => {
    setTimeout(reject, patienceMs, new Error("no chart was drawn"));
    prototype.fillText = function (...args) {
      if (this.canvas.closest(".card")) {
        prototype.fillText = fillText;
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
      }
      fillText.apply(this, args);
    };
  });

  window.watchFrames = () => {
    const seen = { gaps: [], canvases: 0 };
    const canvases = document.getElementsByTagName("canvas");
    let last = performance.now();
    let request = requestAnimationFrame(function onFrame() {
      const now = performance.now();
      seen.gaps.push(now - last);
      seen.canvases = Math.max(seen.canvases, canvases.length);
      last = now;
      request = requestAnimationFrame(onFrame);
    });

    window.stopWatching = () => {
      cancelAnimationFrame(request);
      return seen;
    };
  };
}

/** Opens the page with an empty cache, and resolves once it has drawn a chart. */
async function openPage(browser, url) {
  const page = await browser.newPage({ viewport: VIEWPORT });
  const requests = [];

  page.on("request", (request) => requests.push(request));
  await page.addInitScript(instrument, PATIENCE_MS);

  // The browser is still busy with closing the last window and opening this one.
  await sleep(2 * SETTLE_MS);
  await page.goto(url);
  return { page, requests, firstChartMs: await page.evaluate(() => window.firstChart) };
}

/** The bytes that came over the wire for everything but data. */
async function pageBytes(requests) {
  const isFile = (url) => url.protocol === "http:" && !url.pathname.startsWith("/api/");
  const files = requests.filter((request) => isFile(new URL(request.url())));
  const sizes = await Promise.all(files.map((request) => request.sizes()));
  return sizes.reduce((total, { responseBodySize }) => total + responseBodySize, 0);
}

async function turnWheel(page, { moves, pixels }) {
  // In the margin, so that no chart is hovered on the way.
  await page.mouse.move(VIEWPORT.width - 4, VIEWPORT.height / 2);
  for (const direction of [1, -1]) {
    for (let i = 0; i < moves; i++) {
      await page.mouse.wheel(0, direction * pixels);
      await sleep(FRAME_MS);
    }
  }
}

const scroll = (page) => turnWheel(page, SCROLL);
const fling = (page) => turnWheel(page, FLING);

/** Moves the pointer across a chart, from one share of its width to another. */
async function sweep(page, box, [from, to], moves) {
  for (let i = 0; i <= moves; i++) {
    const share = from + ((to - from) * i) / moves;
    await page.mouse.move(box.x + share * box.width, box.y + box.height / 2);
    await sleep(FRAME_MS);
  }
}

async function hover(page, box) {
  await sweep(page, box, [0.2, 0.9], HOVER_MOVES);
  await page.getByRole("tooltip").waitFor();
}

async function zoom(page, box) {
  for (let i = 0; i < ZOOMS; i++) {
    await sweep(page, box, [0.4, 0.4], 1);
    await page.mouse.down();
    await sweep(page, box, [0.4, 0.7], 10);
    await page.mouse.up();
    await sleep(SETTLE_MS);
  }
  await page.waitForURL(/zoom=/);
}

/** Brings the chart to use into view, and gives its place: a heat map if there is one. */
async function chooseChart(page) {
  const heatMaps = page.getByRole("region", { name: "Histograms" }).locator("figure");
  const card = ((await heatMaps.count()) ? heatMaps : page.locator("figure")).first();

  await card.evaluate((element) => element.scrollIntoView({ block: "center" }));
  await card.locator("canvas").waitFor();
  await sleep(SETTLE_MS);
  return card.locator("canvas").boundingBox();
}

async function measureAction({ page, requests }, action) {
  const box = await chooseChart(page);
  const requestsBefore = requests.length;

  await page.evaluate(() => window.watchFrames());
  await action(page, box);
  const { gaps, canvases } = await page.evaluate(() => window.stopWatching());

  gaps.sort((a, b) => a - b);
  const frames = [gaps[Math.floor(gaps.length * 0.95)], gaps.at(-1)];
  return [...frames.map((ms) => `${ms.toFixed(0)} ms`), requests.length - requestsBefore, canvases];
}

async function measureWorkload(browser, logdir) {
  const server = await startTailboard(tailboard, logdir);
  try {
    // Round 0 warms the browser and the server, and is the one that is then used.
    const opened = await openPage(browser, server.url);
    const bytes = await pageBytes(opened.requests);
    const actions = [];
    for (const action of [scroll, fling, hover, zoom]) {
      actions.push([action.name, ...(await measureAction(opened, action))]);
    }
    await opened.page.close();

    const times = [];
    for (let round = 1; round <= ROUNDS; round++) {
      const { page, firstChartMs } = await openPage(browser, server.url);
      times.push(firstChartMs);
      await page.close();
    }
    return { name: `\`${basename(logdir)}\``, bytes, firstChartMs: median(times), actions };
  } finally {
    await server.stop();
  }
}

function printTable(header, rows) {
  const lines = [header, header.map(() => "---"), ...rows];
  console.log(`${lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n")}\n`);
}

const verdict = (value, budget, unit) => `${value <= budget ? "within" : "OVER"} ${budget} ${unit}`;

const browser = await launchChromium({ isWhole: true });
const results = [];
try {
  for (const logdir of logdirs) {
    results.push(await measureWorkload(browser, logdir));
  }
} finally {
  await browser.close();
}

const ours = results[0].bytes / 1000;
const theirs = THEIR_FILES.map(
  (name) => gzipSync(readZipped(webfiles, name), { level: 9 }).length,
).reduce((total, bytes) => total + bytes / 1000, 0);

printTable(
  ["page, gzipped", "budget", "TensorBoard's", "ratio"],
  [
    [
      `${ours.toFixed(1)} KB`,
      verdict(ours, BUDGET.kilobytes, "KB"),
      `${theirs.toFixed(0)} KB`,
      `${(theirs / ours).toFixed(0)}x`,
    ],
  ],
);
printTable(
  ["workload", "first chart", "budget"],
  results.map(({ name, firstChartMs: ms }) => [
    name,
    `${ms.toFixed(0)} ms`,
    verdict(ms, BUDGET.firstChartMs, "ms"),
  ]),
);
printTable(
  ["workload", "action", "95% of frames", "longest frame", "requests", "canvases"],
  results.flatMap(({ name, actions }) => actions.map((cells) => [name, ...cells])),
);
