// The address, the keyboard, and the look in each scheme and at each width.

const assert = require("node:assert/strict");

const whatIsShown = async (user, page) => ({
  controls: await page.$$eval("select, input", (all) => all.map(({ value }) => value)),
  frame: await user.hover("flame", 2, 0.9),
  functions: await user.cells("functions"),
  selected: await user.text("selected"),
  matches: await user.text("matches"),
});

exports.addressHoldsTheState = async (user, page) => {
  await user.open("parser.html");
  const earlier = [];
  for (const step of [
    () => page.selectOption("#thread", { label: "parser (tid 100)" }),
    () => user.click("flame", 2, 0.3),
    () => page.selectOption("#metric", "calls"),
    () => page.click("#functions th:has-text('Function') button"),
    () => page.click("#functions td:has-text('less')"),
    () => page.locator("#search").pressSequentially("node"),
  ]) {
    earlier.push(await whatIsShown(user, page));
    await step();
    assert.notDeepEqual(await whatIsShown(user, page), earlier.at(-1));
  }
  const [last, { hash }] = [await whatIsShown(user, page), new URL(page.url())];
  await user.reload();
  assert.deepEqual(await whatIsShown(user, page), last);
  for (const expected of earlier.reverse()) {
    await user.back();
    assert.deepEqual(await whatIsShown(user, page), expected);
  }
  await user.open("parser.html", hash);
  assert.deepEqual(await whatIsShown(user, page), last);

  await user.open("parser.html", "#view=x&thread=x&metric=peak&zoom=%&function=.&match=9&sort=x");
  assert.deepEqual(await whatIsShown(user, page), earlier.at(-1));
};

exports.keyboard = async (user, page) => {
  await user.open("parser.html");
  await user.press("g", "ArrowDown", "ArrowDown", "ArrowRight");
  assert.match(await user.text("hover"), /^less:/);
  await user.press("ArrowLeft", "Enter");
  assert.equal(await user.text("selected"), "yaml::Parser::parse");
  assert.equal(await user.focus(), "flame");
  assert.match(await user.hover("flame", 2, 0.99), /^yaml::Parser::parse/);
  await user.press("-");
  assert.match(await user.hover("flame", 1, 0.99), /^main/);
  await user.press("Escape");
  assert.match(await user.hover("flame", 1, 0.98), /^index/);

  await user.press("f", "ArrowDown", "Enter");
  assert.equal(await user.focus(), `functions ${await user.text("selected")}`);
  await user.press("Home", "Enter", "d", "Tab", "Tab", "Tab", "Tab", "Enter");
  assert.equal(await user.text("selected"), "yaml::Parser::parse");
  assert.equal(await user.focus(), "callers main");

  await user.press("t", "m", "2");
  assert.equal(await page.inputValue("#metric"), "calls");
  assert.equal(await page.inputValue("#thread"), "all");
  assert.equal(await user.focus(), "inverted");
  await user.back();
  assert.equal(await user.focus(), "flame");
  await user.press("/", "m", "a", "Enter");
  assert.equal(await user.text("selected"), "main");
  await user.press("Escape", "?");
  assert.ok(await page.isVisible("#help"));
};

exports.keysWorkAfterAChoiceInAMenu = async (user, page) => {
  await user.open("parser.html");
  await page.focus("#metric");
  await user.press("ArrowUp", "2");
  assert.equal(await page.inputValue("#metric"), "calls");
  assert.equal(await user.focus(), "inverted");
};

exports.backReturnsToEachSearch = async (user, page) => {
  await user.open("parser.html");
  await user.press("/", "l", "e", "x", "Control+a", "n", "o", "Backspace", "Backspace", "m");
  for (const search of ["", "no", "lex", ""]) {
    await user.back();
    assert.equal(await page.inputValue("#search"), search);
  }
};

function luminance({ red, green, blue }) {
  const [r, g, b] = [red, green, blue].map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
}
const contrast = (a, b) => Math.exp(Math.abs(Math.log(luminance(a) / luminance(b))));

exports.lightAndDark = async (user, page) => {
  await user.open("parser.html");
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    await user.settleFrames();
    const [text, back] = await page.evaluate(() =>
      ["color", "backgroundColor"].map((property) => {
        const [red, green, blue] = getComputedStyle(document.body)[property].match(/\d+/g);
        return { red, green, blue };
      }),
    );
    assert.equal(luminance(back) < luminance(text), colorScheme === "dark");
    for (const level of [0, 1, 2, 3])
      assert.ok(contrast(text, await user.colour("flame", level, 0.2)) >= 4.5, colorScheme);
  }
};

// Runs in the page.
function figuresOnTwoLines() {
  const split = [];
  for (const { firstChild: text } of document.querySelectorAll("#summary, td:not(.name, .code)"))
    for (const { 0: figure, index } of text?.data?.matchAll(/\d\s([nµum]?s|[kMG]?B)\b/g) ?? []) {
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + figure.length);
      const tops = [...range.getClientRects()].map(({ top }) => top);
      if (Math.max(...tops) - Math.min(...tops) > 5) split.push(text.data);
    }
  return split;
}

exports.namesFitNarrowWindows = async (user, page) => {
  const usual = page.viewportSize();
  for (const [file, view] of [
    ["parser.html", "threads"],
    ["difference.html", "flame"],
    ["source.html", "lines"],
    ["locks.html", "threads"],
    ["toml.html", "lines&metric=allocations"],
    ["toml-twice.html", "flame"],
  ]) {
    await user.open(file, `#view=${view}`);
    for (const width of [1024, 900, 600, 360]) {
      await page.setViewportSize({ width, height: 700 });
      await user.settleFrames();
      const cramped = await page.$$eval("html, section, td.name, td.code", (all) =>
        all
          .filter((one) => one.checkVisibility())
          .filter((one) => one.scrollWidth > one.clientWidth || one.clientWidth < 130)
          .map((one) => one.textContent.slice(0, 40)),
      );
      const cut = await page.$$eval("td:not(.remark)", (all) =>
        all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.textContent),
      );
      const split = await page.evaluate(figuresOnTwoLines);
      assert.deepEqual([...cramped, ...cut, ...split], [], `${file} at ${width} px`);
    }
  }
  await page.setViewportSize(usual);
};
