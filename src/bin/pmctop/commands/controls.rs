//! `pmctop controls`

use std::process::ExitCode;

use anyhow::Result;
use pmctop::Error;
use pmctop_catalog::numbers::NumberList;
use pmctop_core::control::{Control, Controls, Form, State};
use pmctop_core::journal::Recovery;
use pmctop_core::output::Format;
use pmctop_core::source::Host;
use serde_json::{Value, json};

use super::guardian;
use crate::consent::Consent;
use crate::launch::CommandLine;
use crate::listing::Listing;
use crate::options::{OutputOptions, SourceOptions};
use crate::session::Session;
use crate::shutdown;
use crate::sink::tell;

#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    after_help = "Examples:
  sudo pmctop controls
  sudo pmctop controls set l2-stream=off -C 0-3 -- ./bench
  sudo pmctop controls set boost=off --keep
  sudo pmctop controls restore"
)]
pub struct ControlsCommand {
    #[command(subcommand)]
    action: Option<Action>,
    #[command(flatten)]
    list: List,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show this CPU's controls, and what the hardware says of each
    List(List),
    /// Change controls for the life of a command, or until `controls restore`
    Set(Set),
    /// Put back what was kept, and whatever a pmctop that died left changed
    Restore(Restore),
}

impl ControlsCommand {
    pub fn is_restore(&self) -> bool {
        matches!(self.action, Some(Action::Restore(_)))
    }

