#!/bin/sh
# Installs the C library on Linux or macOS, after `cargo build --release -p pmctop-capi`.
# PREFIX, LIBDIR and DESTDIR are as usual. BUILD is the folder that Cargo built into.
set -eu
here=$(dirname "$0")
: "${PREFIX:=/usr/local}" "${LIBDIR:=$PREFIX/lib}" "${DESTDIR:=}"
: "${BUILD:=${CARGO_TARGET_DIR:-$here/../target}/release}"
lib=$DESTDIR$LIBDIR

# `name` is the one that build.rs gives the library. On macOS, a program finds it through its own rpath.
if [ "$(uname -s)" = Darwin ]; then
    ending=dylib name=libpmctop.dylib rpath=' -Wl,-rpath,${libdir}'
else
    ending=so name=libpmctop.so.0 rpath=
fi

if [ ! -f "$BUILD/libpmctop_capi.$ending" ]; then
    echo "$BUILD has no libpmctop_capi.$ending; run: cargo build --release -p pmctop-capi" >&2
    exit 1
fi
install -d "$DESTDIR$PREFIX/include" "$lib/pkgconfig" "$lib/pmctop"
install -m 644 "$here/include/pmctop.h" "$DESTDIR$PREFIX/include/pmctop.h"
install -m 755 "$BUILD/libpmctop_capi.$ending" "$lib/$name"
install -m 644 "$BUILD/libpmctop_capi.a" "$lib/libpmctop.a"
if [ "$name" != "libpmctop.$ending" ]; then
    ln -sf "$name" "$lib/libpmctop.$ending"
fi

# A folder of its own, so that a real libpcm is neither replaced nor hidden.
# A program that is linked with -lpcm there asks for the second name.
ln -sf "../$name" "$lib/pmctop/libpcm.$ending"
ln -sf "../$name" "$lib/pmctop/$name"

version=$(sed -n 's/^version = "\(.*\)"/\1/p' "$here/../Cargo.toml" | head -n 1)
sed "s|@PREFIX@|$PREFIX|; s|@LIBDIR@|$LIBDIR|; s|@VERSION@|$version|; s|@RPATH@|$rpath|" \
    "$here/pmctop.pc.in" >"$lib/pkgconfig/pmctop.pc"
chmod 644 "$lib/pkgconfig/pmctop.pc"
