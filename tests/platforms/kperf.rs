//! The kperf source, from a request to values, against the stand-in.

use std::sync::Arc;
use std::time::Duration;

use pmctop_catalog::family::Vendor;
use pmctop_core::catalog::Catalog;
use pmctop_core::machine::{CpuId, Identity, Machine, Topology};
use pmctop_core::plan::{Plan, Request, Selection, Target};
use pmctop_core::sample::Missing;
use pmctop_core::source::{Choice, Host, Live, Source};
use pmctop_drivers::kperf::Kperf;
use pmctop_drivers::mac_topology::Shape;
use pmctop_drivers::sysfs::Sysfs;

use crate::kperf_stand_in::{CPUS, Settings, StandIn};
use crate::measure::{Values, measure};

const THIS_THREAD: Target = Target::Thread {
    id: 0,
    with_children: false,
    from_exec: false,
};

struct Mac {
    stand_in: StandIn,
    kperf: Arc<Kperf>,
    machine: Machine,
    at_first: Settings,
}

impl Mac {
    fn apple() -> Self {
        Self::new(
            StandIn::apple(),
            Identity {
                vendor: Vendor::Apple,
                ..Identity::default()
            },
            "EEPP",
        )
    }

    fn haswell() -> Self {
        let leaves = [(0xa, [0x0730_0403, 0, 0, 0x603])].into();
        let identity = Identity {
            vendor: Vendor::Intel,
            family: 6,
            model: 0x46,
            leaves,
            ..Identity::default()
        };
        Self::new(StandIn::intel(), identity, "")
    }

    fn new(stand_in: StandIn, identity: Identity, clusters: &str) -> Self {
        let clusters = (0..).map(CpuId).zip(clusters.bytes()).collect();
        let shape = Shape {
            cpus: CPUS as u32,
            cores: CPUS as u32,
            packages: 1,
            has_l3: false,
            clusters,
        };
        let Topology { cpus, core_types } = shape.topology();
        let at_first = stand_in.kernel().settings.clone();
        let machine = Machine {
            identity,
            cpus,
            core_types,
            ..Machine::detect(&Sysfs::default()).unwrap()
        };
        Self {
            kperf: Arc::new(Kperf::new(Box::new(stand_in.clone()))),
            stand_in,
            machine,
            at_first,
        }
    }

    fn source(&self) -> (Arc<Host>, Live) {
        let host = Host::new(
            self.machine.clone(),
            Sysfs::at("/nonexistent"),
            None,
            self.stand_in.clock.clone(),
        );
        let host = Arc::new(host.with_kperf(Some(Ok(self.kperf.clone()))));
        let catalog = Catalog::for_cpu(&self.machine.identity).with_database(&self.kperf);
        (
            host.clone(),
            Live::new(host, Arc::new(catalog), Choice::Auto),
        )
    }

    /// Counts for 120 ms, which two, three or four groups share evenly, after doing `meanwhile`.
    fn measure(&self, source: &mut Live, plan: &Arc<Plan>, meanwhile: impl FnOnce()) -> Values {
        measure(source, plan, |source| {
            meanwhile();
            for _ in 0..12 {
                self.stand_in.clock.advance(Duration::from_millis(10));
                source.upkeep();
            }
        })
    }

    fn count(&self, request: &Request) -> (Arc<Plan>, Values) {
        let (_, mut source) = self.source();
        let plan = source.start(request).unwrap();
        let values = self.measure(&mut source, &plan, || ());
        source.stop().unwrap();
        self.assert_put_back();
        (plan, values)
    }

    fn refusal(&self, request: &Request) -> String {
        self.source().1.start(request).unwrap_err().to_string()
    }

    #[track_caller]
    fn assert_put_back(&self) {
        assert_eq!(self.stand_in.kernel().settings, self.at_first);
    }
}

fn request(metrics: &str, events: &str, target: Target) -> Request {
    let list = |text: &str| text.split_whitespace().map(str::to_owned).collect();
    Request {
        selection: Selection {
            view: None,
            metrics: list(metrics),
            events: list(events),
            ..Selection::default()
        },
        target,
        profile: None,
    }
}

fn ipc(target: Target) -> Request {
    request("ipc", "", target)
}

#[test]
fn each_cpu_gets_its_own_counts_and_no_ratio_mixes_modes() {
    let (plan, values) =
        Mac::apple().count(&request("ipc all_ipc", "inst_branch", Target::Machine));
    for (cpu, speed) in [(0, 1.0), (1, 2.0), (2, 3.0), (3, 4.0)] {
        values.assert_cpu(cpu, "inst_branch", speed * 50.0 * 120_000.0);
        values.assert_cpu(cpu, "ipc", 250.0 / 100.0);
        values.assert_cpu(cpu, "all_ipc", 264.0 / 120.0);
    }
    assert_eq!((&*plan.source, &*plan.family), ("kperf", "apple"));
    assert!(
        plan.notes
            .iter()
            .any(|note| note.contains("user mode only")),
        "{:?}",
        plan.notes
    );
}

#[test]
fn events_that_conflict_take_turns_and_are_scaled() {
    let (plan, values) = Mac::apple().count(&request(
        "branch_accuracy branch_mpki l1d_mpki",
        "INST_LDST",
        Target::Machine,
    ));
    assert!(plan.groups.len() > plan.machine.core_types.len());
    values.assert_machine("branch_accuracy", 1.0 - 2.0 / 50.0);
    values.assert_machine("branch_mpki", 1000.0 * 2.0 / 250.0);
    values.assert_machine("l1d_mpki", 1000.0 * (7.0 + 3.0) / 250.0);
    values.assert_machine("INST_LDST", 10.0 * 70.0 * 120_000.0);
}

