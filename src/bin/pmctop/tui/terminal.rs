//! Takes the terminal, and gives it back however the process ends.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Result, ensure};
use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
};
use crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use pmctop_drivers::os;
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;

use crate::shutdown;

/// Enough for a whole frame, so that it takes one write.
const BUFFER_BYTES: usize = 256 << 10;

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
    mouse: bool,
}

impl Terminal {
    pub fn take(mouse: bool) -> io::Result<Self> {
        let backend = CrosstermBackend::new(BufWriter::with_capacity(BUFFER_BYTES, Output));
        let terminal = Self {
            inner: ratatui::Terminal::new(backend)?,
            mouse,
        };
        shutdown::at_exit(give_back);
        terminal.enter()?;
        Ok(terminal)
    }

    fn enter(&self) -> io::Result<()> {
        let mut is_taken = is_taken();
        terminal::enable_raw_mode()?;
        *is_taken = true;
        execute!(io::stdout(), EnterAlternateScreen, Clear(ClearType::All))?;
        // An old console has neither of these, and does well without.
        let _ = execute!(io::stdout(), EnableBracketedPaste);
        if self.mouse {
            let _ = execute!(io::stdout(), EnableMouseCapture);
        }
        Ok(())
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Buffer)) -> io::Result<()> {
        self.inner.draw(|frame| draw(frame.buffer_mut())).map(drop)
    }

    /// Makes the next frame draw every cell.
    pub fn clear(&mut self) -> io::Result<()> {
        let size = self.inner.size()?;
        self.inner.resize(size.into())
    }

    /// Stops as Ctrl-Z does, and returns once the shell has continued us.
    pub fn suspend(&mut self) -> io::Result<()> {
        give_back();
        os::suspend();
        self.enter().and_then(|()| self.clear())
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
        let _ = terminal::disable_raw_mode();
    }
}
