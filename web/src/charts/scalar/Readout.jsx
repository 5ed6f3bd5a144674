// What a scalar chart says at the pointer: a dot on each line, and the values in order.

import { useQuery } from "../../hooks/query.js";
import { useServices } from "../../hooks/services.js";
import { BAND_WORDS } from "../../model/average.js";
import { formatDateTime, formatElapsed, formatReading } from "../../model/format.js";
import { formatInteger, formatSteps, formatValue } from "../../model/format.js";
import { describeBucket, readTraces } from "../../model/readings.js";
import { PathName, RunName, slotColour, Swatch } from "../../widgets/RunLabels.jsx";
import { Crosshair, Tooltip } from "../plot/Overlays.jsx";

/** @import { Range } from "../../api/types.js" */
/** @import { Band } from "../../model/average.js" */
/** @import { ValueFormat } from "../../model/format.js" */
/** @import { Frame } from "../../model/frame.js" */
/** @import { Bucket, Curve, Trace } from "../../model/traces.js" */
/** @import { Pointer } from "../plot/Plot.jsx" */

/** More would not fit on the screen. */
const MAX_ROWS = { wide: 24, narrow: 5 };
const NARROW = "(max-width: 520px)";
const MAX_REPEATS = 10;

/** A point further than this from the crosshair is set back, as it was not logged there. */
const ASIDE_PX = 8;

/** @param {number} value */
function formatPlace(value) {
  return Math.abs(value) >= 1e4 ? formatInteger(value) : formatValue(value);
}

/**
 * @param {{focus: Bucket, here: Bucket[], span: Range}} reading
 * @param {Frame["xMode"]} xMode
 * @param {string} xTitle
 */
function describePlace({ focus, here, span }, xMode, xTitle) {
  if (xMode === "step") {
    return formatSteps(...span);
  }
  if (xMode === "tag") {
    const about = here.some((bucket) => bucket.estimated) ? "≈ " : "";
    return `${xTitle} ${about}${[...new Set(span.map(formatPlace))].join(" to ")}`;
  }
  return xMode === "time"
    ? formatDateTime(focus.x)
    : formatElapsed(focus.x, focus.span[1] - focus.span[0]);
}

/**
 * The points that were logged at one step, which no zoom can set apart.
 *
 * @param {{curve: Curve, bucket: Bucket, exact: ValueFormat}} props
 */
function Repeats({ curve: { folder, tag, restarted }, bucket: { steps, count }, exact }) {
  const { api } = useServices();
  const question = { runs: [folder], tag, range: steps, last: MAX_REPEATS, superseded: restarted };
  const { data = [], stale } = useQuery(
    (signal) => api.lastValues(question, signal),
    question,
    count,
  );
  const values = stale ? [] : data.map((value) => exact(Number(value)));

  return (
    <span class="tooltip-repeats muted">
      {formatInteger(count)} points{values.length > 0 && (count > values.length ? ": …, " : ": ")}
      {values.join(", ")}
    </span>
  );
}

/**
 * @param {{traces: Trace[], superseded: Trace[], frame: Frame, pointer: Pointer, xTitle: string,
 *   band: Band, smooth: number, format: ValueFormat}} props
 */
export function Readout({ traces, superseded, frame, pointer, xTitle, band, smooth, format }) {
  const reading = readTraces([...traces, ...superseded], pointer.x);
  const { focus, here, span } = reading;
  const [top, bottom] = frame.between;
  const exact = format === formatValue ? formatReading : format;
  const inView = (/** @type {Bucket} */ bucket) =>
    bucket.span[1] >= frame.span[0] && bucket.span[0] <= frame.span[1];

  const yOf = (/** @type {Bucket} */ { finite }) => (finite ? frame.y.place(finite.line) : NaN);
  const distance = (/** @type {Bucket} */ bucket) => Math.abs(yOf(bucket) - pointer.top) || 0;
  const nearest = [...reading.rows]
    .sort((a, b) => distance(a.bucket) - distance(b.bucket))
    .slice(0, matchMedia(NARROW).matches ? MAX_ROWS.narrow : MAX_ROWS.wide);
  const rows = reading.rows.filter((row) => nearest.includes(row));
  const hidden = reading.rows.length - rows.length;

  const merged = here.some(({ count }) => count > 1);
  const figures = focus.across
    ? [smooth && "smoothed", BAND_WORDS[band].reading].filter(Boolean).join(" ")
    : merged && (smooth ? "smoothed, raw range" : "mean, range");
  const title = [describePlace(reading, frame.xMode, xTitle), figures].filter(Boolean).join(" · ");

  /** @param {Bucket} bucket */
  function describeSteps(bucket) {
    const [first, last] = bucket.steps;
    if (frame.xMode === "step") {
      const elsewhere = !here.includes(bucket) || (first === last && span[0] < span[1]);
      return elsewhere ? `at ${[...new Set(bucket.steps)].map(formatInteger).join(" to ")}` : "";
    }
    if (frame.xMode === "tag") {
      const step = first === last ? formatSteps(first, last) : "";
      return here.includes(bucket) ? step : `at ${formatPlace(bucket.x)}`;
    }
    return formatSteps(last, last);
  }

  /** @param {(typeof rows)[number]} row */
  function toRow({ trace, bucket }) {
    const { value, detail, bad } = describeBucket(bucket, format, exact);
    const replaced = superseded.includes(trace);
    const aside =
      !here.includes(bucket) &&
      Math.abs(frame.x.place(bucket.x) - frame.x.place(focus.x)) > ASIDE_PX;
    const repeats = bucket.count > 1 && bucket.steps[0] === bucket.steps[1];
    const curve = repeats && trace.curves?.find(({ buckets }) => buckets.includes(bucket));

    return (
      <div class={`tooltip-row ${replaced ? "superseded" : aside ? "aside" : ""}`}>
        <Swatch slot={trace.run.slot} dash={trace.dash} />
        <span class="tooltip-line">
          <RunName name={trace.run.name} /> {trace.label && <PathName path={trace.label} />}
        </span>
        <strong>
          {value} <span class="bad">{bad}</span>
        </strong>
        <span class="muted">
          {[detail, describeSteps(bucket), replaced && "superseded"].filter(Boolean).join(" · ")}
        </span>
        {curve && frame.xMode === "step" && <Repeats curve={curve} bucket={bucket} exact={exact} />}
      </div>
    );
  }

  return (
    <>
      {inView(focus) && <Crosshair frame={frame} at={focus.x} />}
      {rows.map(({ trace, bucket }, i) => {
        const [left, y] = [frame.x.place(bucket.x), yOf(bucket)];
        const style = { left, top: y, background: slotColour(trace.run.slot) };
        return (
          inView(bucket) &&
          y >= top &&
          y <= bottom && <div key={i} class="plot-dot" style={style} />
        );
      })}
      <Tooltip pointer={pointer} title={title}>
        <div class="tooltip-rows readout">{rows.map(toRow)}</div>
        {hidden > 0 && <div class="muted">and {hidden} further from the pointer</div>}
      </Tooltip>
    </>
  );
}
