//! What a new user comes to find out, each in at most five keys.

use std::process::{Child, Command, Stdio};

use pmctop_core::catalog::Catalog;
use pmctop_core::machine::Machine;
use pmctop_core::source::Clock;
use pmctop_core::source::demo::{Scene, Simulation};
use tempfile::tempdir;

use crate::common::{PMCTOP, Rig};
use crate::terminal::{DOWN, ESC, RIGHT, Terminal, row, table};

fn simulated(cpus: u32) -> std::sync::Arc<Machine> {
    let catalog = Catalog::for_family("zen4").unwrap();
    Simulation::new(&catalog, Some(cpus), Scene::Story, Clock::real())
        .unwrap()
        .machine
}

#[test]
fn which_l3_is_memory_bound() {
    let (folder, l3) = (
        tempdir().unwrap(),
        Scene::thrashing_cpu(&simulated(64)).l3.unwrap(),
    );
    let mut terminal = Terminal::pmctop(folder.path(), "--demo zen4:64");
    let screen = terminal.wait_for(&format!("L3 {l3} has an L3 miss rate"));
    assert!(
        screen.contains("Back-end bound") && screen.contains("simulated"),
        "{screen}"
    );
    terminal.press("bbw").wait("the worst L3 first", |screen| {
        (screen.contains("by l3") && table(screen).get(1)?[..2] == ["L3", &l3.to_string()])
            .then_some(())
    });
    terminal
        .press("\r")
        .wait_for(&format!("by core in L3 {l3}"));
    terminal.press("\r").wait_for("by cpu in core");
    terminal.press(ESC).press(ESC).wait_for("by l3");
    terminal.press("g").wait_for("Enter: memory");
    terminal.press("\r").wait_for(" Memory by l3");
    terminal.press(ESC).wait_for(" Overview by l3");
}

#[test]
fn which_cpu_of_256_mispredicts() {
    let (folder, cpu) = (tempdir().unwrap(), Scene::branchy_cpu(&simulated(256)).id);
    let mut terminal = Terminal::pmctop(folder.path(), "--demo zen4:256");
    terminal.wait_for("total");
    terminal
        .press(RIGHT)
        .press("w")
        .wait("the CPU first", |screen| {
            (screen.contains("▼Br MPKI") && table(screen).get(1)?[..2] == ["CPU", &cpu.to_string()])
                .then_some(())
        });
    terminal
        .press("m")
        .wait_for(&format!("Worst: CPU {cpu} at"));
    terminal
        .press(" tw")
        .wait("the tree unfolded down to it", |screen| {
            (screen.contains("Overview tree") && row(screen, &format!("CPU {cpu}")).is_some())
                .then_some(())
        });
}

#[test]
fn a_map_of_768_cpus_fits_80_by_24_without_colour() {
    let (folder, cpu) = (tempdir().unwrap(), Scene::branchy_cpu(&simulated(768)).id);
    let mut command = Command::new(PMCTOP);
    let mut terminal = Terminal::start(
        folder.path(),
        command.args(["--demo", "zen4:768"]).env("NO_COLOR", "1"),
        (80, 24),
    );
    terminal.wait_for("total");
    let screen = terminal
        .press(RIGHT)
        .press("m")
        .wait_for(&format!("Worst: CPU {cpu} at"));
    let map: String = table(&screen)
        .into_iter()
        .skip(1)
        .take_while(|words| words.first().is_some_and(|&word| word != "Worst:"))
        .flatten()
        .collect();
    assert_eq!(
        map.chars().filter(|c| ('▁'..='█').contains(c)).count(),
        768,
        "{screen}"
    );
    assert_eq!(map.matches('█').count(), 1, "{screen}");
    let mut cells = (0..24)
        .flat_map(|y| (0..80).map(move |x| (y, x)))
        .filter_map(|(y, x)| terminal.screen().cell(y, x));
    assert!(cells.all(|cell| [cell.fgcolor(), cell.bgcolor()] == [vt100::Color::Default; 2]));
}

/// Ends with the test, even one that fails.
pub struct Job(pub Child);

impl Drop for Job {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
#[ignore = "counts every process, which needs root"]
fn root_which_process_causes_the_page_faults() {
    // A buffer this large is mapped afresh each time, and every page of it faults.
    let mut faulting = Command::new("python3");
    faulting
        .args(["-c", "while True: b'x' * (64 << 20)"])
        .stdin(Stdio::null());
    let (folder, job) = (tempdir().unwrap(), Job(faulting.spawn().unwrap()));
    let mut terminal = Terminal::pmctop(folder.path(), "--view system -I 250");
    terminal.wait_for("total");
    terminal
        .press(&RIGHT.repeat(7))
        .press("p")
        .wait("the process first", |screen| {
            (screen.contains("▼Faults/s")
                && *table(screen).get(1)?.get(1)? == job.0.id().to_string())
            .then_some(())
        });
    terminal.press(ESC).wait_for("by cpu");
    terminal
        .press(DOWN)
        .press("\r")
        .wait_for("by process on CPU");
}

#[test]
fn a_pinned_busy_loop_shows_on_its_cpu() {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let allowed = status
        .lines()
        .find_map(|line| line.strip_prefix("Cpus_allowed_list:"))
        .unwrap();
    let cpu = allowed.trim().split([',', '-']).next().unwrap();
    let _job = Job(Command::new("taskset")
        .args(["-c", cpu, "sh", "-c", "while :; do :; done"])
        .spawn()
        .unwrap());
    let folder = tempdir().unwrap();
    let mut terminal = Terminal::pmctop(folder.path(), "--source os -I 250");
    let screen = terminal.wait("a busy CPU", |screen| {
        let busy: f64 = row(screen, &format!("CPU {cpu}"))?
            .first()?
            .strip_suffix('%')?
            .parse()
            .ok()?;
        (busy > 80.0).then(|| screen.to_owned())
    });
    assert!(
        screen.contains("no hardware counters") && !screen.contains("simulated"),
        "{screen}"
    );
    terminal
        .press("vbranches\r")
        .wait_for("the os source cannot count");
    terminal.wait_for("System by cpu");
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_the_total_is_the_true_ipc_and_nothing_is_left_behind() {
    for ending in ["q", "INT", "TERM", "HUP"] {
        let (folder, rig) = (tempdir().unwrap(), Rig::new("--cpu zen2"));
        let total = |config| {
            rig.rates("cpu", config)
                .iter()
                .map(|rate| rate.1)
                .sum::<f64>()
        };
        let ipc = total("0xc0") / total("0x76");
        let command = rig.script("echo $$ > pid; exec $PMCTOP --source msr -I 250");
        let mut terminal = Terminal::start(folder.path(), &command, (80, 24));
        terminal.wait("the true IPC", |screen| {
            let shown: f64 = screen
                .lines()
                .next()?
                .split("IPC ")
                .nth(1)?
                .trim()
                .parse()
                .ok()?;
            ((shown - ipc).abs() < 0.02 * ipc + 0.005).then_some(())
        });
        terminal
            .press("vbranches\r")
            .wait_for(" Branch prediction by cpu");
        if ending == "q" {
            terminal.press("q");
        } else {
            let id = std::fs::read_to_string(folder.path().join("pid")).unwrap();
            crate::common::signal(ending, id.trim());
        }
        assert!(terminal.end().success());
        rig.assert_tidy();
    }
}
