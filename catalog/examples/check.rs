//! Checks `metrics/` as the build does, without compiling the monitor.

use std::path::Path;
use std::process::ExitCode;

fn main() -> ExitCode {
    match pmctop_catalog::bundle::compile(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../metrics"))
    {
        Ok(bundle) => {
            println!("metrics/ compiles to {} bytes", bundle.len());
            ExitCode::SUCCESS
        }
        Err(problem) => {
            eprintln!("{problem}");
            ExitCode::FAILURE
        }
    }
}
