// The trees that flame graphs draw. A frame stands for a set of nodes, whatever the metric and the
// threads, and its children are worked out only when it is wide enough to show them. Under
// recursion, a function's callers are those of its outermost call, and its callees those of its
// innermost, as in analysis/Neighbours.h.

import { data, NO_FUNCTION } from "script/data.js";
import { paths } from "script/paths.js";

/** @typedef {import("script/sums.js").AnySums} Sums */

/** A frame with fewer members adds them up each time. */
const MANY_MEMBERS = 16;

export class Frame {
  /**
   * @param {number} fn
   * @param {Frame | undefined} parent
   * @param {Int32Array | number[]} members The nodes whose figures it has.
   */
  constructor(fn, parent, members) {
    this.fn = fn;
    this.parent = parent;
    this.members = members;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    /** @type {Frame[] | undefined} */
    this.children = undefined;
    /** @type {WeakMap<Float64Array, number> | undefined} */
    this.knownSums = members.length < MANY_MEMBERS ? undefined : new WeakMap();
  }

  /** @param {Float64Array} figures By node. */
  sum(figures) {
    let sum = this.knownSums?.get(figures);
    if (sum !== undefined) return sum;
    sum = 0;
    for (let at = 0; at < this.members.length; at++) sum += figures[this.members[at]];
    this.knownSums?.set(figures, sum);
    return sum;
  }

  /** The functions that lead from the root's children to it. */
  path() {
    const path = [];
    for (let frame = /** @type {Frame} */ (this); frame.parent; frame = frame.parent)
      path.push(frame.fn);
    return path.reverse();
  }
}

export class Graph {
  /**
   * @param {"callers" | "callees"} towards What a frame's children are.
   * @param {number} subject The function at the root, or NO_FUNCTION for the whole profile.
   */
  constructor(towards, subject) {
    this.towards = towards;
    this.subject = subject;
    const isWhole = subject === NO_FUNCTION;
    /** @type {import("script/sums.js").Extent} */
    this.extent = isWhole && towards === "callers" ? "self" : "total";
    let members = [0];
    if (towards === "callers")
      members = isWhole ? paths.nodesOf(() => true) : paths.outermostOf(subject);
    else if (!isWhole) members = paths.nodesOf((fn) => fn === subject);
    this.root = new Frame(subject, undefined, Int32Array.from(members));
    /** For each member, the node that its deepest known frame's children would show. */
    this.next = new Int32Array(towards === "callers" ? paths.size : 0);
    if (towards === "callers")
      for (const node of members) this.next[node] = isWhole ? node : paths.parent[node];
    /** Zero between uses. */
    this.tally = new Int32Array(data.functions.length);
    /** @type {WeakMap<Float64Array, Float64Array>} */
    this.knownWeights = new WeakMap();
  }

  /**
   * What each node adds to the width of a frame that it is a member of.
   * @param {Sums} sums
   * @param {number} metric
   */
  weights(sums, metric) {
    if (this.subject === NO_FUNCTION || this.towards === "callers")
      return sums.nodes.of(this.extent, metric);
    const self = sums.nodes.of("self", metric);
    const weights = this.knownWeights.get(self) ?? paths.withCallees(self, this.subject);
    this.knownWeights.set(self, weights);
    return weights;
  }

  /** @param {Frame} frame */
  childrenOf(frame) {
    frame.children ??= this.towards === "callers" ? this.callersOf(frame) : this.calleesOf(frame);
    return frame.children;
  }

  /** @param {Frame} frame */
  calleesOf(frame) {
    /** @type {Map<number, number[]>} */
    const groups = new Map();
    for (const node of frame.members)
      for (let child = node + 1; child < paths.end[node]; child = paths.end[child]) {
        const fn = paths.fn[child];
        if (fn !== this.subject && !groups.get(fn)?.push(child)) groups.set(fn, [child]);
      }
    return Array.from(groups, ([fn, members]) => new Frame(fn, frame, members));
  }

  /**
   * Sorts the members by caller in place, so that all levels share one array.
   * @param {Frame} frame
   */
  callersOf(frame) {
    const { next, tally } = this;
    const members = /** @type {Int32Array} */ (frame.members);
    const unsorted = members.slice();
    const callers = [];
    for (let at = 0; at < unsorted.length; at++) {
      const node = next[unsorted[at]];
      if (node && !tally[paths.fn[node]]++) callers.push(paths.fn[node]);
    }
    let free = 0;
    const children = callers.map((fn) => {
      const first = free;
      free += tally[fn];
      tally[fn] = first;
      return new Frame(fn, frame, members.subarray(first, free));
    });
    for (let at = 0; at < unsorted.length; at++) {
      const node = next[unsorted[at]];
      members[node ? tally[paths.fn[node]]++ : free++] = unsorted[at];
      next[unsorted[at]] = paths.parent[node];
    }
    for (const fn of callers) tally[fn] = 0;
    return children;
  }

  /**
   * The last frame on a path that has any weight.
   * @param {number[]} path
   * @param {Float64Array} weights
   */
  follow(path, weights) {
    let frame = this.root;
    for (const fn of path) {
      const child = this.childrenOf(frame).find((one) => one.fn === fn);
      if (!child?.sum(weights)) break;
      frame = child;
    }
    return frame;
  }
}
