//! Runs contenders in shuffled rounds, and takes each one's median.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

/// The program to measure: Cargo's build, unless `PMCTOP_PROGRAM` names another, such as a package's.
pub const PMCTOP: &str = match option_env!("PMCTOP_PROGRAM") {
    Some(program) => program,
    None => env!("CARGO_BIN_EXE_pmctop"),
};

/// A command line, split at spaces. Its data goes to a file, as a user's would.
pub fn command(line: &str) -> Command {
    let mut words = line
        .split_whitespace()
        .map(|word| if word == "pmctop" { PMCTOP } else { word });
    let mut command = Command::new(words.next().unwrap());
    command
        .args(words)
        .stdin(Stdio::null())
        .stdout(tempfile::tempfile().unwrap())
        .stderr(Stdio::null());
    // Cargo sets it, and every program would search its folders for each library.
    command.env_remove("LD_LIBRARY_PATH");
    command
}

/// A process that ends when this is dropped.
pub struct Running(pub Child);

impl Running {
    pub fn start(line: &str) -> Self {
        Self(
            command(line)
                .spawn()
                .unwrap_or_else(|error| panic!("{line}: {error}")),
        )
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        assert!(
            self.0.try_wait().unwrap().is_none() || std::thread::panicking(),
            "a contender ended early"
        );
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

/// The seconds that a process's threads have spent on a CPU.
pub fn cpu_seconds(pid: u32, without: Option<&str>) -> f64 {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task"))
        .unwrap()
        .flatten();
    let nanos = |text: String| text.split(' ').next()?.parse::<f64>().ok();
    let name = |thread: &std::fs::DirEntry| {
        std::fs::read_to_string(thread.path().join("comm")).unwrap_or_default()
    };
    threads
        .filter(|thread| without != Some(name(thread).trim()))
        .filter_map(|thread| nanos(std::fs::read_to_string(thread.path().join("schedstat")).ok()?))
        .sum::<f64>()
        / 1e9
}

/// The microseconds of CPU that a running process takes for each interval, once it has settled.
pub fn micros_each(pid: u32, without: Option<&str>, interval: Duration, intervals: u32) -> f64 {
    std::thread::sleep(Duration::from_millis(250) + interval / 2);
    let (before, start) = (cpu_seconds(pid, without), Instant::now());
    std::thread::sleep(interval * intervals);
    1e6 * (cpu_seconds(pid, without) - before) / start.elapsed().div_duration_f64(interval)
}

pub fn peak_mebibytes(pid: u32) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))
        .unwrap();
    line.trim().trim_end_matches(" kB").parse::<f64>().unwrap() / 1024.0
}

/// The milliseconds of CPU that a command and its children take.
pub fn cpu_millis(line: &str) -> f64 {
    // It keeps the output file open, so that deleting that is not billed to the command.
    let mut command = command(line);
    let used = command.spawn().unwrap().wait4().unwrap();
    assert!(used.status.success(), "{line}: {}", used.status);
    1e3 * (used.rusage.utime + used.rusage.stime).as_secs_f64()
}

/// The same, and its peak in mebibytes. A child of our own would inherit our peak, so GNU time starts it.
pub fn cpu_millis_and_peak(line: &str) -> [f64; 2] {
    let log = tempfile::NamedTempFile::new().unwrap();
    let millis = cpu_millis(&format!("time -f %M -o {} {line}", log.path().display()));
    [
        millis,
        std::fs::read_to_string(log.path())
            .unwrap()
            .trim()
            .parse::<f64>()
            .unwrap()
            / 1024.0,
    ]
}

pub fn medians<T>(contenders: &[T], rounds: usize, mut measure: impl FnMut(&T) -> f64) -> Vec<f64> {
    medians_of(contenders, rounds, |contender| [measure(contender)]).into_flattened()
}

/// The same, for several figures that one round gives.
pub fn medians_of<T, const N: usize>(
    contenders: &[T],
    rounds: usize,
    mut measure: impl FnMut(&T) -> [f64; N],
) -> Vec<[f64; N]> {
    let (mut results, mut order) = (
        vec![Vec::new(); contenders.len()],
        (0..contenders.len()).collect::<Vec<_>>(),
    );
    for _ in 0..rounds {
        fastrand::shuffle(&mut order);
        order
            .iter()
            .for_each(|&index| results[index].push(measure(&contenders[index])));
    }
    let median = |rounds: &mut Vec<[f64; N]>, figure: usize| {
        rounds.sort_by(|a, b| a[figure].total_cmp(&b[figure]));
        rounds[rounds.len() / 2][figure]
    };
    results
        .iter_mut()
        .map(|rounds| std::array::from_fn(|figure| median(rounds, figure)))
        .collect()
}

/// Prints each contender's cost, and how many times cheaper it is than the first.
pub fn report(work: &str, unit: &str, contenders: &[(&str, String)], costs: &[f64]) {
    let each = contenders
        .iter()
        .zip(costs)
        .map(|((name, _), cost)| format!("{name} {cost:.1} {unit} ({:.2}x)", costs[0] / cost));
    println!("{work}: {}", each.collect::<Vec<_>>().join(", "));
}
