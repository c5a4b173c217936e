#!/usr/bin/env bash
# npm.sh BUILD_DIR install|lint: installs the npm packages of the page's tests
# into BUILD_DIR/npm, and lints and type-checks the JavaScript with them.
set -euo pipefail

usage="usage: npm.sh BUILD_DIR install|lint"
here=$(dirname "$(realpath "$0")")
root=$(realpath "$here/../..")
packages=$(realpath -m "${1:?$usage}")/npm

install_packages() {
  cmp --quiet "$here/package-lock.json" "$packages/installed.json" && return
  mkdir -p "$packages"
  cp "$here"/package{,-lock}.json "$packages"
  npm ci --prefix "$packages" --ignore-scripts --no-audit --no-fund --loglevel=error
  cp "$here/package-lock.json" "$packages/installed.json"
}

# The tools look for their packages above the files, so they get a copy of them.
lint() {
  rm -rf "$packages/page" "$packages/tests"
  cp -r "$here" "$packages/page"
  mkdir "$packages/tests"
  cp "$root"/test/*/Inputs/*.cjs "$packages/tests"
  mv "$packages/page/eslint.config.mjs" "$packages"
  cd "$packages"
  PATH=$packages/node_modules/.bin:$PATH
  prettier --check --log-level=warn page/*.{css,html} page/script tests ./*.mjs
  eslint --max-warnings=0 page tests ./*.mjs
  tsc --project page
}

case ${2-} in
install) install_packages ;;
lint)
  install_packages
  lint
  ;;
*)
  echo "$usage" >&2
  exit 2
  ;;
esac
