// The table of runs or groups with their hyperparameters and metrics, and those metrics' charts.

import { useMemo, useRef } from "preact/hooks";
import { isNumeric, KINDS } from "../../charts/kinds.js";
import { useSize } from "../../hooks/element.js";
import { useQuery } from "../../hooks/query.js";
import { useServices, useView } from "../../hooks/services.js";
import { byImportance, chartId, collectCharts } from "../../model/board.js";
import { formatCount, formatInteger } from "../../model/format.js";
import { groupBy } from "../../model/lists.js";
import { nameMatcher } from "../../model/names.js";
import { tableColumns } from "../../model/table.js";
import { hparamNames } from "../../model/runs.js";
import { Section } from "../board/Section.jsx";
import { Table } from "./Table.jsx";

/** @import { Api } from "../../api/client.js" */
/** @import { Summary, Tag } from "../../api/types.js" */
/** @import { Selection } from "../../hooks/selection.js" */
/** @import { TaggedRun } from "../../model/board.js" */

/** Each metric costs a summary of every run, so a large sweep gets fewer. The search finds others. */
const MAX_METRICS = 12;
const MIN_METRICS = 3;
const MAX_SUMMARIES = 15_000;

/**
 * @param {Api} api
 * @param {{runs: string[], search: string, pin: string[]}} question
 * @param {AbortSignal} signal
 */
async function loadMetrics(api, { runs, search, pin }, signal) {
  const matches = nameMatcher(search);
  const pinned = (/** @type {Tag} */ series) => pin.includes(chartId(series));

  const numeric = (await api.tags(runs, signal)).filter(isNumeric);
  const tags = [...groupBy(numeric, ({ tag }) => tag).values()]
    .map(([first]) => first)
    .filter((series) => pinned(series) || matches(series.tag))
    .sort((a, b) => Number(pinned(b)) - Number(pinned(a)) || byImportance(a, b));

  /** @type {(series: Tag) => Promise<[Tag, Summary[]]>} */
  const summarize = async (series) => [
    series,
    (await api.summaries({ runs, tag: series.tag }, signal)).filter(isNumeric),
  ];
  const limit = Math.min(Math.max(MAX_SUMMARIES / runs.length, MIN_METRICS), MAX_METRICS);
  return { metrics: await Promise.all(tags.slice(0, limit).map(summarize)), total: tags.length };
}

/** @param {{selection: Selection, tagged: TaggedRun[]}} props */
export function Compare({ selection, tagged }) {
  const { runs, listed, grouped } = selection;
  const { api } = useServices();
  const [{ search, pin }] = useView();
  const ref = useRef(/** @type {HTMLDivElement | null} */ (null));
  const size = useSize(ref);

  // Asking about every run lets filtering and grouping answer at once.
  const question = { runs: runs.flatMap((run) => run.folders), search, pin };
  const { data, error } = useQuery(
    (signal) => loadMetrics(api, question, signal),
    question,
    runs.reduce((latest, run) => Math.max(latest, run.stamp), 0),
  );

  const metrics = data?.metrics ?? [];
  const columns = useMemo(() => tableColumns(hparamNames(runs), metrics), [runs, data]);
  const charts = useMemo(() => {
    const all = collectCharts(KINDS, tagged, isNumeric);
    return metrics.flatMap(([{ tag }]) => all.filter((chart) => chart.tag === tag));
  }, [tagged, data]);

  const notes = [
    error && `Could not load the metrics. ${error.message}`,
    !data && !error && "Loading the metrics",
    grouped && "Mean ± standard deviation over each group's runs",
    data &&
      data.total > metrics.length &&
      `${metrics.length} of ${formatInteger(data.total)} metrics: search or pin to see others`,
  ];

  return (
    <div class="board" ref={ref}>
      <section class="section" aria-label="Comparison">
        <header>
          <h2>{formatCount(listed.length, grouped ? "group" : "run")}</h2>
          <span class="muted">{notes.filter(Boolean).join(" · ")}</span>
        </header>
        <Table selection={selection} columns={columns} />
      </section>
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
