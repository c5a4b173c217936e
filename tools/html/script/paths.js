// The call paths of all threads and sides, as one tree. Nodes are numbered depth first from the
// root, 0, so those below a node are the ones up to its end.

import { data, NO_FUNCTION, unpack } from "script/data.js";

class Paths {
  constructor() {
    const depths = unpack(data.paths.depths);
    this.size = depths.length + 1;
    this.fn = new Int32Array(this.size).fill(NO_FUNCTION);
    this.fn.set(unpack(data.paths.functions), 1);
    this.parent = new Int32Array(this.size);
    /** The first node that comes after a node and is not below it. */
    this.end = new Int32Array(this.size).fill(this.size);
    this.depth = 0;
    const stack = [0];
    for (let node = 1; node < this.size; node++) {
      while (stack.length > depths[node - 1]) this.end[stack.pop() ?? 0] = node;
      this.parent[node] = stack[stack.length - 1];
      this.depth = Math.max(this.depth, stack.push(node));
    }
  }

  /**
   * Adds to each node's figure those of all below it.
   * @param {Float64Array} self
   * @param {number} [apart] A function whose figures are not added to its callers'.
   */
  withCallees(self, apart) {
    const { fn, parent } = this;
    const sums = self.slice();
    for (let node = this.size - 1; node > 0; node--)
      if (fn[node] !== apart) sums[parent[node]] += sums[node];
    return sums;
  }

  /** @param {(fn: number) => unknown} isWanted */
  nodesOf(isWanted) {
    const nodes = [];
    for (let node = 1; node < this.size; node++) if (isWanted(this.fn[node])) nodes.push(node);
    return nodes;
  }

  /** @param {number} subject */
  outermostOf(subject) {
    const nodes = [];
    for (
      let node = 1;
      node < this.size;
      node = this.fn[node] === subject ? this.end[node] : node + 1
    )
      if (this.fn[node] === subject) nodes.push(node);
    return nodes;
  }

  /**
   * The functions from the root down to a node.
   * @param {number} node
   */
  pathTo(node) {
    const path = [];
    for (; node; node = this.parent[node]) path.push(this.fn[node]);
    return path.reverse();
  }
}

export const paths = new Paths();
