// What a user sees of the page, and does to it.

const assert = require("node:assert/strict");
const { pathToFileURL } = require("node:url");

const LEVEL_HEIGHT = 19;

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

  text(id) {
    return this.page.textContent(`#${id}`);
  }

  cells(table) {
    return this.page.$$eval(`#${table} tbody tr`, (rows) =>
      rows.map((row) => [...row.cells].map((cell) => cell.textContent.replaceAll("\u00a0", " "))),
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
    await this.page.mouse.move(...(await this.point(canvas, level, share)));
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
