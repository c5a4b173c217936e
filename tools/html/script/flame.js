// A flame graph. It lays out only the frames that are wide enough to see, and little further down
// than is in sight, so its cost does not grow with the profile.

import { go, readPath, selecting, spellPath } from "script/address.js";
import { neutralColour } from "script/colours.js";
import { nameOf, NO_FUNCTION } from "script/data.js";
import { describeFrame, frameColour } from "script/frames.js";
import { Graph } from "script/graphs.js";
import { bindKeys } from "script/keys.js";
import { explain, NARROWEST_BAR, Surface } from "script/surface.js";

/**
 * @typedef {import("script/graphs.js").Frame} Frame
 * @typedef {{frame?: Frame, left: number, width: number}} Bar Has no frame if it stands for many.
 */

const CALLERS_IN_SIGHT = 2;
/** A level of callers takes a pass over their members, which may be most nodes. */
const LEVELS_AHEAD = { callers: 10, callees: 200 };

export class Flame {
  /**
   * @param {string} id The canvas's.
   * @param {"callers" | "callees"} towards
   * @param {"zoom" | "callers" | "callees"} field Holds the zoom in the address.
   * @param {import("script/scene.js").Scene} scene
   * @param {number} subject
   */
  constructor(id, towards, field, scene, subject) {
    this.field = field;
    this.scene = scene;
    this.graph = new Graph(towards, subject);
    /** The frame that fills the width. */
    this.zoom = this.graph.root;
    /** The frame that keys act on. */
    this.cursor = this.zoom;
    /** @type {Frame | undefined} The match that a search has stepped to. */
    this.marked = undefined;
    /** @type {Bar[][]} */
    this.levels = [];
    this.surface = new Surface(id, () => this.paint());
    this.listen(this.surface.canvas);
  }

  /** @param {HTMLCanvasElement} canvas */
  listen(canvas) {
    canvas.addEventListener("pointermove", (event) => {
      const frame = this.frameAt(event);
      explain(frame && describeFrame(this.scene, this.graph, frame), event);
    });
    canvas.addEventListener("click", (event) => {
      // The first click of a double one has put another frame under the pointer.
      if (event.detail > 1) return;
      const frame = this.frameAt(event);
      if (frame && event.shiftKey) this.select(frame);
      else if (frame) this.zoomTo(frame);
    });
    bindKeys(canvas, {
      ArrowUp: () => this.moveTo(this.cursor.parent),
      ArrowDown: () =>
        this.moveTo(this.framesAt(this.cursor.depth + 1).find((one) => one.parent === this.cursor)),
      ArrowLeft: () => this.moveAlong(-1),
      ArrowRight: () => this.moveAlong(1),
      Enter: () => this.zoomTo(this.cursor),
      "+": () => this.zoomTo(this.cursor),
      "-": () => this.zoomTo(this.zoom.parent ?? this.zoom),
      " ": () => this.select(this.cursor),
    });
  }

  weights() {
    return this.graph.weights(this.scene.shown, this.scene.metric);
  }

  /**
   * @param {import("script/scene.js").Scene} scene
   * @param {number} subject
   * @param {number[]} [marked] The path of a frame to point out.
   */
  show(scene, subject, marked) {
    this.scene = scene;
    if (subject !== this.graph.subject) this.graph = new Graph(this.graph.towards, subject);
    const zoom = this.graph.follow(readPath(scene.state[this.field]), this.weights());
    const hasMoved = zoom !== this.zoom;
    this.zoom = zoom;
    this.marked = marked && this.graph.follow(marked, this.weights());
    this.cursor = this.marked ?? (hasMoved ? zoom : this.cursor);
    this.layOut(this.cursor.depth);
    if (!this.barOf(this.cursor)) this.cursor = zoom;
    if (hasMoved) this.surface.scrollTo(zoom.depth - CALLERS_IN_SIGHT);
    if (this.marked) this.surface.reveal(this.marked.depth);
    this.paint();
    if (this.marked || this.surface.hasKeyboard()) this.explainCursor();
  }

