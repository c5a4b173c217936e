// Sortable tables of functions. Names go in as text, never as markup.

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: number) => number | string} value What it sorts by.
 * @property {(row: number) => string} text
 * @property {"name" | "location" | "change"} [kind]
 */

const PAGE = 200;

export class Table {
  /**
   * @param {HTMLElement} element
   * @param {number} sortedBy The index of a column.
   * @param {(row: number) => void} onChoose
   */
  constructor(element, sortedBy, onChoose) {
    this.element = element;
    this.sortedBy = sortedBy;
    this.isReversed = false;
    this.onChoose = onChoose;
    this.limit = PAGE;
    /** @type {Column[]} */
    this.columns = [];
    /** @type {number[]} */
    this.rows = [];
    /** @type {number | undefined} */
    this.chosen = undefined;
  }

  /**
   * @param {Column[]} columns
   * @param {number[]} rows
   */
  show(columns, rows) {
    this.columns = columns;
    this.rows = rows;
    this.render();
  }

  showMore() {
    this.limit *= 4;
    this.render();
  }

  hasMore() {
    return this.rows.length > this.limit;
  }

  /** Figures start with the greatest, and names with the first. */
  isAscending() {
    const { kind } = this.columns[this.sortedBy];
    return (kind === "name" || kind === "location") !== this.isReversed;
  }

  render() {
    const { value } = this.columns[this.sortedBy];
    const sign = this.isAscending() ? 1 : -1;
    this.rows.sort((a, b) => sign * (Number(value(a) > value(b)) - Number(value(a) < value(b))));
    const head = document.createElement("thead");
    head.insertRow().append(...this.columns.map((column, index) => this.heading(column, index)));
    const body = document.createElement("tbody");
    body.append(...this.rows.slice(0, this.limit).map((row) => this.line(row)));
    this.element.replaceChildren(head, body);
    this.element.hidden = !this.rows.length;
  }

  /**
   * @param {Column} column
   * @param {number} index
   */
  heading(column, index) {
    const cell = document.createElement("th");
    cell.className = column.kind ?? "";
    if (index === this.sortedBy) cell.ariaSort = this.isAscending() ? "ascending" : "descending";
    const button = cell.appendChild(document.createElement("button"));
    button.textContent = column.title;
    button.addEventListener("click", () => {
      this.isReversed = index === this.sortedBy && !this.isReversed;
      this.sortedBy = index;
      this.render();
    });
    return cell;
  }

  /** @param {number} row */
  line(row) {
    const line = document.createElement("tr");
    line.classList.toggle("chosen", row === this.chosen);
    line.tabIndex = 0;
    line.addEventListener("click", () => this.onChoose(row));
    line.addEventListener("keydown", ({ key }) => key === "Enter" && this.onChoose(row));
    for (const { kind, text, value } of this.columns) {
      const cell = line.insertCell();
      cell.textContent = text(row);
      cell.className = kind ?? "";
      if (kind === "name" || kind === "location") cell.title = text(row);
      if (kind === "change" && value(row)) cell.className = +value(row) > 0 ? "worse" : "better";
    }
    return line;
  }
}
