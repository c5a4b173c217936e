// The threads' recent past, and the figures of a span of it. A span has times, and no counts.

import { data, unpack } from "script/data.js";
import { paths } from "script/paths.js";

/** @typedef {{fromUs: number, toUs: number}} Span */

const [IS_WAIT, IS_WHOLE] = [1, 2];

/** @type {Span} All that the page has. */
export const keptSpan = {
  fromUs: Math.floor((data.history?.fromNs ?? 0) / 1000),
  toUs: Math.ceil((data.history?.toNs ?? 0) / 1000),
};

/** @param {Span} span */
export const spellSpan = ({ fromUs, toUs }) => `${Math.round(fromUs)}-${Math.round(toUs)}`;

/**
 * @param {string} [text]
 * @returns {Span | undefined} Within the history, and never empty.
 */
export function readSpan(text = "") {
  const [first, last] = text.split("-").map((part) => parseInt(part));
  const span = { fromUs: Math.max(first, keptSpan.fromUs), toUs: Math.min(last, keptSpan.toUs) };
  return span.fromUs < span.toUs ? span : undefined;
}

/** @type {(span: Span, fromUs: number, toUs: number) => number} */
const overlapUs = (span, fromUs, toUs) =>
  Math.max(Math.min(span.toUs, toUs) - Math.max(span.fromUs, fromUs), 0);

class Life {
  /** @param {import("script/data.js").PackedThread} packed */
  constructor(packed) {
    this.series = data.series[packed.series];
    this.starts = unpack(packed.starts);
    this.ends = unpack(packed.ends);
    this.parts = [packed.ran, packed.runnable, packed.blocked].map(unpack);
    this.moments = unpack(packed.moments);
    this.weights = unpack(packed.weights);
    this.kinds = unpack(packed.kinds);
    this.places = unpack(packed.places);
  }

  /**
   * Adds its time running, runnable and blocked to equal slices of a span, in nanoseconds.
   * @param {Span} span
   * @param {Float64Array[]} sums For each of the three, a figure for each slice.
   */
  addClocks(span, sums) {
    const sliceUs = (span.toUs - span.fromUs) / sums[0].length;
    this.starts.forEach((startUs, piece) => {
      const endUs = this.ends[piece];
      const first = Math.max(Math.floor((startUs - span.fromUs) / sliceUs), 0);
      const beyond = Math.min(Math.ceil((endUs - span.fromUs) / sliceUs), sums[0].length);
      for (let slice = first; slice < beyond && startUs < endUs; slice++) {
        const fromUs = span.fromUs + slice * sliceUs;
        const share = overlapUs({ fromUs, toUs: fromUs + sliceUs }, startUs, endUs);
        for (let part = 0; part < sums.length; part++)
          sums[part][slice] += (1000 * this.parts[part][piece] * share) / (endUs - startUs);
      }
    });
  }
}

export const lives = data.history?.threads.map((packed) => new Life(packed)) ?? [];

/**
 * @param {Life[]} some
 * @param {Span} span
 * @returns {Float64Array[]} The time running, runnable and blocked in each slice.
 */
export function clocksOf(some, span, slices = 1) {
  const sums = [0, 1, 2].map(() => new Float64Array(slices));
  for (const life of some) life.addClocks(span, sums);
  return sums;
}

/**
 * For each place, its node among the page's paths.
 * @param {import("script/data.js").PackedHistory} history
 */
function nodesOfPlaces(history) {
  /** @type {Map<number, number>} */
  const children = new Map();
  /** @type {(parent: number, fn: number) => number} */
  const keyOf = (parent, fn) => parent * data.functions.length + fn;
  for (let node = 1; node < paths.size; node++)
    children.set(keyOf(paths.parent[node], paths.fn[node]), node);
  const [parents, functions] = [unpack(history.parents), unpack(history.functions)];
  const found = new Int32Array(parents.length);
  for (let node = 1; node < found.length; node++) {
    const above = found[parents[node]];
    found[node] =
      children.get(keyOf(above, functions[node])) ??
      children.get(keyOf(above, data.smallPaths ?? functions[node])) ??
      above;
  }
  return unpack(history.nodes).map((node) => found[node]);
}

/** @type {Float64Array | undefined} */
let placeNodes;

/** Figures by node or by function, as sums.js has them for the whole run. */
class SpanFigures {
  /**
   * @param {number} size
   * @param {(extent: import("script/sums.js").Extent, name: string) => Float64Array | undefined} addUp
   */
  constructor(size, addUp) {
    this.size = size;
    this.addUp = addUp;
    /** @type {Record<import("script/sums.js").Extent, Float64Array[]>} */
    this.known = { self: [], total: [] };
  }

  /**
   * @param {import("script/sums.js").Extent} extent
   * @param {number} metric
   */
  of(extent, metric) {
    return (this.known[extent][metric] ??=
      this.addUp(extent, data.metrics[metric]?.name) ?? new Float64Array(this.size).fill(NaN));
  }

