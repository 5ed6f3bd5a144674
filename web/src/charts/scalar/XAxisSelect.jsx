// Chooses the x axis of all scalar charts: steps, a time, or a tag that rises.

import { useMemo, useState } from "preact/hooks";
import { useQuery } from "../../hooks/query.js";
import { useServices, useView } from "../../hooks/services.js";
import { parseAmount } from "../../model/format.js";
import { isOfMachine } from "../../model/tags.js";
import { toBuckets } from "../../model/traces.js";
import { axisTag, toMapping } from "../../model/xtag.js";
import { Select } from "../../widgets/Controls.jsx";
import { AXIS_TITLES } from "./axis.js";

/** @import { Tag, XAxis } from "../../api/types.js" */
/** @import { ShownRun } from "../../model/board.js" */

/** @typedef {ShownRun & {tags?: Tag[]}} RunWithTags */

/** To find what rises, every tag of a few runs is looked at, unless there are more series. */
const SAMPLE = { runs: 4, series: 2000, buckets: 32 };

/** Noise rises by chance over fewer points. */
const MIN_POINTS = 5;

/** Keeps a tag that is called "time" apart from the wall time. */
const TAG_PREFIX = "tag:";

/**
 * Counters first. They are known by their names, and the others are looked for only when `wanted`.
 *
 * @param {RunWithTags[]} runs
 * @param {boolean} wanted
 */
function useRisingTags(runs, wanted) {
  const { api } = useServices();
  const counters = useMemo(
    () => runs.flatMap(({ tags = [] }) => tags.filter(({ role }) => role === "counter")),
    [runs],
  ).map(({ tag }) => tag);

  const sampled = runs.slice(0, SAMPLE.runs);
  const series = sampled.reduce((sum, { tags = [] }) => sum + tags.length, 0);
  const folders = sampled.flatMap((run) => (run.members?.[0] ?? run).folders);
  const question = {
    runs: wanted && series <= SAMPLE.series ? folders : [],
    buckets: SAMPLE.buckets,
  };

  const { data: found = [] } = useQuery(
    async (signal) =>
      (await api.scalars(question, signal)).map((one) => ({
        tag: one.tag,
        rises: toMapping(toBuckets(one, "step")) !== null,
        long: one.buckets.count.length >= MIN_POINTS,
      })),
    question,
    null,
  );

  const rising = found.filter(({ rises, long }) => rises && long).map(({ tag }) => tag);
  const falling = found.filter(({ rises, long }) => !rises && long).map(({ tag }) => tag);
  return [
    ...counters.filter((tag) => rising.includes(tag) || !falling.includes(tag)),
    ...rising.filter((tag) => !falling.includes(tag)),
  ].filter((tag) => !isOfMachine(tag));
}

/** @param {{runs: RunWithTags[]}} props */
export function XAxisSelect({ runs }) {
  const [view, updateView] = useView();
  const [wanted, setWanted] = useState(false);
  const chosen = axisTag(view);
  const tags = [...useRisingTags(runs, wanted), chosen].filter(Boolean);

  /**
   * A zoom means nothing on another axis. Nor does the x at which runs are ranked. Histograms stay
   * on steps, and keep their zoom.
   *
   * @param {string} option
   */
  function choose(option) {
    const xtag = option.startsWith(TAG_PREFIX) ? option.slice(TAG_PREFIX.length) : "";
    const zoom = new Map([...view.zoom].filter(([id]) => !id.startsWith("scalar:")));
    const rank_at =
      xtag !== chosen && Number.isFinite(parseAmount(view.rank_at)) ? "same" : view.rank_at;
    updateView({ x: xtag ? "step" : /** @type {XAxis} */ (option), xtag, zoom, rank_at });
  }

  return (
    <Select
      label="X axis"
      value={chosen ? TAG_PREFIX + chosen : view.x}
      options={{
        ...AXIS_TITLES,
        ...Object.fromEntries(tags.map((tag) => [TAG_PREFIX + tag, tag])),
      }}
      onChange={choose}
      onApproach={() => setWanted(true)}
    />
  );
}
