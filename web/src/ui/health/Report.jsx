// One run with findings: what went wrong first, and a timeline of what followed.

import { useState } from "preact/hooks";
import { useView } from "../../hooks/services.js";
import { formatCount, formatInteger } from "../../model/format.js";
import { toggled } from "../../model/lists.js";
import { stripFindings } from "../../model/timeline.js";
import { leadFinding, pickFindings } from "../../model/verdict.js";
import { Progress, RunName, StateBadge, Swatch } from "../../widgets/RunLabels.jsx";
import { Timeline } from "./Timeline.jsx";

/** @import { Trial } from "../../model/trials.js" */

const FIRST_STRIPS = 6;
const MORE_STRIPS = 25;
const NAMED_OTHERS = 2;

/** @param {string[]} tags */
function describeOthers(tags) {
  const rest = tags.length - NAMED_OTHERS;
  const more = rest > 0 ? ` and ${formatInteger(rest)} more` : "";
  return `same step: ${tags.slice(0, NAMED_OTHERS).join(", ")}${more}`;
}

/** @param {{run: Trial}} props */
function Details({ run }) {
  const [limit, setLimit] = useState(FIRST_STRIPS);
  const { lead } = leadFinding(run);
  const placed = stripFindings(run.findings);
  const unplaced = run.findings.filter((f) => typeof f.step !== "number" && f !== lead);

  return (
    <>
      {placed.length > 0 && (
        <Timeline run={run} findings={pickFindings(placed, limit)}>
          {placed.length > limit && (
            <button class="link" onClick={() => setLimit(limit + MORE_STRIPS)}>
              {formatCount(placed.length - limit, "more tag")}
            </button>
          )}
        </Timeline>
      )}
      {unplaced.map(({ kind, message }, i) => (
        <p key={i} class="finding warning">
          <span class="finding-step">{kind}</span> <span>{message}</span>
        </p>
      ))}
    </>
  );
}

/**
 * @param {{run: Trial, slot: number | undefined, foremost: boolean}} props The foremost report is
 *   open unless the user closes it, and the others the other way round.
 */
export function Report({ run, slot, foremost }) {
  const [view, updateView] = useView();
  const open = foremost !== view.report.includes(run.name);
  const { lead, others } = leadFinding(run);
  const placed = typeof lead.step === "number";

  return (
    <article class={`report ${run.state}`} aria-label={run.name}>
      <header>
        <h3>
          {slot !== undefined && <Swatch slot={slot} />}
          <RunName name={run.name} />
        </h3>
        <StateBadge state={run.state} />
        <Progress run={run} />
        {(placed || run.findings.length > 1) && (
          <button
            class="link disclosure"
            aria-expanded={open}
            onClick={() => updateView({ report: toggled(view.report, run.name) })}
          >
            {placed ? "timeline" : formatCount(run.findings.length, "finding")}
          </button>
        )}
        <p class={`finding ${lead.severity}`}>
          <span class="finding-step">
            {run.first ? "First at " : placed && "At "}
            {typeof lead.step === "number" ? `step ${formatInteger(lead.step)}` : lead.kind}
          </span>{" "}
          {lead.tag && <strong>{lead.tag}</strong>} <span>{lead.message}</span>{" "}
          {others.length > 0 && <span class="muted">{describeOthers(others)}</span>}
        </p>
      </header>
      {open && <Details run={run} />}
    </article>
  );
}
