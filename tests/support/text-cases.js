// Many small tests of text logs on one server.

import assert from "node:assert/strict";
import { sharedServer } from "./cases.js";
import { curves, remarks } from "./texts.js";

/**
 * `testOn` is as `sharedServer` gives it. `reads(behaviour, logs, runs, notices)` expects just these
 * runs, as `curves` gives them, and notices that match these patterns.
 */
export function textCases(subject, options) {
  const testOn = sharedServer(subject, options);

  function reads(behaviour, logs, runs, patterns = []) {
    testOn(behaviour, logs, async (view) => {
      const notices = await remarks(view);

      assert.deepEqual(await curves(view), runs);
      assert.equal(notices.length, patterns.length, notices.join("\n"));
      patterns.forEach((pattern, index) => assert.match(notices[index], pattern));
    });
  }
  return { testOn, reads };
}
