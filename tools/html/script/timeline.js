// The timeline. It draws at most one call for each pixel of each level in sight, and finds that one
// by bisection, so its cost does not grow with the trace.

import { go, selecting } from "script/address.js";
import { functionColour } from "script/colours.js";
import { element, nameOf } from "script/data.js";
import { countOf, moment } from "script/format.js";
import { bindKeys } from "script/keys.js";
import { drawRuler, TimeSpan } from "script/ruler.js";
import { explain, LEVEL_HEIGHT, Surface } from "script/surface.js";
import { readCall, showingCall, spellCall, tracks } from "script/tracks.js";

/**
 * @typedef {import("script/tracks.js").Call} Call
 * @typedef {import("script/tracks.js").Track} Track
 * @typedef {{track: Track, depth: number}} Lane A level of the timeline.
 */

/** The depth of the lane that has a track's title. */
const TITLE = -1;
/** One of several tracks shows this many levels until it is opened. */
const CLOSED_DEPTH = 6;
/** A gesture gets into the address once it has paused for this long. */
const SETTLING_MS = 200;
const LEAST_DRAG = 4;

export class Timeline {
  /** @param {import("script/scene.js").Scene} scene */
  constructor(scene) {
    this.scene = scene;
    this.span = new TimeSpan();
    /** @type {(Lane | undefined)[]} The first lies under the ruler. */
    this.lanes = [];
    /** @type {Set<Track>} Those that show all their levels. */
    this.opened = new Set();
    /** @type {Call | undefined} */
    this.selected = undefined;
    /** What keys act on: a lane, and a call's number unless that is a title. */
    this.cursor = { level: 1, index: 0 };
    this.settling = 0;
    this.surface = new Surface("timeline", () => this.paint());
    this.listenToPointer(this.surface.canvas);
    this.listenToKeys(this.surface.canvas);
    element("zoom-in").addEventListener("click", () => this.zoomBy(1 / 2));
    element("zoom-out").addEventListener("click", () => this.zoomBy(2));
  }

  /** @param {HTMLCanvasElement} canvas */
  listenToPointer(canvas) {
    /** @type {{x: number, y: number, span: TimeSpan, top: number} | undefined} */
    let press;
    let hasDragged = false;
    canvas.addEventListener("pointerdown", ({ clientX: x, clientY: y, pointerId }) => {
      [press, hasDragged] = [{ x, y, span: this.span, top: this.surface.firstLevel() }, false];
      canvas.setPointerCapture(pointerId);
    });
    canvas.addEventListener("lostpointercapture", () => (press = undefined));
    canvas.addEventListener("pointermove", (event) => {
      if (!press) {
        const call = this.callAt(event);
        return explain(call && this.describe(call), event);
      }
      const [right, down] = [event.clientX - press.x, event.clientY - press.y];
      hasDragged ||= Math.hypot(right, down) >= LEAST_DRAG;
      if (!hasDragged) return;
      this.surface.scrollTo(press.top - down / LEVEL_HEIGHT);
      this.slideTo(press.span.moved(-right * this.nsPerPixel()));
    });
    canvas.addEventListener("click", (event) => {
      if (hasDragged) return;
      const [lane, call] = [this.lanes[this.surface.levelAt(event)], this.callAt(event)];
      if (call) this.select(call, event.detail > 1);
      else if (lane?.depth === TITLE && event.offsetY >= LEVEL_HEIGHT) this.toggle(lane.track);
    });
    canvas.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
  }

