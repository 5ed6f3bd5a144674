// A sweep's ranked metric against each hyperparameter that differs. A point leads to its run.

import { useMemo, useRef, useState } from "preact/hooks";
import { Canvas } from "../../charts/plot/Canvas.jsx";
import { useNearScreen, useSize } from "../../hooks/element.js";
import { useServices } from "../../hooks/services.js";
import { formatCount, formatValue } from "../../model/format.js";
import { clamp } from "../../model/numbers.js";
import { leavesOut } from "../../model/runs.js";
import { isPlottable } from "../../model/scatter.js";
import { only } from "../../model/slots.js";
import { PathName, RunName } from "../../widgets/RunLabels.jsx";
import { SaveMenu } from "../board/SaveMenu.jsx";
import { scatterScene } from "./scene.js";

/** @import { Selection } from "../../hooks/selection.js" */
/** @import { Trial } from "../../model/runs.js" */
/** @import { Result } from "../../model/scatter.js" */
/** @import { Column } from "../../model/table.js" */

const MIN_TRIALS = 4;
const REACH_PX = 24;

/** @type {Record<string, number>} */
const KEY_MOVES = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

/**
 * @param {{name: string, results: Result[], metric: string, higher: boolean, remark: string,
 *   selection: Selection}} props `higher` is whether that is better.
 */
function Scatter({ name, results, metric, higher, remark, selection }) {
  const { slots, slotOf, shown, grouped } = selection;
  const { view } = useServices();
  const ref = useRef(/** @type {HTMLDivElement | null} */ (null));
  const [size, near] = [useSize(ref), useNearScreen(ref)];
  const [pointed, setPointed] = useState("");

  const scene = useMemo(() => {
    const captions = { x: name, y: metric, remark, legend: shown.map((run) => ({ run })) };
    return size && near ? scatterScene(results, size, { slotOf, captions, higher }) : null;
  }, [results, name, size, near, slotOf]);
  const points = scene?.points ?? [];
  const logs = [scene?.frame.xLog && "x", scene?.frame.log && "y"].filter(Boolean).join(" and ");
  const current = points.find(({ trial }) => trial.name === pointed);

  /** @param {MouseEvent} event */
  function nameAt({ clientX, clientY }) {
    const { left = 0, top = 0 } = ref.current?.getBoundingClientRect() ?? {};
    const distances = points.map(({ x, y }) => Math.hypot(clientX - left - x, clientY - top - y));
    const least = distances.reduce((a, b) => Math.min(a, b), REACH_PX);
    return points[distances.indexOf(least)]?.trial.name ?? "";
  }

  function openRun() {
    view.update({ tab: "charts", group: "", search: "", run: only(grouped ? [] : slots, pointed) });
  }

  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    if (event.key === "Enter" && current) {
      openRun();
    } else if (event.key in KEY_MOVES && points.length > 0) {
      event.preventDefault();
      const index = (current ? points.indexOf(current) : -1) + KEY_MOVES[event.key];
      setPointed(points[clamp(index, [0, points.length - 1])].trial.name);
    }
  }

  // A finger cannot hover, so its first tap names the point, and its second opens it.
  return (
    <figure class="scatter" aria-label={`Against ${name}`}>
      <figcaption>
        <strong>
          <PathName path={name} />
        </strong>
        {logs && <span class="muted">log scale on {logs}</span>}
        <SaveMenu title={`${metric} against ${name}`} body={ref} />
      </figcaption>
      <div
        ref={ref}
        tabIndex={0}
        role="application"
        aria-label={`Runs by ${name}. Arrow keys choose one, and Enter shows its charts.`}
        style={{ cursor: current ? "pointer" : "" }}
        onPointerMove={(event) => event.pointerType === "mouse" && setPointed(nameAt(event))}
        onPointerLeave={(event) => event.pointerType === "mouse" && setPointed("")}
        onClick={(event) =>
          current && nameAt(event) === pointed ? openRun() : setPointed(nameAt(event))
        }
        onKeyDown={onKeyDown}
      >
        {scene && <Canvas scene={scene} />}
        <svg class="ring" aria-hidden="true">
          {current && <circle cx={current.x} cy={current.y} r={7} />}
        </svg>
      </div>
      <p aria-live="polite">
        {current && (
          <>
            <RunName name={pointed} />
            <span class="muted clip">at {current.setting.text}</span>
            <strong>{Number.isNaN(current.value) ? "" : formatValue(current.value, 4)}</strong>
            {current.bad && <strong class="bad">diverged</strong>}
          </>
        )}
      </p>
    </figure>
  );
}

/** @param {{trials: Trial[], hparams: string[], column: Column, selection: Selection}} props */
export function Scatters({ trials, hparams, column, selection }) {
  const { results, names, missing } = useMemo(() => {
    const all = trials.filter((trial) => !leavesOut(trial, column.metric?.part ?? ""));
    const plotted = all.filter(
      (trial) => column.value(trial) !== undefined || trial.state === "diverged",
    );
    return {
      results: plotted.map((trial) => ({ trial, value: Number(column.value(trial)) })),
      missing: all.length - plotted.length,
      names: hparams.filter((name) => isPlottable(plotted, name)),
    };
  }, [trials, hparams, column]);

  if (results.length < MIN_TRIALS || names.length === 0) {
    return null;
  }

  const metric = `${column.metric?.label} (${column.label})`;
  const higher = column.metric?.better === "higher";
  const remark = missing > 0 ? `Leaves out ${formatCount(missing, "run")} with no such value` : "";
  return (
    <section class="section" aria-label="Hyperparameters">
      <header>
        <h2>Hyperparameters</h2>
        <span class="muted">
          Each point is a run's {metric}, and leads to its charts{remark && ` · ${remark}`}
        </span>
      </header>
      <div class="scatters">
        {names.map((name) => (
          <Scatter key={name} {...{ name, results, metric, higher, remark, selection }} />
        ))}
      </div>
    </section>
  );
}
