// The kinds of series that the page draws. The rest of the page asks this table, and names no kind.

import { HistogramChart } from "./histogram/HistogramChart.jsx";
import { HistogramControls, histogramHint } from "./histogram/HistogramControls.jsx";
import { saveHistograms } from "./histogram/save.js";
import { AudioChart } from "./media/AudioChart.jsx";
import { ImageChart } from "./media/ImageChart.jsx";
import { TextChart, TextControls } from "./media/TextChart.jsx";
import { saveCurves } from "./precision/load.js";
import { PrecisionChart } from "./precision/PrecisionChart.jsx";
import { saveScalars } from "./scalar/save.js";
import { ScalarChart } from "./scalar/ScalarChart.jsx";
import { ScalarControls, scalarHint } from "./scalar/ScalarControls.jsx";

/** @import { FunctionComponent } from "preact" */
/** @import { Kind } from "../api/types.js" */
/** @import { KindLayout } from "../model/board.js" */
/** @import { View } from "../state/view.js" */
/** @import { ChartProps, SaveCsv } from "./types.js" */

/**
 * Kinds that share a section share its heading too, which the first of them describes.
 *
 * @typedef {object} KindParts
 * @property {FunctionComponent<ChartProps>} Body The chart.
 * @property {FunctionComponent} [Controls] Its settings, shown below it when it is enlarged.
 * @property {FunctionComponent} [SectionControls] Shown in the section's heading.
 * @property {(view: View, grouped: boolean) => string} [hint] Said in the section's heading.
 * @property {string} [badge] Beside the tag, to tell it from the other kinds in its section.
 * @property {SaveCsv} [csv] A chart that has this can be saved as PNG too.
 */

const HISTOGRAM = {
  section: "Histograms",
  Body: HistogramChart,
  Controls: HistogramControls,
  SectionControls: HistogramControls,
  hint: histogramHint,
  csv: saveHistograms,
};

/**
 * By the server's name for each, in the order of the page. Any other kind gets only a footnote.
 *
 * @type {Record<Kind, KindLayout & KindParts>}
 */
export const KINDS = {
  scalar: {
    section: "Scalars",
    numeric: true,
    Body: ScalarChart,
    Controls: ScalarControls,
    hint: scalarHint,
    csv: saveScalars,
  },
  histogram: HISTOGRAM,
  tensor: { ...HISTOGRAM, badge: "tensor" },
  pr_curve: {
    section: "Precision and recall",
    overlaid: true,
    Body: PrecisionChart,
    csv: saveCurves,
  },
  image: { section: "Images", Body: ImageChart },
  audio: { section: "Audio", Body: AudioChart },
  text: { section: "Text", Body: TextChart, Controls: TextControls, SectionControls: TextControls },
};

/** What a finding is about, unless its tag has non-finite points of another kind. */
export const DEFAULT_KIND = "scalar";

/** @param {{kind: Kind}} series */
export function isDrawn({ kind }) {
  return Object.hasOwn(KINDS, kind);
}

/** @param {{kind: Kind}} series */
export function isNumeric({ kind }) {
  return KINDS[kind]?.numeric ?? false;
}
