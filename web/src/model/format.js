// Numbers, counts and durations as short text.

const VALUE_DIGITS = 5;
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

/** @param {number} value */
export function formatValue(value) {
  if (!Number.isFinite(value)) {
    return Number.isNaN(value) ? "NaN" : value > 0 ? "+Inf" : "-Inf";
  }

  const size = Math.abs(value);
  if (size !== 0 && (size < PLAIN_FROM || size >= PLAIN_BELOW)) {
    return formatExponent(value, VALUE_DIGITS);
  }
  return Number.isInteger(value) ? String(value) : String(Number(value.toPrecision(VALUE_DIGITS)));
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
