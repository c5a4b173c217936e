#!/usr/bin/env bash
# live.sh PPPROFILER MODE: looks at ./server from outside while it runs.
set -euo pipefail

tool=$1
rm -f ./*.ppp
coproc SERVER { PPPROFILER_MODE=$2 PPPROFILER_FILE=live.ppp exec ./server; }
pid=$!
trap 'kill -KILL "$pid" 2>/dev/null || true' EXIT

ask() {
  echo "$@" >&"${SERVER[1]}"
  read -r _ <&"${SERVER[0]}"
}

ask e 100
"$tool" report
"$tool" snapshot -o first.ppp
ask l 7
"$tool" snapshot -o second.ppp
"$tool" diff --base first.ppp --new second.ppp --min-percent=0
echo overwrite
"$tool" merge -o live.ppp first.ppp 2>&1 && exit 1

ask s 0
echo top
"$tool" top --interval=300ms --count=1

kill -KILL "$pid"
wait "$pid" || true
echo killed
"$tool" top 2>&1 && exit 1
"$tool" report second.ppp
"$tool" report
