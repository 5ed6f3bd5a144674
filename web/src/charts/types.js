// What a chart is given, and how it is saved.

/** @import { Api } from "../api/client.js" */
/** @import { Range } from "../api/types.js" */
/** @import { Chart } from "../model/board.js" */
/** @import { Size } from "../model/frame.js" */
/** @import { View } from "../state/view.js" */

/**
 * @typedef {object} ChartProps
 * @property {Chart} chart
 * @property {Size} size
 * @property {Range | undefined} zoom
 * @property {(range: Range | undefined) => void} onZoom
 * @property {number | null} at A step to point out.
 */

/**
 * Every point in the chart's zoomed range, as a URL or as the bytes.
 *
 * @typedef {(api: Api, chart: Chart, view: View) => Promise<string | Blob>} SaveCsv
 */

export {};
