// The strip above the views: when the threads ran and waited, and the heap's size. A drag over it
// chooses the span that all views show.

import { go } from "script/address.js";
import { activityColour, styleColour } from "script/colours.js";
import { data, element, unpack } from "script/data.js";
import { duration, figure, moment, percent } from "script/format.js";
import { clocksOf, keptSpan, lives, readSpan, SpanSums, spellSpan } from "script/history.js";
import { bindKeys } from "script/keys.js";
import { drawRuler } from "script/ruler.js";
import { explain, LEVEL_HEIGHT, Surface } from "script/surface.js";

/** @typedef {import("script/history.js").Span} Span */

const LEAST_SPAN_PIXELS = 3;
const ACTIVITIES = /** @type {const} */ (["running", "runnable", "blocked"]);

/** @param {Span} span */
function spanText({ fromUs, toUs }) {
  const [fromNs, toNs] = [1000 * fromUs, 1000 * toUs];
  const at = (/** @type {number} */ ns) => moment(ns, (toNs - fromNs) / 100, toNs);
  return `${at(fromNs)} to ${at(toNs)} (${duration(toNs - fromNs)})`;
}

export class Activity {
  /**
   * @param {import("script/data.js").PackedHistory} history
   * @param {import("script/scene.js").Scene} scene
   */
  constructor(history, scene) {
    this.scene = scene;
    /** What is in sight. */
    this.range = keptSpan;
    /** @type {Span | undefined} What is chosen, or is being dragged over. */
    this.span = undefined;
    this.heap = { moments: unpack(history.heapMoments), bytes: unpack(history.heapBytes) };
    this.firstRow = this.heap.bytes.length ? 2 : 1;
    this.rows = data.series
      .map((series) => ({ series, lives: lives.filter((life) => life.series === series) }))
      .filter((row) => row.lives.length);
    /** @type {Map<string, Float64Array[]>} By row, range and width. */
    this.columns = new Map();

    element("history").hidden = false;
    element("history").style.setProperty("--rows", String(this.firstRow + this.rows.length));
    this.surface = new Surface("activity", () => this.paint());
    this.surface.setLevels(this.firstRow + this.rows.length);
    this.listenToPointer(this.surface.canvas);
    this.listenToKeys(this.surface.canvas);
    element("span-zoom").addEventListener("click", () => this.zoomToSpan());
    element("span-clear").addEventListener("click", () => go({ span: "", range: "" }));
  }

  /** @param {HTMLCanvasElement} canvas */
  listenToPointer(canvas) {
    /** @type {number | undefined} */
    let pressedAt;
    canvas.addEventListener("pointerdown", ({ offsetX, pointerId }) => {
      pressedAt = offsetX;
      canvas.setPointerCapture(pointerId);
    });
    /** @type {(from: number, to: number) => Span | undefined} */
    const between = (from, to) => {
      const [fromUs, toUs] = [Math.min(from, to), Math.max(from, to)].map((x) => this.timeAt(x));
      return Math.abs(to - from) < LEAST_SPAN_PIXELS ? undefined : { fromUs, toUs };
    };
    canvas.addEventListener("pointermove", (event) => {
      if (pressedAt === undefined) return explain(this.describe(event), event);
      this.span = between(pressedAt, event.offsetX);
      explain(this.span && spanText(this.span), event);
      this.paint();
    });
    canvas.addEventListener("pointerup", ({ offsetX }) => {
      if (pressedAt === undefined) return;
      const span = between(pressedAt, offsetX);
      go({ span: span ? spellSpan(span) : "" });
    });
    canvas.addEventListener("lostpointercapture", () => {
      pressedAt = undefined;
      this.show(this.scene);
    });
  }

  /** @param {HTMLCanvasElement} canvas */
  listenToKeys(canvas) {
    /** @type {(shift: number, factor: number) => () => void} */
    const change = (shift, factor) => () => {
      const { range } = this;
      const { fromUs, toUs } = this.span ?? range;
      const us = Math.min(Math.max((toUs - fromUs) * factor, 2), range.toUs - range.fromUs);
      const wantedUs = (fromUs + toUs - us) / 2 + shift * us;
      const startUs = Math.min(Math.max(wantedUs, range.fromUs), range.toUs - us);
      go({ span: spellSpan({ fromUs: startUs, toUs: startUs + us }) }, "span");
    };
    bindKeys(canvas, {
      ArrowLeft: change(-1 / 2, 1),
      ArrowRight: change(1 / 2, 1),
      "+": change(0, 1 / 2),
      "=": change(0, 1 / 2),
      "-": change(0, 2),
      Enter: () => this.zoomToSpan(),
      Escape: () => go({ span: "", range: "" }),
    });
  }

  zoomToSpan() {
    if (this.span) go({ range: spellSpan(this.span) });
  }

