// Which runs the page asks for again when some have changed.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";
import { startFeed } from "../../web/src/state/feed.js";

test("when a run joins a trial, the trial's other runs are fetched too", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout", "setInterval"] });
  const [a, b] = ["a", "b"].map((name) => ({ name, trial: name, state: "diverged", restarts: [] }));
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

test("a large sweep shows before its findings have come, and those follow unasked", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout", "setInterval"] });
  const feed = startFeed({
    status: async () => ({ runs: 5000, loading: false, live: true }),
    runs: async (_, brief) => [{ name: "a", restarts: [], notes: brief ? [] : ["spike"] }],
    subscribe: ({ onUpdate }) => queueMicrotask(onUpdate),
  });
  const known = () => [feed.get().brief, feed.get().runs.get("a").notes];

  await settle();
  assert.deepEqual(known(), [true, []]);

  t.mock.timers.tick(5000);
  await settle();
  assert.deepEqual(known(), [false, ["spike"]]);
});
