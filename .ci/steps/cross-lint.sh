#!/bin/bash
# Lints the code of every other system and of 32-bit Linux, and the GitHub workflow.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=.ci/cross-env.sh
. .ci/cross-env.sh

for target in aarch64-apple-darwin x86_64-apple-darwin i686-unknown-linux-gnu x86_64-pc-windows-gnu; do
    # Nothing is linked, so C code need not be compiled. Windows has a compiler, and shares its build.
    tools=()
    [[ $target == *windows* ]] || tools=("CC_${target//-/_}=true" "AR_${target//-/_}=true")
    env "${tools[@]}" cargo clippy -Zbuild-std --target $target --workspace --all-targets -- -D warnings
done

PATH=$PATH:$cache/actionlint/bin
command -v actionlint >/dev/null || micromamba create -y -p "$cache/actionlint" -c conda-forge actionlint
actionlint .github/workflows/*.yml
