# The command line of build.sh.

usage() {
  cat <<'EOF'
Usage: ./build.sh [COMMAND] [OPTION...] [-DNAME=VALUE...] [ARGUMENT...]

Commands:
  build      Build the toolchain (the default)
  demo       Build, profile a JavaScript interpreter, and print the report
  test       Run the unit and lit tests; arguments go to ctest
  lint       Run the formatters' checks, the linters and the type checks
  install    Install under --prefix
  package    Make a .deb and a tarball in the build directory
  bench      Measure overhead and accuracy; arguments go to the benchmark
  corpus     Instrument and verify the IR of LLVM's own tests
  vectorizer List the loops that stock clang vectorises and ours does not
  random     Check the profiles of random programs against their own counts
  fuzz       Fuzz the profile reader
  sweep      Build and test Debian packages with stock clang and with ours
  registry   Add the pass to the registry of the tree in --llvm-source

Routes (docs/routes.md); the default is to relink the installed clang 19:
  --plugin           Build plugins for a stock clang and opt, and no compiler
  --from-source      Build LLVM and clang themselves, with the extension

Options:
  --llvm-version N   The LLVM for --plugin: 19 (default) or 22
  --llvm-source DIR  Use this llvm-project, and fetch none
  --build-dir DIR    Default: build, build-checked, build-plugin-N or build-source
  --checked          Build with assertions, and the tools with ASan and UBSan
  --targets LIST     Install the libraries of these targets: aarch64, windows, x86_64.
                     A runtime is built for each target that has its libraries.
                     corpus, random: check these, and not the host
  --configure-only   build: stop once CMake has run
  --prefix DIR       install: where to install
  --level LEVEL      install: the level of code that names none (default: optimized)
                     corpus, random, vectorizer: the level to check
  --as-clang         install: also provide clang, clang++ and opt by those names
  --long             test: include the slow tests
  --undo             registry: take the pass out again
  -DNAME=VALUE       Passed on to CMake
  --                 Pass everything after it on to the command
EOF
}

command=build
route=relink
llvm_version=19
llvm_source=
build=
prefix=
level=
configure_only=false
as_clang=false
checked=false
long_tests=false
undo=false
targets=()
cmake_options=()
arguments=()

set_valued_option() {
  [[ -n $2 ]] || fail "$1 needs a value"
  case $1 in
  --llvm-version) llvm_version=$2 ;;
  --llvm-source) llvm_source=$(realpath -m -- "$2") ;;
  --build-dir) build=$(realpath -m -- "$2") ;;
  --prefix) prefix=$(realpath -m -- "$2") ;;
  --level) level=$2 ;;
  --targets) IFS=, read -ra targets <<<"$2" ;;
  esac
}

set_route() {
  [[ $route == relink || $route == "$1" ]] ||
    fail "--plugin and --from-source are different routes; choose one"
  route=$1
}

parse_options() {
  local named_command=false
  while (($#)); do
    case $1 in
    -h | --help)
      usage
      exit
      ;;
    --llvm-version | --llvm-source | --build-dir | --prefix | --level | --targets)
      set_valued_option "$1" "${2-}"
      shift
      ;;
    --llvm-version=* | --llvm-source=* | --build-dir=* | --prefix=* | --level=* | --targets=*)
      set_valued_option "${1%%=*}" "${1#*=}"
      ;;
    --plugin) set_route plugin ;;
    --from-source) set_route source ;;
    --configure-only) configure_only=true ;;
    --as-clang) as_clang=true ;;
    --checked) checked=true ;;
    --long) long_tests=true ;;
    --undo) undo=true ;;
    -D?*) cmake_options+=("$1") ;;
    --)
      arguments+=("${@:2}")
      break
      ;;
    *)
      if ! $named_command && declare -F -- "command_$1" >/dev/null; then
        command=$1
        named_command=true
      else
        arguments+=("$1")
      fi
      ;;
    esac
    shift
  done
  check_options
  if $checked; then
    build=${build:-$root/build-checked}
    cmake_options+=(-DPPPROFILER_CHECKED=ON)
  fi
  case $route in
  relink) build=${build:-$root/build} ;;
  plugin) build=${build:-$root/build-plugin-$llvm_version} ;;
  source) build=${build:-$root/build-source} ;;
  esac
}

check_options() {
  if ((${#arguments[@]})) && [[ ! $command =~ ^(test|lint|bench|corpus|vectorizer|random|fuzz|sweep)$ ]]; then
    fail "unknown command or option '${arguments[0]}'; see ./build.sh --help"
  fi
  local target
  for target in "${targets[@]}"; do
    [[ -v "cross_packages[$target]" ]] ||
      fail "unknown target '$target'; the targets are: $(printf '%s\n' "${!cross_packages[@]}" | sort | xargs)"
  done
  [[ $llvm_version == 19 || $llvm_version == 22 ]] ||
    fail "LLVM $llvm_version is not supported; --llvm-version is 19 or 22"
  [[ $llvm_version == 19 || $route == plugin ]] ||
    fail "LLVM $llvm_version is supported as a plugin only; add --plugin"
  [[ $command != install || -n $prefix ]] || fail "install needs --prefix DIR"
  [[ $command == install || -z $prefix ]] || fail "--prefix belongs to install"
  [[ $command =~ ^(install|corpus|random|vectorizer)$ || -z $level ]] ||
    fail "--level belongs to install, corpus, random and vectorizer"
  [[ $route == relink || ! $command =~ ^(demo|lint|package|bench|corpus|vectorizer|random|fuzz|sweep)$ ]] ||
    fail "$command works on the default route only"
  if $checked; then
    [[ $route == relink ]] || fail "--checked works on the default route only"
    [[ ! $command =~ ^(install|package|bench)$ ]] ||
      fail "$command needs the ordinary build; leave out --checked"
  fi
}
