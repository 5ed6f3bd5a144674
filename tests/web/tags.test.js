// How the page keeps a list of tags current.

import assert from "node:assert/strict";
import { test } from "node:test";
import { listTags } from "../../web/src/api/tags.js";

const tag = (name, points, runs = 2) => ({
  tag: name,
  kind: "scalar",
  runs,
  points,
  last_step: points,
});

test("a list that is asked for again takes in what has grown, or is replaced", async (t) => {
  const replies = [
    { cursor: 7, changes_only: false, left_out: 1, tags: [tag("a", 5), tag("b", 5)] },
    { cursor: 8, changes_only: true, tags: [tag("a", 3, 1), tag("b", 6, 1), tag("unlisted", 1)] },
    { cursor: 9, changes_only: false, left_out: 0, tags: [tag("c", 1)] },
  ];
  const asked = [];
  t.mock.method(globalThis, "fetch", async (url) => {
    asked.push(/since=(\d+)/.exec(url)[1]);
    return Response.json(replies.shift());
  });
  const again = (earlier) => listTags(["r", "s"], new AbortController().signal, 2, earlier);

  const grown = await again(await again());
  assert.deepEqual(
    grown,
    [tag("a", 5), tag("b", 6)].map((one) => ({ ...one, left_out: 1, listed: 7 })),
  );
  assert.deepEqual(await again(grown), [{ ...tag("c", 1), left_out: 0, listed: 9 }]);
  assert.deepEqual(asked, ["0", "7", "8"]);
});
