// The first thing on the page: is the training all right, and if not, why?

import { useMemo, useState } from "preact/hooks";
import { formatCount } from "../../model/format.js";
import { clamp } from "../../model/numbers.js";
import { troubledTrials } from "../../model/trials.js";
import { summarize } from "../../model/verdict.js";
import { Progress, RunName, StateBadge, StateIcon } from "../../widgets/RunLabels.jsx";
import { Console, ConsoleChooser, jobRunOf } from "./Console.jsx";
import { Report } from "./Report.jsx";

/** @import { Selection } from "../../hooks/selection.js" */
/** @import { Trial } from "../../model/trials.js" */

const FIRST_REPORTS = 2;
const MAX_FIRST_REPORTS = 6;
const MAX_NAMED = 12;
const MORE_REPORTS = 20;
const MAX_SWATCHES = 3;

/** @param {{trials: Trial[], named: boolean}} props Those with no known loss. */
function LackOfLoss({ trials, named }) {
  return (
    <p class="verdict-unsure muted">
      No training loss was recognised
      {named && (
        <>
          {" "}
          in{" "}
          {trials.length > 1 ? (
            formatCount(trials.length, "run")
          ) : (
            <RunName name={trials[0].name} />
          )}
        </>
      )}
      . <code>--role TAG=loss</code> names one.
    </p>
  );
}

/** @param {{selection: Selection, loading: boolean, exported: boolean}} props */
export function Verdict({ selection: { trials, slotOf }, loading, exported }) {
  const [extra, setExtra] = useState(0);
  const { tone, headline, detail } = useMemo(() => summarize(trials), [trials]);
  const reported = useMemo(() => troubledTrials(trials), [trials]);
  const diverged = reported.filter(({ state }) => state === "diverged").length;
  const limit = clamp(diverged, [FIRST_REPORTS, MAX_FIRST_REPORTS]) + extra;
  const hidden = reported.slice(limit);
  const unsure = trials.filter(({ lacks_loss, state }) => lacks_loss && state !== "diverged");

  // A report has its own console. An export has none at all.
  const jobs = exported ? [] : trials.filter((one) => jobRunOf(one) && !reported.includes(one));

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
      <div class={unsure.length > 0 ? "verdict-head unsure" : "verdict-head"}>
        <StateIcon tone={tone} />
        <h2>{headline}</h2>
        {trials.length > 1 ? (
          <span class="muted">{detail}</span>
        ) : (
          reported.length === 0 && <Progress run={trials[0]} />
        )}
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
      {(hidden.length > 0 || extra > 0) && (
        <p class="verdict-aside">
          {hidden.slice(0, MAX_NAMED).map((trial) => (
            <span key={trial.name}>
              <RunName name={trial.name} /> <StateBadge run={trial} />
            </span>
          ))}
          {hidden.length > 0 && (
            <button class="link" onClick={() => setExtra(extra + MORE_REPORTS)}>
              {formatCount(hidden.length, "more report")}
            </button>
          )}
          {extra > 0 && (
            <button class="link" onClick={() => setExtra(0)}>
              fewer
            </button>
          )}
        </p>
      )}
      {jobs.length > 0 &&
        (trials.length > 1 ? <ConsoleChooser trials={jobs} /> : <Console trial={jobs[0]} />)}
      {unsure.length > 0 && <LackOfLoss trials={unsure} named={trials.length > 1} />}
    </section>
  );
}
