// What a state means for this profile. Whatever an address holds, a scene is valid, and every part
// of the page draws from the same one.

import { readPath } from "script/address.js";
import { CALLS, data, isComparison, NO_FUNCTION } from "script/data.js";
import { lives, METRICS_OF_SPAN, readSpan, SpanSums } from "script/history.js";
import { findFunctions } from "script/search.js";
import { Sums } from "script/sums.js";

/**
 * @typedef {import("script/data.js").Choice & {
 *   includes: (series: import("script/data.js").Series) => boolean
 * }} ThreadChoice
 */

/** @type {ThreadChoice[]} The first leaves out the idle threads, if there are any. */
export const threadChoices = data.choices.map((choice) => {
  const own = new Set(choice.sides.flatMap((set) => data.sets[set].series));
  return { ...choice, includes: (series) => own.has(data.series.indexOf(series)) };
});
const allThreads = threadChoices.find(({ id }) => id === "all") ?? threadChoices[0];

export const views = [
  { id: "flame", title: "Flame graph" },
  { id: "inverted", title: "Inverted" },
  { id: "pair", title: "Callers and callees" },
  ...(data.timeline ? [{ id: "timeline", title: "Timeline" }] : []),
  ...(data.lines ? [{ id: "lines", title: "Lines" }] : []),
  { id: "threads", title: "Threads" },
];

/**
 * @param {ThreadChoice} threads
 * @param {number} side
 * @param {import("script/history.js").Span | undefined} span
 */
function sumsOf(threads, side, span) {
  const chosen = lives.filter(({ series }) => threads.includes(series));
  if (span && data.history) return new SpanSums(data.history, chosen, span);
  return new Sums(data.sets[threads.sides[side]], data.sides[side]?.runs ?? 1);
}

export class Scene {
  /**
   * @param {import("script/address.js").State} state
   * @param {Scene} [last] Lends what has not changed.
   */
  constructor(state, last) {
    /** @type {import("script/address.js").State} */
    this.state = state;
    this.view = (views.find(({ id }) => id === state.view) ?? views[0]).id;
    const named = (/** @type {unknown} */ name) => data.metrics.findIndex((m) => m.name === name);
    this.metric = named(state.metric) < 0 ? named(data.firstMetric) : named(state.metric);
    /** @type {import("script/history.js").Span | undefined} What is shown, unless that is the whole run. */
    this.span = readSpan(state.span);
    if (!this.hasMetric(this.metric)) this.metric = named("time");
    this.descriptor = data.metrics[this.metric];

    const chosenThreads = threadChoices.find(({ id }) => id === state.thread);
    /** @type {ThreadChoice} A slow call, or what it waits for, may be in one that hardly runs. */
    this.namedThreads = chosenThreads ?? allThreads;
    // Only the wall time of waiting threads would drown that of the others.
    const leavesOut = this.descriptor.name === "time" && this.view !== "timeline";
    /** @type {ThreadChoice} */
    this.threads = chosenThreads ?? (leavesOut ? threadChoices[0] : allThreads);

    /** @type {import("script/sums.js").AnySums[]} The base side, if there is one, and the new. */
    this.sides =
      last?.threads === this.threads && last.state.span === state.span
        ? last.sides
        : this.threads.sides.map((_, side) => sumsOf(this.threads, side, this.span));
    this.current = this.sides[this.sides.length - 1];
    /** The side that gives the widths. */
    this.shown = state.side === "base" ? this.sides[0] : this.current;

    /** @type {string} */
    this.search = state.search?.trim() ?? "";
    /** @type {import("script/search.js").Finds | undefined} There only during a search. */
    this.finds = undefined;
    if (this.search)
      this.finds = last?.search === this.search ? last.finds : findFunctions(this.search);
    /** @type {boolean[] | undefined} */
    this.found = this.finds?.found;

    const [chosen] = readPath(state.function);
    /** The function whose details are shown. */
    this.subject = chosen ?? this.costliest();
  }

  /** @param {number} metric */
  hasMetric(metric) {
    return metric >= 0 && (!this.span || METRICS_OF_SPAN.includes(data.metrics[metric].name));
  }

  /** @param {number} fn */
  hasRun(fn) {
    return this.sides.some(
      ({ functions }) =>
        functions.of("self", CALLS)[fn] || functions.of("total", this.metric)[fn] > 0,
    );
  }

  /**
   * @param {number} fn
   * @returns {"" | "removed" | "added"} Whether only the base has run it, or only the new side.
   */
  fateOf(fn) {
    if (!isComparison) return "";
    const [before, after] = this.sides.map(({ functions }) =>
      data.metrics.some((_, metric) => functions.of("total", metric)[fn] > 0),
    );
    return before === after ? "" : before ? "removed" : "added";
  }

  /** The function with the greatest figure of its own or, in a comparison, change. */
  costliest() {
    const isAsInReport = this.threads === threadChoices[0] && !this.span;
    if (data.busiest !== undefined && isAsInReport && this.descriptor.name === "time")
      return data.busiest;
    const [after, before] = [this.current, this.sides[0]].map((sums) =>
      sums.functions.of("self", this.metric),
    );
    let [best, most] = [NO_FUNCTION, -Infinity];
    for (let fn = 0; fn < after.length; fn++) {
      const cost = isComparison ? Math.abs(after[fn] - before[fn]) : after[fn];
      if (cost > most && this.hasRun(fn)) [best, most] = [fn, cost];
    }
    return best;
  }
}
