#!/usr/bin/env bash
# exits.sh STATUS COMMAND...: succeeds if the command exits with that status.
# Its standard error goes to standard output.
"${@:2}" 2>&1
status=$?
if ((status != $1)); then
  echo "exit status $status, not $1" >&2
  exit 1
fi
