// Which charts there are, with which lines, and in what order.

import assert from "node:assert/strict";
import { test } from "node:test";
import { indexTags, keyOf } from "../../web/src/model/board.js";
import { parseChartId } from "../../web/src/model/ids.js";
import { mainMetric } from "../../web/src/model/metrics.js";
import { arrange } from "../../web/src/model/sections.js";
import { singleValues } from "../../web/src/model/singles.js";

const LAYOUTS = {
  scalar: { section: "Scalars", numeric: true },
  histogram: { section: "Histograms" },
  tensor: { section: "Histograms" },
  curve: { section: "Curves", overlaid: true },
};

/** Stands in for the server's guesses: the first pattern that matches gives each field. */
const GUESSES = {
  role: {
    loss: /loss(?!_scale)/,
    score: /acc|rew|mAP|recall/,
    learning_rate: /lr/,
    gradient: /grad/,
    counter: /^epoch$/,
    speed: /fps|runtime/,
  },
  split: { validation: /val(?!ue)/, train: /train/ },
  scope: { auxiliary: /_max/, term: /box|cls|value|acc|rew/, total: /loss/ },
};

function described(name, kind = "scalar") {
  const { tag = name, ...given } = typeof name === "string" ? {} : name;
  const guesses = Object.entries(GUESSES).map(([field, values]) => [
    field,
    Object.keys(values).find((value) => values[value].test(tag)) ?? null,
  ]);
  const figures = { rl_or_gan: /rew/.test(tag), points: 100, last_step: 1000 };
  return { tag, kind, ...Object.fromEntries(guesses), ...figures, ...given };
}

/** A trial, from the tags of each of its parts. */
function trial(name, tagsByPart, kind) {
  const parts = Object.entries(tagsByPart).map(([part, tags]) => ({
    name: part,
    folders: [part ? `${name}/${part}` : name],
    tags: tags.map((tag) => described(tag, kind)),
  }));
  const runs = parts.map(({ name: part, folders }) => ({ name: folders[0], part, folders }));
  return { name, slot: 0, parts, runs };
}

const run = (name, tags, kind) => trial(name, { "": tags }, kind);

function sections(runs, view = {}, categories = []) {
  const index = indexTags(runs, ({ kind }) => kind in LAYOUTS);
  return arrange(LAYOUTS, index, categories, {
    search: "",
    pin: [],
    chart: [],
    closed: [],
    ...view,
  });
}

const tagsOf = ({ charts }) => charts.map(({ tags }) => tags.join("+"));
const overviewOf = (...runs) => tagsOf(sections(runs)[0].groups[0]);

/** A line for each group, with brackets around the name of one that starts folded. */
const outline = (...args) =>
  sections(...args).flatMap(({ title, groups }) =>
    groups.map((group) =>
      [title, group.folded ? `[${group.prefix}]` : group.prefix, ...tagsOf(group)]
        .filter(Boolean)
        .join(" "),
    ),
  );

test("the overview has the losses, the main score, the learning rate and the gradient norm", () => {
  const layers = ["grad_norm/fc1", "grad_norm/fc2"];
  const keras = ["acc", "grad_norm", "loss", "lr", "recall", "val_acc", "val_loss", "val_recall"];
  const yolo = ["m/mAP50", "m/mAP50-95", "train/box_loss", "train/cls_loss", "val/box_loss"];
  const agent = ["ep_rew_max", "ep_rew_mean", "eval/reward", "train/loss", "train/value_loss"];

  for (const [tags, expected] of [
    [[...keras, ...layers], "loss+val_loss acc+val_acc lr grad_norm"],
    [["loss", ...layers], "loss"],
    [yolo, "train/box_loss+val/box_loss train/cls_loss m/mAP50-95"],
    [agent, "ep_rew_mean eval/reward train/loss"],
    [["train_loss_step", "train_loss_epoch", "val_loss"], "train_loss_epoch+val_loss"],
    [["batch_loss", "epoch_loss", "evaluation_loss_vs_iterations"], "epoch_loss"],
    [["loss", { tag: "train_loss", points: 2 }, "eval_loss"], "loss+eval_loss"],
  ]) {
    assert.equal(overviewOf(run("a", tags)).join(" "), expected);
  }
  assert.deepEqual(overviewOf(run("a", ["loss"]), run("b", ["train/loss"])), [
    "train/loss",
    "loss",
  ]);
});

