// The page's data, and its sums for the chosen threads.

/**
 * @typedef {object} Series Threads that are chosen together.
 * @property {string} title
 * @property {boolean} isNew
 * @property {boolean} isWaiting
 * @property {number[]} figures Node, calls, self time and sampled bits, in fours.
 * @property {number[]} crossCalls Caller, callee and calls, where the caller is not the parent.
 *
 * @typedef {object} Data
 * @property {string} command
 * @property {string} summary
 * @property {string[]} warnings
 * @property {number} minPercent
 * @property {number} baseRuns 0 unless two sides are compared.
 * @property {number} newRuns
 * @property {{name: string, fullName: string, location: string}[]} rows
 * @property {number[]} nodes Parent and row of each node after the root, 0. Parents come first.
 * @property {Series[]} series
 *
 * @typedef {{calls: number, selfNs: number, totalNs: number, sampled: number}} Totals
 */

export const SELF_SAMPLED = 1;
export const TOTAL_SAMPLED = 2;
/** The row of the root, which calls each thread's first functions. */
export const NO_ROW = -1;

/** The call paths of all threads and sides. */
export class Paths {
  /** @param {Data} data */
  constructor(data) {
    this.rowCount = data.rows.length;
    this.size = data.nodes.length / 2 + 1;
    this.parent = new Int32Array(this.size);
    this.row = new Int32Array(this.size).fill(NO_ROW);
    /** @type {number[][]} */
    this.children = Array.from({ length: this.size }, () => []);
    for (let node = 1; node < this.size; node++) {
      this.parent[node] = data.nodes[2 * node - 2];
      this.row[node] = data.nodes[2 * node - 1];
      this.children[this.parent[node]].push(node);
    }
    this.isOutermost = this.findOutermost();
  }

  /** Marks the nodes that have no ancestor of their own row. */
  findOutermost() {
    const marks = new Uint8Array(this.size);
    const onPath = new Int32Array(this.rowCount);
    const pending = [...this.children[0]];
    for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
      if (node < 0) {
        onPath[this.row[-node]]--;
        continue;
      }
      marks[node] = Number(onPath[this.row[node]]++ === 0);
      pending.push(-node);
      for (const child of this.children[node]) pending.push(child);
    }
    return marks;
  }
}

/** @returns {Totals} */
export function noTotals() {
  return { calls: 0, selfNs: 0, totalNs: 0, sampled: 0 };
}

/** The figures of some series, as means for one run. */
export class Sums {
  /**
   * @param {Paths} paths
   * @param {Series[]} series
   * @param {number} runs
   */
  constructor(paths, series, runs) {
    this.paths = paths;
    this.calls = new Float64Array(paths.size);
    this.selfNs = new Float64Array(paths.size);
    this.sampled = new Uint8Array(paths.size);
    /** @type {{caller: number, callee: number, calls: number}[]} */
    this.crossCalls = [];
    for (const { figures, crossCalls } of series) {
      for (let at = 0; at < figures.length; at += 4) {
        this.calls[figures[at]] += figures[at + 1] / runs;
        this.selfNs[figures[at]] += figures[at + 2] / runs;
        this.sampled[figures[at]] |= figures[at + 3];
      }
      for (let at = 0; at < crossCalls.length; at += 3) {
        const [caller, callee, calls] = crossCalls.slice(at, at + 3);
        this.crossCalls.push({ caller, callee, calls: calls / runs });
      }
    }
    this.totalNs = this.withSubtrees(this.selfNs);
    this.totalCalls = this.withSubtrees(this.calls);
    this.rows = Array.from({ length: paths.rowCount }, noTotals);
    for (let node = 1; node < paths.size; node++) this.add(this.rows[paths.row[node]], node);
  }

  /** @param {Float64Array} own */
  withSubtrees(own) {
    const sums = own.slice();
    for (let node = sums.length - 1; node > 0; node--) sums[this.paths.parent[node]] += sums[node];
    return sums;
  }

  /**
   * Counts time once under recursion.
   * @param {Totals} totals
   * @param {number} node
   */
  add(totals, node) {
    totals.calls += this.calls[node];
    totals.selfNs += this.selfNs[node];
    totals.sampled |= this.sampled[node] & SELF_SAMPLED;
    if (!this.paths.isOutermost[node]) return;
    totals.totalNs += this.totalNs[node];
    totals.sampled |= this.sampled[node];
  }

  /**
   * The callers and the callees of a row, by their rows. Each moment goes to
   * the caller of its outermost call, and to the callee of its innermost.
   * @param {number} subject
   */
  neighbours(subject) {
    const { parent, row, size } = this.paths;
    /** @type {Map<number, Totals>} */
    const callers = new Map();
    /** @type {Map<number, Totals>} */
    const callees = new Map();
    /** @type {(list: Map<number, Totals>, other: number) => Totals} */
    const entry = (list, other) => {
      const totals = list.get(other) ?? noTotals();
      list.set(other, totals);
      return totals;
    };
    const through = new Int32Array(size).fill(NO_ROW);
    for (let node = 1; node < size; node++) {
      const isCallee = row[parent[node]] === subject;
      if (isCallee) {
        entry(callees, row[node]).calls += this.calls[node];
        entry(callees, row[node]).sampled |= this.sampled[node];
      }
      if (row[node] === subject) {
        this.add(entry(callers, row[parent[node]]), node);
        continue;
      }
      through[node] = isCallee ? row[node] : through[parent[node]];
      if (through[node] !== NO_ROW) entry(callees, through[node]).totalNs += this.selfNs[node];
    }
    for (const { caller, callee, calls } of this.crossCalls) {
      for (const [from, change] of [
        [caller, calls],
        [parent[callee], -calls],
      ]) {
        if (row[callee] === subject) entry(callers, row[from]).calls += change;
        if (row[from] === subject) entry(callees, row[callee]).calls += change;
      }
    }
    return { callers, callees };
  }
}
