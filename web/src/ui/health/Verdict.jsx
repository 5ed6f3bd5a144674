// The first thing on the page: is the training all right, and if not, what broke first?

import { useMemo, useState } from "preact/hooks";
import { formatCount } from "../../model/format.js";
import { summarize, runsWithFindings } from "../../model/verdict.js";
import { StateIcon } from "../../widgets/RunLabels.jsx";
import { Report } from "./Report.jsx";

/** @import { Selection } from "../../hooks/selection.js" */

const FIRST_REPORTS = 2;
const MORE_REPORTS = 20;

/** @param {{selection: Selection, loading: boolean}} props */
export function Verdict({ selection: { trials: runs, slotOf }, loading }) {
  const [limit, setLimit] = useState(FIRST_REPORTS);
  const { state, headline, detail } = useMemo(() => summarize(runs), [runs]);
  const reported = useMemo(() => runsWithFindings(runs), [runs]);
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
        <StateIcon state={state} />
        <h2>{headline}</h2>
        <span class="muted">{detail}</span>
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
      {reported.slice(0, limit).map((run, i) => (
        <Report
          key={run.name}
          run={run}
          slot={slotOf.get(run.name)}
          foremost={i === 0 && run.state === "diverged"}
        />
      ))}
    </section>
  );
}
