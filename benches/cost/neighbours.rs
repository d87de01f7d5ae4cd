//! A sample of the `neighbours` view among 500 cgroups and 10,000 threads.
//!
//! The cgroups, the threads and their counters are real. resctrl is a tree of plain files in which each
//! cgroup has a group already, so this lacks what the kernel would spend to answer those reads.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use pmctop_core::catalog::Catalog;
use pmctop_core::derive::{Grouping, IntervalFrames, Level};
use pmctop_core::machine::Machine;
use pmctop_core::plan::{Busiest, Request, Selection, Target};
use pmctop_core::sample::Sample;
use pmctop_core::source::{Choice, Clock, Host, Live, Source};
use pmctop_core::tasks::TaskKind;
use pmctop_drivers::cgroups::Hierarchy;
use pmctop_drivers::os;
use pmctop_drivers::sysfs::Sysfs;

const CGROUPS: usize = 500;
const THREADS: usize = 10_000;
/// So many cgroups have a thread at work, which is more than can be followed.
const BUSY_CGROUPS: usize = 40;
/// As on two sockets of an EPYC with 96 cores.
const CACHES: usize = 24;
/// Long enough for every sample to look at all cgroups.
const INTERVAL: Duration = Duration::from_millis(500);
const SAMPLES: usize = 11;

pub fn among_many_cgroups() {
    for (shape, with_threads) in [("evenly", CGROUPS), ("in the busy ones", BUSY_CGROUPS)] {
        let cgroups = Cgroups::new();
        let root = tempfile::tempdir_in("/dev/shm").unwrap();
        let is_over = AtomicBool::new(false);
        let millis = std::thread::scope(|scope| {
            let (sender, started) = mpsc::channel();
            let mut handles = Vec::new();
            for number in 0..THREADS {
                let (sender, cgroups, is_over) = (sender.clone(), &cgroups, &is_over);
                let work = move || {
                    let cgroup = number % with_threads;
                    sender.send((cgroup, cgroups.enter(cgroup))).unwrap();
                    run_until(is_over, number < BUSY_CGROUPS);
                };
                let thread = std::thread::Builder::new().stack_size(64 << 10);
                handles.push(thread.spawn_scoped(scope, work).unwrap());
            }
            let threads: Vec<_> = started.iter().take(THREADS).collect();
            let measured = std::panic::catch_unwind(|| {
                stage(root.path(), &cgroups, &threads);
                measure(root.path(), &cgroups.name)
            });
            is_over.store(true, Ordering::Relaxed);
            for handle in handles {
                handle.thread().unpark();
                handle.join().unwrap();
            }
            measured.unwrap()
        });
        println!(
            "{CGROUPS} cgroups, {THREADS} threads {shape}, {CACHES} L3s: {millis:.1} ms a sample (target: 20)"
        );
    }
}

fn run_until(is_over: &AtomicBool, is_busy: bool) {
    while !is_over.load(Ordering::Relaxed) {
        if is_busy {
            let start = Instant::now();
            while start.elapsed() < Duration::from_micros(500) {}
            std::thread::park_timeout(Duration::from_millis(100));
        } else {
            std::thread::park();
        }
    }
}

/// A cgroup that holds this process, with a threaded one under it for each number.
struct Cgroups {
    mount: PathBuf,
    name: String,
    earlier: String,
}

impl Cgroups {
    fn new() -> Self {
        let sysfs = Sysfs::default();
        let cgroups = Self {
            mount: Hierarchy::find(&sysfs).unwrap().folder("/").unwrap(),
            name: format!("pmctop-cost-{}", std::process::id()),
            earlier: sysfs.cgroup_of(std::process::id()).unwrap(),
        };
        for number in 0..CGROUPS {
            fs::create_dir_all(cgroups.folder(number)).unwrap();
            fs::write(cgroups.folder(number).join("cgroup.type"), "threaded").unwrap();
        }
        cgroups.move_to(&cgroups.name);
        cgroups
    }

    fn folder(&self, number: usize) -> PathBuf {
        self.mount.join(format!("{}/{number}.service", self.name))
    }

    fn move_to(&self, name: &str) {
        let folder = self.mount.join(name.trim_start_matches('/'));
        fs::write(folder.join("cgroup.procs"), "0").unwrap();
    }

    /// Moves the calling thread, and gives its id.
    fn enter(&self, number: usize) -> String {
        fs::write(self.folder(number).join("cgroup.threads"), "0").unwrap();
        let own = fs::read_link("/proc/thread-self").unwrap();
        own.file_name().unwrap().display().to_string()
    }
}

