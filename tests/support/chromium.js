// Starts the system's Chromium.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const BROWSER_NAMES = ["chromium", "chromium-browser", "google-chrome"];
const BROWSER_FLAGS = ["--disable-gpu", "--disable-quic"];

export function launchChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const paths = BROWSER_NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  const executablePath = process.env.CHROMIUM || paths.find(existsSync);

  assert.ok(executablePath, "Chromium is not on PATH, and CHROMIUM does not name it");
  return chromium.launch({ executablePath, args: BROWSER_FLAGS });
}
