// The strip of threads, on a run that warms up, naps and then flushes.

const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { assertOverlap, rangeOf, tableOf, terminal } = require("./screen.cjs");

const rowOf = async (user, name) =>
  (await user.cells("functions")).find(([own]) => own === name) ?? [];

// The range of a function's total that `report` has for the page's span.
function totalInReport(page, name) {
  const [from, to] = new URLSearchParams(new URL(page.url()).hash.slice(1)).get("span").split("-");
  const text = terminal("report", `--from=${from}us`, `--to=${to}us`, "phases.ppp");
  return rangeOf([tableOf(text, /self%/).find((cells) => cells.at(-2) === name)?.[2]]);
}

exports.aDragNarrowsAllViews = async (user, page) => {
  // A busy machine stretches the phases, so the profile says where they lie.
  const { functions, processes } = JSON.parse(readFileSync("phases.json"));
  const shareOf = (name) =>
    functions.find((row) => row.name === name).total_ns / processes[0].wall_ns;
  const drag = async (from, to) => {
    await page.mouse.move(...(await user.point("activity", 1, from)));
    await page.mouse.down();
    await page.mouse.move(...(await user.point("activity", 1, to)), { steps: 3 });
    await page.mouse.up();
  };
  const napping = shareOf("warmUp") + shareOf("nap") / 2;
  await user.open("phases.html");
  assert.match(await user.hover("activity", 1, napping), /0.0% running, .* 100% blocked/);
  assert.equal((await rowOf(user, "nap")).at(-1), "1");

  await drag(0.999, napping);
  await user.reload();
  assert.match(await user.text("span-text"), /^All views show .* no counts/);
  assert.deepEqual(await rowOf(user, "warmUp"), []);
  assert.match((await rowOf(user, "flush")).at(-1), /^~[\d.]+ m?s$/);
  assert.doesNotMatch(await user.text("functions"), /Calls/);
  await page.click("#functions td:text-is('flush')");
  assert.deepEqual(await user.names("callers"), ["main"]);
  await page.click("#tabs button:text-is('Lines')");
  assert.match((await user.cells("lines"))[0].at(-1), /^~[\d.]+ [µm]?s$/);
  assert.doesNotMatch(await user.text("lines"), /Count/);

  await page.click("#tabs button:text-is('Threads')");
  await drag(napping - shareOf("nap") / 4, napping + shareOf("nap") / 4);
  assert.deepEqual((await user.names("functions")).sort(), ["main", "nap"]);
  assert.equal((await user.cells("threads"))[0][2], "0");
  assertOverlap(rangeOf([(await rowOf(user, "nap")).at(-1)]), totalInReport(page, "nap"), "nap");

  await page.focus("#activity");
  await user.press("Enter");
  assert.match(await user.hover("activity", 1, 0.02), /100% blocked/);
  await user.press("Escape", "+", "+", "+", ...Array(20).fill("ArrowRight"));
  assert.deepEqual(await rowOf(user, "warmUp"), []);
  await page.click("#span-clear");
  assert.notDeepEqual(await rowOf(user, "warmUp"), []);

  await drag(0.001, napping);
  assert.deepEqual(await rowOf(user, "flush"), []);
  // Only samples place work in a span, and a busy machine may give none.
  if (totalInReport(page, "warmUp")[0] > 50e6) assert.ok((await rowOf(user, "warmUp")).length);
};

exports.sharesAreOfTheWholeSpan = async (user) => {
  await user.open("unsampled.html", "#span=1-999999999");
  assert.match(await user.text("span-text"), /not attributed to a function: [\d.]+ m?s/);
  const shares = (await user.cells("functions")).map(([, , , share]) => parseFloat(share));
  assert.ok(shares.reduce((sum, share) => sum + share) < 99, String(shares));
};

exports.thePageOfASpanHasNoCalls = async (user) => {
  await user.open("end.html");
  assert.match(await user.text("summary"), /A span has times, .* no counts/);
  assert.doesNotMatch(await user.text("functions"), /Calls|warmUp/);
  assert.match(await user.hover("flame", 1, 0.5), /^main: [^c]*$/);
};
