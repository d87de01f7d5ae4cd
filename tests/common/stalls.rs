//! Notices when the host keeps threads from running.
//!
//! The virtual PMU follows the wall clock, so a stall inside a sample moves a count's window off its
//! frame's. That is the only failure that a test may try again, and only if the stall was seen here.

use std::sync::{Mutex, Once};
use std::time::{Duration, SystemTime};

use pmctop_drivers::os;
use pmctop_drivers::topology::CpuId;

const NAP: Duration = Duration::from_millis(2);

/// A sleeping thread wakes this much late even on a quiet host.
const USUAL_LATENESS: Duration = Duration::from_millis(1);

/// A sample on the virtual PMU takes at most about this long.
const SAMPLE: Duration = Duration::from_millis(100);

struct Stall {
    ended: SystemTime,
    length: Duration,
}

static STALLS: Mutex<Vec<Stall>> = Mutex::new(Vec::new());

/// Starts a thread on each CPU that naps, and notes how late it wakes.
pub fn watch() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let cpus = std::thread::available_parallelism().unwrap().get() as u32;
        for cpu in 0..cpus {
            std::thread::spawn(move || os::run_on(CpuId(cpu), nap_forever));
        }
    });
}

fn nap_forever() {
    loop {
        let began = SystemTime::now();
        std::thread::sleep(NAP);
        let length = began.elapsed().unwrap_or_default().saturating_sub(NAP);
        if length > USUAL_LATENESS {
            let ended = SystemTime::now();
            STALLS.lock().unwrap().push(Stall { ended, length });
        }
    }
}

/// How long the host stalled around the two samples of a frame of `stat --format json`.
pub fn around(frame: &serde_json::Value) -> Duration {
    let end: jiff::Timestamp = frame["time"].as_str().unwrap().parse().unwrap();
    let end = SystemTime::from(end);
    let start = end - Duration::from_secs_f64(crate::common::number(&frame["seconds"]));
    // The watchers must have had time to wake from a stall just after the frame's end.
    std::thread::sleep(SAMPLE.saturating_sub(end.elapsed().unwrap_or_default()));
    let is_near = |stall: &Stall, sample: SystemTime| {
        stall.ended >= sample - SAMPLE && stall.ended - stall.length <= sample + SAMPLE
    };
    let stalls = STALLS.lock().unwrap();
    stalls
        .iter()
        .filter(|stall| is_near(stall, start) || is_near(stall, end))
        .map(|stall| stall.length)
        .sum()
}

/// Says that something is tried again. It bypasses the harness, which hides a passing test's output.
pub fn report_retry(why: &str) {
    use std::io::Write;
    let line = format!("RETRY after a stall of the host: {why}\n");
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}
