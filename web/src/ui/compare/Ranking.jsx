// Chooses the metric that runs are ranked by, and where along each run it is read.

import { useState } from "preact/hooks";
import { useView } from "../../hooks/services.js";
import { parseAmount } from "../../model/format.js";
import { findMetric, statisticAt } from "../../model/ranking.js";
import { axisTag } from "../../model/xtag.js";
import { Segments, Select } from "../../widgets/Controls.jsx";

/** @import { Metric } from "../../model/ranking.js" */

/** A menu of every tag could have 200,000 lines. The search brings others to its top. */
const MAX_CHOICES = 200;

/** @param {{metrics: Metric[], shown: Metric[], x?: number}} props */
export function Ranking({ metrics, shown, x }) {
  const [view, updateView] = useView();
  const { rank, rank_at, search } = view;
  const ranked = findMetric(metrics, rank) ?? metrics[0];
  const choices = [...(search ? shown : []), ...metrics.slice(0, MAX_CHOICES), ranked];
  const statistic = statisticAt(ranked, rank_at);
  const axis = axisTag(view) || "step";

  const [unreadable, setUnreadable] = useState(false);

  /** @param {string} typed */
  function readAt(typed) {
    const valid = typed === "" || Number.isFinite(parseAmount(typed));
    setUnreadable(!valid);
    if (valid) {
      updateView({ rank_at: typed || "same" });
    }
  }

  return (
    <>
      <Select
        label="Rank by"
        value={ranked.id}
        options={Object.fromEntries(choices.map(({ id, label }) => [id, label]))}
        onChange={(id) => updateView({ rank: id, sort: "" })}
      />
      <Segments
        label="Where it is read"
        value={statistic === "at" ? "same" : statistic === "last" ? "last" : ""}
        options={{ ...(ranked.better && { "": "Best" }), last: "Last", same: `Same ${axis}` }}
        onChange={(place) => updateView({ rank_at: place, sort: "" })}
      />
      {statistic === "at" && (
        <input
          type="text"
          key={axis}
          autocapitalize="off"
          aria-invalid={unreadable}
          aria-label={`At ${axis}`}
          title="A number, such as 5000 or 300M. If empty, the furthest that every run has reached"
          placeholder={x?.toString()}
          defaultValue={rank_at === "same" ? "" : rank_at}
          onChange={(event) => readAt(event.currentTarget.value.trim())}
        />
      )}
    </>
  );
}
