// The part of a trace that the timeline shows, and the scale along its top.

import { styleColour } from "script/colours.js";
import { data } from "script/data.js";
import { moment } from "script/format.js";
import { LEVEL_HEIGHT } from "script/surface.js";

const SHORTEST_SPAN_NS = 20;
const TICK_DISTANCE = 110;

/** Always lies within the trace. */
export class TimeSpan {
  constructor(fromNs = NaN, toNs = NaN) {
    const { fromNs: first, toNs: last } = data.timeline ?? { fromNs: 0, toNs: 0 };
    if (!Number.isFinite(toNs - fromNs)) [fromNs, toNs] = [first, last];
    this.ns = Math.max(Math.min(toNs - fromNs, last - first), SHORTEST_SPAN_NS);
    this.fromNs = Math.max(Math.min(fromNs, last - this.ns), first);
    this.toNs = this.fromNs + this.ns;
    this.isWhole = this.ns >= last - first;
  }

  /**
   * @param {number} factor Above 1 to show more.
   * @param {number} fixedNs Stays where it is.
   */
  zoomed(factor, fixedNs) {
    factor = Math.max(factor, SHORTEST_SPAN_NS / this.ns);
    const fromNs = fixedNs - (fixedNs - this.fromNs) * factor;
    return new TimeSpan(fromNs, fromNs + this.ns * factor);
  }

  /** @param {number} ns */
  moved(ns) {
    return new TimeSpan(this.fromNs + ns, this.toNs + ns);
  }

  /** @returns {import("script/address.js").State} */
  state() {
    const spell = (/** @type {number} */ ns) => (this.isWhole ? "" : ns.toFixed());
    return { from: spell(this.fromNs), to: spell(this.toNs) };
  }
}

/**
 * Covers the topmost level in sight.
 * @param {import("script/surface.js").Surface} surface
 * @param {Pick<TimeSpan, "fromNs" | "toNs" | "ns">} span
 */
export function drawRuler({ pen, width }, span) {
  const leastNs = Math.max((span.ns * TICK_DISTANCE) / width, 1);
  const decade = 10 ** Math.floor(Math.log10(leastNs));
  const stepNs = decade * ([1, 2, 5].find((times) => times * decade >= leastNs) ?? 10);
  pen.fillStyle = styleColour("back");
  pen.fillRect(0, 0, width, LEVEL_HEIGHT);
  pen.fillStyle = styleColour("faint");
  const firstNs = Math.ceil(span.fromNs / stepNs) * stepNs;
  for (let tick = 0; tick * TICK_DISTANCE <= width; tick++) {
    const ns = firstNs + tick * stepNs;
    const left = Math.round(((ns - span.fromNs) / span.ns) * width);
    pen.fillRect(left, 2, 1, LEVEL_HEIGHT - 3);
    pen.fillText(moment(ns, stepNs, span.toNs), left + 4, LEVEL_HEIGHT / 2);
  }
}
