//! Files that are made from the definitions. Run with `PMCTOP_UPDATE=1` to write them anew.

use std::fmt::Write;

use pmctop_catalog::definitions::DefinitionFile;
use pmctop_core::catalog::built_in;

use crate::definitions_of;

fn assert_current(path: &str, expected: &str) {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if std::env::var_os("PMCTOP_UPDATE").is_some() {
        std::fs::write(&path, expected).unwrap();
    }
    let found = std::fs::read_to_string(&path).unwrap().replace('\r', "");
    assert!(
        found == expected,
        "{} is out of date; run this test with PMCTOP_UPDATE=1",
        path.display()
    );
}

#[test]
fn the_schema_is_current() {
    let schema = serde_json::to_string_pretty(&schemars::schema_for!(DefinitionFile)).unwrap();
    assert_current("assets/definitions.schema.json", &(schema + "\n"));
}

/// Each question, with the metrics of which a CPU needs one to answer it.
const QUESTIONS: [(&str, &[&str]); 9] = [
    ("Clock", &["frequency"]),
    ("Branches", &["branch_mpki"]),
    ("L1", &["l1d_mpki"]),
    ("L2", &["l2_hitrate", "l2_mpki"]),
    ("Last level", &["l3_hitrate", "l3_mpki", "llc_mpki"]),
    ("DRAM", &["dram_bandwidth"]),
    ("TLB", &["dtlb_mpki", "dtlb_walks_pki"]),
    ("FLOPs", &["flops"]),
    ("Power", &["package_power"]),
];

fn table_of_answers() -> String {
    let headings = QUESTIONS.map(|(heading, _)| heading).join(" | ");
    let mut table = format!(
        "
## What each CPU can answer

The table shows what is built into pmctop. The Top-down column gives the deepest level that is built in, and the
vendors' [tables](tree.md#how-deep-it-goes) can add more. `some` means that only some models of the family can answer.
Your machine may offer less than its CPU could. `pmctop info` says what is missing, and why.

| Family | Top-down | {headings} |
|---|---|{}
",
        "---|".repeat(QUESTIONS.len())
    );
    for variants in built_in().all_hardware().chunk_by(|a, b| a.name == b.name) {
        let offered: Vec<_> = (variants.iter())
            .map(|variant| definitions_of(&variant.full_name(), &[], |all| all.offered_metrics()))
            .collect();
        let answer = |metrics: &[&str]| {
            let mut of_variants = Vec::new();
            for columns in &offered {
                let mut found = columns.iter().filter(|own| metrics.contains(&&*own.name));
                of_variants.push(found.next().is_some());
            }
            match (of_variants.contains(&true), of_variants.contains(&false)) {
                (true, false) => "yes",
                (true, true) => "some",
                (false, _) => "",
            }
        };
        let levels = [
            ("fetch_latency", "2"),
            ("backend_bound", "1"),
            ("backend_stalled", "stalls"),
        ];
        let level = levels.iter().find(|(name, _)| !answer(&[name]).is_empty());
        let level = level.map_or("", |(_, level)| level);
        let answers = QUESTIONS.map(|(_, metrics)| answer(metrics)).join(" | ");
        let name = &variants[0].name;
        writeln!(table, "| [{name}](#{name}) | {level} | {answers} |").unwrap();
    }
    table
}

#[test]
fn the_page_of_families_is_current() {
    let mut page = "# Families and their views

A *family* is a set of CPU models that have the same events. This page is generated from `metrics/`.

No family has been checked on real hardware yet; you can do that with `pmctop verify`. The note on each family
says what was checked instead. It names the tables that its event encodings were compared with, and says whether
its registers ran on an emulator or only in the demo.

`pmctop list views --family NAME` explains a family's views, and `pmctop --demo NAME` simulates such a CPU.
"
    .to_owned();
    page += &table_of_answers();
    for hardware in built_in().all_hardware().chunk_by(|a, b| a.name == b.name) {
        let views = |hardware: &pmctop_catalog::family::CpuModel| {
            definitions_of(&hardware.full_name(), &[], |all| {
                all.offered_views()
                    .into_iter()
                    .map(|view| format!("`{}`", view.name))
                    .collect::<Vec<_>>()
            })
        };
        let (first, usual) = (&hardware[0], views(&hardware[0]));
        write!(
            page,
            "\n## {}\n\n{}. {}\n\n{} views: {}.\n",
            first.name,
            first.family.title,
            first.family.checked,
            usual.len(),
            usual.join(", ")
        )
        .unwrap();
        for (name, own) in hardware[1..]
            .iter()
            .map(|variant| (variant.full_name(), views(variant)))
        {
            let differences = [("adds", &own, &usual), ("lacks", &usual, &own)]
                .into_iter()
                .filter_map(|(verb, these, those)| {
                    let names: Vec<_> = these
                        .iter()
                        .filter(|view| !those.contains(view))
                        .cloned()
                        .collect();
                    (!names.is_empty()).then(|| format!("{verb} {}", names.join(", ")))
                });
            let differences = differences
                .reduce(|a, b| format!("{a}, and {b}"))
                .unwrap_or_else(|| "has the same views".to_owned());
            write!(page, "\n`{name}` {differences}.\n").unwrap();
        }
    }
    assert_current("docs/families.md", &page);
}
