//! Starts a command. Only whole CPUs are counted here, so there is nothing to do before it runs.

use std::io;
use std::os::windows::io::AsRawHandle;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use windows::Win32::Foundation::{HANDLE, STATUS_CONTROL_C_EXIT, WAIT_TIMEOUT};
use windows::Win32::System::Threading::WaitForSingleObject;

use crate::interruption::{self, check_wanted, leave_request};
use crate::launch::{Ended, Launch, Usage};

/// Statuses are as on Unix, where Ctrl-C has this number.
const SIGINT: u8 = 2;

static IS_RUNNING: AtomicBool = AtomicBool::new(false);

/// A command that has not been started yet.
pub struct Held(Command);

/// A command to which Ctrl-C is left until it has been waited for.
pub struct Running {
    child: Child,
    started: Instant,
    /// When it was first seen to have ended.
    ended: Option<Instant>,
}

pub fn hold(launch: Launch) -> io::Result<Held> {
    super::console::catch_events()?;
    launch.command().map(Held)
}

impl Held {
    /// It has no id yet, and no source here could count it by one.
    pub fn id(&self) -> u32 {
        0
    }

    /// Lets it run its program. Fails if there is no such program, or we have been asked to end.
    pub fn release(mut self) -> io::Result<Running> {
        check_wanted()?;
        let started = Instant::now();
        let child = self.0.spawn()?;
        IS_RUNNING.store(true, Ordering::SeqCst);
        Ok(Running {
            child,
            started,
            ended: None,
        })
    }
}

impl Running {
    /// Waits for its end, but no longer than the deadline.
    pub fn ends_by(&mut self, deadline: Instant) -> bool {
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            let millis = left.as_nanos().div_ceil(1_000_000).min(86_400_000) as u32;
            // SAFETY: the child owns the handle, and outlives the call.
            let has_ended =
                unsafe { WaitForSingleObject(HANDLE(self.child.as_raw_handle()), millis) }
                    != WAIT_TIMEOUT;
            if has_ended {
                self.ended.get_or_insert_with(Instant::now);
            }
            if has_ended || Instant::now() >= deadline {
                return has_ended;
            }
        }
    }

    /// Ends it at once, as Windows has no way to ask one console program to.
    pub fn end_by(&mut self, _deadline: Instant) {
        // It fails only for a process that has ended already.
        let _ = self.child.kill();
    }

    pub fn wait(mut self) -> io::Result<Ended> {
        let status = self.child.wait();
        let ended = self.ended.unwrap_or_else(Instant::now);
        IS_RUNNING.store(false, Ordering::SeqCst);
        let code = status?.code().unwrap_or(-1);
        let by_ctrl_c = code == STATUS_CONTROL_C_EXIT.0;
        Ok(Ended {
            // A code has 32 bits, and cutting it could turn a failure into 0.
            status: if by_ctrl_c {
                128 + SIGINT
            } else {
                u8::try_from(code).unwrap_or(u8::MAX)
            },
            was_interrupted: interruption::status().is_some() || by_ctrl_c,
            usage: Usage {
                wall_time: ended - self.started,
                ..Usage::default()
            },
        })
    }
}

/// Leaves a key to the running command, which gets its own copy from the console. False if it is ours.
pub(super) fn pass_on() -> bool {
    leave_request(SIGINT, IS_RUNNING.load(Ordering::SeqCst))
}
