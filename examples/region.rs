//! Measures a sort: `cargo run --example region [VIEW]`.

use std::hint::black_box;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut numbers: Vec<u32> = (0..1_000_000u32)
        .map(|n| n.wrapping_mul(2_654_435_761))
        .collect();
    let setup = match std::env::args().nth(1) {
        Some(view) => pmctop::Setup::new().view(&view),
        None => pmctop::Setup::new()
            .events("task-clock,page-faults")
            .metrics("ipc,branch_mpki"),
    };
    let mut counters = setup.open()?;
    counters.start()?;
    black_box(&mut numbers).sort();
    counters.stop()?;
    println!("{}", counters.report()?);
    Ok(())
}
