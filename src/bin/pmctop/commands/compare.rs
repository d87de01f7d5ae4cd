//! `pmctop compare`

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use itertools::Itertools;
use pmctop::Error;
use pmctop_core::compare::{self, Effect, Finding, Runs, percent};
use pmctop_core::control::{Control, Controls, Form, Proposal, Setting, Value};
use pmctop_core::derive::{Grouping, Level};
use pmctop_core::machine::Machine;
use pmctop_core::output::text::clean;
use pmctop_core::output::{Format, origin_note};
use serde_json::json;

use crate::consent::Consent;
use crate::findings::{change_values, mean_text};
use crate::launch::{CommandLine, Ended};
use crate::listing::Listing;
use crate::options::{CountOptions, OutputOptions, SelectionOptions, SourceOptions};
use crate::progress::Progress;
use crate::runner::{Commands, Runner};
use crate::session::Session;
use crate::shutdown;
use crate::sink::{Sink, tell};

/// The name that stands for each prefetcher, and for all of them together.
pub const PREFETCHERS: &str = "prefetchers";

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sudo pmctop compare l2-stream -- ./bench
  sudo pmctop compare prefetchers --runs 20 --view l2 -- ./bench
  sudo pmctop compare boost --yes --format json -o boost.json -- make -B")]
pub struct Compare {
    /// Controls from `pmctop controls`, or `prefetchers` for each of those and all together
    #[arg(required = true, value_name = "CONTROL", value_delimiter = ',')]
    controls: Vec<String>,
    /// Runs for each side
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(2..=100_000))]
    runs: u32,
    #[command(flatten)]
    consent: Consent,
    #[command(flatten)]
    selection: SelectionOptions,
    /// Count the whole machine while the command runs
    #[arg(short, long)]
    all: bool,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    source: SourceOptions,
    #[command(flatten)]
    command: CommandLine,
}

/// The controls under test, and what to set against all of them being on.
struct Trial<'a> {
    tested: Vec<&'a Control>,
    /// The name of each case, and the controls that it turns off.
    cases: Vec<(String, Vec<&'a Control>)>,
}

/// One setting of the tested controls, and the runs made with it.
struct Side {
    label: String,
    proposal: Proposal,
    runs: Runs,
}

/// How a series of runs ended.
enum Series {
    Complete,
    /// A run failed or was disturbed, so that there is no result.
    Spoiled {
        why: String,
        status: u8,
    },
}

impl<'a> Trial<'a> {
    fn new(controls: &'a Controls, names: &[String]) -> Result<Self, Error> {
        controls.check_any()?;
        let mut named = Vec::new();
        let mut prefetchers = Vec::new();
        for name in names {
            if name.eq_ignore_ascii_case(PREFETCHERS) {
                prefetchers = controls
                    .all
                    .iter()
                    .filter(|control| control.about.prefetcher)
                    .collect();
                if prefetchers.is_empty() {
                    return Err(Error::Usage(
                        "pmctop cannot switch this CPU's prefetchers".to_owned(),
                    ));
                }
                named.extend_from_slice(&prefetchers);
            } else {
                named.push(controls.find(name)?);
            }
        }
        let tested: Vec<&Control> = named
            .into_iter()
            .unique_by(|control| &control.name)
            .collect();
        let mut cases = Vec::new();
        for &control in &tested {
            if matches!(control.place().form, Form::Text { .. }) {
                return Err(Error::Usage(format!(
                    "{} has no on and off to compare",
                    control.name
                )));
            }
            cases.push((control.name.clone(), vec![control]));
        }
        if prefetchers.len() > 1 {
            cases.push((PREFETCHERS.to_owned(), prefetchers));
        }
        Ok(Self { tested, cases })
    }

    /// The side with all on, and then one for each case.
    fn sides(&self, controls: &Controls) -> Result<Vec<Side>, Error> {
        let mut sides = vec![Side::new("all on".to_owned(), self.propose(controls, &[])?)];
        for (name, off) in &self.cases {
            sides.push(Side::new(
                format!("{name} off"),
                self.propose(controls, off)?,
            ));
        }
        Ok(sides)
    }

    fn propose(&self, controls: &Controls, off: &[&Control]) -> Result<Proposal, Error> {
        let setting = |&control: &&Control| Setting {
            value: if off.iter().any(|off| off.name == control.name) {
                Value::Off
            } else {
                Value::On
            },
            control: control.clone(),
        };
        controls.propose(self.tested.iter().map(setting).collect(), None)
    }
}

impl Side {
    fn new(label: String, proposal: Proposal) -> Self {
        Self {
            label,
            proposal,
            runs: Runs::default(),
        }
    }
}

