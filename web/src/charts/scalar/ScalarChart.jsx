// One tag's scalars, runs overlaid. It asks for about a bucket per pixel, and again on zoom.

import { useMemo } from "preact/hooks";
import { useQuery } from "../../hooks/query.js";
import { useServices, useView } from "../../hooks/services.js";
import { countsBytes } from "../../model/board.js";
import { describeClip } from "../../model/clip.js";
import { formatBytes, formatValue } from "../../model/format.js";
import { clamp } from "../../model/numbers.js";
import { onAxis } from "../../model/runs.js";
import { fitTraces, toSupersededTraces, toTraces } from "../../model/traces.js";
import { aboveNotes, Blank, Notes, ReducedNote } from "../plot/Overlays.jsx";
import { Plot } from "../plot/Plot.jsx";
import { Readout } from "./Readout.jsx";
import { scalarScene } from "./scene.js";

/** @import { ChartProps } from "../types.js" */

/** Bucket counts are multiples of this, so that resizing does not ask again at every pixel. */
const BUCKET_MULTIPLE = 64;

/** The groups of a sweep hold thousands of runs, which then get fewer buckets each. */
const MAX_BUCKETS_IN_ALL = 50_000;
const MIN_BUCKETS = 16;

/** @param {ChartProps} props */
export function ScalarChart(props) {
  const { chart, size, zoom } = props;
  const { api } = useServices();
  const [{ x: chosen, y, clip, smooth }] = useView();
  const { x, drawn, note } = onAxis(chart.runs, chosen);
  const bytes = countsBytes(chart.tag);
  const format = bytes ? formatBytes : formatValue;

  const folders = drawn.flatMap((run) => run.folders);
  const resumed = drawn.filter((run) => run.restarts.length > 0).flatMap((run) => run.folders);
  const buckets = clamp(Math.floor(MAX_BUCKETS_IN_ALL / folders.length), [
    MIN_BUCKETS,
    Math.ceil(size.width / BUCKET_MULTIPLE) * BUCKET_MULTIPLE,
  ]);
  const question = { tag: chart.tag, x, range: zoom, buckets };

  const query = useQuery(
    async (signal) => {
      const [series, segments] = await Promise.all([
        api.scalars({ ...question, runs: folders, smooth }, signal),
        api.scalars({ ...question, runs: resumed, superseded: true }, signal),
      ]);
      return { series, segments, xMode: x };
    },
    [question, folders, smooth],
    chart.runs.map((run) => run.stamp),
  );

  // `chart.runs` is new whenever any run changes, and new points come with a new answer anyway.
  const runStyles = JSON.stringify(chart.runs.map(({ name, slot, state }) => [name, slot, state]));

  const drawing = useMemo(() => {
    const { series = [], segments = [], xMode = x } = query.data ?? {};
    const log = y === "log";
    const data = {
      traces: toTraces(series, chart.runs, xMode, zoom),
      superseded: toSupersededTraces(segments, chart.runs, xMode, zoom),
    };

    const fit = fitTraces(data, clip, log);
    const clipped = describeClip(fit, format);
    const options = { zoom, xMode, log, smoothed: smooth > 0, bytes };
    return {
      data,
      notes: { clipped, log: log && fit.below !== null && fit.below <= 0 },
      scene: scalarScene({ ...data, fit }, aboveNotes(size, [clipped, note]), options),
    };
  }, [query.data, runStyles, zoom, size, y, clip, note]);

  const { data, notes, scene } = drawing;
  if (!scene) {
    return <Blank query={query} zoomed={zoom !== undefined} />;
  }
  return (
    <>
      <Plot {...props} scene={scene} at={scene.frame.xMode === "step" ? props.at : null}>
        {(pointer) => <Readout {...data} frame={scene.frame} pointer={pointer} format={format} />}
      </Plot>
      <Notes {...notes} />
      {note && <ReducedNote text={note} />}
    </>
  );
}
