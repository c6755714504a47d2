#!/usr/bin/env bash
# tools/copy-sources.sh FOLDER
#
# Makes FOLDER/Rllvm a clean copy of the sources. It keeps their dates, so that Cargo rebuilds only what changed.
set -euo pipefail

copy=${1:?usage: tools/copy-sources.sh FOLDER}/Rllvm
rm -rf "$copy"
mkdir -p "$copy"
tar -c -C "$(dirname "$0")/.." --exclude=target --exclude=.git . | tar -x -C "$copy"
cd "$copy"
./cleanup
