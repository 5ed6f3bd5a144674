// Joins the replies of /api/runs and /api/health, whether from a server or an exported file.

/** @import { Finding, Run, RunHealth, RunInfo } from "./types.js" */

/**
 * The page shows a NaN that a resume superseded as one more note.
 *
 * @param {RunHealth} health
 * @returns {Finding[]}
 */
function notesOf({ notes, resumed_past }) {
  if (!resumed_past) {
    return notes;
  }

  const { tag, step, restart_step } = resumed_past;
  const from = restart_step === null ? "" : ` from step ${restart_step.toLocaleString("en-US")}`;
  const message = `was not finite, and the run then resumed${from}`;
  return [...notes, { kind: "resumed", tag, step, message }];
}

/**
 * @param {RunInfo[]} infos
 * @param {RunHealth[]} healths A run that is not among them gets no findings.
 * @returns {Run[]}
 */
export function withHealth(infos, healths) {
  const byName = new Map(healths.map((health) => [health.name, health]));

  return infos.map((info) => {
    const health = byName.get(info.name);
    return health
      ? { ...info, ...health, notes: notesOf(health) }
      : { ...info, first: null, findings: [], notes: [], resumed_past: null };
  });
}
