//! `pmctop start`

use std::fs::File;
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
use pmctop_core::sampler::{Command, Sampler};
use pmctop_core::stream;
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
            profile: None,
        };
        let mut sampler =
            Sampler::start(Box::new(session.source()), request, Duration::from_secs(1))?;
        for column in &sampler.plan().columns {
            if let Some(obstacle) = &column.unavailable {
                bail!(
                    "nothing was started: cannot count {}: {obstacle}",
                    column.name
                );
            }
        }
        folder.clear()?;
        create(&folder.go_on())?;
        finish_when_told(&sampler, &folder)?;
        // Keep no file system busy.
        let _ = std::env::set_current_dir("/");
        let outcome =
            keep_samples(&mut sampler, &folder).and_then(|()| Ok(session.host.restore()?));
        let failure = match &outcome {
            Ok(()) => String::new(),
            Err(error) => format!("{error:#}"),
        };
        create(&folder.outcome())?.write_all(failure.as_bytes())?;
        outcome
    }
}

fn create(path: &Path) -> Result<File> {
    os::open_private(path, true).with_context(|| format!("cannot create {}", path.display()))
}

/// Makes `pmctop stop`, or a signal, end the sampler with a last sample.
fn finish_when_told(sampler: &Sampler, folder: &Folder) -> Result<()> {
    let handle = sampler.handle();
    os::on_fatal_signals(move |_| handle.send(Command::Finish))?;
    let handle = sampler.handle();
    let go_on = folder.go_on();
    std::thread::spawn(move || {
        while go_on.exists() {
            std::thread::sleep(LOOK_PERIOD);
        }
        handle.send(Command::Finish);
    });
    Ok(())
}

/// Counts until the sampler ends, and leaves the samples and notices for `stop`.
fn keep_samples(sampler: &mut Sampler, folder: &Folder) -> Result<()> {
    const CANNOT_KEEP: &str = "cannot keep the counts";
    let mut turning_points = TurningPoints {
        writer: Writer::new(create(&folder.samples())?, [&**sampler.plan()])
            .context(CANNOT_KEEP)?,
        latest: None,
        is_latest_written: false,
    };
    let first_notes: Vec<_> = sampler
        .plan()
        .notes
        .iter()
        .map(|note| clean(note))
        .collect();
    let mut notices = Vec::new();
    let keep_notice = |notice: stream::Notice| {
        let line = clean(&notice.to_string());
        if !first_notes.contains(&line) && !notices.contains(&line) {
            notices.push(line);
        }
    };
    stream::consume(sampler, None, keep_notice, |sample| {
        let is_first = turning_points.latest.is_none();
        turning_points.take(sample).context(CANNOT_KEEP)?;
        if is_first {
            // `start` is waiting for this; see `detach`.
            let lines: String = first_notes.iter().map(|note| format!("{note}\n")).collect();
            writeln!(io::stdout(), "{lines}")?;
        }
        anyhow::Ok(ControlFlow::Continue(()))
    })?;
    turning_points.write_latest().context(CANNOT_KEEP)?;
    create(&folder.notices())?
        .write_all(notices.join("\n").as_bytes())
        .context(CANNOT_KEEP)
}

/// Writes the first and the last sample, and those on either side of a change. Totals need no others.
struct TurningPoints {
    writer: Writer<File>,
    latest: Option<Sample>,
    is_latest_written: bool,
}

impl TurningPoints {
    fn take(&mut self, sample: &Sample) -> io::Result<()> {
        if let Some(latest) = &mut self.latest
            && Totals::is_unbroken(latest, sample)
        {
            latest.copy_from(sample);
            self.is_latest_written = false;
            return Ok(());
        }
        self.write_latest()?;
        self.latest = Some(sample.clone());
        self.is_latest_written = true;
        self.writer.write(sample)
    }

    fn write_latest(&mut self) -> io::Result<()> {
        match &self.latest {
            Some(latest) if !self.is_latest_written => self.writer.write(latest),
            _ => Ok(()),
        }
    }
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
    let from_child = child
        .stdout
        .take()
        .context("cannot hear the counting process")?;
    for line in BufReader::new(from_child).lines().map_while(Result::ok) {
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
