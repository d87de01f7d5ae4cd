//! Our encodings against the vendors' tables, and our reading of those tables against perf's and libpfm4's.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use pmctop_catalog::family::CpuModel;
use pmctop_catalog::numbers::Config;
use pmctop_catalog::yaml::Text;
use pmctop_core::catalog::built_in;
use pmctop_core::plan::{Event, Resolver};
use pmctop_drivers::libpfm::{self, Libpfm};

use crate::common::{Rig, shared, stdout};
use crate::definitions_of;

/// Edge, any-thread, invert and the threshold.
const QUALIFIERS: u64 = 0xffa4_0000;
/// libpfm4 sets user, kernel, interrupt and enable.
const CONTROL_BITS: u64 = 0x53_0000;

fn libpfm() -> &'static Libpfm {
    static OTHER_CPUS: std::sync::Once = std::sync::Once::new();
    OTHER_CPUS.call_once(libpfm::allow_other_cpus);
    Libpfm::get().expect("libpfm4 is installed")
}

fn tables(hardware: &CpuModel) -> impl Iterator<Item = &str> {
    hardware
        .family
        .tables
        .iter()
        .flat_map(|(_, tables)| tables.split(','))
        .map(str::trim)
}

fn table_files(hardware: &CpuModel) -> Vec<PathBuf> {
    let files: BTreeSet<_> = tables(hardware)
        .filter(|table| !table.starts_with("libpfm4:"))
        .collect();
    files
        .into_iter()
        .map(|file| shared().join("vendor-events").join(file))
        .collect()
}

/// Families that are checked only where the folder of vendors' tables is new enough to have theirs.
const NEWEST: [&str; 7] = [
    "clearwaterforest",
    "grandridge",
    "novalake",
    "pantherlake",
    "tremont",
    "wildcatlake",
    "zen6",
];

fn is_left_out(hardware: &CpuModel) -> bool {
    let is_missing = table_files(hardware).iter().any(|file| !file.exists());
    if is_missing && NEWEST.contains(&&*hardware.name) {
        eprintln!("{} is not checked: its tables are missing", hardware.name);
        return true;
    }
    false
}

/// What the vendor's table, or libpfm4's, says of a name.
fn vendors_word(resolver: &Resolver, name: &str) -> Option<(Config, Option<u64>)> {
    let loaded = resolver
        .names
        .files()
        .filter(|file| !file.built_in)
        .find_map(|file| file.definitions.events.get(name));
    let from_file = loaded.and_then(|definition| {
        // Our tables have the format of the home agents only under the name for their sum.
        let mut definition = (**definition).clone();
        definition.spec = Text::new(&definition.spec.replace("uncore_cha/", "uncore_cha_all/"));
        resolver.encode(&definition).ok()
    });
    from_file
        .and_then(|event| Some((event.config?, event.counters)))
        .or_else(|| {
            let mut units =
                tables(resolver.hardware).filter_map(|table| table.strip_prefix("libpfm4:"));
            let ([select, filter], _) =
                units.find_map(|unit| libpfm().encode(&format!("{unit}::{name}")))?;
            Some(([select & !CONTROL_BITS, filter, 0], None))
        })
}

fn fault_in(resolver: &Resolver, ours: &Event, vendor: &str, narrowed: bool) -> Option<String> {
    let Some(parts) = vendor
        .split('+')
        .map(|name| vendors_word(resolver, name.trim()))
        .collect::<Option<Vec<_>>>()
    else {
        return Some("is not in the table".to_owned());
    };
    let (config, unit) = (
        ours.config?,
        ours.unit_in(resolver.hardware, resolver.type_name())?,
    );
    let [theirs, filter] =
        [0, 1].map(|word| parts.iter().fold(0, |all, (config, _)| all | config[word]));
    let ignored = if narrowed {
        QUALIFIERS | !0xf_ffff_ffff
    } else {
        0
    };
    let is_same = (unit.with_defaults(config[0]) ^ unit.with_defaults(theirs)) & !ignored == 0
        && (narrowed || config[1] == filter);
    if !is_same {
        return Some(format!(
            "is {config:x?}, but the table has {theirs:#x} and {filter:#x}"
        ));
    }
    let present = (1 << unit.counters_without_smt.unwrap_or(unit.counters)) - 1;
    let allowed = parts
        .iter()
        .filter_map(|(_, counters)| *counters)
        .fold(u64::MAX, |all, these| all & these);
    let used = unit.general_counters(&config) & ours.counters.unwrap_or(u64::MAX) & present;
    // A fallback family borrows another's table for the encodings alone.
    (resolver.hardware.is_exact() && used & !allowed != 0)
        .then(|| format!("may go on counters {used:#b}, but the table allows {allowed:#b}"))
}

