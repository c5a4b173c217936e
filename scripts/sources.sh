# Fetches Debian's source packages: LLVM's, and those of the benchmark.

readonly source_cache=${XDG_CACHE_HOME:-~/.cache}/ppprofiler

# Prints a deb-src line for each of the system's sources that offers clang.
source_list() {
  apt-cache madison "clang-$llvm_version" |
    awk -F '|' '{ split($3, place, " ") }
      match(place[2], "/[^/]+$") {
        print "deb-src", place[1], substr(place[2], 1, RSTART - 1), substr(place[2], RSTART + 1)
      }' | sort -u
}

# Downloads into the current directory, with a private list and state, so that
# the system's apt sources stay as they are.
download_source() {
  local package=$1
  mkdir -p lists/partial cache/archives/partial parts
  # Container images often come with apt's lists deleted.
  if [[ -z $(source_list) ]] && ((EUID == 0)); then
    quietly apt-get update || true
  fi
  source_list >sources.list
  local apt=(apt-get -o "Dir::Etc::SourceList=$PWD/sources.list"
    -o "Dir::Etc::SourceParts=$PWD/parts" -o "Dir::State::Lists=$PWD/lists"
    -o "Dir::Cache=$PWD/cache" -o APT::Sandbox::User="$(id -un)")
  quietly "${apt[@]}" update && quietly "${apt[@]}" source --download-only "$package"
}

# fetch_source PACKAGE DIR DEPTH [COMMAND...] makes DIR, unless it exists, from
# what lies DEPTH directories deep in the package, and runs COMMAND in it.
fetch_source() {
  local package=$1 directory=$2 depth=$3 work
  [[ ! -d $directory ]] || return 0
  uses_apt || return
  say "Fetching the source of $package into $directory"
  mkdir -p "$source_cache"
  work=$(mktemp -d "$source_cache/download.XXXXXX") || return
  # The tree gets its name only when whole, so an interrupted run leaves none.
  (
    trap 'rm -rf "$work"' EXIT
    cd "$work" && download_source "$package" && mkdir tree &&
      tar -xf ./*.orig.tar.*[z2] -C tree --strip-components="$depth" --no-same-owner &&
      (cd tree && quietly "${@:4}") && mv -T tree "$directory"
  ) || [[ -d $directory ]]
}

# Sets llvm_source, unless --llvm-source did.
require_llvm_source() {
  if [[ -n $llvm_source ]]; then
    [[ -f $llvm_source/llvm/CMakeLists.txt ]] ||
      fail "'$llvm_source' is not an llvm-project source tree: it has no llvm/CMakeLists.txt"
    return
  fi
  local version=$llvm_version
  if [[ -n $llvm ]]; then
    version=$("$llvm/bin/llvm-config" --version)
  fi
  llvm_source=$source_cache/llvm-project-$version
  fetch_source "llvm-toolchain-$llvm_version" "$llvm_source" 1 ||
    fail "could not fetch the source of LLVM $version with apt." \
      "Unpack llvm-project $version yourself, and pass --llvm-source DIR."
}

require_bench_sources() {
  require_packages bzip2 make tcl
  fetch_source sqlite3 "$source_cache/sqlite3" 1 make -f Makefile.linux-gcc TOP=. sqlite3.c ||
    fail "could not fetch the source of SQLite with apt." \
      "Put its sqlite3.c into $source_cache/sqlite3 yourself."
  fetch_source tcc "$source_cache/tcc" 0 ./configure ||
    fail "could not fetch the source of TinyCC with apt." \
      "Unpack and configure it in $source_cache/tcc yourself."
}
