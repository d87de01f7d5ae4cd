//! Every metric in the vendors' files loads, and changes no built-in one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use pmctop_catalog::definitions::{Metric, ValueUnit};
use pmctop_catalog::family::Vendor;
use pmctop_catalog::formula;
use pmctop_catalog::namespace::{Conditions, Item, Namespace};
use pmctop_catalog::program::Scaling;
use pmctop_core::catalog::Catalog;
use pmctop_core::machine::Identity;
use serde_json::Value;

use crate::common::shared;

/// Each CPU's vendor, family, model and stepping, the folder to load, and where its metrics are in that.
const TABLES: [(Vendor, [u32; 3], &str, &str); 29] = [
    (Vendor::Intel, [6, 0x3c, 0], "intel", "HSW/metrics"),
    (Vendor::Intel, [6, 0x3f, 0], "intel", "HSX/metrics"),
    (Vendor::Intel, [6, 0x3d, 0], "intel", "BDW/metrics"),
    (Vendor::Intel, [6, 0x5e, 0], "intel", "SKL/metrics"),
    (Vendor::Intel, [6, 0x55, 4], "intel", "SKX/metrics"),
    (Vendor::Intel, [6, 0x7e, 0], "intel", "ICL/metrics"),
    (Vendor::Intel, [6, 0x6a, 0], "intel", "ICX/metrics"),
    (Vendor::Intel, [6, 0x8c, 0], "intel", "TGL/metrics"),
    (Vendor::Intel, [6, 0x97, 0], "intel", "ADL/metrics"),
    (Vendor::Intel, [6, 0x8f, 0], "intel", "SPR/metrics"),
    (Vendor::Intel, [6, 0xcf, 0], "intel", "EMR/metrics"),
    (Vendor::Intel, [6, 0xaa, 0], "intel", "MTL/metrics"),
    (Vendor::Intel, [6, 0xbd, 0], "intel", "LNL/metrics"),
    (Vendor::Intel, [6, 0xc5, 0], "intel", "ARL/metrics"),
    (Vendor::Intel, [6, 0xad, 0], "intel", "GNR/metrics"),
    (Vendor::Intel, [6, 0xaf, 0], "intel", "SRF/metrics"),
    (Vendor::Intel, [6, 0x97, 0], "linux/x86", "alderlake"),
    (Vendor::Amd, [0x17, 0x01, 0], "amd", "amdzen1"),
    (Vendor::Amd, [0x17, 0x31, 0], "amd", "amdzen2"),
    (Vendor::Amd, [0x19, 0x01, 0], "amd", "amdzen3"),
    (Vendor::Amd, [0x19, 0x11, 0], "amd", "amdzen4"),
    (Vendor::Amd, [0x1a, 0x02, 0], "amd", "amdzen5"),
    (
        Vendor::Arm,
        [0x41, 0xd49, 0],
        "linux/arm64",
        "arm/neoverse-n2-v2",
    ),
    (Vendor::Arm, [0x41, 0xd0c, 0x41], ARM, "neoverse-n1.json"),
    (Vendor::Arm, [0x41, 0xd40, 0x11], ARM, "neoverse-v1.json"),
    (Vendor::Arm, [0x6d, 0xd49, 0], ARM, "neoverse-n2.json"),
    (Vendor::Arm, [0x41, 0xd49, 3], ARM, "neoverse-n2-r0p3.json"),
    (Vendor::Arm, [0x41, 0xd4f, 1], ARM, "neoverse-v2.json"),
    (Vendor::Arm, [0x41, 0xd84, 1], ARM, "neoverse-v3.json"),
];
const ARM: &str = "arm/data/pmu/cpu/neoverse";

pub fn tables(folder: &str) -> PathBuf {
    shared().join("vendor-events").join(folder)
}

pub fn catalog(vendor: Vendor, [family, model, stepping]: [u32; 3], load: &[PathBuf]) -> Catalog {
    let mut catalog = Catalog::for_cpu(&Identity {
        vendor,
        family,
        model,
        stepping,
        ..Identity::default()
    });
    catalog.load(load).unwrap();
    catalog
}

