// Which runs the page asks for again when some have changed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";
import { startFeed } from "../../web/src/state/feed.js";

test("when a run joins a trial, the trial's other runs are fetched too", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout", "setInterval"] });
  const [a, b] = ["a", "b"].map((name) => ({ name, trial: name, state: "diverged" }));
  const asked = [];
  let announce;

  const feed = startFeed({
    status: async () => ({ runs: 2, loading: false }),
    async runs(names) {
      asked.push(names);
      return [a, b].filter(({ name }) => !names || names.includes(name));
    },
    subscribe: ({ onUpdate }) => (announce = onUpdate),
  });

  async function change(names) {
    announce(names);
    await settle();
    t.mock.timers.tick(5000);
    await settle();
  }

  await change([]);
  await change(["b"]);
  assert.deepEqual(asked, [undefined, ["b"]]);

  b.trial = "a";
  a.state = "warning";
  await change(["b"]);
  assert.equal(feed.get().runs.get("a").state, "warning");
});
