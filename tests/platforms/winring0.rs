//! The real DeviceIoControl path, against `winring0_double.c` under Wine.

use std::io::Read;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pmctop_catalog::family::Vendor;
use pmctop_core::catalog::Catalog;
use pmctop_core::machine::{CpuId, Identity, Machine};
use pmctop_core::plan::{Request, Selection};
use pmctop_core::source::{Choice, Clock, Host, Live, Source};
use pmctop_drivers::os;
use pmctop_drivers::registers::RegisterFile;
use pmctop_drivers::sysfs::Sysfs;

use crate::common::{PMCTOP, assert_close, json_lines, number, pmctop, rows, stderr, stdout};
use crate::measure::measure;

const ZEN_SELECTS: [u32; 6] = [
    0xc001_0200,
    0xc001_0202,
    0xc001_0204,
    0xc001_0206,
    0xc001_0208,
    0xc001_020a,
];

/// The double's registers, for one test at a time.
struct Double {
    registers: Arc<dyn RegisterFile>,
    cpus: Vec<CpuId>,
    _turn: MutexGuard<'static, ()>,
}

impl Double {
    fn open() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        assert!(
            std::fs::File::open(r"\\.\WinRing0Double").is_ok(),
            "the driver is not the double"
        );
        Self {
            _turn: TURN.lock().unwrap_or_else(PoisonError::into_inner),
            registers: os::registers(&Sysfs::default(), CpuId(0)).unwrap(),
            cpus: zen2().cpus.iter().map(|cpu| cpu.id).collect(),
        }
    }

    fn read_all(&self, registers: &[u32]) -> Vec<u64> {
        let on = |&cpu| {
            registers
                .iter()
                .map(move |&register| self.registers.read(cpu, register).unwrap())
        };
        self.cpus.iter().flat_map(on).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Ending {
    CtrlC = 0,
    CtrlBreak = 1,
    Close = 2,
    Kill,
}

/// Ends a program once it has printed something, and sees the registers that it changed come back.
fn assert_restored(
    double: &Double,
    registers: &[u32],
    mut command: Command,
    ending: Ending,
    succeeds: bool,
) {
    let before = double.read_all(registers);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    // A command that reads its input goes on until this is dropped.
    let _input = child.stdin.take();
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    assert_ne!(double.read_all(registers), before, "{ending:?}");
    if ending == Ending::Kill {
        child.kill().unwrap();
        child.wait().unwrap();
        let is_back = |_| {
            std::thread::sleep(Duration::from_millis(20));
            double.read_all(registers) == before
        };
        return assert!((0..3000).any(is_back), "the guardian did not restore");
    }
    let sent = Command::new("console_event")
        .args([child.id(), ending as u32].map(|n| n.to_string()))
        .status();
    assert!(sent.unwrap().success());
    let status = child.wait().unwrap();
    assert_eq!(double.read_all(registers), before, "{ending:?}");
    assert_eq!(status.success(), succeeds, "{ending:?}: {status}");
}

/// This machine's CPUs, taken for a Zen 2's.
fn zen2() -> Machine {
    let identity = Identity {
        vendor: Vendor::Amd,
        family: 0x17,
        model: 0x71,
        ..Identity::default()
    };
    Machine::with_identity(&Sysfs::default(), identity).unwrap()
}

#[test]
#[ignore = "needs the double"]
fn wine_each_cpu_has_its_own_registers_and_a_fault_is_an_error() {
    let double = Double::open();
    let value = |cpu: &CpuId| 0xfedc_ba98_7654_3200 + u64::from(cpu.0);
    double
        .cpus
        .iter()
        .for_each(|cpu| double.registers.write(*cpu, 0xfff, value(cpu)).unwrap());
    assert_eq!(
        double.read_all(&[0xfff]),
        double.cpus.iter().map(value).collect::<Vec<_>>()
    );
    assert!(double.registers.read(CpuId(0), 0x4000_0000).is_err());
    let absent = double
        .registers
        .read(CpuId(double.cpus.len() as u32), 0xfff);
    assert_eq!(absent.unwrap_err().kind(), std::io::ErrorKind::NotFound);
}

#[test]
#[ignore = "needs the double"]
fn wine_counts_on_each_cpu_and_puts_the_selects_back() {
    let double = Double::open();
    double
        .registers
        .write(CpuId(0), ZEN_SELECTS[0], 0x1234)
        .unwrap();
    let before = double.read_all(&ZEN_SELECTS);
    let catalog = Arc::new(Catalog::for_cpu(&zen2().identity));
    let host = Arc::new(Host::new(
        zen2(),
        Sysfs::default(),
        os::perf(),
        Clock::real(),
    ));
    let mut source = Live::new(host, catalog, Choice::Auto);
    let selection = Selection {
        metrics: vec!["ipc".to_owned()],
        ..Selection::default()
    };
    let plan = source
        .start(&Request {
            selection,
            ..Request::default()
        })
        .unwrap();
    let values = measure(&mut source, &plan, |_| {
        assert_ne!(double.read_all(&ZEN_SELECTS), before)
    });
    for &CpuId(cpu) in &double.cpus {
        values.assert_cpu(
            cpu,
            "cycles",
            values.cpu(0, "cycles").unwrap() * f64::from(cpu + 1),
        );
        values.assert_cpu(cpu, "ipc", f64::from(0xc0) / f64::from(0x76));
    }
    source.stop().unwrap();
    assert_eq!(double.read_all(&ZEN_SELECTS), before);
}

#[test]
#[ignore = "needs Wine with no driver"]
fn wine_without_the_driver_it_says_so_and_shows_the_system_view() {
    let output = pmctop("stat -I 100ms -n 1 --format json").output().unwrap();
    assert_eq!(json_lines(&output)[0]["view"], "system");
    for text in [stderr(&output), stdout(&pmctop("info").output().unwrap())] {
        assert!(
            text.contains("the WinRing0 driver is not running"),
            "{text}"
        );
    }
}

#[test]
#[ignore = "needs Wine"]
fn wine_without_the_driver_a_commands_failure_stays_one() {
    for (code, status) in [(0, 0), (3, 3), (256, 255)] {
        let output = pmctop(&format!("stat --view system -- cmd /c exit {code}"))
            .output()
            .unwrap();
        assert_eq!(output.status.code(), Some(status), "{}", stderr(&output));
    }
}

#[test]
#[ignore = "needs the double, and a Zen"]
fn wine_zen_stat_counts_and_every_ending_puts_the_selects_back() {
    let double = Double::open();
    let frame = &json_lines(
        &pmctop("stat -M ipc -I 100ms -n 1 --format json")
            .output()
            .unwrap(),
    )[0];
    assert_close(
        number(&rows(frame, "machine")[0]["metrics"]["ipc"]),
        f64::from(0xc0) / f64::from(0x76),
        1e-6,
        "ipc",
    );
    for ending in [
        Ending::CtrlC,
        Ending::CtrlBreak,
        Ending::Close,
        Ending::Kill,
    ] {
        assert_restored(
            &double,
            &ZEN_SELECTS,
            pmctop("stat -M ipc -I 200ms"),
            ending,
            ending != Ending::CtrlBreak,
        );
    }
}

#[test]
#[ignore = "needs the double, and a CPU that has controls"]
fn wine_a_control_is_set_and_restored() {
    let double = Double::open();
    let list = || json_lines(&pmctop("controls list --format json").output().unwrap());
    let (index, switch) = list()
        .into_iter()
        .enumerate()
        .find(|(_, control)| control["bit"].is_number())
        .unwrap();
    let register = [u32::from_str_radix(&switch["register"].as_str().unwrap()[2..], 16).unwrap()];
    let other = if switch["value"] == "on" { "off" } else { "on" };
    let set = |rest: &str| {
        pmctop(&format!(
            "controls set {}={other} --yes --undocumented {rest}",
            switch["name"].as_str().unwrap()
        ))
    };
    let before = double.read_all(&register);

    let inside = set("--")
        .args([PMCTOP, "controls", "list", "--format", "json"])
        .output()
        .unwrap();
    assert_eq!(json_lines(&inside)[index]["value"], other);
    assert_eq!(double.read_all(&register), before);
    for ending in [Ending::Close, Ending::Kill] {
        assert_restored(
            &double,
            &register,
            set("-- cmd /c set /p line=ready"),
            ending,
            false,
        );
    }

    assert!(set("--keep").status().unwrap().success());
    assert_eq!(
        double.read_all(&register)[0],
        before[0] ^ 1 << switch["bit"].as_u64().unwrap()
    );
    assert!(pmctop("controls restore").status().unwrap().success());
    assert_eq!(double.read_all(&register), before);
}

#[test]
#[ignore = "needs the double"]
fn wine_the_journal_has_one_folder_and_the_last_boots_is_gone() {
    let _double = Double::open();
    let folder = os::state_folder().unwrap();
    let all = std::fs::read_dir(r"C:\ProgramData")
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let ours: Vec<_> = all
        .filter(|path| path.to_string_lossy().contains("pmctop"))
        .collect();
    assert_eq!(
        (ours, os::state_folder().unwrap()),
        (vec![folder.clone()], folder)
    );
}

#[test]
#[ignore = "needs the double, and a Zen"]
fn wine_zen_start_lets_go_of_its_output_and_stop_puts_the_selects_back() {
    let double = Double::open();
    let before = double.read_all(&ZEN_SELECTS);
    let (sender, started) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(pmctop("start cycles").output().unwrap()));
    let output = started
        .recv_timeout(Duration::from_secs(60))
        .expect("something holds the output open");
    assert!(output.status.success(), "{}", stderr(&output));
    assert_ne!(double.read_all(&ZEN_SELECTS), before);
    assert!(stdout(&pmctop("stop").output().unwrap()).contains("cycles"));
    assert_eq!(double.read_all(&ZEN_SELECTS), before);
}
