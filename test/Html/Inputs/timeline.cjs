// The timeline. Its first level is the ruler, and each track starts with its title.

const assert = require("node:assert/strict");

const spanOf = (page) =>
  page.evaluate(() => {
    const fields = new URLSearchParams(location.hash.slice(1));
    return [fields.get("from"), fields.get("to")].map((ns) => Math.round(ns / 1e5) / 10);
  });

exports.fromAFunctionToItsSlowestCalls = async (user, page) => {
  await user.open("server.html");
  await page.click("#functions td:text-is('handle')");
  assert.equal(
    await user.text("spread"),
    "3 traced calls: median 3.00 ms, 99th percentile 41.0 ms, maximum 41.0 ms",
  );
  assert.deepEqual(await user.cells("slowest"), [
    ["worker (tid 200)", "10.0 ms", "41.0 ms"],
    ["worker (tid 200)", "52.0 ms", "3.00 ms"],
    ["worker (tid 200)", "1.00 ms", "1.00 ms"],
  ]);
  await page.click("#slowest td:has-text('41.0 ms')");
  await user.reload();
  assert.match(await user.text("hover"), /^handle: 41.0 ms, at 10.00 ms in worker/);
  assert.match(await user.hover("timeline", 4, 0.5), /^lookup: 40.0 ms, at 10.10 ms/);
  assert.match(await user.hover("timeline", 6, 0.5), /^logLoop: 60.0 ms.* in logger/);
  assert.match(await user.hover("timeline", 9, 0.5), /^parse: 30.0 ms.* in reloader/);
  await user.press("s");
  assert.match(await user.text("hover"), /^handle: 3.00 ms/);
  await user.press("ArrowDown");
  assert.match(await user.text("hover"), /^lookup: 400 µs/);
  await user.press("ArrowLeft", "Enter");
  assert.equal(await user.text("selected"), "lookup");
  assert.deepEqual(await spanOf(page), [5.1, 55.1]);
  assert.equal(await user.focus(), "timeline");
};

exports.theSlowestCallMayBeInAnIdleThread = async (user, page) => {
  const usual = page.viewportSize();
  await page.setViewportSize({ width: 360, height: 640 });
  await user.open("stuck.html");
  assert.equal(await page.inputValue("#thread"), "working");
  await page.click("#functions td:text-is('parse')");
  assert.equal((await user.names("slowest"))[0], "logger (tid 201)");
  // On a phone, that table is far below the view.
  await page.click("#slowest td");
  const { y, height } = await page.locator("#timeline").boundingBox();
  assert.ok(y > -1 && y + height < 641, `the timeline is at ${y}`);
  await page.setViewportSize(usual);
};

exports.zoomAndPan = async (user, page) => {
  await user.open("server.html", "#view=timeline");
  await page.click("#zoom-in");
  assert.deepEqual(await spanOf(page), [15, 45]);
  await user.press("g", "Shift+ArrowRight");
  assert.deepEqual(await spanOf(page), [22.5, 52.5]);

  const settles = async (gesture) => {
    const before = page.url();
    await gesture();
    await page.waitForURL((url) => url.href !== before);
    return spanOf(page);
  };
  await user.hover("timeline", 2, 0.25);
  const dragged = await settles(async () => {
    await page.mouse.down();
    await user.hover("timeline", 2, 0.75);
    await page.mouse.up();
  });
  assert.deepEqual(dragged, [7.5, 37.5]);
  await page.keyboard.down("Control");
  const [from, to] = await settles(() => page.mouse.wheel(0, -100));
  await page.keyboard.up("Control");
  assert.ok(to - from < 20 && Math.abs(from + 0.75 * (to - from) - 30) < 0.2, `${from} ${to}`);
  await user.back();
  assert.deepEqual(await spanOf(page), dragged);

  await page.selectOption("#thread", { label: "reloader (tid 202)" });
  assert.match(await user.hover("timeline", 2, 0.5), /^reload:/);
};

exports.manyCalls = async (user, page) => {
  await user.open("long.html", "#view=timeline");
  const drawn = await user.barsDrawnBy(() => page.click("#zoom-out"));
  assert.ok(drawn > 100 && drawn < 5000, `${drawn} calls`);

  // A deep track opens, and under recursion only the outermost call is listed.
  assert.doesNotMatch(await user.hover("timeline", 13, 0.05), /^descend/);
  await user.click("timeline", 3, 0.5);
  await user.click("timeline", 13, 0.05);
  assert.match(await user.text("hover"), /^descend: 91.0 ms/);
  assert.equal((await user.cells("slowest")).length, 1);
};

exports.shortCallsAreDropped = async (user, page) => {
  await user.open("few-calls.html", "#view=timeline");
  assert.match(await user.text("warnings"), /keeps the longest 7 of 10 calls/);
  await page.click("#functions td:text-is('handle')");
  assert.equal((await user.cells("slowest")).length, 2);
  assert.equal(await user.text("spread"), "");
};

exports.aPhoneIsToldOfNoKeys = async (user, page) => {
  const usual = page.viewportSize();
  await page.setViewportSize({ width: 360, height: 700 });
  await user.open("server.html", "#view=timeline");
  const hint = await page.getAttribute("#hover", "data-hint");
  await page.setViewportSize(usual);
  assert.match(hint, /^Drag to pan, and zoom with the buttons/);
};