  /** @param {number} neededDepth */
  layOut(neededDepth) {
    const { surface, zoom } = this;
    const weights = this.weights();
    const width = surface.box.clientWidth;
    const inSight = surface.levelsInSight();
    const deepest =
      Math.max(neededDepth, surface.firstLevel()) + inSight + LEVELS_AHEAD[this.graph.towards];
    this.levels = [];
    for (let frame = /** @type {Frame | undefined} */ (zoom); frame; frame = frame.parent)
      this.levels.push([{ frame, left: 0, width }]);
    this.levels.reverse();

    const scale = width / (zoom.sum(weights) || 1);
    for (let above = this.levels[zoom.depth]; this.levels.length < deepest;) {
      above = above.flatMap((bar) => this.barsBelow(bar, weights, scale));
      if (!above.length) break;
      this.levels.push(above);
    }
    const zoomTop = zoom.depth - CALLERS_IN_SIGHT;
    surface.setLevels(Math.max(this.levels.length, zoomTop > 0 ? zoomTop + inSight : 0));
  }

  /**
   * @param {Bar} bar
   * @param {Float64Array} weights
   * @param {number} scale
   */
  barsBelow({ frame: above, left }, weights, scale) {
    /** @type {Bar[]} */
    const bars = [];
    let narrowOnes = 0;
    for (const frame of above ? this.graph.childrenOf(above) : []) {
      const width = frame.sum(weights) * scale;
      if (width >= NARROWEST_BAR) bars.push({ frame, left, width });
      else narrowOnes += width;
    }
    bars.sort((a, b) => b.width - a.width);
    // A gap would read as the caller's own.
    if (narrowOnes >= NARROWEST_BAR) bars.push({ left, width: narrowOnes });
    for (const bar of bars) {
      bar.left = left;
      left += bar.width;
    }
    return bars;
  }

  paint() {
    const { surface, scene, graph } = this;
    this.layOut(this.cursor.depth);
    const [first, beyond] = surface.begin();
    for (let level = first; level < beyond; level++)
      for (const bar of this.levels[level] ?? [])
        if (bar.frame)
          surface.bar(level, bar, frameColour(scene, graph, bar.frame), nameOf(bar.frame.fn));
        else surface.bar(level, bar, neutralColour(), "(narrow frames)");
    const pointedOut = surface.hasKeyboard() ? this.cursor : this.marked;
    const bar = pointedOut && this.barOf(pointedOut);
    if (bar) surface.outline(pointedOut.depth, bar, surface.hasKeyboard() ? "focus" : "text");
  }

  /** @param {Frame} frame */
  barOf(frame) {
    return this.levels[frame.depth]?.find((bar) => bar.frame === frame);
  }

  /** @param {number} level */
  framesAt(level) {
    return this.levels[level]?.flatMap(({ frame }) => frame ?? []) ?? [];
  }

  /** @param {MouseEvent} event */
  frameAt(event) {
    const level = this.levels[this.surface.levelAt(event)];
    return level?.find(({ left, width }) => event.offsetX < left + width && event.offsetX >= left)
      ?.frame;
  }

  /** @param {number} step */
  moveAlong(step) {
    const frames = this.framesAt(this.cursor.depth);
    this.moveTo(frames[frames.indexOf(this.cursor) + step]);
  }

  /** @param {Frame | undefined} frame */
  moveTo(frame) {
    this.cursor = frame ?? this.cursor;
    this.surface.reveal(this.cursor.depth);
    this.paint();
    this.explainCursor();
  }

  explainCursor() {
    explain(describeFrame(this.scene, this.graph, this.cursor));
  }

  /** @param {Frame} frame */
  zoomTo(frame) {
    // To select another function would replace a graph that is about one.
    const selects = this.graph.subject === NO_FUNCTION && frame.fn !== NO_FUNCTION;
    go({
      [this.field]: spellPath(frame.path()),
      match: "",
      ...(selects ? selecting(frame.fn) : {}),
    });
  }

  /** @param {Frame} frame */
  select(frame) {
    if (frame.fn !== NO_FUNCTION) go(selecting(frame.fn));
  }
}
