#!/usr/bin/env bash
# Builds, tests and installs PPProfiler. Run with --help for the commands.

set -euo pipefail

root=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd -P)
readonly root

source "$root/scripts/common.sh"
source "$root/scripts/targets.sh"
source "$root/scripts/options.sh"
source "$root/scripts/packages.sh"
source "$root/scripts/sources.sh"
source "$root/scripts/routes.sh"
source "$root/scripts/commands.sh"
source "$root/scripts/install.sh"
source "$root/scripts/lint.sh"

parse_options "$@"
"command_$command"
