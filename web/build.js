// Bundles the page into the flat files that the binary embeds: node web/build.js OUTDIR

import { cp, readdir, readFile, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { snapshotTemplate } from "./snapshot-template.js";

const BROWSERS = ["chrome111", "firefox115", "safari16.4"];

const root = fileURLToPath(new URL(".", import.meta.url));

const options = {
  absWorkingDir: root,
  bundle: true,
  minify: true,
  format: "iife",
  target: BROWSERS,
  logLevel: "warning",
};

/** The packages' licences ask that their text goes with every copy. */
async function licenceNotice(name) {
  const folder = join(root, "node_modules", name);
  const file = (await readdir(folder)).find((each) => each.startsWith("LICENSE"));
  const text = await readFile(join(folder, file), "utf8");
  return `/*! ${name}\n\n${text.replaceAll("\r", "").trim()}\n*/\n`;
}

/** A script with all that it imports. It ends with the licence of each package in it. */
async function bundle(entry) {
  const { outputFiles, metafile } = await build({
    ...options,
    entryPoints: [entry],
    alias: { "linkify-it": "./no-linkify.js" },
    legalComments: "none",
    metafile: true,
    write: false,
  });
  const packages = Object.keys(metafile.inputs).flatMap(
    (path) => /node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? [],
  );
  const notices = await Promise.all([...new Set(packages)].map(licenceNotice));

  // Inside an exported page, the start of a comment would change how HTML reads the script.
  return outputFiles[0].text.replaceAll("<!--", "\\x3c!--") + notices.join("");
}

if (process.argv.length !== 3) {
  console.error("usage: node web/build.js OUTDIR");
  process.exit(2);
}

const outdir = resolve(process.argv[2]);

await build({ ...options, entryPoints: ["styles/index.css"], outfile: join(outdir, "app.css") });
await writeFile(join(outdir, "app.js"), await bundle("src/main.jsx"));
await writeFile(join(outdir, "markdown.js"), await bundle("src/markdown.js"));
await cp(join(root, "static"), outdir, { recursive: true });

const template = await snapshotTemplate(outdir, await bundle("src/snapshot/main.js"));
await writeFile(join(outdir, "snapshot.html"), template);
