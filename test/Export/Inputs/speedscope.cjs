// speedscope.cjs FILE...: prints the title and the table of times that
// speedscope itself makes of each file.

const { withPage } = require("../../Html/Inputs/browser.cjs");

withPage(async (page, open) => {
  for (const file of process.argv.slice(2)) {
    await open(require.resolve("speedscope/dist/release/index.html"));
    await page.setInputFiles("input[type=file]", file);
    await page.getByText("Sandwich").click();
    await page.getByText(/%\)$/).first().waitFor();
    console.log(file, (await page.innerText("body")).replace(/\s+/g, " "));
  }
});
