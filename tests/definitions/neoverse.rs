//! The Neoverse families: which core gets which, and their formulas against those in Arm's files.

use pmctop_catalog::family::Vendor;
use pmctop_catalog::namespace::Conditions;
use pmctop_catalog::numbers::parse_number;
use pmctop_catalog::program::{Load, Meaning, Program};
use pmctop_core::catalog::Catalog;
use pmctop_core::machine::Identity;
use pmctop_core::plan::Resolver;
use serde_json::Value;

use crate::common::{assert_close, shared};
use crate::definitions_of;

fn family_of(midr: u32) -> String {
    let mut identity = Identity {
        vendor: Vendor::Arm,
        ..Identity::default()
    };
    identity.set_midr(midr);
    Catalog::for_cpu(&identity).hardware.full_name()
}

/// The part numbers are those of Linux's mapfile for arm64.
#[test]
fn a_midr_gives_its_family() {
    for (midr, family) in [
        (0x413f_d0c1, "neoverse-n1"),
        (0x411f_d401, "neoverse-v1"),
        (0x410f_d490, "neoverse-n2/early"),
        (0x6d0f_d490, "neoverse-n2/early"),
        (0x410f_d493, "neoverse-n2/later"),
        (0x411f_d490, "neoverse-n2/later"),
        (0x410f_d4f0, "neoverse-v2"),
        (0x410f_d8e0, "neoverse-n3"),
        (0x410f_d840, "neoverse-v3"),
        (0x410f_d083, "arm"),
        (0x480f_d0c0, "arm"),
    ] {
        assert_eq!(family_of(midr), family, "{midr:#x}");
    }
}

/// A count that differs from event to event.
fn count_of(code: u64) -> f64 {
    1e6 + (code * 7919 % 1009) as f64 * 1e3
}

/// The code that Arm's file gives the event behind one of our names.
fn code_of(file: &Value, resolver: &Resolver, name: &str) -> u64 {
    let arms_name = match name {
        "cycles" => "CPU_CYCLES".to_owned(),
        "instructions" => "INST_RETIRED".to_owned(),
        _ => {
            let vendors = resolver.definition(name).unwrap().vendor.clone();
            let kernels = resolver.resolve_name(name).unwrap().named;
            vendors.or(kernels).unwrap().to_uppercase()
        }
    };
    let code = file["events"][&arms_name]["code"].as_str();
    let code = parse_number(code.unwrap_or_else(|| panic!("Arm has no {arms_name}"))).unwrap();
    let event = resolver.resolve_name(name).unwrap();
    if event.unit == "cpu" && event.named.is_none() {
        assert_eq!(event.config.unwrap()[0], code, "{name}");
    }
    code
}

fn evaluate(program: &Program, code: impl Fn(&str) -> u64) -> f64 {
    program.evaluate(&mut Vec::new(), |load| match load {
        Load::Count(input) => count_of(code(&program.inputs[input])),
        _ => f64::NAN,
    })
}

/// Each of our formulas, with the metric of Arm's that it must equal.
const PAIRS: [(&str, &str); 17] = [
    ("100 * frontend_bound", "frontend_bound"),
    ("100 * backend_bound", "backend_bound"),
    ("100 * bad_speculation", "bad_speculation"),
    ("100 * retiring", "retiring"),
    ("100 * frontend_stalled", "frontend_stalled_cycles"),
    ("100 * backend_stalled", "backend_stalled_cycles"),
    ("100 * memory_bound / backend_bound", "backend_mem_bound"),
    ("flops_per_cycle", "fp_ops_per_cycle"),
    ("branch_mpki", "branch_mpki"),
    ("l1d_mpki", "l1d_cache_mpki"),
    ("l1i_mpki", "l1i_cache_mpki"),
    ("l2_mpki", "l2_cache_mpki"),
    ("l3_mpki", "ll_cache_read_mpki"),
    ("l3_hitrate", "ll_cache_read_hit_ratio"),
    ("dtlb_mpki", "l1d_tlb_mpki"),
    ("dtlb_walks_pki", "dtlb_mpki"),
    ("itlb_walks_pki", "itlb_mpki"),
];

#[test]
#[ignore = "needs the vendors' tables"]
fn peer_neoverse_formulas_are_arms() {
    let mut checked = 0;
    let folder = shared().join("vendor-events/arm/data/pmu/cpu/neoverse");
    for path in std::fs::read_dir(folder).unwrap() {
        let text = std::fs::read_to_string(path.unwrap().path()).unwrap();
        let file: Value = serde_json::from_str(&text).unwrap();
        let product = &file["product_configuration"];
        let number = |key: &str| parse_number(product[key].as_str().unwrap()).unwrap() as u32;
        let family = family_of(
            number("implementer") << 24
                | number("major_revision") << 20
                | number("part_num") << 4
                | number("minor_revision"),
        );
        definitions_of(&family, &[], |definitions| {
            let resolver = &definitions.resolvers[0];
            for (ours, theirs) in PAIRS {
                let Some(formula) = file["metrics"][theirs]["formula"].as_str() else {
                    continue;
                };
                let arms = Program::compile(formula, &|_| Meaning::Input).unwrap();
                let code =
                    |name: &str| parse_number(file["events"][name]["code"].as_str().unwrap());
                let expected = evaluate(&arms, |name| code(name).unwrap());
                let own = resolver.names.compile(ours, Conditions::default()).unwrap();
                let found = evaluate(&own, |name| code_of(&file, resolver, name));
                assert_close(found, expected, 1e-9, &format!("{family}: {ours}"));
                checked += 1;
            }
        });
    }
    assert!(checked > 80, "{checked}");
}
