// Notes the NaNs that a resume superseded. The server's rules read only the points that stand.

import { formatInteger } from "../model/format.js";
import { groupBy } from "../model/lists.js";

/** @import { Api } from "../api/client.js" */
/** @import { Finding, Run, SpanSeries } from "../api/types.js" */

/**
 * @param {Run} run
 * @param {SpanSeries[]} undone
 * @returns {Finding}
 */
function noteOn({ restarts }, undone) {
  const { tag, spans } = undone.reduce((a, b) =>
    b.spans[0].first_step < a.spans[0].first_step ? b : a,
  );
  const step = spans[0].first_step;
  const restart = restarts.findLast((one) => one.step <= step);
  const from = restart ? ` from step ${formatInteger(restart.step)}` : "";
  return { kind: "resumed", tag, step, message: `was not finite, and the run then resumed${from}` };
}

/**
 * A tag that still has such values is left to the server, which has judged it or was told not to.
 *
 * @param {Api} api
 * @param {Run[]} runs
 * @returns {Promise<Run[]>}
 */
export async function withResumeNotes(api, runs) {
  const resumed = runs.filter((run) => run.restarts.length > 0 && run.state !== "diverged");
  if (resumed.length === 0) {
    return runs;
  }

  const { signal } = new AbortController();
  const names = resumed.map(({ name }) => name);
  const superseded = await api.nonfinite({ runs: names, superseded: true }, signal);
  const suspects = [...new Set(superseded.map(({ run }) => run))];

  const keyOf = (/** @type {SpanSeries} */ { run, tag }) => `${run}\n${tag}`;
  const standing = new Set((await api.nonfinite({ runs: suspects }, signal)).map(keyOf));
  const undone = groupBy(
    superseded.filter((series) => !standing.has(keyOf(series))),
    ({ run }) => run,
  );

  return runs.map((run) => {
    const own = undone.get(run.name);
    return own ? { ...run, notes: [...run.notes, noteOn(run, own)] } : run;
  });
}
