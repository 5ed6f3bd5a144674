// %tailboard in a real Jupyter Notebook, as a browser shows it.

import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { launchChromium } from "../support/chromium.js";
import { background } from "../support/process.js";
import { PATIENCE_MS, binary, fixture, tempFolder, until } from "../support/server.js";

const LOAD = "%load_ext tailboard";
const SHOW = '%tailboard "my logs" --port 0 --height 600';

function notebookOf(sources) {
  const cell = { cell_type: "code", metadata: {}, outputs: [], execution_count: null };
  return JSON.stringify({
    nbformat: 4,
    nbformat_minor: 4,
    metadata: { kernelspec: { name: "python3", display_name: "Python 3", language: "python" } },
    cells: sources.map((source) => ({ ...cell, source })),
  });
}

/** Opens a notebook with these cells, beside a diverged run in "my logs". */
async function openNotebook(t, sources, env = {}) {
  const home = tempFolder(t);
  cpSync(fixture("torch-diverges"), join(home, "my logs", "run"), { recursive: true });
  writeFileSync(join(home, "it.ipynb"), notebookOf(sources));

  const options = ["--ip=127.0.0.1", "--port=0", "--no-browser", "--allow-root"];
  const jupyter = background(t, resolve(process.env.JUPYTER), ["notebook", ...options], {
    cwd: home,
    env: { HOME: home, TAILBOARD: binary, PYTHONDONTWRITEBYTECODE: "1", ...env },
  });
  const [, origin, query] = await until(() =>
    /(http:\/\/127\.0\.0\.1:[1-9]\d*)\/tree(\?token=\w+)/.exec(jupyter.output()),
  );

  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1300, height: 1000 } });
  page.setDefaultTimeout(PATIENCE_MS);
  await page.goto(`${origin}/notebooks/it.ipynb${query}`);
  await page
    .locator('.jp-Notebook-ExecutionIndicator[data-status="idle"]')
    .waitFor({ state: "attached" });

  /** Runs a cell, and resolves to its output. */
  async function execute(index) {
    const cell = page.locator(".jp-CodeCell").nth(index);
    await cell.locator(".cm-content").click();
    await page.keyboard.press("Control+Enter");
    await cell.locator(".jp-InputPrompt", { hasText: /\d/ }).waitFor();
    return cell.locator(".jp-OutputArea");
  }
  return { page, execute };
}

async function assertShowsVerdict(output) {
  const frame = output.frameLocator("iframe");

  await frame.getByText("grad_norm/head").first().waitFor();
  await frame.locator("canvas").first().waitFor();
  await frame.getByText("Live", { exact: true }).waitFor();
}

const urlIn = (output) => output.locator("iframe").getAttribute("src");
const answers = (url) =>
  fetch(url).then(
    () => true,
    () => false,
  );

test("a cell shows the page, whose server outlasts an interrupt but not the kernel", async (t) => {
  const signal = (name) => `import os, signal\nos.killpg(0, signal.${name})`;
  const cells = [LOAD, SHOW, signal("SIGINT"), SHOW, signal("SIGKILL")];
  const { page, execute } = await openNotebook(t, cells);

  await execute(0);
  const output = await execute(1);
  await assertShowsVerdict(output);
  assert.equal((await output.locator("iframe").boundingBox()).height, 600);

  const url = await urlIn(output);
  await (await execute(2)).getByText("KeyboardInterrupt").first().waitFor();
  assert.equal(await urlIn(await execute(3)), url);
  assert.equal(await answers(url), true);

  await page.locator(".jp-CodeCell .cm-content").nth(4).click();
  await page.keyboard.press("Control+Enter");
  await until(async () => !(await answers(url)));
});

test("a mistake is explained in the cell, and unloading stops the server", async (t) => {
  const cells = [LOAD, "%tailboard . --prot 1", "%tailboard 'open", SHOW, "%unload_ext tailboard"];
  const { execute } = await openNotebook(t, cells);

  await execute(0);
  await (await execute(1)).getByText(/--prot.*--port/s).waitFor();
  await (await execute(2)).getByText("No closing quotation").waitFor();

  const url = await urlIn(await execute(3));
  await execute(4);
  assert.equal(await answers(url), false);
});

test("the page comes through Jupyter's proxy, and only with its token", async (t) => {
  const env = { TENSORBOARD_PROXY_URL: "/proxy/%PORT%/" };
  const { execute } = await openNotebook(t, [LOAD, SHOW], env);

  await execute(0);
  const output = await execute(1);
  await assertShowsVerdict(output);

  const [, port] = /^\/proxy\/(\d+)\/\?token=/.exec(await urlIn(output));
  assert.equal((await fetch(`http://127.0.0.1:${port}/api/runs`)).status, 401);
});
