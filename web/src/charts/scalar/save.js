// A scalar chart's points as CSV: those of its lines, the superseded ones, and those of the tag
// that is its x axis.

import { chooseAxis } from "./axis.js";
import { hasRestarts, queriesOf } from "./load.js";
import { planOverTag, partBySteps } from "./over-tag.js";

/** @import { CurveQuery } from "../../api/scalars.js" */
/** @import { Range, XAxis } from "../../api/types.js" */
/** @import { Line } from "../../model/board.js" */
/** @import { SaveCsv } from "../types.js" */

/** For finding the steps of a zoom on a tag's axis. */
const BUCKETS = 256;

/** @type {SaveCsv} */
export async function saveScalars(api, chart, view) {
  const { x, xtag } = chooseAxis(chart, view);
  const { smooth } = view;
  const zoom = view.zoom.get(chart.id);

  /** @type {(lines: Line[], axis: XAxis, range?: Range) => CurveQuery[]} */
  const allPoints = (lines, axis, range) => [
    ...queriesOf(lines, { x: axis, range, smooth }),
    ...queriesOf(lines.filter(hasRestarts), { x: axis, range, smooth, superseded: true }),
  ];

  const source = { api, signal: new AbortController().signal };
  const question = { xtag, log: false, range: zoom, buckets: BUCKETS };
  const plan = xtag ? await planOverTag(source, chart.lines, question) : null;
  if (!plan?.usable) {
    return api.scalarsCsv(...allPoints(chart.lines, zoom ? x : "step", zoom));
  }

  const parts = zoom
    ? await partBySteps(source, chart.lines, plan.counters, question)
    : [{ lines: chart.lines, folders: chart.runs.flatMap((run) => run.folders), steps: undefined }];
  const queries = parts.flatMap(({ lines, folders, steps }) => {
    const axis = lines.map((line) => ({ ...line, tag: xtag, folders }));
    return allPoints([...lines, ...axis], "step", steps);
  });
  return api.scalarsCsv(...queries.map((query) => ({ ...query, optional: true })));
}
