// seeds.js FOLDER
// Writes each fuzz target's first inputs to FOLDER/TARGET/, and the words that its mutator may
// insert to FOLDER/TARGET.dict. The logs that the query target asks about go to FOLDER/logs/.

import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { field, histogram, packed, scalar, startRecord, summaryRecord } from "../support/events.js";
import { writeLogs } from "../support/logs.js";
import { npy, withBytes } from "../support/recording.js";
import { fixture } from "../support/server.js";
import {
  T0,
  atStep,
  audio,
  clips,
  curve,
  double,
  floats,
  histogramRows,
  image,
  chartLayout,
  prCurve,
  strings,
  wav,
} from "../support/values.js";

const MAX_SEED_BYTES = 2048;
const HEADER_BYTES = 12;
const FOOTER_BYTES = 4;
const ODD_RUN = '="c",\n';
const AWKWARD = [0.1, -0, NaN, Infinity, -Infinity, 3e38, -1.7e308, 5e-324, 2 ** 53];

const [folder] = process.argv.slice(2);
const repositoryFile = (path) => readFileSync(new URL(`../../${path}`, import.meta.url));

function writeSeeds(target, seeds, words = []) {
  const escaped = (word) => Buffer.from(word).toString("hex").replace(/../g, "\\x$&");

  mkdirSync(join(folder, target), { recursive: true });
  for (const seed of seeds) {
    writeFileSync(join(folder, target, createHash("sha1").update(seed).digest("hex")), seed);
  }
  writeFileSync(
    join(folder, `${target}.dict`),
    [...words, ...AWKWARD.map((value) => packed(Float64Array.of(value)))]
      .map((word) => `"${escaped(word)}"\n`)
      .join(""),
  );
}

function eventFilesBelow(path) {
  return readdirSync(path, { withFileTypes: true }).flatMap((entry) => {
    const below = join(path, entry.name);
    return entry.isDirectory()
      ? eventFilesBelow(below)
      : entry.name.includes("tfevents")
        ? [below]
        : [];
  });
}

function payloadsOf(bytes) {
  const payloads = [];
  for (let at = 0; at < bytes.length;) {
    const end = at + HEADER_BYTES + bytes.readUInt32LE(at);
    payloads.push(bytes.subarray(at + HEADER_BYTES, end));
    at = end + FOOTER_BYTES;
  }
  return payloads;
}

/** The bodies of a message's fields that have this number and a length. */
function bodiesOf(message, number) {
  const bodies = [];
  let at = 0;

  function varint() {
    let value = 0;
    for (let scale = 1; ; scale *= 0x80) {
      value += (message[at] & 0x7f) * scale;
      if (message[at++] < 0x80) {
        return value;
      }
    }
  }

  while (at < message.length) {
    const key = varint();
    const size = { 1: 8, 5: 4 }[key % 8] ?? varint();
    if (key === number * 8 + 2) {
      bodies.push(message.subarray(at, at + size));
    }
    at += key % 8 ? size : 0;
  }
  return bodies;
}

const valuesOf = (event) => bodiesOf(event, 5).flatMap((summary) => bodiesOf(summary, 1));

/** A file's small events: the first and the last that log each tag. */
function typicalEvents(path) {
  const events = payloadsOf(readFileSync(path)).filter(({ length }) => length < MAX_SEED_BYTES);
  const tags = events.map((event) => String(valuesOf(event).map((value) => bodiesOf(value, 1))));

  return events.filter((_, at) =>
    [tags.indexOf(tags[at]), tags.lastIndexOf(tags[at])].includes(at),
  );
}

/** One value of each kind, each with an awkward number in it. */
function awkwardValues(value) {
  return [
    double("wide", value),
    floats("raw", [1, value, 2]),
    histogramRows("rows", [
      [-1, 0, 2],
      [0, value, 3],
    ]),
    histogram("w", { min: -1, max: value, limits: [-2, 0, 1, 2], counts: [0, 2, 3, 0] }),
    strings("notes", ["<b>\0", Buffer.of(0xff)], { plugin: "text" }),
    image("picture", "GIF89a"),
    strings("curve", [], { plugin: "pr_curves" }),
    prCurve("pr", [
      [2, value],
      [1, 0],
    ]),
    audio("speech", wav(1)),
    clips("voices", [["OggS", "a label"]]),
    chartLayout([
      {
        title: "a",
        charts: [
          { title: "b", tags: ["c"] },
          { title: "d", margins: [{ value: "e", lower: "f", upper: "g" }] },
        ],
      },
    ]),
  ];
}

