#!/usr/bin/env bash
# Each way to install gives a monitor that runs with the checkout out of sight. Unoptimised, for time.
set -euo pipefail
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
checkout=$PWD

runs_alone() { # PROGRAM
    # shellcheck disable=SC2016
    unshare -m bash -euo pipefail -c 'mount -t tmpfs none "$1"; cd /
        "$2" --version | grep -F "$3"
        TERM=xterm timeout 60 script -qec "stty cols 100 rows 30; $2 --demo zen2 -I 50 -n 4" /dev/null </dev/null | grep -a IPC >/dev/null' \
        - "$checkout" "$1" "$(git rev-parse --short=10 HEAD)"
}

TABLES_FROM=${PMCTOP_SHARED:-$checkout/../shared}/vendor-events PROFILE=dev packaging/build.sh
unzip -l target/dist/pmctop-*.zip | grep -F pmctop/pmctop.exe
tar -xf target/dist/pmctop-*.tar.gz -C "$scratch"
runs_alone "$scratch/bin/pmctop"
XDG_CONFIG_HOME=$scratch "$scratch/bin/pmctop" tables --family skylake | grep -F "$scratch/share/pmctop/tables/intel/"

dpkg -i target/dist/pmctop_*.deb
trap 'dpkg -P pmctop; rm -rf "$scratch"' EXIT
runs_alone /usr/bin/pmctop
for file in man1/pmctop-stat.1.gz completions/pmctop _pmctop pmctop.fish pmctop.h libpmctop.so.0 pmctop.pc \
    pmctop.service pmctop-record.service grafana-dashboard.json prometheus-alerts.yml tables/intel/LICENSE tables/amd/GPL-2.0 tables/arm/LICENSE.md; do
    dpkg -L pmctop | grep "/$file\$" >/dev/null || { echo "The package lacks $file."; exit 1; }
done

# Cargo would reuse what it built of an earlier commit from git, whatever the URL.
rm -rf target/debug/.fingerprint/pmctop-*
cargo install --debug --locked --target-dir target --root "$scratch/cargo" --git "file://$checkout" --rev "$(git rev-parse HEAD)" pmctop
runs_alone "$scratch/cargo/bin/pmctop"

# Cargo would reuse what it unpacked of an earlier commit with the same version.
rm -rf "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/pmctop{,-catalog,-core,-drivers,-metrics,-profile}-[0-9]*
CARGO_PROFILE_DEV_DEBUG=false cargo package --workspace --locked --allow-dirty
