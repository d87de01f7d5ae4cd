//! The commands that run before and after each counted run.

use std::ops::Range;

use anyhow::{Result, ensure};
use pmctop_catalog::name::excerpt;
use pmctop_drivers::launch::shell_words;

use super::perf_options::PerfOptions;
use crate::launch::{CommandLine, Ended};

pub struct Hooks {
    commands: Vec<CommandLine>,
    /// How many of them come before the run.
    before: usize,
}

impl Hooks {
    /// They run as the same user as the command.
    pub fn new(options: &PerfOptions, command: &CommandLine) -> Self {
        let before = [options.pre.as_deref(), options.sync.then_some("sync")];
        let texts = before.into_iter().chain([options.post.as_deref()]);
        let hook = |text| CommandLine {
            words: shell_words(text),
            ..command.clone()
        };
        Self {
            commands: texts.flatten().map(hook).collect(),
            before: before.iter().flatten().count(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }

    pub fn commands(&self) -> &[CommandLine] {
        &self.commands
    }

    /// `run` is given each hook, with its index among the [commands](Self::commands).
    pub fn before(&self, run: impl FnMut(usize, &CommandLine) -> Result<Ended>) -> Result<()> {
        self.run_each(0..self.before, run)
    }

    pub fn after(&self, run: impl FnMut(usize, &CommandLine) -> Result<Ended>) -> Result<()> {
        self.run_each(self.before..self.commands.len(), run)
    }

    fn run_each(
        &self,
        indices: Range<usize>,
        mut run: impl FnMut(usize, &CommandLine) -> Result<Ended>,
    ) -> Result<()> {
        for index in indices {
            let hook = &self.commands[index];
            let status = run(index, hook)?.status;
            ensure!(
                status == 0,
                "`{}` failed with status {status}",
                excerpt(&hook.text())
            );
        }
        Ok(())
    }
}
