# Configures and builds by the chosen route.

# Prints the options that choose the host's compiler, linker and cache.
host_options() {
  if [[ -x $llvm/bin/clang++ ]]; then
    echo "-DCMAKE_C_COMPILER=$llvm/bin/clang"
    echo "-DCMAKE_CXX_COMPILER=$llvm/bin/clang++"
  fi
  if have ccache; then
    printf -- '-DCMAKE_%s_COMPILER_LAUNCHER=ccache\n' C CXX
  fi
  if [[ ! -x $llvm/bin/ld.lld ]]; then
    return
  elif [[ $route == source ]]; then
    echo -DLLVM_USE_LINKER=lld
  else
    printf -- '-DCMAKE_%s_LINKER_FLAGS=-fuse-ld=lld\n' EXE MODULE
  fi
}

# Defaults apply to a new build directory only, so that a -D option lasts.
run_cmake() {
  local source=$1 defaults=()
  shift
  if [[ ! -f $build/build.ninja ]]; then
    mapfile -t defaults < <(host_options && "defaults_$route")
  fi
  cmake -G Ninja -S "$source" -B "$build" --no-warn-unused-cli \
    "${defaults[@]}" "$@" "${cmake_options[@]}"
}

defaults_relink() {
  echo "-DLLVM_DIR=$("$llvm/bin/llvm-config" --cmakedir)"
}

defaults_plugin() {
  defaults_relink
}

defaults_source() {
  local target built=Native
  for target in "${targets[@]}"; do
    built+=";${back_ends[$target]}"
  done
  printf -- '-D%s\n' CMAKE_BUILD_TYPE=Release LLVM_ENABLE_PROJECTS=clang \
    "LLVM_TARGETS_TO_BUILD=$built" LLVM_FORCE_ENABLE_STATS=ON \
    CLANG_ENABLE_STATIC_ANALYZER=OFF CLANG_ENABLE_ARCMT=OFF \
    LLVM_INCLUDE_{TESTS,BENCHMARKS,EXAMPLES}=OFF LLVM_APPEND_VC_REV=OFF
}

configure_relink() {
  # A source given by hand stays in use.
  if [[ -z $llvm_source && -f $build/build.ninja ]]; then
    llvm_source=$(sed -n 's/^PPPROFILER_LLVM_SOURCE_DIR:[A-Z]*=//p' "$build/CMakeCache.txt")
    [[ $llvm_source != */ppprofiler/llvm-project-* ]] || llvm_source=
  fi
  require_llvm_source
  run_cmake "$root" --log-level=WARNING -DLLVM_PPPROFILER_LINK_INTO_TOOLS=ON \
    "-DPPPROFILER_LLVM_SOURCE_DIR=$llvm_source"
}

configure_plugin() {
  run_cmake "$root" --log-level=WARNING -DLLVM_PPPROFILER_LINK_INTO_TOOLS=OFF
}

configure_source() {
  if [[ -z $llvm_source && -f $build/build.ninja ]]; then
    llvm_source=$(sed -n 's,^CMAKE_HOME_DIRECTORY:INTERNAL=\(.*\)/llvm$,\1,p' "$build/CMakeCache.txt")
  fi
  require_llvm_source
  grep -qs "LLVM_VERSION_MAJOR $llvm_version)" "$llvm_source/cmake/Modules/LLVMVersion.cmake" ||
    fail "the source in $llvm_source is not LLVM $llvm_version"
  run_cmake "$llvm_source/llvm" -DLLVM_EXTERNAL_PROJECTS=PPProfiler \
    "-DLLVM_EXTERNAL_PPPROFILER_SOURCE_DIR=$root/extension" \
    -DLLVM_PPPROFILER_LINK_INTO_TOOLS=ON "-DPPPROFILER_STOCK_LLVM_DIR=$llvm"
}

configure() {
  require_build_packages
  check_prerequisites
  # Lets checkouts share ccache's entries.
  export CCACHE_BASEDIR=${CCACHE_BASEDIR:-$root}
  "configure_$route"
}

build_targets() {
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@"
}

# Builds the toolchain, and any further targets.
build_toolchain() {
  configure
  if [[ $route == source ]]; then
    build_targets ppprofiler-toolchain "$@"
  else
    build_targets all "$@"
  fi
}
