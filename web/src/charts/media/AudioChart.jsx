// Logged audio, with a player for each clip.

import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { useNearScreen } from "../../hooks/element.js";
import { useQuery } from "../../hooks/query.js";
import { useServices } from "../../hooks/services.js";
import { MediaChart } from "./MediaChart.jsx";

/** @import { ChartProps } from "../types.js" */
/** @import { ItemProps } from "./MediaChart.jsx" */

/**
 * It plays a copy in memory, since a browser can only seek in a file that is served in ranges.
 *
 * @param {ItemProps} props
 */
function Player({ point: { url = "", label }, name, hold }) {
  const { api } = useServices();
  const ref = useRef(/** @type {HTMLDivElement | null} */ (null));
  const wasNear = useRef(false);
  wasNear.current = useNearScreen(ref) || wasNear.current;

  const [isBroken, setBroken] = useState(false);
  const { data, error } = useQuery(
    async (signal) => wasNear.current && api.clip(url, signal),
    wasNear.current,
    null,
  );
  const copy = useMemo(() => (data ? URL.createObjectURL(data) : undefined), [data]);
  useEffect(() => () => copy && URL.revokeObjectURL(copy), [copy]);

  return (
    <div class="media-clip" ref={ref}>
      {label && <p>{label}</p>}
      {error || isBroken ? (
        <p class="media-error">
          {error
            ? `Could not load this clip. ${error.message}`
            : "The browser cannot play this clip."}
        </p>
      ) : (
        <audio
          controls
          src={copy}
          aria-label={label || name}
          onPlay={hold}
          onError={() => setBroken(true)}
        />
      )}
    </div>
  );
}

/** @param {ItemProps} props */
function Clip(props) {
  return <Player key={props.point.url} {...props} />;
}

/** @param {ChartProps} props */
export function AudioChart(props) {
  return <MediaChart {...props} Item={Clip} />;
}