  /** @param {WheelEvent} event A pinch on a touchpad comes as one with Ctrl. */
  turnWheel(event) {
    const sideways = event.shiftKey ? event.deltaX + event.deltaY : event.deltaX;
    if (event.ctrlKey || event.metaKey) {
      const factor = 2 ** Math.min(Math.max(event.deltaY / 50, -0.7), 0.7);
      this.slideTo(this.span.zoomed(factor, this.timeAt(event)));
    } else if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY)) {
      this.slideTo(this.span.moved(sideways * this.nsPerPixel()));
    } else {
      return;
    }
    event.preventDefault();
  }

  /** @param {HTMLCanvasElement} canvas */
  listenToKeys(canvas) {
    const choose = (/** @type {boolean} */ zooms) => {
      const [lane, call] = [this.lanes[this.cursor.level], this.cursorCall()];
      if (call) this.select(call, zooms);
      else if (lane) this.toggle(lane.track);
    };
    const pan = (/** @type {number} */ share) =>
      go(this.span.moved(share * this.span.ns).state(), "pan");
    bindKeys(canvas, {
      ArrowUp: () => this.moveToLevel(this.cursor.level - 1),
      ArrowDown: () => this.moveToLevel(this.cursor.level + 1),
      ArrowLeft: () => this.moveAlong(-1),
      ArrowRight: () => this.moveAlong(1),
      "Shift+ArrowLeft": () => pan(-1 / 4),
      "Shift+ArrowRight": () => pan(1 / 4),
      "+": () => this.zoomBy(1 / 2),
      "=": () => this.zoomBy(1 / 2),
      "-": () => this.zoomBy(2),
      Enter: () => choose(true),
      " ": () => choose(false),
    });
  }

  /** @param {import("script/scene.js").Scene} scene */
  show(scene) {
    const { state } = scene;
    const isAnotherCall = state.call !== (this.selected && spellCall(this.selected));
    clearTimeout(this.settling);
    this.scene = scene;
    this.span = new TimeSpan(Number(state.from), Number(state.to));
    const selected = (this.selected = readCall(state.call));
    const shown = tracks.filter(({ series }) => scene.threads.includes(series));
    const asked = state.open?.split(".").map((number) => tracks[Number(number)]) ?? [];
    this.opened = new Set(shown.length > 1 ? asked.filter(Boolean) : shown);
    if (selected && selected.track.depths[selected.index] >= CLOSED_DEPTH)
      this.opened.add(selected.track);
    this.lanes = [undefined];
    for (const track of shown)
      for (let depth = TITLE; depth < this.depthOf(track); depth++)
        this.lanes.push({ track, depth });
    this.surface.setLevels(this.lanes.length);

    if (!this.cursorCall() && this.lanes[this.cursor.level]?.depth !== TITLE) this.cursor.level = 1;
    if (selected && isAnotherCall && shown.includes(selected.track)) {
      this.cursor = { level: this.levelOf(selected), index: selected.index };
      this.surface.reveal(this.cursor.level + 2);
      this.surface.reveal(this.cursor.level);
    }
    this.paint();
    const pointedOut = this.surface.hasKeyboard() ? this.cursorCall() : selected;
    if (pointedOut) explain(this.describe(pointedOut));
  }

  /** @param {Track} track */
  depthOf(track) {
    return Math.min(track.levels.length, this.opened.has(track) ? Infinity : CLOSED_DEPTH);
  }

  /** @param {Call} call */
  levelOf({ track, index }) {
    const depth = track.depths[index];
    return this.lanes.findIndex((lane) => lane?.track === track && lane.depth === depth);
  }

  nsPerPixel() {
    return this.span.ns / this.surface.width;
  }

  /** @param {MouseEvent} event */
  timeAt({ offsetX }) {
    return this.span.fromNs + offsetX * this.nsPerPixel();
  }

  /** @param {Call} call */
  placeOf({ track, index }) {
    const pixel = (/** @type {number} */ ns) => (ns - this.span.fromNs) / this.nsPerPixel();
    const left = Math.max(pixel(track.starts[index]), 0);
    const right = Math.min(pixel(track.endOf(index)), this.surface.width + 1);
    return { left, width: right < 0 ? 0 : Math.max(right - left, 1) };
  }

  paint() {
    const { surface } = this;
    const [first, beyond] = surface.begin();
    const whole = { left: 0, width: surface.width };
    for (let level = first; level < beyond; level++) {
      const lane = this.lanes[level];
      if (lane?.depth === TITLE) surface.bar(level, whole, "transparent", this.titleOf(lane.track));
      else if (lane) this.paintCalls(level, lane);
    }
    const { selected } = this;
    if (selected && this.levelOf(selected) > 0 && this.placeOf(selected).width)
      surface.outline(this.levelOf(selected), this.placeOf(selected), "text");
    const call = this.cursorCall();
    if (surface.hasKeyboard())
      surface.outline(this.cursor.level, call ? this.placeOf(call) : whole, "focus");
    drawRuler(surface, this.span);
  }

  /**
   * @param {number} level
   * @param {Lane} lane
   */
  paintCalls(level, { track, depth }) {
    const calls = track.levels[depth];
    for (let at = track.firstUntil(calls, this.span.fromNs); at < calls.length;) {
      const place = this.placeOf({ track, index: calls[at] });
      if (place.left > this.surface.width) return;
      const fn = track.functions[calls[at]];
      this.surface.bar(level, place, functionColour(fn, this.scene.found), nameOf(fn));
      const paintedNs = this.span.fromNs + (place.left + place.width) * this.nsPerPixel();
      at = track.firstUntil(calls, paintedNs, at + 1);
    }
  }

  /** @param {Track} track */
  titleOf(track) {
    const hidden = track.levels.length - this.depthOf(track);
    if (hidden) return `▸ ${track.title}, ${countOf(hidden, "more level")}`;
    return (track.levels.length > CLOSED_DEPTH ? "▾ " : "") + track.title;
  }

  /** @param {Call} call */
  describe({ track, index }) {
    const start = moment(track.starts[index], this.nsPerPixel());
    const name = nameOf(track.functions[index]);
    return `${name}: ${track.durationText(index)}, at ${start} in ${track.title}`;
  }

  /**
   * @param {MouseEvent} event
   * @returns {Call | undefined}
   */
  callAt(event) {
    const lane = this.lanes[this.surface.levelAt(event)];
    if (!lane || lane.depth === TITLE || event.offsetY < LEVEL_HEIGHT) return undefined;
    const { index, gapNs } = lane.track.nearest(lane.depth, this.timeAt(event));
    return gapNs <= 2 * this.nsPerPixel() ? { track: lane.track, index } : undefined;
  }

  /** @returns {Call | undefined} */
  cursorCall() {
    const { level, index } = this.cursor;
    const lane = this.lanes[level];
    return lane && lane.track.depths[index] === lane.depth
      ? { track: lane.track, index }
      : undefined;
  }

  /** The middle of what is in sight of the cursor's call, or else of the timeline. */
  cursorTime() {
    const { fromNs, toNs } = this.span;
    const call = this.cursorCall();
    const start = Math.max(call?.track.starts[call.index] ?? fromNs, fromNs);
    const end = Math.min(call?.track.endOf(call.index) ?? toNs, toNs);
    return start <= end ? (start + end) / 2 : (fromNs + toNs) / 2;
  }

  /** @param {number} level */
  moveToLevel(level) {
    const lane = this.lanes[level];
    if (!lane) return;
    const isTitle = lane.depth === TITLE;
    this.moveTo(level, isTitle ? 0 : lane.track.nearest(lane.depth, this.cursorTime()).index);
  }

  /** @param {number} step */
  moveAlong(step) {
    const call = this.cursorCall();
    const calls = call?.track.levels[call.track.depths[call.index]] ?? [];
    const index = calls[calls.indexOf(this.cursor.index) + step];
    if (index !== undefined) this.moveTo(this.cursor.level, index);
  }

  /**
   * @param {number} level
   * @param {number} index
   */
  moveTo(level, index) {
    this.cursor = { level, index };
    this.surface.reveal(level);
    const call = this.cursorCall();
    const { fromNs, toNs, ns } = this.span;
    if (call && (call.track.starts[index] > toNs || call.track.endOf(index) < fromNs))
      this.slideTo(this.span.moved(call.track.starts[index] - fromNs - ns / 4));
    else this.paint();
    explain(call ? this.describe(call) : this.lanes[level]?.track.title);
  }

  /** @param {TimeSpan} span */
  slideTo(span) {
    this.span = span;
    this.paint();
    clearTimeout(this.settling);
    this.settling = setTimeout(() => this.surface.isShown() && go(span.state()), SETTLING_MS);
  }

  /** @param {number} factor */
  zoomBy(factor) {
    go(this.span.zoomed(factor, this.cursorTime()).state());
  }

  /**
   * @param {Call} call
   * @param {boolean} zooms
   */
  select(call, zooms) {
    const place = zooms ? showingCall(call) : { ...this.span.state(), call: spellCall(call) };
    go({ ...selecting(call.track.functions[call.index]), ...place });
  }

  /** @param {Track} track */
  toggle(track) {
    if (track.levels.length <= CLOSED_DEPTH) return;
    const opened = new Set(this.opened);
    if (!opened.delete(track)) opened.add(track);
    go({ open: Array.from(opened, ({ number }) => number).join("."), call: "" });
  }
}
