# Sourced by the steps that build for other systems. They compile the standard library from its
# source, so they need no other toolchain than the one that is installed.

cache=${PMCTOP_CI_CACHE:-$HOME/.cache/pmctop-ci}
version=$(rustc --version | cut -d' ' -f2)
library=$(rustc --print sysroot)/lib/rustlib/src/rust/library
if [ ! -d "$library" ]; then
    library=$cache/rust-src-$version/lib/rustlib/src/rust/library
    [ -d "$library" ] ||
        micromamba create -y -p "$cache/rust-src-$version" --no-deps -c conda-forge "rust-src=$version"
fi
# The second variable is private to Cargo: check it when Rust is upgraded.
export RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$library
# Build scripts look at RUSTC_BOOTSTRAP, so a shared folder would be rebuilt at each change of step.
export CARGO_TARGET_DIR=$cache/cross
