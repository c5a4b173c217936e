// The flame graph. It draws only the frames that are in sight and wide enough
// to see, so its cost does not grow with the profile.

export const FRAME_HEIGHT = 19;
const NARROWEST_FRAME = 0.5;
const NARROWEST_LABEL = 28;

/**
 * @typedef {object} Picture
 * @property {Float64Array} widths Each node's value, with all below it.
 * @property {(node: number) => string} label
 * @property {(node: number) => string} colour
 *
 * @typedef {{node: number, left: number, width: number}} Frame
 */

export class Flame {
  /**
   * @param {HTMLCanvasElement} canvas It sticks to the top of a box that scrolls.
   * @param {import("./model.js").Paths} paths
   */
  constructor(canvas, paths) {
    this.canvas = canvas;
    this.spacer = /** @type {HTMLElement} */ (canvas.parentElement);
    this.box = /** @type {HTMLElement} */ (this.spacer.parentElement);
    this.paths = paths;
    /** The node that fills the width. */
    this.zoom = 0;
    /** @type {Frame[][]} */
    this.levels = [];
    /** @type {Picture | undefined} */
    this.picture = undefined;
    this.box.addEventListener("scroll", () => this.paint());
  }

  /** @param {Picture} picture */
  show(picture) {
    this.picture = picture;
    if (!picture.widths[this.zoom]) this.zoom = 0;
    this.layOut(picture.widths);
    // Zooming in never moves what lies below the graph from under the pointer.
    const least = this.zoom ? this.box.clientHeight : 0;
    this.spacer.style.height = `${Math.max(this.levels.length * FRAME_HEIGHT, least)}px`;
    this.paint();
  }

  /** @param {Float64Array} widths */
  layOut(widths) {
    const width = this.box.clientWidth;
    this.levels = [[{ node: 0, left: 0, width }]];
    const ancestors = [];
    for (let node = this.zoom; node; node = this.paths.parent[node]) ancestors.push(node);
    for (const node of ancestors.reverse()) this.levels.push([{ node, left: 0, width }]);

    const scale = width / widths[this.zoom];
    for (let above = this.levels[ancestors.length]; ;) {
      /** @type {Frame[]} */
      const level = [];
      for (const frame of above) {
        let left = frame.left;
        const children = this.paths.children[frame.node]
          .filter((node) => widths[node] * scale >= NARROWEST_FRAME)
          .sort((a, b) => widths[b] - widths[a]);
        for (const node of children) {
          level.push({ node, left, width: widths[node] * scale });
          left += widths[node] * scale;
        }
      }
      if (!level.length) return;
      this.levels.push(level);
      above = level;
    }
  }

  paint() {
    const { canvas, box, picture } = this;
    const pen = canvas.getContext("2d");
    if (!picture || !pen) return;
    const [width, height] = [box.clientWidth, box.clientHeight];
    canvas.style.width = `${width}px`;
    canvas.style.height = `${height}px`;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    pen.textBaseline = "middle";

    const first = Math.floor(box.scrollTop / FRAME_HEIGHT);
    const inSight = this.levels.slice(first, first + Math.ceil(height / FRAME_HEIGHT) + 1);
    for (const [index, level] of inSight.entries()) {
      const top = (first + index) * FRAME_HEIGHT - box.scrollTop;
      for (const frame of level) {
        pen.fillStyle = picture.colour(frame.node);
        pen.fillRect(frame.left, top, Math.max(frame.width - 1, NARROWEST_FRAME), FRAME_HEIGHT - 1);
        if (frame.width < NARROWEST_LABEL) continue;
        pen.fillStyle = "#1d2430";
        const text = fitted(pen, picture.label(frame.node), frame.width - 8);
        pen.fillText(text, frame.left + 4, top + FRAME_HEIGHT / 2);
      }
    }
  }

  /**
   * The node under the pointer, if any.
   * @param {MouseEvent} event
   */
  nodeAt({ offsetX, offsetY }) {
    const level = this.levels[Math.floor((offsetY + this.box.scrollTop) / FRAME_HEIGHT)];
    return level?.find(({ left, width }) => offsetX >= left && offsetX < left + width)?.node;
  }
}

/**
 * Drops a name's outer scopes, and then its end, until it fits.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} name
 * @param {number} room
 */
function fitted(pen, name, room) {
  for (;;) {
    const { width } = pen.measureText(name);
    if (width <= room) return name;
    const inner = name.replace(/^\w+::/, "");
    if (inner === name) return `${name.slice(0, Math.max((name.length * room) / width - 2, 1))}…`;
    name = inner;
  }
}
