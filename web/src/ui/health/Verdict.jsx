// The first thing on the page: is the training all right, and if not, why?

import { useMemo, useRef, useState } from "preact/hooks";
import { useView } from "../../hooks/services.js";
import { formatCount } from "../../model/format.js";
import { groupBy } from "../../model/lists.js";
import { clamp } from "../../model/numbers.js";
import { troubledTrials } from "../../model/trials.js";
import { doubtOf, isBroken, isEmpty, latestFirst, summarize, toneOf } from "../../model/verdict.js";
import { Progress, RunName, StateBadge, StateIcon } from "../../widgets/RunLabels.jsx";
import { Console, ConsoleChooser, jobRunOf } from "./Console.jsx";
import { Report } from "./Report.jsx";

/** @import { Selection } from "../../hooks/selection.js" */
/** @import { Trial } from "../../model/trials.js" */
/** @import { View } from "../../state/view.js" */

const FIRST_REPORTS = 2;
const MAX_FIRST_REPORTS = 6;
const MAX_NAMED = 12;
const MORE_REPORTS = 20;
const MAX_SWATCHES = 3;

const phone = matchMedia("(max-width: 760px)");

/**
 * How many reports show unasked. They give way to a tab that the user has chosen, unless a link
 * names one of them.
 *
 * @param {Trial[]} reported
 * @param {View} view
 */
function firstLimit(reported, { tab, report }) {
  if (report.length === 0 && tab !== "charts") {
    return 0;
  }
  if (report.length === 0 && phone.matches) {
    return 1;
  }

  const diverged = reported.filter(({ state }) => state === "diverged").length;
  return clamp(diverged, [FIRST_REPORTS, MAX_FIRST_REPORTS]);
}

/**
 * @param {{trials: Trial[], named: boolean, doubt: string}} props Trials with one doubt about them.
 */
function Doubt({ trials, named, doubt }) {
  const [first] = trials;
  const which =
    trials.length > 1 ? formatCount(trials.length, "run") : <RunName name={first.name} />;

  return (
    <p class="verdict-unsure muted">
      {doubt}
      {named && <> in {which}</>}.{" "}
      {!isEmpty(first) && (
        <>
          <code>--role TAG=loss</code> names one.
        </>
      )}
    </p>
  );
}

/**
 * The trials with a report. One that breaks while the page is open goes to the top.
 *
 * @param {Trial[]} trials
 * @param {boolean} loading
 */
function useReported(trials, loading) {
  const seen = useRef(/** @type {Map<string, number>} */ (new Map()));

  return useMemo(() => {
    const troubled = loading ? [] : troubledTrials(trials);
    const [before, now] = [seen.current, performance.now()];
    const broken = troubled.filter((trial) => isBroken(toneOf(trial)));
    seen.current = new Map(broken.map(({ name }) => [name, before.get(name) ?? now]));
    return latestFirst(troubled, ({ name }) => seen.current.get(name) ?? 0);
  }, [trials, loading]);
}

/**
 * @param {{selection: Selection, loading: boolean, brief: boolean, exported: boolean}} props If
 *   brief, the runs have come without their findings.
 */
export function Verdict({ selection: { trials, slotOf }, loading, brief, exported }) {
  const [view] = useView();
  const [extra, setExtra] = useState(0);
  const pending = loading || brief;
  const summary = useMemo(() => (pending ? null : summarize(trials)), [trials, pending]);
  const reported = useReported(trials, pending);

  // A half-read file can end on a NaN that the run recovers from, or before one that it does not.
  if (!summary) {
    return (
      <section class="verdict" aria-label="Verdict">
        <div class="verdict-head">
          <h2>{loading ? "Reading the logs" : "Fetching the verdicts"}</h2>
          {loading && (
            <span class="muted">Verdicts and charts are incomplete until that ends.</span>
          )}
        </div>
      </section>
    );
  }

  const { tone, headline, detail } = summary;
  const limit = firstLimit(reported, view) + extra;
  const hidden = reported.slice(limit);
  const unsure = trials.filter((trial) => doubtOf(trial) && trial.state !== "diverged");
  const blank = tone === "ok" && trials.every(isEmpty);
  const doubts = blank ? [] : [...groupBy(unsure, doubtOf)];

  // A report has its own console. An export has none at all.
  const jobs = exported ? [] : trials.filter((one) => jobRunOf(one) && !reported.includes(one));

  return (
    <section class="verdict" aria-label="Verdict">
      <div class={unsure.length > 0 ? "verdict-head unsure" : "verdict-head"}>
        {!blank && <StateIcon tone={tone} />}
        <h2>{headline}</h2>
        {trials.length > 1 ? (
          <span class="muted">{detail}</span>
        ) : (
          reported.length === 0 && !blank && <Progress run={trials[0]} />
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
              {formatCount(hidden.length, limit > 0 ? "more report" : "report")}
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
      {doubts.map(([doubt, some]) => (
        <Doubt key={doubt} trials={some} named={trials.length > 1} doubt={doubt} />
      ))}
    </section>
  );
}
