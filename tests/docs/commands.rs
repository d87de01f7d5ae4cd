//! Every command that the manual or a `--help` mentions runs, on the virtual PMU.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::PATIENCE;
use crate::common::{self, PMCTOP, Rig, stderr};
use crate::help::{helps, section};
use crate::pages::pages;
use crate::terminal::Terminal;

/// It has every view and control that the examples name, but for those of a server.
const MACHINE: &str = "--cpu skylake";
const SERVER: &str = "--cpu icelake-sp --sockets 2 --cores 1";
const SERVER_VIEWS: [&str; 2] = ["--view io", "--view links"];

/// What a reader would put in place of each placeholder.
const PLACEHOLDERS: [(&str, &str); 12] = [
    ("--replay FILE", "--replay night.pmc"),
    ("check FILE", "check my-metrics.yaml"),
    ("--family NAME", "--family zen2"),
    ("--demo NAME", "--demo zen2"),
    (" A B", " before.pmc after.pmc"),
    ("PATTERN", "l2"),
    ("CONTROL...", "l2-stream"),
    ("[--runs N]", "--runs 2"),
    ("CMD", "./bench"),
    ("\"$(which pmctop)\"", "pmctop"),
    ("cargo run --release -- ", "pmctop "),
    ("cargo run --release ", "pmctop "),
];

/// Text may name these without the arguments that they need.
const NEED_ARGUMENTS: [&str; 6] = ["bench", "check", "compare", "diff", "record", "start"];

/// The pmctop command that a piece of code shows, if it shows one.
fn command_in(code: &str) -> Option<String> {
    let line = format!("{} ", code.split(" #").next()?.trim());
    let line = PLACEHOLDERS.iter().fold(line, |line, (placeholder, real)| {
        line.replace(placeholder, real)
    });
    let line = line.strip_prefix("sudo ").unwrap_or(&line);
    let rest = line.strip_prefix("pmctop ")?.trim();
    let help = if NEED_ARGUMENTS.contains(&rest) {
        " --help"
    } else {
        ""
    };
    Some(format!("pmctop {rest}{help}").trim().to_owned())
}

/// Each command that is shown, and one place that shows it.
fn commands() -> BTreeMap<String, String> {
    let mut found = BTreeMap::new();
    for page in pages() {
        let commands = page.code.iter().filter_map(|code| command_in(code));
        found.extend(commands.map(|command| (command, page.path.display().to_string())));
    }
    for (name, help) in helps("") {
        // Two spaces part an example from its explanation.
        let examples = section(&help, "Examples:")
            .into_iter()
            .filter_map(|line| line.split("  ").next());
        let commands = examples
            .chain(help.split('`').skip(1).step_by(2))
            .filter_map(command_in);
        found.extend(commands.map(|command| (command, format!("{name} --help"))));
    }
    found
}

