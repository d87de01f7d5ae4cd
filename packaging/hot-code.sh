#!/usr/bin/env bash
# Writes hot-code.ld: the functions that a start and a sample run, for the linker to put side by side.
# The kernel maps code 64 KiB at a time, so scattered code costs memory and page faults. A stale list
# loses only some of that gain. Needs root, valgrind and a build with symbols:
#   CARGO_PROFILE_RELEASE_STRIP=false cargo build --release && packaging/hot-code.sh target/release/pmctop
set -euo pipefail
program=$1
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

for arguments in "stat -- true" "stat -I 5 -n 3" "stat -I 5 -n 3 --format json -M busy" \
    "stat -I 5 -n 3 --format csv -e cs,software/config=2,name=x/" "record -I 5 -n 3 -o $scratch/recording"; do
    # shellcheck disable=SC2086
    valgrind -q --tool=callgrind --demangle=no --callgrind-out-file="$scratch/profile.%p" "$program" $arguments >/dev/null 2>&1
done
{
    echo "/* Made by hot-code.sh. */"
    echo "SECTIONS { .text.hot_code : { *("
    # The hashes in a name change from build to build.
    sed -nE "s/^c?fn=\([0-9]+\) (_(ZN|R)[^' ]+).*/\1/p" "$scratch"/profile.* |
        sed -E 's/17h[0-9a-f]{16}E.*//; s/Cs[0-9A-Za-z]+_/Cs*_/g; s/\.[0-9]+$//; s/.*/.text.*&*/' | LC_ALL=C sort -u
    echo ") } } INSERT BEFORE .text;"
} >"$(dirname "$0")/hot-code.ld"
