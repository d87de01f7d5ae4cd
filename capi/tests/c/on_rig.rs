//! Hardware events, against the virtual PMU's true rates.

use std::collections::{BTreeMap, HashMap};

use crate::common::{Rig, assert_close, shared, stderr, stdout};
use crate::installed::{Installed, succeed};

/// The configs of cycles and instructions, then four strings with their configs, by the vendors' manuals.
struct Events([&'static str; 2], [(&'static str, &'static str); 4]);

const INTEL: Events = Events(
    ["0x3c", "0xc0"],
    [
        ("cpu/umask=0x00,event=0xc5/", "0xc5"),
        ("cpu/umask=0x02,event=0xd1/", "0x2d1"),
        ("cpu/event=0x0e,umask=1,cmask=1,inv=1/", "0x180010e"),
        (
            "cpu/event=0xb7,umask=1,offcore_rsp=0x10001/",
            "0x1b7:0x10001",
        ),
    ],
);
const AMD: Events = Events(
    ["0x76", "0xc0"],
    [
        ("cpu/umask=0x00,event=0xc3/", "0xc3"),
        ("cpu/event=0xc2/", "0xc2"),
        ("cpu/event=0x64,umask=0x08/", "0x864"),
        ("cpu/event=0x28a,umask=2/", "0x20000028a"),
    ],
);

impl Events {
    fn strings(&self) -> String {
        self.1.map(|(string, _)| string).join(" ")
    }

    /// For each of the six events, its rate on each CPU.
    fn rates(&self, rig: &Rig) -> Vec<HashMap<u64, f64>> {
        let configs = self.0.into_iter().chain(self.1.map(|(_, config)| config));
        configs
            .map(|config| rig.rates("cpu", config).into_iter().collect())
            .collect()
    }
}

/// Checks a line that `rates.c` printed against the true rates, and gives the API that it is from.
#[track_caller]
fn assert_true_count<'a>(line: &'a str, rates: &[HashMap<u64, f64>], tolerance: f64) -> &'a str {
    let (api, numbers) = line.split_once(' ').unwrap();
    let numbers: Vec<f64> = numbers
        .split(' ')
        .map(|number| number.parse().unwrap())
        .collect();
    let [cpu, event, count, least, most] = numbers[..] else {
        panic!("{line}")
    };
    let seconds = count / rates[event as usize][&(cpu as u64)];
    let band = (1.0 - tolerance) * least..(1.0 + tolerance) * most;
    assert!(band.contains(&seconds), "{line}: {seconds} s");
    api
}