  /** @param {import("script/scene.js").Scene} scene */
  show(scene) {
    const { span, current, state } = scene;
    const range = readSpan(state.range) ?? keptSpan;
    if (spellSpan(range) !== spellSpan(this.range)) this.columns.clear();
    [this.scene, this.span, this.range] = [scene, span, range];
    let text = "Green is running, orange waiting for a CPU, grey blocked. Drag to select a span.";
    if (span && current instanceof SpanSums) {
      text = `All views show ${spanText(span)}. A span has times, but no counts.`;
      if (current.unseenNs.time > current.wallNs / 100)
        text += ` Time not attributed to a function: ${duration(current.unseenNs.time)}.`;
    }
    element("span-text").textContent = text;
    element("span-zoom").ariaDisabled = String(!span);
    element("span-clear").ariaDisabled = String(!span && !state.range);
    this.paint();
  }

  /** @param {number} x */
  timeAt(x) {
    const { fromUs, toUs } = this.range;
    return fromUs + (toUs - fromUs) * Math.min(Math.max(x / this.surface.width, 0), 1);
  }

  /** @param {number} us */
  pixelOf(us) {
    const { fromUs, toUs } = this.range;
    return ((us - fromUs) / (toUs - fromUs)) * this.surface.width;
  }

  /** @param {number} row */
  columnsOf(row) {
    const key = `${row} ${this.surface.width}`;
    const known =
      this.columns.get(key) ?? clocksOf(this.rows[row].lives, this.range, this.surface.width);
    this.columns.set(key, known);
    return known;
  }

  /** @param {number} us */
  heapAt(us) {
    const later = this.heap.moments.findIndex((one) => one > us);
    return this.heap.bytes[(later < 0 ? this.heap.bytes.length : later) - 1] ?? NaN;
  }

  /** @param {PointerEvent} event */
  describe(event) {
    const [level, us] = [this.surface.levelAt(event), this.timeAt(event.offsetX)];
    const at = moment(1000 * us, 1000 * (this.timeAt(1) - this.timeAt(0)));
    if (event.offsetY < LEVEL_HEIGHT) return undefined;
    if (level < this.firstRow)
      return `Heap at ${at}: ${figure({ unit: "bytes" }, this.heapAt(us))}`;
    const row = this.rows[level - this.firstRow];
    if (!row) return undefined;
    const parts = this.columnsOf(level - this.firstRow).map((ns) => ns[Math.floor(event.offsetX)]);
    const whole = parts[0] + parts[1] + parts[2];
    const shares = ACTIVITIES.map((name, part) => `${percent(parts[part], whole)} ${name}`);
    return `${row.series.title} at ${at}: ${whole ? shares.join(", ") : "not alive"}`;
  }

  /**
   * @param {number} level
   * @param {number} row
   */
  paintThreads(level, row) {
    const { pen, width, scrolled } = this.surface;
    const parts = this.columnsOf(row);
    const colours = ACTIVITIES.map(activityColour);
    const columnNs = (1000 * (this.range.toUs - this.range.fromUs)) / width;
    for (let x = 0; x < width; x++) {
      const whole = Math.max(parts[0][x] + parts[1][x] + parts[2][x], columnNs);
      let bottom = (level + 1) * LEVEL_HEIGHT - 1 - scrolled;
      parts.forEach((ns, part) => {
        const height = (ns[x] / whole) * (LEVEL_HEIGHT - 1);
        pen.fillStyle = colours[part];
        pen.fillRect(x, (bottom -= height), 1, height);
      });
    }
  }

  /** @param {number} level */
  paintHeap(level) {
    const { pen, width, scrolled } = this.surface;
    const { moments, bytes } = this.heap;
    const most = bytes.reduce((one, other) => Math.max(one, other), 1);
    const bottom = (level + 1) * LEVEL_HEIGHT - 1 - scrolled;
    pen.fillStyle = activityColour("heap");
    bytes.forEach((size, at) => {
      const left = Math.floor(this.pixelOf(moments[at]));
      const right = at + 1 < bytes.length ? Math.ceil(this.pixelOf(moments[at + 1])) : width;
      pen.fillRect(left, bottom, right - left, (-size / most) * (LEVEL_HEIGHT - 1));
    });
    return `Heap, up to ${figure({ unit: "bytes" }, most)}`;
  }

  paint() {
    const { surface, range, span } = this;
    if (!surface.isShown()) return;
    const [first, beyond] = surface.begin();
    const whole = { left: 0, width: surface.width };
    const levels = Math.min(beyond, this.firstRow + this.rows.length);
    for (let level = Math.max(first, 1); level < levels; level++) {
      const row = level - this.firstRow;
      if (row >= 0) this.paintThreads(level, row);
      const title = row < 0 ? this.paintHeap(level) : this.rows[row].series.title;
      surface.bar(level, whole, "transparent", title);
    }
    const [fromNs, toNs] = [1000 * range.fromUs, 1000 * range.toUs];
    drawRuler(surface, { fromNs, toNs, ns: toNs - fromNs });
    if (!span) return;
    const { pen, width, height } = surface;
    const [left, right] = [this.pixelOf(span.fromUs), this.pixelOf(span.toUs)];
    pen.fillStyle = styleColour("back");
    pen.globalAlpha = 0.6;
    pen.fillRect(0, 0, left, height);
    pen.fillRect(right, 0, width - right, height);
    pen.globalAlpha = 1;
    pen.fillStyle = styleColour("focus");
    for (const x of [left, right - 1]) pen.fillRect(x, 0, 1, height);
  }
}
