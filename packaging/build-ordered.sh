#!/usr/bin/env bash
# Builds target/release/pmctop with the code that usually runs side by side. Linux maps a program in
# pieces of 64 KiB, so this lowers its resident memory, and shortens its start.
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
    local command
    command=$(printf '%q ' valgrind -q --tool=callgrind --demangle=no --callgrind-out-file="$scratch/calls" "$program" "$@")
    # The monitor needs a terminal, which `script` provides.
    TERM=xterm-256color SHELL=$BASH script -qec "stty cols 200 rows 50; $command" /dev/null </dev/null >/dev/null
    sed -nE "s/^c?fn=\([0-9]+\) ([^']+).*/\1/p" "$scratch/calls" >>"$scratch/order"
}

build -C strip=none
trace stat -- true
trace stat --format csv -I 10 -n 3
trace stat --format json -I 10 -n 3
trace record -o "$scratch/run.pmc" -I 10 -n 3
# The machine that builds may have no counters, so a simulated one adds the code that plans them.
trace stat --demo zen4 -I 10 -n 3
trace -I 200 -n 10
trace --demo zen4:4 -I 200 -n 10
build -C "link-arg=-Wl,--symbol-ordering-file=$scratch/order,--no-warn-symbol-ordering"