fn assert_no_register_was_touched(rig: &Rig) {
    rig.assert_tidy();
    assert_eq!(
        (&rig.report()["reads"], &rig.report()["writes"]),
        (&0.into(), &0.into())
    );
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_every_api_gets_the_true_rates() {
    let installed = Installed::new();
    let program = installed.build("tests/c/rates.c");
    // With the watchdog on a counter, the six events have to take turns.
    let machines = [
        ("--cpu haswell", INTEL),
        ("--cpu zen2", AMD),
        ("--cpu zen2 --fault watchdog", AMD),
    ];
    for (options, events) in machines {
        let rig = Rig::new(options);
        let rates = events.rates(&rig);
        let (cpus, mut seen) = (rates[0].len(), BTreeMap::new());
        let script = format!("{program} {} {cpus}", events.strings());
        let text = stdout(&succeed(installed.within(rig.script(&script))));
        for line in text.lines() {
            let api = assert_true_count(line, &rates, 0.001);
            *seen.entry(api).or_insert(0) += 1;
        }
        assert_eq!(
            seen,
            [
                ("cpus", 6 * cpus),
                ("named", 6),
                ("pcm", 6 * cpus),
                ("thread", 6)
            ]
            .into()
        );
        assert_no_register_was_touched(&rig);
    }
}

/// PCM's own example, from a listing with a number on each line and a stray label before some.
fn pcms_example() -> String {
    let mut files = shared()
        .join("seeds")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap());
    let file = files
        .find(|file| file.file_name().to_string_lossy().starts_with("001"))
        .unwrap();
    let listing = std::fs::read_to_string(file.path()).unwrap();
    let code = |(line, number): (&str, u32)| {
        format!("{}\n", line.split_once(&number.to_string()).unwrap().1)
    };
    listing.lines().zip(1..).map(code).collect()
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_pcms_example_works_unchanged_linked_swapped_in_and_through_dlopen() {
    let installed = Installed::new();
    let (source, pcm) = (installed.path("example.c"), installed.path("lib/pmctop"));
    std::fs::write(&source, pcms_example()).unwrap();
    let linked = installed.compile(
        "linked",
        &format!("{source} -L{pcm} -lpcm -Wl,-rpath,{pcm}"),
    );
    let opened = installed.compile("opened", &format!("{source} -DPCM_DYNAMIC_LIB -ldl"));
    // As if it had been linked to the real library.
    let names = [
        "build_core_event",
        "init",
        "start",
        "stop",
        "get_cycles",
        "get_instr",
        "get_core_event",
    ];
    let empty = names
        .map(|name| format!("void pcm_c_{name}(void) {{}}\n"))
        .concat();
    std::fs::write(installed.path("real.c"), empty).unwrap();
    let real = installed.compile("real.so", "$PREFIX/real.c -shared -Wl,-soname,libpcm.so");
    let swapped = installed.compile("swapped", &format!("{source} {real}"));

    // With SMT, Haswell's erratum splits these events into groups, which are read at different moments.
    for (options, events) in [("--cpu haswell --smt 1", INTEL), ("--cpu zen2", AMD)] {
        let rig = Rig::new(options);
        let rates = events.rates(&rig);
        for (path, program) in [("", &linked), (&pcm, &opened), (&pcm, &swapped)] {
            let script = format!("LD_LIBRARY_PATH={path} {program} {}", events.strings());
            let text = stdout(&succeed(installed.within(rig.script(&script))));
            let number = |after: &str| -> f64 {
                let rest = text.split_once(after).unwrap().1;
                rest.split([' ', ',', '\n'])
                    .next()
                    .unwrap()
                    .parse()
                    .unwrap()
            };
            // Its region is too short to time, so counts are compared with its cycles. It reads its second
            // argument into two slots, and never its fourth.
            let rate = |event: usize| rates[event][&(number("\nCPU") as u64)];
            for (label, event) in [
                (" I:", 1),
                ("E0: ", 2),
                ("E1: ", 3),
                ("E2: ", 3),
                ("E3: ", 4),
            ] {
                let expected = number("\nC:") * rate(event) / rate(0);
                assert_close(number(label), expected, 0.001 + 1.0 / expected, &text);
            }
            assert_no_register_was_touched(&rig);
        }
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_mistakes_with_pcms_api_do_no_harm() {
    let (installed, rig) = (
        Installed::new(),
        Rig::new("--cpu haswell --fault load=0,cpu=2"),
    );
    let program = installed.build("tests/c/pcm_mistakes.c");
    succeed(installed.within(rig.script(&format!(
        "cp $LIB/libpmctop.so copy.so && {program} ./copy.so"
    ))));
    assert_no_register_was_touched(&rig);
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_plain_user_counts_their_own_thread_and_is_told_how_to_count_more() {
    let (installed, rig) = (Installed::new(), Rig::new("--cpu zen2 --paranoid 2"));
    let (region, pcm) = (
        installed.build("examples/region.c"),
        installed.build("examples/pcm.c"),
    );
    // The checkout may be closed to that user.
    let copy =
        format!("chmod 755 . && cp $LIB/libpmctop.so.0 . && cp {region} region && cp {pcm} pcm");
    let as_nobody = |program| {
        let run = format!(
            "LD_LIBRARY_PATH=. setpriv --reuid=65534 --regid=65534 --clear-groups ./{program}"
        );
        installed.within(rig.script(&format!("{copy} && {run}")))
    };
    let text = stdout(&succeed(as_nobody("region")));
    assert!(
        text.contains("IPC") && text.contains("user mode only") && !text.contains("cannot"),
        "{text}"
    );
    let refused = as_nobody("pcm").output().unwrap();
    assert!(
        stderr(&refused).contains("perf_event_paranoid=0"),
        "{}",
        stderr(&refused)
    );
}

#[test]
#[ignore = "boots a kernel on the virtual PMU"]
fn kernel_c_programs_get_the_true_rates() {
    let installed = Installed::new();
    let program = installed.build("tests/c/rates.c");
    let rig = Rig::new("--kernel 6.12 --cpu haswell --cores 2 --smt 1");
    let rates = INTEL.rates(&rig);
    let script = format!("{program} {} 2", INTEL.strings());
    let text = stdout(&succeed(installed.within(rig.script(&script))));
    // A real kernel counts nothing for a sleeping thread, so only the CPUs' counts follow the time.
    let of_cpus: Vec<_> = text
        .lines()
        .filter(|line| line.starts_with("cpus ") || line.starts_with("pcm "))
        .collect();
    assert_eq!(of_cpus.len(), 2 * 2 * 6, "{text}");
    for line in of_cpus {
        assert_true_count(line, &rates, 0.01);
    }
}
