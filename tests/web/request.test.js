// When a request is given up, and when it is not.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";
import { follow } from "../../web/src/api/follow.js";
import { expectSoon } from "../../web/src/api/patience.js";
import { request, status as askStatus } from "../../web/src/api/request.js";
import { tokenIn } from "../../web/src/api/token.js";

/** Stands in for the network. Gives the bodies to write, by URL, and a way to let time pass. */
function fakeServer(t) {
  const bodies = {};
  t.mock.timers.enable({ apis: ["setTimeout"] });
  t.mock.method(globalThis, "fetch", async (url, { signal }) => {
    const body = new ReadableStream({ start: (controller) => (bodies[url] = controller) });
    signal.addEventListener("abort", () => bodies[url].error(signal.reason));
    return new Response(body);
  });

  async function pass(seconds) {
    await settle();
    t.mock.timers.tick(1000 * seconds);
  }
  return { bodies, pass };
}

test("a reply that trickles in is waited for, and so is the status that queues behind it", async (t) => {
  const { bodies, pass } = fakeServer(t);
  const [slow, status] = [request("slow"), expectSoon(request("status"), 10_000)];

  for (let i = 0; i < 12; i++) {
    await pass(9);
    bodies.slow.enqueue(Buffer.from("x"));
    if (i === 4) {
      bodies.status.close();
    }
  }
  bodies.slow.close();

  assert.equal((await status).status, 200);
  assert.equal(await (await slow).text(), "x".repeat(12));
});

test("when the status does not come, every request fails", async (t) => {
  const { pass } = fakeServer(t);
  const replies = [request("chart"), expectSoon(request("status"), 10_000)];

  await pass(10);
  await Promise.all(replies.map((reply) => assert.rejects(reply, /did not answer/)));
});

test("a request that stalls alone fails after a minute, and its next try gets longer", async (t) => {
  const { bodies, pass } = fakeServer(t);
  const first = request("chart");
  await pass(60);
  await assert.rejects(first, /did not answer/);

  const second = request("chart");
  await pass(100);
  bodies.chart.close();
  await second;
});

test("a request never waits for more than four minutes", async (t) => {
  const { pass } = fakeServer(t);
  for (let i = 0; i < 4; i++) {
    const reply = request("chart");
    await pass(240);
    await assert.rejects(reply, /did not answer/);
  }
});

test("four requests go at a time, and the status passes those that wait", async (t) => {
  const { bodies } = fakeServer(t);
  const dropped = new AbortController();
  const replies = [..."abcdef"].map((url) =>
    request(url, url === "e" ? dropped.signal : undefined),
  );
  const [all, status] = [Promise.allSettled(replies), askStatus()];

  await settle();
  assert.deepEqual(Object.keys(bodies), [..."abcd", "api/status"]);
  bodies["api/status"].enqueue(Buffer.from("{}"));
  bodies["api/status"].close();
  await status;

  dropped.abort();
  bodies.a.error(new Error("reset"));
  await settle();
  assert.deepEqual(Object.keys(bodies).slice(5), ["f"]);
  [..."bcdf"].forEach((url) => bodies[url].close());
  assert.deepEqual(
    (await all).map(({ value }) => value?.ok),
    [undefined, true, true, true, undefined, true],
  );
});

test("when the stream is refused, the status is polled, and only changes are reported", async (t) => {
  const status = { live: true, revision: 1 };
  const [updates, losses] = [[], []];
  let refusals = 0;

  t.mock.timers.enable({ apis: ["setTimeout"] });
  Object.assign(globalThis, { document: new EventTarget(), location: { pathname: "/" } });
  t.after(() => ["document", "location"].forEach((name) => delete globalThis[name]));
  t.mock.method(globalThis, "fetch", async (url) => {
    refusals += url === "api/events";
    return url === "api/events" ? new Response("", { status: 502 }) : Response.json(status);
  });

  follow({
    onUpdate: (_, found) => updates.push(found.revision),
    onLost: () => losses.push(true),
  });
  for (let second = 0; second < 30; second++) {
    status.revision = second < 12 ? 1 : 2;
    await settle();
    t.mock.timers.tick(1000);
  }
  await settle();

  assert.deepEqual([updates, losses], [[1, 2], []]);
  assert.ok(refusals >= 4 && refusals <= 7, String(refusals));
});

test("a token is taken from a pasted URL, or else as it is", () => {
  const pasted = [" a+b/= ", "serving http://host:1/a/?x=1&token=a%2Bb#y=log now"];
  assert.deepEqual(pasted.map(tokenIn), ["a+b/=", "a+b"]);
});
