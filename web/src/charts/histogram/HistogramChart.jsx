// One run's histograms of one tag over steps, as a heat map or as quantile bands.

import { useMemo } from "preact/hooks";
import { useQuery } from "../../hooks/query.js";
import { useServices, useView } from "../../hooks/services.js";
import { describeClip, withRange } from "../../model/clip.js";
import { describeBadSteps, fitColumns, toColumns, wastesBins } from "../../model/heatmap.js";
import { withEntry } from "../../model/lists.js";
import { extentOf } from "../../model/numbers.js";
import { isTroubled } from "../../model/verdict.js";
import { aboveNotes, Blank, describeBehind, Notes } from "../plot/Overlays.jsx";
import { Plot } from "../plot/Plot.jsx";
import { Readout } from "./Readout.jsx";
import { histogramScene } from "./scene.js";

/** @import { Api } from "../../api/client.js" */
/** @import { Range } from "../../api/types.js" */
/** @import { ChartProps } from "../types.js" */

/** The server reads each histogram from disk, so they are asked for more sparingly than scalars. */
const COLUMN_PX = 3;
const BIN_PX = 4;

/** Counts are multiples of this, so that resizing does not ask again at every pixel. */
const MULTIPLE = 16;

/** However few steps are asked for, the first, the last and the first bad one come. */
const OUTLINE = { steps: 2, bins: 1 };

/**
 * A column reaches halfway to the next, so a zoom with fewer than two steps is widened to the
 * nearest on each side.
 *
 * @param {Api} api
 * @param {Parameters<Api["histograms"]>[0]} query
 * @param {AbortSignal} signal
 */
async function loadCovering(api, query, signal) {
  const found = await api.histograms(query, signal);
  if (!query.range || found.length > 1) {
    return { found, asked: query };
  }

  /** @param {Range} range */
  const stepsIn = async (range) =>
    extentOf((await api.histograms({ ...query, ...OUTLINE, range }, signal)).map((h) => h.step));
  const [from, to] = query.range;
  const [before, after] = await Promise.all([
    stepsIn([Number.MIN_SAFE_INTEGER, Math.ceil(from) - 1]),
    stepsIn([Math.floor(to) + 1, Number.MAX_SAFE_INTEGER]),
  ]);

  /** @type {typeof query} */
  const asked = { ...query, range: [before?.[1] ?? from, after?.[0] ?? to] };
  return { found: await api.histograms(asked, signal), asked };
}

/** @param {ChartProps} props */
export function HistogramChart(props) {
  const { chart, size, zoom } = props;
  const { api } = useServices();
  const [{ clip, histograms, range }, updateView] = useView();
  const [run] = chart.runs;
  const troubled = isTroubled(run);
  const bands = histograms === "bands";

  const yRange = range.get(chart.id);
  const setRange = (/** @type {Range | undefined} */ chosen) =>
    updateView({ range: withEntry(range, chart.id, chosen) });

  const series = { runs: run.folders, tag: chart.tag, kind: chart.kind };
  const question = {
    ...series,
    range: zoom,
    steps: Math.ceil(size.width / COLUMN_PX / MULTIPLE) * MULTIPLE,
    bins: Math.ceil(size.height / BIN_PX / MULTIPLE) * MULTIPLE * (bands ? 2 : 1),
  };

  /** @param {AbortSignal} signal */
  async function load(signal) {
    const [{ found, asked }, outline, bad] = await Promise.all([
      loadCovering(api, question, signal),
      zoom && api.histograms({ ...series, ...OUTLINE }, signal),
      api.nonfinite(series, signal),
    ]);

    const columns = toColumns(found);
    const fit = withRange(fitColumns(columns, clip, troubled), yRange);
    const values = fit.values && wastesBins(columns, fit.values) ? fit.values : undefined;
    return {
      found: values ? await api.histograms({ ...asked, values }, signal) : found,
      whole: outline ? toColumns(outline) : columns,
      spans: bad.find(({ kind }) => kind === chart.kind)?.spans ?? [],
      fit,
      exact: yRange !== undefined,
    };
  }
  const query = useQuery(load, [question, clip, yRange], [run.stamp, troubled]);
  const { data, stale, error } = query;
  const behind = describeBehind(error);

  const drawing = useMemo(() => {
    if (!data) {
      return null;
    }

    const { found, whole, spans, fit, exact } = data;
    const [from, to] = zoom ?? [-Infinity, Infinity];
    const columns = toColumns(found).filter(({ reach }) => reach[1] > from && reach[0] < to);
    const limits = extentOf(whole.map(({ x }) => x)) ?? undefined;
    const notes = { bad: describeBadSteps(whole, spans), clipped: describeClip(fit) };
    const room = aboveNotes(size, [behind, ...Object.values(notes)]);
    const saved = [behind, notes.bad, exact ? "" : notes.clipped];
    const options = { zoom, bands, exact };
    const scene = histogramScene({ columns, spans, run, fit, limits }, room, options);
    return scene && { columns, notes, scene: { ...scene, notes: saved } };
  }, [data, run.slot, size, zoom, bands, behind]);

  // Old columns would pass for the answer to new settings.
  if (!drawing || (stale && error)) {
    return <Blank query={query} />;
  }

  const { columns, notes, scene } = drawing;
  return (
    <>
      <Plot {...props} scene={scene} stale={stale} yRange={yRange} onRange={setRange}>
        {(pointer) => (
          <Readout chart={chart} columns={columns} frame={scene.frame} pointer={pointer} />
        )}
      </Plot>
      <Notes bad={behind} clipped="" />
      <Notes {...notes} onShowAll={yRange && (() => setRange(undefined))} />
    </>
  );
}
