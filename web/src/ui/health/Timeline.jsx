// A strip for each tag that went bad, in the order in which they did. A click opens its chart there.

import { DEFAULT_KIND, isNumeric } from "../../charts/kinds.js";
import { SHAPES } from "../../charts/plot/shapes.js";
import { firstStepOf } from "../../charts/sketch/locate.js";
import { useQuery } from "../../hooks/query.js";
import { useServices } from "../../hooks/services.js";
import { xAxis } from "../../model/axis.js";
import { formatInteger } from "../../model/format.js";
import { nearestOnset, scalarMarks, spanMarks, timelineRange } from "../../model/timeline.js";
import { nameWithin } from "../../model/trials.js";
import { bareMessage } from "../../model/verdict.js";
import { PathName } from "../../widgets/RunLabels.jsx";
import { useStepOpener } from "./opener.js";

/** @import { ComponentChildren } from "preact" */
/** @import { Api } from "../../api/client.js" */
/** @import { Kind, Range } from "../../api/types.js" */
/** @import { Mark, MarkKind } from "../../model/timeline.js" */
/** @import { FoldedRun } from "../../model/runs.js" */
/** @import { Placed, Trial } from "../../model/trials.js" */

/** @typedef {{kind: Kind, marks: Mark[], spans: Range[]}} Strip Its spans are exact. */

const BUCKETS = 200;

/** The axis is laid out at this width, and then stretched to the strips' own. */
const NOMINAL_PX = 340;

/** @type {Record<MarkKind, {shape: string, label: string}>} */
const MARKS = {
  nan: { shape: SHAPES.nan, label: "NaN" },
  pos_inf: { shape: SHAPES.pos_inf, label: "+Inf" },
  neg_inf: { shape: SHAPES.neg_inf, label: "-Inf" },
  unknown: { shape: SHAPES.unknown, label: "bad values" },
  blowup: { shape: SHAPES.above, label: "blowup" },
  exploding: { shape: SHAPES.above, label: "exploding" },
};

/**
 * @param {Api} api
 * @param {{run: FoldedRun, tag: string, range: Range}} strip
 * @param {AbortSignal} signal
 * @returns {Promise<Strip>}
 */
async function loadStrip(api, { run, tag, range }, signal) {
  const query = { runs: run.folders, tag, range };
  const [bad] = await api.nonfinite(query, signal);
  const spans = (bad?.spans ?? []).map(
    (span) => /** @type {Range} */ ([span.first_step, span.last_step]),
  );
  if (bad && !isNumeric(bad)) {
    return { kind: bad.kind, spans, marks: spanMarks(bad.spans, range) };
  }

  const scalars = bad ? await api.scalars({ ...query, buckets: BUCKETS }, signal) : [];
  const findings = run.findings.filter((finding) => finding.tag === tag);
  return { kind: bad?.kind ?? DEFAULT_KIND, spans, marks: scalarMarks(scalars, findings) };
}

/** @param {{kind: MarkKind}} props */
function Glyph({ kind }) {
  return (
    <svg class={`glyph ${kind}`} viewBox="-5 -5 10 10" aria-hidden="true">
      <path d={MARKS[kind].shape} />
    </svg>
  );
}

/**
 * @param {{finding: Placed, label: string, range: Range, strip?: Strip, mixed: boolean}} props
 *   If the timeline is of mixed kinds of findings, each row names its own.
 */
