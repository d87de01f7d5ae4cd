#!/usr/bin/env bash
# Writes hot-code.ld: the functions that a sample and a start run, for the linker to put side by side.
# The kernel maps code 64 KiB at a time, so scattered code costs memory, page faults and TLB misses.
# A stale list loses only some of that gain. Needs root, valgrind and a build with symbols:
#   CARGO_PROFILE_RELEASE_STRIP=false cargo build --release && packaging/hot-code.sh target/release/pmctop
set -euo pipefail
program=$1
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

samples=300
for arguments in "stat -- true" "stat -I 1 -n $samples" "stat -I 1 -n $samples --format json -M busy" \
    "stat -I 1 -n $samples --format csv -e cs,software/config=2,name=x/" \
    "record -I 1 -n $samples -o $scratch/recording"; do
    # shellcheck disable=SC2086
    valgrind -q --tool=callgrind --demangle=no --compress-strings=no --dump-before=execvp \
        --callgrind-out-file="$scratch/profile.%p" "$program" $arguments >/dev/null 2>&1
done

functions() { # LEAST_CALLS: those that one place calls so often
    awk -v least="$1" '/^cfn=/ { name = substr($0, 5) } /^calls=/ && substr($1, 7) + 0 >= least { print name }' \
        "$scratch"/profile.* | grep -oE '^(_R|ZSTD|FSE|HUF|HIST)[0-9A-Za-z_]*|^main$' | cut -c1-240 |
        # A crate's hash changes from build to build, and with its length so do references back into a name.
        sed -E 's/Cs[0-9A-Za-z]*(_|$)/Cs*/g; s/B[0-9A-Za-z]{1,2}_/B*/g; s/.*/.text.*&*/; s/\*+/*/g' | LC_ALL=C sort -u
}
functions $samples >"$scratch/sample"
{
    echo "/* Made by hot-code.sh. */"
    echo "SECTIONS { .text.hot_code : { *("
    cat "$scratch/sample"
    echo ") *("
    functions 1 | LC_ALL=C comm -23 - "$scratch/sample"
    echo ") } } INSERT BEFORE .text;"
} >"$(dirname "$0")/hot-code.ld"
