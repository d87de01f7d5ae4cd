#!/usr/bin/env bash
# Builds target/release/pmctop with the code that usually runs side by side. Linux maps a program in
# pieces of 64 KiB, so this nearly halves its resident memory, and shortens its start.
#
# The order comes from tracing this very build, so there is no list to keep up to date. It needs
# valgrind, and lld, which is Rust's linker on x86-64 Linux.
set -euo pipefail
cd "$(dirname "$0")/.."
program=${CARGO_TARGET_DIR:-$PWD/target}/release/pmctop
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

build() { cargo rustc --locked --release -p pmctop --bin pmctop -- "$@"; }

trace() { # ARGUMENTS-OF-PMCTOP
    valgrind -q --tool=callgrind --demangle=no --callgrind-out-file="$scratch/calls" "$program" "$@" >/dev/null
    sed -nE "s/^c?fn=\([0-9]+\) ([^']+).*/\1/p" "$scratch/calls" >>"$scratch/order"
}

build -C strip=none
trace stat -- true
trace stat --format csv -I 10 -n 3
trace stat --format json -I 10 -n 3
trace record -o "$scratch/run.pmc" -I 10 -n 3
# The machine that builds may have no counters, so a simulated one adds the code that plans them.
trace stat --demo zen4 -I 10 -n 3
build -C "link-arg=-Wl,--symbol-ordering-file=$scratch/order,--no-warn-symbol-ordering"
