// Starts the system's Chromium.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const BROWSER_NAMES = ["chromium", "chromium-browser", "google-chrome"];
const HEADLESS_SHELL = "chromium-headless-shell";
const BROWSER_FLAGS = ["--disable-gpu", "--disable-quic"];

/**
 * The headless shell is the same engine without the browser's own interface, which costs as much
 * as a test. It is preferred unless `isWhole` asks for the browser that users have.
 */
export function launchChromium({ isWhole = false } = {}) {
  const names = isWhole ? BROWSER_NAMES : [HEADLESS_SHELL, ...BROWSER_NAMES];
  const folders = (process.env.PATH ?? "").split(delimiter);
  const paths = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const executablePath = process.env.CHROMIUM || paths.find(existsSync);

  assert.ok(executablePath, "Chromium is not on PATH, and CHROMIUM does not name it");
  return chromium.launch({ executablePath, args: BROWSER_FLAGS });
}
