// One troubled run: a line for each step at which something went wrong, or every finding.

import { useMemo, useState } from "preact/hooks";
import { formatCount, formatInteger } from "../../model/format.js";
import { foldFindings } from "../../model/verdict.js";
import { Progress, RunName, StateBadge, Swatch } from "../runs/RunLabels.jsx";

/** @import { Finding, Run } from "../../api/types.js" */
/** @import { Moment } from "../../model/verdict.js" */

const FOLDED_MOMENTS = 3;
const NAMED_OTHERS = 2;

/** @param {Finding[]} others */
function describeOthers(others) {
  const named = others.flatMap((finding) => finding.tag ?? []).slice(0, NAMED_OTHERS);
  const rest = others.length - named.length;
  const more = rest > 0 ? ` and ${formatInteger(rest)} more` : "";
  return named.length > 0 ? `same step: ${named.join(", ")}${more}` : more;
}

/** @param {{moment: Moment}} props */
function FindingRow({ moment: { lead, others, first } }) {
  return (
    <li class={`finding ${lead.severity}`}>
      <span class="finding-step">
        {typeof lead.step === "number" ? `step ${formatInteger(lead.step)}` : lead.kind}
      </span>
      <span class="finding-text">
        {lead.tag && <strong>{lead.tag}</strong>} {first && <mark>first</mark>}{" "}
        <span>{lead.message}</span>{" "}
        {others.length > 0 && <span class="muted">{describeOthers(others)}</span>}
      </span>
    </li>
  );
}

/** @param {Moment} moment */
function unfold({ lead, others, first }) {
  return [lead, ...others].map((finding) => ({
    lead: finding,
    others: [],
    first: first && finding === lead,
  }));
}

/** @param {{run: Run, slot: number}} props `slot` is -1 for a run that is not drawn. */
export function Report({ run, slot }) {
  const [open, setOpen] = useState(false);
  const moments = useMemo(() => foldFindings(run), [run]);
  const rows = open ? moments.flatMap(unfold) : moments.slice(0, FOLDED_MOMENTS);

  return (
    <article class={`report ${run.state}`} aria-label={run.name}>
      <header>
        <h3>
          {slot >= 0 && <Swatch slot={slot} />}
          <RunName name={run.name} />
        </h3>
        <StateBadge state={run.state} />
        <Progress run={run} />
        {(open || rows.length < run.findings.length) && (
          <button class="link" aria-expanded={open} onClick={() => setOpen(!open)}>
            {open ? "fewer" : `all ${formatCount(run.findings.length, "finding")}`}
          </button>
        )}
      </header>
      <ol tabIndex={open ? 0 : undefined}>
        {rows.map((moment, i) => (
          <FindingRow key={i} moment={moment} />
        ))}
      </ol>
    </article>
  );
}
