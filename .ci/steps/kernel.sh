#!/usr/bin/env bash
# Runs the kernel_ tests: pmctop on the x86 PMU drivers of Debian's Linux 6.1 and 6.12.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=.ci/can-run-vpmu.sh
. .ci/can-run-vpmu.sh

for kernel in 6.1 6.12; do
    can_run_vpmu --kernel $kernel --cpu zen2 --cores 1 --smt 1 || exit 0
done
mapfile -t tests < <(cargo test --quiet --workspace --locked --tests -- --ignored --list | sed -En 's/^((.*::)?kernel_[^:]*): test$/\1/p')
cargo test --workspace --locked --tests --no-fail-fast -- --ignored --exact "${tests[@]}"
