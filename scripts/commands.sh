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
    require_bench_packages
    require_bench_sources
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
  require_emulators
  build_toolchain
  python3 "$root/benchmarks/bench.py" --toolchain "$build" "${arguments[@]}"
}

command_corpus() {
  build_toolchain ppprofiler-corpus
  local target
  for target in "${targets[@]:-$host_target}"; do
    say "Corpus: $target"
    "$build/bin/ppprofiler-corpus" "--triple=${triples[$target]}" \
      ${level:+"--ppprofiler-level=$level"} "${arguments[@]}" \
      "$llvm_source"/llvm/test/{Transforms,"CodeGen/${back_ends[$target]}",CodeGen/WinEH}
  done
}

command_vectorizer() {
  require_bench_packages
  require_bench_sources
  build_toolchain
  python3 "$root/benchmarks/vectorizer.py" --clang "$build/bin/clang" --programs \
    ${level:+"--level=$level"} "${arguments[@]}" \
    "$llvm_source"/llvm/test/Transforms/{LoopVectorize,PhaseOrdering}
}

command_random() {
  require_emulators
  build_toolchain
  local target options=(--seeds 200 ${level:+"--level=$level"} "${arguments[@]}")
  for target in "${targets[@]:-$host_target}"; do
    say "Random programs: $target"
    if [[ $target == "$host_target" ]]; then
      python3 "$root/test/Stress/random_programs.py" --bin "$build/bin" "${options[@]}"
    else
      # The tests' configuration knows how to build and start its programs, some
      # of which throw for minutes in an emulator.
      require_packages "llvm-$llvm_version-tools"
      "$build/bin/ppprofiler-lit" --show-all --param "target=$target" \
        --param "random=--timeout=900 ${options[*]@Q}" "$root/test/Stress/random.test"
    fi
  done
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
