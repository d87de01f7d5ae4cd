#!/usr/bin/env bash
# Writes hot-code.ld: the functions that a sample and a start run, for the linker to put side by side.
# The kernel maps code 64 KiB at a time, so scattered code costs memory, page faults and TLB misses.
# A stale list loses only some of that gain. Needs root, valgrind and a build with symbols:
#   CARGO_PROFILE_RELEASE_STRIP=false cargo build --release && packaging/hot-code.sh target/release/pmctop
set -euo pipefail
program=$1
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

samples=1000
profile() { # NAME ARGUMENT...
    valgrind -q --tool=callgrind --demangle=no --compress-strings=no --dump-before=execvp \
        --callgrind-out-file="$scratch/$1.%p" "$program" "${@:2}" >/dev/null 2>&1
}
profile start stat -- true
profile csv stat -I 1 -n $samples --format csv -e cs,software/config=2,name=x/
profile table stat -I 1 -n $samples
profile json stat -I 1 -n $samples --format json -M busy
touch "$scratch/recording"
profile record record -I 1 -n $samples --force -o "$scratch/recording"

touch "$scratch/listed"
part() { # LEAST_CALLS PROFILE...: the functions at either end of a call that is made so often, unless listed
    awk -v least="$1" '/^fn=/ { caller = substr($0, 4) } /^cfn=/ { called = substr($0, 5) }
        /^calls=/ && substr($1, 7) + 0 >= least { print caller; print called }' "${@:2}" |
        grep -oE '^(_R|ZSTD|FSE|HUF|HIST|XXH)[0-9A-Za-z_]*|^main$' | cut -c1-240 |
        # A crate's hash changes from build to build, and with its length so do references back into a name.
        sed -E 's/Cs[0-9A-Za-z]*(_|$)/Cs*/g; s/B[0-9A-Za-z]{1,2}_/B*/g; s/.*/.text.*&*/; s/\*+/*/g' |
        LC_ALL=C sort -u | grep -vxFf "$scratch/listed" >"$scratch/part"
    echo "*("
    tee -a "$scratch/listed" <"$scratch/part"
    echo ")"
}
{
    echo "/* Made by hot-code.sh. */"
    echo "SECTIONS { .text.hot_code : {"
    part $samples "$scratch"/csv.*
    part $samples "$scratch"/{table,json}.*
    part 1 "$scratch"/{start,csv,table,json}.*
    part $samples "$scratch"/record.*
    part 1 "$scratch"/record.*
    echo "} } INSERT BEFORE .text;"
} >"$(dirname "$0")/hot-code.ld"
