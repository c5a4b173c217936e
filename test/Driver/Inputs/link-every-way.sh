#!/usr/bin/env bash
# Usage: link-every-way.sh CLANG PPPROFILER LINKER

set -euxo pipefail
inputs=$(dirname "$0")
cc=("$1" -Werror "-fuse-ld=$3")
check=("$inputs/check-sample.sh" "$2" ./program)

"$1" -O2 -fPIC -ffunction-sections -fdata-sections -c "$inputs"/sample/*.c

ways=(-pie -no-pie -static '-Wl,--gc-sections' -s -rdynamic '-Wl,--as-needed,-z,now,--fatal-warnings')
# Gold cannot link a static PIE for stock clang either.
[[ $3 == gold ]] || ways+=(-static-pie)
[[ $3 == bfd ]] || ways+=('-Wl,--icf=all')
for way in "${ways[@]}"; do
  "${cc[@]}" "$way" main.o work.o -o program
  "${check[@]}"
done

echo '{ global: work; local: *; };' >exports.map
for way in -z,defs --gc-sections --version-script=exports.map -Bsymbolic --exclude-libs,ALL; do
  "${cc[@]}" -shared "-Wl,$way" work.o -o libwork.so
  "${cc[@]}" main.o ./libwork.so -o program
  "${check[@]}"
  gcc -O2 "$inputs/sample/main.c" ./libwork.so -o program
  "${check[@]}" 'work 10' 'work;scale 10'
done

"${cc[@]}" -r main.o work.o -o partial.o
"${cc[@]}" partial.o -o program
"${check[@]}"

ar rcs libwork.a work.o
"${cc[@]}" main.o -L. -Wl,--whole-archive -l:libwork.a -Wl,--no-whole-archive -o program
"${check[@]}"
