// When a request is given up, and when it is not.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate as settle } from "node:timers/promises";
import { expectSoon, request } from "../../web/src/api/patience.js";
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

test("a token is taken from a pasted URL, or else as it is", () => {
  const pasted = [" a+b/= ", "serving http://host:1/a/?x=1&token=a%2Bb#y=log now"];
  assert.deepEqual(pasted.map(tokenIn), ["a+b/=", "a+b"]);
});
