#!/usr/bin/env bash
# tools/check.sh TARBALL [OPTION...]
#
# Runs R CMD check --as-cran in target/check, less the checks that need the internet. A warning fails it.
set -euo pipefail

output=$(cd "$(dirname "$0")/.." && pwd)/target/check
mkdir -p "$output/repository/src/contrib"
# The search for cycles among dependencies has no switch, so it is given an empty repository.
touch "$output/repository/src/contrib/PACKAGES"
printf 'options(repos = r"(file://%s/repository)")\n' "$output" >"$output/offline.R"
export R_PROFILE_USER=$output/offline.R _R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false
# R's default font for code is in a very large TeX package.
export R_RD4PDF=times,hyper
R CMD check --as-cran --output="$output" "${@:2}" "$1"
grep -Ex 'Status: (OK|[0-9]+ NOTEs?)' "$output/Rllvm.Rcheck/00check.log"
