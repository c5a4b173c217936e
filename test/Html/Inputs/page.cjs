// page.cjs [CHECK...]: uses the pages that page.test has written, in one browser.

const { withPage } = require("./browser.cjs");
const { User } = require("./user.cjs");

const checks = {
  ...require("./counts.cjs"),
  ...require("./graphs.cjs"),
  ...require("./history.cjs"),
  ...require("./state.cjs"),
  ...require("./terminal.cjs"),
  ...require("./timeline.cjs"),
};
const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(checks);

withPage(async (page) => {
  for (const name of wanted)
    await checks[name](new User(page), page).catch((error) => {
      console.error(`${name}: ${error.stack}`);
      process.exitCode = 1;
    });
});
