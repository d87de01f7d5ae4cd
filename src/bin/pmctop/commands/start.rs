//! `pmctop start`

use std::io::{self, BufRead, BufReader, Write};
use std::ops::ControlFlow;
use std::path::Path;
use std::process::{ExitCode, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use pmctop_catalog::numbers::NumberList;
use pmctop_core::derive::Totals;
use pmctop_core::output::text::clean;
use pmctop_core::plan::{Request, Selection, Target};
use pmctop_core::recording::Writer;
use pmctop_core::sample::Sample;
use pmctop_core::sampler::{Command, Sampler, Update};
use pmctop_drivers::os;

use crate::background::Folder;
use crate::options::SourceOptions;
use crate::session::Session;
use crate::sink::tell;

/// How often the counting process looks whether `stop` was run.
const LOOK_PERIOD: Duration = Duration::from_millis(50);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  sudo pmctop start instructions:u instructions:k cycles:uk
  make
  sudo pmctop stop")]
pub struct Start {
    /// Written as in perf; :u is user mode, :k kernel mode, and :uk both
    #[arg(value_name = "EVENT", required = true)]
    events: Vec<String>,
    /// Only these CPUs, as in 0-3,8
    #[arg(short = 'C', long, value_name = "LIST")]
    cpus: Option<NumberList>,
    #[command(flatten)]
    source: SourceOptions,
    /// Be the counting process. It prints its notes, then an empty line once it counts.
    #[arg(long, hide = true)]
    in_background: bool,
}

impl Start {
    pub fn run(self) -> Result<ExitCode> {
        if self.in_background {
            self.count().map(|()| ExitCode::SUCCESS)
        } else {
            detach()
        }
    }

    fn count(self) -> Result<()> {
        let folder = Folder::find()?;
        let lock = folder.try_lock()?;
        if lock.is_none() || folder.samples().exists() {
            bail!("counting has already been started; `pmctop stop` ends it and prints the counts");
        }
        let session = Session::open(&self.source)?;
        let request = Request {
            selection: Selection {
                events: self.events,
                ..Selection::default()
            },
            target: self.cpus.map_or(Target::Machine, Target::Cpus),
        };
        let sampler = Sampler::start(Box::new(session.source()), request, Duration::from_secs(1))?;
        let mut refused = sampler
            .plan()
            .columns
            .iter()
            .filter_map(|c| Some((&c.name, c.unavailable.as_ref()?)));
        if let Some((name, obstacle)) = refused.next() {
            bail!("nothing was started: cannot count {name}: {obstacle}");
        }
        folder.clear()?;
        let create = |path: &Path| {
            os::open_private(path, true)
                .with_context(|| format!("cannot create {}", path.display()))
        };
        let (go_on, samples) = (folder.go_on(), folder.samples());
        create(&go_on)?;
        let mut writer = Writer::new(create(&samples)?)?;

        let sampler_handle = sampler.handle();
        os::on_fatal_signals(move |_| sampler_handle.send(Command::Finish))?;
        let sampler_handle = sampler.handle();
        std::thread::spawn(move || {
            while go_on.exists() {
                std::thread::sleep(LOOK_PERIOD);
            }
            sampler_handle.send(Command::Finish);
        });
        // Keep no file system busy.
        let _ = std::env::set_current_dir("/");
        let outcome = keep_turning_points(sampler, &mut |sample| writer.write(sample));
        let outcome = outcome.and_then(|()| Ok(session.host.restore()?));
        let text = outcome
            .as_ref()
            .err()
            .map(|error| format!("{error:#}"))
            .unwrap_or_default();
        create(&folder.outcome())?.write_all(text.as_bytes())?;
        outcome
    }
}

/// Keeps the first and the last sample, and those on either side of a change: all that totals need.
fn keep_turning_points(
    sampler: Sampler,
    keep: &mut dyn FnMut(&Sample) -> io::Result<()>,
) -> Result<()> {
    let (mut latest, mut is_kept) = (None::<Sample>, true);
    let mut take = |sample: &Sample| -> io::Result<()> {
        let Some(latest) = &mut latest else {
            keep(latest.insert(sample.clone()))?;
            let notes: String = sample
                .plan
                .notes
                .iter()
                .map(|note| clean(note) + "\n")
                .collect();
            return writeln!(io::stdout(), "{notes}");
        };
        let is_change = !Totals::is_unbroken(latest, sample);
        if is_change && !is_kept {
            keep(latest)?;
        }
        latest.copy_from(sample);
        is_kept = is_change;
        if is_change { keep(sample) } else { Ok(()) }
    };
    let mut written = Ok(());
    sampler.run(|update| {
        if let Update::Sample(sample) = update {
            written = take(sample);
        }
        if written.is_ok() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    })?;
    written
        .and_then(|()| {
            latest
                .filter(|_| !is_kept)
                .map_or(Ok(()), |last| keep(&last))
        })
        .context("cannot keep the counts")
}

/// Starts the counting process, and returns once it counts or has said why it cannot.
fn detach() -> Result<ExitCode> {
    let mut command = os::detached_self()?;
    command
        .args(["start", "--in-background"])
        .args(std::env::args_os().skip(2));
    if let Ok(here) = std::env::current_dir() {
        command.current_dir(here);
    }
    command
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command
        .spawn()
        .context("cannot start the counting process")?;
    for line in child
        .stdout
        .take()
        .into_iter()
        .flat_map(|out| BufReader::new(out).lines())
        .map_while(Result::ok)
    {
        if line.is_empty() {
            return Ok(ExitCode::SUCCESS);
        }
        tell(line);
    }
    let output = child.wait_with_output()?;
    let _ = io::stderr().write_all(&output.stderr);
    Ok(ExitCode::from(
        output.status.code().map_or(1, |code| code.max(1) as u8),
    ))
}
