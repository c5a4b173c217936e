# The commands of build.sh: command_NAME is `./build.sh NAME`.

command_build() {
  if $configure_only; then
    configure
    return
  fi
  build_toolchain
  if [[ $route == plugin ]]; then
    say "Built. Compile with: $llvm/bin/clang --config=$build/lib/ppprofiler.cfg"
  else
    say "Built. Compile with: CC=$build/bin/clang CXX=$build/bin/clang++"
  fi
}

command_demo() {
  require_packages duktape-dev
  build_toolchain
  "$root/benchmarks/demo.sh" "$build"
}

command_test() {
  require_test_packages
  if [[ $route == relink ]]; then
    require_viewers
  fi
  build_toolchain ppprofiler-test-depends
  if $long_tests; then
    export PPPROFILER_LONG_TESTS=1
  fi
  if [[ $route == source ]]; then
    # LLVM's build has no CTest.
    "$build/bin/ppprofiler-lit" --succinct --verbose "${arguments[@]}" "$root/test"
  else
    ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure \
      --no-tests=error "${arguments[@]}"
  fi
}

require_bench_packages() {
  require_packages duktape-dev nlohmann-json3-dev libstb-dev libboost-dev \
    libcpptoml-dev libconcurrentqueue-dev libsqlite3-dev libtcc-dev
}

command_bench() {
  require_bench_packages
  require_packages binutils heaptrack libclang-rt-19-dev linux-perf llvm-19 time \
    uftrace valgrind
  require_bench_sources
  require_browser
  build_toolchain
  python3 "$root/benchmarks/bench.py" --toolchain "$build" "${arguments[@]}"
}

command_corpus() {
  build_toolchain ppprofiler-corpus
  "$build/bin/ppprofiler-corpus" "${arguments[@]}" \
    "$llvm_source"/llvm/test/{Transforms,CodeGen/X86,CodeGen/WinEH}
}

command_random() {
  build_toolchain
  python3 "$root/test/Stress/random_programs.py" --bin "$build/bin" --seeds 200 "${arguments[@]}"
}

command_fuzz() {
  require_packages libclang-rt-19-dev
  build_toolchain
  "$root/tools/fuzz/run.sh" "$build" "${arguments[@]}"
}

command_sweep() {
  uses_apt || fail "sweep builds Debian packages, and needs apt"
  require_packages binutils build-essential iproute2
  build_toolchain
  python3 -B "$root/scripts/sweep/sweep.py" --toolchain "$build" --stock "$llvm" \
    "--apt-sources=$(source_list)" "${arguments[@]}"
}

command_registry() {
  [[ -n $llvm_source ]] || fail "registry edits a source tree of yours: name it with --llvm-source DIR"
  if $undo; then
    arguments=(--undo)
  fi
  python3 "$root/scripts/registry.py" "${arguments[@]}" "$llvm_source"
}
