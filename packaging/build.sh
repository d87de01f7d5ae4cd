#!/usr/bin/env bash
# Builds a .deb, a Linux tarball and a Windows zip into target/dist. Needs dpkg-dev, zip, valgrind, and for
# Windows what .ci/packages/windows.txt lists. PROFILE=dev builds quickly, for testing.
# The vendors' tables are downloaded, unless TABLES_FROM names a folder or URL that has them.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022
profile=${PROFILE:-release}
target=${CARGO_TARGET_DIR:-$PWD/target}
built=${profile/#dev/debug}
dist=$target/dist
[[ $profile == dev ]] && level=1 || level=9
version=$(cargo pkgid -p pmctop | sed 's/.*[#@]//')
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$dist"

manual() { # FOLDER
    install -D -m 644 -t "$1" README.md CHANGELOG.md SECURITY.md LICENSE-*
    install -D -m 644 -t "$1/docs" docs/*.md
    find assets -type f ! -name '*.py' -exec install -D -m 644 -t "$1/assets" {} +
}

linux_tree() { # ROOT PREFIX LIBDIR
    local prefix=$1$2
    install -D -m 755 "$target/$built/pmctop" "$prefix/bin/pmctop"
    "$target/$built/pmctop" manual "$prefix/share"
    gzip -9n "$prefix"/share/man/man1/*.1
    manual "$prefix/share/doc/pmctop"
    install -D -m 644 -t "$prefix/share/pmctop" assets/*.json assets/*.yml
    cp -r "$stage/tables" "$prefix/share/pmctop/"
    mkdir -p "$prefix/lib/systemd/system"
    for unit in pmctop.service pmctop-record.service; do
        sed "s|/usr/bin/pmctop|$2/bin/pmctop|" "assets/$unit" >"$prefix/lib/systemd/system/$unit"
    done
    DESTDIR=$1 PREFIX=$2 LIBDIR=$3 BUILD=$target/$built sh capi/install.sh
}

if [[ $profile == release && $(uname -m) == x86_64 ]]; then
    packaging/build-ordered.sh
else
    cargo build --locked --profile "$profile" -p pmctop
fi
cargo build --locked --profile "$profile" -p pmctop-capi
"$target/$built/pmctop" tables update --all --to "$stage/tables" ${TABLES_FROM:+--from "$TABLES_FROM"}

linux_tree "$stage/tar" /usr/local /usr/local/lib
tar -C "$stage/tar/usr/local" --owner 0 --group 0 -I "gzip -$level" -cf "$dist/pmctop-$version-linux-$(uname -m).tar.gz" bin include lib share

root=$stage/debian/pmctop
linux_tree "$root" /usr "/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)"
# Debian's zsh looks here.
mv "$root/usr/share/zsh/site-functions" "$root/usr/share/zsh/vendor-completions"
{
    cat LICENSE-MIT
    echo
    echo "Each folder in /usr/share/pmctop/tables holds a vendor's tables, under the licence that is in it."
} >"$root/usr/share/doc/pmctop/copyright"
install -d "$root/DEBIAN"
echo "activate-noawait ldconfig" >"$root/DEBIAN/triggers"
touch "$stage/debian/control"
libraries=$(cd "$stage" && dpkg-shlibdeps -O "$root/usr/bin/pmctop" 2>/dev/null | sed 's/^shlibs:Depends=//')
cat >"$root/DEBIAN/control" <<END
Package: pmctop
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: The pmctop contributors
Section: devel
Priority: optional
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: $libraries, libpfm4
Suggests: curl
Description: live terminal monitor of CPU performance counters
 Shows IPC, hitrates, bandwidth and power for each CPU, cache and socket.
 Includes a Prometheus exporter, and a C library that measures regions of code.
END
dpkg-deb --root-owner-group -Zgzip -z$level --build "$root" "$dist" >/dev/null

(
    if rustc --print target-libdir --target x86_64-pc-windows-gnu | xargs test -d; then
        options=()
    else
        # shellcheck source=.ci/cross-env.sh
        . .ci/cross-env.sh
        options=(-Zbuild-std)
    fi
    cargo build --locked --profile "$profile" --target x86_64-pc-windows-gnu "${options[@]}" -p pmctop
    install -D -t "$stage/zip/pmctop" "${CARGO_TARGET_DIR:-target}/x86_64-pc-windows-gnu/$built/pmctop.exe"
)
manual "$stage/zip/pmctop"
(cd "$stage/zip" && zip -$level -qr -FS "$dist/pmctop-$version-windows-x86_64.zip" pmctop)
ls "$dist"
