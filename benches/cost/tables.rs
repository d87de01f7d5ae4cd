//! What the vendors' tables add to a start. `PMCTOP_TABLES` names Intel's tree, in a folder of every vendor's.

use std::path::Path;

use crate::measure::{cpu_millis, medians, report};

/// For each family, an event and a metric that only its tables have.
const NAMES: [(&str, &str, &str); 2] = [
    ("sapphirerapids", "RTM_RETIRED.START", "tma_mem_latency"),
    ("zen4", "ls_smi_rx", "retiring_microcode"),
];

pub fn by_need() {
    let Ok(intels) = std::env::var("PMCTOP_TABLES") else {
        println!("not measured, as PMCTOP_TABLES is not set");
        return;
    };
    let vendors = Path::new(&intels).parent().unwrap().display();
    let config = tempfile::tempdir().unwrap();
    let env = format!("env XDG_CONFIG_HOME={}", config.path().display());
    cpu_millis(&format!(
        "{env} pmctop tables update --all --from {vendors}"
    ));
    let mut contenders = vec![
        ("perf", format!("{env} perf stat -e task-clock -- true")),
        ("pmctop", format!("{env} pmctop stat -e task-clock -- true")),
    ];
    let mut costs = medians(&contenders, 101, |(_, line)| cpu_millis(line));
    // This machine may be unable to count a table's event, so the cost of looking one up is taken from the demo.
    for (family, event, metric) in NAMES {
        let lines = ["-e cycles", &format!("-e {event}"), &format!("-M {metric}")]
            .map(|name| format!("{env} pmctop stat --demo {family} -I 1 -n 1 {name}"));
        let each = medians(&lines, 51, |line| cpu_millis(line));
        println!(
            "{family}: an event adds {:.1} ms, and a metric {:.1} ms",
            each[1] - each[0],
            each[2] - each[0]
        );
        contenders.push((family, String::new()));
        costs.push(costs[1] + each[1] - each[0]);
    }
    report("stat -e NAME -- true", "ms", &contenders, &costs);
}
