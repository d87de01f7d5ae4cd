#!/usr/bin/env bash
# Runs the qemu_ tests: pmctop on Debian's kernels, with an emulated Arm PMU and on x86.
# With `--prepare` it only fetches and builds what they need.
set -euo pipefail
cd "$(dirname "$0")/../.."
project=$PWD
guests=${PMCTOP_CI_CACHE:-$HOME/.cache/pmctop-ci}/qemu
rust_version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
arm=aarch64-unknown-linux-gnu
mkdir -p "$guests"
cd "$guests"

# apt with a state of its own, so that nothing on the host is replaced.
apt_for() {
  local arch=$1 state=$guests/apt-$1
  shift
  mkdir -p "$state"/{lists,archives}/partial
  touch "$state/status"
  apt-get -qq -o APT::Architecture="$arch" -o APT::Architectures="$arch" -o APT::Sandbox::User=root \
    -o Dir::State::Lists="$state/lists" -o Dir::Cache="$state" -o Dir::State::status="$state/status" \
    -o Dir::Etc::SourceParts=- -o Dir::Etc::SourceList=/etc/apt/sources.list.d/debian.sources "$@"
}

fetch_guest() {
  local arch=$1 image
  [ -e "$arch/ready" ] && return
  mkdir -p "$arch"
  apt_for "$arch" update
  image=$(apt_for "$arch" -s install "linux-image-$arch" | awk '/^Inst linux-image-[0-9]/ {print $2}')
  (
    cd "$arch"
    apt_for "$arch" download busybox-static "$image"
    dpkg-deb -x busybox-static_*.deb busybox-package
    cp "$(find busybox-package -name busybox -type f -path '*bin/*')" busybox
    # Unpacking stops at the last file wanted, which is early in the package.
    wanted=('./boot/vmlinuz-*')
    [ "$arch" = amd64 ] && wanted+=('*/kernel/arch/x86/kernel/msr.ko*')
    tar -x --occurrence --wildcards --transform 's|.*/||' "${wanted[@]}" < <(dpkg-deb --fsys-tarfile linux-image-*.deb 2>/dev/null)
    mv vmlinuz-* kernel
    rm -r ./*.deb busybox-package
    touch ready
  )
}

fetch_qemu() {
  [ -e emulator/ready ] && return
  apt_for amd64 install -dy --no-install-recommends qemu-system-arm qemu-system-x86
  for package in apt-amd64/archives/*.deb; do
    dpkg-deb -x "$package" emulator
    rm "$package"
  done
  touch emulator/ready
}

build_for_arm() {
  command -v aarch64-linux-gnu-gcc >/dev/null && [ -e /usr/aarch64-linux-gnu/lib/libc.a ] ||
    apt-get -o DPkg::Lock::Timeout=300 install -qqy --no-install-recommends gcc-aarch64-linux-gnu libc6-dev-arm64-cross
  [ -d "rust/lib/rustlib/$arm" ] ||
    micromamba create -qy -p "$guests/rust" -c conda-forge "rust=$rust_version" "rust-std-$arm=$rust_version"
  # The oldest supported Rust builds it, which checks that claim too.
  export PATH=$guests/rust/bin:$PATH
  export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
  export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUSTFLAGS=-Ctarget-feature=+crt-static
  cargo build --quiet --manifest-path "$project/Cargo.toml" --target $arm --target-dir "$guests/target" --bin pmctop
}

(fetch_guest arm64 && fetch_guest amd64 && fetch_qemu) &
fetching=$!
(build_for_arm)
wait $fetching
cp "target/$arm/debug/pmctop" arm64/pmctop

[ "${1:-}" = --prepare ] && exit
cd "$project"
PMCTOP_QEMU=$guests cargo test --workspace --test qemu -- --ignored qemu_
