//! Checks the YAML files of this folder, and compiles them so that a start parses none.

use std::error::Error;
use std::path::{Path, PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=.");
    let bundle = pmctop_catalog::bundle::compile(Path::new(".")).unwrap_or_else(|problem| {
        eprintln!("{problem}");
        std::process::exit(1)
    });
    std::fs::write(
        PathBuf::from(std::env::var("OUT_DIR")?).join("metrics.postcard"),
        bundle,
    )?;
    Ok(())
}
