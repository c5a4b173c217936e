# Messages, and other helpers of every script.

say() {
  printf '== %s\n' "$*" >&2
}

# Prints each argument as a line, and stops.
fail() {
  printf '%s: error: %s\n' "${0##*/}" "$1" >&2
  if (($# > 1)); then
    printf '%s\n' "${@:2}" >&2
  fi
  exit 2
}

have() {
  command -v "$1" >/dev/null
}

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) && return
  printf '%s\n' "$output" >&2
  return 1
}