/** Small, since each query may read all of it, but for one series that fills more than a chunk. */
function awkwardLogs() {
  const losses = (from, to, time) =>
    Array.from({ length: to - from }, (_, i) =>
      summaryRecord(from + i, [scalar("loss", i % 400 === 7 ? NaN : i % 3)], time + i),
    );
  const ends = [-(2n ** 63n), -1, 2n ** 63n - 1n];

  return {
    "a/tfevents.1": losses(0, 1050, T0),
    "a/tfevents.2": [startRecord(1040, T0 + 2000), ...losses(1040, 1048, T0 + 2001)],
    b: AWKWARD.map((value, step) => summaryRecord(step, awkwardValues(value), T0 + step)),
    [ODD_RUN]: [
      ...AWKWARD.map((time, at) => summaryRecord(ends[at % 3], [scalar("loss", time)], time)),
      summaryRecord(0, [scalar(Buffer.of(0x2d, 0, 0xff, 0x22, 0x5c), 1)], T0),
      Buffer.alloc(40, "damage"),
      summaryRecord(1, [scalar("w", 1)], T0),
    ],
  };
}

function writeQuerySeeds() {
  const { paths, components } = JSON.parse(repositoryFile("server/api/openapi.json"));
  const names = Object.values(components.parameters).map(({ name }) => `&${name}=`);
  const imageId = `0-${packed(Float64Array.of(T0)).reverse().toString("hex")}-0-5-0`;
  const queries = [
    "/metrics?run_glob=*&tag_glob=[a-l]*",
    "/api/series?run=a&tag=loss&split=true&superseded=true&limit=2&offset=1",
    "/api/scalars?x=relative&from=1.5&to=1030&buckets=9&smooth=0.6",
    "/api/scalars?x=time&last=3&format=csv&smooth=0",
    "/api/histograms?steps=3&bins=4&low=-1&high=1e308",
    "/api/health?fail=true&partial=true&tag=los%73",
    `/api/image?run=b&tag=picture&id=${imageId}`,
    ...["runs", "logdir", "environment", "plugins_listing"].map((route) => `/data/${route}`),
    "/experiment/1/data/plugin/scalars/tags/",
    "/data/plugin/scalars/scalars?run=a&tag=loss&format=csv",
    `/data/plugin/scalars/scalars?run=${encodeURIComponent(ODD_RUN)}&tag=loss`,
    ...["w", "rows"].map((tag) => `/data/plugin/histograms/histograms?run=b&tag=${tag}`),
  ];
  const values = ["true", "time", "relative", "csv", "-9223372036854775808", "1e308", "inf", "%00"];

  writeLogs(join(folder, "logs"), awkwardLogs());
  writeSeeds("query", [...Object.keys(paths), ...queries], [...names, ...values]);
}

function writeRecorderSeeds() {
  const numbers = packed(Float64Array.from([...AWKWARD, 1, 2, 3]));
  const arrays = ["<f8", ">f8", "<f4", "<f2", "<f16", ">i4", "<u8", "|b1"].flatMap((type) => {
    const count = numbers.length / Number(type.slice(2));
    const pixels = npy(type, [2, count / 6, 3], numbers, { fortran: type[0] === ">", version: 2 });
    return [
      withBytes({ _histogram: "w" }, npy(type, [count], numbers)),
      withBytes({ _image: "i" }, pixels),
    ];
  });
  const manual = String(repositoryFile("docs/recorder.md"));
  const lines = manual.match(/(?<=`)\{.*\}(?=`)/g);

  writeSeeds(
    "recorder",
    [
      repositoryFile("tests/formats/record-1/input.bin"),
      `\ufeff{"step": 9007199254740993, "a\\u0000\\ud83d\\ude00": " 1e39 "}\r\n{"b": null}\r`,
      `{"_histogram": "w", "_values": [[${AWKWARD}], [], [[1e-300, 2e-300]]]}`,
      ...lines,
      Buffer.from('{"_summary": 10}\n\n\x08\n\x01x\x15\0\0\0?'),
      ...["\n", "\r\n"].flatMap((end) =>
        arrays.map(([line, bytes]) => Buffer.concat([Buffer.from(line + end), bytes])),
      ),
    ],
    [...new Set(manual.match(/"_\w+": /g)), '"_time": ', "NaN", "-Infinity", "null", "\\u0000"],
  );
}