test("losses whose steps count different things get a chart each", () => {
  const byEpoch = ["loss", { tag: "val_loss", last_step: 9 }];
  const justBegun = ["loss", { tag: "val_loss", last_step: 0, points: 1 }];

  assert.deepEqual(overviewOf(run("a", byEpoch)), ["loss", "val_loss"]);
  assert.deepEqual(overviewOf(run("a", ["loss", "val_loss"]), run("b", justBegun)), [
    "loss+val_loss",
  ]);

  const [{ groups }] = sections([run("a", byEpoch)], { chart: ["scalar:loss\nval_loss"] });
  assert.equal(groups[0].charts[0].uneven, true);

  const writers = [trial("a", { train: ["loss"], val: [{ tag: "loss", last_step: 9 }] })];
  const [train, val] = sections(writers)[0].groups[0].charts;
  assert.deepEqual([train.title, val.title], ["loss in train", "loss in val"]);
  assert.deepEqual(sections(writers, { pin: [val.id] })[0].groups[0].charts[0].lines, val.lines);
});

test("a chart of two tags does not take a third tag's name", () => {
  const title = (...tags) => sections([run("a", tags)])[0].groups[0].charts[0].title;

  assert.equal(title("train loss", "val loss"), "loss");
  assert.equal(title("loss", "train loss", "val loss"), "train loss, val loss");
});

test("one short run does not part the losses of all", () => {
  const [train, val] = [
    { tag: "loss", last_step: 800 },
    { tag: "val_loss", last_step: 1 },
  ];
  const parts = [
    trial("a", { train: ["loss"], val: ["loss"] }),
    trial("b", { train: [train], val: [{ ...val, tag: "loss" }] }),
  ];

  assert.deepEqual(overviewOf(run("a", ["loss", "val_loss"]), run("b", [train, val])), [
    "loss+val_loss",
  ]);
  assert.deepEqual(overviewOf(...parts), ["loss"]);
});

test("a chart takes no more tags than its lines have patterns of dashes for", () => {
  const tags = [..."vwxyz"];
  const runs = [trial("a", { train: tags, validation: tags })];
  const layout = [{ title: "Mine", charts: [{ title: "", tags: ["."], margins: [] }] }];
  const [made, custom] = sections(runs, { chart: [`scalar:${tags.join("\n")}`] }, layout);
  const [{ lines, omitted }] = made.groups[0].charts;

  assert.deepEqual(
    lines.map(({ dash }) => dash),
    [0, 1, 2, 3, 4, 5],
  );
  assert.deepEqual(omitted, ["y", "z"]);
  assert.deepEqual(tagsOf(custom.groups[0]), ["v+w+x", "y+z"]);
});

test("folding a group leaves the overview alone, unless all of the group is there", () => {
  const runs = [run("a", ["loss/train", "loss/val", "opt/beta", "opt/lr"])];

  assert.deepEqual(outline(runs, { closed: ["scalars:loss", "scalars:opt"] }), [
    "Overview opt/lr",
    "Scalars loss loss/train loss/val",
    "Scalars opt opt/beta",
  ]);
});

test("trials are ranked by a held-out score or a reward, before any loss", () => {
  const main = (...tags) => mainMetric(tags.map((tag) => described(tag)))?.tag;

  assert.equal(main("loss", "val_loss", "acc", "val_recall", "val_acc"), "val_acc");
  assert.equal(main("train_loss", "val_loss", "train_acc"), "val_loss");
  assert.equal(main("train/loss", "train/reward", "val_loss"), "train/reward");
  assert.equal(main("loss_scale", "lr"), undefined);
});

test("each part of a trial has a line, with the same dashes in every trial", () => {
  const runs = [
    trial("a", { validation: ["loss"] }),
    trial("b", { train: ["loss", "lr"], validation: ["loss"] }),
  ];
  const [loss, lr] = sections(runs)[0].groups[0].charts;

  assert.deepEqual(loss.lines.map(({ folders, dash }) => `${folders} ${dash}`).sort(), [
    "a/validation 1",
    "b/train 0",
    "b/validation 1",
  ]);
  assert.deepEqual(
    keyOf(loss).map(({ label }) => label),
    ["train", "validation"],
  );
  assert.deepEqual(keyOf(lr), []);
});

