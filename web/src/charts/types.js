// What every chart is given.

/** @import { Range } from "../api/types.js" */
/** @import { Chart } from "../model/board.js" */
/** @import { Size } from "../model/frame.js" */

/**
 * @typedef {object} ChartProps
 * @property {Chart} chart
 * @property {Size} size
 * @property {Range | undefined} zoom
 * @property {(range: Range | undefined) => void} onZoom
 * @property {number | null} at A step to point out.
 */

export {};
