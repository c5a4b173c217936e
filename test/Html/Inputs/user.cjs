// What a user sees of the page, and does to it.

const assert = require("node:assert/strict");
const { pathToFileURL } = require("node:url");

const LEVEL_HEIGHT = 19;

let lastHovered;

exports.User = class {
  constructor(page) {
    this.page = page;
  }

  async open(file, fragment = "") {
    await this.page.goto("about:blank");
    await this.page.goto(pathToFileURL(file).href + fragment);
    await this.settle();
  }

  async reload() {
    await this.page.reload();
    await this.settle();
  }

  async back() {
    await this.page.evaluate(
      () =>
        new Promise((done) => {
          addEventListener("popstate", () => done(), { once: true });
          history.back();
        }),
    );
  }

  settle() {
    return this.page.waitForSelector("body[aria-busy=false]");
  }

  // Lets the page hear of a scroll, a new size or a new scheme.
  settleFrames() {
    return this.page.evaluate(
      () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
    );
  }

  async text(id) {
    return (await this.page.textContent(`#${id}`)).replaceAll("\u00a0", " ");
  }

  cells(table) {
    return this.page.$$eval(`#${table} tbody tr`, (rows) =>
      rows.map((row) => [...row.cells].map((cell) => cell.textContent.replaceAll("\u00a0", " "))),
    );
  }

  // Also those behind "Show more".
  async allCells(table) {
    await this.page.evaluate((table) => {
      for (let more; (more = document.querySelector(`#${table} tfoot button`));) more.click();
    }, table);
    return this.cells(table);
  }

  titles(table) {
    return this.page.locator(`#${table} th`).allTextContents();
  }

  metrics() {
    return this.page.locator("#metric option").allTextContents();
  }

  // The next three act from inside the page, which is much quicker than the mouse and the keys.

  // Takes an entry of a menu, or a view.
  pick(control, value) {
    return this.page.evaluate(
      ([control, value]) => {
        if (control === "view") return document.querySelector(`#tabs [value=${value}]`).click();
        document.getElementById(control).value = value;
        document.getElementById(control).dispatchEvent(new Event("change"));
      },
      [control, value],
    );
  }

  // Selects a function in the table.
  choose(name) {
    return this.page.evaluate((name) => {
      for (;;) {
        const cells = [...document.querySelectorAll("#functions td.name")];
        const cell = cells.find(({ textContent }) => textContent === name);
        const more = document.querySelector("#functions tfoot button");
        if (cell) return cell.click();
        if (!more) throw new Error(`the table has no ${name}`);
        more.click();
      }
    }, name);
  }

  // What a graph says of its root, and of the widest frame on each step down from there.
  widestFrames(canvas, steps) {
    return this.page.evaluate(
      ([canvas, steps]) => {
        const press = (key) => {
          document.getElementById(canvas).dispatchEvent(new KeyboardEvent("keydown", { key }));
          return document.getElementById("hover").textContent;
        };
        const texts = [press("ArrowUp")];
        for (let step = 0; step < steps; step++) texts.push(press("ArrowDown"));
        for (let step = 0; step < steps; step++) press("ArrowUp");
        return texts;
      },
      [canvas, steps],
    );
  }

  async names(table) {
    return (await this.cells(table)).map(([name]) => name);
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  // The id and text of what has the focus, which must be in sight and marked.
  async focus() {
    const { where, isVisible } = await this.page.evaluate(() => {
      const focused = document.activeElement;
      const { top, bottom } = focused.getBoundingClientRect();
      const marked = focused.matches("canvas") ? focused.closest(".scroller") : focused;
      const isOutlined = getComputedStyle(marked).outlineStyle !== "none";
      return {
        where: `${focused.closest("[id]")?.id} ${focused.cells?.[0].textContent ?? ""}`.trim(),
        isVisible: isOutlined && top >= 0 && bottom <= innerHeight + 1,
      };
    });
    assert.ok(isVisible, `the focus on "${where}" cannot be seen`);
    return where;
  }

  // A place on a canvas: a level of those in sight, and a share of the width.
  async point(canvas, level, share) {
    const { x, y, width } = await this.page.locator(`#${canvas}`).boundingBox();
    return [x + width * share, y + (level + 0.5) * LEVEL_HEIGHT];
  }

  async hover(canvas, level, share) {
    const [x, y] = await this.point(canvas, level, share);
    // Firefox sends no event for a move to where the pointer is already.
    if (String([x, y]) === lastHovered) await this.page.mouse.move(x, y + 1);
    lastHovered = String([x, y]);
    await this.page.mouse.move(x, y);
    return this.text("hover");
  }

  async click(canvas, level, share, options) {
    await this.page.mouse.click(...(await this.point(canvas, level, share)), options);
  }

  // Of a frame's upper edge, which no label reaches.
  colour(canvas, level, share) {
    return this.page.$eval(
      `#${canvas}`,
      (drawn, [share, y]) => {
        const pen = drawn.getContext("2d");
        const [red, green, blue] = pen.getImageData(drawn.width * share, y, 1, 1).data;
        return { red, green, blue };
      },
      [share, level * LEVEL_HEIGHT + 1],
    );
  }

  async barsDrawnBy(action) {
    await this.page.evaluate(() => {
      const { prototype } = CanvasRenderingContext2D;
      window.fillRect ??= prototype.fillRect;
      window.drawn = 0;
      prototype.fillRect = function (...box) {
        window.drawn++;
        window.fillRect.apply(this, box);
      };
    });
    await action();
    return this.page.evaluate(() => window.drawn);
  }
};
