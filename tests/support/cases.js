// Many small tests on one server. Each has logs of its own, and sees only those.

import { join } from "node:path";
import { test } from "node:test";
import { serveLogs } from "./logs.js";

/** The runs in and below `folder`, named as if that were the root. */
function viewOf(server, folder) {
  /** The list in the reply of a route such as "scalars?tag=loss". */
  async function list(route) {
    const joint = route.includes("?") ? "&" : "?";
    const body = await server.text(`${route}${joint}run_glob=${folder}&run_glob=${folder}/*`);
    const renamed = body.replaceAll(`"${folder}/`, '"').replaceAll(`"${folder}"`, '"."');
    return Object.values(JSON.parse(renamed)).find(Array.isArray);
  }

  /** One field of each run of a route, by the run's name. */
  async function byRun(route, key) {
    return Object.fromEntries((await list(route)).map((run) => [run.name, run[key]]));
  }

  /** The findings and notes of all the runs, each with its `run`. */
  async function verdicts() {
    return (await list("health")).flatMap(({ name, findings, notes }) =>
      [...findings, ...notes].map((each) => ({ run: name, ...each })),
    );
  }

  /** Those in brief, as "error nonfinite loss" or "note spike loss". */
  async function story() {
    return (await verdicts()).map((each) => `${each.severity ?? "note"} ${each.kind} ${each.tag}`);
  }

  return { list, byRun, verdicts, story };
}

/**
 * Returns `testOn(behaviour, logs, check, how)`, which adds a test to one server with `options`.
 * `logs` are as `writeLogs` takes them, `check` gets a view of them, and `how` is for node:test.
 * Call it only while the file is being loaded.
 */
export function sharedServer(subject, options = []) {
  const cases = [];

  test(subject, async (t) => {
    // The runner may start a test at once, before the rest of the file has added its cases.
    await Promise.resolve();

    const files = cases.flatMap(({ folder, logs }) =>
      Object.entries(logs).map(([name, records]) => [join(folder, name), records]),
    );
    const server = await serveLogs(t, Object.fromEntries(files), options);

    for (const { behaviour, folder, check, how } of cases) {
      await t.test(behaviour, how, () => check(viewOf(server, folder)));
    }
  });

  return (behaviour, logs, check, how = {}) => {
    cases.push({ behaviour, folder: `case-${cases.length}`, logs, check, how });
  };
}
