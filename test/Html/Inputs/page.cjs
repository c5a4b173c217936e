// Uses the pages that page.test has written, with the mouse and the keyboard.

const assert = require("node:assert/strict");
const { withPage } = require("./browser.cjs");

const FRAME_HEIGHT = 19;

const cells = (page, table) =>
  page.$$eval(`#${table} tbody tr`, (rows) =>
    rows.map((row) => [...row.cells].map((cell) => cell.textContent)),
  );
const names = async (page, table) => (await cells(page, table)).map(([name]) => name);

// A place in the flame graph: a level, and a share of the width.
async function frame(page, level, share) {
  const { width } = await page.locator("#flame").boundingBox();
  return { position: { x: width * share, y: (level + 0.5) * FRAME_HEIGHT } };
}

async function hover(page, level, share) {
  await page.hover("#flame", await frame(page, level, share));
  return page.textContent("#hover");
}

async function colour(page, level, share) {
  const { position } = await frame(page, level, share);
  const [red, green, blue] = await page.$eval(
    "#flame",
    (canvas, { x, y }) => [...canvas.getContext("2d").getImageData(x, y - 8, 1, 1).data],
    position,
  );
  return { red, green, blue };
}

async function flameGraph(page) {
  assert.equal(await page.textContent("#command"), "./parser 'big file.txt'");
  assert.equal(await hover(page, 1, 0.5), "main: 100 ms (83.3%), self 11.0 ms, calls 1");
  assert.match(await hover(page, 1, 0.9), /^index: 20.0 ms/);
  assert.match(await hover(page, 3, 0.2), /^yaml::Lexer::next: ~50.0 ms .* calls 1,234,567/);
  await page.screenshot({ path: "profile.png" });

  await page.click("#flame", await frame(page, 2, 0.3));
  assert.equal(await page.textContent("#selected"), "yaml::Parser::parse");
  assert.match(await hover(page, 2, 0.98), /^yaml::Parser::parse/);
  assert.match(await hover(page, 3, 0.75), /^yaml::Node\(const Node&\)/);
  await page.click("#reset");
  assert.match(await hover(page, 1, 0.98), /^index/);

  const plain = await colour(page, 3, 0.2);
  await page.locator("#search").pressSequentially("LEXER");
  assert.equal(await page.textContent("#matches"), "54.2% of the time");
  assert.deepEqual(await names(page, "functions"), ["yaml::Lexer::next"]);
  assert.notDeepEqual(await colour(page, 3, 0.2), plain);
  assert.notDeepEqual(await colour(page, 3, 0.2), await colour(page, 1, 0.5));
  await page.fill("#search", "");
}

async function tables(page) {
  const [first] = await cells(page, "functions");
  assert.deepEqual(first.slice(0, 4), ["yaml::Lexer::next", "lexer.cpp:30", "~65.0 ms", "54.2%"]);
  await page.click("#functions th:has-text('Total') button");
  assert.equal((await names(page, "functions"))[0], "main");
  await page.click("#functions th:has-text('Total') button");
  assert.equal((await names(page, "functions"))[0], "tiny");

  await page.click("#functions td:has-text('Lexer::next')");
  assert.deepEqual(await cells(page, "callers"), [
    ["yaml::Parser::parse", "~50.0 ms", "1,234,567"],
    ["index", "15.0 ms", "33"],
  ]);
  await page.click("#callers td:has-text('parse')");
  assert.deepEqual(await names(page, "callees"), ["yaml::Lexer::next", "yaml::Node(const Node&)"]);
}

async function threads(page) {
  assert.ok(!(await names(page, "functions")).includes("waitLoop"));
  await page.selectOption("#thread", { label: "all" });
  assert.ok((await names(page, "functions")).includes("waitLoop"));
  await page.selectOption("#thread", { label: "indexer (tid 101)" });
  assert.deepEqual((await names(page, "functions")).sort(), ["index", "yaml::Lexer::next"]);
  assert.match(await hover(page, 1, 0.1), /^index: 20.0 ms \(100.0%\)/);
}

async function difference(page) {
  const [first] = await cells(page, "functions");
  assert.deepEqual(first.slice(0, 2), ["less", "+60.0 ms"]);
  assert.equal(await hover(page, 2, 0.1), "std::sort: 25.0 ms → 85.0 ms, calls 1 → 1");
  const grew = await colour(page, 2, 0.1);
  assert.ok(grew.red > grew.blue + 50);
  assert.match(await hover(page, 3, 0.4), /^yaml::Lexer::next: 50.0 ms → 20.0 ms/);
  const shrank = await colour(page, 3, 0.4);
  assert.ok(shrank.blue > shrank.red + 50);
  await page.screenshot({ path: "difference.png" });
  await page.selectOption("#side", "base");
  assert.match(await hover(page, 2, 0.1), /^yaml::Parser::parse/);
}

async function awkwardNames(page) {
  assert.equal((await names(page, "functions"))[0], "</script><img src=x onerror=alert(1)>");
  assert.equal(await page.locator("img, b, i, u").count(), 0);
}

// The work must not grow with the paths: the table stays short, and the graph
// draws only what can be seen.
async function manyPaths(page) {
  assert.equal((await cells(page, "functions")).length, 200);
  await page.evaluate(() => {
    const { fillRect } = CanvasRenderingContext2D.prototype;
    window.drawn = 0;
    CanvasRenderingContext2D.prototype.fillRect = function (...box) {
      window.drawn++;
      fillRect.apply(this, box);
    };
  });
  await page.click("#flame", await frame(page, 1, 0.5));
  const drawn = await page.evaluate(() => window.drawn);
  assert.ok(drawn > 100 && drawn < 10000, `${drawn} frames`);
  await page.click("#more");
  assert.equal((await cells(page, "functions")).length, 641);
}

withPage(async (page, open) => {
  for (const [file, ...checks] of [
    ["parser.html", flameGraph, tables, threads],
    ["difference.html", difference],
    ["awkward.html", awkwardNames],
    ["many.html", manyPaths],
  ]) {
    await open(file);
    for (const check of checks) await check(page);
  }
});
