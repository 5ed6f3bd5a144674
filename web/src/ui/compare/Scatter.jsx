// A sweep's ranked metric against each hyperparameter that differs. A point leads to its run.

import { useMemo, useRef, useState } from "preact/hooks";
import { useNearScreen, useSize } from "../../hooks/element.js";
import { useServices } from "../../hooks/services.js";
import { formatValue } from "../../model/format.js";
import { formatSetting } from "../../model/hparams.js";
import { groupBy } from "../../model/lists.js";
import { clamp } from "../../model/numbers.js";
import { isPlottable, layOutScatter } from "../../model/scatter.js";
import { only } from "../../model/slots.js";
import { PathName, RunName, slotColour } from "../../widgets/RunLabels.jsx";

/** @import { Selection } from "../../hooks/selection.js" */
/** @import { Trial } from "../../model/runs.js" */
/** @import { Point, Result } from "../../model/scatter.js" */
/** @import { Column } from "../../model/table.js" */

const MIN_TRIALS = 4;
const REACH_PX = 24;

/** From so many points on, they are drawn smaller. */
const CROWD = 300;

/** @type {Record<string, number>} */
const KEY_MOVES = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };

const DOT = "h0";
const CROSS = "m-3-3l6 6m0-6l-6 6";

/**
 * Thousands of points are one path.
 *
 * @param {Point[]} points
 * @param {string} shape
 */
function pathOf(points, shape) {
  return points.map(({ x, y }) => `M${x.toFixed(1)} ${y.toFixed(1)}${shape}`).join("");
}

/** @param {{layout: ReturnType<typeof layOutScatter>, slotOf: Selection["slotOf"]}} props */
function Drawing({ layout: { points, xTicks, yTicks, left, right, bottom }, slotOf }) {
  const bad = points.filter((point) => point.bad);
  const sound = points.filter((point) => !point.bad);
  const bySlot = groupBy(sound, ({ trial }) => slotOf.get(trial.runs[0].name) ?? -1);

  return (
    <g class={points.length > CROWD ? "crowd" : undefined}>
      <path class="rules" d={yTicks.map(({ at }) => `M${left} ${at}H${right}`).join("")} />
      {yTicks.map(({ at, label }) => (
        <text key={at} x={left - 6} y={at + 4} text-anchor="end">
          {label}
        </text>
      ))}
      {xTicks.map(({ at, label }) => (
        <text key={at} x={at} y={bottom + 14} text-anchor="middle">
          {label}
        </text>
      ))}
      {[...bySlot]
        .sort(([a], [b]) => a - b)
        .map(([slot, some]) => (
          <path
            key={slot}
            class={slot < 0 ? "dots undrawn" : "dots"}
            style={{ stroke: slot < 0 ? "" : slotColour(slot) }}
            d={pathOf(some, DOT)}
          />
        ))}
      <path class="crosses" d={pathOf(bad, CROSS)} />
    </g>
  );
}

/** @param {{name: string, results: Result[], selection: Selection}} props */
function Scatter({ name, results, selection: { slots, slotOf, grouped } }) {
  const { view } = useServices();
  const ref = useRef(/** @type {HTMLDivElement | null} */ (null));
  const [size, near] = [useSize(ref), useNearScreen(ref)];
  const [pointed, setPointed] = useState("");

  const layout = useMemo(
    () => (size && near ? layOutScatter(results, name, size) : null),
    [results, name, size, near],
  );
  const drawing = useMemo(() => layout && <Drawing {...{ layout, slotOf }} />, [layout, slotOf]);
  const points = layout?.points ?? [];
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
        {layout?.xLog && <span class="muted">log scale</span>}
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
        <svg aria-hidden="true">
          {drawing}
          {current && <circle cx={current.x} cy={current.y} r={7} />}
        </svg>
      </div>
      <p aria-live="polite">
        {current && (
          <>
            <RunName name={pointed} />
            <span class="muted clip">at {formatSetting(current.setting)}</span>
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
  const { results, names } = useMemo(() => {
    const plotted = trials.filter(
      (trial) => column.value(trial) !== undefined || trial.state === "diverged",
    );
    return {
      results: plotted.map((trial) => ({ trial, value: Number(column.value(trial)) })),
      names: hparams.filter((name) => isPlottable(plotted, name)),
    };
  }, [trials, hparams, column]);

  if (results.length < MIN_TRIALS || names.length === 0) {
    return null;
  }
  return (
    <section class="section" aria-label="Hyperparameters">
      <header>
        <h2>Hyperparameters</h2>
        <span class="muted">
          Each point is a run's {column.metric?.label} ({column.label}), and leads to its charts
        </span>
      </header>
      <div class="scatters">
        {names.map((name) => (
          <Scatter key={name} {...{ name, results, selection }} />
        ))}
      </div>
    </section>
  );
}
