// What `tailboard export` puts in a file. Each part is an element with base64 in it:
//
//   catalog-0   a Catalog, gzipped
//   records-N   a list of StoredSeries, gzipped
//   file-N      an image or a clip as a data URL, or nothing if it could not be read

/** @import { LayoutSeries } from "../api/layouts.js" */
/** @import { Histogram, Kind, MediaPoint, RunHealth, RunInfo, Span } from "../api/types.js" */
/** @import { RunLayers, Status, Summary, Tag, UnreadablePoint, WireNumber } from "../api/types.js" */

/**
 * @template T
 * @typedef {{series: T[]}} Reply
 */

/**
 * @typedef {object} Catalog
 * @property {number} time When the file was made.
 * @property {Status} status
 * @property {{runs: RunInfo[]}} runs
 * @property {{runs: RunHealth[]}} health
 * @property {{tags: Tag[]}} tags
 * @property {{runs: RunLayers[]}} layers
 * @property {Listing[]} series By tag, kind and run.
 */

/**
 * @typedef {object} Listing
 * @property {string} run
 * @property {string} tag
 * @property {Kind} kind
 * @property {number} points Superseded or not.
 * @property {number} last_step The highest of those.
 * @property {number} piece Which list of StoredSeries has this series.
 * @property {number} index Its place in that list.
 * @property {number} [stride] Of reduced scalars: the most points in one stretch.
 * @property {number} [steps] Of the other kinds, if reduced: how many points were picked, or 0.
 * @property {number} [count] How many they were picked from.
 */

/** @typedef {{step: number[], time: WireNumber[], value: WireNumber[]}} ExactPoints */

/**
 * The figures of stretches of consecutive points, in the order of the log.
 *
 * @template [Time=number]
 * @typedef {object} Stretches
 * @property {number[]} first_step
 * @property {number[]} last_step
 * @property {Time[]} first_time
 * @property {Time[]} last_time
 * @property {number[]} count
 * @property {number[]} nan
 * @property {number[]} pos_inf
 * @property {number[]} neg_inf
 * @property {(number | null)[]} min
 * @property {(number | null)[]} max
 * @property {(number | null)[]} mean
 */

/** @typedef {{points: ExactPoints} | {stretches: Stretches<WireNumber>}} Curve */
/** @typedef {{kind: Kind, histograms: (Histogram | UnreadablePoint)[]}} HistogramList */

/**
 * @typedef {object} StoredScalars
 * @property {WireNumber} run_start Where the relative axis begins.
 * @property {Reply<Curve>} points
 * @property {Reply<Curve>} [superseded] An entry for each segment.
 */

/**
 * All but `points` are there only if those were thinned.
 *
 * @typedef {object} StoredHistograms
 * @property {Reply<HistogramList>} points
 * @property {Reply<HistogramList>} [lowest] The step that has the lowest value.
 * @property {Reply<HistogramList>} [highest]
 * @property {Reply<{kind: Kind, spans: Span[]}>} [nonfinite]
 */

/**
 * @typedef {object} StoredMedia
 * @property {Reply<Record<string, MediaPoint[]>>} points
 * @property {number} [first_file] The number of the element for the first point that has a `url`.
 */

/** @typedef {{points: Reply<LayoutSeries>}} StoredLayouts */

/** @typedef {{summary: Reply<Summary>}} StoredSeries It also has what is stored for its kind. */

export {};
