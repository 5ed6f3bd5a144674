// The links of the README and the manual, and the README's example.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { run } from "../support/command.js";

const README = new URL("../../README.md", import.meta.url);
const DOCS = new URL("docs/", README);
const PAGES = readdirSync(DOCS)
  .filter((name) => name.endsWith(".md"))
  .map((name) => new URL(name, DOCS));

const proseOf = (page) => readFileSync(page, "utf8").replace(/^```.*?^```$/gms, "");

/** As GitHub makes them. */
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(
    ([, heading]) =>
      `#${heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-")}`,
  );

const linksOf = (page) =>
  [...proseOf(page).matchAll(/\]\((.*?)\)/g)]
    .map(([, target]) => new URL(target, page))
    .filter(({ protocol }) => protocol === "file:");

test("every link leads to a file, and to a heading that it has", () => {
  for (const page of [README, ...PAGES]) {
    const broken = linksOf(page).filter(
      (link) => !existsSync(link) || (link.hash && !anchorsOf(link).includes(link.hash)),
    );
    assert.deepEqual(broken.map(String), [], `broken links in ${page}`);
  }
});

test("the README links to every page of the manual", () => {
  const linked = linksOf(README).map(String);

  assert.deepEqual(
    PAGES.map(String).filter((page) => !linked.includes(page)),
    [],
  );
});

test("the README's diagnosis is what check prints", async () => {
  const [, logs, shown] = /^\$ build\/tailboard check (\S+)\n(.*?)^```/ms.exec(
    readFileSync(README, "utf8"),
  );
  const { stdout } = await run(["check", fileURLToPath(new URL(logs, README))]);
  const timeless = (text) => text.replace(/^.*?: |quiet for [^,]*/g, "");

  assert.equal(timeless(stdout), timeless(shown));
});
