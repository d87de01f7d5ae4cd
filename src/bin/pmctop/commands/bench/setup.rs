//! Turns the options into commands to run, a request to count, and the settings to keep with the runs.

use std::path::Path;

use anyhow::{Result, bail};
use pmctop::Error;
use pmctop_catalog::name::{excerpt, same};
use pmctop_core::bench::{Baseline, OWN_METRICS, Settings, settings_of};
use pmctop_core::control::Controls;
use pmctop_core::plan::{Plan, Request, Selection};
use pmctop_drivers::launch::{shell_words, split_words};

use super::Bench;
use crate::launch::CommandLine;
use crate::options::CountOptions;
use crate::replay;
use crate::session::Session;
use crate::sink::{FileRules, Sink, tell};

/// Settings of the system that change run times, and the files that have them.
const SYSTEM_SETTINGS: [(&str, &str); 3] = [
    ("the kernel", "proc/sys/kernel/osrelease"),
    (
        "the governor",
        "sys/devices/system/cpu/cpu0/cpufreq/scaling_governor",
    ),
    ("SMT", "sys/devices/system/cpu/smt/control"),
];

/// Whether a shell would act on a word. A program that got it as an argument would not do what was meant.
fn is_for_shell(word: &str) -> bool {
    let redirects = word
        .trim_start_matches(['1', '2', '&'])
        .starts_with(['<', '>']);
    let ends_command = word.ends_with(';') && !word.ends_with("\\;");
    redirects || ends_command || ["|", "||", "&", "&&"].contains(&word)
}

pub fn is_same_file(one: Option<&Path>, other: Option<&Path>) -> bool {
    let paths = one.zip(other);
    paths.is_some_and(|(one, other)| same_file::is_same_file(one, other).unwrap_or(false))
}

/// The first word outside any quotes that only a shell would understand.
fn shell_operator(text: &str) -> Option<&str> {
    let before_quotes = text.split(['"', '\'']).next().unwrap_or_default();
    let after_quotes = text.rsplit(['"', '\'']).next().unwrap_or_default();
    let mut words = [before_quotes, after_quotes]
        .into_iter()
        .flat_map(str::split_whitespace);
    words.find(|word| is_for_shell(word))
}

impl Bench {
    /// The commands, and after them the one that prepares each run.
    pub(super) fn command_lines(&self) -> Result<Vec<CommandLine>, Error> {
        let texts = self.commands.iter().chain(&self.prepare);
        texts.map(|text| self.command_line(text)).collect()
    }

    fn command_line(&self, text: &str) -> Result<CommandLine, Error> {
        let refuse = |why: &str| Error::Usage(format!("the command `{}` {why}", excerpt(text)));
        let words = if self.shell {
            shell_words(text)
        } else if let Some(operator) = shell_operator(text) {
            let operator = excerpt(operator);
            return Err(refuse(&format!("has a `{operator}`, which needs --shell")));
        } else {
            split_words(text).ok_or_else(|| refuse("has a quote that is not closed"))?
        };
        if words.is_empty() || text.trim().is_empty() {
            return Err(refuse("is empty"));
        }
        Ok(CommandLine {
            as_root: self.as_root,
            words,
            is_quiet: true,
            hides_errors: !self.show_stderr,
        })
    }

    /// What to count, which includes what the gates name, and a plan that shows how it would be counted.
    pub(super) fn request(&self, session: &Session) -> Result<(Request, Plan)> {
        let mut request = session.request_for_command(&CountOptions {
            selection: self.selection.clone(),
            all: self.all,
            ..Default::default()
        });
        let plan = session.source().preview(&request)?;
        let mut gated = Selection::default();
        for gate in &self.fail_if {
            let name = without_core_type(&gate.metric, &plan);
            let mut columns = plan.columns.iter().map(|column| &*column.name);
            if columns.any(|own| same(own, name)) || OWN_METRICS.iter().any(|own| same(own, name)) {
                continue;
            }
            if session.definitions().has_metric(name)? {
                gated.metrics.push(name.to_owned());
            } else {
                gated.events.push(name.to_owned());
            }
        }
        let selection = &mut request.selection;
        if gated != Selection::default() && *selection == Selection::default() {
            // Naming anything would otherwise take the place of the default view.
            selection.view = plan.view_name().map(str::to_owned);
            let by_name = session.source().preview(&request)?.notes;
            plan.notes
                .iter()
                .filter(|note| !by_name.contains(note))
                .for_each(tell);
        }
        request.selection.metrics.extend(gated.metrics);
        request.selection.events.extend(gated.events);
        Ok((request, plan))
    }

    pub(super) fn settings(&self, session: &Session, plan: &Plan) -> Settings {
        let mut settings = Settings::new();
        if self.save.is_none() && self.baseline.is_none() {
            return settings;
        }
        settings.extend(settings_of(plan));
        let mut set = |name: &str, value: String| settings.insert(name.to_owned(), value);
        set("--shell", if self.shell { "on" } else { "off" }.to_owned());
        set("--warmup", self.warmup.to_string());
        set(
            "--prepare",
            self.prepare.as_deref().unwrap_or("none").to_owned(),
        );
        if let Ok(cpus) = std::thread::available_parallelism() {
            set("the number of usable CPUs", cpus.to_string());
        }
        for (name, file) in SYSTEM_SETTINGS {
            if let Some(value) = session.host.sysfs.value(file) {
                set(name, value);
            }
        }
        // Only root can read these.
        let controls = Controls::new(session.host.clone());
        for control in &controls.all {
            if let Ok(state) = controls.state(control) {
                set(&control.name, state.plain());
            }
        }
        settings
    }

    /// Refuses a baseline that the report would overwrite.
    pub(super) fn open_baseline(&self) -> Result<Option<Baseline>> {
        let Some(path) = &self.baseline else {
            return Ok(None);
        };
        Ok(Some(Baseline::of(replay::open(path, &self.output)?)?))
    }

    /// The file stays as it is until all runs have succeeded. Only an earlier benchmark is ever replaced.
    pub(super) fn open_file_to_save(&self) -> Result<Option<Sink>> {
        let Some(path) = &self.save else {
            return Ok(None);
        };
        if path == Path::new("-") || is_same_file(Some(path), self.output.output.as_deref()) {
            return Err(Error::Usage("--save needs a file of its own".to_owned()).into());
        }
        let has_contents = path
            .metadata()
            .is_ok_and(|file| file.is_file() && file.len() > 0);
        if has_contents && Baseline::open(path).is_err() {
            bail!(
                "{} exists, and is not a whole benchmark; choose another name, or remove it",
                path.display()
            );
        }
        let rules = FileRules {
            may_overwrite: true,
            is_private: true,
        };
        Sink::with_rules(path, rules).map(Some)
    }
}

/// On a hybrid CPU, a gate may name the value of one core type, as in `retiring/p`.
fn without_core_type<'a>(name: &'a str, plan: &Plan) -> &'a str {
    let core_types = &plan.machine.core_types;
    match name.rsplit_once('/') {
        Some((metric, end)) if core_types.iter().any(|own| same(&own.name, end)) => metric,
        _ => name,
    }
}
