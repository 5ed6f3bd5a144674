// The save menu of a chart on the board.

import { useServices } from "../../hooks/services.js";
import { SaveMenu } from "./SaveMenu.jsx";

/** @import { RefObject } from "preact" */
/** @import { SaveCsv } from "../../charts/types.js" */
/** @import { Chart } from "../../model/board.js" */

/** @param {{chart: Chart, toCsv: SaveCsv, body: RefObject<HTMLElement>}} props */
export function SaveButtons({ chart, toCsv, body }) {
  const { api, view } = useServices();
  return <SaveMenu title={chart.title} body={body} csv={() => toCsv(api, chart, view.get())} />;
}