/** Scripts for framing_fuzz.c, whose commands these are. */
function framingScripts(files) {
  const addRecord = (payload) => field.bytes(1, payload);
  const addBytes = (bytes) => field.bytes(2, bytes);
  const [addHeader, flipBit, read, chooseFile] = [3, 4, 5, 6].map(
    (command) => (value) => field.int(command, value),
  );
  const unframe = (...records) => payloadsOf(Buffer.concat(records)).map(addRecord);
  const loss = (step, time, value = 1) => summaryRecord(step, [scalar("loss", value)], T0 + time);
  const damages = [
    ...[0, 5, 1000, 2 ** 40].map(addHeader),
    ...[0, 9, 45].map(flipBit),
    ...["\0".repeat(40), "\x1f\x8b\x08", "version https://git-lfs"].map(addBytes),
  ];

  return [
    ...files.map((events) => events.slice(0, 6).flatMap((event) => [addRecord(event), read(3)])),
    ...[scalar, double].map((as) => unframe(curve("loss", AWKWARD, { step: 124, as }))),
    unframe(...AWKWARD.map((value, step) => atStep(step, scalar("a", value), double("b", step)))),
    ...AWKWARD.map((value) => unframe(summaryRecord(1, awkwardValues(value), T0))),
    ...damages.flatMap((damage) => [
      [...unframe(curve("loss", [6, 5, 4, 3, 2, 1])), damage, ...unframe(loss(6, 6))],
      [damage, read(0), ...unframe(loss(0, 0))],
      [...unframe(loss(0, 0), loss(1, 1)), damage, read(1), ...unframe(loss(2, 2)), read(20)],
    ]),
    [
      ...[...unframe(loss(0, 0), loss(1, 1, NaN), loss(2, 2, NaN)), read(0), chooseFile(1)],
      ...[...unframe(startRecord(1, T0 + 3), loss(1, 4)), read(0), chooseFile(0)],
      ...unframe(loss(3, 5), loss(3, 6, 1e9)),
    ],
  ].map((commands) => Buffer.concat(commands));
}

/** For chunk_fuzz.c: two pieces of 200 points, with steps, times and noisy float32 values. */
function chunkRows(hasPayloads) {
  const column = (step, noiseBits) => [...packed(BigUint64Array.of(step)), noiseBits];
  const others = Array(hasPayloads ? 12 : 0).fill(column(1n << 52n, 3));
  const piece = [199, 0, column(1n, 0), column(1n << 50n, 20), column(0n, 24), column(0n, 0)];

  return Buffer.from([hasPayloads, piece, others, piece, others].flat(2));
}

/** For text_file_fuzz.c, whose first byte has its choices, and whose next two a piece's size. */
function writeTextFileSeeds(texts) {
  const resumed = [
    "step,loss,val_loss\n1,9,\n2,8,8\n3,nan,\n2,7,\n3,6,6\n1,5,\n9,4,\n",
    "epoch;iter;mode;loss\n1;1;train;0,5\n1;2;val;0,4\n2;1;train;0,3\n1;1;train;1,234\n",
  ];
  const withChoices = (text) => [4, 7, 14].map((byte) => String.fromCharCode(byte, 0, 0) + text);

  writeSeeds("text_file", [...texts, ...resumed].flatMap(withChoices), ["loss", "step", "epoch"]);
  writeCacheSeeds([...texts, ...resumed]);
}

/** For cache_fuzz.c: a byte of choices, six moves with their amounts, and a log. */
function writeCacheSeeds(texts) {
  const plans = [
    [0, 11, 1, 23, 0, 17, 2, 1100, 4, 0, 0, 9],
    [2, 1300, 5, 900, 0, 60, 2, 203, 7, 300, 3, 40],
    [2, 130, 6, 500, 2, 1020, 5, 150, 1, 90, 4, 0],
  ].map((plan) => plan.flatMap((each, at) => (at % 2 ? [each & 0xff, each >> 8] : [each])));
  const { b, [ODD_RUN]: damaged, "a/tfevents.2": resumed } = awkwardLogs();
  const logs = [
    ...[b.slice(0, 1), damaged, resumed].map((records) => [0, Buffer.concat(records)]),
    ...texts.map((text) => [/^\d{13}/.test(text) ? 3 : 1, Buffer.from(text)]),
  ];

  writeSeeds(
    "cache",
    logs.flatMap(([choices, log]) => plans.map((plan) => Buffer.from([choices, ...plan, ...log]))),
    ["loss", "step", "epoch"],
  );
}