  isSampled() {
    return true;
  }

  errorOf() {
    return 0;
  }
}

export const METRICS_OF_SPAN = ["time", "cpu", "wait"];

/** What some threads did in a span. */
export class SpanSums {
  /**
   * @param {import("script/data.js").PackedHistory} history
   * @param {Life[]} some
   * @param {Span} span
   */
  constructor(history, some, span) {
    this.history = history;
    this.placeNodes = placeNodes ??= nodesOfPlaces(history);
    /** @type {Record<string, Float64Array>} */
    this.byPlace = {
      cpu: new Float64Array(this.placeNodes.length),
      wait: new Float64Array(this.placeNodes.length),
    };
    /** @type {Record<string, number>} By metric, the time that no sample or long call places. */
    this.unseenNs = { time: 0, cpu: 0, wait: 0 };
    this.wallNs = 0;
    for (const life of some) this.addLife(life, span);
    this.byPlace.time = this.byPlace.cpu.map((ns, place) => ns + this.byPlace.wait[place]);

    this.nodes = new SpanFigures(paths.size, (extent, name) => {
      const self = this.byNode(name);
      return self && extent === "total" ? paths.withCallees(self) : self;
    });
    this.functions = new SpanFigures(data.functions.length, (extent, name) =>
      this.byFunction(extent, name),
    );
    this.runs = 1;
  }

  /**
   * @param {Life} life
   * @param {Span} span
   */
  addLife(life, span) {
    const [[ranNs], [runnableNs], [blockedNs]] = clocksOf([life], span);
    const { moments, weights, kinds, places } = life;
    /** @param {number} at */
    const nsOf = (at) => {
      if (kinds[at] & IS_WHOLE)
        return 1000 * overlapUs(span, moments[at] - weights[at], moments[at]);
      return span.fromUs < moments[at] && moments[at] <= span.toUs ? 1000 * weights[at] : 0;
    };
    const seenNs = [0, 0];
    for (let at = 0; at < moments.length; at++) seenNs[kinds[at] & IS_WAIT] += nsOf(at);
    // The clocks have the last word. Time short of a core goes by the time on one.
    const scales = [ranNs, blockedNs].map((ns, kind) => Math.min(ns / seenNs[kind], 1) || 0);
    const stretch = ranNs ? runnableNs / ranNs : 0;
    for (let at = 0; at < moments.length; at++) {
      const isWait = kinds[at] & IS_WAIT;
      const ns = nsOf(at) * scales[isWait];
      this.byPlace.cpu[places[at]] += isWait ? 0 : ns;
      this.byPlace.wait[places[at]] += isWait ? ns : ns * stretch;
    }
    const wallNs = ranNs + runnableNs + blockedNs;
    this.wallNs += wallNs;
    const [cpuNs, asleepNs] = seenNs.map((ns, kind) => ns * scales[kind]);
    this.unseenNs.cpu += ranNs - cpuNs;
    this.unseenNs.wait += runnableNs + blockedNs - cpuNs * stretch - asleepNs;
    this.unseenNs.time = this.unseenNs.cpu + this.unseenNs.wait;
  }

  /** @param {string} name A metric's. */
  byNode(name) {
    if (!METRICS_OF_SPAN.includes(name)) return undefined;
    const sums = new Float64Array(paths.size);
    this.byPlace[name].forEach((ns, place) => (sums[this.placeNodes[place]] += ns));
    // That is the time outside all functions that are shown.
    sums[0] = 0;
    return sums;
  }

  /**
   * @param {import("script/sums.js").Extent} extent
   * @param {string} name
   */
  byFunction(extent, name) {
    const self = this.byNode(name);
    if (!self) return undefined;
    const ofNodes = extent === "total" ? paths.withCallees(self) : self;
    const sums = new Float64Array(data.functions.length);
    // Under recursion only the outermost call counts.
    const countedUpTo = new Int32Array(sums.length);
    for (let node = 1; node < paths.size; node++) {
      const fn = paths.fn[node];
      if (node < countedUpTo[fn]) continue;
      if (extent === "total") countedUpTo[fn] = paths.end[node];
      sums[fn] += ofNodes[node];
    }
    return sums;
  }

  /**
   * What was seen on each entry of the lines itself, without callees.
   * @param {string} name A metric's.
   * @param {number} size How many entries the lines have.
   */
  byLine(name, size) {
    const sums = new Float64Array(size + 1);
    if (METRICS_OF_SPAN.includes(name))
      for (const packed of [this.history.spots, this.history.calls])
        unpack(packed).forEach((entry, place) => (sums[entry] += this.byPlace[name][place]));
    return sums.subarray(1);
  }

  /**
   * With the time that no function has, or the few that were seen would share all of the span.
   * @param {number} metric
   */
  whole(metric) {
    return this.nodes.of("total", metric)[0] + this.unseenNs[data.metrics[metric].name];
  }
}
