//! pmctop's C library: the region API, and Intel PCM's. `include/pmctop.h` is generated from these comments.

#![allow(unsafe_code)]
#![allow(
    clippy::missing_safety_doc,
    reason = "the header's opening comment has the one contract"
)]
#![allow(clippy::enum_variant_names, reason = "C has no namespaces")]

mod boundary;
mod counters;
mod pcm;
mod pcm_event;
mod regions;
mod report;
mod setup;
