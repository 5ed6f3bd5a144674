// Does to a log folder, at random but repeatably, what writers, rsync and people do to one.

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { range } from "./checks.js";
import { histogram, record, scalar, startRecord, summaryRecord } from "./events.js";
import { T0, floats, histogramRows, hparams, image, text } from "./values.js";

const FAR_FUTURE = 4_000_000_000;

/** Enough for the cache to keep a file, or to save it again. */
const BULK_BYTES = 270_000;

/** Makes records. Each of the tag "serial" has a value of its own, by which to find it again. */
function recordMaker(random, isBulky) {
  const pick = (items) => items[random(items.length)];
  const serials = new Map();
  let clock = T0;

  function summary(step, time) {
    const number = random(12) ? random(100) : pick([NaN, Infinity, -Infinity]);
    const values = [
      () => scalar("loss", number),
      () => scalar("loss", number),
      () => scalar(`metric/${random(3)}`, number),
      () => histogram("grads", { min: 0, max: number, limits: [1, 200], counts: [2, random(9)] }),
      () => histogramRows("rows", [[0, 1, random(9)]]),
      () => floats("weights", [number, ...range(random(300))]),
      () => pick([text("notes", `${number}`), image("samples", `${number}`)]),
      () => hparams({ lr: random(9) }),
    ];
    if (random(3)) {
      return summaryRecord(step, [pick(values)()], time);
    }

    const made = summaryRecord(step, [scalar("serial", serials.size)], time);
    serials.set(serials.size, made);
    return made;
  }

  function damaged(sound) {
    const flipped = Buffer.from(sound);
    flipped[random(sound.length)] ^= 1 << random(8);
    return pick([
      flipped,
      sound.subarray(0, random(sound.length)),
      Buffer.alloc(1 + random(90)),
      Buffer.from(range(1 + random(90)).map(() => random(256))),
      record(Buffer.of(0xff, 0xff)),
    ]);
  }

  /** Some records of a writer, whose step moves on. All writers share a clock. */
  function next(writer, count) {
    const records = range(count).map(() => {
      clock += random(3);
      writer.step += random(40) ? 1 : -random(20);

      const time = random(60) ? clock : pick([NaN, 0, clock - 500, FAR_FUTURE]);
      const sound = random(40) ? summary(writer.step, time) : startRecord(writer.step, time);
      return random(25) ? sound : damaged(sound);
    });
    if (isBulky && !random(4)) {
      const bulk = image("bulk", Buffer.alloc(BULK_BYTES, `${clock} ${random(1e6)}`));
      records.splice(random(count + 1), 0, summaryRecord(writer.step, [bulk], clock));
    }
    return Buffer.concat(records);
  }

  return { next, serials };
}

/** The folders and the regular event files below a folder, and all else. Links are not followed. */
function survey(top) {
  const found = { folders: [], files: [], others: [] };

  for (const pending = [top]; pending.length;) {
    const folder = pending.shift();
    for (const name of fs.readdirSync(folder).sort()) {
      const path = join(folder, name);
      const status = fs.lstatSync(path);
      found[status.isDirectory() ? "folders" : status.isFile() ? "files" : "others"].push(path);
      pending.push(...(status.isDirectory() ? [path] : []));
    }
  }
  return found;
}

const remove = (path) => fs.rmSync(path, { recursive: true, force: true });

