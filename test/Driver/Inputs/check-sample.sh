#!/usr/bin/env bash
# Usage: check-sample.sh PPPROFILER PROGRAM [CALL_PATH...]
#
# Runs a build of sample/, and checks its output and that it leaves one profile
# with exactly the given call paths: by default all, and for `none` no profile.

set -euo pipefail
ppprofiler=$1 program=$2
shift 2
(($#)) || set -- 'main 1' 'main;work 10' 'main;work;scale 10'

profiles=$(mktemp -d profiles.XXXXXX)
PPPROFILER_FILE=$profiles/%p.ppp "$program" 2>&1 | diff <(echo 'sum 165') -
count=$(find "$profiles" -type f | wc -l)
if [[ $1 == none ]]; then
  diff <(echo 0 files) <(echo "$count" files)
else
  diff <(echo 1 files) <(echo "$count" files)
  "$ppprofiler" export --format=folded --metric=calls "$profiles" | sort |
    diff <(printf '%s\n' "$@" | sort) -
fi