function Row({ finding, label, range: [from, to], strip, mixed }) {
  const { run } = finding;
  const tag = finding.tag ?? "";
  const { api } = useServices();
  const openAt = useStepOpener();
  const step = finding.step ?? from;
  const percent = (/** @type {number} */ x) => (100 * (x - from)) / (to - from);

  /** @param {Mark} mark A scalar's has only the steps of its buckets. */
  function onsetOf({ kind, x, last }) {
    return kind === "nan" || kind === "pos_inf" || kind === "neg_inf"
      ? firstStepOf(api, { runs: run.folders, tag, range: [x, last] }, kind)
      : x;
  }

  /** @param {MouseEvent} event */
  function markedStep({ target, clientX }) {
    const clicked = /** @type {Element} */ (target);
    const box = clicked.closest(".strip")?.getBoundingClientRect();
    if (!box || !strip) {
      return step;
    }

    const glyphOf = clicked.closest(".glyph")?.parentElement;
    if (glyphOf) {
      return onsetOf(strip.marks[Number(glyphOf.dataset.mark)]);
    }
    const x = from + ((clientX - box.left) / box.width) * (to - from);
    return nearestOnset([...strip.spans, [step, step]], x);
  }

  /** @param {MouseEvent} event */
  function open(event) {
    openAt({ run, kind: strip?.kind ?? DEFAULT_KIND, tag, at: step }, markedStep(event));
  }

  /** @param {Mark} mark */
  const place = ({ x, last }) => ({
    left: `${percent(x)}%`,
    width: `${percent(Math.min(last, to)) - percent(x)}%`,
  });

  return (
    <li>
      <button class={`timeline-row ${finding.severity}`} disabled={!strip} onClick={open}>
        <span class="timeline-step">{formatInteger(step)}</span>
        <PathName path={label} />
        <span class="strip">
          {run.restarts.map((restart, i) => (
            <span key={i} class="strip-restart" style={{ left: `${percent(restart.step)}%` }} />
          ))}
          {strip?.marks.map((mark, i) => (
            <span
              key={mark.kind + mark.x}
              class={`strip-mark ${mark.kind}`}
              style={place(mark)}
              data-mark={i}
            >
              <Glyph kind={mark.kind} />
            </span>
          ))}
        </span>
        <span class="timeline-message clip" title={finding.message}>
          {mixed && <span class="timeline-kind">{finding.kind}</span>}{" "}
          {mixed ? bareMessage(finding) : finding.message}
        </span>
      </button>
    </li>
  );
}

/**
 * @param {{trial: Trial, findings: Placed[], children: ComponentChildren}} props Each finding has a
 *   tag and a step. `children` go below the tags.
 */
export function Timeline({ trial, findings, children }) {
  const { api } = useServices();
  const range = timelineRange(trial);
  const keys = findings.map(({ run, tag }) => JSON.stringify([run.folders, tag]));

  const { data: strips, error } = useQuery(
    async (signal) => {
      const found = await Promise.all(
        findings.map(({ run, tag }) => loadStrip(api, { run, tag: tag ?? "", range }, signal)),
      );
      return new Map(keys.map((key, i) => [key, found[i]]));
    },
    keys,
    trial.stamp,
  );

  const oneRun = findings.every(({ run }) => run === findings[0].run);
  const labelOf = (/** @type {Placed} */ { run, tag }) =>
    [!oneRun && nameWithin(trial, run), tag].filter(Boolean).join(": ");

  const mixed = findings.some(({ kind }) => kind !== findings[0].kind);
  const kinds = new Set([...(strips?.values() ?? [])].flatMap((s) => s.marks.map((m) => m.kind)));

  return (
    <div class="timeline">
      <ol aria-label={`Timeline of ${trial.name}`}>
        {findings.map((finding, i) => (
          <Row
            key={i}
            {...{ finding, range, mixed }}
            label={labelOf(finding)}
            strip={strips?.get(keys[i])}
          />
        ))}
      </ol>
      {error && <p class="muted">{error.message}</p>}
      <div class="timeline-row timeline-foot">
        <span class="timeline-step" aria-hidden="true">
          step
        </span>
        <span>{children}</span>
        <span class="timeline-axis" aria-hidden="true">
          {xAxis(range, [0, NOMINAL_PX]).ticks.map(({ at, label }) => (
            <span key={label} style={{ left: `${(100 * at) / NOMINAL_PX}%` }}>
              {label}
            </span>
          ))}
        </span>
        <span class="timeline-message timeline-key" aria-hidden="true">
          {[...kinds].map((kind) => (
            <span key={kind}>
              <Glyph kind={kind} /> {MARKS[kind].label}
            </span>
          ))}
          {trial.restarts.length > 0 && (
            <span>
              <span class="strip-restart" /> restart
            </span>
          )}
        </span>
      </div>
    </div>
  );
}
