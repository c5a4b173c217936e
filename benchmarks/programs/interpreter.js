// Calls, objects, strings, sorting, regular expressions, JSON and errors, in
// the ECMAScript 5 that Duktape speaks.

/** @param {number} n @returns {number} */
function fibonacci(n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

/** @param {number} count @param {number} seed */
function makeOrders(count, seed) {
  var orders = [];
  for (var i = 0; i < count; i++) {
    orders.push({ id: i, customer: "c" + ((i * 7919) % 97), total: (i * seed * 104729) % 1009 });
  }
  return orders;
}

/** @param {string} text */
function countCustomers(text) {
  /** @type {Object<string, boolean>} */
  var seen = {};
  (text.match(/c[0-9]+/g) || []).forEach(function (name) {
    seen[name.toUpperCase()] = true;
  });
  return Object.keys(seen).length;
}

/** @param {number} count */
function countFailures(count) {
  var failures = 0;
  for (var i = 0; i < count; i++) {
    try {
      JSON.parse(i % 2 ? "[1," : "[1]");
    } catch (error) {
      failures += error instanceof SyntaxError ? 1 : 0;
    }
  }
  return failures;
}

/** @param {number} units @param {number} seed */
function run(units, seed) {
  var sum = 0;
  for (var unit = 0; unit < units; unit++) {
    var orders = makeOrders(1200, seed).sort(function (a, b) {
      return a.total - b.total || a.id - b.id;
    });
    var text = JSON.stringify(orders);
    sum += JSON.parse(text)[unit % 700].id + countCustomers(text);
    sum += fibonacci(20) + countFailures(100);
  }
  return sum;
}
