// Numbers, counts and durations as short text.

/** @typedef {(value: number, digits?: number) => string} ValueFormat */

const VALUE_DIGITS = 5;
const READING_DIGITS = 8;
const DOUBLE_DIGITS = 15;
const PLAIN_FROM = 1e-3;
const PLAIN_BELOW = 1e6;

/** @type {[seconds: number, unit: string][]} */
const TIME_UNITS = [
  [365 * 86400, "y"],
  [86400, "d"],
  [3600, "h"],
  [60, "min"],
];

/** @type {[size: number, suffix: string][]} */
const MAGNITUDES = [
  [1e12, "T"],
  [1e9, "B"],
  [1e6, "M"],
  [1e3, "k"],
];

/** @type {Record<string, number>} */
const EXPONENTS = { k: 3, m: 6, b: 9, g: 9, t: 12 };

/** @type {[size: number, unit: string][]} */
const BYTE_UNITS = [
  [1e12, "TB"],
  [1e9, "GB"],
  [1e6, "MB"],
  [1e3, "kB"],
];

const integers = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/**
 * With an exponent, and no more than `digits` digits before it: 1.5e-7.
 *
 * @param {number} value
 * @param {number} digits
 */
export function formatExponent(value, digits) {
  return value.toExponential(digits - 1).replace(/\.?0*e\+?/, "e");
}

/**
 * Never rounded left of the decimal point, where the zeros would pass for logged digits.
 *
 * @param {number} value
 * @param {number} [digits]
 */
export function formatValue(value, digits = VALUE_DIGITS) {
  if (!Number.isFinite(value)) {
    return Number.isNaN(value) ? "NaN" : value > 0 ? "+Inf" : "-Inf";
  }

  const size = Math.abs(value);
  if (size !== 0 && (size < PLAIN_FROM || size >= PLAIN_BELOW)) {
    return formatExponent(value, digits);
  }
  const whole = String(Math.trunc(size)).length;
  return String(Number(value.toPrecision(Math.max(digits, whole))));
}

/**
 * With every digit that was logged: 12345.68, 1234567. Most logs hold 32-bit floats, which get the
 * fewest digits that tell them from their neighbours.
 *
 * @param {number} value
 */
export function formatExact(value) {
  if (Number.isSafeInteger(value)) {
    return value % PLAIN_BELOW === 0 ? formatValue(value, DOUBLE_DIGITS) : String(value);
  }

  let digits = 1;
  while (digits < DOUBLE_DIGITS && Math.fround(Number(value.toPrecision(digits))) !== value) {
    digits++;
  }
  return formatValue(value, digits);
}

/**
 * As `formatExact`, but with no more digits of a 64-bit float than a reader can use.
 *
 * @param {number} value
 */
export function formatReading(value) {
  const long = !Number.isInteger(value) && Math.fround(value) !== value;
  return long ? formatValue(value, READING_DIGITS) : formatExact(value);
}

/**
 * Reads a number that may have a suffix or commas, as the page writes them: 300M, 12,500.
 *
 * @param {string} text
 * @returns {number} NaN if it is none.
 */
export function parseAmount(text) {
  const plain = text.trim().replace(/,(?=\d{3})/g, "");
  const [, digits, suffix] = /^(.*?)\s*([kmbgt]?)$/is.exec(plain) ?? [];
  const amount = digits && suffix ? `${digits}e${EXPONENTS[suffix.toLowerCase()]}` : digits;
  return amount ? Number(amount) : NaN;
}

/**
 * @param {number} bytes
 * @param {number} [digits]
 */
export function formatBytes(bytes, digits = VALUE_DIGITS) {
  if (bytes === 0 || !Number.isFinite(bytes)) {
    return formatValue(bytes);
  }

  const [size, unit] = BYTE_UNITS.find(([least]) => Math.abs(bytes) >= least) ?? [1, "B"];
  return `${formatValue(bytes / size, digits)} ${unit}`;
}

/** @param {number} value */
export function formatInteger(value) {
  return integers.format(value);
}

/**
 * A whole number in its shortest exact form: 2.5M, but 2,500,001.
 *
 * @param {number} value
 */
export function formatRound(value) {
  const [size, suffix] = MAGNITUDES.find(([least]) => Math.abs(value) >= least) ?? [];
  return size && value % (size / 100) === 0 ? `${value / size}${suffix}` : formatInteger(value);
}

/**
 * Whole numbers in one style, for an axis: all short, or else all in full.
 *
 * @param {number[]} values
 */
export function formatRounds(values) {
  const short = values.map(formatRound);
  return short.some((text) => text.includes(",")) ? values.map(formatInteger) : short;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function formatCount(count, noun) {
  return `${formatInteger(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {number} first
 * @param {number} last
 */
export function formatSteps(first, last) {
  return first === last
    ? `step ${formatInteger(first)}`
    : `steps ${formatInteger(first)} to ${formatInteger(last)}`;
}

/** @param {number} seconds */
export function formatDuration(seconds) {
  const [size, unit] = TIME_UNITS.find(([least]) => seconds >= least) ?? [1, "s"];
  return `${Math.max(0, Math.floor(seconds / size))} ${unit}`;
}

/**
 * Time since a run began, exact to `resolution` seconds: 1h 30m.
 *
 * @param {number} seconds
 * @param {number} resolution
 */
export function formatElapsed(seconds, resolution) {
  const decimals = Math.min(Math.max(Math.ceil(-Math.log10(resolution)), 0), 3);
  const total = Number(Math.abs(seconds).toFixed(decimals));

  const parts = [
    `${Math.floor(total / 86400)}d`,
    `${Math.floor(total / 3600) % 24}h`,
    `${Math.floor(total / 60) % 60}m`,
    `${Number((total % 60).toFixed(decimals))}s`,
  ].filter((part) => parseFloat(part) !== 0);
  return parts.length === 0 ? "0" : (seconds < 0 ? "-" : "") + parts.join(" ");
}

/**
 * A local time, exact to `resolution` seconds. Midnight is given as its date.
 *
 * @param {number} seconds Unix time.
 * @param {number} resolution
 */
export function formatClock(seconds, resolution) {
  const date = new Date(Math.round(seconds * 1000));
  const time = date.toTimeString().slice(0, 8);

  if (resolution >= 86400 || (resolution >= 60 && time === "00:00:00")) {
    return date.toLocaleDateString("en", { month: "short", day: "numeric" });
  }
  if (resolution < 1) {
    return `${time}.${String(date.getMilliseconds()).padStart(3, "0")}`;
  }
  return resolution < 60 ? time : time.slice(0, 5);
}

/** @param {number} seconds Unix time. */
export function formatDateTime(seconds) {
  const day = new Date(seconds * 1000).toLocaleDateString("en", { dateStyle: "medium" });
  return `${day} ${formatClock(seconds, 1)}`;
}