impl Compare {
    pub fn run(mut self) -> Result<ExitCode> {
        if !self.command.is_given() {
            return Err(
                Error::Usage("name the command to run, as in `-- ./bench`".to_owned()).into(),
            );
        }
        self.command.is_quiet = true;
        let commands = Commands::new(vec![self.command.clone()])?;
        let session = Session::open(&self.source)?;
        let controls = Controls::new(session.host.clone());
        let trial = Trial::new(&controls, &self.controls)?;
        let mut sides = trial.sides(&controls)?;
        let count = CountOptions {
            selection: self.selection.clone(),
            all: self.all,
            ..Default::default()
        };
        let request = session.request_for_command(&count);
        let run_count = sides.len() * self.runs as usize + 1;
        let duration = format!("back and forth, for {run_count} runs of the command");
        self.consent
            .ask(&trial.propose(&controls, &trial.tested)?, &duration)?;
        let sink = Sink::beside_command(self.output.output.as_deref())?;
        shutdown::fail_on_signals()?;

        let mut runner = Runner::new(commands, &session, request)?;
        let series = self.run_series(&mut runner, &controls, &mut sides)?;
        session.host.restore()?;
        if let Series::Spoiled { why, status } = series {
            tell(format_args!("{why}. There is no result"));
            return Ok(status.into());
        }
        let all_on = sides.remove(0);
        let names = trial.cases.into_iter().map(|(name, _)| name);
        let offs: Vec<_> = names.zip(sides.into_iter().map(|side| side.runs)).collect();
        self.print(
            &compare::rank(&all_on.runs, &offs),
            &session.host.machine,
            sink,
        )?;
        Ok(runner.outcome().status())
    }

    /// Runs the command once to warm up, and then `--runs` times on each side, in shuffled rounds.
    fn run_series(
        &self,
        runner: &mut Runner,
        controls: &Controls,
        sides: &mut [Side],
    ) -> Result<Series> {
        let order = compare::schedule(sides.len(), self.runs as usize, fastrand::u64(..));
        let mut progress = Progress::new(order.len() + 1);
        for (done, &side) in [0].iter().chain(&order).enumerate() {
            let side = &mut sides[side];
            let is_warm_up = done == 0;
            progress.show(done, if is_warm_up { "warm-up" } else { &side.label });
            controls.apply(&side.proposal)?;
            let (ended, frame) = runner.total(0, Grouping::By(Level::Machine))?;
            if let Some(cause) = why_spoiled(&ended, controls, &side.proposal)? {
                return Ok(Series::Spoiled {
                    why: format!("run {} ({}) is spoiled: {cause}", done + 1, side.label),
                    status: ended.failure(),
                });
            }
            if !is_warm_up {
                side.runs
                    .add_run(ended.usage.wall_time.as_secs_f64(), &frame);
            }
        }
        Ok(Series::Complete)
    }

    fn print(&self, effects: &[Effect], machine: &Machine, mut sink: Sink) -> Result<()> {
        let mut bytes = listing(effects, self.output.format, machine.simulated)
            .render(self.output.format, sink.width)?;
        let verdicts: Vec<_> = effects
            .iter()
            .map(|effect| clean(&effect.verdict()))
            .collect();
        if self.output.format == Format::Table {
            write!(
                bytes,
                "\n{} runs a side; 95% confidence intervals",
                self.runs
            )?;
            if effects.len() > 1 {
                write!(
                    bytes,
                    ", widened to hold for all {} comparisons at once",
                    effects.len()
                )?;
            }
            let origin =
                origin_note(machine).map_or(String::new(), |note| format!(" {}", clean(&note)));
            writeln!(bytes, ".{origin}\n{}", verdicts.join("\n"))?;
        }
        sink.write(&bytes).map(drop)?;
        if self.output.output.is_some() {
            verdicts.iter().for_each(tell);
        }
        Ok(())
    }
}

fn why_spoiled(ended: &Ended, controls: &Controls, proposal: &Proposal) -> Result<Option<String>> {
    let tampering = controls.find_tampering(proposal)?;
    Ok(if ended.was_interrupted {
        Some("it was interrupted".to_owned())
    } else if ended.status != 0 {
        Some(format!("the command failed with status {}", ended.status))
    } else {
        tampering.map(|(control, cpus)| format!("someone else changed {control} on CPU {cpus}"))
    })
}

/// A table has the first eight.
const KEYS: &[&str] = &[
    "control",
    "metric",
    "on",
    "off",
    "change",
    "low",
    "high",
    "significant",
    "missing",
    "doubt",
    "simulated",
];

fn listing(effects: &[Effect], format: Format, is_simulated: bool) -> Listing {
    let mut records = Vec::new();
    for effect in effects {
        for finding in &effect.findings {
            let mut record = vec![json!(effect.control), json!(finding.metric)];
            if format == Format::Table {
                record.extend(values_for_people(finding));
            } else {
                record.extend(values_for_programs(finding));
            }
            record.extend([
                json!(finding.change.err()),
                json!(finding.doubt),
                json!(is_simulated),
            ]);
            records.push(record);
        }
    }
    Listing {
        keys: KEYS,
        in_table: &KEYS[..8],
        records,
    }
}

/// The values of the keys from `on` to `significant`.
fn values_for_programs(finding: &Finding) -> Vec<serde_json::Value> {
    let means = [finding.reference, finding.own].map(|side| json!(side.map(|side| side.mean)));
    let change = change_values(finding, |share| share);
    [&means[..], &change, &[json!(finding.is_significant)]].concat()
}

/// The same values, as text with units.
fn values_for_people(finding: &Finding) -> Vec<serde_json::Value> {
    let sides = [finding.reference, finding.own];
    let means = sides.map(|side| json!(side.map(|side| mean_text(finding, side))));
    let significant = match finding.change {
        Err(reason) => format!("- ({reason})"),
        Ok(_) if finding.is_significant => "yes".to_owned(),
        Ok(_) => "no".to_owned(),
    };
    [
        &means[..],
        &change_values(finding, percent),
        &[json!(significant)],
    ]
    .concat()
}
