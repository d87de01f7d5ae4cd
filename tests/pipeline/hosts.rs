//! Kernels that mislead, and rivals for the counters, on a scripted perf_event.

use std::sync::Arc;
use std::time::Duration;

use pmctop_catalog::family::Vendor;
use pmctop_core::catalog::Catalog;
use pmctop_core::derive::{Deriver, Frame, Grouping, Level};
use pmctop_core::machine::{CoreType, Identity, Machine};
use pmctop_core::plan::{Request, Target};
use pmctop_core::sample::{Missing, Sample};
use pmctop_core::source::{Clock, Host, Source};
use pmctop_drivers::perf::PerfTarget;

use crate::common::assert_close;
use crate::fake::{Place, Tree};
use crate::scripted::{Kernel, Open, Script, Totals};
use crate::{Run, rows_at, select, value};

const SECOND: u64 = 1_000_000_000;
const ZEN3: (Vendor, u32, u32) = (Vendor::Amd, 0x19, 0x21);
const ZEN4: (Vendor, u32, u32) = (Vendor::Amd, 0x19, 0x61);
const ALDER_LAKE: (Vendor, u32, u32) = (Vendor::Intel, 6, 0x97);
const SAPPHIRE_RAPIDS: (Vendor, u32, u32) = (Vendor::Intel, 6, 0x8f);

/// Four CPUs, each pair with its own L3.
fn tree(sockets: u32) -> Tree {
    Tree::new(&[0, 1, 2, 3].map(|id| Place {
        id,
        socket: id * sockets / 4,
        node: 0,
        l3: id / 2,
        core: id,
    }))
}

fn machine(tree: &Tree, (vendor, family, model): (Vendor, u32, u32)) -> Machine {
    tree.machine(Identity {
        vendor,
        family,
        model,
        ..Identity::default()
    })
}

fn run(tree: &Tree, machine: Machine, script: Script) -> Run {
    let clock = Clock::stepped();
    let catalog = Catalog::for_cpu(&machine.identity);
    let perf = Arc::new(Kernel(clock.clone(), script));
    Run::on(Host::new(machine, tree.sysfs(), Some(perf), clock), catalog)
}

/// One frame a second, with a new plan whenever the source asks for it.
fn frames(run: &mut Run, request: &Request, count: usize) -> Vec<Frame> {
    let mut frames = Vec::new();
    while frames.len() < count {
        let mut sample = Sample::new(run.source.start(request).unwrap());
        run.source.sample(&mut sample).unwrap();
        loop {
            let earlier = sample.clone();
            run.host.clock.advance(Duration::from_secs(1));
            run.source.sample(&mut sample).unwrap();
            let mut deriver = Deriver::new(Grouping::By(Level::Cpu));
            frames.push(deriver.derive(&earlier, &sample).unwrap().clone());
            if frames.len() == count || run.source.is_stale() {
                break;
            }
        }
    }
    frames
}

fn of_thread(events: &str) -> Request {
    Request {
        target: Target::Thread {
            id: 7,
            with_children: true,
            from_exec: false,
        },
        ..select("", events)
    }
}

/// The thread has 10%, 20%, 30% and 40% of its time on CPUs 0 to 3, of which 0 and 1 are P-cores.
/// A rival takes every other turn on the P-cores. Unit 4 is theirs, and unit 8 the E-cores'.
fn wandering_thread(open: &Open) -> Result<Totals, usize> {
    let event = open.events[0];
    let cpus = match (&open.target, event.unit) {
        (PerfTarget::ThreadsOnCpu(_, cpu), _) => vec![cpu.0],
        (_, 4) => vec![0, 1],
        (_, 8) => vec![2, 3],
        _ => vec![0, 1, 2, 3],
    };
    let mut running = 0;
    for cpu in cpus {
        let on_cpu = (open.now - open.since) * u64::from(cpu + 1) / 10;
        let takes_turns = cpu < 2 && event.unit != 1;
        running += if takes_turns { on_cpu / 2 } else { on_cpu };
    }
    Ok(open.running_for(running))
}

fn two_core_units() -> Tree {
    let tree = tree(1);
    tree.unit("cpu_core", 4, &[("cpus", "0-1")]);
    tree.unit("cpu_atom", 8, &[("cpus", "2-3")]);
    tree
}

