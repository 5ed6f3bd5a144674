// The lines of some tags and runs, overlaid. It asks for their points again on each zoom.

import { useMemo, useRef } from "preact/hooks";
import { useQuery } from "../../hooks/query.js";
import { useServices, useView } from "../../hooks/services.js";
import { BAND_WORDS } from "../../model/average.js";
import { describeClip, withRange } from "../../model/clip.js";
import { formatBytes, formatValue } from "../../model/format.js";
import { clamp } from "../../model/numbers.js";
import { countsBytes } from "../../model/tags.js";
import { fitTraces, flatTags, toSupersededTraces, toTraces } from "../../model/traces.js";
import { aboveNotes, Blank, describeBehind, Notes, Note } from "../plot/Overlays.jsx";
import { Plot } from "../plot/Plot.jsx";
import { AXIS_TITLES, chooseAxis, describeLeftOut } from "./axis.js";
import { loadLines } from "./load.js";
import { loadOverTag } from "./over-tag.js";
import { Readout } from "./Readout.jsx";
import { scalarScene } from "./scene.js";
import { useOwnScale } from "./scale.js";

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
  const [view] = useView();
  const { clip, smooth, band } = view;
  const { log, setLog, yRange, setRange } = useOwnScale(chart);
  const { lines, note: axisNote, ...axis } = chooseAxis(chart, view);
  const bytes = lines.every(({ tag }) => countsBytes(tag));
  const format = bytes ? formatBytes : formatValue;

  const series = lines.reduce((sum, { folders }) => sum + folders.length, 0);
  const buckets = clamp(Math.floor(MAX_BUCKETS_IN_ALL / series), [
    MIN_BUCKETS,
    Math.ceil(size.width / BUCKET_MULTIPLE) * BUCKET_MULTIPLE,
  ]);
  const question = { ...axis, range: zoom, buckets, smooth };

  const kept = useRef({}).current;
  const query = useQuery(
    (signal) => (axis.xtag ? loadOverTag : loadLines)({ api, signal, kept }, lines, question),
    [question, lines.map(({ tag, folders }) => [tag, folders])],
    chart.runs.map((run) => run.stamp),
  );
  const { data: loaded, stale, error } = query;
  const behind = describeBehind(error);

  // The lines are new whenever any run changes, and new points come with a new answer anyway.
  const styles = JSON.stringify(
    lines.map(({ run, tag, dash, label }) => [run.name, run.slot, run.state, tag, dash, label]),
  );

  const drawing = useMemo(() => {
    if (!loaded) {
      return null;
    }

    const { xMode, misfits, grid } = loaded;
    const cut = { range: zoom, xLog: grid.log };
    const data = {
      traces: toTraces(loaded, lines, { ...cut, band }),
      superseded: toSupersededTraces(loaded.segments, lines, cut),
    };

    const fit = fitTraces(data, clip, log);
    const shownFit = withRange(fit, yRange, log);
    const clipped = describeClip(shownFit, format);
    const flat = log || !shownFit.values ? [] : flatTags(data.traces, shownFit.values);
    const hint = flat.length > 0 ? `Too small to see: ${flat.join(", ")}. Try Log y.` : "";
    const notes = [axisNote, describeLeftOut(loaded)].filter(Boolean);
    const xTitle = xMode === "tag" ? (misfits?.xtag ?? "") : AXIS_TITLES[xMode];
    const options = { zoom, xMode, xLog: grid.log, xTitle, log, yRange, smooth, bytes };
    const room = aboveNotes(size, [behind, clipped, ...notes, hint]);
    const scene = scalarScene({ ...data, fit }, room, {
      ...options,
      band: lines[0]?.run.members && BAND_WORDS[band].name,
    });
    return {
      readout: { ...data, xTitle },
      clipped,
      notes: [...notes, hint].filter(Boolean),
      belowZero: log && fit.below !== null && fit.below <= 0,
      scene: scene && { ...scene, notes: [behind, yRange ? "" : clipped, ...notes] },
    };
  }, [loaded, styles, zoom, size, log, yRange, clip, band, axisNote, behind]);

  // Old lines would pass for the answer to new settings.
  if (!drawing?.scene || (stale && error)) {
    return <Blank query={query} />;
  }

  const { readout, clipped, notes, belowZero, scene } = drawing;
  const { frame } = scene;
  const showAll = yRange ? () => setRange(undefined) : belowZero ? () => setLog(false) : undefined;

  return (
    <>
      <Plot
        {...props}
        scene={scene}
        stale={stale}
        at={frame.xMode === "step" ? props.at : null}
        yRange={yRange}
        onRange={setRange}
      >
        {(pointer) => <Readout {...readout} {...{ frame, pointer, band, smooth, format }} />}
      </Plot>
      <Notes bad={behind} clipped={clipped} log={belowZero && !yRange} onShowAll={showAll} />
      {notes.map((note) => (
        <Note key={note} text={note} />
      ))}
    </>
  );
}
