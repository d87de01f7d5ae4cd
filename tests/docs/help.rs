//! Every `--help`, and the man pages and completions that are made from them.

use std::collections::BTreeMap;
use std::fs;

use crate::common::{pmctop, stdout};

/// The indented lines under a heading of a `--help`.
pub fn section<'a>(help: &'a str, heading: &str) -> Vec<&'a str> {
    let lines = help.lines().skip_while(|line| *line != heading).skip(1);
    lines
        .take_while(|line| line.starts_with("  "))
        .map(str::trim)
        .collect()
}

/// The `--help` of this command and of all under it, by name.
pub fn helps(command: &str) -> Vec<(String, String)> {
    let help = stdout(&pmctop(&format!("{command} --help")).output().unwrap());
    let inner = section(&help, "Commands:")
        .into_iter()
        .filter_map(|line| line.split(' ').next());
    let mut all: Vec<_> = inner
        .filter(|&name| name != "help")
        .flat_map(|name| helps(&format!("{command} {name}")))
        .collect();
    all.push((format!("pmctop{command}"), help));
    all
}

#[test]
fn every_help_has_an_example_of_its_own_command() {
    let helps = helps("");
    assert!(helps.iter().any(|(name, _)| name == "pmctop controls set"));
    for (name, help) in helps {
        assert!(
            section(&help, "Examples:")
                .iter()
                .any(|line| line.contains(&name)),
            "{name}:\n{help}"
        );
    }
}

#[test]
fn every_help_starts_with_its_line_in_the_list_of_commands() {
    let helps: BTreeMap<_, _> = helps("").into_iter().collect();
    for (name, help) in &helps {
        let Some((parent, word)) = name.rsplit_once(' ') else {
            continue;
        };
        let listed = section(&helps[parent], "Commands:")
            .into_iter()
            .find_map(|line| line.strip_prefix(word));
        assert_eq!(help.lines().next(), listed.map(str::trim), "{name}");
    }
}

#[test]
fn the_man_pages_have_examples_and_the_completions_have_names() {
    let folder = tempfile::tempdir().unwrap();
    assert!(
        pmctop("manual")
            .arg(folder.path())
            .status()
            .unwrap()
            .success()
    );
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert!(
        read("man/man1/pmctop-controls-set.1")
            .contains(".SH EXAMPLES\n.nf\nsudo pmctop controls set")
    );
    let completions = read("bash-completion/completions/pmctop");
    for name in [
        " topdown ",
        " branch_mpki ",
        " zen2 ",
        " socket ",
        " l2-stream ",
    ] {
        assert!(completions.contains(name), "{name}");
    }
    assert!(completions.contains("help__subcmd__controls,restore)"));
}
