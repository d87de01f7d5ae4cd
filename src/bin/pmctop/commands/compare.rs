//! `pmctop compare`

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use itertools::Itertools;
use pmctop::Error;
use pmctop_core::compare::{self, Effect, Finding, Measurement, Runs, percent};
use pmctop_core::control::{Control, Controls, Form, Proposal, Setting, Value};
use pmctop_core::derive::{Grouping, Level};
use pmctop_core::output::Format;
use pmctop_core::output::text::{clean, human};
use pmctop_core::statistics::Summary;
use serde_json::json;

use crate::consent::Consent;
use crate::launch::CommandLine;
use crate::listing::Listing;
use crate::options::{CountOptions, OutputOptions, SelectionOptions, SourceOptions};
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

/// The controls under test, and the sides to set against all being on: each has a name, and what it turns off.
struct Trial<'a> {
    tested: Vec<&'a Control>,
    sides: Vec<(String, Vec<&'a Control>)>,
}

impl<'a> Trial<'a> {
    fn new(controls: &'a Controls, names: &[String]) -> Result<Self, Error> {
        controls.check_any()?;
        let (mut tested, mut together) = (Vec::<&Control>::new(), Vec::new());
        for name in names {
            let named = match name.eq_ignore_ascii_case(PREFETCHERS) {
                true => {
                    together = controls
                        .all
                        .iter()
                        .filter(|control| control.about.prefetcher)
                        .collect();
                    together.clone()
                }
                false => vec![controls.find(name)?],
            };
            if named.is_empty() {
                return Err(Error::Usage(
                    "pmctop cannot switch this CPU's prefetchers".to_owned(),
                ));
            }
            for control in named {
                if matches!(control.place().form, Form::Text { .. }) {
                    return Err(Error::Usage(format!(
                        "{} has no on and off to compare",
                        control.name
                    )));
                }
                tested.push(control);
            }
        }
        let tested: Vec<_> = tested
            .into_iter()
            .unique_by(|control| &control.name)
            .collect();
        let alone = tested
            .iter()
            .map(|&control| (control.name.clone(), vec![control]));
        let sides = alone
            .chain((together.len() > 1).then(|| (PREFETCHERS.to_owned(), together)))
            .collect();
        Ok(Self { tested, sides })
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

/// A bar on the terminal, rubbed out when dropped.
struct Progress {
    total: usize,
    started: Instant,
}

impl Progress {
    fn draw(line: &str) {
        if io::stderr().is_terminal() {
            let room =
                crossterm::terminal::size().map_or(80, |(columns, _)| columns.max(20).into()) - 1;
            let _ = write!(io::stderr(), "\r\x1b[K{line:.room$}\r");
        }
    }

    fn show(&self, done: usize, doing: &str) {
        const WIDTH: usize = 24;
        let each = self.started.elapsed().checked_div(done as u32);
        let left = each.map(|each| {
            format!(
                ", {:.0} s left",
                each.as_secs_f64() * (self.total - done) as f64
            )
        });
        let bar = "#".repeat(WIDTH * done / self.total);
        Self::draw(&format!(
            "[{bar:-<WIDTH$}] {done}/{} {doing}{}",
            self.total,
            left.unwrap_or_default()
        ));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        Self::draw("");
    }
}

impl Compare {
    pub fn run(mut self) -> Result<ExitCode> {
        if !self.command.is_given() {
            return Err(
                Error::Usage("name the command to run, as in `-- ./bench`".to_owned()).into(),
            );
        }
        // A format that cannot be written is refused before the runs, not after.
        report(&[], self.output.format, false)?;
        self.command.is_quiet = true;
        let session = Session::open(&self.source)?;
        let controls = Controls::new(session.host.clone());
        let trial = Trial::new(&controls, &self.controls)?;
        let mut sides = vec![(
            "all on".to_owned(),
            trial.propose(&controls, &[])?,
            Runs::new(),
        )];
        for (name, off) in &trial.sides {
            sides.push((
                format!("{name} off"),
                trial.propose(&controls, off)?,
                Runs::new(),
            ));
        }
        let count = CountOptions {
            selection: self.selection.clone(),
            all: self.all,
            ..Default::default()
        };
        let request = session.request_for_command(&count);
        let order = compare::schedule(sides.len(), self.runs as usize, fastrand::u64(..));
        let duration = format!(
            "back and forth, for {} runs of the command",
            order.len() + 1
        );
        self.consent
            .ask(&trial.propose(&controls, &trial.tested)?, &duration)?;
        let mut sink = Sink::beside_command(self.output.output.as_deref())?;
        shutdown::fail_on_signals()?;

        let progress = Progress {
            total: order.len() + 1,
            started: Instant::now(),
        };
        for (done, &side) in [0].iter().chain(&order).enumerate() {
            let (name, proposal, runs) = &mut sides[side];
            progress.show(done, if done == 0 { "warm-up" } else { name });
            controls.apply(proposal)?;
            let (ended, frame) =
                self.command
                    .total(&session, &request, Grouping::By(Level::Machine))?;
            let spoiler = match controls.find_tampering(proposal)? {
                _ if ended.was_interrupted => Some("it was interrupted".to_owned()),
                _ if ended.status != 0 => {
                    Some(format!("the command failed with status {}", ended.status))
                }
                tampering => tampering
                    .map(|(control, cpus)| format!("someone else changed {control} on CPU {cpus}")),
            };
            if let Some(cause) = spoiler {
                session.host.restore()?;
                drop(progress);
                tell(format_args!(
                    "run {} ({name}) is spoiled: {cause}. There is no result",
                    done + 1
                ));
                return Ok(ended.failure().into());
            }
            if done == 0 {
                Progress::draw("");
                frame.plan().notes.iter().for_each(tell);
            } else {
                runs.push(Measurement::all_in(&frame));
            }
        }
        session.host.restore()?;
        drop(progress);

        let (_, _, on) = sides.remove(0);
        let offs: Vec<_> = trial
            .sides
            .into_iter()
            .zip(sides)
            .map(|((name, _), (.., runs))| (name, runs))
            .collect();
        let effects = compare::rank(&on, &offs);
        let mut bytes = report(&effects, self.output.format, session.host.machine.simulated)?;
        let verdicts: String = effects
            .iter()
            .map(|effect| clean(&effect.verdict()) + "\n")
            .collect();
        if self.output.format == Format::Table {
            let together = if offs.len() > 1 {
                format!(
                    ", widened to hold for all {} comparisons at once",
                    offs.len()
                )
            } else {
                String::new()
            };
            let simulated = if session.host.machine.simulated {
                " Counts are simulated."
            } else {
                ""
            };
            write!(
                bytes,
                "\n{} runs a side; 95% confidence intervals{together}.{simulated}\n{verdicts}",
                self.runs
            )?;
        }
        sink.write(&bytes).map(drop)?;
        if self.output.output.is_some() {
            verdicts.lines().for_each(tell);
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn report(effects: &[Effect], format: Format, is_simulated: bool) -> Result<Vec<u8>> {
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
    let is_table = format == Format::Table;
    let record = |control: &str, found: &Finding| {
        let mean = |side: Option<Summary>| match side {
            Some(side) if is_table => {
                let mut text: String = found.doubt.into_iter().collect();
                human(side.mean, found.measure, &mut text);
                json!(text)
            }
            side => json!(side.map(|side| side.mean)),
        };
        let [change, low, high] = found
            .change
            .map_or([None; 3], |change| {
                [change.value, change.low, change.high].map(Some)
            })
            .map(|change| {
                if is_table {
                    json!(change.map(percent))
                } else {
                    json!(change)
                }
            });
        let significant = match found.change {
            Err(reason) if is_table => json!(format!("- ({reason})")),
            _ if is_table => json!(if found.is_significant { "yes" } else { "no" }),
            _ => json!(found.is_significant),
        };
        let remarks = [
            json!(found.change.err()),
            json!(found.doubt),
            json!(is_simulated),
        ];
        [
            json!(control),
            json!(found.metric),
            mean(found.on),
            mean(found.off),
            change,
            low,
            high,
            significant,
        ]
        .into_iter()
        .chain(remarks)
        .collect()
    };
    let records = effects.iter().flat_map(|effect| {
        effect
            .findings
            .iter()
            .map(|found| record(&effect.control, found))
    });
    Listing {
        keys: KEYS,
        in_table: &KEYS[..8],
        records: records.collect(),
    }
    .render(format)
}
