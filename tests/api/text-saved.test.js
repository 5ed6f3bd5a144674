// Logs as people, Windows and spreadsheets save them. Each form gives the clean file's points.

import assert from "node:assert/strict";
import { textCases } from "../support/text-cases.js";
import { jsonLines, lines, quiet, saved, trainerState, utf16 } from "../support/texts.js";

const { testOn, reads } = textCases("forms that people save");

const POINTS = [
  [500, 1234.5],
  [1000, 0.25],
  [1500, -0.00001],
];
const CURVE = "500:1234.5 1000:0.25 1500:-0.00001";
const ROWS = POINTS.map(([step, loss]) => ({ step, loss }));
const TABLE = lines("step,loss", POINTS.map(String));
const SEMICOLONS = TABLE.replaceAll(",", ";");

const CLEAN = {
  "log.csv": [TABLE, "loss"],
  "log.jsonl": [jsonLines(ROWS), "loss"],
  "trainer_state.json": [trainerState(ROWS), "train/loss"],
  "train.log": [lines(POINTS.map(([step, loss]) => `step ${step}: loss ${loss}`)), "loss"],
  "metrics/loss": [lines(POINTS.map(([step, loss]) => `1700000000000 ${loss} ${step}`)), "loss"],
};

const FORMS_OF_ANY = {
  "a byte-order mark": (text) => `\ufeff${text}`,
  "UTF-16": (text) => saved(utf16(text)),
  "big-endian UTF-16": (text) => saved(utf16(text).swap16()),
  "UTF-16 with no mark": (text) => saved(utf16(text).subarray(2)),
  "CR LF": (text) => text.replaceAll("\n", "\r\n"),
  "CR CR LF": (text) => text.replaceAll("\n", "\r\r\n"),
  "CR alone": (text) => quiet(text.replaceAll("\n", "\r")),
  "empty lines": (text) => `\n${text.replaceAll("\n", "\n\n")}`,
  "blanks at the ends of lines": (text) => text.replaceAll("\n", "  \n"),
  "no last newline": (text) => quiet(text.trimEnd()),
};

const FORMS_OF_TABLES = {
  semicolons: SEMICOLONS,
  tabs: TABLE.replaceAll(",", "\t"),
  bars: TABLE.replaceAll(",", " | "),
  "aligned columns": TABLE.replaceAll(",", "    "),
  "decimal commas": SEMICOLONS.replaceAll(".", ","),
  "quoted decimal commas": lines("step,loss", '500,"1234,5"', '1000,"0,25"', '1500,"-1E-05"'),
  "commas in thousands": lines("step,loss", '500,"1,234.5"', '"1,000",0.25', '"1,500",-1e-5'),
  "points in thousands": lines("step;loss", "500;1.234,5", "1.000;0,25", "1.500;-0,00001"),
  "spaces in thousands": lines("step;loss", "500;1 234,5", "1\u00a0000;0,25", "1 500;-0,00001"),
  "a typeset minus": TABLE.replace("-", "\u2212"),
  "quotes around all": TABLE.replace(/[^,\n]+/g, '"$&"'),
  "a title": `Run of 4 March, with a lower loss\n\n${TABLE}`,
  "Excel's line that names the separator": `sep=;\n${SEMICOLONS}`,
  "NumPy's header": `# ${TABLE}`,
  "rows of empty cells": TABLE.replaceAll("\n", "\n,\n"),
  "a separator at the end of each line": TABLE.replaceAll("\n", ",\n"),
  "pandas's index": lines(",step,loss", "0,500,1234.5", "1,1000,0.25", "2,1500.0,-1e-05"),
};

for (const [name, [text, tag]] of Object.entries(CLEAN)) {
  const beside = name.startsWith("metrics/") ? { "meta.yaml": "status: 3\n" } : {};

  for (const [form, save] of Object.entries(FORMS_OF_ANY)) {
    reads(`${name} with ${form}`, { ...beside, [name]: save(text) }, { ".": { [tag]: CURVE } });
  }
}

for (const [form, text] of Object.entries(FORMS_OF_TABLES)) {
  reads(`a table with ${form}`, { "log.csv": text }, { ".": { loss: CURVE } });
}

reads("any letter case", { "LOG.CSV": TABLE.toUpperCase() }, { ".": { LOSS: CURVE } });

reads(
  "a comma that may mark decimals or thousands is not guessed at",
  { "log.csv": lines("step;loss", "1;3", "2;1,234", "3;1") },
  { ".": { loss: "1:3 3:1" } },
  [/line 3: "1,234" in the column "loss" .* decimals or thousands/],
);

const dated = (date) => ({ "log.csv": lines("step;date;loss", `1;${date};3`, `2;${date};2`) });

for (const date of [
  "2026-03-04 10:20:00",
  "2026-03-04 10:20",
  "04.03.2026 10:20",
  "4 Mar 2026 10:20:00",
  "Wed Mar  4 10:20:00 2026",
]) {
  testOn(`the date ${date} is in local time`, dated(date), async (view) => {
    const time = new Date(2026, 2, 4, 10, 20).getTime() / 1000;
    assert.deepEqual((await view.list("scalars"))[0].points.time, [time, time]);
  });
}

reads(
  "a date whose day and month may be swapped is not guessed at",
  dated("3/4/2026 10:20"),
  { ".": { loss: "1:3 2:2" } },
  [/line 2: its date may have the day or the month first/],
);