/** For syntax_fuzz.c, whose first byte picks the syntax, and whose second the table's layout. */
function writeSyntaxSeeds() {
  const rows = [
    { step: 1, loss: 0.5, val: { acc: "0.25" }, mode: "train", top: [1, 2] },
    { step: 2, loss: 1e-7, val: { acc: null }, mode: "val", time: "2020-01-02T03:04:05Z" },
    { name: "é\n", value: 3, step: 3 },
  ];
  const documents = [
    rows,
    { train: rows, val: rows },
    { log_history: [{ eval_loss: 1, step: 5 }], max_steps: 9, trial_params: { a: "b", c: true } },
    { history: { loss: [3, null, 1], phase: ["val", "x", ""] }, epoch: [0, 1, 2] },
    { step: [1, 2], loss: [2, 1], val_step: [2], val_loss: [3], test: { step: [1], f1: [1] } },
    { loss: { 0: 1, 1: 2 }, acc: { 0: 1, 2: 2 }, matrix: [[1], [2]] },
  ];
  const tables = [
    "step,loss,mode\r\n1,0.5,train\r\r\n2,nan,val\r3,,\nstep,loss\n4,1e-3\n",
    'A title\n\n"epoch","a ""b""\nc",time\n0,"1,234.5",2020-01-02 03:04:05\n1,tensor(0.5),NA\n',
  ];
  const bySyntax = [
    documents.flatMap((value) => [JSON.stringify(value), JSON.stringify(value, null, 1)]),
    tables,
    [rows.flatMap((row) => Array(2).fill(`\ufeff${JSON.stringify(row)},\r\n`)).join("")],
    ["1700000000000 0.5 0\n1700000001000 nan 1\n"],
    [
      "iter 10: loss 2.5, time 35.78ms\nstep 10: train loss 2.4, val loss 2.6\n",
      "Epoch 1/3\n\x1b[1m2/9\x1b[0m - loss: 0.7\b\b\r9/9 - 3s - loss: 0.6 - val_loss: 0.8\n",
      " 10%|#  | 5/50 [00:01<00:09, loss=0.5]\r{'loss': '2.07', 'epoch': 0.1}\n",
      "[rank0]: 2020-01-02 03:04:05,678 iteration 1/ 500 | lm loss: 1.2E+01 | tps: 2,280\n",
    ],
  ];
  const start = (kind, layout) => String.fromCharCode(kind, layout);

  writeSeeds(
    "syntax",
    [
      ...bySyntax.flatMap((texts, kind) => texts.map((text) => start(kind, 0) + text)),
      ...[..."\t; "].map((mark, at) => start(1, at + 1) + tables[0].replaceAll(",", mark)),
    ],
    ['"step":', '"history":', '"0":', "NaN", "null", "\\ud83d", "\r\n", "\x1b[", "loss", "epoch"],
  );
  writeTextFileSeeds(bySyntax.flat());
}

const events = eventFilesBelow(fixture()).map(typicalEvents);

writeQuerySeeds();
writeRecorderSeeds();
writeSyntaxSeeds();
writeSeeds(
  "real",
  [...AWKWARD.map(String), "9007199254740993", "2.2250738585072011e-308", "0.00012345678901234567"],
  ["e-", "e+3", "inf", "00000000", "99999999"],
);
writeSeeds("chunk", [0, 1].map(chunkRows));
writeSeeds("fast_path", events.flat());
writeSeeds("framing", framingScripts(events));
writeSeeds("tensor", [...events.flat().flatMap(valuesOf), ...AWKWARD.flatMap(awkwardValues)]);
writeSeeds("headers", [
  "/board?a=%0a&token=k+y\n[::1]:6006",
  "/board/?token=k%2By\na.example:443\n\n\ngzip;q=0.5, *\n\nhttps",
  "/board/api/runs\nlocalhost.\nBearer  k+y",
  "/board/data/runs\n127.0.0.1\n\nother=1; tailboard-token-1=k%2By\ngzip;q=0",
  '/board/\n\n\n\ngzip\nW/"tag"',
]);
writeSeeds("number", [...AWKWARD.map(String), "-9223372036854775808"], ["e-", "inf", "0x"]);
writeSeeds(
  "settings",
  [
    "lr: 1e-05\nnet: &n\n  depth: !!int 3\n  act: 'relu'\ncopy: *n\nm: !!python/object:a.B\n  x: [1]\n",
    '{\n\t"lr": NaN,\n\t"a": {"b": null, "c": "\\ud83d\\ude00"}\n}',
    Buffer.from("\ufeffnote: |\n  \u{1f600}\nseed: 1\n", "utf16le"),
  ],
  ["\\ud83d", "!!str ", "<<: ", "? ", "---\n", ".inf"],
);
writeSeeds(
  "ending",
  [
    'WARNING: x\n[rank0]: Traceback (most recent call last):\n[rank0]:   File "a", line 1, in <module>\n' +
      "[rank0]: \x1b[1mValueError\x1b[0m:\nNan in summary histogram\n\r 5%|#| 5/9\r 6%|#| 6/9",
    '  File "a", line 1\nChildFailedError:\nRoot Cause (first observed failure):\n  exitcode  : -9\n',
    "0: slurmstepd: error: *** JOB 1 ON n CANCELLED AT 1 DUE TO TIME LIMIT ***\nstep 1 loss 0.5\n",
    "job.sh: line 3: 12 Killed  python a.py\nKeyboardInterrupt\n",
  ],
  [
    "During handling of the above exception\n",
    "Exception ignored",
    "SignalException: got signal: ",
  ],
);
