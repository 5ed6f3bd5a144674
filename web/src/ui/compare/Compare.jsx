// Ranks the runs or groups in a table, with a diff of two, a sweep's scatters and the metrics' charts.

import { useMemo, useRef } from "preact/hooks";
import { isNumeric, KINDS } from "../../charts/kinds.js";
import { useSize } from "../../hooks/element.js";
import { useQuery } from "../../hooks/query.js";
import { useServices, useView } from "../../hooks/services.js";
import { collectCharts } from "../../model/board.js";
import { formatCount } from "../../model/format.js";
import { hparamNames } from "../../model/hparams.js";
import { tagLimit } from "../../model/listing.js";
import { trialsOf } from "../../model/runs.js";
import { metricColumn, resolveSort, sortedMeasure } from "../../model/table.js";
import { sortEntries, tableColumns } from "../../model/table.js";
import { withoutBystanders } from "../../model/trials.js";
import { axisTag } from "../../model/xtag.js";
import { Section } from "../board/Section.jsx";
import { Diff } from "./Diff.jsx";
import { loadComparison } from "./load.js";
import { Ranking } from "./Ranking.jsx";
import { Scatters } from "./Scatter.jsx";
import { Table } from "./Table.jsx";

/** @import { Selection } from "../../hooks/selection.js" */
/** @import { TaggedRun } from "../../model/board.js" */
/** @import { Trial } from "../../model/runs.js" */

/** The diff offers the ticked runs, and so many from the top of the table. */
const DIFF_CHOICES = 100;

/**
 * The metrics of some trials, and a column for each that is shown.
 *
 * @param {Trial[]} trials
 */
function useComparison(trials) {
  const { api } = useServices();
  const [view] = useView();
  const { rank, rank_at, search, pin, sort } = view;
  const xtag = axisTag(view);
  const sorted = sortedMeasure(sort);
  const top = rank || sorted ? undefined : tagLimit(view);
  const question = { rank, rank_at, xtag, search, pin, sorted, top };

  async function load(/** @type {AbortSignal} */ signal) {
    const {
      metrics,
      measures,
      x,
      place = "",
      note,
    } = await loadComparison({ api, signal, trials }, question);

    // A reduced export has each run's extremes and last value exactly, but not every step's.
    const reduction = x !== undefined && api.reduction({ ...measures[0].metric, runs: folders });
    return {
      metrics,
      x,
      note,
      reduction,
      columns: measures.map((one, i) => metricColumn(one, place, i === 0)),
    };
  }

  const folders = useMemo(() => trials.flatMap((trial) => trial.folders), [trials]);
  const stamp = trials.reduce((latest, trial) => Math.max(latest, trial.stamp), 0);
  return useQuery(load, [question, folders], stamp);
}

/** @param {{selection: Selection, tagged: TaggedRun[]}} props */
export function Compare({ selection, tagged }) {
  const { entries, grouped, slots } = selection;
  const [view, updateView] = useView();
  const ref = useRef(/** @type {HTMLDivElement | null} */ (null));
  const size = useSize(ref);

  const listed = useMemo(() => withoutBystanders(selection.listed), [selection.listed]);
  const trials = useMemo(() => trialsOf(listed), [listed]);
  const pair = useMemo(
    () => view.diff.flatMap((name) => entries.find((one) => one.name === name) ?? []).slice(0, 2),
    [view.diff, entries],
  );

  const asked = useMemo(() => [...new Set([...trials, ...trialsOf(pair)])], [trials, pair]);
  const { data, stale, error } = useComparison(asked);
  const measured = data?.columns ?? [];
  const metrics = [...new Set(measured.flatMap(({ metric }) => metric ?? []))];

  const { differing, constant } = useMemo(() => hparamNames(trials), [trials]);
  const showsAll = view.hparams === "all" || trials.length === 1;

  const { columns, sort, rows } = useMemo(() => {
    const sorted = constant.filter((name) => view.sort.replace(/^-/, "") === `hparam:${name}`);
    const all = tableColumns(measured, [...differing, ...(showsAll ? constant : sorted)], trials);
    const order = resolveSort(view.sort, all);
    return { columns: all, sort: order, rows: sortEntries(listed, all, order) };
  }, [listed, data, showsAll, view.sort]);

  const charts = useMemo(() => {
    const tags = [...new Set(metrics.map(({ tag }) => tag))];
    const all = collectCharts(KINDS, tagged, (one) => isNumeric(one) && tags.includes(one.tag));
    return tags.flatMap((tag) => all.filter((chart) => chart.tag === tag));
  }, [tagged, data]);

  const names = rows.map(({ name }) => name);
  const ticked = names.filter((name) => slots.includes(name));
  const diffing = pair.length === 2;

  function toggleDiff() {
    const bestFirst = new Set([...(view.run ? ticked : []), ...names]);
    updateView({ diff: diffing ? [] : [...bestFirst].slice(0, 2) });
  }

  const notes = [
    !data && !error && "Loading the metrics",
    grouped && "Mean ± standard deviation",
    data?.note,
    data?.reduction,
    data && data.metrics.length > metrics.length && "Search or pin to see other metrics",
  ];

  return (
    <div class="board" ref={ref}>
      <section class="section" aria-label="Comparison" aria-busy={stale}>
        <header class="ranking">
          <h2>{formatCount(listed.length, grouped ? "group" : "run")}</h2>
          {data && metrics.length > 0 && (
            <Ranking metrics={data.metrics} shown={metrics} x={data.x} />
          )}
        </header>
        {error && (
          <p class="bad" role="alert">
            Could not load the metrics. {error.message}
          </p>
        )}
        <Table {...{ rows, columns, sort, slots }} />
        <p class="table-foot">
          <span class="muted">{notes.filter(Boolean).join(" · ")}</span>
          {constant.length > 0 && trials.length > 1 && (
            <button
              class="link"
              onClick={() => updateView({ hparams: showsAll ? "differing" : "all" })}
            >
              {showsAll ? "Hide" : "Show"} {formatCount(constant.length, "constant hyperparameter")}
            </button>
          )}
          {(rows.length > 1 || diffing) && (
            <button class="link disclosure" aria-expanded={diffing} onClick={toggleDiff}>
              Diff two {grouped ? "groups" : "runs"}
            </button>
          )}
        </p>
      </section>
      {diffing && (
        <Diff
          pair={pair}
          choices={[...names.slice(0, DIFF_CHOICES), ...ticked]}
          metrics={measured}
        />
      )}
      {measured.length > 0 && (
        <Scatters trials={trials} hparams={differing} column={measured[0]} selection={selection} />
      )}
      {size && charts.length > 0 && (
        <Section
          title="Metrics"
          groups={[{ id: "metrics", prefix: "", charts }]}
          width={size.width}
        >
          <span class="muted">Of the ticked {grouped ? "groups" : "runs"}</span>
        </Section>
      )}
    </div>
  );
}
