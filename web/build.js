// Bundles the page into the flat files that the binary embeds: node web/build.js OUTDIR

import { cp, readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { snapshotTemplate } from "./snapshot-template.js";

const BUNDLED_PACKAGES = ["uplot", "preact"];
const BROWSERS = ["chrome111", "firefox115", "safari16.4"];

const root = fileURLToPath(new URL(".", import.meta.url));

/** The packages' licences ask that their text goes with every copy. */
async function licenceNotice(name) {
  const text = await readFile(join(root, "node_modules", name, "LICENSE"), "utf8");
  return `/*! ${name}\n\n${text.trim()}\n*/`;
}

if (process.argv.length !== 3) {
  console.error("usage: node web/build.js OUTDIR");
  process.exit(2);
}

const outdir = resolve(process.argv[2]);
const notices = await Promise.all(BUNDLED_PACKAGES.map(licenceNotice));

const options = {
  absWorkingDir: root,
  bundle: true,
  minify: true,
  format: "iife",
  target: BROWSERS,
  logLevel: "warning",
};

await build({
  ...options,
  entryPoints: [
    { in: "src/main.jsx", out: "app" },
    { in: "styles/index.css", out: "app" },
  ],
  outdir,
  footer: { js: notices.join("\n") },
});
await cp(join(root, "static"), outdir, { recursive: true });

const standIn = await build({ ...options, entryPoints: ["src/snapshot/main.js"], write: false });
const template = await snapshotTemplate(outdir, standIn.outputFiles[0].text);
await writeFile(join(outdir, "snapshot.html"), template);
