# Fetches the source that Debian built the installed LLVM from.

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
  local package=llvm-toolchain-$llvm_version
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
  local cache=${XDG_CACHE_HOME:-~/.cache}/ppprofiler
  llvm_source=$cache/llvm-project-$version
  [[ ! -d $llvm_source ]] || return 0

  local remedy="Unpack llvm-project $version yourself, and pass --llvm-source DIR."
  uses_apt || fail "LLVM's source is fetched with apt, which this system lacks." "$remedy"
  say "Fetching the source of LLVM $version into $llvm_source"
  mkdir -p "$cache"
  local work
  work=$(mktemp -d "$cache/download.XXXXXX")
  # The tree gets its name only when whole, so an interrupted run leaves none.
  (
    trap 'rm -rf "$work"' EXIT
    cd "$work" && download_source && mkdir tree &&
      tar -xf ./*.orig.tar.xz -C tree --strip-components=1 --no-same-owner &&
      mv -T tree "$llvm_source"
  ) || [[ -d $llvm_source ]] || fail "could not fetch the source of LLVM $version." "$remedy"
}