test("the other tags are grouped by prefix, with book-keeping folded and single points apart", () => {
  const singles = ["hparam/acc", "hp_metric", "runtime"].map((tag) => ({ tag, points: 1 }));
  const tags = ["epoch", "fps", "grad_norm/l10", "grad_norm/l2", "loss", "loss_scale", "lr"];
  const runs = [run("a", [...tags, ...singles, "system/cpu", "train/box_loss", "val_loss"])];

  assert.deepEqual(outline(runs), [
    "Overview loss+val_loss lr",
    "Scalars train train/box_loss",
    "Scalars loss_scale",
    "Scalars grad_norm grad_norm/l2 grad_norm/l10",
    "Scalars [overview, tag by tag] loss val_loss",
    "Scalars [book-keeping] epoch fps hp_metric runtime",
    "Single values hparam/acc",
    "Machine system system/cpu",
  ]);
  assert.deepEqual(outline(runs, { search: "^(l|ep)", pin: ["scalar:fps", "scalar:gone"] }), [
    "Pinned fps",
    "Scalars loss loss_scale lr epoch",
  ]);
  assert.deepEqual(outline([run("a", ["epoch"])]), ["Scalars epoch"]);

  const sweep = [..."abcd"].map((name) => run(name, ["loss", "val_loss"]));
  assert.equal(outline(sweep)[1], "Scalars overview, tag by tag loss val_loss");
});

test("a chart that is pinned or made by the user leaves the overview", () => {
  const view = { pin: ["scalar:lr"], chart: ["scalar:lr\ngone\nloss"] };

  assert.deepEqual(outline([run("a", ["loss", "lr"])], view), [
    "Pinned lr",
    "Your charts lr+loss",
    "Overview loss",
  ]);
});

test("a layout's patterns match the starts of tags, and a margin follows its value", () => {
  const many = [1, 2, 3, 4, 5, 6, 10].map((i) => `n${i}`);
  const charts = [
    { title: "Many", tags: ["n\\d", "(", "x"], margins: [] },
    { title: "Wide", tags: [], margins: [{ value: "mid", lower: "low", upper: "max" }] },
    { title: "Empty", tags: ["gone"], margins: [] },
  ];
  const runs = [run("a", [...many, "low", "max", "mid"])];
  const [{ groups }] = sections(runs, {}, [{ title: "Mine", closed: true, charts }]);
  const titles = groups[0].charts.map(({ title }) => title);

  assert.deepEqual(titles, ["Many (1 of 2)", "Many (2 of 2)", "Wide"]);
  assert.deepEqual(tagsOf(groups[0]), ["n1+n2+n3+n4+n5+n6", "n10", "mid+low+max"]);
  assert.deepEqual(
    keyOf(groups[0].charts[2]).map(({ label }) => label),
    ["mid", "low, max"],
  );
  assert.equal(groups[0].folded, true);
});

test("runs share a chart of some kinds, while each folder has a heat map of its own", () => {
  const runs = [
    ...["a", "b"].map((name) => run(name, ["w"])),
    trial("c", { train: ["w"], validation: ["w"] }, "histogram"),
    run("d", ["w"], "tensor"),
    ...["e", "f"].map((name) => run(name, ["w"], "curve")),
    run("g", ["w"], "unknown"),
  ];
  const names = ({ groups }) => groups[0].charts.map((c) => c.runs.map(({ name }) => name).join());

  assert.deepEqual(sections(runs).map(names), [["a,b"], ["c/train", "c/validation", "d"], ["e,f"]]);
});

test("a group's single value is the mean over the trials that have one", () => {
  const members = [["a", "a/new", "a/old"], ["b"], ["c"]].map((folders) => ({ folders }));
  const line = { run: { members }, folders: members.flatMap(({ folders }) => folders) };
  const summaries = Object.entries({ "a/old": 9, "a/new": 1, b: 3 });
  const [{ mean, count }] = singleValues(
    [line],
    summaries.map(([name, last]) => ({ run: name, last })),
  );

  assert.deepEqual([mean, count], [2, 2]);
});

test("a chart's id gives back its kind and tags", () => {
  const tags = (id, known = []) => parseChartId(LAYOUTS, id, new Map(known)).map(({ tag }) => tag);

  assert.deepEqual(parseChartId(LAYOUTS, "tensor:a:b", new Map()), [
    { kind: "tensor", tag: "a:b" },
  ]);
  assert.deepEqual(tags("scalar:a\nb"), ["a", "b"]);
  assert.deepEqual(tags("scalar:a\nb", [["scalar:a\nb", {}]]), ["a\nb"]);
  assert.deepEqual(tags("other:a"), []);
});