    pub fn run(self) -> Result<ExitCode> {
        match self.action.unwrap_or(Action::List(self.list)) {
            Action::List(action) => action.run(),
            Action::Set(action) => action.run(),
            Action::Restore(action) => action.run(),
        }
    }
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sudo pmctop controls list --format json
  pmctop controls list --demo haswell")]
struct List {
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    source: SourceOptions,
}

/// The keys of a listed control. A table has those before `values`.
const KEYS: &[&str] = &[
    "name",
    "value",
    "cpus",
    "scope",
    "register",
    "bit",
    "documented",
    "title",
    "values",
    "simulated",
];

impl List {
    fn run(self) -> Result<ExitCode> {
        let controls = Controls::new(Session::open(&self.source)?.host);
        let host = &controls.host;
        if let Err(obstacle) = controls.check_any().and_then(|()| host.registers()) {
            tell(obstacle);
        }
        if host.machine.simulated {
            tell("these controls are simulated");
        }
        let mut records = Vec::new();
        let mut mixed = Vec::new();
        for control in &controls.all {
            let state = read_state(&controls, control);
            records.push(record(&controls, control, state.as_ref()));
            if let Some(state) = state
                && state.0.len() > 1
            {
                mixed.push(format!("{} is {state}", control.name));
            }
        }
        let listing = Listing {
            keys: KEYS,
            in_table: &KEYS[..8],
            records,
        };
        let status = listing.print(&self.output)?;
        if self.output.format == Format::Table {
            mixed.iter().for_each(tell);
        }
        for change in host.controls_in_force() {
            tell(format_args!("changed, and not yet restored: {change}"));
        }
        Ok(status)
    }
}

/// What the hardware says of a control, if it can be asked.
fn read_state(controls: &Controls, control: &Control) -> Option<State> {
    // Why no register can be read is said once, and not for each control.
    controls.host.registers().ok()?;
    controls
        .state(control)
        .inspect_err(|error| tell(error))
        .ok()
}

/// A value for each of [`KEYS`].
fn record(controls: &Controls, control: &Control, state: Option<&State>) -> Vec<Value> {
    let place = control.place();
    let cpus: NumberList = controls.holders(control).map(|(cpu, _)| cpu.id.0).collect();
    let bit = match place.form {
        Form::Switch { bit, .. } => Some(bit),
        _ => None,
    };
    let cpus_by_value = state
        .iter()
        .flat_map(|state| &state.0)
        .map(|(value, cpus)| (value.plain(), json!(cpus)));
    vec![
        json!(control.name),
        json!(state.map(State::plain)),
        json!(cpus),
        json!(place.scope),
        json!(format!("{:#x}", place.register)),
        json!(bit),
        json!(!control.is_undocumented()),
        json!(control.about.title),
        Value::Object(cpus_by_value.collect()),
        json!(controls.host.machine.simulated),
    ]
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sudo pmctop controls set l2-stream=off l2-adjacent=off -C 0-3 -- taskset -c 0-3 ./bench
  sudo pmctop controls set boost=off --keep --yes")]
struct Set {
    /// As in l2-stream=off; `pmctop controls` shows the names
    #[arg(required = true, value_name = "NAME=VALUE")]
    settings: Vec<String>,
    /// Only these CPUs and those that share the control with them, as in 0-3,8
    #[arg(short = 'C', long, value_name = "LIST")]
    cpus: Option<NumberList>,
    /// Leave them changed until `pmctop controls restore` or a reboot
    #[arg(long, conflicts_with = "words")]
    keep: bool,
    #[command(flatten)]
    consent: Consent,
    #[command(flatten)]
    source: SourceOptions,
    #[command(flatten)]
    command: CommandLine,
}

impl Set {
    fn run(self) -> Result<ExitCode> {
        if !self.keep && !self.command.is_given() {
            return Err(
                Error::Usage("say for how long: add `-- CMD`, or --keep".to_owned()).into(),
            );
        }
        let controls = Controls::new(Session::open(&self.source)?.host);
        let settings = self
            .settings
            .iter()
            .map(|text| controls.setting(text))
            .collect::<Result<_, _>>()?;
        let proposal = controls.propose(settings, self.cpus)?;
        let duration = if self.keep {
            "until `pmctop controls restore`"
        } else {
            "while the command runs"
        };
        self.consent.ask(&proposal, duration)?;
        shutdown::fail_on_signals()?;
        controls.apply(&proposal)?;
        shutdown::panic_if_asked();
        if self.keep {
            controls.host.journal()?.keep_controls()?;
        }
        let what = if controls.host.machine.simulated {
            "simulated, so the hardware is not changed"
        } else {
            duration
        };
        tell(format_args!("{what}:\n{}", proposal.lines.join("\n")));
        if self.keep {
            return Ok(ExitCode::SUCCESS);
        }
        let ended = self.command.run()?;
        let tampering = controls.find_tampering(&proposal);
        controls.host.restore()?;
        if let Some((name, cpus)) = tampering? {
            tell(format_args!(
                "someone else changed {name} on CPU {cpus} while the command ran"
            ));
        }
        Ok(ended.status.into())
    }
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sudo pmctop controls restore")]
struct Restore {
    /// Only what a pmctop that died left changed, and not what was kept
    #[arg(long)]
    abandoned: bool,
    #[command(flatten)]
    source: SourceOptions,
}

impl Restore {
    fn run(self) -> Result<ExitCode> {
        if self.source.demo.is_some() || self.source.replay.is_some() {
            // This refuses a recording, and a family that does not exist.
            Session::open(&self.source)?;
            tell("a simulated machine keeps nothing, so there is nothing to restore");
            return Ok(ExitCode::SUCCESS);
        }
        // A session would read the user's definitions, and no fault in those may keep a machine changed.
        let host = Host::detect()?;
        if !pmctop_drivers::os::is_root() {
            // The journals are out of sight, and this says why.
            host.journal()?;
        }
        let what = if self.abandoned {
            Recovery::Abandoned
        } else {
            Recovery::Everything
        };
        let mut lines: Vec<_> = guardian::describe(&guardian::recover(what)?).collect();
        let held = host.controls_in_force();
        lines.extend(held.iter().map(|change| {
            if self.abandoned {
                format!("{change} stays, as it was kept or a pmctop that is running holds it")
            } else {
                format!("a pmctop that is running holds {change}, and restores it when it ends")
            }
        }));
        if lines.is_empty() {
            tell("there is nothing to restore");
        }
        lines.iter().for_each(tell);
        Ok(ExitCode::SUCCESS)
    }
}
