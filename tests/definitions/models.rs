//! Which family a CPU gets. The numbers are those of Intel's mapfile and of Linux's lists of models.

use std::collections::BTreeMap;

use pmctop_catalog::family::Vendor::{self, Amd, Hygon, Intel};
use pmctop_core::catalog::Catalog;
use pmctop_core::machine::Identity;

use crate::common::{Rig, assert_close, json_lines, number, rows, stdout};

/// A 64-bit CPU on bare metal. CPUID gives it version 4 of Intel's counters.
fn cpu(vendor: Vendor, family: u32, model: u32) -> Identity {
    Identity {
        vendor,
        family,
        model,
        leaves: BTreeMap::from([
            (0xa, [0x0730_0404, 0, 0, 0x603]),
            (0x8000_0001, [0, 0, 0, 1 << 29]),
        ]),
        ..Identity::default()
    }
}

fn family_of(identity: &Identity) -> String {
    Catalog::for_cpu(identity).hardware.name
}

#[test]
fn models_get_their_families() {
    for (vendor, family, models, expected) in [
        (Intel, 6, &[0xcc, 0xe5][..], "pantherlake"),
        (Intel, 6, &[0xd5], "wildcatlake"),
        (Intel, 6, &[0xd7], "bartlettlake"),
        (Intel, 18, &[0x01, 0x03], "novalake"),
        (Intel, 6, &[0xdd], "clearwaterforest"),
        (Intel, 6, &[0xb6], "grandridge"),
        (Intel, 6, &[0x86, 0x96, 0x9c], "tremont"),
        (Intel, 19, &[0x01], "architectural"),
        (Amd, 0x1a, &[0x4f, 0x60, 0xd0, 0xd7], "zen5"),
        (Amd, 0x1a, &[0x50, 0x80, 0xaf, 0xc0, 0xd8, 0xef], "zen6"),
        (Hygon, 0x18, &[0x00, 0x02], "hygon"),
        (Hygon, 0x18, &[0x04, 0x10], "generic"),
    ] {
        for &model in models {
            assert_eq!(
                family_of(&cpu(vendor, family, model)),
                expected,
                "{model:#x}"
            );
        }
    }
}

#[test]
fn a_cpu_whose_counters_we_cannot_use_gets_the_generic_family() {
    let without_perfmon = |mut identity: Identity| {
        identity.leaves.remove(&0xa);
        identity
    };
    let pentium_4 = without_perfmon(cpu(Intel, 15, 4));
    assert_eq!(family_of(&pentium_4), "generic");
    for (vendor, real) in [(Intel, "p6"), (Amd, "k7")] {
        // QEMU's made-up CPUs are family 6, model 6.
        let qemu64 = without_perfmon(cpu(vendor, 6, 6));
        let silicon = Identity {
            leaves: BTreeMap::new(),
            ..qemu64.clone()
        };
        let qemu32 = Identity {
            hypervisor: true,
            leaves: BTreeMap::from([(0xa, [0; 4])]),
            ..qemu64.clone()
        };
        assert_eq!(family_of(&qemu64), "generic");
        assert_eq!(family_of(&qemu32), "generic");
        assert_eq!(family_of(&silicon), real);
    }
    // KVM can give the same made-up CPU the architectural counters.
    assert_eq!(family_of(&cpu(Intel, 6, 6)), "architectural");
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_new_models_count_what_the_chip_counts() {
    for (options, family, branch_misses) in [
        (
            "--cpu alderlake --ecores 1 --cpuid 6:0xcc",
            "pantherlake",
            "0xc5",
        ),
        (
            "--cpu alderlake --ecores 1 --cpuid 18:1",
            "novalake",
            "0xc5",
        ),
        (
            "--cpu sapphirerapids --cpuid 6:0xd7",
            "bartlettlake",
            "0xc5",
        ),
        ("--cpu goldmont-plus --cpuid 6:0x9c", "tremont", "0xc5"),
        ("--cpu zen5 --cpuid 0x1a:0x50", "zen6", "0xc3"),
        ("--cpu zen1 --cpuid 0x18:1:HygonGenuine", "hygon", "0xc3"),
    ] {
        let rig = Rig::new(&format!("{options} --sockets 1 --cores 2"));
        let script = "$PMCTOP info --format json; $PMCTOP stat -I 100 -n 1 --format json";
        let lines = json_lines(&rig.script(script).output().unwrap());
        assert_eq!(lines[0]["family"], family);
        let rate = |config| rig.rates("cpu", config)[0].1;
        assert_close(
            number(&rows(&lines[1], "cpu")[0]["metrics"]["branch_mpki"]),
            1000.0 * rate(branch_misses) / rate("0xc0"),
            0.01,
            family,
        );
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_guest_with_no_pmu_claims_no_counters() {
    let rig = Rig::new("--cpu zen4 --cores 1 --host guest --no-perf");
    let info = stdout(&rig.script("$PMCTOP info").output().unwrap());
    assert!(info.contains("CPUs 0-1, no counters"), "{info}");
    assert!(!info.contains("6 counters"), "{info}");
}
