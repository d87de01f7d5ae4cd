#!/bin/sh
# Installs the C library on Linux, after `cargo build --release -p pmctop-capi`.
# PREFIX, LIBDIR and DESTDIR are as usual. BUILD is the folder that Cargo built into.
set -eu
here=$(dirname "$0")
: "${PREFIX:=/usr/local}" "${LIBDIR:=$PREFIX/lib}" "${DESTDIR:=}"
: "${BUILD:=${CARGO_TARGET_DIR:-$here/../target}/release}"
lib=$DESTDIR$LIBDIR

if [ ! -f "$BUILD/libpmctop_capi.so" ]; then
    echo "$BUILD has no libpmctop_capi.so; run: cargo build --release -p pmctop-capi" >&2
    exit 1
fi
install -D -m 644 "$here/include/pmctop.h" "$DESTDIR$PREFIX/include/pmctop.h"
install -d "$lib/pkgconfig" "$lib/pmctop"
install -m 755 "$BUILD/libpmctop_capi.so" "$lib/libpmctop.so.0"
install -m 644 "$BUILD/libpmctop_capi.a" "$lib/libpmctop.a"
ln -sf libpmctop.so.0 "$lib/libpmctop.so"

# A folder of its own, so that a real libpcm.so is neither replaced nor hidden.
# A program that is linked with -lpcm there asks for the second name.
ln -sf ../libpmctop.so.0 "$lib/pmctop/libpcm.so"
ln -sf ../libpmctop.so.0 "$lib/pmctop/libpmctop.so.0"

version=$(sed -n '/^version = /{s/.*"\(.*\)"/\1/p;q}' "$here/../Cargo.toml")
sed "s|@PREFIX@|$PREFIX|; s|@LIBDIR@|$LIBDIR|; s|@VERSION@|$version|" "$here/pmctop.pc.in" >"$lib/pkgconfig/pmctop.pc"
chmod 644 "$lib/pkgconfig/pmctop.pc"
