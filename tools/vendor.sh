#!/usr/bin/env bash
# tools/vendor.sh TARBALL OUTPUT
#
# Copies a tarball of `R CMD build` to OUTPUT, adding the crates that it needs to install offline.
set -euo pipefail

if [ $# -ne 2 ]; then
    echo "usage: tools/vendor.sh TARBALL OUTPUT" >&2
    exit 2
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
rust=$work/Rllvm/src/rust

pack() { tar -c --owner=0 --group=0 --sort=name -C "$1" "$2" | gzip -9 -n; }

tar -x -f "$1" -C "$work"
mkdir -p "$work/vendor/home"
cargo vendor --quiet --locked --versioned-dirs --manifest-path "$rust/Cargo.toml" "$work/vendor/crates"
# Cargo takes the directory as relative to the parent of its home.
cat >"$work/vendor/home/config.toml" <<'CONFIG'
[source.crates-io]
replace-with = "vendored"

[source.vendored]
directory = "crates"
CONFIG
# As an archive, because R CMD check objects to the crates' hidden files and long paths.
pack "$work" vendor >"$rust/vendor.tar.gz"
pack "$work" Rllvm >"$2"