#[test]
fn a_threads_counts_are_scaled_to_its_measured_time_on_each_core_type() {
    let tree = two_core_units();
    let mut run = run(&tree, machine(&tree, ALDER_LAKE), wandering_thread);
    let frame = &frames(&mut run, &of_thread("cpu_core/branches/"), 1)[0];
    let cell = frame.cell(0, "cpu_core/branches/").unwrap();
    assert_close(cell.value.unwrap(), 0.3e6, 1e-3, "the P-cores");
    assert_eq!(cell.partial, None, "only the P-cores were asked for");
    let frame = &frames(&mut run, &of_thread("instructions"), 1)[0];
    assert_close(value(frame, 0, "instructions"), 1e6, 1e-3, "both types");
}

#[test]
fn a_hybrid_counts_under_a_kernel_with_one_core_unit() {
    let tree = tree(1);
    tree.unit("cpu", 4, &[]);
    let mut hybrid = machine(&tree, ALDER_LAKE);
    hybrid.core_types = ["cpu_core", "cpu_atom"].map(CoreType::of_unit).into();
    for cpu in &mut hybrid.cpus[2..] {
        cpu.core_type = 1;
    }
    let mut run = run(&tree, hybrid, wandering_thread);
    let frame = &frames(&mut run, &of_thread("cpu_atom/branches/"), 1)[0];
    assert_close(
        value(frame, 0, "cpu_atom/branches/"),
        0.7e6,
        1e-3,
        "E-cores",
    );
}

#[test]
fn generic_events_count_on_each_core_type_without_extended_types() {
    let tree = two_core_units();
    let script: Script = |open| match open.events[0].config[0] >> 32 {
        0 => wandering_thread(open),
        _ => Err(0),
    };
    let mut run = run(&tree, machine(&tree, (Vendor::Any, 0, 0)), script);
    let frame = &frames(&mut run, &of_thread("instructions"), 1)[0];
    assert_close(value(frame, 0, "instructions"), 1e6, 1e-3, "both types");
}

#[test]
fn a_kernel_event_whose_file_is_padded_with_nul_bytes_is_known() {
    let tree = two_core_units();
    let padded = ("events/topdown-retiring", "event=0xc2,umask=0x0\0\0\0");
    let fields = [
        ("format/event", "config:0-7"),
        ("format/umask", "config:8-15"),
    ];
    tree.unit("cpu_atom", 8, &[padded, fields[0], fields[1]]);
    let mut run = tree.run(ALDER_LAKE, |unit, config, _| {
        u64::from((unit, config) == (8, 0xc2))
    });
    let request = select("", "cpu_atom/topdown-retiring/");
    let frame = run.frame(&request, Grouping::By(Level::Machine));
    assert_eq!(value(&frame, 0, "cpu_atom/topdown-retiring/"), 4.0);
}

#[test]
fn a_cgroups_time_is_right_while_the_kernel_holds_it_back() {
    let tree = tree(1);
    tree.unit("cpu", 4, &[]);
    tree.write("sys/fs/cgroup/job/cgroup.procs", "");
    tree.write("proc/self/mounts", "cgroup2 /sys/fs/cgroup cgroup2 rw 0 0");
    let request = Request {
        target: Target::Cgroup {
            name: "job".to_owned(),
            cpus: None,
        },
        ..select("frequency", "")
    };
    /// The times stand at 0 for 1.5 s, and then leap to the truth and `extra` more.
    fn late(open: &Open, extra: u64) -> Result<Totals, usize> {
        let passed = open.now - open.since;
        let time = if passed < 3 * SECOND / 2 {
            0
        } else {
            passed + extra
        };
        Ok(Totals {
            enabled: time,
            running: time,
            ..open.running_for(passed)
        })
    }
    let clocks = |script| {
        let frames = frames(&mut run(&tree, machine(&tree, ZEN3), script), &request, 4);
        let cells = frames
            .iter()
            .map(|frame| frame.cell(0, "frequency").unwrap());
        Vec::from_iter(cells.map(|cell| cell.value.map(|hertz| (hertz / 1e3).round())))
    };
    assert_eq!(clocks(|open| late(open, 0)), [Ok(1e3); 4]);
    let lost = Err(Missing::Interrupted);
    assert_eq!(
        clocks(|open| late(open, 9 * SECOND)),
        [Ok(1e3), lost, lost, Ok(1e3)]
    );
}

