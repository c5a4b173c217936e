// The flame graphs and the tables, with the mouse.

const assert = require("node:assert/strict");
const { terminal } = require("./screen.cjs");

exports.flameGraph = async (user, page) => {
  await user.open("parser.html");
  assert.equal(await user.text("command"), "./parser 'big file.txt'");
  assert.equal(await user.hover("flame", 1, 0.5), "main: 100 ms (83.3%), self 11.0 ms, calls 1");
  assert.equal(await user.text("tooltip"), await user.text("hover"));
  assert.match(await user.hover("flame", 1, 0.9), /^index: 20.0 ms/);
  assert.match(await user.hover("flame", 3, 0.2), /^yaml::Lexer::next: ~50.0 ms .* 1,234,567$/);

  await user.click("flame", 2, 0.3);
  assert.equal(await user.text("selected"), "yaml::Parser::parse");
  assert.match(await user.hover("flame", 2, 0.98), /^yaml::Parser::parse/);
  assert.match(await user.hover("flame", 3, 0.75), /^yaml::Node\(const Node&\)/);
  await page.click("#reset");
  assert.match(await user.hover("flame", 1, 0.98), /^index/);
};

exports.shareIsOfTheMetric = async (user) => {
  await user.open("calls.html");
  const text = "yaml::Lexer::next: 1,234,567 calls (99.9%), self 1,234,567";
  assert.equal(await user.hover("flame", 3, 0.5), text);
};

exports.tables = async (user, page) => {
  await user.open("parser.html");
  const [first] = await user.cells("functions");
  assert.deepEqual(first.slice(0, 4), ["yaml::Lexer::next", "lexer.cpp:30", "~65.0 ms", "54.2%"]);
  await page.click("#functions th:has-text('Total') button");
  assert.equal((await user.names("functions"))[0], "main");
  await page.click("#functions th:has-text('Total') button");
  assert.equal((await user.names("functions"))[0], "tiny");

  assert.deepEqual(await user.cells("callers"), [
    ["yaml::Parser::parse", "~50.0 ms", "1,234,567"],
    ["index", "15.0 ms", "33"],
  ]);
  await page.click("#callers td:has-text('parse')");
  assert.deepEqual(await user.names("callees"), ["yaml::Lexer::next", "yaml::Node(const Node&)"]);
  assert.deepEqual(await user.cells("metrics"), [
    ["calls", "2", "1,234,609"],
    ["time", "~15.0 ms", "69.0 ms"],
  ]);

  assert.ok(!(await user.names("functions")).includes("waitLoop"));
  await page.selectOption("#thread", { label: "all" });
  assert.ok((await user.names("functions")).includes("waitLoop"));
};

exports.invertedGraph = async (user, page) => {
  await user.open("parser.html");
  await page.click("#tabs >> text=Inverted");
  const leaf = "yaml::Lexer::next: ~65.0 ms (54.2%), calls 1,234,600";
  assert.equal(await user.hover("inverted", 1, 0.2), leaf);
  assert.equal(await user.hover("inverted", 2, 0.2), "yaml::Parser::parse: ~50.0 ms (41.7%)");
  assert.equal(await user.hover("inverted", 2, 0.5), "index: 15.0 ms (12.5%)");
  assert.equal(await user.hover("inverted", 3, 0.2), "main: ~50.0 ms (41.7%)");
};

exports.recursion = async (user, page) => {
  await user.open("recursive.html");
  assert.equal(await user.text("selected"), "walk");
  assert.deepEqual(await user.cells("callers"), [
    ["main", "90.0 ms", "1"],
    ["walk (itself)", "0", "8"],
    ["visit", "0", "4"],
  ]);

  // The graphs have the figures of the tables, so each is as wide as the total.
  await page.click("#tabs >> text=Callers and callees");
  assert.match(await user.hover("callers-graph", 0, 0.5), /^walk: 90.0 ms/);
  assert.match(await user.hover("callers-graph", 1, 0.5), /^main: 90.0 ms/);
  assert.match(await user.hover("callees-graph", 0, 0.5), /^walk: 90.0 ms .* self 60.0 ms/);
  assert.match(await user.hover("callees-graph", 1, 0.1), /^leaf: 20.0 ms/);
  assert.match(await user.hover("callees-graph", 1, 0.3), /^visit: 10.0 ms/);
  await page.keyboard.down("Shift");
  await user.click("callees-graph", 1, 0.1);
  await page.keyboard.up("Shift");
  assert.equal(await user.text("callers-subject"), "leaf");
};

