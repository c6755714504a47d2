#!/usr/bin/env bash
# tools/test-platform.sh debian LLVM_MAJOR
# tools/test-platform.sh conda LLVM_MAJOR [R_VERSION]
#
# Runs the R and Rust tests on another platform: this system's R with one of its LLVM packages, or
# conda-forge's LLVM and R. By default that is the newest R for which conda-forge has the packages
# that the tests use. Another R borrows those packages, and builds from CRAN each that it cannot load.
# Everything, including a copy of the sources, is kept in target/platforms.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ ! "$*" =~ ^(debian\ [0-9]+|conda\ [0-9]+(\ [0-9]+[.][0-9]+)?)$ ]]; then
    echo "usage: tools/test-platform.sh debian LLVM_MAJOR | conda LLVM_MAJOR [R_VERSION]" >&2
    exit 2
fi
origin=$1 major=$2 r_version=${3:-}
home=$PWD/target/platforms/$origin-$major${r_version:+-r$r_version}
mkdir -p "$home/library"

use_debian() {
    tools/setup.sh --llvm "$major"
    export LLVM_CONFIG=llvm-config-$major
    runner=(env)
}

# conda_environment FOLDER PACKAGES
conda_environment() {
    [ "$(cat "$1/requested" 2>/dev/null)" != "$2" ] || return 0
    rm -rf "$1"
    # shellcheck disable=SC2086 # $2 is a list of words.
    micromamba create --yes --quiet --prefix "$1" --override-channels --channel conda-forge ${2,,}
    echo "$2" >"$1/requested"
}

use_conda() {
    if ! command -v micromamba >/dev/null; then
        echo "Testing on conda-forge needs micromamba, which was not found. See https://mamba.readthedocs.io" >&2
        exit 1
    fi
    local llvm="llvmdev=$major clang=$major clangxx=$major" packages
    packages=$(Rscript tools/dependencies.R Imports Suggests | sed 's/^/ r-/' | tr -d '\n')
    # configure has to find the environment's LLVM by itself, and R must not load another R's packages.
    unset LLVM_CONFIG
    export R_LIBS_USER=$home/library
    runner=(micromamba run --prefix "$home/env")
    if [ -z "$r_version" ]; then
        conda_environment "$home/env" "r-base $llvm$packages"
    else
        conda_environment "$home/env" "r-base=$r_version $llvm"
        conda_environment "$home/packages" "r-base$packages"
        R_LIBS=$home/library "${runner[@]}" \
            Rscript tools/borrow-packages.R "$home/packages/lib/R/library" "$home/library"
    fi
}

"use_$origin"

# configure writes into the sources, and the checkout's own configuration must stay.
tools/copy-sources.sh "$home"
cd "$home/Rllvm"
export R_LIBS=$home/library CARGO_TARGET_DIR=$home/cargo RLLVM_SHIM_CACHE=$home/shim
"${runner[@]}" R CMD INSTALL .
"${runner[@]}" make --keep-going test-r test-rust
"${runner[@]}" Rscript -e 'cat("Passed on ", osVersion, ", R ", format(getRversion()), ", LLVM ", sep = "")' \
    -e 'cat(Rllvm::llvmVersion(), sep = ".", fill = TRUE)'