#[test]
#[ignore = "needs the vendors' tables and libpfm4"]
fn peer_every_binding_has_its_vendors_encoding() {
    let (mut faults, mut checked) = (BTreeSet::new(), 0);
    for hardware in built_in()
        .all_hardware()
        .iter()
        .filter(|hardware| tables(hardware).next().is_some() && !is_left_out(hardware))
    {
        definitions_of(
            &hardware.full_name(),
            &table_files(hardware),
            |with_tables| {
                definitions_of(&hardware.full_name(), &[], |ours| {
                    for (resolver, referee) in ours.resolvers.iter().zip(&with_tables.resolvers) {
                        for (name, definition, _) in resolver.names.events() {
                            let Some((vendor, event)) = definition
                                .vendor_on(hardware, resolver.type_name())
                                .zip(resolver.resolve_name(name).ok())
                            else {
                                continue;
                            };
                            checked += 1;
                            let fault = fault_in(
                                referee,
                                &event,
                                vendor,
                                definition.narrowed && event.unit != "uncore_cha_all"
                                    || vendor.contains('+'),
                            );
                            faults.extend(fault.map(|fault| {
                                format!(
                                    "{}/{}: {name} ({vendor}) {fault}",
                                    hardware.name,
                                    resolver.type_name()
                                )
                            }));
                        }
                    }
                });
            },
        );
    }
    assert!(
        faults.is_empty(),
        "{}",
        faults.into_iter().collect::<Vec<_>>().join("\n")
    );
    assert!(checked > 2500, "only {checked} bindings were checked");
}

/// perf's own encodings for a CPU, by unit and name.
fn perfs_events(hardware: &CpuModel) -> HashMap<(String, String), String> {
    let cpu = hardware.models.first();
    let (vendor, model) = match (cpu.vendor.name(), hardware.cores.len()) {
        ("amd" | "hygon", _) => ("AuthenticAMD", "zen2"),
        (_, 1) => ("GenuineIntel", "skylake"),
        _ => ("GenuineIntel", "alderlake"),
    };
    let script = format!(
        "PERF_CPUID={vendor}-{}-{:X}-0 perf list --details",
        cpu.family, cpu.model
    );
    let text = stdout(
        &Rig::new(&format!("--cpu {model} --cores 1"))
            .script(&script)
            .output()
            .unwrap(),
    );
    let (mut events, mut name) = (HashMap::new(), "");
    for line in text.lines() {
        match line.trim().split_once('/') {
            _ if line.starts_with("  ") && !line.starts_with("   ") => name = line.trim(),
            Some((unit @ ("cpu" | "cpu_core" | "cpu_atom"), fields)) => {
                events.insert(
                    (unit.to_owned(), name.to_owned()),
                    fields.trim_end_matches('/').to_owned(),
                );
            }
            _ => {}
        }
    }
    events
}

/// Intel's and AMD's select layouts, written out here so that nothing of ours is trusted.
fn config_of(fields: &str) -> Config {
    let mut config = [0; 3];
    for (field, value) in fields.split(',').filter_map(|field| field.split_once('=')) {
        let value = pmctop_catalog::numbers::parse_number(value).unwrap();
        match field {
            "event" => config[0] |= value & 0xff | (value >> 8) << 32,
            "offcore_rsp" | "ldlat" | "frontend" => config[1] = value,
            "period" => {}
            _ => {
                config[0] |= value
                    << [
                        ("umask", 8),
                        ("edge", 18),
                        ("any", 21),
                        ("inv", 23),
                        ("cmask", 24),
                    ]
                    .iter()
                    .find(|f| f.0 == field)
                    .unwrap()
                    .1
            }
        }
    }
    config
}

