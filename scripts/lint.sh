# `./build.sh lint [CHECK...]`: formatters' checks, linters and type checks.

# Runs a command on the project's files that match the patterns before `--`.
on_files() {
  local patterns=()
  while [[ $1 != -- ]]; do
    patterns+=("$1")
    shift
  done
  git ls-files -z --cached --others --exclude-standard -- "${patterns[@]}" |
    xargs -0 --no-run-if-empty "${@:2}"
}

lint_format() {
  require_packages clang-format-19
  on_files '*.c' '*.cpp' '*.h' -- clang-format-19 --dry-run --Werror
}

lint_layers() {
  python3 scripts/layers.py
}

lint_shell() {
  require_packages shellcheck shfmt
  on_files '*.sh' '*.bash' .ci/run -- shfmt --diff --indent 2 &&
    # The files in scripts/ are checked as parts of build.sh.
    on_files '*.sh' '*.bash' .ci/run ':!scripts' -- \
      shellcheck --external-sources --check-sourced
}

lint_python() {
  require_packages black flake8 mypy
  on_files '*.py' 'test/*.cfg' -- black --check --quiet --diff &&
    on_files '*.py' 'test/*.cfg' -- flake8 &&
    on_files '*.py' ':!test/lit.cfg.py' -- mypy --strict --cache-dir="$build/mypy"
}

lint_javascript() {
  require_npm_packages && tools/html/npm.sh "$build" lint
}

lint_tidy() {
  require_packages clang-tidy-19
  require_test_packages
  require_bench_packages
  # Some sources include generated files.
  build_toolchain &&
    python3 scripts/tidy.py "$build"
}

command_lint() {
  local all=(format layers shell python javascript tidy) check failed=()
  for check in "${arguments[@]}"; do
    [[ " ${all[*]} " == *" $check "* ]] || fail "unknown check '$check'; the checks are: ${all[*]}"
  done
  ((${#arguments[@]})) || arguments=("${all[@]}")
  cd "$root"
  require_packages git
  git rev-parse --git-dir >/dev/null 2>&1 || fail "lint needs a git checkout, to list the project's files"
  for check in "${arguments[@]}"; do
    say "Lint: $check"
    "lint_$check" || failed+=("$check")
  done
  ((${#failed[@]} == 0)) || fail "these checks failed: ${failed[*]}"
}
