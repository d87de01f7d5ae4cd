//! The YAML files of this folder, as the build script compiled them.

/// The input of `pmctop_catalog::bundle::Bundle::open`.
pub static BUNDLE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/metrics.postcard"));
