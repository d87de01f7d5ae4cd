//! Checks `metrics/` and compiles it into the library.

use std::error::Error;
use std::path::{Path, PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=metrics");
    let bundle = pmctop_catalog::bundle::compile(Path::new("metrics")).unwrap_or_else(|problem| {
        eprintln!("{problem}");
        std::process::exit(1)
    });
    std::fs::write(PathBuf::from(std::env::var("OUT_DIR")?).join("metrics.postcard"), bundle)?;
    Ok(())
}
