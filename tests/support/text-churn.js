// Does to a folder of text logs, at random but repeatably, what trainings and people do to one.

import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { lines, trainerState, utf16, writeText } from "./texts.js";
import { T0, curve } from "./values.js";

/** Every finite value ends in this, so a number that was cut short shows. */
export const FRACTION = 0.0625;

const METRICS = ["val_loss", "acc", "lr", "grad_norm"];
const TRACEBACK = 'Traceback (most recent call last):\n  File "t.py", line 1\nValueError: no\n';

const table = (mark) => (rows, names) =>
  lines(
    names.join(mark),
    rows.map((row) => names.map((name) => row[name] ?? "").join(mark)),
  );

const spell = (row, pair) => Object.entries(row).map(pair).join(", ");

/** By file name: how the rows are written. */
const WRITERS = {
  "metrics.csv": (rows, names) => table(",")(rows, names.toSorted()),
  "progress.csv": table(","),
  "saved.csv": (rows, names) =>
    table(";")(rows, names).replaceAll(".", ",").replaceAll("\n", "\r\n"),
  "progress.json": (rows) =>
    lines(rows.map((row) => `{${spell(row, ([name, value]) => `"${name}": ${value}`)}}`)),
  "train.log": (rows) => lines(rows.map((row) => spell(row, (pair) => pair.join("=")))),
  "metrics/loss": (rows) => lines(rows.map(({ step, loss }) => `${T0 + step}000 ${loss} ${step}`)),
  "trainer_state.json": trainerState,
};

function render({ writer, rows, names, isWide }) {
  const text = WRITERS[writer](rows, names);
  return isWide ? utf16(text) : Buffer.from(text);
}

const remove = (path) => fs.rmSync(path, { recursive: true, force: true });

/** Makes `root` in an empty `parent`. `change()` does one thing to it. */
export function textChurn(parent, random) {
  const root = join(parent, "logs");
  const logs = new Map(); // by path; each file holds a beginning of what its log renders as

  const pick = (items) => items[random(items.length)];
  const anyFolder = () => join(root, `f${random(4)}`, random(4) ? "" : `g${random(2)}`);
  const value = () => (random(200) ? random(500) + FRACTION : NaN);
  const cut = (from, to) => (random(2) ? to : from + random(to - from + 1));
  const isWithin = (path, top) => `${path}/`.startsWith(`${top}/`);

  function addRows(log) {
    for (let count = random(8) ? 1 + random(6) : 300; count > 0; count--) {
      log.step = Math.max(0, log.step + (random(30) ? 1 : -random(10)));

      const names = log.names.slice(1).filter((name) => name === "loss" || random(2));
      log.rows.push({
        step: log.step,
        ...Object.fromEntries(names.map((each) => [each, value()])),
      });
    }
  }

  function write(path, log) {
    const bytes = render(log);
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.writeFileSync(path, bytes.subarray(0, cut(0, bytes.length)));
    logs.set(path, log);
  }

  function begin() {
    const writer = pick(Object.keys(WRITERS));
    const log = { writer, rows: [], names: ["step", "loss"], step: 0, isWide: !random(4) };
    const folder = anyFolder();

    if (writer === "metrics/loss") {
      writeText(join(folder, "meta.yaml"), "status: 1\n");
    }
    addRows(log);
    write(join(folder, writer === "trainer_state.json" ? "checkpoint-0" : "", writer), log);
  }

  function append(path, log, end = cut) {
    const [size, bytes] = [fs.statSync(path).size, render(log)];
    fs.appendFileSync(path, bytes.subarray(size, end(size, bytes.length)));
  }

  function train(path, log) {
    if (log.writer !== "trainer_state.json") {
      addRows(log);
      append(path, log);
      return;
    }

    const next = structuredClone(log);
    append(path, log, (_, all) => all);
    addRows(next);
    write(join(dirname(dirname(path)), `checkpoint-${next.step}`, basename(path)), next);
  }

  /** Lightning empties its file first, and Stable-Baselines3 writes over it. */
  function addColumn(path, log) {
    log.names = [...new Set([...log.names, pick(METRICS)])];
    if (log.writer === "metrics.csv") {
      write(path, log);
    } else {
      fs.writeFileSync(path, render(log), { flag: "r+" });
    }
  }

  function goQuiet(path, log) {
    append(path, log, (size, all) => Math.max(size, all - (log.isWide ? 2 : 1)));
    fs.utimesSync(path, T0, T0);
  }

  function addTwin(path, log) {
    const writer = pick(["progress.json", "train.log"]);
    write(join(dirname(path), writer), { ...structuredClone(log), writer });
  }

  function forget(top) {
    [...logs.keys()].filter((path) => isWithin(path, top)).forEach((path) => logs.delete(path));
    remove(top);
  }

  function move(from, to) {
    if (!fs.existsSync(from) || isWithin(from, to) || isWithin(to, from)) {
      return;
    }

    forget(to);
    fs.mkdirSync(dirname(to), { recursive: true });
    fs.renameSync(from, to);
    for (const [path, log] of [...logs].filter(([each]) => isWithin(each, from))) {
      logs.delete(path);
      logs.set(to + path.slice(from.length), log);
    }
  }

  function toggle(path, contents) {
    if (fs.existsSync(path) && random(4)) {
      remove(path);
    } else {
      writeText(path, contents);
    }
  }

  const onLog = (change) => () => (logs.size ? change(...pick([...logs])) : begin());
  const beside = (name, contents) => onLog((path) => toggle(join(dirname(path), name), contents()));

  const changes = [
    [10, begin],
    [40, onLog(train)],
    [8, onLog(addColumn)],
    [4, onLog(goQuiet)],
    [4, onLog(addTwin)],
    [3, onLog(write)],
    [3, onLog(forget)],
    [3, onLog((path) => move(path, join(dirname(path), `other${random(2)}.txt`)))],
    [2, () => move(anyFolder(), anyFolder())],
    [1, () => forget(anyFolder())],
    [4, beside("hparams.yaml", () => `seed: ${random(1000)}\n`)],
    [2, beside("train.err", () => TRACEBACK)],
    [4, () => toggle(join(root, "f0", pick(["", "tb"]), "tfevents"), curve("loss", [FRACTION]))],
  ].flatMap(([weight, change]) => Array(weight).fill(change));

  fs.mkdirSync(root);
  return { root, change: () => pick(changes)() };
}
