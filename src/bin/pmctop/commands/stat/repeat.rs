//! `stat -r`: the mean of a command's runs.

use std::process::ExitCode;

use anyhow::Result;
use pmctop::Error;
use pmctop_core::derive::{Frame, Grouping, Repeats};
use pmctop_drivers::interruption;

use super::Stat;
use super::hooks::Hooks;
use crate::launch::Ended;
use crate::runner::{Commands, Runner};
use crate::sink::tell;

/// Makes each run, between its hooks.
struct Runs<'a> {
    runner: Runner<'a>,
    hooks: Hooks,
    grouping: Grouping,
    /// A line for the time of each, if those are wanted.
    times: Option<String>,
}

impl Runs<'_> {
    fn next(&mut self) -> Result<(Ended, Frame)> {
        // The hooks follow the command among the runner's.
        let runner = &mut self.runner;
        self.hooks
            .before(|index, _| runner.run_uncounted(1 + index))?;
        let (ended, frame) = runner.total(0, self.grouping)?;
        if !ended.was_interrupted {
            self.hooks
                .after(|index, _| runner.run_uncounted(1 + index))?;
            if let Some(times) = &mut self.times {
                *times += &format!("{:>20.6}  seconds\n", frame.seconds);
            }
        }
        Ok((ended, frame))
    }
}

impl Stat {
    /// Prints one frame, with the mean of the command's runs.
    pub(super) fn repeat_command(&mut self, repeat: u32) -> Result<ExitCode> {
        if self.count.level().detail().is_some() {
            let why = "-r gives no functions or lines; one run has their margins, and a higher --rate narrows them";
            return Err(Error::Usage(why.to_owned()).into());
        }
        let hooks = self.hooks();
        let commands =
            Commands::new([std::slice::from_ref(&self.command), hooks.commands()].concat())?;
        let session = self.open_session()?;
        let request = self.counting(&session)?.request;
        let mut series = Runs {
            runner: Runner::within(self.window()?, commands, &session, request)?,
            hooks,
            grouping: self.grouping(self.count.level()),
            times: self.perf.table.then(String::new),
        };
        let mut printer = self.printer(Some(&session))?;
        interruption::set_in_series(true);
        let (mut ended, first) = series.next()?;
        let frame = self.mean_of_runs(&mut series, repeat, first, &mut ended);
        let outcome = series.runner.outcome();
        interruption::set_in_series(false);
        if let Some(times) = series.times {
            printer.preface(&format!("The time of each run:\n{times}\n"));
        }
        let _ = printer.print_only(&frame)?;
        Ok(outcome.status_after_command(ended.status))
    }

    /// Adds the other runs to the first. `ended` becomes the first failure, or the interruption.
    fn mean_of_runs(
        &self,
        series: &mut Runs,
        repeat: u32,
        first: Frame,
        ended: &mut Ended,
    ) -> Frame {
        let of_planned = match repeat {
            0 => String::new(),
            planned => format!(" of {planned}"),
        };
        let mut runs = Repeats::new(first);
        if ended.was_interrupted {
            ended.status = ended.failure();
            tell("interrupted in the first run; the report is of as much of it as ran");
            return runs.mean();
        }
        let mut failures = u32::from(ended.status != 0);
        while runs.count() != repeat as usize && !ended.was_interrupted {
            let run = series.next();
            if run.is_err() && interruption::status().is_some() {
                ended.was_interrupted = true;
                break;
            }
            let (this, frame) = match run {
                Ok(run) => run,
                Err(error) => {
                    // The runs that have finished are still worth their report.
                    let status = crate::report(&error);
                    if ended.status == 0 {
                        ended.status = status;
                    }
                    let finished = runs.count();
                    tell(format_args!("the report is of {finished}{of_planned} runs"));
                    break;
                }
            };
            ended.was_interrupted = this.was_interrupted;
            if ended.status == 0 {
                ended.status = this.status;
            }
            // A run that was cut short would pull every mean down.
            if !this.was_interrupted {
                failures += u32::from(this.status != 0);
                runs.add(&frame);
            }
        }
        if ended.was_interrupted {
            ended.status = ended.failure();
            let finished = runs.count();
            tell(format_args!(
                "interrupted; the report is of {finished}{of_planned} runs"
            ));
        } else if failures > 0 {
            let command = self.command.text();
            let finished = runs.count();
            tell(format_args!(
                "`{command}` failed in {failures} of {finished} runs"
            ));
        }
        runs.mean()
    }
}
