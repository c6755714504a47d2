#!/usr/bin/env bash
# tools/setup.sh [--dev | --llvm MAJOR | --python | --site | --valgrind]
#
# Installs whatever Rllvm needs and this Debian or Ubuntu machine lacks. Does nothing if nothing is missing.
#   --dev         also what the tests, the vignettes and the linters need
#   --llvm MAJOR  that version of LLVM, whichever others there are
#   --python      also Python's virtual environments, for the benchmarks' peer
#   --site        what --dev does, and pkgdown
#   --valgrind    also valgrind
set -euo pipefail
cd "$(dirname "$0")/.."

read -r -a llvm_versions < <(./configure --llvm-versions)
dev=false python=false site=false valgrind=false
case "$*" in
"") ;;
--dev) dev=true ;;
"--llvm "[0-9][0-9]) llvm_versions=("$2") LLVM_CONFIG="" ;;
--python) python=true ;;
--site) dev=true site=true ;;
--valgrind) valgrind=true ;;
*) echo "usage: tools/setup.sh [--dev | --llvm MAJOR | --python | --site | --valgrind]" >&2 && exit 2 ;;
esac

die() {
    printf '%s\n' "$@" >&2
    exit 1
}

have() { command -v "$1" >/dev/null; }

apt_get() {
    local command=(env DEBIAN_FRONTEND=noninteractive apt-get -q -y -o DPkg::Lock::Timeout=120 "$@")
    if [ "$(id -u)" -eq 0 ]; then
        "${command[@]}"
    elif have sudo; then
        sudo "${command[@]}"
    else
        die "Installing needs root, and there is no sudo. As root, run: tools/setup.sh --dev"
    fi
}

# refresh WHAT...: brings apt's lists up to date, once.
refreshed=false
refresh() {
    have apt-get || die "Missing: $*." "This script installs only with apt-get. Install them, then run: R CMD INSTALL ."
    $refreshed || apt_get update || echo "Some package lists could not be updated; going on with the rest." >&2
    refreshed=true
}

is_offered() { LC_ALL=C apt-cache policy "$1" | grep 'Candidate: [^(]' >/dev/null; }

install() {
    [ $# -gt 0 ] || return 0
    refresh "$@"
    apt_get install --no-install-recommends "$@"
}

# The llvm-config program can be there without the headers or the clang that go with it.
is_complete_llvm() {
    have "$1" &&
        [[ " ${llvm_versions[*]} " == *" $("$1" --version | cut -d. -f1) "* ]] &&
        [ -f "$("$1" --includedir)/llvm/IR/Module.h" ] &&
        [ -x "$("$1" --bindir)/clang" ]
}

# install_optional PACKAGE PURPOSE
install_optional() {
    have apt-cache && is_offered "$1" || return 0
    (install "$1") || echo "Going on without $1, which $2." >&2
}

# ensure_extras LLVM_CONFIG: Polly and flang are optional, so they are installed only where apt already offers them.
ensure_extras() {
    local major bindir
    major=$("$1" --version | cut -d. -f1) bindir=$("$1" --bindir)
    [ -f "$("$1" --includedir)/polly/ScopInfo.h" ] ||
        install_optional "libpolly-$major-dev" "getScops() and virtualUses() need"
    [ -x "$bindir/flang" ] || [ -x "$bindir/flang-new" ] || install_optional "flang-$major" "reads Fortran"
    # make lint cannot do without this one.
    if $dev; then [ -x "$bindir/clang-format" ] || install "clang-format-$major"; fi
}

ensure_rust() {
    local advice="Get Rust from https://rustup.rs, open a new shell, and run this again."
    have cargo || die "Rllvm's core is written in Rust, and cargo was not found." "$advice"
    local needed found
    needed=$(sed -n 's/.*rustc (>= \([0-9.]*\)).*/\1/p' DESCRIPTION)
    found=$(rustc --version | cut -d' ' -f2)
    printf '%s\n' "$needed" "$found" | sort -C -V || die "Rllvm needs Rust $needed or later, not $found." "$advice"
}

ensure_rust_linters() {
    cargo fmt --version &>/dev/null && cargo clippy --version &>/dev/null && return
    have rustup && rustup component add rustfmt clippy && return
    die "Linting needs rustfmt and clippy. Install them from where your Rust came, and run this again."
}

ensure_llvm() {
    local version config
    # The user's own choice is for configure to judge.
    [ -z "${LLVM_CONFIG:-}" ] || return 0
    for config in "${llvm_versions[@]/#/llvm-config-}" llvm-config; do
        if is_complete_llvm "$config"; then
            ensure_extras "$config"
            return
        fi
    done
    refresh "LLVM ${llvm_versions[0]} and its clang"
    for version in "${llvm_versions[@]}"; do
        if is_offered "llvm-$version-dev" && is_offered "clang-$version"; then
            install "llvm-$version-dev" "clang-$version"
            ensure_extras "llvm-config-$version"
            return
        fi
    done
    die "This release offers none of the LLVM versions that Rllvm supports (${llvm_versions[*]})." \
        "Add LLVM's own apt repository, as https://apt.llvm.org describes, and run this again." \
        "Or set LLVM_CONFIG to the llvm-config of another installation."
}

ensure_tools() {
    local missing=()
    have Rscript && have g++ && have make && [ -f "$(Rscript -e 'cat(R.home("include"))')/R.h" ] || missing+=(r-base-dev)
    if $dev; then
        have pandoc || missing+=(pandoc)
        have shellcheck || missing+=(shellcheck)
        have qpdf || missing+=(qpdf)
        have checkbashisms || missing+=(devscripts)
    fi
    if $python; then python3 -c 'import ensurepip' 2>/dev/null || missing+=(python3-venv); fi
    if $valgrind; then have valgrind || missing+=(valgrind); fi
    install "${missing[@]}"
    Rscript -e 'quit(status = getRversion() < "4.2")' ||
        die "Rllvm needs R 4.2 or later. CRAN has packages for this system: https://cran.r-project.org/bin/linux/"
}

ensure_r_packages() {
    local fields=(Imports) names name missing=() elsewhere=()
    if $dev; then fields+=(Suggests Config/Needs/development); fi
    if $site; then fields+=(Config/Needs/website); fi
    names=$(Rscript tools/dependencies.R "${fields[@]}" |
        Rscript -e 'cat(setdiff(readLines("stdin"), .packages(all.available = TRUE)))')
    for name in $names; do
        refresh "the R packages $names"
        if is_offered "r-cran-${name,,}"; then missing+=("r-cran-${name,,}"); else elsewhere+=("$name"); fi
    done
    install "${missing[@]}"
    [ ${#elsewhere[@]} -eq 0 ] ||
        die "This release does not package these R packages: ${elsewhere[*]}." \
            "Install them with install.packages() in R, and run this again."
}

# R uses the personal library only if it exists, and R CMD INSTALL does not create it.
ensure_writable_library() {
    Rscript -e 'if (file.access(.libPaths()[1], 2) != 0) dir.create(Sys.getenv("R_LIBS_USER"), FALSE, TRUE)'
}

ensure_rust
if $dev; then ensure_rust_linters; fi
ensure_tools
ensure_llvm
ensure_r_packages
ensure_writable_library
