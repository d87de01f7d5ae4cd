//! Formulas in recordings: as text, and in the version that can hold them.

use std::fmt::Write;
use std::process::Command;

use serde_json::Value;

use crate::made::{open, read_all, write};

/// `size` is 1,024 times the cycles, in 2,047 steps written out. Each metric adds its number.
fn definitions(metric_count: usize) -> String {
    let mut text = "terms:\n  t0: cycles\n".to_owned();
    for level in 1..=10 {
        writeln!(text, "  t{level}: t{0} + t{0}", level - 1).unwrap();
    }
    text += "metrics:\n";
    let names: Vec<_> = (0..metric_count).map(|n| format!("m{n}")).collect();
    for (number, name) in names.iter().enumerate() {
        writeln!(text, "  {name}: t10 / cycles + {number}").unwrap();
    }
    text + &format!("views:\n  many: {{metrics: [{}]}}\n", names.join(", "))
}

#[test]
fn terms_keep_their_meaning_in_both_versions() {
    for (metric_count, version) in [(8, 1), (50, 2)] {
        let folder = tempfile::tempdir().unwrap();
        let run = |words: &str| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_pmctop"));
            let output = command
                .args(words.split(' '))
                .current_dir(&folder)
                .output()
                .unwrap();
            assert!(output.status.success(), "{words}: {output:?}");
            output.stdout
        };
        let m7 = |options: &str| {
            let json = run(&format!("stat --replay r.pmc --format json {options}"));
            serde_json::from_slice::<Value>(&json).unwrap()["rows"][0]["metrics"]["m7"].as_f64()
        };
        std::fs::write(folder.path().join("many.yaml"), definitions(metric_count)).unwrap();
        std::fs::write(folder.path().join("new.yaml"), "terms: {t9: cycles}").unwrap();
        run("record --demo zen2:2 --load many.yaml --view many -n 1 -I 10 -o r.pmc");

        let file = std::fs::File::open(folder.path().join("r.pmc")).unwrap();
        let lines = String::from_utf8(zstd::decode_all(file).unwrap()).unwrap();
        assert!(lines.starts_with(&format!(r#"{{"pmctop_recording":{version}"#)));
        let recorded = std::fs::read(folder.path().join("r.pmc")).unwrap();
        let samples = read_all(&mut open(&recorded).unwrap()).unwrap();
        let copy = zstd::decode_all(&write(&samples).0[..]).unwrap();
        assert!(copy.starts_with(format!(r#"{{"pmctop_recording":{version}"#).as_bytes()));
        assert_eq!(lines.matches("t9 + t9").count(), 1);
        assert_eq!(m7("--by machine"), Some(1031.0));
        assert_eq!(m7("-M m7"), Some(1031.0));
        // Only the text can tell that the metric rests on this term.
        assert_eq!(m7("--load new.yaml"), Some(9.0));
    }
}
