// A trial's findings and notes, their evidence, and advice. Each line has a picture, and opens its chart.

import { loadPicture } from "../../charts/sketch/load.js";
import { BarSketch, LineSketch } from "../../charts/sketch/Sketch.jsx";
import { useChartOpener } from "../../hooks/opener.js";
import { useQuery } from "../../hooks/query.js";
import { useServices } from "../../hooks/services.js";
import { formatInteger } from "../../model/format.js";
import { nameWithin } from "../../model/trials.js";
import { bareMessage, isCrash } from "../../model/verdict.js";
import { useStepOpener } from "./opener.js";

/** @import { ComponentChildren } from "preact" */
/** @import { Evidence } from "../../api/types.js" */
/** @import { FoldedRun } from "../../model/runs.js" */
/** @import { Placed, Trial } from "../../model/trials.js" */

/** These happen in a moment, so their charts open zoomed in. The others show only in a whole run. */
const SUDDEN = ["nonfinite", "exploding", "spike", "zero_loss", "resumed"];

const NAMED_OTHERS = 2;

/** @param {string[]} tags */
function describeOthers(tags) {
  const rest = tags.length - NAMED_OTHERS;
  const more = rest > 0 ? ` and ${formatInteger(rest)} more` : "";
  return `same step: ${tags.slice(0, NAMED_OTHERS).join(", ")}${more}`;
}

/**
 * @typedef {object} LineProps
 * @property {FoldedRun} run
 * @property {string} tag
 * @property {number | null} step
 * @property {string} [about] The kind of finding that the picture is to show.
 * @property {boolean} sudden
 * @property {ComponentChildren} children
 */

/** @param {LineProps} props */
function PictureLine({ run, tag, step, about, sudden, children }) {
  const { api } = useServices();
  const openChart = useChartOpener();
  const openAt = useStepOpener();
  const subject = { runs: run.folders, tag, about };
  const { data } = useQuery((signal) => loadPicture(api, subject, signal), subject, run.stamp);

  function open() {
    if (data && sudden && step !== null) {
      openAt({ run, kind: data.kind, tag, at: step });
    } else if (data) {
      openChart({ run, kind: data.kind, tag, at: step });
    }
  }

  const caption = about && data?.caption;
  return (
    <button class="story-line" disabled={!data} title={`Open the chart of ${tag}`} onClick={open}>
      <span class="story-picture" aria-hidden="true">
        {data?.bars ? (
          <BarSketch bars={data.bars} tag={tag} />
        ) : (
          <LineSketch sketch={data?.sketch} step={step} />
        )}
        {caption && <small data-caption={caption} />}
      </span>
      <span class="finding">{children}</span>
    </button>
  );
}

/** @param {Omit<LineProps, "tag"> & {tag?: string | null}} props With no tag there is no chart. */
function Line({ tag, ...props }) {
  return tag ? (
    <PictureLine key={tag} tag={tag} {...props} />
  ) : (
    <p class="story-line">
      <span class="finding">{props.children}</span>
    </p>
  );
}

/** @param {{trial: Trial, about: Placed, evidence: Evidence}} props */
function EvidenceLine({ trial, about, evidence: { run: name, tag, step, message } }) {
  const run = trial.runs.find(({ folders }) => folders.includes(name)) ?? about.run;
  // The machine's series count samples, so the training's step marks nothing in them.
  const marked = tag?.startsWith("system/") ? null : step;
  return (
    <Line {...{ run, tag }} step={marked} sudden={SUDDEN.includes(about.kind)}>
      {step !== null && <span class="finding-step">step {formatInteger(step)}</span>}{" "}
      <span>{message}</span>
    </Line>
  );
}

/**
 * @param {{trial: Trial, finding: Placed, others: string[], brief: boolean}} props If brief, it
 *   leaves out the evidence.
 */
function FindingLines({ trial, finding, others, brief }) {
  const { run, kind, severity, tag, step = null, evidence = [] } = finding;
  const first = kind === "nonfinite" && severity === "error";
  const where = nameWithin(trial, run);

  return (
    <div class={`story-finding ${isCrash(finding) ? "crashed" : (severity ?? "noted")}`}>
      <Line {...{ run, tag, step }} about={kind} sudden={SUDDEN.includes(kind)}>
        <span class="state-badge">{kind}</span>{" "}
        {step !== null && (
          <span class="finding-step">
            {first ? "First at" : "At"} step {formatInteger(step)}
          </span>
        )}{" "}
        {tag && <strong>{tag}</strong>} {where && <span class="muted">in {where}</span>}{" "}
        <span>{bareMessage(finding)}</span>{" "}
        {others.length > 0 && <span class="muted story-others">{describeOthers(others)}</span>}
      </Line>
      {!brief && evidence.length > 0 && (
        <div class="story-evidence" role="group" aria-label="Evidence">
          {evidence.map((one, i) => (
            <EvidenceLine key={i} trial={trial} about={finding} evidence={one} />
          ))}
        </div>
      )}
    </div>
  );
}

/**
 * @param {{trial: Trial, told: Placed[], others: string[], brief: boolean}} props If brief, it has
 *   only its first line. `others` are the tags that went bad with its first finding.
 */
export function Story({ trial, told, others, brief }) {
  const main = told.find((finding) => finding.severity && !isCrash(finding));
  const advised = told.filter((finding) => finding.advice && !brief);
  const advice = advised.filter((finding, i) => i === 0 || isCrash(finding));

  return (
    <div class="story">
      {(brief ? told.slice(0, 1) : told).map((finding, i) => (
        <FindingLines
          key={i}
          {...{ trial, finding, brief }}
          others={finding === main ? others : []}
        />
      ))}
      {advice.map((finding) => (
        <p key={finding.kind} class="story-line story-advice">
          <span class="finding">{finding.advice}</span>
        </p>
      ))}
    </div>
  );
}