impl Drop for Cgroups {
    fn drop(&mut self) {
        self.move_to(&self.earlier);
        let folders = (0..CGROUPS).map(|number| self.folder(number));
        for folder in folders.chain([self.mount.join(&self.name)]) {
            // A thread that has been joined may still be leaving its cgroup.
            for _ in 0..100 {
                match fs::remove_dir(&folder) {
                    Err(_) if folder.exists() => std::thread::sleep(Duration::from_millis(10)),
                    _ => break,
                }
            }
        }
    }
}

/// Makes a root that has this machine's cgroups and CPUs, and a resctrl with these cgroups' threads.
fn stage(root: &Path, cgroups: &Cgroups, threads: &[(usize, String)]) {
    let write = |path: &str, text: &str| {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), text).unwrap();
    };
    write("proc/self/mounts", "none /cgroup cgroup2 rw 0 0\n");
    write("sys/fs/resctrl/tasks", "");
    let events = ["llc_occupancy", "mbm_total_bytes"];
    let features = "sys/fs/resctrl/info/L3_MON/mon_features";
    write(features, &events.join("\n"));
    // With counters of their own, AMD's groups may be many.
    write("sys/fs/resctrl/info/L3_MON/mbm_assign_mode", "[mbm_event]");
    let link = |to: &Path, path: &str| {
        let mut ln = std::process::Command::new("ln");
        assert!(
            ln.arg("-s")
                .arg(to)
                .arg(root.join(path))
                .status()
                .unwrap()
                .success()
        );
    };
    link(&cgroups.mount, "cgroup");
    for path in ["proc/stat", "proc/self/limits", "sys/bus", "sys/devices"] {
        link(&Path::new("/").join(path), path);
    }
    let own = format!("proc/{}/cpu_resctrl_groups", std::process::id());
    write(&own, "res:/\nmon:\n");
    let mut tasks = vec![String::new(); BUSY_CGROUPS];
    for (cgroup, id) in threads.iter().filter(|(cgroup, _)| *cgroup < BUSY_CGROUPS) {
        let place = format!("res:/\nmon:{cgroup}\n");
        write(&format!("proc/{id}/cpu_resctrl_groups"), &place);
        tasks[*cgroup] += &format!("{id}\n");
    }
    let mut groups = vec!["sys/fs/resctrl".to_owned()];
    for (cgroup, tasks) in tasks.iter().enumerate() {
        let group = format!("sys/fs/resctrl/mon_groups/{cgroup}");
        write(&format!("{group}/tasks"), tasks);
        groups.push(group);
    }
    for group in groups {
        for cache in 0..CACHES {
            for event in events {
                let file = format!("{group}/mon_data/mon_L3_{cache:02}/{event}");
                write(&file, "1048576\n");
            }
        }
    }
}

/// The median milliseconds of CPU time that a sample and its frame take.
fn measure(root: &Path, within: &str) -> f64 {
    os::raise_file_limit();
    let machine = Machine::detect(&Sysfs::default()).unwrap();
    let catalog = Arc::new(Catalog::for_cpu(&machine.identity));
    let host = Arc::new(Host::new(
        machine,
        Sysfs::at(root),
        os::perf(),
        Clock::real(),
    ));
    let mut source = Live::new(host.clone(), catalog, Choice::Auto);
    let request = Request {
        selection: Selection::view("neighbours"),
        target: Target::Busiest(Busiest {
            within: Some(within.to_owned()),
            ..Busiest::all(TaskKind::Cgroup)
        }),
        ..Request::default()
    };
    let mut sample = Sample::new(source.start(&request).unwrap());
    source.settle();
    let mut frames = IntervalFrames::new(Grouping::By(Level::Cgroup));
    let mut costs = Vec::new();
    let mut rows_with_values = 0;
    for _ in 0..SAMPLES {
        std::thread::sleep(INTERVAL);
        let before = own_nanos();
        source.sample(&mut sample).unwrap();
        let frame = frames.frame_to(&sample);
        costs.push((own_nanos() - before) / 1e6);
        if let Some(frame) = frame {
            let has_value = |&row: &usize| frame.cell(row, "l3_occupancy").unwrap().value.is_ok();
            rows_with_values = frame
                .layout
                .rows_at(Level::Cgroup)
                .filter(has_value)
                .count();
        }
    }
    source.stop().and(host.restore()).unwrap();
    assert!(rows_with_values >= 30, "only {rows_with_values} rows");
    costs.sort_by(f64::total_cmp);
    costs[SAMPLES / 2]
}

/// The CPU time of the calling thread. The kernel brings that up to date when the thread gives way.
fn own_nanos() -> f64 {
    std::thread::yield_now();
    let account = fs::read_to_string("/proc/thread-self/schedstat").unwrap();
    account.split(' ').next().unwrap().parse().unwrap()
}
