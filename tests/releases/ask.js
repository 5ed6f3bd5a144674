// Puts a question to the program in $TAILBOARD, and gives the facts of its answer. A question is a
// verb of `VERBS` and its words, separated by single spaces.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { start } from "../support/command.js";
import { serve, serveLogs } from "../support/logs.js";
import { fixture, tempFolder, until } from "../support/server.js";
import { curve, justNow } from "../support/values.js";
import { subscribe } from "../support/wire.js";
import { csvFacts, metricFacts, openapiFacts, shapeFacts, valueFacts } from "./facts.js";

/** No fixture is damaged, and only a damaged log has notices. */
const DAMAGED = { run: [curve("loss", [3, 2]), Buffer.alloc(99, "?"), curve("acc", [0, 1])] };

/** A server for a folder of tests/fixtures, or for "damaged". Questions share them. */
function serverOf({ t, servers }, logs) {
  if (!servers.has(logs)) {
    servers.set(logs, logs === "damaged" ? serveLogs(t, DAMAGED) : serve(t, [fixture(logs)]));
  }
  return servers.get(logs);
}

/** Makes a verb that asks for a route, and has a reader for each type of reply. */
function requesting(readers) {
  return async (context, [logs, route]) => {
    const response = await (await serverOf(context, logs)).request(route);
    const [type] = response.headers.get("content-type").split(";");
    const text = await response.text();
    return [`status ${response.status}, ${type}`, ...(readers[type]?.(text) ?? [])];
  };
}

const fromJson = (toFacts) => ({ "application/json": (text) => toFacts(JSON.parse(text)) });

/** The first image that a list links to. */
async function image(context, [logs]) {
  const [{ images }] = await (await serverOf(context, logs)).list("images");
  return requesting({})(context, [logs, images[0].url]);
}

/** What the event stream and a hook are told when a run diverges. */
async function events({ t }) {
  const told = join(tempFolder(t), "alert.json");
  const options = ["--on-alert", 'cat >"$TOLD"'];
  const server = await serveLogs(t, {}, options, { env: { TOLD: told } });
  const { updates, alerts } = await subscribe(server);

  server.write({ run: justNow("loss", [1, NaN, NaN, NaN]) });
  const hook = await until(() => alerts.length > 0 && JSON.parse(readFileSync(told, "utf8")));
  return shapeFacts({ update: updates, alert: alerts, hook });
}

/**
 * `[NAME=VALUE…] tailboard [WORD…] [<INPUT]`, where FIXTURES and TEMP are folders. It gives the exit
 * status, the shape of any JSON that is printed, and the columns of TEMP/out.csv.
 */
async function run({ t }, words) {
  const temp = tempFolder(t);
  const all = words.map((word) => word.replace("FIXTURES", fixture()).replace("TEMP", temp));
  const input = all.at(-1).startsWith("<") ? `${all.pop().slice(1)}\n` : undefined;
  const program = all.indexOf("tailboard");
  const env = Object.fromEntries(all.slice(0, program).map((word) => word.split("=")));

  const { child, ended } = start(t, all.slice(program + 1), { env });
  child.stdin.end(input);
  const { status, stdout } = await ended;

  const body = stdout.split("\r\n\r\n").at(-1);
  const csv = join(temp, "out.csv");
  const [header] = existsSync(csv) ? readFileSync(csv, "utf8").split("\n") : [];
  return [
    `exit ${status}`,
    ...(body.startsWith("{") ? shapeFacts(JSON.parse(body)) : []),
    ...(header ? csvFacts(header).filter((fact) => !fact.includes("=")) : []),
  ];
}

/** The parameters of a fragment that the page understands, and so writes back. */
async function link({ checkout }, [fragment]) {
  const view = await import(pathToFileURL(join(checkout, "web/src/state/view.js")));
  return view.formatView(view.parseView(fragment)).split("&");
}

const VERBS = {
  /** `LOGS ROUTE`, where the reply is free of clocks, paths, verdicts and wording. */
  values: requesting({ ...fromJson(valueFacts), "text/csv": csvFacts }),
  /** `LOGS ROUTE` */
  shape: requesting({ ...fromJson(shapeFacts), "text/plain": metricFacts }),
  /** `LOGS ROUTE` */
  openapi: requesting(fromJson(openapiFacts)),
  image,
  events,
  run,
  link,
};

/**
 * What it starts ends with the test `t`. `checkout` has the source of the program's page.
 *
 * @returns {(question: string) => Promise<Set<string>>}
 */
export function asker(t, checkout) {
  const context = { t, checkout, servers: new Map() };

  return async (question) => {
    const [verb, ...words] = question.split(" ");
    return new Set(await VERBS[verb](context, words));
  };
}
