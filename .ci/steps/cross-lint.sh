#!/bin/bash
# Lints the code of every other system and of 32-bit Linux, and the GitHub workflow.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=.ci/cross-env.sh
. .ci/cross-env.sh

lint() { # TARGET CARGO-OPTIONS...
    local target=$1 tools=()
    shift
    # Nothing is linked, so C code need not be compiled. Windows has a compiler, and shares its build.
    [[ $target == *windows* ]] || tools=("CC_${target//-/_}=true" "AR_${target//-/_}=true")
    env "${tools[@]}" cargo clippy -Zbuild-std --target "$target" "$@" -- -D warnings
}

lint x86_64-pc-windows-gnu --workspace --all-targets
lint aarch64-apple-darwin --workspace --all-targets
lint i686-unknown-linux-gnu --workspace
# Only the drivers have conditions on the processor.
lint x86_64-apple-darwin -p pmctop-drivers

PATH=$PATH:$cache/actionlint/bin
command -v actionlint >/dev/null || micromamba create -y -p "$cache/actionlint" -c conda-forge actionlint
actionlint .github/workflows/*.yml
