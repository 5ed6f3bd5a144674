// What `tailboard run` samples: real processes, and a script in place of nvidia-smi.

import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { start } from "../support/command.js";
import { serve } from "../support/logs.js";
import { ON_LINUX, tempFolder, until } from "../support/server.js";

const WAIT = "until [ -e finish ] || [ ! -e nvidia-smi ]; do sleep 0.05; done";
const TWO_GPUS = `
  echo '0, GPU-aa11-2233, 97, 30500, 83, 291.45'
  echo '1, GPU-bb44-5566, [N/A], 2, 35, [Not Supported]'`;
const looping = (lines) => `while :; do ${lines}\nsleep 0.05; done`;

/** Runs a shell script as the job, in a folder of its own. `reporter` is nvidia-smi's script. */
async function startJob(t, { job = WAIT, reporter = "exit 9", visible }) {
  const cwd = tempFolder(t);
  const script = `#!/bin/sh\necho "$$ $*" >>starts\n${reporter}\n`;
  writeFileSync(join(cwd, "nvidia-smi"), script, { mode: 0o755 });

  const env = { PATH: `${cwd}:${process.env.PATH}`, CUDA_VISIBLE_DEVICES: visible };
  const args = ["run", "logs", "--every", "0.2", "--", "sh", "-c", job];
  const { ended } = start(t, args, { cwd, env });
  const server = await serve(t, [join(cwd, "logs")]);
  const startsFile = join(cwd, "starts");

  /** Each tag's values, without "system/", once `tag` has `count` of them. */
  const samples = (tag, count = 1) =>
    until(async () => {
      const all = await server.list("scalars");
      const entries = all.map((each) => [each.tag.replace("system/", ""), each.points.value]);
      const byTag = Object.fromEntries(entries);
      return byTag[tag]?.length >= count && byTag;
    });

  async function finish() {
    writeFileSync(join(cwd, "finish"), "");
    assert.equal((await ended).status, 0);
  }

  const starts = () =>
    existsSync(startsFile) ? readFileSync(startsFile, "utf8").trim().split("\n") : [];
  return { samples, starts, finish };
}

function gpuReadings(byTag) {
  const ofGpus = Object.entries(byTag).filter(([tag]) => tag.startsWith("gpu"));
  return Object.fromEntries(ofGpus.map(([tag, values]) => [tag, values.at(-1)]));
}

/** A process's state, parent and group, or null once it is dead. */
function statOf(pid) {
  try {
    const [state, parent, group] = readFileSync(`/proc/${pid}/stat`, "utf8")
      .split(") ")[1]
      .split(" ");
    return state === "Z" ? null : { parent: Number(parent), group: Number(group) };
  } catch {
    return null;
  }
}

test("the memory and the time of a job's own process are counted", async (t) => {
  const hold = `kept=$(head -c 20000000 /dev/zero | tr '\\0' x)`;
  const job = await startJob(t, { job: `${hold}; ${WAIT.replace("sleep 0.05", ":")}` });

  await until(async () => (await job.samples("memory_bytes")).memory_bytes.at(-1) > 20e6);
  await until(async () => (await job.samples("cpu_percent")).cpu_percent.some((each) => each > 0));
  await job.finish();
});

test(
  "a job's memory, and the time of children that no sample saw, are counted",
  ON_LINUX,
  async (t) => {
    const hold = `kept=$(head -c 20000000 /dev/zero | tr '\\0' x)`;
    const work = "sh -c 'i=0; while [ $i -lt 3000 ]; do i=$((i+1)); done'";
    const job = await startJob(t, { job: `${hold}; ${WAIT.replace("sleep 0.05", () => work)}` });

    await until(async () => (await job.samples("memory_bytes")).memory_bytes.at(-1) > 20e6);
    const seen = (await job.samples("cpu_percent")).cpu_percent.length;
    const { cpu_percent, disk_free_bytes } = await job.samples("cpu_percent", seen + 5);

    assert.ok(Math.max(...cpu_percent.slice(seen)) > 0 && Math.min(...cpu_percent) >= 0);
    assert.ok(disk_free_bytes[0] > 0);
    await job.finish();
  },
);

