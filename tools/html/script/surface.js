// A canvas that shows the part in sight of a tall stack of levels. It sticks to the top of a box
// that scrolls, so its size does not grow with what it shows.

import { darkScheme, styleColour } from "script/colours.js";
import { element } from "script/data.js";

export const LEVEL_HEIGHT = 19;
export const NARROWEST_BAR = 0.5;
const NARROWEST_LABEL = 28;
const LONGEST_LABEL = 400;

/**
 * Drops a name's outer scopes, and then its end, until it fits.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} name
 * @param {number} room
 */
function fitted(pen, name, room) {
  for (name = name.slice(0, LONGEST_LABEL); ;) {
    const { width } = pen.measureText(name);
    if (width <= room) return name;
    const inner = name.replace(/^\w+::/, "");
    if (inner === name) return `${name.slice(0, Math.max((name.length * room) / width - 2, 1))}…`;
    name = inner;
  }
}

/**
 * Says what the pointer or the keyboard is on, in the line below the graphs.
 * @param {string} [text] Without it, the line goes back to its hint.
 * @param {MouseEvent} [pointer] Gets a tooltip too.
 */
export function explain(text, pointer) {
  const [line, tooltip] = [element("hover"), element("tooltip")];
  line.textContent = text ?? line.dataset.hint ?? "";
  tooltip.hidden = !text || !pointer;
  if (!text || !pointer) return;
  tooltip.textContent = text;
  const left = Math.min(pointer.clientX + 12, innerWidth - tooltip.offsetWidth - 8);
  tooltip.style.translate = `${left}px ${pointer.clientY + 18}px`;
}

export class Surface {
  /**
   * @param {string} id The canvas's.
   * @param {() => void} paint
   */
  constructor(id, paint) {
    this.canvas = /** @type {HTMLCanvasElement} */ (element(id));
    this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    this.spacer = /** @type {HTMLElement} */ (this.canvas.parentElement);
    this.box = /** @type {HTMLElement} */ (this.spacer.parentElement);
    this.width = 0;
    this.height = 0;
    this.scrolled = 0;
    this.textColour = "";
    const paintIfShown = () => this.isShown() && paint();
    this.box.addEventListener("scroll", paintIfShown);
    this.canvas.addEventListener("focus", paintIfShown);
    this.canvas.addEventListener("blur", paintIfShown);
    this.canvas.addEventListener("pointerleave", () => explain());
    darkScheme.addEventListener("change", paintIfShown);
    new ResizeObserver(() => {
      if (this.box.clientWidth !== this.width || this.box.clientHeight !== this.height)
        paintIfShown();
    }).observe(this.box);
  }

  isShown() {
    return this.box.clientWidth > 0;
  }

  /** @param {number} levels */
  setLevels(levels) {
    this.spacer.style.height = `${levels * LEVEL_HEIGHT}px`;
  }

  firstLevel() {
    return this.box.scrollTop / LEVEL_HEIGHT;
  }

  levelsInSight() {
    return this.box.clientHeight / LEVEL_HEIGHT;
  }

  /** @param {number} level */
  scrollTo(level) {
    this.box.scrollTop = level * LEVEL_HEIGHT;
  }

  /**
   * Scrolls no further than it takes to show a level and its neighbours.
   * @param {number} level
   */
  reveal(level) {
    const least = level + 2 - this.levelsInSight();
    this.scrollTo(Math.min(Math.max(this.firstLevel(), least), level - 1));
  }

  /** Clears the canvas, and returns the first level in sight and the first beyond it. */
  begin() {
    const { canvas, box, pen } = this;
    [this.width, this.height, this.scrolled] = [box.clientWidth, box.clientHeight, box.scrollTop];
    canvas.style.width = `${this.width}px`;
    canvas.style.height = `${this.height}px`;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    pen.textBaseline = "middle";
    this.textColour = styleColour("text");
    const first = Math.floor(this.scrolled / LEVEL_HEIGHT);
    return [first, first + Math.ceil(this.height / LEVEL_HEIGHT) + 1];
  }

  /**
   * @param {number} level
   * @param {{left: number, width: number}} place
   * @param {string} colour
   * @param {string} label
   */
  bar(level, { left, width }, colour, label) {
    const { pen } = this;
    const top = level * LEVEL_HEIGHT - this.scrolled;
    pen.fillStyle = colour;
    pen.fillRect(left, top, width > 2 ? width - 1 : width, LEVEL_HEIGHT - 1);
    if (width < NARROWEST_LABEL) return;
    pen.fillStyle = this.textColour;
    pen.fillText(fitted(pen, label, width - 8), left + 4, top + LEVEL_HEIGHT / 2);
  }

  /**
   * @param {number} level
   * @param {{left: number, width: number}} place
   * @param {"focus" | "text"} colour
   */
  outline(level, { left, width }, colour) {
    const top = level * LEVEL_HEIGHT - this.scrolled;
    this.pen.strokeStyle = styleColour(colour);
    this.pen.lineWidth = 2;
    this.pen.strokeRect(left + 1, top + 1, Math.max(width - 3, 1), LEVEL_HEIGHT - 3);
  }

  hasKeyboard() {
    return this.canvas.matches(":focus-visible");
  }

  /** @param {MouseEvent} event */
  levelAt({ offsetY }) {
    return Math.floor((offsetY + this.box.scrollTop) / LEVEL_HEIGHT);
  }
}
