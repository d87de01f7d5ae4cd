//! Takes the terminal, reads its input, and gives it back however the process ends.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};
use crossterm::event::{
    self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
    Event,
};
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use pmctop_drivers::os;
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;

use crate::shutdown;

/// Enough for a whole frame, so that it takes one write.
const BUFFER_BYTES: usize = 256 << 10;
/// How long a process that was told to end waits for a terminal that does not read.
const PATIENCE: Duration = Duration::from_secs(1);
/// Input that follows other input within this time arrived with it.
const BURST_GAP: Duration = Duration::from_millis(1);
/// An endless burst is still handed over, in parts of this many events.
const MAX_BURST: usize = 4096;

static IS_TAKEN: Mutex<bool> = Mutex::new(false);

fn is_taken() -> MutexGuard<'static, bool> {
    IS_TAKEN.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn require_terminal() -> Result<()> {
    let is_able =
        io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
    ensure!(
        is_able || std::env::var_os("PMCTOP_FORCE_TERMINAL").is_some(),
        "the monitor needs a terminal; for a pipe or a file, use `pmctop stat`"
    );
    Ok(())
}

/// Stdout, for as long as the terminal is ours: a signal may give it back in the middle of a frame.
struct Output;

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let is_taken = is_taken();
        if *is_taken {
            io::stdout()
                .write_all(bytes)
                .and_then(|()| io::stdout().flush())?;
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Terminal {
    inner: ratatui::Terminal<CrosstermBackend<BufWriter<Output>>>,
    uses_mouse: bool,
    /// Stdout was a terminal at the start. One that has been closed no longer counts as one.
    was_terminal: bool,
}

impl Terminal {
    pub fn take(uses_mouse: bool) -> io::Result<Self> {
        let backend = CrosstermBackend::new(BufWriter::with_capacity(BUFFER_BYTES, Output));
        let terminal = Self {
            inner: ratatui::Terminal::new(backend)?,
            uses_mouse,
            was_terminal: io::stdout().is_terminal(),
        };
        shutdown::at_exit(give_back_in_time);
        terminal.enter()?;
        Ok(terminal)
    }

    fn enter(&self) -> io::Result<()> {
        let mut is_taken = is_taken();
        if *is_taken {
            // We were stopped with no warning. crossterm sets raw mode only if it takes it to be off.
            terminal::disable_raw_mode()?;
        }
        terminal::enable_raw_mode()?;
        *is_taken = true;
        execute!(io::stdout(), EnterAlternateScreen, Clear(ClearType::All))?;
        // An old console has neither of these, and does well without.
        let _ = execute!(io::stdout(), EnableBracketedPaste);
        if self.uses_mouse {
            let _ = execute!(io::stdout(), EnableMouseCapture);
        }
        Ok(())
    }

    pub fn is_gone(&self) -> bool {
        self.was_terminal && !io::stdout().is_terminal()
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Buffer)) -> io::Result<()> {
        self.inner.draw(|frame| draw(frame.buffer_mut())).map(drop)
    }

    /// Makes the next frame draw every cell.
    pub fn clear(&mut self) -> io::Result<()> {
        let size = self.inner.size()?;
        self.inner.resize(size.into())
    }

    /// Leaves the terminal to the shell for as long as `stop` takes.
    pub fn leave_for(&mut self, stop: fn()) -> io::Result<()> {
        give_back();
        stop();
        self.take_again()
    }

    /// Sets the terminal up anew after a stop. In the background, that stops the job until `fg`.
    pub fn take_again(&mut self) -> io::Result<()> {
        if os::is_in_background() {
            // `kill %1` continues a stopped job so that it can end, which it must have time to do.
            thread::sleep(PATIENCE);
        }
        self.enter()?;
        self.clear()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        give_back();
    }
}

/// Each step is tried whatever became of the last, as the terminal may be gone.
fn give_back() {
    let mut is_taken = is_taken();
    if std::mem::take(&mut *is_taken) {
        let _ = execute!(io::stdout(), DisableMouseCapture);
        let _ = execute!(io::stdout(), DisableBracketedPaste);
        let _ = execute!(io::stdout(), LeaveAlternateScreen, cursor::Show);
        restore_modes();
    }
}

fn restore_modes() {
    // In the background the modes are the shell's, and setting them would stop the process.
    if !os::is_in_background() {
        let _ = terminal::disable_raw_mode();
    }
}

/// A write to a terminal that does not read never returns, so another thread makes it.
fn give_back_in_time() {
    let (done, wait) = mpsc::channel();
    let _ = thread::Builder::new().spawn(move || {
        give_back();
        done.send(())
    });
    if wait.recv_timeout(PATIENCE).is_err() {
        restore_modes();
    }
}

/// Gives each burst of input to `take`, on a thread of its own, until that returns false or reading fails.
pub fn on_input(
    mut take: impl FnMut(io::Result<Vec<Event>>) -> bool + Send + 'static,
) -> io::Result<()> {
    // crossterm opens the terminal, and starts to watch its size, at the first call.
    event::poll(Duration::ZERO)?;
    let read = move || {
        loop {
            let burst = read_burst();
            let has_failed = burst.is_err();
            if !take(burst) || has_failed {
                return;
            }
        }
    };
    thread::Builder::new()
        .name("input".to_owned())
        .spawn(read)?;
    Ok(())
}

fn read_burst() -> io::Result<Vec<Event>> {
    let mut burst = vec![event::read()?];
    while burst.len() < MAX_BURST && event::poll(BURST_GAP)? {
        burst.push(event::read()?);
    }
    Ok(burst)
}