fn json_files(path: &Path) -> Vec<PathBuf> {
    let Ok(entries) = std::fs::read_dir(path) else {
        return vec![path.to_owned()];
    };
    entries
        .flat_map(|entry| json_files(&entry.unwrap().path()))
        .collect()
}

/// The names that perf gives the metrics of a file, in any of the three formats.
fn names_in(path: &Path) -> Vec<String> {
    let file: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    if let Some(arms) = file["metrics"].as_object() {
        return arms.keys().cloned().collect();
    }
    let records = file
        .as_array()
        .or(file["Metrics"].as_array())
        .into_iter()
        .flatten();
    let metrics =
        records.filter(|record| record["MetricExpr"].is_string() || record["Formula"].is_string());
    let name = |record: &Value| {
        let name = record["MetricName"]
            .as_str()
            .or(record["ArchStdEvent"].as_str());
        let prefix = if record["Category"] == "TMA" {
            "tma_"
        } else {
            ""
        };
        format!(
            "{prefix}{}",
            name.unwrap().to_lowercase().replace('%', "percent")
        )
    };
    metrics.map(name).collect()
}

/// The vendor's metric of this name, which has a prefix if the name is a built-in one.
fn vendors<'a>(names: &'a Namespace, name: &str) -> Option<&'a Metric> {
    let renamed = names.metric(&format!("vendor.{name}"));
    let (name, metric) = renamed.or_else(|| names.metric(name))?;
    (!names.get(name)?.file.built_in).then_some(metric)
}

/// Compiles a metric, and gives the reason if it is refused.
fn check(
    names: &Namespace,
    name: &str,
    metric: &Metric,
    is_defined: &dyn Fn(&str) -> bool,
) -> Option<String> {
    let conditions = Conditions {
        smt: true,
        ..Conditions::default()
    };
    let program = names.compile(&metric.formula, conditions).expect(name);
    let for_a_task = Conditions {
        task: true,
        ..conditions
    };
    names.compile(&metric.formula, for_a_task).expect(name);
    for used in metric
        .threshold
        .iter()
        .flat_map(|text| formula::parse(text).unwrap().names())
    {
        assert!(
            names.metric(used).is_some(),
            "the threshold of {name} has {used}"
        );
    }
    for input in &program.inputs {
        match names.get(input).map(|entry| &entry.item) {
            Some(Item::Event(event)) if event.refused.is_some() => return event.refused.clone(),
            Some(Item::Event(event)) => {
                drop(pmctop_catalog::spec::parse(&event.spec).expect(input))
            }
            _ if is_defined(input) => {}
            _ => return Some(format!("lacks {input}")),
        }
    }
    let is_amount = matches!(
        metric.unit,
        Some(ValueUnit::Bytes | ValueUnit::Count) | None
    );
    assert!(
        is_amount || program.scaling() != Scaling::Amount,
        "{name} grows with the interval"
    );
    None
}

/// Checks that each metric of a file is defined. Gives those that are refused, each with the reason.
fn refusals(catalog: &Catalog, file: &Path) -> BTreeMap<String, String> {
    let mut refused = BTreeMap::new();
    let mut missing: BTreeSet<_> = names_in(file).into_iter().collect();
    for (core_type, _) in &catalog.hardware.cores {
        let names = catalog.names(core_type);
        let is_defined = |name: &str| {
            let mut events = names.events();
            events
                .any(|(_, event, _)| event.vendor_name(&catalog.hardware, core_type) == Some(name))
        };
        for name in names_in(file) {
            if let Some(metric) = vendors(&names, &name) {
                missing.remove(&name);
                refused.extend(check(&names, &name, metric, &is_defined).map(|why| (name, why)));
            }
        }
    }
    assert!(missing.is_empty(), "{}: {missing:?}", file.display());
    refused
}

