//! The output that the manual shows in its `console` blocks is what those commands print.
//!
//! A line that starts with `$` is a command, and the lines up to the next command are its output. A last
//! line of `...` says that the rest is left out. The blocks of one page run in order, in one folder.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::symlink;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use regex_lite::Regex;

use crate::PATIENCE;
use crate::common::{self, PMCTOP, isolated, stdout};
use crate::help::helps;
use crate::pages::{Block, Page, REFRESH, pages};
use crate::shape::shape;

const MORE: &str = "...";
/// It is as long as the usual path of a temporary folder, so that tables stay aligned.
const HOME: &str = "/home/alexandra";
/// Where the manual says that `serve` listens.
const USUAL_ADDRESS: &str = "127.0.0.1:9762";

/// Each command of a block, with the lines that are shown under it.
fn examples(block: &Block) -> Vec<(&str, Vec<&str>)> {
    let mut examples: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in block.text.lines() {
        match (line.strip_prefix("$ "), examples.last_mut()) {
            (Some(command), _) => examples.push((command, Vec::new())),
            (None, Some((_, shown))) => shown.push(line),
            (None, None) => panic!("a console block must start with a command: {line}"),
        }
    }
    examples
}

fn console_blocks(page: &Page) -> impl Iterator<Item = &Block> {
    let blocks = page.blocks.iter();
    blocks.filter(|block| block.language == "console" && block.text.contains("pmctop"))
}

/// Whether a block needs the vendors' tables, or the right to count on this machine.
fn needs_host(block: &Block) -> bool {
    block.text.contains("$ pmctop verify") || block.text.contains("all-tables")
}

/// A reader's shell, with a home folder of its own.
struct Shell {
    home: tempfile::TempDir,
    /// A `serve` that was started with `&`, and the address that it got.
    server: Option<(Child, String)>,
}

impl Shell {
    fn new(with_tables: bool) -> Self {
        let home = tempfile::tempdir().unwrap();
        symlink(PMCTOP, home.path().join("pmctop")).unwrap();
        if with_tables {
            let tables = common::shared().join("vendor-events");
            symlink(tables, home.path().join("all-tables")).unwrap();
        }
        Self { home, server: None }
    }

    fn command(&self, line: &str) -> Command {
        // These commands run on the tester's own machine, which they must not change.
        assert!(!line.contains("sudo"), "show `{line}` with --demo");
        let mut command = isolated(Command::new("bash"));
        command.args(["-c", &format!("exec 2>&1; cd; PATH=$HOME:$PATH; {line}")]);
        let home = self.home.path();
        command
            .env("HOME", home)
            .env("XDG_CONFIG_HOME", home.join(".config"))
            .env("PMCTOP_START_DIR", home.join("started"))
            .env("no_proxy", "127.0.0.1")
            .env_remove("COLUMNS");
        command
    }

    /// Starts a server on a free port, and gives the line in which it names its address.
    fn serve(&mut self, line: &str) -> String {
        let line = format!("exec {line} --listen 127.0.0.1:0");
        let mut command = self.command(&line);
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines();
        let said = lines.next().unwrap().unwrap();
        let address = Regex::new(r"127\.0\.0\.1:\d+").unwrap().find(&said);
        let address = address.map(|found| found.as_str().to_owned());
        let (_, address) = self.server.insert((child, address.unwrap_or_default()));
        assert!(!address.is_empty(), "{said}");
        said.replace(&*address, USUAL_ADDRESS)
    }

    /// What a command prints, without the names of this machine and of the home folder.
    fn run(&mut self, line: &str) -> String {
        if let Some(line) = line.strip_suffix(" &") {
            return self.serve(line);
        }
        let output = if line.starts_with("curl ") {
            let (_, address) = self.server.as_ref().expect("`curl` must follow `serve`");
            let mut scrape = self.command(&line.replace(USUAL_ADDRESS, address));
            // The example's `grep` finds nothing until the first interval has ended.
            let start = Instant::now();
            while !scrape.output().unwrap().status.success() && start.elapsed() < PATIENCE {
                std::thread::sleep(Duration::from_millis(200));
            }
            scrape.output().unwrap()
        } else {
            self.command(line).output().unwrap()
        };
        let printed = stdout(&output);
        // `check` is shown finding a mistake, and `verify`'s rates need an idle machine.
        let may_fail = line.starts_with("pmctop check ") || line.starts_with("pmctop verify ");
        assert!(output.status.success() || may_fail, "`{line}`:\n{printed}");
        without_host(&printed.replace(self.home.path().to_str().unwrap(), HOME))
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        if let Some((child, _)) = &mut self.server {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}

/// Puts `myhost` in place of this machine's name.
pub fn without_host(text: &str) -> String {
    let host = fs::read_to_string("/proc/sys/kernel/hostname").unwrap();
    let host = Regex::new(&format!(r"\b{}\b", regex_lite::escape(host.trim()))).unwrap();
    host.replace_all(text, "myhost").into_owned()
}

/// A block as its commands print it now, cut short wherever the manual's copy is.
fn printed_now(block: &Block, shell: &mut Shell) -> String {
    let mut text = String::new();
    for (command, shown) in examples(block) {
        let printed = shell.run(command);
        let mut lines: Vec<_> = printed.trim_end().lines().map(str::trim_end).collect();
        if shown.last() == Some(&MORE) && lines.len() >= shown.len() {
            lines.truncate(shown.len() - 1);
            lines.push(MORE);
        }
        text += &format!("$ {command}\n");
        text.extend(lines.iter().flat_map(|line| [line, "\n"]));
    }
    text
}

/// A message for each block of a page that is out of date.
fn stale_blocks(page: &Page, on_host: bool) -> Vec<String> {
    let mut shell = Shell::new(on_host);
    let blocks = console_blocks(page).filter(|block| needs_host(block) == on_host);
    let stale = blocks.filter_map(|block| {
        let now = printed_now(block, &mut shell);
        let is_current = now.lines().map(shape).eq(block.text.lines().map(shape));
        (!is_current).then(|| page.refresh(block, &now))?
    });
    stale.collect()
}

fn assert_current(on_host: bool) {
    let pages = pages();
    // Most of an example's time is the wait for its interval, so the pages run side by side.
    let stale: Vec<_> = std::thread::scope(|scope| {
        let check = |page| scope.spawn(move || stale_blocks(page, on_host));
        let threads: Vec<_> = pages.iter().map(check).collect();
        let results = threads.into_iter().map(|thread| thread.join().unwrap());
        results.flatten().collect()
    });
    assert!(stale.is_empty(), "{}\n{REFRESH}", stale.join("\n"));
}

#[test]
fn shown_output_is_real() {
    assert_current(false);
}

#[test]
#[ignore = "needs the vendors' tables, and the right to count"]
fn peer_shown_output_is_real() {
    assert_current(true);
}

#[test]
fn every_command_is_shown_with_its_output() {
    let pages = pages();
    let lines = pages.iter().flat_map(console_blocks).flat_map(examples);
    let shown: BTreeSet<_> = lines
        .filter_map(|(line, _)| line.split_once("pmctop ")?.1.split(' ').next())
        .collect();
    for (name, _) in helps("") {
        if let Some(command) = name.split(' ').nth(1) {
            assert!(shown.contains(command), "no console block has `{name}`");
        }
    }
}
