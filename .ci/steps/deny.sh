#!/usr/bin/env bash
# Licences, bans and sources. The advisory check needs the internet, so it is left to a release.
set -euo pipefail
cd "$(dirname "$0")/../.."
tools=${PMCTOP_CI_CACHE:-$HOME/.cache/pmctop-ci}/deny
PATH=$PATH:$tools/bin
command -v cargo-deny >/dev/null || micromamba create -y -p "$tools" -c conda-forge cargo-deny
cargo-deny --workspace check licenses bans sources
