// Logged images.

import { useState } from "preact/hooks";
import { MediaChart } from "./MediaChart.jsx";

/** @import { ChartProps } from "../types.js" */
/** @import { ItemProps } from "./MediaChart.jsx" */

/** @param {ItemProps} props */
function Picture({ point: { url = "" }, name }) {
  const [loaded, setLoaded] = useState("");
  const [broken, setBroken] = useState("");

  if (url === broken) {
    return <p class="media-error">The browser could not read this image.</p>;
  }

  // A browser goes on showing the last image until the next has come.
  return (
    <img
      src={url}
      alt={name}
      aria-busy={url !== loaded}
      onLoad={() => setLoaded(url)}
      onError={() => setBroken(url)}
    />
  );
}

/** @param {ChartProps} props */
export function ImageChart(props) {
  return <MediaChart {...props} Item={Picture} />;
}
