// The first thing on the page: is the training all right, and if not, why?

import { useMemo, useState } from "preact/hooks";
import { formatCount } from "../../model/format.js";
import { troubledTrials } from "../../model/trials.js";
import { summarize } from "../../model/verdict.js";
import { Progress, StateIcon } from "../../widgets/RunLabels.jsx";
import { Report } from "./Report.jsx";

/** @import { Selection } from "../../hooks/selection.js" */

const FIRST_REPORTS = 2;
const MORE_REPORTS = 20;
const MAX_SWATCHES = 3;

/** @param {{selection: Selection, loading: boolean}} props */
export function Verdict({ selection: { trials, slotOf }, loading }) {
  const [limit, setLimit] = useState(FIRST_REPORTS);
  const { tone, headline, detail } = useMemo(() => summarize(trials), [trials]);
  const reported = useMemo(() => troubledTrials(trials), [trials]);
  const hidden = reported.length - limit;

  // A half-read file can end on a NaN that the run recovers from, or before one that it does not.
  if (loading) {
    return (
      <section class="verdict" aria-label="Verdict">
        <div class="verdict-head">
          <h2>Reading the logs</h2>
          <span class="muted">Verdicts and charts are incomplete until that ends.</span>
        </div>
      </section>
    );
  }

  return (
    <section class="verdict" aria-label="Verdict">
      <div class="verdict-head">
        <StateIcon tone={tone} />
        <h2>{headline}</h2>
        {trials.length > 1 ? (
          <span class="muted">{detail}</span>
        ) : (
          reported.length === 0 && <Progress run={trials[0]} />
        )}
        <span class="verdict-actions">
          {hidden > 0 && (
            <button class="link" onClick={() => setLimit(limit + MORE_REPORTS)}>
              {formatCount(hidden, "more report")}
            </button>
          )}
          {limit > FIRST_REPORTS && (
            <button class="link" onClick={() => setLimit(FIRST_REPORTS)}>
              fewer
            </button>
          )}
        </span>
      </div>
      {reported.slice(0, limit).map((trial, i) => (
        <Report
          key={trial.name}
          trial={trial}
          slots={[...new Set(trial.runs.flatMap(({ name }) => slotOf.get(name) ?? []))].slice(
            0,
            MAX_SWATCHES,
          )}
          foremost={i === 0}
        />
      ))}
    </section>
  );
}
