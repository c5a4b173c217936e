#!/usr/bin/env bash
# Usage: main-job.sh CLANG PPPROFILER
#
# Builds a JavaScript interpreter in a new directory outside the checkout, runs
# a script, and prints the script's output and the report.

set -euo pipefail
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT
cat >main.c <<'EOF'
#include "duktape.h"
#include <stdio.h>
int main(void) {
  duk_context *context = duk_create_heap_default();
  duk_eval_string(context, "function f(n) { return n < 2 ? n : f(n - 1) + f(n - 2); } f(27)");
  printf("f(27) = %d\n", duk_get_int(context, -1));
}
EOF
"$1" -O2 -I/usr/share/duktape main.c /usr/share/duktape/duktape.c -lm -o interpreter
./interpreter
"$2" report
