// The shapes of the server's replies, as far as the page reads them. See docs/api.md.

/** @typedef {number | "NaN" | "Infinity" | "-Infinity"} WireNumber */
/** @typedef {"diverged" | "warning" | "ok"} RunState */
/** @typedef {"scalar" | "histogram" | "tensor" | "text" | "image" | "other"} Kind */

/**
 * @typedef {object} Status
 * @property {string} version
 * @property {boolean} loading
 * @property {number} runs
 * @property {number} points
 * @property {number} bytes_read
 * @property {number} bytes_total
 * @property {number} revision
 * @property {boolean} live Whether there is an event stream.
 * @property {string[]} logdirs
 */

/**
 * @typedef {object} RunInfo
 * @property {string} name
 * @property {RunState} state
 * @property {boolean} active
 * @property {number | null} first_time
 * @property {number | null} last_time
 * @property {number | null} last_step
 * @property {{kind: string, message: string}[]} notices
 */

/**
 * @typedef {object} Finding
 * @property {string} kind
 * @property {"error" | "warning"} severity
 * @property {string | null} [tag]
 * @property {number | null} [step]
 * @property {string} message
 */

/**
 * @typedef {object} RunHealth
 * @property {string} name
 * @property {RunState} state
 * @property {Finding | null} first
 * @property {Finding[]} findings
 */

/** @typedef {RunInfo & RunHealth} Run */
/** @typedef {{tag: string, kind: Kind}} Tag */

/**
 * @typedef {object} Buckets
 * @property {number[]} first_step
 * @property {number[]} last_step
 * @property {number[]} count
 * @property {(number | null)[]} min
 * @property {(number | null)[]} max
 * @property {(number | null)[]} mean
 * @property {number[]} nan
 * @property {number[]} pos_inf
 * @property {number[]} neg_inf
 */

/** @typedef {{run: string, buckets: Buckets}} ScalarSeries */

/**
 * @typedef {object} Histogram
 * @property {number} step
 * @property {WireNumber | null} count
 * @property {WireNumber | null} min
 * @property {WireNumber | null} max
 * @property {WireNumber[]} edges
 * @property {WireNumber[]} counts
 * @property {boolean} has_nonfinite
 * @property {number | null} unbinned
 * @property {number | null} nan
 * @property {number | null} pos_inf
 * @property {number | null} neg_inf
 */

/** @typedef {{step: number, error: string}} UnreadablePoint */
/** @typedef {{first_step: number, last_step: number, count: number}} Span */

/** @typedef {[from: number, to: number]} Range */

export {};
