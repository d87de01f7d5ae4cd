//! Every way out of the process passes here: return, error, panic and, where there is anything to do, signal.
//!
//! Registers go back first, since giving the terminal back may wait on output.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};
use pmctop_core::sampler::{Command, SamplerHandle};
use pmctop_core::source::Host;
use pmctop_drivers::os::{self, Signal};

use crate::sink;

/// How long an output that is stuck may keep the registers from going back.
const REGISTER_PATIENCE: Duration = Duration::from_secs(1);
/// How much longer the reader of the output gets to take its end.
const OUTPUT_PATIENCE: Duration = Duration::from_secs(3);

static HOST: OnceLock<Arc<Host>> = OnceLock::new();
static LAST_SAMPLE: OnceLock<SamplerHandle> = OnceLock::new();
/// The main thread looks at [`is_cut_short`] after each sample, and then finishes its output.
static LOOKS_FOR_CUT: AtomicBool = AtomicBool::new(false);
/// The signal that the process is to end by, once its output is finished.
static CUT_BY: OnceLock<Signal> = OnceLock::new();
static STEPS: Mutex<Vec<Box<dyn FnOnce() + Send>>> = Mutex::new(Vec::new());

pub fn restore_at_exit(host: Arc<Host>) {
    HOST.get_or_init(|| host);
    end_on_panic();
}

/// Makes a panic clean up before it is reported.
pub fn end_on_panic() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        clean_up();
        report(panic);
        // A panic on any thread ends all: the others would go on without their registers.
        std::process::exit(101);
    }));
}

/// Runs `step` once the registers are back, however the process ends.
pub fn at_exit(step: impl FnOnce() + Send + 'static) {
    STEPS
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .push(Box::new(step));
}

/// Makes Ctrl-C and the like end this sampler with a last sample, so that the interval under way is not lost.
pub fn finish_on_signals(sampler: SamplerHandle) -> Result<()> {
    LAST_SAMPLE.get_or_init(|| sampler);
    end_on_signals()
}

/// Lets a replay finish its output after a signal. It has an end of its own, so that is never a success.
pub fn cut_short_on_signals() -> Result<()> {
    LOOKS_FOR_CUT.store(true, Ordering::SeqCst);
    end_on_signals()
}

pub fn is_cut_short() -> bool {
    CUT_BY.get().is_some()
}

/// Ends the process by the signal that cut its work short, if one did.
pub fn die_if_cut_short() {
    if let Some(signal) = CUT_BY.get() {
        signal.die();
    }
}

/// Puts the machine back. False, after saying so, if that failed.
pub fn clean_up() -> bool {
    let restored = restore();
    thread_local! {
        #[allow(clippy::missing_const_for_thread_local, reason = "it is const; clippy misses that on MinGW")]
        static HAS_BEGUN: Cell<bool> = const { Cell::new(false) };
    }
    // The lock stays held, so that no other thread ends the process halfway through a step.
    // A step that panics comes here again, and must not wait for itself.
    if !HAS_BEGUN.replace(true) {
        STEPS
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .drain(..)
            .rev()
            .for_each(|step| step());
    }
    restored.inspect_err(|error| sink::tell(error)).is_ok()
}

/// Cleans up and ends. The usual ways to stop a monitor are a success, unless output is lost.
pub fn end_by(signal: Signal) -> ! {
    if let Some(stream) = LAST_SAMPLE.get() {
        if !signal.is_polite() {
            CUT_BY.get_or_init(|| signal);
        }
        stream.send(Command::Finish);
    } else if LOOKS_FOR_CUT.load(Ordering::SeqCst) {
        CUT_BY.get_or_init(|| signal);
    } else if signal.is_polite() {
        let is_clean = clean_up();
        std::process::exit(if is_clean { 0 } else { 1 });
    } else {
        fail_by(signal);
    }
    // The main thread now writes the rest and ends the process, unless its output is stuck.
    restore_soon();
    std::thread::sleep(OUTPUT_PATIENCE);
    fail_by(signal)
}

fn fail_by(signal: Signal) -> ! {
    clean_up();
    signal.die()
}

/// Gives the main thread time for a last sample, and then puts the machine back itself.
fn restore_soon() {
    std::thread::sleep(REGISTER_PATIENCE);
    if let Err(error) = restore() {
        sink::tell(error);
    }
}

fn restore() -> pmctop::Result<()> {
    HOST.get().map_or(Ok(()), |host| host.restore())
}

/// Makes every fatal signal end the process through [`end_by`]. Call it before counting starts.
pub fn end_on_signals() -> Result<()> {
    on_signals(end_by)
}

/// The same, for work that has an end of its own: cut short, it is never a success.
pub fn fail_on_signals() -> Result<()> {
    on_signals(fail_by)
}

/// The first call decides.
fn on_signals(end: fn(Signal) -> !) -> Result<()> {
    static IS_DECIDED: AtomicBool = AtomicBool::new(false);
    if IS_DECIDED.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    let handle = move |signal: Signal| {
        if !signal.is_answered() {
            end(signal);
        }
        // The report may wait for its reader as long as it likes, but the registers may not.
        restore_soon();
    };
    os::on_fatal_signals(handle).context("cannot handle signals")
}

/// Lets tests see what a panic leaves behind. A release build has no such switch.
pub fn panic_if_asked() {
    debug_assert!(
        std::env::var_os("PMCTOP_DEBUG_PANIC").is_none(),
        "PMCTOP_DEBUG_PANIC is set"
    );
}