#[test]
fn events_keep_to_their_counters_under_a_kernel_that_knows_no_constraints() {
    let tree = tree(1);
    tree.unit("cpu", 4, &[("caps/pmu_name", "generic_arch_v5+")]);
    // Counters go out in order. By Intel's table, events 0x11 to 0x13 count only on the first four.
    let script: Script = |open| {
        if open.events.len() > 8 {
            return Err(8);
        }
        let mut totals = open.running_for(open.now - open.since);
        // A group that leaves counters over may find another group on the first ones.
        let first = 8 - open.events.len();
        for (seat, event) in open.events.iter().enumerate() {
            if (0x11..=0x13).contains(&(event.config[0] & 0xff)) && first + seat > 3 {
                totals.counts[seat] /= 3;
            }
        }
        Ok(totals)
    };
    let events = "r00c4 r00c5 r01c2 r0e11 r0e12 r0e13 r2012 r2013 r2011";
    let mut run = run(&tree, machine(&tree, SAPPHIRE_RAPIDS), script);
    let frame = &frames(&mut run, &select("", events), 1)[0];
    for event in events.split(' ') {
        assert_close(value(frame, 0, event), 4e6, 1e-3, event);
    }
}

/// From 1.5 s to 5.5 s a rival leaves only `left` counters on CPU 1.
fn beside_rival(open: &Open, left: usize) -> Result<Totals, usize> {
    let mut running = open.now - open.since;
    if matches!(open.target, PerfTarget::Cpu(cpu) if cpu.0 == 1) && open.events.len() > left {
        let held_until = open.now.min(11 * SECOND / 2);
        running -= held_until.saturating_sub(open.since.max(3 * SECOND / 2));
    }
    Ok(open.running_for(running))
}

#[test]
fn groups_are_split_beside_a_rival_and_whole_again_after_it() {
    let tree = tree(1);
    tree.unit("cpu", 4, &[]);
    let mut run = run(&tree, machine(&tree, ZEN3), |open| beside_rival(open, 2));
    let frames = frames(&mut run, &select("ipc", "r00c2 r00c3"), 8);
    let groups = Vec::from_iter(frames.iter().map(|frame| frame.plan().groups.len()));
    assert_eq!(groups, [1, 1, 1, 2, 2, 2, 1, 1]);
    assert_close(value(&frames[4], 0, "r00c3"), 4e6, 1e-3, "beside it");
}

/// Until 8 s, a rival has so many events that a group of more than two waits 80 ms for each short turn.
fn in_a_crowd(open: &Open) -> Result<Totals, usize> {
    const ROUND: u64 = 80_000_000;
    let enabled = open.now - open.since;
    let crowded = open.now.min(8 * SECOND).saturating_sub(open.since);
    if open.events.len() <= 2 {
        return Ok(open.running_for(enabled));
    }
    Ok(open.running_for(crowded / ROUND * (ROUND / 20) + enabled - crowded))
}

#[test]
fn groups_are_whole_after_a_rival_that_gave_them_only_rare_turns() {
    let tree = tree(1);
    tree.unit("cpu", 4, &[]);
    let mut run = run(&tree, machine(&tree, ZEN3), in_a_crowd);
    let frames = frames(&mut run, &select("ipc", "r00c2 r00c3"), 10);
    assert_close(value(&frames[5], 0, "r00c3"), 4e6, 1e-3, "beside it");
    assert_eq!(frames[9].plan().groups.len(), 1);
}

#[test]
fn a_cpu_with_no_free_counter_costs_only_its_own_values_until_it_has_some() {
    let tree = tree(1);
    tree.unit("cpu", 4, &[]);
    let mut run = run(&tree, machine(&tree, ZEN3), |open| beside_rival(open, 0));
    let frames = frames(&mut run, &select("ipc", "{r00c2,r00c3}"), 7);
    let ipc_of_cpus = |frame: &Frame| {
        let rows = rows_at(frame, Level::Cpu).into_iter();
        Vec::from_iter(rows.map(|row| frame.cell(row, "ipc").unwrap().value))
    };
    let starved = Err(Missing::NeverRan);
    assert_eq!(
        ipc_of_cpus(&frames[3]),
        [Ok(1.0), starved, Ok(1.0), Ok(1.0)]
    );
    let total = frames[3].cell(0, "ipc").unwrap();
    assert_eq!(
        (total.value, total.partial),
        (Ok(1.0), Some(Missing::NeverRan))
    );
    assert_eq!(ipc_of_cpus(&frames[6]), [Ok(1.0); 4]);
}