exports.zoomShowsTheCallees = async (user, page) => {
  await user.open("deep.html");
  await page.$eval("#flame-view .scroller", (box) => (box.scrollTop = 60 * 19));
  await user.settleFrames();
  await user.click("flame", 15, 0.1);
  assert.equal(await user.text("selected"), "level75");
  for (const again of [() => {}, () => user.reload()]) {
    await again();
    assert.match(await user.hover("flame", 2, 0.99), /^level75:/);
    assert.match(await user.hover("flame", 15, 0.1), /^level88:/);
  }
  await page.click("#reset");
  assert.match(await user.hover("flame", 1, 0.5), /^level1:/);
};

exports.search = async (user, page) => {
  await user.open("parser.html");
  const plain = await user.colour("flame", 3, 0.2);
  await page.locator("#search").pressSequentially("LEXER");
  assert.equal(await user.text("matches"), "1 function, 54.2% of all time");
  assert.notDeepEqual(await user.colour("flame", 3, 0.2), plain);
  assert.notDeepEqual(await user.colour("flame", 3, 0.2), await user.colour("flame", 1, 0.5));
  await user.press("Enter");
  assert.match(await user.text("matches"), /; match 1 of 2$/);
  assert.match(await user.text("hover"), /^yaml::Lexer::next: ~50.0 ms/);
  await page.click("#next");
  assert.match(await user.text("hover"), /^yaml::Lexer::next: 15.0 ms/);

  const yaml = ["yaml::Lexer::next", "yaml::Node(const Node&)", "yaml::Parser::parse"];
  for (const [typed, found] of [
    ["yaml::*", yaml],
    ["Parser::*se", [yaml[2]]],
    ["yaml::Parser::parse(char const*)", [yaml[2]]],
    ["_ZN4yaml5Lexer4nextEv", [yaml[0]]],
    ["src/node.h", [yaml[1]]],
    ["*.h", [yaml[1]]],
    ["lexer.cpp:30", [yaml[0]]],
    ["ars*se", [yaml[2]]],
    ["ars*x*y", []],
    ["[(", []],
  ]) {
    await page.fill("#search", typed);
    assert.deepEqual((await user.names("functions")).sort(), found, typed);
  }
  assert.equal(await user.text("matches"), "No match");
  await page.fill("#search", "waitLoop");
  assert.equal(await user.text("matches"), "No match in the chosen threads");
  await page.fill("#search", "yaml::*");
  assert.equal(await user.text("matches"), "3 functions, 70.0% of all time");

  // A step zooms in on a match that is too narrow to read.
  await page.fill("#search", "tiny");
  await user.press("Enter");
  assert.match(await user.hover("flame", 2, 0.9), /^tiny/);
};

exports.comparison = async (user, page) => {
  await user.open("difference.html");
  const command = "(./parser)";
  assert.equal(await user.text("base-side"), `parser.ppp ${command}: 219 ms, 1,235,857 calls`);
  assert.equal(await user.text("new-side"), `changed.ppp ${command}: 249 ms, 1,235,857 calls`);
  const lines = await user.cells("functions");
  assert.deepEqual(lines[0].slice(0, 2), ["less", "+60.0 ms 5.00×\n15.0 ms → 75.0 ms"]);
  assert.deepEqual(lines[1].slice(0, 2), [
    "yaml::Lexer::next",
    "~−30.0 ms 0.538×\n~65.0 ms → ~35.0 ms",
  ]);
  assert.match(await user.text("summary"), /^Times from a single run are noisy/);
  const sort = "std::sort: base 25.0 ms → new 85.0 ms (+60.0 ms, 3.40×), calls 1 → 1";
  assert.equal(await user.hover("flame", 2, 0.1), sort);
  assert.match(await user.hover("flame", 3, 0.4), /next: base ~50.0 ms → new ~20.0 ms \(~−30/);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    await user.settleFrames();
    const [grew, shrank] = [await user.colour("flame", 2, 0.1), await user.colour("flame", 3, 0.4)];
    assert.ok(grew.red > grew.blue + 50 && shrank.blue > shrank.red + 50, colorScheme);
  }
  await page.selectOption("#side", "base");
  assert.match(await user.hover("flame", 2, 0.1), /^yaml::Parser::parse/);
};