#[test]
#[ignore = "needs the vendors' tables"]
fn peer_every_vendors_metric_loads() {
    let mut refused = BTreeMap::new();
    let mesh = (Vendor::Arm, [0x41, 0xd49, 0], "linux/arm64/arm/cmn", "sys");
    for (vendor, cpu, folder, within) in TABLES.into_iter().chain([mesh]) {
        let mapped = catalog(vendor, cpu, &[tables(folder)]);
        for file in json_files(&tables(folder).join(within)) {
            let name = file.file_name().unwrap().to_str().unwrap();
            // Intel's map lists neither its files for perf, nor that of the parts with on-package memory.
            let mut with_file = mapped.clone();
            if name.ends_with("_perf.json") || name.contains("hbm") {
                with_file.load(std::slice::from_ref(&file)).unwrap();
            }
            for (metric, why) in refusals(&with_file, &file) {
                refused.insert((name.to_owned(), metric), why);
            }
        }
    }
    // Only Granite Rapids has a file of the latencies that sampling would measure, and that lacks two.
    refused.retain(|(file, metric), why| {
        let lacks_latencies = ["meteorlake", "lunarlake", "arrowlake"]
            .iter()
            .any(|cpu| file.starts_with(cpu));
        let is_expected = lacks_latencies || metric.ends_with("_stlb_miss_ret");
        !(is_expected && why.contains("only sampling can measure"))
    });
    // This one sets a thread's slots against those of its whole core, and no row has both.
    refused.retain(|(_, metric), _| metric != "tma_info_thread_slots_utilization");
    assert!(refused.is_empty(), "{refused:#?}");
}

#[test]
#[ignore = "needs the vendors' tables"]
fn peer_tables_change_no_built_in_metric() {
    for (vendor, cpu, folder, _) in TABLES {
        let (plain, loaded) = (
            catalog(vendor, cpu, &[]),
            catalog(vendor, cpu, &[tables(folder)]),
        );
        for (core_type, _) in &plain.hardware.cores {
            let (before, after) = (plain.names(core_type), loaded.names(core_type));
            for (name, metric) in before
                .entries()
                .filter_map(|entry| before.metric(entry.name))
            {
                let compile = |names: &Namespace, formula| {
                    names.compile(formula, Conditions::default()).unwrap()
                };
                let program = compile(&before, &metric.formula);
                assert_eq!(
                    program,
                    compile(&after, &after.metric(name).unwrap().1.formula),
                    "{name}"
                );
                for input in &program.inputs {
                    let is_newly_bound = before.get(input).is_none() && after.get(input).is_some();
                    assert!(
                        !is_newly_bound,
                        "{folder} binds {input} for {name} on {cpu:x?}"
                    );
                }
            }
        }
    }
}

/// The kernel names an event only where the core has it, and Arm's table lists those that it may have.
#[test]
#[ignore = "needs the vendors' tables"]
fn peer_arms_table_does_not_answer_for_the_kernels_names() {
    let table = tables(ARM).join("neoverse-n1.json");
    crate::definitions_of("arm", &[table], |definitions| {
        let resolve = |name| definitions.resolvers[0].resolve_name(name).unwrap();
        assert_eq!(resolve("l3_accesses").named.as_deref(), Some("l3d_cache"));
        assert_eq!(resolve("L3D_CACHE").config, Some([0x2b, 0, 0]));
    });
}

/// Arm's two files for N2 differ by the erratum, and Linux's one file asks for the revision.
#[test]
#[ignore = "needs the vendors' tables"]
fn peer_linuxs_and_arms_formulas_agree_on_each_revision_of_n2() {
    let mut values = Vec::new();
    for stepping in [0, 3] {
        let value = |folder| {
            let catalog = catalog(Vendor::Arm, [0x41, 0xd49, stepping], &[tables(folder)]);
            let names = catalog.names("all");
            let formula = &vendors(&names, "frontend_bound").unwrap().formula;
            let program = names.compile(formula, Conditions::default()).unwrap();
            program.evaluate(&mut Vec::new(), |load| match load {
                pmctop_catalog::program::Load::Count(input) => match &*program.inputs[input] {
                    "CPU_CYCLES" => 100.0,
                    "STALL_SLOT_FRONTEND" => 300.0,
                    _ => 0.0,
                },
                _ => 1.0,
            })
        };
        values.extend([value(ARM), value("linux/arm64")].map(|value| (value * 100.0).round()));
    }
    // Of five slots a cycle, three are counted as stalled, and before r0p3 one of those is false.
    assert_eq!(values, [40.0, 40.0, 60.0, 60.0]);
}