/// Makes what the examples name, and gives the command with stand-ins for what cannot be made.
fn prepare(command: &str, folder: &Path, recording: &Path) -> String {
    let programs = ["bench", "make", "sudo", "old", "new", "server"];
    for program in programs.map(|name| folder.join(name)) {
        fs::write(&program, "#!/bin/sh\n").unwrap();
        fs::set_permissions(&program, fs::Permissions::from_mode(0o755)).unwrap();
    }
    symlink(PMCTOP, folder.join("pmctop")).unwrap();
    let own = folder.join(".config/pmctop/definitions");
    fs::create_dir_all(&own).unwrap();
    for place in [folder, &own] {
        fs::write(
            place.join("my-metrics.yaml"),
            "metrics: {mine: {formula: 2 * seconds}}",
        )
        .unwrap();
    }
    let mut words: Vec<_> = command.split_whitespace().collect();
    let ours = words
        .iter()
        .position(|&word| word == "--")
        .unwrap_or(words.len());
    for index in 1..ours {
        match (words[index - 1], words[index]) {
            ("-p" | "-t", _) => words[index] = "$$",
            ("-G", _) => words[index] = "/",
            ("--listen", address) => {
                assert!(
                    address.parse::<std::net::SocketAddr>().is_ok()
                        || address.parse::<u16>().is_ok()
                );
                words[index] = "127.0.0.1:0";
            }
            // The stand-in is too short to have such times.
            ("--from" | "--to", time) if time.contains(':') => {
                words[index] = if words[index - 1] == "--from" {
                    "+0s"
                } else {
                    "-0s"
                };
            }
            (before, name) if before != "-o" && (name.ends_with(".pmc") || name == "flight") => {
                fs::copy(recording, folder.join(name)).unwrap();
            }
            _ => {}
        }
    }
    // With `--listen=ADDR` this is a second one, and pmctop refuses to start.
    if words.get(1) == Some(&"serve") && !words.contains(&"--listen") {
        words.insert(2, "--listen 127.0.0.1:0");
    }
    // No test may use the network, so a download is given the vendors' tables in a folder.
    if words.get(1..3) == Some(&["tables", "update"]) {
        symlink(
            common::shared().join("vendor-events"),
            folder.join("vendors"),
        )
        .unwrap();
        match words.iter().position(|&word| word == "--from") {
            Some(option) => words[option + 1] = "vendors",
            None => words.extend(["--from", "vendors"]),
        }
    }
    let line = words.join(" ");
    match words.get(1) {
        _ if words.contains(&"--help") => line,
        // The two stand-ins are one program, but on the rig counts follow time, so a gate may fail.
        Some(&"bench") if words.contains(&"--baseline") || words.contains(&"--fail-if") => {
            format!("pmctop bench --runs 2 --save main.bench ./old && ({line} || [ $? = 3 ])")
        }
        Some(&"stat") if words.contains(&"both.pmc") => {
            format!("pmctop record --force -o both.pmc --with process -I 50 -n 3 && {line}")
        }
        Some(&"start") => format!("{line} && pmctop stop"),
        Some(&"stop") => format!("pmctop start cycles && {line}"),
        _ => line,
    }
}

/// For a command that does not end by itself, a test of whether it has shown its output.
fn sign_of_life(command: &str, folder: &Path) -> Option<impl Fn(&str) -> bool + use<>> {
    let words: Vec<_> = command.split_whitespace().collect();
    let has = |options: &[&str]| options.iter().any(|option| words.contains(option));
    let signs: &[&str] = match words.get(1).copied().unwrap_or("-") {
        _ if has(&["--help", "--version"]) => return None,
        "stat" | "record" if !has(&["--", "-n", "--replay"]) => {
            &["\ntotal ", ",machine,", "\"machine\""]
        }
        "serve" => &["serving http://127.0.0.1:"],
        option if option.starts_with('-') => &["│ total"],
        _ => return None,
    };
    let file = words
        .iter()
        .skip_while(|&&word| word != "-o")
        .nth(1)
        .map(|name| folder.join(name));
    Some(move |shown: &str| {
        signs.iter().any(|sign| shown.contains(sign))
            || file
                .as_ref()
                .is_some_and(|file| file.metadata().is_ok_and(|file| file.len() > 0))
    })
}