exports.aComparisonHasTheTotalsOfDiff = async (user) => {
  await user.open("toml-twice.html");
  const [, ...figures] = terminal("diff", "toml.ppp", "toml-longer.ppp").match(
    /calls (\S+) -> (\S+) .*?time (.*?) -> (.*?) \(/,
  );
  for (const [side, id] of ["base-side", "new-side"].entries())
    assert.equal(
      (await user.text(id)).split(": ")[1],
      `${figures[2 + side]}, ${figures[side]} calls`,
    );
};

exports.aFilesFunctionsAreFound = async (user, page) => {
  await user.open("initializer.html");
  for (const typed of ["scanner.cpp", "scanner"]) {
    await page.fill("#search", typed);
    assert.deepEqual((await user.names("functions")).sort(), [
      "scan",
      "{initializers of scanner.cpp}",
    ]);
  }
  await page.fill("#search", "vdbe*Exec");
  assert.deepEqual(await user.names("functions"), ["sqlite3VdbeExec"]);
};

exports.aLibraryFunctionsUsersAreFound = async (user, page) => {
  await user.open("joining.html");
  for (const [typed, found] of [
    ["pthread_join", "main"],
    ["malloc", "parse"],
    ["_int_m*c", "parse"],
  ]) {
    await page.fill("#search", typed);
    assert.deepEqual(await user.names("functions"), [found]);
    assert.equal(await user.text("matches"), "In a library, used by 1 function");
  }
};

exports.aFunctionThatWaitsForOthersIsNotSelected = async (user) => {
  await user.open("joining.html");
  assert.equal((await user.names("functions"))[0], "main");
  assert.equal(await user.text("selected"), "parse");
  await user.pick("metric", "wait");
  assert.equal(await user.text("selected"), "main");
};

exports.anImpossibleTimeReadsAsZero = async (user) => {
  await user.open("initializer.html");
  assert.match(terminal("report", "initializer.ppp"), /~0 .* scan/);
  assert.equal((await user.cells("functions")).find(([name]) => name === "scan")[2], "~0");
  await user.choose("scan");
  assert.deepEqual((await user.cells("callers"))[0].slice(0, 2), ["main", "~0"]);
  assert.match((await user.widestFrames("flame", 2))[2], /^scan: ~0 .* self ~0,/);
};

exports.anExactHalfIsRoundedAsInReport = async (user) => {
  await user.open("initializer.html");
  assert.match(terminal("report", "initializer.ppp"), /~12\.2 ms .* main/);
  assert.equal((await user.cells("functions")).find(([name]) => name === "main")[2], "~12.2 ms");
};

exports.aRemovedFunctionIsCalledSo = async (user, page) => {
  await user.open("removed.html");
  assert.equal(await user.text("selected"), "yaml::Lexer::next", "the largest change is a fall");
  await page.fill("#search", "index");
  assert.deepEqual(await user.names("functions"), ["index (removed)"]);
  assert.equal(await user.text("matches"), "1 removed function, base 9.1% → new 0.0% of all time");
};

exports.aDoubleClickZoomsOnce = async (user) => {
  await user.open("deep.html");
  await user.click("flame", 10, 0.1, { clickCount: 2 });
  assert.equal(await user.text("selected"), "level10");
};

exports.textStaysText = async (user, page) => {
  await user.open("awkward.html");
  const name = "</script><img src=x onerror=alert(1)>";
  assert.equal((await user.names("functions"))[0], name);
  assert.ok((await user.hover("flame", 2, 0.1)).startsWith(name));
  await page.fill("#search", name);
  await user.press("Enter", "Escape", "3");
  await user.reload();
  assert.equal(await user.text("callers-subject"), name);
  assert.equal(await page.locator("img, b, i, u").count(), 0);
};

// The work must not grow with the paths: a table stays short, and a graph draws only what can be
// seen.
exports.manyPaths = async (user, page) => {
  await user.open("wide.html");
  assert.equal((await user.cells("functions")).length, 100);
  const drawn = await user.barsDrawnBy(() => user.click("flame", 1, 0.5));
  assert.ok(drawn > 100 && drawn < 10000, `${drawn} frames`);
  await page.click("#functions tfoot button");
  await page.click("#functions tfoot button");
  assert.equal((await user.cells("functions")).length, 401);
};

exports.smallPathsAreDropped = async (user) => {
  await user.open("parser.html");
  const whole = await user.cells("functions");
  await user.open("few-paths.html");
  assert.match(await user.text("warnings"), /keeps the largest 5 of 11 call paths/);
  assert.deepEqual(await user.cells("functions"), whole);
  assert.match(await user.hover("flame", 1, 0.5), /^main: 100 ms \(83.3%\), self 11.0 ms/);
  assert.match(await user.hover("flame", 2, 0.65), /^\(small paths\): 20.0 ms/);
  assert.deepEqual((await user.cells("callers"))[1], ["index", "15.0 ms", "33"]);
};
