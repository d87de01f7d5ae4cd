//! How a command's process tells us of its start, and what it then used.

use std::io::{self, PipeReader, Read};
use std::time::Duration;

use crate::launch::{Resources, Usage};

/// The unit of `ru_maxrss`, in bytes.
const MEMORY_UNIT: u64 = if crate::IS_LINUX { 1024 } else { 1 };

/// A message from a process before `exec`, or about one.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Start {
    /// The id of a process that is held, and otherwise 0.
    pub id: libc::pid_t,
    /// Why the program could not be run, or 0.
    pub error: i32,
    /// When `exec` was called, by [`steady_time`].
    pub at: Duration,
    /// What the process had used by then.
    pub cpu_time: Duration,
    /// The bytes that it had then, which the kernel takes for a first peak.
    pub memory: u64,
    /// How long it had waited for a CPU by then, if that was asked for.
    pub waited: Duration,
}

/// A clock that all processes share. A signal handler may read it.
pub(crate) fn steady_time() -> Duration {
    super::read_clock(libc::CLOCK_MONOTONIC).unwrap_or_default()
}

impl Start {
    pub fn failed(error: &io::Error) -> Self {
        Self {
            error: error.raw_os_error().unwrap_or(libc::EINVAL),
            ..Self::default()
        }
    }

    pub fn bytes(self) -> [u8; 48] {
        let words = [
            self.id as u64,
            self.error as u64,
            self.at.as_nanos() as u64,
            self.cpu_time.as_nanos() as u64,
            self.memory,
            self.waited.as_nanos() as u64,
        ];
        let mut bytes = [0; 48];
        bytes.copy_from_slice(words.map(u64::to_ne_bytes).as_flattened());
        bytes
    }

    pub fn read_from(mut pipe: &PipeReader) -> io::Result<Self> {
        let mut words = [[0; 8]; 6];
        pipe.read_exact(words.as_flattened_mut())?;
        let [id, error, at, cpu_time, memory, waited] = words.map(u64::from_ne_bytes);
        Ok(Self {
            id: id as libc::pid_t,
            error: error as i32,
            at: Duration::from_nanos(at),
            cpu_time: Duration::from_nanos(cpu_time),
            memory,
            waited: Duration::from_nanos(waited),
        })
    }

    /// What the command used between this start and its end, given the kernel's account of its process.
    pub fn usage(self, ended_at: Duration, account: &libc::rusage) -> Usage {
        let time =
            |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        let in_all =
            (time(account.ru_utime) + time(account.ru_stime)).saturating_sub(self.cpu_time);
        // The work before `exec` is nearly all in the kernel.
        let user_time = time(account.ru_utime).min(in_all);
        let peak_memory = account.ru_maxrss as u64 * MEMORY_UNIT;
        Usage {
            wall_time: ended_at.saturating_sub(self.at),
            earlier_wait: self.waited,
            resources: Some(Resources {
                user_time,
                system_time: in_all - user_time,
                peak_memory,
                is_peak_a_bound: peak_memory <= self.memory,
            }),
        }
    }
}
