// Opens the page in Chromium for a test, and reads back what its canvases show.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { eventFile, scalar, summaryRecord } from "../support/events.js";
import { startServer, until } from "../support/server.js";

const BROWSER_NAMES = ["chromium", "chromium-browser", "google-chrome"];
const BROWSER_FLAGS = ["--disable-gpu", "--disable-quic"];

const DESKTOP = { width: 1280, height: 800 };

function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const paths = BROWSER_NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  const path = process.env.CHROMIUM || paths.find(existsSync);
  assert.ok(path, "Chromium is not on PATH, and CHROMIUM does not name it");
  return path;
}

/** Runs in the page: keeps on each canvas the texts drawn since it was last cleared. */
function recordCanvasText() {
  const { prototype } = CanvasRenderingContext2D;
  const { clearRect, fillText } = prototype;

  prototype.clearRect = function (...args) {
    this.canvas.texts = [];
    clearRect.apply(this, args);
  };
  prototype.fillText = function (text, x, y) {
    this.canvas.texts.push({ text, x, y });
    fillText.call(this, text, x, y);
  };
}

/** Runs in the page: the pixels that are plainly of a theme colour, at any opacity above a tint. */
function findInk(canvas, variable) {
  const hex = getComputedStyle(canvas).getPropertyValue(variable).trim();
  const colour = [1, 3, 5].map((i) => parseInt(hex.slice(i, i + 2), 16));
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);

  const pixels = [];
  for (let i = 0; i < data.length; i += 4) {
    if (data[i + 3] > 48 && colour.every((level, c) => Math.abs(data[i + c] - level) < 30)) {
      pixels.push({ x: (i / 4) % canvas.width, y: Math.floor(i / 4 / canvas.width) });
    }
  }
  return pixels;
}

/**
 * Declares a test whose `body(t, open)` can serve a log folder and open its page. It fails if the
 * page logs an error, unless `expectedErrors` matches that.
 */
export function pageTest(name, body) {
  test(name, async (t) => {
    const browser = await chromium.launch({ executablePath: findChromium(), args: BROWSER_FLAGS });
    const errors = [];

    async function open(logs, { fragment = "", expectedErrors, ...options } = {}) {
      const server = await startServer(t, [logs]);
      const page = await browser.newPage({ viewport: DESKTOP, ...options });

      const requests = [];
      const report = (error) => expectedErrors?.test(error) || errors.push(error);
      page.on("pageerror", (error) => report(error.stack));
      page.on("console", (message) => message.type() === "error" && report(message.text()));
      page.on("request", (request) => requests.push(new URL(request.url())));

      await page.addInitScript(recordCanvasText);
      await server.json("api/runs");
      await page.goto(server.url + fragment);
      return { page, server, requests };
    }

    try {
      await body(t, open);
      assert.deepEqual(errors, []);
    } finally {
      await browser.close();
    }
  });
}

/** An element's text, on one line. */
export async function textOf(locator) {
  return (await locator.innerText()).replace(/\s+/g, " ").trim();
}

/** Waits until an element's text matches. */
export function showsText(locator, pattern) {
  return until(async () => {
    assert.match(await textOf(locator), pattern);
    return true;
  });
}

/** Waits until `probe` gives `expected`. */
export function settlesTo(probe, expected) {
  return until(async () => {
    assert.deepEqual(await probe(), expected);
    return true;
  });
}

/** Starts a run's event file. The function returned logs `{tag: [value, …]}` at the next steps. */
export function scalarLog(folder) {
  const file = eventFile(folder);
  let step = 0;

  return (columns) => {
    const entries = Object.entries(columns);
    const valuesAt = (i) => entries.map(([tag, values]) => scalar(tag, values[i]));
    file.append(...entries[0][1].map((_, i) => summaryRecord(step++, valuesAt(i))));
  };
}

/** Scrolls to a chart, and waits until it is drawn. Positions are pixels on its canvas. */
export async function findChart(page, name) {
  const card = page.getByRole("figure", { name, exact: true });
  const canvas = card.locator("canvas");
  const texts = () => canvas.evaluate((element) => element.texts ?? []);

  await card.scrollIntoViewIfNeeded();
  await until(async () => (await texts()).length > 0);

  /** The step axis' labels are the lowest row. */
  async function axes() {
    const all = await texts();
    const lowest = Math.max(...all.map(({ y }) => y));
    return { x: all.filter(({ y }) => y === lowest), y: all.filter(({ y }) => y !== lowest) };
  }

  /** Where a number lies, going by the labels, as a reader would. */
  async function position(axis, value) {
    const numbers = (await axes())[axis]
      .map((label) => [Number(label.text.replace(",", "").replace("k", "e3")), label[axis]])
      .filter(([number]) => !Number.isNaN(number));
    const [[low, start], [high, end]] = [numbers[0], numbers.at(-1)];
    return value === low ? start : start + ((value - low) / (high - low)) * (end - start);
  }

  const ink = (slot = 0) => canvas.evaluate(findInk, `--run-${slot}`);

  /** The ink within a few pixels of a step and a value, which may be the label of a lane. */
  async function inkAt(step, value, slot) {
    const x = await position("x", step);
    const y =
      typeof value === "string"
        ? (await texts()).find(({ text }) => text === value).y
        : await position("y", value);
    return (await ink(slot))
      .map((pixel) => ({ x: pixel.x - x, y: pixel.y - y }))
      .filter((offset) => Math.abs(offset.x) <= 4 && Math.abs(offset.y) <= 4);
  }

  async function hover(step) {
    const box = await canvas.boundingBox();
    await page.mouse.move(box.x + (await position("x", step)), box.y + box.height / 2);
  }

  return {
    card,
    ink,
    inkAt,
    hover,
    labels: async (axis) => (await axes())[axis].map(({ text }) => text),
    drawnAt: async (step, value, slot) => (await inkAt(step, value, slot)).length > 0,
    tooltip: card.getByRole("tooltip"),
    async drag(from, to) {
      await hover(from);
      await page.mouse.down();
      await hover(to);
      await page.mouse.up();
    },
  };
}
