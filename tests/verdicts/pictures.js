// Draws the pictures of docs/health.md from the labelled runs, with the step that the rule gives.
// usage: pictures.js TAILBOARD FOLDER

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const RUNS = fileURLToPath(new URL("runs", import.meta.url));
const [WIDTH, HEIGHT, MARGIN, TOP] = [280, 110, 8, 24];
const [MAIN, OTHER, MARK] = ["#2a6fdb", "#9aa3af", "#d03b3b"];

const [tailboard, folder] = process.argv.slice(2);

// Each of these gives a caption and lines. A line is a list of [x, y], and the first is the main one.

function scalars(get, { tag, run }) {
  const all = get(`scalars?tag=${encodeURIComponent(tag)}`).series;
  const lines = [
    ...all.filter((each) => each.run === run),
    ...all.filter((each) => each.run !== run),
  ];
  return {
    caption: tag,
    lines: lines.map(({ points }) => points.step.map((step, i) => [step, Number(points.value[i])])),
  };
}

function pace(get, { tag }) {
  const { step, time } = get(`scalars?tag=${encodeURIComponent(tag)}`).series[0].points;
  const line = step.slice(1).map((at, i) => [at, (time[i + 1] - time[i]) / (at - step[i])]);
  return { caption: "seconds a step", lines: [line] };
}

function seriesOfPart(get, wanted) {
  const all = get("layers").runs[0].layers.flatMap(({ series }) => series);
  return all.filter(({ part, tag }) => part === wanted && !tag.includes("bias"));
}

function greatestOf(part) {
  return (get, { tag }) => {
    const others = seriesOfPart(get, part)
      .map((each) => each.tag)
      .filter((each) => each !== tag);
    const lineOf = (name) =>
      get(`histograms?tag=${encodeURIComponent(name)}`).series[0].histograms.map(
        ({ step, max }) => [step, max],
      );
    return {
      caption: `each layer's greatest ${part}`,
      lines: [tag, ...others].map(lineOf).filter((line) => line.every(([, max]) => max >= 0)),
      isMarked: false,
    };
  };
}

function gradientsByLayer(get) {
  const line = seriesOfPart(get, "gradients").map(({ size }, i) => [i, Math.log10(size)]);
  return { caption: "log of gradients, from input to output", lines: [line], isMarked: false };
}

const PICTURES = {
  nonfinite: ["nan-in-a-batch", scalars],
  blowup: ["labels-out-of-step", scalars],
  exploding: ["ends-on-a-bad-batch", scalars],
  spike: ["data-spike", scalars],
  not_learning: ["keras-not-learning", scalars],
  overfit: ["keras-overfit", scalars],
  collapse: ["ppo-collapse", scalars],
  zero_loss: ["every-label-masked", scalars],
  slowdown: ["slows-by-epoch", pace],
  frozen: ["first-layer-frozen", greatestOf("weights")],
  dead: ["watch-dead-relu", greatestOf("activations")],
  vanishing: ["deep-sigmoid", gradientsByLayer],
};

function scale(values, from, to) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  return (value) => (from + ((value - low) / (high - low)) * (to - from)).toFixed(1);
}

function draw({ caption, lines, isMarked = true }, step) {
  const finite = (line) => line.filter(([, y]) => Number.isFinite(y));
  const x = scale(
    lines.flat().map(([at]) => at),
    MARGIN,
    WIDTH - MARGIN,
  );
  const y = scale([0, ...finite(lines.flat()).map(([, value]) => value)], HEIGHT - MARGIN, TOP);
  const polyline = (line, i) =>
    `<polyline stroke="${i ? OTHER : MAIN}" points="${finite(line)
      .map(([at, value]) => `${x(at)},${y(value)}`)
      .join(" ")}"/>`;

  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}" fill="none" stroke-width="1.5" stroke-linejoin="round">`,
    `<rect width="${WIDTH}" height="${HEIGHT}" rx="6" fill="#f6f7f9"/>`,
    `<text x="${MARGIN}" y="16" fill="#444" font-family="sans-serif" font-size="12">${caption}</text>`,
    ...(isMarked
      ? [`<path d="M${x(step)} ${TOP}V${HEIGHT - MARGIN}" stroke="${MARK}" stroke-dasharray="3"/>`]
      : []),
    ...lines.map(polyline).reverse(),
    "</svg>\n",
  ].join("\n");
}

mkdirSync(folder, { recursive: true });
for (const [kind, [name, linesOf]] of Object.entries(PICTURES)) {
  const get = (route) =>
    JSON.parse(execFileSync(tailboard, ["get", join(RUNS, name), `/api/${route}`]));
  const found = get("health")
    .runs.flatMap((run) =>
      [...run.findings, ...run.notes].map((each) => ({ ...each, run: run.name })),
    )
    .find((each) => each.kind === kind);

  writeFileSync(join(folder, `${kind}.svg`), draw(linesOf(get, found), found.step));
}
