// A scalar chart's points as CSV: those of its lines, the superseded ones, and those of the tag
// that is its x axis.

import { groupBy } from "../../model/lists.js";
import { chooseAxis } from "./axis.js";
import { foldersOf, isResumed } from "./load.js";
import { loadMappings, narrow } from "./over-tag.js";

/** @import { CurveQuery } from "../../api/scalars.js" */
/** @import { Line } from "../../model/board.js" */
/** @import { SaveCsv } from "../types.js" */

/** For finding the steps of a zoom on a tag's axis. */
const BUCKETS = 256;

/**
 * @param {Line[]} lines
 * @param {string} xtag
 * @param {Omit<CurveQuery, "runs">} shared
 * @returns {CurveQuery[]}
 */
function queriesOf(lines, xtag, shared) {
  const axis = xtag ? lines.map((line) => ({ ...line, tag: xtag, folders: line.run.folders })) : [];

  return [...groupBy([...lines, ...axis], ({ tag }) => tag)].flatMap(([tag, same]) => [
    { ...shared, tag, runs: foldersOf(same) },
    { ...shared, tag, runs: foldersOf(same.filter(isResumed)), superseded: true },
  ]);
}

/** @type {SaveCsv} */
export async function saveScalars(api, chart, view) {
  const { x, xtag } = chooseAxis(chart, view);
  const { smooth } = view;
  const range = view.zoom.get(chart.id);
  const source = { api, signal: new AbortController().signal };
  const question = { xtag, log: false, buckets: BUCKETS };

  const mappings = range && xtag ? await loadMappings(source, chart.runs, question) : new Map();
  if (!range || ![...mappings.values()].some(Boolean)) {
    return api.scalarsCsv(...queriesOf(chart.lines, xtag, { x: range && x, range, smooth }));
  }

  const queries = [];
  for (const lines of groupBy(chart.lines, ({ run }) => run.name).values()) {
    const steps = await narrow(source, lines[0].run.folders, mappings, { ...question, range });
    queries.push(...(steps ? queriesOf(lines, xtag, { range: steps, smooth }) : []));
  }
  return api.scalarsCsv(...queries);
}
