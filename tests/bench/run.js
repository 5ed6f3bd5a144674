// What `tailboard run` costs beside a job that logs, and beside one that prints 100 MB.
// usage: run.js TAILBOARD FOLDER

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import { eventFile, scalar, summaryRecord } from "../support/events.js";
import { cpuSeconds, median, printTable } from "./measure.js";

const [SETTLE_S, MEASURED_S, STEPS_PER_S, TAGS] = [2, 30, 10, 10];
const ROUNDS = 5;
const PRINTER =
  'yes "loaded a shard of the data set, and nothing else happened" | head -c 100000000';

const [tailboard, folder] = process.argv.slice(2);

function freshFolder() {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  return folder;
}

/** The processes share most of their pages, and each counts its share. */
function shareMb(pid) {
  return (/Pss:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))[1] * 1024) / 1e6;
}

/** The job is `cat`, so it prints what we give it. We write its event file. */
async function besideTraining(writesEvents) {
  const child = spawn(tailboard, ["run", freshFolder(), "--", "cat"], {
    stdio: ["pipe", "ignore", "ignore"],
  });
  const file = writesEvents && eventFile(`${folder}/train`);
  let step = 0;
  const logging = setInterval(() => {
    const loss = 1 / ++step;
    child.stdin.write(`step ${step} loss ${loss}\n`);
    if (file) {
      file.append(
        summaryRecord(
          step,
          Array.from({ length: TAGS }, (_, i) => scalar(i ? `metric_${i}` : "loss", loss)),
        ),
      );
    }
  }, 1000 / STEPS_PER_S);

  await sleep(1000 * SETTLE_S);
  const [relay, observer] = readFileSync(
    `/proc/${child.pid}/task/${child.pid}/children`,
    "utf8",
  ).split(" ");
  const total = (measure) =>
    [child.pid, relay, observer].reduce((sum, pid) => sum + measure(pid), 0);
  const before = total(cpuSeconds);
  await sleep(1000 * MEASURED_S);
  const row = {
    "the job's log": writesEvents ? `an event file of ${TAGS} tags` : "its printed loss",
    "of a core": `${((100 * (total(cpuSeconds) - before)) / MEASURED_S).toFixed(2)}%`,
    memory: `${total(shareMb).toFixed(1)} MB`,
  };

  clearInterval(logging);
  child.stdin.end();
  await once(child, "close");
  return row;
}

async function seconds(program, ...args) {
  const began = performance.now();
  await once(spawn(program, args, { stdio: "ignore" }), "close");
  return (performance.now() - began) / 1000;
}

printTable(`Beside ${STEPS_PER_S} steps a second`, [
  await besideTraining(true),
  await besideTraining(false),
]);

const WAYS = {
  "`tee`": () => seconds("sh", "-c", `${PRINTER} | tee "$0"/copy`, freshFolder()),
  "`tailboard run`": () => seconds(tailboard, "run", freshFolder(), "--", "sh", "-c", PRINTER),
  "with `--no-console`": () =>
    seconds(tailboard, "run", freshFolder(), "--no-console", "--", "sh", "-c", PRINTER),
};
const times = Object.keys(WAYS).map(() => []);
for (let round = 0; round < ROUNDS; round++) {
  for (const [index, way] of Object.values(WAYS).entries()) {
    times[index].push(await way());
  }
}
printTable(
  "A job that prints 100 MB",
  Object.keys(WAYS).map((name, index) => ({
    through: name,
    time: `${median(times[index]).toFixed(2)} s`,
    "over `tee`": `${(median(times[index]) / median(times[0])).toFixed(1)}x`,
  })),
);
