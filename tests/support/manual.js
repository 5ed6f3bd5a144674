// Takes examples from the manual, so that tests run the very text that people copy.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

/** The first code block below a heading, with each key of `replacements` replaced by its value. */
export function example(page, heading, replacements = {}) {
  const text = readFileSync(new URL(`../../docs/${page}`, import.meta.url), "utf8");
  const section = text.split(`# ${heading}\n`)[1] ?? "";
  let code = /^```\w*\n(.*?)^```$/ms.exec(section)?.[1];
  assert.ok(code, `${page} has no example under "${heading}"`);

  // In one pass, so that nothing is replaced inside a replacement.
  const names = Object.keys(replacements);
  names.forEach((name) => assert.ok(code.includes(name), `"${heading}" no longer has ${name}`));
  if (names.length > 0) {
    const any = new RegExp(names.map((name) => name.replace(/\W/g, "\\$&")).join("|"), "g");
    code = code.replace(any, (name) => replacements[name]);
  }
  return code;
}
