// Figures as the terminal views spell them.

/**
 * @typedef {import("script/data.js").Metric} Metric
 * @typedef {[value: number, isSampled?: boolean, errorNs?: number]} Reading
 *   The value is NaN if it was not recorded.
 */

/**
 * As printf, which rounds an exact half to the even digit, where toFixed rounds it up.
 * @param {number} value
 * @param {number} decimals
 */
function fixed(value, decimals) {
  const isHalf = (value * 2 ** (decimals + 1)) % 2 === 1;
  const below = Math.floor(value * 10 ** decimals);
  return (isHalf && below % 2 === 0 ? below / 10 ** decimals : value).toFixed(decimals);
}

/**
 * Three significant digits, in the first of the units that is large enough.
 * @param {number} value
 * @param {string[]} units Each a thousand times the one before.
 */
function scaled(value, [unit, ...larger]) {
  if (value < 999.5) return value < 0.5 ? "0" : `${Math.round(value)} ${unit}`;
  for (unit of larger) {
    value /= 1000;
    if (value < 999.5) break;
  }
  return `${fixed(value, Number(value < 9.995) + Number(value < 99.95))} ${unit}`;
}

/** @param {number} ns */
export const duration = (ns) => scaled(ns, ["ns", "µs", "ms", "s"]);

/**
 * Rounded to the first digit of the error, where that is coarser.
 * @param {number} ns
 * @param {number} errorNs
 */
function roundedDuration(ns, errorNs) {
  let step = 1;
  while (step <= Math.min(ns, errorNs) / 10) step *= 10;
  if (step === 1 || ns / step >= 100) return duration(ns);
  const steps = Math.round(ns / step);
  const [digits, unit] = duration(steps * step).split(" ");
  const [point, known] = [digits.indexOf("."), String(steps).length];
  return `${point < 0 ? digits : digits.slice(0, known > point ? known + 1 : point)} ${unit}`;
}

const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });
/** @param {number} value */
export const count = (value) => grouped.format(Math.abs(value));

/**
 * @param {number} value
 * @param {string} noun
 */
export const countOf = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/**
 * @param {number} part
 * @param {number} whole
 * @param {number} [error] Of the part. From a hundredth of the whole, it costs the tenths.
 */
export function percent(part, whole, error = 0) {
  const share = whole ? (100 * part) / whole : 0;
  const hasTenths = share < 99.95 && (!error || error < Math.floor(whole / 100));
  return `${fixed(share, Number(hasTenths))}%`;
}

/**
 * @param {Pick<Metric, "unit">} metric
 * @param {number} value
 * @param {boolean} [isSampled]
 */
export function figure({ unit }, value, isSampled, errorNs = 0) {
  if (Number.isNaN(value)) return "–";
  const mark = isSampled ? "~" : "";
  if (unit === "bytes") return mark + scaled(value, ["B", "kB", "MB", "GB", "TB"]);
  return mark + (unit === "ns" ? roundedDuration(value, isSampled ? errorNs : 0) : count(value));
}

/**
 * The change from one figure to another, with no more digits than their errors leave.
 * @param {Metric} metric
 * @param {Reading} base
 * @param {Reading} latest
 */
export function signedFigure(metric, base, latest) {
  const change = latest[0] - base[0];
  if (Number.isNaN(change)) return "–";
  const isSampled = base[1] || latest[1];
  const text = figure(
    metric,
    Math.abs(change),
    isSampled,
    Math.hypot(base[2] ?? 0, latest[2] ?? 0),
  );
  return /^~?0$/.test(text) ? text : text.replace(/^~?/, change > 0 ? "$&+" : "$&−");
}

/**
 * Keeps each figure on one line with its unit, and spells the terminal's "us" as the page does.
 * @param {string} text
 */
export const withUnitsAttached = (text) =>
  text.replace(/(\d) us\b/g, "$1 µs").replace(/(\d) (?=([nµm]?s|[kMGT]?B)\b)/g, "$1\u00a0");

/**
 * How many times the base's figure the new one is; nothing unless both have one.
 * @param {number} base
 * @param {number} latest
 */
export function ratio(base, latest) {
  if (!(base > 0 && latest > 0)) return "";
  const factor = latest / base;
  return `${factor >= 100 ? count(factor) : factor.toPrecision(3)}×`;
}

/**
 * A figure that says what it measures: "1.25 ms", "40 calls", "2.00 kB leaked".
 * @param {Metric} metric
 * @param {number} value
 * @param {boolean} [isSampled]
 * @param {number} [errorNs]
 */
export function amount(metric, value, isSampled, errorNs) {
  const noun = metric.name.replace("-", " ").replace(/s$/, value === 1 ? "" : "s");
  return figure(metric, value, isSampled, errorNs) + (noun === "time" ? "" : ` ${noun}`);
}

/**
 * A moment of a run, with enough digits to tell it from one that is `stepNs` later.
 * @param {number} ns
 * @param {number} stepNs
 * @param {number} latestNs Decides the unit.
 */
export function moment(ns, stepNs, latestNs = ns) {
  const power = Math.min(Math.floor(Math.log10(Math.max(latestNs, 1)) / 3), 3);
  const digits = Math.max(3 * power - Math.floor(Math.log10(Math.max(stepNs, 1))), 0);
  return `${(ns / 1000 ** power).toFixed(digits)} ${["ns", "µs", "ms", "s"][power]}`;
}
