//! What a region's start and stop cost, beside the bare system calls, perf-cpp's calls and PAPI.
//!
//! `cargo build --release -p pmctop-capi && cargo bench --no-default-features --bench region`

#![allow(
    unsafe_code,
    clippy::unwrap_used,
    reason = "the rivals are system calls and a C library"
)]

#[cfg(target_os = "linux")]
mod libraries;
#[cfg(target_os = "linux")]
mod rivals;

fn main() {
    #[cfg(target_os = "linux")]
    rivals::compare();
}