#[test]
fn events_fit_whatever_their_order() {
    let events =
        "cycles l1i_misses dtlb_misses dtlb_walks itlb_misses branches branch_misses instructions";
    let (_, values) = Mac::apple().count(&request("", events, THIS_THREAD));
    for (event, code) in events
        .split(' ')
        .zip([100.0, 5.0, 9.0, 4.0, 8.0, 50.0, 2.0, 250.0])
    {
        values.assert_machine(event, 3.0 * code * 60_000.0);
    }
}

#[test]
fn a_threads_clock_leaves_out_the_time_that_it_slept() {
    Mac::apple()
        .count(&request("frequency", "", THIS_THREAD))
        .1
        .assert_machine("frequency", 3.0 * 120e6);
}

#[test]
fn a_thread_is_not_read_from_another() {
    let mac = Mac::apple();
    let (_, mut source) = mac.source();
    let plan = source.start(&ipc(THIS_THREAD)).unwrap();
    let values = std::thread::scope(|scope| {
        scope
            .spawn(|| mac.measure(&mut source, &plan, || ()))
            .join()
            .unwrap()
    });
    assert_eq!(values.machine("ipc"), Err(Missing::Unreadable));
}

#[test]
fn regions_share_one_configuration_and_the_last_puts_it_back() {
    let mac = Mac::apple();
    let [(_, mut first), (_, mut second)] = [mac.source(), mac.source()];
    first.start(&ipc(THIS_THREAD)).unwrap();
    let plan = second.start(&ipc(THIS_THREAD)).unwrap();
    assert!(
        mac.refusal(&request("branch_mpki", "", THIS_THREAD))
            .contains("counting other events")
    );
    drop(first);
    mac.measure(&mut second, &plan, || ())
        .assert_machine("ipc", 2.5);
    drop(second);
    mac.assert_put_back();
}

#[test]
fn a_signals_thread_puts_it_back_for_good() {
    let mac = Mac::apple();
    let (host, mut source) = mac.source();
    let turns = request("ipc", "INST_LDST", Target::Machine);
    let plan = source.start(&turns).unwrap();
    let values = mac.measure(&mut source, &plan, || host.restore().unwrap());
    assert!(values.machine("ipc").is_err() && source.start(&turns).is_err());
    mac.assert_put_back();
}

#[test]
fn counters_that_another_program_takes_are_missing_and_left_to_it() {
    let mac = Mac::apple();
    let (_, mut source) = mac.source();
    let plan = source.start(&ipc(Target::Machine)).unwrap();
    let values = mac.measure(&mut source, &plan, || {
        mac.stand_in.kernel().settings.words[0] = 77
    });
    assert_eq!(values.machine("ipc"), Err(Missing::Stolen));
    source.stop().unwrap();
    let Settings { forced, words, .. } = mac.stand_in.kernel().settings.clone();
    assert_eq!((forced, words[0]), (false, 77));
}

#[test]
fn no_difference_crosses_a_reset() {
    let mac = Mac::apple();
    let (_, mut source) = mac.source();
    let plan = source.start(&ipc(Target::Machine)).unwrap();
    let values = mac.measure(&mut source, &plan, || {
        mac.stand_in.kernel().counts[1] = [0; 10]
    });
    assert_eq!(values.cpu(1, "ipc"), Err(Missing::Interrupted));
    values.assert_cpu(0, "ipc", 2.5);
}

#[test]
fn each_refusal_names_its_cause_and_changes_nothing() {
    let mac = Mac::apple();
    for (request, cause) in [
        (
            request("", "INST_LDST INST_ALL", THIS_THREAD),
            "count fewer events",
        ),
        (ipc(Target::COMMAND), "with -a"),
        (request("", "cycles:k", Target::Machine), "user mode"),
        (
            request("", "all_cycles:u", Target::Machine),
            "none of its counters",
        ),
        (
            request("", "cpu/NO_SUCH_EVENT/", Target::Machine),
            "database lacks",
        ),
        (request("", "r8c", Target::Machine), "by their names"),
    ] {
        assert!(
            mac.refusal(&request).contains(cause),
            "{}",
            mac.refusal(&request)
        );
    }
    mac.stand_in.kernel().refuses_config = true;
    assert!(mac.refusal(&ipc(Target::Machine)).contains("macOS refuses"));
    mac.assert_put_back();
    mac.stand_in.kernel().settings.forced = true;
    assert!(
        mac.refusal(&ipc(Target::Machine))
            .contains("another program")
    );
    mac.stand_in.kernel().is_user = true;
    assert!(mac.refusal(&ipc(Target::Machine)).contains("sudo"));
}

#[test]
fn an_intel_mac_counts_its_familys_events_beside_the_databases() {
    let mac = Mac::haswell();
    let (_, mut source) = mac.source();
    let plan = source
        .start(&request(
            "ipc",
            "arith.divider_uops branches:u branch_misses",
            Target::Machine,
        ))
        .unwrap();
    let values = mac.measure(&mut source, &plan, || ());
    values.assert_machine("ipc", f64::from(0xc0) / f64::from(0x3c));
    for (event, code) in [
        ("arith.divider_uops", 0x214),
        ("branches:u", 0xc4),
        ("branch_misses", 0xc5),
    ] {
        values.assert_cpu(1, event, 2.0 * f64::from(code) * 120_000.0);
    }
    source
        .start(&request("", "branches:u", Target::Machine))
        .unwrap();
    assert_eq!(mac.stand_in.kernel().settings.words[..2], [0x41_00c4, 0]);
    drop(source);
    mac.assert_put_back();
}
