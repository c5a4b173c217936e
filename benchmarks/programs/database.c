// A database: SQLite fills a shop's tables in memory, queries and updates them.

#include "Workload.h"

#include <sqlite3.h>
#include <stdio.h>

enum { Customers = 400, Orders = 4000 };

static const char Schema[] =
    "CREATE TABLE customers(id INTEGER PRIMARY KEY, name TEXT, city INT);"
    "CREATE TABLE orders(id INTEGER PRIMARY KEY, customer INT, cents INT,"
    "  item TEXT);"
    "CREATE INDEX by_customer ON orders(customer);";

static const char Queries[] =
    "SELECT city, count(*), sum(cents) FROM orders JOIN customers c"
    "  ON c.id = customer GROUP BY city ORDER BY 3 DESC, 1;"
    "SELECT item, cents FROM orders WHERE item LIKE '%7%' ORDER BY 1, 2;"
    "SELECT name, (SELECT max(cents) FROM orders WHERE customer = c.id)"
    "  FROM customers c ORDER BY name;"
    "SELECT sum(cents) OVER (PARTITION BY customer ORDER BY id) FROM orders"
    "  WHERE customer < 100;"
    "UPDATE orders SET cents = cents * 9 / 10 WHERE customer % 3 = 0;"
    "DELETE FROM orders WHERE cents < 2000;"
    "SELECT count(DISTINCT item), sum(cents) FROM orders;";

static void check(sqlite3 *Database, int Status) {
  if (Status != SQLITE_OK) {
    fprintf(stderr, "%s\n", sqlite3_errmsg(Database));
    exit(1);
  }
}

static int addToDigest(void *Context, int Count, char **Values, char **Names) {
  (void)Names;
  uint64_t *Digest = Context;
  for (int I = 0; I < Count; ++I)
    for (const char *Letter = Values[I]; Letter && *Letter; ++Letter)
      *Digest = *Digest * 31 + (unsigned char)*Letter;
  return 0;
}

/// Runs an INSERT Count times, with random numbers for its parameters.
static void insert(sqlite3 *Database, const char *Text, int Count,
                   uint64_t *Seed) {
  sqlite3_stmt *Statement;
  check(Database, sqlite3_prepare_v2(Database, Text, -1, &Statement, NULL));
  for (int I = 0; I < Count; ++I) {
    for (int J = sqlite3_bind_parameter_count(Statement); J > 0; --J)
      sqlite3_bind_int64(Statement, J, nextRandom(Seed, 10000));
    sqlite3_step(Statement);
    check(Database, sqlite3_reset(Statement));
  }
  sqlite3_finalize(Statement);
}

int main(int Argc, char **Argv) {
  uint64_t Seed = firstSeed();
  uint64_t Digest = 0;
  for (long Unit = unitsOfWork(Argc, Argv); Unit > 0; --Unit) {
    sqlite3 *Database;
    int Status = sqlite3_open(":memory:", &Database);
    check(Database, Status);
    check(Database, sqlite3_exec(Database, Schema, NULL, NULL, NULL));
    insert(Database, "INSERT INTO customers VALUES(NULL, hex(?), ? % 30)",
           Customers, &Seed);
    insert(Database, "INSERT INTO orders VALUES(NULL, ? % 400, ?, 'no. ' || ?)",
           Orders, &Seed);
    check(Database,
          sqlite3_exec(Database, Queries, addToDigest, &Digest, NULL));
    sqlite3_close(Database);
  }
  printf("%llu\n", (unsigned long long)Digest);
  return 0;
}
