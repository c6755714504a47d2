#!/usr/bin/env bash
# tools/test-platform.sh debian|conda LLVM_MAJOR
#
# Runs the Rust and R tests on another platform: this system's R with one of its LLVM packages, or
# conda-forge's LLVM with the newest R for which conda-forge has the packages that the tests use.
# Everything, including a copy of the sources, is kept in target/platforms.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ ! "$*" =~ ^(debian|conda)\ [0-9]+$ ]]; then
    echo "usage: tools/test-platform.sh debian|conda LLVM_MAJOR" >&2
    exit 2
fi
origin=$1 major=$2
home=$PWD/target/platforms/$origin-$major
mkdir -p "$home/library"

use_debian() {
    tools/setup.sh --llvm "$major"
    export LLVM_CONFIG=llvm-config-$major
    runner=(env)
}

use_conda() {
    if ! command -v micromamba >/dev/null; then
        echo "Testing on conda-forge needs micromamba, which was not found. See https://mamba.readthedocs.io" >&2
        exit 1
    fi
    local packages
    packages="r-base llvmdev=$major clang=$major clangxx=$major"
    packages+=$(Rscript tools/dependencies.R Imports Suggests | sed 's/^/ r-/' | tr -d '\n')
    if [ "$(cat "$home/env/requested" 2>/dev/null)" != "$packages" ]; then
        rm -rf "$home/env"
        # shellcheck disable=SC2086 # $packages is a list of words.
        micromamba create --yes --quiet --prefix "$home/env" --override-channels --channel conda-forge ${packages,,}
        echo "$packages" >"$home/env/requested"
    fi
    # configure has to find the environment's LLVM by itself, and R must not load another R's packages.
    unset LLVM_CONFIG
    export R_LIBS_USER=$home/library
    runner=(micromamba run --prefix "$home/env")
}

"use_$origin"

# configure writes into the sources, and the checkout's own configuration must stay.
tools/copy-sources.sh "$home"
cd "$home/Rllvm"
export R_LIBS=$home/library CARGO_TARGET_DIR=$home/cargo RLLVM_SHIM_CACHE=$home/shim
"${runner[@]}" R CMD INSTALL .
"${runner[@]}" make --keep-going test-rust test-r
"${runner[@]}" Rscript -e 'cat("Passed on ", osVersion, ", R ", format(getRversion()), ", LLVM ", sep = "")' \
    -e 'cat(Rllvm::llvmVersion(), sep = ".", fill = TRUE)'
