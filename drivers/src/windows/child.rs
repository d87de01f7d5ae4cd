//! Starts a command. Only whole CPUs are counted here, so there is nothing to do before it runs.

use std::io;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering};

use windows::Win32::Foundation::STATUS_CONTROL_C_EXIT;

use crate::launch::{Ended, Launch};

static IS_RUNNING: AtomicBool = AtomicBool::new(false);
static WAS_ASKED_TO_END: AtomicBool = AtomicBool::new(false);

/// A command that has not been started yet.
pub struct Held(Command);

/// A command to which Ctrl-C is left until it has been waited for.
pub struct Running(Child);

pub fn hold(launch: Launch) -> io::Result<Held> {
    launch.command().map(Held)
}

impl Held {
    /// It has no id yet, and no source here could count it by one.
    pub fn id(&self) -> u32 {
        0
    }

    /// Lets it run its program. Fails if there is no such program.
    pub fn release(mut self) -> io::Result<Running> {
        let child = self.0.spawn()?;
        IS_RUNNING.store(true, Ordering::SeqCst);
        Ok(Running(child))
    }
}

impl Running {
    /// Has another thread wait for it, and call `then`.
    pub fn when_ended(self, then: impl FnOnce(io::Result<Ended>) + Send + 'static) {
        std::thread::spawn(|| then(self.wait()));
    }

    pub fn wait(mut self) -> io::Result<Ended> {
        let status = self.0.wait();
        IS_RUNNING.store(false, Ordering::SeqCst);
        let code = status?.code().unwrap_or(-1);
        let by_ctrl_c = code == STATUS_CONTROL_C_EXIT.0;
        Ok(Ended {
            cpu_time: None,
            // A code has 32 bits, and cutting it could turn a failure into 0.
            status: if by_ctrl_c { 130 } else { u8::try_from(code).unwrap_or(u8::MAX) },
            was_interrupted: WAS_ASKED_TO_END.swap(false, Ordering::SeqCst) || by_ctrl_c,
        })
    }
}

/// Leaves a key to the running command, which gets its own copy from the console. False if there is none.
pub(super) fn pass_on() -> bool {
    let is_running = IS_RUNNING.load(Ordering::SeqCst);
    WAS_ASKED_TO_END.fetch_or(is_running, Ordering::SeqCst);
    is_running
}
