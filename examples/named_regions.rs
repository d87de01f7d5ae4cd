//! Adds up two named regions over four threads: `cargo run --example named_regions`.

fn work(regions: &pmctop::Regions) -> pmctop::Result<()> {
    let mut thread = regions.thread()?;
    for length in [10_000u32, 100_000] {
        let scattered = (0..length).map(|n| n.wrapping_mul(2_654_435_761));
        let mut numbers: Vec<_> = thread.measure("fill", || scattered.collect())?;
        thread.measure("sort", || numbers.sort())?;
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let regions = pmctop::Setup::new()
        .events("task-clock,page-faults")
        .metrics("ipc")
        .regions()?;
    std::thread::scope(|scope| {
        let threads = [(); 4].map(|()| scope.spawn(|| work(&regions)));
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().expect("a thread panicked"))
    })?;
    for region in regions.report()? {
        println!("{region}\n");
    }
    Ok(())
}
