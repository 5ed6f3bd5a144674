// A program written against a release keeps working: every fact recorded in tests/releases still
// holds. Add to the program freely, but if this fails, mend the program and not the recording.

import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { asker } from "../releases/ask.js";
import { parseRecording } from "../releases/recording.js";

const checkout = fileURLToPath(new URL("../..", import.meta.url));
const releases = join(checkout, "tests/releases");

for (const version of readdirSync(releases).filter((name) => /^\d/.test(name))) {
  test(`what ${version} answered still holds`, async (t) => {
    const recorded = parseRecording(readFileSync(join(releases, version, "answers.txt"), "utf8"));
    const ask = asker(t, checkout);
    const broken = [];

    for (const [question, facts] of recorded) {
      const now = await ask(question);
      const lost = facts.filter((fact) => !now.has(fact));
      if (lost.length > 0) {
        broken.push([question, ...lost].join("\n  no longer: "));
      }
    }
    assert.ok(recorded.length > 0);
    assert.equal(broken.length, 0, broken.join("\n"));
  });
}