/// Where perf 6.1 and libpfm4 4.13 both differ from the vendor's table, or lack the event.
const EXPLAINED: &[(&str, &[&str])] = &[
    // Intel has since changed the threshold. Linux 7.3's tables agree with ours.
    ("alderlake", &["ARITH.IDIV_ACTIVE"]),
    ("sapphirerapids", &["ARITH.IDIV_ACTIVE"]),
    ("broadwell", &["UOPS_RETIRED.TOTAL_CYCLES"]),
    // perf sends this name to the fixed counter, which counts the same.
    ("goldmont-plus", &["CPU_CLK_UNHALTED.REF"]),
    // This perf gives Zen 4 the table of Zen 3, whose umask is wider.
    ("zen4", &["fp_ret_sse_avx_ops.all"]),
    // Only libpfm4 has these, with codes of its own. Linux 7.3's tables agree with ours.
    ("icelake", &["MEM_LOAD_MISC_RETIRED.UC"]),
    ("tigerlake", &["MEM_LOAD_MISC_RETIRED.UC"]),
    (
        "emeraldrapids",
        &[
            "ARITH.IDIV_ACTIVE",
            "ARITH.INT_DIVIDER_ACTIVE",
            "CPU_CLK_UNHALTED.THREAD",
            "EXE.AMX_BUSY",
            "INST_RETIRED.ANY",
            "INT_MISC.UNKNOWN_BRANCH_CYCLES",
            "MEM_TRANS_RETIRED.STORE_SAMPLE",
            "TOPDOWN.BACKEND_BOUND_SLOTS",
            "TOPDOWN.BAD_SPEC_SLOTS",
            "TOPDOWN.BR_MISPREDICT_SLOTS",
            "TOPDOWN.MEMORY_BOUND_SLOTS",
            "UOPS_RETIRED.MS",
        ],
    ),
];

#[test]
#[ignore = "needs the vendors' tables, the virtual PMU, perf and libpfm4"]
fn rig_every_core_event_of_the_tables_agrees_with_perf_or_libpfm() {
    let (mut faults, mut agreed) = (BTreeSet::new(), 0);
    let mut families = built_in().all_hardware();
    families.dedup_by(|variant, first| variant.name == first.name);
    for hardware in families
        .iter()
        .filter(|hardware| hardware.is_exact() && !table_files(hardware).is_empty())
        .filter(|hardware| !is_left_out(hardware))
    {
        let perfs = perfs_events(hardware);
        let explained = EXPLAINED
            .iter()
            .filter(|(family, _)| *family == hardware.name)
            .flat_map(|(_, names)| *names);
        definitions_of(&hardware.name, &table_files(hardware), |definitions| {
            for resolver in &definitions.resolvers {
                let of_core =
                    |(_, definition, file): &(
                        _,
                        &pmctop_catalog::definitions::Event,
                        &pmctop_catalog::definitions::File,
                    )| !file.built_in && definition.spec.starts_with("cpu/");
                for (name, definition, _) in resolver.names.events().filter(of_core) {
                    // The loader refuses the events that need Nova Lake's new filter registers.
                    if hardware.name == "novalake" && definition.refused.is_some() {
                        continue;
                    }
                    let ours = resolver
                        .resolve_name(name)
                        .unwrap_or_else(|why| panic!("{}: {name}: {why:?}", hardware.name))
                        .config
                        .unwrap();
                    let perf = perfs
                        .get(&(
                            resolver.core_types[resolver.core_type].unit.clone(),
                            name.to_lowercase(),
                        ))
                        .map(|fields| config_of(fields));
                    let pfm = resolver
                        .libpfm_unit()
                        .and_then(|unit| libpfm().encode(&format!("{unit}::{name}")));
                    let theirs = [
                        perf,
                        pfm.map(|([select, filter], _)| [select & !CONTROL_BITS, filter, 0]),
                    ];
                    // `perf list` prints only the low half of a filter.
                    let low_half = [ours[0], ours[1] & u64::from(u32::MAX), 0];
                    if theirs.contains(&Some(ours)) || perf == Some(low_half) {
                        agreed += 1;
                    } else if theirs != [None; 2]
                        && !explained.clone().any(|explained| *explained == name)
                    {
                        faults.insert(format!(
                            "{}: {name} is {ours:x?}; perf and libpfm4 have {theirs:x?}",
                            hardware.name
                        ));
                    }
                }
            }
        });
    }
    assert!(
        faults.is_empty(),
        "{}",
        faults.into_iter().collect::<Vec<_>>().join("\n")
    );
    assert!(agreed > 5000, "only {agreed} events had a referee");
}
