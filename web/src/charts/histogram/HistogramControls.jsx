// The setting that all histogram charts share.

import { useView } from "../../hooks/services.js";
import { Segments } from "../../widgets/Controls.jsx";

/** @import { View } from "../../state/view.js" */

export function HistogramControls() {
  const [view, updateView] = useView();
  return (
    <Segments
      label="Draw histograms as"
      value={view.histograms}
      options={{ heat: "Heat map", bands: "Quantiles" }}
      onChange={(histograms) => updateView({ histograms })}
    />
  );
}

/** @param {View} view */
export function histogramHint({ histograms }) {
  return histograms === "bands" ? "Median, middle 68% and 95%, and all" : "";
}
