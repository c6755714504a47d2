#!/usr/bin/env bash
# tools/action.sh prepare | build | check
#
# The steps of action.yml, which passes its inputs as RLLVM_* variables.
set -euo pipefail

sources=$(cd "$(dirname "$0")/.." && pwd)
library=${RUNNER_TEMP:?}/rllvm/library
# These are not cached with Rllvm, so that they stay current.
dependencies=$RUNNER_TEMP/rllvm/dependencies
mkdir -p "$library" "$dependencies"
export R_LIBS=$library:$dependencies${R_LIBS:+:$R_LIBS}

# An R that did not come from apt does not see apt's packages, so Rllvm's own may be missing too.
install_r_packages() {
    {
        (cd "$sources" && Rscript tools/dependencies.R Imports)
        (cd "${RLLVM_PATH:?}" && Rscript "$sources/tools/dependencies.R" LinkingTo)
    } | Rscript -e 'missing <- setdiff(readLines("stdin"), .packages(all.available = TRUE))' \
        -e 'if (length(missing)) install.packages(missing, commandArgs(TRUE))' "$dependencies"
}

# A build holds for one system, R, LLVM and version of the sources. configure writes down the LLVM that it finds.
build_key() (
    cd "$sources"
    ./configure >&2
    {
        uname -m
        grep -E '^(ID|VERSION_ID)=' /etc/os-release
        Rscript -e 'cat(R.version.string, R.home())'
        "$(sed -n 's/^LLVM_CONFIG = //p' src/Makevars)" --version
        find DESCRIPTION NAMESPACE configure R inst man src \( -name target -o -name Makevars -o -name '*.o' -o -name '*.so' \) \
            -prune -o -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum
    } | sha256sum | cut -d' ' -f1
)

check() {
    local arguments
    read -r -d '' -a arguments <<<"${RLLVM_ARGUMENTS:-}" || true
    "$library/Rllvm/bin/rllvm" check "${arguments[@]}" "$@" -- "${RLLVM_PATH:?}"
}

case "$*" in
prepare)
    "$sources/tools/setup.sh"
    install_r_packages
    key=$(build_key)
    printf '%s\n' "library=$library" "key=rllvm-$key" >>"${GITHUB_OUTPUT:?}"
    ;;
build) R CMD INSTALL --library="$library" "$sources" ;;
check)
    # Findings give 1. Each file is written even so, and the worst status is the step's.
    worst=0
    note_status() { [ "$1" -le "$worst" ] || worst=$1; }
    check --format github || note_status $?
    [ -z "${RLLVM_HTML_FILE:-}" ] || check --format html --output "$RLLVM_HTML_FILE" || note_status $?
    [ -z "${RLLVM_SARIF_FILE:-}" ] || check --format sarif --output "$RLLVM_SARIF_FILE" || note_status $?
    exit "$worst"
    ;;
*) echo "usage: tools/action.sh prepare | build | check" >&2 && exit 2 ;;
esac
