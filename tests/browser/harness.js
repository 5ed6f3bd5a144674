// Opens the page in Chromium for a test, and reads back what its canvases show.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, get } from "node:http";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { launchChromium } from "../support/chromium.js";
import { eventFile, scalar, summaryRecord } from "../support/events.js";
import { exportTo } from "../support/export.js";
import { startServer, until } from "../support/server.js";

/** The tests of a process share one browser. Each page has its own cookies, storage and cache. */
let launched = null;
after(async () => (await launched)?.close());

const DESKTOP = { width: 1280, height: 800 };

export const PHONE = { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true };

export const times = (length, value) => Array(length).fill(value);

/** Serves `target` below a path such as "/a/b/", as a reverse proxy would, and gives that URL. */
async function startProxy(t, target, prefix) {
  const proxy = createServer(({ url, headers }, response) => {
    if (!url.startsWith(prefix)) {
      response.writeHead(404).end();
      return;
    }
    get(target + url.slice(prefix.length), { headers }, (reply) => {
      reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    }).on("error", () => response.destroy());
  });

  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => {
    proxy.close();
    proxy.closeAllConnections();
  });
  return `http://127.0.0.1:${proxy.address().port}${prefix}`;
}

/** Runs in the page: keeps on each canvas the texts drawn since it was last cleared. */
function recordCanvasText() {
  const { prototype } = CanvasRenderingContext2D;
  const { clearRect, fillText } = prototype;

  prototype.clearRect = function (...args) {
    this.canvas.texts = [];
    clearRect.apply(this, args);
  };
  prototype.fillText = function (text, x, y, ...rest) {
    this.canvas.texts?.push({ text, x, y });
    fillText.call(this, text, x, y, ...rest);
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

  // Playwright would take many times as long to pass the list itself.
  return JSON.stringify(pixels);
}

/**
 * Declares a test whose `body(t, open)` can serve a log folder and open its page, through a
 * proxy if given a `prefix`, or from a file if `exported`. The server gets `args` too. It fails if
 * the page logs an error, unless `expectedErrors` matches that.
 */
export function pageTest(name, body) {
  test(name, async (t) => {
    const browser = await (launched ??= launchChromium());
    const errors = [];

    async function open(
      logs,
      { fragment = "", args = [], prefix, exported, expectedErrors, ...options } = {},
    ) {
      const server = exported ? null : await startServer(t, [logs, ...args]);
      const home = server?.url ?? pathToFileURL(exportTo(t, "page.html", [logs]).path).href;
      const url = prefix ? await startProxy(t, home, prefix) : home;
      const page = await browser.newPage({ viewport: DESKTOP, ...options });

      const requests = [];
      const report = (error) => expectedErrors?.test(error) || errors.push(error);
      page.on("pageerror", (error) => report(error.stack));
      page.on("console", (message) => message.type() === "error" && report(message.text()));
      page.on("request", (request) => requests.push(new URL(request.url())));

      await page.addInitScript(recordCanvasText);
      await server?.request(`api/runs${new URL(home).search}`);
      await page.goto(url + fragment);
      return { page, server, url, requests };
    }

    try {
      await body(t, open);
      assert.deepEqual(errors, []);
    } finally {
      await Promise.all(browser.contexts().map((context) => context.close()));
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

/** Loads the page afresh from its URL, once that has come to match. */
export async function reloadAt(page, pattern) {
  await page.waitForURL(pattern);
  await page.reload();
}

/** Clicks a button that saves a file, and gives the file's name and bytes. */
export async function saved(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

/** Fails on any finding of axe-core that is serious or worse. */
export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));

  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(
    serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`)),
    [],
  );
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
  const card = page.getByRole("figure", { name, exact: true }).first();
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
      .map((label) => [Number(label.text.replace(/,|s$/, "").replace("k", "e3")), label[axis]])
      .filter(([number]) => !Number.isNaN(number));
    const [[low, start], [high, end]] = [numbers[0], numbers.at(-1)];
    return value === low ? start : start + ((value - low) / (high - low)) * (end - start);
  }

  const ink = async (slot = 0) => JSON.parse(await canvas.evaluate(findInk, `--run-${slot}`));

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
    /** A card's buttons show only under the pointer, and those that save are in a menu. */
    async button(label) {
      await card.locator("figcaption").hover();
      if (label.startsWith("Save as")) {
        await card.getByRole("button", { name: "Save", expanded: false }).click();
      }
      return card.getByRole("button", { name: label, exact: true });
    },
    tooltip: card.getByRole("tooltip"),
    async drag(from, to) {
      await hover(from);
      await page.mouse.down();
      await hover(to);
      await page.mouse.up();
    },
    async dragValues(from, to) {
      const box = await canvas.boundingBox();
      await page.mouse.move(box.x + box.width / 2, box.y + (await position("y", from)));
      await page.mouse.down();
      await page.mouse.move(box.x + box.width / 2, box.y + (await position("y", to)));
      await page.mouse.up();
    },
  };
}
