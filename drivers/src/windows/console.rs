//! Console events that would end the process: Ctrl-C, Ctrl-Break, a closed window, logoff and shutdown.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use windows::Win32::Foundation::STATUS_CONTROL_C_EXIT;
use windows::Win32::System::Console::{CTRL_BREAK_EVENT, CTRL_C_EVENT, SetConsoleCtrlHandler};
use windows::core::BOOL;

use super::os_error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signal(u32);

impl Signal {
    /// Whether this is one of the usual ways to end a monitor, which all but Ctrl-Break are.
    pub fn is_polite(self) -> bool {
        self.0 != CTRL_BREAK_EVENT
    }

    /// Nothing here tells of a command's end.
    pub fn is_answered(self) -> bool {
        false
    }

    /// Ends the process as the event would have.
    pub fn die(self) -> ! {
        std::process::exit(STATUS_CONTROL_C_EXIT.0)
    }
}

type Handler = Box<dyn FnMut(Signal) + Send>;

static HANDLERS: Mutex<Vec<Handler>> = Mutex::new(Vec::new());

/// Calls `handle`, on a thread of its own, for each event that would have ended the process.
pub fn on_fatal_signals(handle: impl FnMut(Signal) + Send + 'static) -> io::Result<()> {
    HANDLERS
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .push(Box::new(handle));
    catch_events()
}

pub(super) fn catch_events() -> io::Result<()> {
    static IS_CATCHING: AtomicBool = AtomicBool::new(false);
    if IS_CATCHING.swap(true, Ordering::SeqCst) {
        return Ok(());
    }
    // SAFETY: the routine has the right signature, and lasts as long as the process.
    unsafe { SetConsoleCtrlHandler(Some(on_event), true) }.map_err(os_error)
}

extern "system" fn on_event(event: u32) -> BOOL {
    let is_key = matches!(event, CTRL_C_EVENT | CTRL_BREAK_EVENT);
    if is_key && super::child::pass_on() {
        return true.into();
    }
    let mut handlers = HANDLERS.lock().unwrap_or_else(PoisonError::into_inner);
    if handlers.is_empty() {
        return false.into();
    }
    handlers.iter_mut().for_each(|handle| handle(Signal(event)));
    drop(handlers);
    if is_key {
        return true.into();
    }
    // Returning would end the process at once. This way other threads get Windows' five seconds.
    loop {
        std::thread::park();
    }
}

/// A console takes text only through the standard library, so here the caller's flush does the work.
pub fn unbuffered_stdout() -> io::Result<impl io::Write + Send> {
    Ok(io::stdout())
}
