// The shapes of the server's replies, as far as the page reads them. See docs/api.md.

/** @typedef {number | "NaN" | "Infinity" | "-Infinity"} WireNumber */
/** @typedef {"diverged" | "warning" | "ok"} RunState */
/** @typedef {string} Kind Of a series. charts/kinds.js lists those that are drawn. */

/** @typedef {"step" | "relative" | "time"} XAxis */
/** @typedef {WireNumber | string | boolean | null} Hparam */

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
 * @property {number} [exported] In an exported file: when that was made.
 */

/**
 * @typedef {object} Progress
 * @property {number | null} total_steps
 * @property {number | null} steps_per_second
 * @property {number | null} eta_seconds
 */

/**
 * @typedef {object} Outcome
 * @property {"finished" | "failed" | "killed" | "interrupted" | "stopped"} kind
 * @property {string | null} message
 * @property {number | null} time
 */

/**
 * @typedef {object} RunInfo
 * @property {string} name
 * @property {string} trial The name shared by the runs of one training.
 * @property {Progress} progress
 * @property {RunState} state
 * @property {boolean} active
 * @property {Outcome | null} [outcome]
 * @property {boolean} [has_job] `tailboard run` wrote it, or is writing it.
 * @property {boolean} [machine_only] Its folder has a job's record, and no log.
 * @property {boolean} lacks_loss Whether no training loss or reward was recognised in its trial.
 * @property {number | null} first_time
 * @property {number | null} last_time
 * @property {number | null} last_step
 * @property {{step: number, time: WireNumber | null}[]} restarts
 * @property {Record<string, Hparam>} hparams
 * @property {{kind: string, message: string}[]} notices
 */

/**
 * @typedef {object} Evidence
 * @property {string} run
 * @property {string | null} tag Null for a restart.
 * @property {number | null} step
 * @property {string} message A whole clause.
 */

/**
 * A finding, or a note, which has no severity.
 *
 * @typedef {object} Finding
 * @property {string} kind
 * @property {"error" | "warning"} [severity]
 * @property {string | null} [tag]
 * @property {number | null} [step]
 * @property {WireNumber | null} [time]
 * @property {string} message
 * @property {Evidence[]} [evidence] In time order.
 * @property {string | null} [advice] Only a crash and the lead of a trial's story have any.
 */

/**
 * @typedef {object} RunHealth
 * @property {string} name
 * @property {RunState} state
 * @property {Finding | null} first
 * @property {Finding[]} findings
 * @property {Finding[]} notes Cause first.
 * @property {{tag: string, step: number, restart_step: number | null} | null} resumed_past
 */

/** @typedef {RunInfo & RunHealth} Run */

/**
 * @typedef {object} Tag
 * @property {string} tag
 * @property {Kind} kind
 * @property {string | null} [role] What the server takes it for, such as "loss".
 * @property {"lower" | "higher" | null} [better]
 * @property {number} [runs] How many of the chosen runs have it.
 * @property {"train" | "validation" | "test" | null} [split]
 * @property {"total" | "term" | "auxiliary" | null} [scope] Of a loss or a score.
 * @property {boolean} [rl_or_gan] Whether it is a sign of reinforcement learning or of a GAN.
 * @property {number} [points] The most that one run has.
 * @property {number} [last_step]
 * @property {number} [left_out] How many series `top` left out of the list that it came in.
 * @property {number} [listed] The same for as long as its runs' series only grow longer.
 */

/**
 * @typedef {object} LayerSeries
 * @property {string} tag
 * @property {Kind} kind
 * @property {string} part Such as "weights". model/layers.js lists those that are shown.
 * @property {number | null} last_step
 * @property {WireNumber | null} size The newest point's typical magnitude.
 */

/** @typedef {{name: string, series: LayerSeries[]}} Layer */
/** @typedef {{name: string, layers: Layer[]}} RunLayers From the input to the output. */

/**
 * @typedef {object} Buckets
 * @property {number[]} start
 * @property {number[]} first_step
 * @property {number[]} last_step
 * @property {number[]} count
 * @property {(number | null)[]} min
 * @property {(number | null)[]} max
 * @property {(number | null)[]} mean
 * @property {number[]} nan
 * @property {number[]} pos_inf
 * @property {number[]} neg_inf
 * @property {(WireNumber | null)[]} [smoothed]
 */

/** @typedef {{run: string, tag: string, width: number, buckets: Buckets}} ScalarSeries */

/**
 * @typedef {object} Summary
 * @property {string} run
 * @property {string} tag
 * @property {Kind} kind
 * @property {number} count
 * @property {number | null} first_step
 * @property {number | null} last_step
 * @property {WireNumber | null} last
 * @property {number | null} min
 * @property {number | null} step_of_min
 * @property {number | null} max
 * @property {number | null} step_of_max
 * @property {string} [detail]
 */

/**
 * @typedef {object} Histogram
 * @property {number} step
 * @property {WireNumber} time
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
/** @typedef {{run: string, tag: string, kind: Kind, spans: Span[]}} SpanSeries */

/** @typedef {{run: string, steps: number[]}} StepSeries */

/**
 * Columns of equal length, by rising threshold.
 *
 * @typedef {object} PrCurve
 * @property {number[]} thresholds
 * @property {WireNumber[]} true_positives
 * @property {WireNumber[]} false_positives
 * @property {WireNumber[]} true_negatives
 * @property {WireNumber[]} false_negatives
 * @property {WireNumber[]} precision
 * @property {WireNumber[]} recall
 */

/**
 * @typedef {object} MediaFields
 * @property {string} run
 * @property {number} step
 * @property {string} [error] In place of its contents.
 * @property {string} [text]
 * @property {string[]} [strings] Of a tensor of several.
 * @property {number[]} [shape]
 * @property {string} [url] Of an image or a clip.
 * @property {string} [label] Of a clip.
 */

/** @typedef {MediaFields & Partial<PrCurve>} MediaPoint */

/** @typedef {[from: number, to: number]} Range */

export {};
