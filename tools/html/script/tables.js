// Sortable tables. Text goes in as text, never as markup. A table is one stop for the Tab key,
// besides its headings, and keeps the focus when its lines are replaced.

import { element } from "script/data.js";
import { withUnitsAttached } from "script/format.js";
import { bindKeys } from "script/keys.js";

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(line: number) => number | string} value What it sorts by.
 * @property {(line: number) => string} text
 * @property {"name" | "remark" | "note" | "change" | "share" | "code"} [kind]
 *
 * @typedef {object} Listing
 * @property {Column[]} columns
 * @property {number[]} lines Numbers that the columns understand.
 * @property {number} sortedBy The column to sort by until the user picks one; -1 is the last.
 * @property {(line: number) => void} onChoose
 * @property {number} [chosen]
 * @property {(line: number) => string} [classOf]
 */

const FIRST_LINES = 100;
const LONGEST_BROKEN_NAME = 1000;

/**
 * Lets a long name wrap between its parts before it wraps inside one.
 * @param {string} name
 */
function withBreaks(name) {
  const parts = name.length > LONGEST_BROKEN_NAME ? [name] : name.split(/(?<=::|[<(])/);
  return parts.flatMap((part) => [part, document.createElement("wbr")]);
}

export class Table {
  /**
   * @param {string} id
   * @param {(order: string) => void} [onSort] Takes over keeping the order.
   */
  constructor(id, onSort) {
    this.element = /** @type {HTMLTableElement} */ (element(id));
    /** A column's title, after a "-" if it is reversed. */
    this.order = "";
    this.onSort = onSort;
    this.limit = FIRST_LINES;
    /** Takes the focus when no line is left. */
    this.standIn = element("selected");
    /** @type {Listing} */
    this.listing = { columns: [], lines: [], sortedBy: 0, onChoose() {} };
    /** @type {number | undefined} The line that last had the focus. */
    this.cursor = undefined;
    bindKeys(this.element, {
      ArrowDown: () => this.moveBy(1),
      ArrowUp: () => this.moveBy(-1),
      PageDown: () => this.moveBy(10),
      PageUp: () => this.moveBy(-10),
      Home: () => this.moveBy(-Infinity),
      End: () => this.moveBy(Infinity),
    });
  }

  /** @param {Listing} listing */
  show(listing) {
    this.listing = listing;
    this.render();
  }

  render() {
    const { columns, lines, sortedBy } = this.listing;
    const sorted = columns.find(({ title }) => title === this.order.replace(/^-/, ""));
    const key = sorted ?? columns.at(sortedBy) ?? columns[0];
    const isReversed = Boolean(sorted) && this.order.startsWith("-");
    // Figures start with the greatest, and text with the first.
    const isAscending = ["name", "remark", "note", "code"].includes(key.kind ?? "") !== isReversed;
    // As in `diff`, a change ranks by its size, whichever way it goes.
    const rankOf = (/** @type {number} */ line) =>
      key.kind === "change" ? Math.abs(+key.value(line)) : key.value(line);
    const ranked = lines
      .map((line) => ({ line, value: rankOf(line) }))
      .sort((a, b) => (isAscending ? 1 : -1) * (+(a.value > b.value) - +(a.value < b.value)))
      .slice(0, this.limit)
      .map(({ line }) => line);

    const focused = this.element.contains(document.activeElement) ? document.activeElement : null;
    const focusedHeading = focused?.closest("th")?.cellIndex;
    const head = document.createElement("thead");
    const headings = columns.map((column) => {
      const heading = this.heading(
        column,
        (column === key && !isReversed ? "-" : "") + column.title,
      );
      if (column === key) heading.ariaSort = isAscending ? "ascending" : "descending";
      return heading;
    });
    head.insertRow().append(...headings);
    const body = document.createElement("tbody");
    for (const line of ranked) body.append(this.line(line));
    this.element.replaceChildren(head, body);
    if (lines.length > this.limit) this.addMoreButton(ranked[ranked.length - 1]);
    this.element.hidden = !lines.length;

    const stop = body.rows[Math.max(ranked.indexOf(this.cursor ?? NaN), 0)];
    if (stop) stop.tabIndex = 0;
    if (focusedHeading !== undefined) headings[focusedHeading]?.querySelector("button")?.focus();
    else if (focused) (stop ?? this.standIn).focus();
  }

  /** Brings the chosen line into sight, even from behind "Show more". */
  revealChosen() {
    const { lines, chosen } = this.listing;
    if (chosen === undefined) return;
    const row = () => this.element.querySelector("[aria-current]");
    while (!row() && this.limit < lines.length) {
      this.limit *= 3;
      this.render();
    }
    row()?.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} lastLine Gets the focus that the button had. */
  addMoreButton(lastLine) {
    const cell = this.element.createTFoot().insertRow().insertCell();
    cell.colSpan = this.listing.columns.length;
    const button = cell.appendChild(document.createElement("button"));
    button.textContent = `Show more of ${this.listing.lines.length.toLocaleString("en-US")}`;
    button.addEventListener("click", () => {
      this.limit *= 3;
      this.cursor = lastLine;
      this.render();
    });
  }

  /**
   * @param {Column} column
   * @param {string} order What a click asks for.
   */
  heading(column, order) {
    const cell = document.createElement("th");
    cell.className = column.kind ?? "";
    const button = cell.appendChild(document.createElement("button"));
    button.textContent = column.title;
    button.addEventListener("click", () => {
      if (this.onSort) return this.onSort(order);
      this.order = order;
      this.render();
    });
    return cell;
  }

  /** @param {number} line */
  line(line) {
    const { columns, chosen, onChoose, classOf } = this.listing;
    const row = document.createElement("tr");
    if (line === chosen) row.ariaCurrent = "true";
    row.className = classOf?.(line) ?? "";
    row.tabIndex = -1;
    row.addEventListener("focus", () => (this.cursor = line));
    row.addEventListener("click", () => onChoose(line));
    bindKeys(row, { Enter: () => onChoose(line), " ": () => onChoose(line) });
    for (const { kind, text, value } of columns) {
      const cell = row.insertCell();
      if (kind === "name") cell.append(...withBreaks(text(line)));
      else cell.textContent = kind === "code" ? text(line) : withUnitsAttached(text(line));
      cell.className = kind ?? "";
      if (kind === "name" || kind === "remark") cell.title = text(line);
      if (kind === "change" && value(line))
        cell.classList.add(+value(line) > 0 ? "worse" : "better");
    }
    return row;
  }

  /** @param {number} step */
  moveBy(step) {
    const rows = [...this.element.tBodies[0].rows];
    const from = rows.findIndex((row) => row === document.activeElement);
    const to = rows[Math.min(Math.max(from + step, 0), rows.length - 1)];
    for (const row of rows) row.tabIndex = row === to ? 0 : -1;
    to?.focus();
  }

  focus() {
    /** @type {HTMLElement | null} */ (this.element.querySelector("[tabindex='0']"))?.focus();
  }
}
