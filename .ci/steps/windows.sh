#!/bin/bash
# Builds the Windows program and tests it under Wine, without and then with a double of WinRing0.
# With `--prepare` it only builds the tests.
set -euo pipefail
# Debian's Wine has no preloader, so now and then a randomly placed heap takes an address that Wine
# needs, and the process fails to start. A container may forbid turning that off.
if [ -z "${PMCTOP_CI_FIXED_ADDRESSES:-}" ] && setarch -R true 2>/dev/null; then
    PMCTOP_CI_FIXED_ADDRESSES=1 exec setarch -R bash "$0" "$@"
fi
cd "$(dirname "$0")/../.."

gcc=x86_64-w64-mingw32-gcc
if ! command -v wine >/dev/null || ! command -v $gcc >/dev/null; then
    xargs apt-get install -y --no-install-recommends <.ci/packages/windows.txt
fi

windows_test() { cargo test -Zbuild-std --target x86_64-pc-windows-gnu --workspace "$@"; }

if [ "${1:-}" = --prepare ]; then
    # shellcheck source=.ci/cross-env.sh
    . .ci/cross-env.sh
    windows_test --no-run --lib --bins --test platforms
    exit
fi

# A recording of this machine, and what the Linux program makes of it.
scratch=$(mktemp -d)
# With an example, this has the tests' features and so reuses their build.
cargo build -q --workspace --bin pmctop --example region
target/debug/pmctop record -o "$scratch/linux.pmc" --view system -I 100ms -n 3
target/debug/pmctop stat --replay "$scratch/linux.pmc" --format json >"$scratch/linux.json"

# shellcheck source=.ci/cross-env.sh
. .ci/cross-env.sh

export WINEPREFIX=$cache/wine WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml= LANG=C.UTF-8
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine
drive=$WINEPREFIX/drive_c

# Ends this prefix's server, and with it the double and its registers. It fails if there is none.
shut_down() { wineserver -k || true; wineserver -w; }
boot() { shut_down; wineserver -p; wineboot; }

mkdir -p "$WINEPREFIX"
trap 'shut_down; rm -r "$scratch"' EXIT
boot
$gcc -shared tests/platforms/process_prng.c -o "$drive/windows/system32/bcryptprimitives.dll"
$gcc -Wall -Werror tests/platforms/console_event.c -o "$drive/windows/console_event.exe"
$gcc -O2 -Wall -Werror -I/usr/x86_64-w64-mingw32/include/ddk -shared -nostdlib \
    -Wl,--subsystem,native,-e,DriverEntry tests/platforms/winring0_double.c -lntoskrnl -lgcc -o "$drive/double.sys"

windows_test --lib --bins --test platforms
windows_test --test platforms -- --ignored wine_without
wine "$CARGO_TARGET_DIR/x86_64-pc-windows-gnu/debug/pmctop.exe" stat --replay "$scratch/linux.pmc" --format json |
    diff - "$scratch/linux.json"
test -s "$scratch/linux.json"

mkdir -p "$drive/ProgramData/pmctop-boot-0123456789abcdef"
echo '[]' >"$drive/ProgramData/pmctop-boot-0123456789abcdef/kept.json" # as an earlier boot would leave it
wine sc create double type= kernel binpath= 'C:\double.sys' >/dev/null || true # an earlier run's will do
wine sc start double >/dev/null
skipped=(--skip wine_without)
if ! grep -q AuthenticAMD /proc/cpuinfo; then
    echo "Skipping the wine_zen tests: the program sees this machine's CPU, and the double counts as a Zen."
    skipped+=(--skip wine_zen)
fi
windows_test --test platforms -- --ignored wine_ "${skipped[@]}"
