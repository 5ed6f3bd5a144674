// One run's histograms of one tag over steps, as a heat map or as quantile bands.

import { useMemo } from "preact/hooks";
import { useQuery } from "../../hooks/query.js";
import { useServices, useView } from "../../hooks/services.js";
import { describeClip } from "../../model/clip.js";
import { describeBadSteps, fitColumns, toColumns, wastesBins } from "../../model/heatmap.js";
import { isTroubled } from "../../model/verdict.js";
import { aboveNotes, Blank, Notes } from "../plot/Overlays.jsx";
import { Plot } from "../plot/Plot.jsx";
import { Readout } from "./Readout.jsx";
import { histogramScene } from "./scene.js";

/** @import { ChartProps } from "../types.js" */

/** The server reads each histogram from disk, so they are asked for more sparingly than scalars. */
const COLUMN_PX = 3;
const BIN_PX = 4;

/** Counts are multiples of this, so that resizing does not ask again at every pixel. */
const MULTIPLE = 16;

/** @param {ChartProps} props */
export function HistogramChart(props) {
  const { chart, size, zoom } = props;
  const { api } = useServices();
  const [{ clip, histograms }] = useView();
  const [run] = chart.runs;
  const troubled = isTroubled(run);
  const bands = histograms === "bands";

  const points = { runs: run.folders, tag: chart.tag, range: zoom };
  const question = {
    ...points,
    kind: chart.kind,
    steps: Math.ceil(size.width / COLUMN_PX / MULTIPLE) * MULTIPLE,
    bins: Math.ceil(size.height / BIN_PX / MULTIPLE) * MULTIPLE * (bands ? 2 : 1),
  };

  /** @param {AbortSignal} signal */
  async function load(signal) {
    const [found, bad] = await Promise.all([
      api.histograms(question, signal),
      api.nonfinite(points, signal),
    ]);

    const columns = toColumns(found);
    const fit = fitColumns(columns, clip, troubled);
    const values = fit.values && wastesBins(columns, fit.values) ? fit.values : undefined;
    return {
      found: values ? await api.histograms({ ...question, values }, signal) : found,
      spans: bad.find(({ kind }) => kind === chart.kind)?.spans ?? [],
      fit,
    };
  }
  const query = useQuery(load, [question, clip], [run.stamp, troubled]);

  const drawing = useMemo(() => {
    if (!query.data) {
      return null;
    }

    const { found, spans, fit } = query.data;
    const columns = toColumns(found, zoom);
    const notes = { bad: describeBadSteps(columns, spans), clipped: describeClip(fit) };
    const room = aboveNotes(size, Object.values(notes));
    const scene = histogramScene({ columns, spans, run, fit }, room, { zoom, bands, exact: false });
    return scene && { columns, notes, scene };
  }, [query.data, run.slot, size, zoom, bands]);

  if (!drawing) {
    return <Blank query={query} zoomed={zoom !== undefined} />;
  }

  const { columns, notes, scene } = drawing;
  return (
    <>
      <Plot {...props} scene={scene}>
        {(pointer) => (
          <Readout chart={chart} columns={columns} frame={scene.frame} pointer={pointer} />
        )}
      </Plot>
      <Notes {...notes} />
    </>
  );
}
