#!/bin/bash
# Builds the Windows program and tests it under Wine, without and then with a double of WinRing0.
set -euo pipefail
cd "$(dirname "$0")/../.."

gcc=x86_64-w64-mingw32-gcc
if ! command -v wine >/dev/null || ! command -v $gcc >/dev/null; then
    xargs apt-get install -y --no-install-recommends <.ci/packages/windows.txt
fi
# shellcheck source=.ci/cross-env.sh
. .ci/cross-env.sh

export WINEPREFIX=$cache/wine WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml= LANG=C.UTF-8
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine
drive=$WINEPREFIX/drive_c

# Ends this prefix's server, and with it the double and its registers. It fails if there is none.
shut_down() { wineserver -k || true; wineserver -w; }
boot() { shut_down; wineserver -p; wineboot; }
windows_test() { cargo test -Zbuild-std --target x86_64-pc-windows-gnu --workspace "$@"; }

mkdir -p "$WINEPREFIX"
trap shut_down EXIT
boot
$gcc -shared tests/platforms/process_prng.c -o "$drive/windows/system32/bcryptprimitives.dll"
$gcc -O2 -Wall -Werror -I/usr/x86_64-w64-mingw32/include/ddk -shared -nostdlib \
    -Wl,--subsystem,native,-e,DriverEntry tests/platforms/winring0_double.c -lntoskrnl -lgcc -o "$drive/double.sys"

windows_test --lib --bins --test platforms
windows_test --test platforms -- --ignored wine_without

wine sc create double type= kernel binpath= 'C:\double.sys' >/dev/null || true # an earlier run's will do
wine sc start double >/dev/null
windows_test --test platforms -- --ignored wine_ --skip wine_without
