name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 --profile minimal --component clippy,rustfmt
      - run: rustup default 1.95.0
      - run: cargo fmt --all --check
      - run: cargo clippy --locked --workspace --all-targets -- -D warnings
      - run: cargo test --locked --workspace --tests
      # The documentation's examples count events that only Linux has.
      - run: cargo test --locked --workspace --doc
        if: runner.os == 'Linux'
      - run: cargo build --locked --release
      - uses: actions/upload-artifact@v4
        with:
          name: pmctop-${{ runner.os }}-${{ runner.arch }}
          path: |
            target/release/pmctop
            target/release/pmctop.exe

  wine:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 --profile minimal --component rust-src
      - run: rustup default 1.95.0
      - run: sudo apt-get update
      - run: xargs sudo apt-get install -y --no-install-recommends <.ci/packages/windows.txt
      - run: .ci/steps/windows.sh