#[test]
fn a_cpu_that_refuses_an_event_costs_only_its_own_values() {
    let tree = tree(1);
    tree.unit("cpu", 4, &[]);
    let script: Script = |open| match open.target {
        PerfTarget::Cpu(cpu) if cpu.0 == 0 => Err(0),
        _ => Ok(open.running_for(open.now - open.since)),
    };
    let mut run = run(&tree, machine(&tree, ZEN3), script);
    let frames = frames(&mut run, &select("", "cycles"), 1);
    let total = frames[0].cell(0, "cycles").unwrap();
    assert_close(total.value.unwrap(), 3e6, 1e-3, "the other three");
    assert_eq!(total.partial, Some(Missing::Unreadable));
}

#[test]
fn a_shared_unit_counts_once_in_each_domain_or_says_what_it_lacks() {
    let cases = [
        (ZEN4, 1, "amd_df", "0,2", 1.0, None),
        (ZEN4, 2, "amd_df", "0-3", 2.0, None),
        (ZEN4, 2, "amd_df", "0", 1.0, Some(Missing::Unreadable)),
        (ZEN4, 1, "amd_l3", "0-3", 2.0, None),
        (ZEN4, 1, "amd_l3", "2", 1.0, Some(Missing::Unreadable)),
        ((Vendor::Amd, 0x1f, 0), 1, "amd_df", "0,2", 1.0, None),
    ];
    for (cpu, sockets, unit, mask, instances, partial) in cases {
        let tree = tree(sockets);
        tree.unit("cpu", 4, &[]);
        tree.unit(
            unit,
            9,
            &[("cpumask", mask), ("format/event", "config:0-7")],
        );
        let request = select("", &format!("{unit}/event=1,name=x/"));
        let frame = tree
            .run(cpu, |_, _, _| 1000)
            .frame(&request, Grouping::By(Level::Machine));
        let cell = frame.cell(0, "x").unwrap();
        assert_eq!(cell.value, Ok(2000.0 * instances), "{unit} on {mask}");
        assert_eq!(cell.partial, partial, "{unit} on {mask}");
    }
}

#[test]
fn nobody_is_told_to_load_a_module_that_is_loaded() {
    let note = |tree: &Tree| {
        tree.unit("cpu", 4, &[]);
        let request = select("", "cycles amd_umc/event=0x0a/");
        let mut run = tree.run((Vendor::Amd, 0x19, 0x11), |_, _, _| 1);
        run.source.start(&request).unwrap().notes.concat()
    };
    assert!(note(&tree(1)).contains("modprobe amd-uncore"));
    for sign in [
        "sys/module/amd_uncore/initstate",
        "sys/bus/event_source/devices/amd_df/type",
    ] {
        let tree = tree(1);
        tree.write(sign, 9);
        let note = note(&tree);
        assert!(
            note.contains("no `amd_umc` unit") && !note.contains("modprobe"),
            "{note}"
        );
    }
}

#[test]
fn the_watchdog_is_blamed_only_for_the_counter_that_it_holds() {
    let tree = tree(1);
    tree.unit("cpu", 4, &[]);
    tree.write("proc/sys/kernel/nmi_watchdog", 1);
    let script: Script = |open| Ok(open.running_for(open.now - open.since));
    // On family 15h, only counter 0 counts event 0x8f.
    let mut piledriver = run(&tree, machine(&tree, (Vendor::Amd, 0x15, 2)), script);
    let request = select("", "instructions r008f");
    let mut sample = Sample::new(piledriver.source.start(&request).unwrap());
    assert!(sample.plan.notes.concat().contains("nmi_watchdog=0"));

    // A guest with version 2 of the PMU has three fixed counters, and `slots` needs the fourth.
    let mut guest = machine(&tree, SAPPHIRE_RAPIDS);
    guest.identity.hypervisor = true;
    guest
        .identity
        .leaves
        .insert(0xa, [0x0030_0802, 0, 0, 0x603]);
    let plan = run(&tree, guest, script)
        .source
        .start(&select("", "cycles r0400"));
    let note = plan.unwrap().notes.concat();
    assert!(note.contains("virtual machine offers no counter") && !note.contains("watchdog"));

    tree.write("proc/sys/kernel/nmi_watchdog", 0);
    piledriver.source.sample(&mut sample).unwrap();
    assert!(piledriver.source.is_stale());
    assert!(piledriver.source.start(&request).unwrap().notes.is_empty());
}
