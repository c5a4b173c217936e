#!/usr/bin/env bash
# demo.sh TOOLCHAIN: builds the Duktape JavaScript engine with the toolchain's
# clang and no profiling flag, runs a script in it and prints the report.
set -euo pipefail

toolchain=$(realpath "${1:?usage: demo.sh TOOLCHAIN}")
programs=$(dirname "$(realpath "$0")")/programs
duktape=/usr/share/duktape

show() {
  echo "\$ ${*#"$toolchain/bin/"}"
  "$@"
}

mkdir -p "$toolchain/demo"
cd "$toolchain/demo"
rm -f ./*.ppp
cp "$duktape"/{duktape.c,duktape.h,duk_config.h} .
cp "$programs"/{interpreter.c,interpreter.js,Workload.h} .
show "$toolchain/bin/clang" -O2 -I. interpreter.c duktape.c -lm -o interpreter
show ./interpreter 100 interpreter.js
show "$toolchain/bin/ppprofiler" report
echo
echo "The profile is in $PWD. 'ppprofiler --help' lists the other views."
