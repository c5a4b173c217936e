#!/usr/bin/env bash
# run.sh BUILD_DIR [LIBFUZZER_OPTION...]: fuzzes the reader of profiles, for ten
# minutes unless an option says otherwise. The corpus grows in BUILD_DIR/fuzz,
# or in the directory that PPPROFILER_FUZZ_DIR names.
set -euo pipefail

build=$(realpath "${1:?usage: run.sh BUILD_DIR [LIBFUZZER_OPTION...]}")
tests=$(realpath "$(dirname "$0")/../../test")
work=${PPPROFILER_FUZZ_DIR:-$build/fuzz}

cmake --build "$build" --target ppprofiler-reader-fuzzer
mkdir -p "$work"/{corpus,seeds}
cd "$work"
for example in "$tests"/Report/Inputs/*.txt; do
  python3 "$tests/Report/Inputs/write_profile.py" "$example" "seeds/${example##*/}.ppp"
done
exec "$build/bin/ppprofiler-reader-fuzzer" -max_total_time=600 -timeout=5 \
  -malloc_limit_mb=64 "${@:2}" corpus seeds "$tests"/Fixtures/Inputs/version-*
