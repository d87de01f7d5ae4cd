//! Makes the runs: the warm-up, and then rounds that have each command once, in a new order each time.

use anyhow::{Context, anyhow};
use pmctop_catalog::name::excerpt;
use pmctop_core::bench::{Saver, Tally, label, resting_groups, runs_for};
use pmctop_core::compare::schedule;
use pmctop_core::recording::Run;
use pmctop_core::sample::Sample;
use pmctop_drivers::interruption;

use super::Bench;
use crate::launch::{Ended, NotStarted};
use crate::progress::Progress;
use crate::runner::Runner;

/// Why a series ended early.
pub enum Stop {
    /// With the status to exit with.
    Interrupted(u8),
    Failed(anyhow::Error),
}

impl From<anyhow::Error> for Stop {
    fn from(error: anyhow::Error) -> Self {
        match interruption::status() {
            Some(status) => Self::Interrupted(status),
            // Elsewhere that has a shell's status, but here every failure of a command is status 1.
            None if error.is::<NotStarted>() => Self::Failed(anyhow!("{error}")),
            None => Self::Failed(error),
        }
    }
}

pub struct Series<'a, 's> {
    options: &'a Bench,
    runner: &'a mut Runner<'s>,
    /// For each turn, the groups that rest in it. Each round has the next turn.
    pub turns: Vec<Vec<usize>>,
    pub tallies: Vec<Tally>,
    pub saver: Option<Saver>,
    /// Those of the last run.
    samples: Vec<Sample>,
}

impl<'a, 's> Series<'a, 's> {
    pub fn new(options: &'a Bench, runner: &'a mut Runner<'s>) -> Self {
        let turns = runner.kept_plan().map(|plan| resting_groups(plan));
        Self {
            options,
            runner,
            turns: turns.unwrap_or_else(|| vec![Vec::new()]),
            tallies: options.commands.iter().map(|own| Tally::new(own)).collect(),
            saver: None,
            samples: Vec::new(),
        }
    }

    pub fn has_enough_to_report(&self) -> bool {
        let enough = 2 * self.turns.len();
        self.tallies.iter().all(|tally| tally.times.len() >= enough)
    }

    pub fn run(&mut self) -> Result<(), Stop> {
        let mut seconds_a_run = self.rounds(0..self.options.warmup as usize, false)?;
        let mut done = 0;
        if self.options.runs.is_none() && self.options.warmup == 0 {
            done = 1;
            seconds_a_run = self.rounds(0..done, true)?;
        }
        let turns = self.turns.len();
        let runs = match self.options.runs {
            Some(runs) => runs as usize,
            None => runs_for(seconds_a_run, turns),
        };
        self.rounds(done..runs * turns, true).map(drop)
    }

    /// Gives the mean seconds of a run, with what prepares it.
    fn rounds(&mut self, rounds: std::ops::Range<usize>, is_measured: bool) -> Result<f64, Stop> {
        let commands = self.tallies.len();
        let order = schedule(commands, rounds.len(), fastrand::u64(..));
        let labels: Vec<_> = (0..commands).map(label).collect();
        let mut progress = Progress::new(order.len());
        let mut seconds = 0.0;
        for (done, &index) in order.iter().enumerate() {
            progress.show(
                done,
                if is_measured {
                    &labels[index]
                } else {
                    "warm-up"
                },
            );
            if let Some(text) = &self.options.prepare {
                let ended = self.runner.run_uncounted(commands)?;
                self.require_success(&ended, text)?;
                seconds += ended.usage.wall_time.as_secs_f64();
            }
            let turn = (rounds.start + done / commands) % self.turns.len();
            let run = self.run_once(index, turn)?;
            seconds += run.seconds;
            if is_measured {
                self.tallies[index].add(&run, &self.samples);
                if let Some(saver) = &mut self.saver {
                    saver
                        .add(&run, &self.samples)
                        .context("cannot save the runs")?;
                }
            }
        }
        Ok(seconds / order.len().max(1) as f64)
    }

    fn run_once(&mut self, index: usize, turn: usize) -> Result<Run, Stop> {
        let command = &self.options.commands[index];
        let resting = &self.turns[turn];
        self.samples.clear();
        let keep = |sample: &Sample| self.samples.push(sample.clone());
        let ended = self.runner.run(index, resting, keep)?;
        self.require_success(&ended, command)?;
        let resources = ended.usage.resources;
        Ok(Run {
            index,
            command: command.clone(),
            seconds: ended.usage.wall_time.as_secs_f64(),
            cpu_seconds: resources.map(|used| (used.user_time + used.system_time).as_secs_f64()),
            peak_memory: resources.map(|used| used.peak_memory),
            peak_is_bound: resources.is_some_and(|used| used.is_peak_a_bound),
            resting: resting.clone(),
            ..Run::default()
        })
    }

    fn require_success(&self, ended: &Ended, command: &str) -> Result<(), Stop> {
        if ended.was_interrupted {
            return Err(Stop::Interrupted(ended.failure()));
        }
        if ended.status == 0 {
            return Ok(());
        }
        let advice = if self.options.show_stderr {
            ""
        } else {
            "; --show-stderr shows what it says"
        };
        Err(Stop::Failed(anyhow!(
            "`{}` failed with status {}, so there is no result{advice}",
            excerpt(command),
            ended.status
        )))
    }
}