test("one nvidia-smi, in a group of its own, reports until the job ends", async (t) => {
  const job = await startJob(t, { reporter: looping(TWO_GPUS) });
  const readings = gpuReadings(await job.samples("gpu1/temperature_c", 3));
  const [pid, ...args] = job.starts()[0].split(" ");

  assert.deepEqual(readings, {
    "gpu0/utilization_percent": 97,
    "gpu0/memory_bytes": readings["gpu0/memory_bytes"],
    "gpu0/temperature_c": 83,
    "gpu0/power_w": 291.45,
    "gpu1/memory_bytes": 2 ** 21,
    "gpu1/temperature_c": 35,
  });
  assert.ok(Math.abs(readings["gpu0/memory_bytes"] / 2 ** 20 - 30500) < 0.01);
  assert.deepEqual(args.slice(1), ["--format=csv,noheader,nounits", "--loop-ms=100"]);
  assert.equal(statOf(pid).group, Number(pid));

  await job.finish();
  assert.equal(job.starts().length, 1);
  await until(() => !statOf(pid));
});

test("nvidia-smi dies with a tailboard that is killed", ON_LINUX, async (t) => {
  const job = await startJob(t, { reporter: "exec sleep 300" });
  const pid = parseInt(await until(() => job.starts()[0]));

  process.kill(statOf(pid).parent, "SIGKILL");
  await until(() => !statOf(pid));
  await job.finish();
});

for (const visible of ["1", "GPU-bb44", "1,-1,0"]) {
  test(`with CUDA_VISIBLE_DEVICES=${visible}, the second GPU is the job's only one`, async (t) => {
    const job = await startJob(t, { reporter: looping(TWO_GPUS), visible });

    assert.deepEqual(gpuReadings(await job.samples("gpu0/temperature_c", 2)), {
      "gpu0/memory_bytes": 2 ** 21,
      "gpu0/temperature_c": 35,
    });
    await job.finish();
  });
}

test("errors, long lines and lines in pieces do no harm", async (t) => {
  const reporter = `
    echo 'Unable to determine the device handle for GPU 0000:01:00.0: Unknown Error'
    printf '\\n0, GPU-a, 1\\n-1, GPU-a, 1, 1, 1, 1\\n999, GPU-a, 1, 1, 1, 1\\n'
    printf '2, GPU-a, 1, 1, 1, 1%09000d\\n' 0
    printf '0, GPU-a, nan, [Unknown Error], 6'; sleep 0.5; printf '1, ERR!\\r\\n'
    exec sleep 300`;
  const job = await startJob(t, { reporter });
  const { memory_bytes } = await job.samples("gpu0/temperature_c");
  const later = await job.samples("memory_bytes", memory_bytes.length + 3);

  assert.deepEqual(gpuReadings(later), { "gpu0/temperature_c": 61 });
  assert.equal(later["gpu0/temperature_c"].length, 1, "a hang repeats no old reading");
  await job.finish();
});

for (const [behaviour, how, starts] of [
  ["is not started for a job with no GPU", { visible: "" }, 0],
  ["that has no driver is not started again", { reporter: "echo 'NVIDIA-SMI has failed'" }, 1],
  ["that ends after a reading is started again, five times", { reporter: TWO_GPUS }, 6],
]) {
  test(`an nvidia-smi ${behaviour}`, async (t) => {
    const job = await startJob(t, how);

    await until(() => job.starts().length === starts);
    await job.samples("memory_bytes", (await job.samples("memory_bytes")).memory_bytes.length + 4);
    assert.equal(job.starts().length, starts);
    await job.finish();
  });
}
