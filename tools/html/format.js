// Numbers as the terminal views spell them.

/** @param {number} ns */
export function duration(ns) {
  if (ns < 999.5) return ns < 0.5 ? "0" : `${Math.round(ns)} ns`;
  let value = ns / 1000;
  let unit = "µs";
  for (const larger of ["ms", "s"]) {
    if (value < 999.5) break;
    value /= 1000;
    unit = larger;
  }
  return `${value.toFixed(Number(value < 9.995) + Number(value < 99.95))} ${unit}`;
}

/** @param {number} calls */
export function count(calls) {
  return Math.round(calls).toLocaleString("en-US");
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  return `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;
}

/**
 * @param {number} change
 * @param {(size: number) => string} spell
 */
export function signed(change, spell) {
  const size = spell(Math.abs(change));
  return size === "0" ? size : (change > 0 ? "+" : "−") + size;
}

/**
 * @param {number} ns
 * @param {boolean} isSampled
 */
export function time(ns, isSampled) {
  return (isSampled ? "~" : "") + duration(ns);
}
