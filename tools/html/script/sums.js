// The figures of the chosen threads of one side, as means for one run. A metric is unpacked only
// when it is first shown.

import { data, unpack } from "script/data.js";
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
    /** @type {Partial<Record<Extent, Float64Array>>} */
    this.errors = {};
  }

  /**
   * Half the 95% interval of each time, as in model/Margin.h.
   * @param {Extent} extent
   */
  errorsOf(extent) {
    const [variances, periods] = [0, 1].map(() => new Float64Array(this.size));
    for (const { packed, places } of this.parts) {
      const [own = [], ownPeriods = []] = packed[`${extent}Margins`]?.map(unpack) ?? [];
      own.forEach((variance, at) => (variances[places[at]] += variance));
      ownPeriods.forEach((ns, at) => (periods[places[at]] = Math.max(periods[places[at]], ns)));
    }
    return variances.map((us, at) => Math.hypot(1960 * Math.sqrt(us), 3 * periods[at]) / this.runs);
  }

  /**
   * @param {Extent} extent
   * @param {number} place
   */
  errorNs(extent, place) {
    return (this.errors[extent] ??= this.errorsOf(extent))[place];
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
   * @param {import("script/data.js").Series[]} series
   * @param {number} runs
   */
  constructor(series, runs) {
    const parts = (/** @type {"nodes" | "functions"} */ field) => series.map((one) => one[field]);
    this.nodes = new Figures(parts("nodes"), paths.size, runs);
    this.functions = new Figures(parts("functions"), data.functions.length, runs);
    this.series = series;
    /** @type {Partial<Record<"callers" | "callees", Figures>>} */
    this.knownEdges = {};
    this.runs = runs;
  }

  /** @param {"callers" | "callees"} towards */
  edges(towards) {
    const parts = this.series.map((one) => one[towards]);
    return (this.knownEdges[towards] ??= new Figures(parts, data.edges.callers.size, this.runs));
  }

  /** @param {number} metric */
  whole(metric) {
    return this.nodes.of("total", metric)[0];
  }
}