/// Runs a command on a machine of its own, in a terminal. A failure gives what that showed.
fn run(command: &str, recording: &Path) -> Result<(), String> {
    let needs_server = SERVER_VIEWS.iter().any(|view| command.contains(view));
    let rig = Rig::new(if needs_server { SERVER } else { MACHINE });
    let folder = rig.path("home");
    fs::create_dir(&folder).unwrap();
    let line = prepare(command, &folder, recording);
    let line = format!("trap : INT; PATH=$PWD:$PATH; {line}; echo $? >status");
    let mut script = rig.script(&line);
    if command.contains("--by function") || command.contains("--by line") {
        // The rig cannot sample, so these run on this machine's own kernel.
        script = common::isolated(Command::new("bash"));
        script.args(["-c", &line]);
    }
    if command.contains("--by process") {
        // The rig takes minutes to follow every thread of a busy host, so this sees only its own.
        let inner = std::mem::replace(&mut script, Command::new("unshare"));
        script
            .args(["--pid", "--kill-child", "--mount-proc"])
            .arg(inner.get_program())
            .args(inner.get_args());
    }
    script
        .env("HOME", &folder)
        .env("XDG_CONFIG_HOME", folder.join(".config"));
    let mut terminal = Terminal::start(&folder, &script, (200, 50));
    let (is_alive, start) = (sign_of_life(command, &folder), Instant::now());
    let (mut has_agreed, mut has_shown) = (false, false);
    let shown = |terminal: &Terminal| terminal.text() + &String::from_utf8_lossy(&terminal.bytes);
    while terminal.read(Duration::from_millis(50)) {
        let shown = shown(&terminal);
        if !has_agreed && shown.contains("type `change`") {
            has_agreed = true;
            terminal.press("change\n");
        } else if !has_shown && is_alive.as_ref().is_some_and(|is_alive| is_alive(&shown)) {
            has_shown = true;
            terminal.press("\x03");
        } else if start.elapsed() > PATIENCE {
            return Err(format!("it did not end:\n{}", terminal.text().trim()));
        }
    }
    let status = fs::read_to_string(folder.join("status")).unwrap_or_default();
    let report =
        shown(&terminal) + &fs::read_to_string(folder.join("report.json")).unwrap_or_default();
    match status.trim() {
        "0" | "130" if has_shown => Ok(()),
        "0" if is_alive.is_none() => Ok(()),
        // The rig's counts ignore the workload, and `verify` is right to say so.
        "1" if command.starts_with("pmctop verify")
            && report.to_lowercase().contains("expected") =>
        {
            Ok(())
        }
        status => Err(format!("status {status}:\n{}", terminal.text().trim())),
    }
}

/// The commands that fail, each with what it showed.
fn failures<'a>(commands: impl Iterator<Item = &'a str> + Send) -> BTreeMap<&'a str, String> {
    let rig = Rig::new(MACHINE);
    let output = rig
        .script("$PMCTOP record -o made.pmc -I 50 -n 3")
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    let (queue, failed) = (Mutex::new(commands), Mutex::new(BTreeMap::new()));
    let next = || queue.lock().unwrap().next();
    let work = || {
        while let Some(command) = next() {
            if let Err(shown) = run(command, &rig.path("made.pmc")) {
                failed.lock().unwrap().insert(command, shown);
            }
        }
    };
    // Most of an example's time is the wait for its first interval.
    std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(work)));
    failed.into_inner().unwrap()
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_every_command_that_is_mentioned_runs() {
    let commands = commands();
    assert!(
        commands.len() > 80,
        "only {} commands were found",
        commands.len()
    );
    let describe = |(command, shown)| format!("`{command}`, in {}: {shown}\n\n", commands[command]);
    let failed: Vec<_> = failures(commands.keys().map(String::as_str))
        .into_iter()
        .map(describe)
        .collect();
    assert!(failed.is_empty(), "{}", failed.concat());
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_wrong_example_fails() {
    let wrong = [
        "pmctop --wrong",
        "pmctop --view wrong",
        "pmctop stat -M ipc,wrong -o run.csv",
        "pmctop stat -e cycles,wrong -- ./bench",
        "pmctop record -o night.pmc -e wrong",
        "pmctop serve --view wrong",
        "pmctop diff before.pmc after.pmc -M wrong",
        "pmctop verify wrong",
    ];
    let failed = failures(wrong.into_iter());
    for command in wrong {
        assert!(
            failed
                .get(command)
                .is_some_and(|shown| shown.contains("wrong")),
            "{command}: {failed:#?}"
        );
    }
}
