#!/usr/bin/env bash
# Runs the ignored tests that no other step has: the long ones, and those that need the virtual PMU, a peer or root.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=.ci/can-run-vpmu.sh
. .ci/can-run-vpmu.sh

prefixes=(long_ peer_ root_)
if can_run_vpmu --cpu haswell; then
    prefixes+=(rig_)
fi
# A filter matches any part of a name, so each prefix is matched against the list of tests instead.
ignored=$(cargo test --quiet --workspace --locked --tests -- --ignored --list | sed -n 's/: test$//p')
if grep -Ev '(^|::)(long|peer|root|rig|kernel|qemu|wine|inside_the_guest)_[^:]*$' <<<"$ignored"; then
    echo "No step runs the ignored tests above. Give each a prefix from docs/architecture.md."
    exit 1
fi
mapfile -t tests < <(for prefix in "${prefixes[@]}"; do grep -E "(^|::)$prefix[^:]*$" <<<"$ignored"; done)
cargo test --workspace --locked --tests --no-fail-fast -- --ignored --exact --test-threads 3 "${tests[@]}"
