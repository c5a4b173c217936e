// Figures as the terminal views spell them.

/**
 * @typedef {import("script/data.js").Metric} Metric
 * @typedef {[value: number, isSampled?: boolean, errorNs?: number]} Reading
 *   The value is NaN if it was not recorded.
 */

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
  return `${value.toFixed(Number(value < 9.995) + Number(value < 99.95))} ${unit}`;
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
 */
export const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;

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
 * @param {Metric} metric
 * @param {number} change
 * @param {boolean} [isSampled]
 */
export function signedFigure(metric, change, isSampled) {
  if (Number.isNaN(change)) return "–";
  const size = figure(metric, Math.abs(change));
  const sign = change > 0 ? "+" : "−";
  return (isSampled ? "~" : "") + (size === "0" ? size : sign + size);
}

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
 */
export function amount(metric, value, isSampled) {
  const noun = metric.name.replace("-", " ").replace(/s$/, value === 1 ? "" : "s");
  return figure(metric, value, isSampled) + (noun === "time" ? "" : ` ${noun}`);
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
