//! The real DeviceIoControl path, against `winring0_double.c` under Wine.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pmctop::catalog::Catalog;
use pmctop::machine::{CpuId, Identity, Machine};
use pmctop::plan::{Request, Selection};
use pmctop::source::{Choice, Clock, Host, Live, Source};
use pmctop_catalog::family::Vendor;
use pmctop_drivers::os;
use pmctop_drivers::registers::RegisterFile;
use pmctop_drivers::sysfs::Sysfs;

use crate::measure::measure;

const ZEN_SELECTS: [u32; 6] = [0xc001_0200, 0xc001_0202, 0xc001_0204, 0xc001_0206, 0xc001_0208, 0xc001_020a];

/// The double's registers, for one test at a time.
struct Double {
    registers: Arc<dyn RegisterFile>,
    cpus: Vec<CpuId>,
    _turn: MutexGuard<'static, ()>,
}

impl Double {
    fn open() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        assert!(std::fs::File::open(r"\\.\WinRing0Double").is_ok(), "the driver is not the double");
        Self {
            _turn: TURN.lock().unwrap_or_else(PoisonError::into_inner),
            registers: os::registers(&Sysfs::default(), CpuId(0)).unwrap(),
            cpus: zen2().cpus.iter().map(|cpu| cpu.id).collect(),
        }
    }

    fn read_all(&self, registers: &[u32]) -> Vec<u64> {
        let on = |&cpu| registers.iter().map(move |&register| self.registers.read(cpu, register).unwrap());
        self.cpus.iter().flat_map(on).collect()
    }
}

/// This machine's CPUs, taken for a Zen 2's.
fn zen2() -> Machine {
    let identity = Identity { vendor: Vendor::Amd, family: 0x17, model: 0x71, ..Identity::default() };
    Machine::with_identity(&Sysfs::default(), identity).unwrap()
}

#[test]
#[ignore = "needs the double"]
fn wine_each_cpu_has_its_own_registers_and_a_fault_is_an_error() {
    let double = Double::open();
    let value = |cpu: &CpuId| 0xfedc_ba98_7654_3200 + u64::from(cpu.0);
    double.cpus.iter().for_each(|cpu| double.registers.write(*cpu, 0xfff, value(cpu)).unwrap());
    assert_eq!(double.read_all(&[0xfff]), double.cpus.iter().map(value).collect::<Vec<_>>());
    assert!(double.registers.read(CpuId(0), 0x4000_0000).is_err());
    let absent = double.registers.read(CpuId(double.cpus.len() as u32), 0xfff);
    assert_eq!(absent.unwrap_err().kind(), std::io::ErrorKind::NotFound);
}

#[test]
#[ignore = "needs the double"]
fn wine_counts_on_each_cpu_and_puts_the_selects_back() {
    let double = Double::open();
    double.registers.write(CpuId(0), ZEN_SELECTS[0], 0x1234).unwrap();
    let before = double.read_all(&ZEN_SELECTS);
    let catalog = Arc::new(Catalog::for_cpu(&zen2().identity));
    let host = Arc::new(Host::new(zen2(), Sysfs::default(), os::perf(), Clock::real()));
    let mut source = Live::new(host, catalog, Choice::Auto);
    let selection = Selection { metrics: vec!["ipc".to_owned()], ..Selection::default() };
    let plan = source.start(&Request { selection, ..Request::default() }).unwrap();
    let values = measure(&mut source, &plan, |_| assert_ne!(double.read_all(&ZEN_SELECTS), before));
    for &CpuId(cpu) in &double.cpus {
        values.assert_cpu(cpu, "cycles", f64::from(0x76 * (cpu + 1)));
        values.assert_cpu(cpu, "ipc", f64::from(0xc0) / f64::from(0x76));
    }
    source.stop().unwrap();
    assert_eq!(double.read_all(&ZEN_SELECTS), before);
}
