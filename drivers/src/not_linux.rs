//! The answers of Windows and macOS to what only Linux has.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::process::{Child, Command};
use std::sync::Arc;
use std::time::Duration;

use crate::Obstacle;
use crate::launch::Launch;
use crate::perf::{Perf, PerfTarget};
use crate::processes::{Spent, Stat};
use crate::sampling::{Mapping, Rings};
use crate::sysfs::Sysfs;

pub fn perf() -> Option<Arc<dyn Perf>> {
    None
}

pub fn explain_perf_refusal(_: &Sysfs, _: &io::Error, _: &PerfTarget) -> Option<Obstacle> {
    None
}

pub fn rings() -> Option<Box<dyn Rings>> {
    None
}

pub fn spawn_helper(command: &mut Command) -> io::Result<Child> {
    command.spawn()
}

/// Starts the same commands many times, each as any other command is started.
pub struct Launcher {
    commands: Vec<Vec<OsString>>,
    /// All but the words.
    manner: Launch<'static>,
}

impl Launcher {
    /// The commands may differ only in their words.
    pub fn new(launches: &[Launch]) -> io::Result<Self> {
        let first = launches.first().ok_or(io::ErrorKind::InvalidInput)?;
        Ok(Self {
            commands: launches.iter().map(|own| own.words.to_vec()).collect(),
            manner: Launch {
                words: &[],
                as_root: first.as_root,
                is_quiet: first.is_quiet,
                hides_errors: first.hides_errors,
                in_place_of_terminal: None,
            },
        })
    }

    /// Only Linux keeps an account of waits.
    pub fn hold(&mut self, index: usize, _notes_wait: bool) -> io::Result<crate::os::Held> {
        crate::os::hold(Launch {
            words: &self.commands[index],
            ..self.manner
        })
    }
}

pub fn adopt_orphans() {}

pub fn is_orphan_of(_: u32, _: u32, _: &Stat) -> bool {
    false
}

pub fn spent_by_reaped_orphans() -> Spent {
    Spent::NOTHING
}

pub fn reap_orphans(_: u32) {}

fn unsupported<T>() -> io::Result<T> {
    Err(io::ErrorKind::Unsupported.into())
}

/// With nothing sampled, no process's files are needed, so there is no value of this type.
#[derive(Debug)]
pub enum ProcessFiles {}

impl ProcessFiles {
    pub fn of(_: u32) -> io::Result<Self> {
        unsupported()
    }

    pub fn of_ended(_: u32, _: &File) -> io::Result<Self> {
        unsupported()
    }

    pub fn open(&self, _: &str) -> io::Result<File> {
        match *self {}
    }

    pub fn open_to_show(&self, _: &str) -> io::Result<File> {
        match *self {}
    }

    pub fn open_perf_map(&self) -> io::Result<File> {
        match *self {}
    }
}

pub fn open_mapped_file(_: u32, _: &Mapping) -> io::Result<File> {
    unsupported()
}

pub fn open_plain_file(_: &std::path::Path) -> io::Result<File> {
    unsupported()
}

pub fn stdin_file() -> io::Result<File> {
    unsupported()
}

pub fn limit_own_resources(_: u64, _: Duration) -> io::Result<()> {
    unsupported()
}
