# Installs missing Debian packages, or says what to install.

uses_apt() {
  have apt-get && have dpkg-query
}

is_installed() {
  [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$1" 2>/dev/null) == ?i* ]]
}

require_packages() {
  # Elsewhere, check_prerequisites looks for the programs themselves.
  if ! uses_apt || [[ -n ${PPPROFILER_SKIP_PACKAGES-} ]]; then
    return
  fi
  local package missing=()
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  ((EUID == 0)) || fail "packages are missing. Install them, then run this again:" \
    "  sudo apt-get install --no-install-recommends ${missing[*]}"
  say "Installing ${missing[*]}"
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=300)
  # One unreachable source of the system's need not stop the others.
  quietly "${apt[@]}" update || true
  quietly "${apt[@]}" install -y --no-install-recommends "${missing[@]}" ||
    fail "apt could not install ${missing[*]}." \
      "Add a source that has them (Debian 12 does), or install their equivalents" \
      "yourself and set PPPROFILER_SKIP_PACKAGES=1."
}

# require_for_target TARGET 'PACKAGE...'. The host needs none of them.
require_for_target() {
  local names
  read -ra names <<<"$2"
  [[ $1 == "$host_target" ]] || require_packages "${names[@]}"
}

require_build_packages() {
  local packages=(cmake ninja-build python3 g++ xz-utils libprotozero-dev zlib1g-dev
    "clang-$llvm_version" "lld-$llvm_version")
  if [[ $route != source ]]; then
    packages+=("llvm-$llvm_version-dev" "libclang-$llvm_version-dev" libzstd-dev)
  fi
  if $checked; then
    packages+=("libclang-rt-$llvm_version-dev")
  fi
  require_packages "${packages[@]}"
  local target
  for target in "${targets[@]}"; do
    require_for_target "$target" "${cross_packages[$target]}"
  done
}

require_test_packages() {
  require_packages "llvm-$llvm_version" "llvm-$llvm_version-tools" \
    "libclang-rt-$llvm_version-dev" autoconf binutils ccache distcc dpkg-dev \
    duktape-dev file git googletest libgmock-dev libgtest-dev make mold \
    nlohmann-json3-dev build-essential gdb golang-go iproute2 musl-tools patchelf \
    catch2 doctest-dev libbenchmark-dev libjemalloc2 libstb-dev libtbb-dev \
    "libomp-$llvm_version-dev"
  require_emulators
}

require_emulators() {
  local target
  for target in "${targets[@]}"; do
    require_for_target "$target" "${emulator_packages[$target]}"
  done
}

# The viewers that the exports are opened in, and the HTML page's browsers.
require_viewers() {
  require_packages golang-go firefox-esr libdevel-nytprof-perl man-db valgrind
  require_browser
}

require_browser() {
  require_packages chromium fonts-dejavu-core
  require_npm_packages
}

require_npm_packages() {
  have npm || require_packages nodejs npm
  "$root/tools/html/npm.sh" "$build" install
}

# Prints the directory of the installed LLVM of the chosen version, if any.
find_llvm() {
  local config
  for config in "${LLVM_CONFIG-}" "llvm-config-$llvm_version" \
    "/usr/lib/llvm-$llvm_version/bin/llvm-config" \
    "/usr/lib64/llvm$llvm_version/bin/llvm-config" \
    "/usr/lib/llvm$llvm_version/bin/llvm-config" llvm-config; do
    if [[ $("$config" --version 2>/dev/null) == "$llvm_version".* ]]; then
      "$config" --prefix
      return
    fi
  done
}

# Sets llvm, the installed LLVM's directory. Building from source needs none.
check_prerequisites() {
  local program missing=()
  for program in cmake ninja python3; do
    have "$program" || missing+=("$program")
  done
  llvm=$(find_llvm)
  if [[ $route != source && ! -x $llvm/bin/clang++ ]]; then
    missing+=("LLVM and clang $llvm_version")
  fi
  ((${#missing[@]})) || return 0
  fail "not found: $(printf '%s, ' "${missing[@]}" | sed 's/, $//')." \
    "Install CMake 3.21 or later, Ninja, Python 3, and zlib, protozero, LLVM and clang $llvm_version" \
    "with their development files. Where $llvm_version is the distribution's own version:" \
    "  Fedora: dnf install cmake ninja-build python3 clang clang-devel llvm-devel lld protozero-devel zlib-devel" \
    "  Arch:   pacman -S cmake ninja python clang llvm lld protozero zlib" \
    "Otherwise the names carry the version, as in llvm$llvm_version-devel. If llvm-config is" \
    "not on PATH, set LLVM_CONFIG to it. Without clang's static libraries, use --plugin."
}
