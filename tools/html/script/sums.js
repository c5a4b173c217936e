// The figures of the chosen threads of one side, as means for one run. A metric is unpacked only
// when it is first shown.

import { data, TIME, unpack } from "script/data.js";
import { paths } from "script/paths.js";

/**
 * @typedef {import("script/data.js").PackedFigures} PackedFigures
 * @typedef {"self" | "total"} Extent Without or with callees.
 * @typedef {Sums | import("script/history.js").SpanSums} AnySums
 */

/** Figures by node, function or site. */
export class Figures {
  /**
   * @param {PackedFigures[]} parts
   * @param {number} size
   * @param {number} runs
   */
  constructor(parts, size, runs) {
    this.parts = parts.map((packed) => ({ packed, places: unpack(packed.places) }));
    this.size = size;
    this.runs = runs;
    /** @type {Record<Extent, Float64Array[]>} */
    this.known = { self: [], total: [] };
    this.sampled = { self: this.unite("selfSampled"), total: this.unite("totalSampled") };
    /** @type {Partial<Record<Extent, Float64Array[]>>} */
    this.margins = {};
  }

  /**
   * The variance of each time, and the period of its samples.
   * @param {Extent} extent
   * @returns {Float64Array[]}
   */
  marginsOf(extent) {
    return (this.margins[extent] ??= this.addMargins(extent));
  }

  /**
   * @param {Extent} extent
   * @returns {Float64Array[]}
   */
  addMargins(extent) {
    const [variances, periods] = [0, 1].map(() => new Float64Array(this.size));
    for (const { packed, places } of this.parts) {
      const lists = packed[`${extent}Margins`];
      if (!lists) return this.marginsWithCallees();
      const [own, ownPeriods] = lists.map(unpack);
      own.forEach((variance, at) => (variances[places[at]] += variance));
      ownPeriods.forEach((ns, at) => (periods[places[at]] = Math.max(periods[places[at]], ns)));
    }
    return [variances, periods];
  }

  /** Of nodes, as totalMargins in analysis/Totals.h: the total of a timed call has none. */
  marginsWithCallees() {
    const [variances, periods] = this.marginsOf("self").map((list) => list.slice());
    for (let node = paths.size - 1; node > 0; node--) {
      if (!this.isSampled("total", TIME, node)) variances[node] = periods[node] = 0;
      const parent = paths.parent[node];
      variances[parent] += variances[node];
      periods[parent] = Math.max(periods[parent], periods[node]);
    }
    return [variances, periods];
  }

  /**
   * Half the 95% interval of a sum of figures, as in model/Margin.h. Only times have one.
   * @param {Extent} extent
   * @param {number} metric
   * @param {Iterable<number>} places
   */
  errorOf(extent, metric, places) {
    if (data.metrics[metric]?.unit !== "ns") return 0;
    const [variances, periods] = this.marginsOf(extent);
    let [variance, period] = [0, 0];
    for (const place of places) {
      variance += variances[place];
      period = Math.max(period, periods[place]);
    }
    return Math.floor(Math.hypot(1960 * Math.sqrt(variance), 3 * period) / this.runs);
  }

  /** @param {"selfSampled" | "totalSampled"} field */
  unite(field) {
    const united = new Uint32Array(this.size);
    for (const { packed, places } of this.parts) {
      const bits = packed[field] ? unpack(packed[field]) : [];
      for (let at = 0; at < bits.length; at++) united[places[at]] |= bits[at];
    }
    return united;
  }

  /**
   * @param {Extent} extent
   * @param {number} metric
   * @returns {Float64Array}
   */
  of(extent, metric) {
    return (this.known[extent][metric] ??= this.addUp(extent, metric));
  }

  /**
   * @param {Extent} extent
   * @param {number} metric
   * @returns {Float64Array}
   */
  addUp(extent, metric) {
    const sums = new Float64Array(this.size);
    if (metric < 0) return sums.fill(NaN);
    for (const { packed, places } of this.parts) {
      const lists = packed[extent];
      if (!lists) return paths.withCallees(this.of("self", metric));
      const values = unpack(lists[metric]);
      for (let at = 0; at < values.length; at++) sums[places[at]] += values[at] / this.runs;
    }
    return sums;
  }

  /**
   * @param {Extent} extent
   * @param {number} metric
   * @param {number} place
   */
  isSampled(extent, metric, place) {
    return Boolean((this.sampled[extent][place] >> metric) & 1);
  }
}

export class Sums {
  /**
   * @param {import("script/data.js").SeriesSet} set
   * @param {number} runs
   */
  constructor(set, runs) {
    const nodes = set.series.map((at) => data.series[at].nodes);
    this.nodes = new Figures(nodes, paths.size, runs);
    this.functions = new Figures([set.functions], data.functions.length, runs);
    this.set = set;
    /** @type {Partial<Record<"callers" | "callees", Figures>>} */
    this.knownEdges = {};
    this.runs = runs;
  }

  /** @param {"callers" | "callees"} towards */
  edges(towards) {
    const { size } = data.edges.callers;
    return (this.knownEdges[towards] ??= new Figures([this.set[towards]], size, this.runs));
  }

  /** @param {number} metric */
  whole(metric) {
    return this.nodes.of("total", metric)[0];
  }
}
