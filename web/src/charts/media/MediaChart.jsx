// One run's texts or images of one tag, a step at a time. It follows the newest step until the
// slider is moved off it.

import { useState } from "preact/hooks";
import { useQuery } from "../../hooks/query.js";
import { useServices, useView } from "../../hooks/services.js";
import { formatSteps } from "../../model/format.js";
import { withEntry } from "../../model/lists.js";
import { neighbourhood, toStops } from "../../model/media.js";
import { nearest } from "../../model/numbers.js";
import { Blank } from "../plot/Overlays.jsx";

/** @import { MediaPoint } from "../../api/types.js" */
/** @import { ChartProps } from "../types.js" */

/** A longer series is thinned, and filled in around the chosen step. */
const MAX_STOPS = 200;

/** @param {{point: MediaPoint, label: string}} props */
function Item({ point: { url, text, error }, label }) {
  const [broken, setBroken] = useState("");

  if (error !== undefined || url === broken) {
    return <p class="plot-blank">{error ?? "The browser could not read this image."}</p>;
  }
  if (url === undefined) {
    return <pre>{text}</pre>;
  }
  return <img src={url} alt={label} onError={() => setBroken(url)} />;
}

/** @param {ChartProps} props */
export function MediaChart({ chart: { id, tag, kind, runs }, size }) {
  const { api } = useServices();
  const [view, updateView] = useView();
  const [{ folders, stamp }] = runs;
  const chosen = view.step.get(id);

  const question = { runs: folders, tag, kind, steps: MAX_STOPS };
  const overview = useQuery((signal) => api.media(question, signal), question, stamp);

  const coarse = toStops(overview.data ?? [], []);
  const thinned = (overview.data?.length ?? 0) >= MAX_STOPS;
  const range = thinned && neighbourhood(coarse, chosen ?? coarse[coarse.length - 1].x);
  const detail = useQuery(
    async (signal) => (range ? api.media({ ...question, range }, signal) : []),
    [question, range],
    stamp,
  );

  const stops = toStops(overview.data ?? [], detail.data ?? []);
  if (stops.length === 0) {
    return <Blank query={overview} zoomed={false} />;
  }

  const last = stops.length - 1;
  const stop = chosen === undefined ? stops[last] : nearest(stops, chosen);
  const label = formatSteps(stop.x, stop.x);

  /** @param {number} index */
  const choose = (index) =>
    updateView({ step: withEntry(view.step, id, index < last ? stops[index].x : undefined) });

  return (
    <div class="media" style={{ height: size.height }}>
      <div
        class={`media-items ${kind}`}
        tabIndex={0}
        role="group"
        aria-label={`${tag} at ${label}`}
      >
        {stop.points.map((point, i) => (
          <Item key={i} point={point} label={`${tag} at ${label}`} />
        ))}
      </div>
      <div class="media-step">
        <span>{label}</span>
        {last > 0 && (
          <input
            type="range"
            aria-label={`Step of ${tag}`}
            aria-valuetext={label}
            max={last}
            value={stops.indexOf(stop)}
            onInput={(event) => choose(event.currentTarget.valueAsNumber)}
          />
        )}
      </div>
    </div>
  );
}