/** The changes to `root`, with their weights. Links lead into it, and to `outside`. */
function changesTo(root, outside, random, records) {
  const pick = (items) => items[random(items.length)];
  const writers = new Map();
  const newWriter = () => ({ step: random(40) - 10, unwritten: Buffer.of(), holes: [] });
  const freshLog = () => records.next(newWriter(), random(12));

  const newFolder = () => join(root, `f${random(3)}`, ...(random(3) ? [] : [`g${random(2)}`]));
  const outerFolder = () => pick([outside, join(outside, `d${random(2)}`)]);
  const anyFolder = () => pick([root, outerFolder(), newFolder(), newFolder(), newFolder()]);
  const newFile = () => join(anyFolder(), `tfevents.${random(3)}`);
  const existing = (kind) => pick([...survey(root)[kind], ...survey(outside)[kind]]);

  /** Makes room for something new at the path. */
  function clear(path) {
    fs.mkdirSync(dirname(path), { recursive: true });
    remove(path);
    return path;
  }

  function writerOf(path) {
    if (!fs.lstatSync(path, { throwIfNoEntry: false })?.isFile()) {
      fs.writeFileSync(clear(path), "");
      writers.delete(path);
    }
    return writers.get(path) ?? writers.set(path, newWriter()).get(path);
  }

  function append(path) {
    const writer = writerOf(path);
    const bytes = Buffer.concat([writer.unwritten, records.next(writer, random(10))]);
    const size = random(2) ? bytes.length : random(bytes.length + 1);

    fs.appendFileSync(path, bytes.subarray(0, size));
    writer.unwritten = bytes.subarray(size);
  }

  function leaveHole(path) {
    const writer = writerOf(path);
    const bytes = Buffer.concat([writer.unwritten, records.next(writer, 1 + random(4))]);
    const start = random(bytes.length + 1);
    const end = start + random(bytes.length - start + 1);

    writer.holes.push({ at: fs.statSync(path).size + start, bytes: bytes.subarray(start, end) });
    writer.unwritten = Buffer.of();
    fs.appendFileSync(path, Buffer.from(bytes).fill(0, start, end));
  }

  function fillHole() {
    const holed = [...survey(root).files, ...survey(outside).files].filter(
      (each) => writers.get(each)?.holes.length,
    );
    const path = pick(holed);
    if (path) {
      const { holes } = writers.get(path);
      const [{ at, bytes }] = holes.splice(random(holes.length), 1);
      const fd = fs.openSync(path, "r+");
      fs.writeSync(fd, bytes, 0, bytes.length, at);
      fs.closeSync(fd);
    }
  }

  function sync(path, bytes) {
    const hidden = join(dirname(path), `.${basename(path)}.partial`);
    fs.writeFileSync(hidden, bytes);
    fs.renameSync(hidden, path);
  }

  function move(from, to) {
    if (!`${to}/`.startsWith(`${from}/`) && !from.startsWith(`${to}/`)) {
      fs.renameSync(from, clear(to));
      [...writers.keys()].filter((each) => each.startsWith(to)).forEach(forget);
    }
  }

  function link() {
    const [name, target] = pick([
      ["link", join(root, `f${random(3)}`)],
      ["link", join(outside, `d${random(2)}`)],
      ["link", ".."],
      ["tfevents.link", `tfevents.${random(3)}`],
      ["tfevents.link", join(outerFolder(), `tfevents.${random(3)}`)],
    ]);
    fs.symlinkSync(target, clear(join(newFolder(), `${name}${random(2)}`)));
  }

  function forget(path) {
    writers.delete(path);
  }

  /** A change to something that is there already. It leaves no writer in the middle of a record. */
  const onExisting = (kind, change) => () => {
    const path = existing(kind);
    if (path) {
      change(path);
      forget(path);
    }
  };

  return [
    [10, () => append(newFile())],
    [30, () => append(existing("files") ?? newFile())],
    [4, () => leaveHole(existing("files") ?? newFile())],
    [4, fillHole],
    [3, onExisting("files", (path) => fs.truncateSync(path, random(fs.statSync(path).size + 1)))],
    [2, onExisting("files", (path) => fs.writeFileSync(path, freshLog()))],
    [2, onExisting("files", (path) => fs.writeFileSync(clear(path), freshLog()))],
    [2, onExisting("files", (path) => sync(path, freshLog()))],
    [
      3,
      onExisting("files", (path) => sync(path, Buffer.concat([fs.readFileSync(path), freshLog()]))),
    ],
    [3, onExisting("files", (path) => move(path, newFile()))],
    [2, onExisting("files", remove)],
    [3, onExisting("folders", (path) => move(path, newFolder()))],
    [1, onExisting("folders", (path) => move(path, join(outside, `d${random(2)}`)))],
    [1, onExisting("folders", remove)],
    [1, onExisting("others", remove)],
    [4, link],
    [1, () => execFileSync("mkfifo", [clear(newFile())])],
  ];
}

/**
 * Makes `root` in an empty `parent`. `change()` does one thing to it. `intactSerials()` lists the
 * values of the tag "serial" whose records stand whole in its files.
 */
export function churn(parent, random, { isBulky = false } = {}) {
  const [root, outside] = ["logs", "outside"].map((name) => join(parent, name));
  const records = recordMaker(random, isBulky);
  const changes = changesTo(root, outside, random, records).flatMap(([weight, change]) =>
    Array(weight).fill(change),
  );

  function intactSerials() {
    const contents = Buffer.concat(
      survey(root).files.flatMap((path) => [fs.readFileSync(path), Buffer.from("end")]),
    );
    return [...records.serials].filter(([, made]) => contents.includes(made)).map(([key]) => key);
  }

  fs.mkdirSync(root);
  fs.mkdirSync(outside);
  return { root, change: () => changes[random(changes.length)](), intactSerials };
}
