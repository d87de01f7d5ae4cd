//! A progress bar for a series of runs, if stderr is a terminal.

use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use pmctop_core::output::text::clean;

/// Short runs would otherwise keep the terminal busy, and so be slowed by it.
const REDRAW: Duration = Duration::from_millis(100);

static IS_DRAWN: AtomicBool = AtomicBool::new(false);

/// The terminal's width.
pub fn columns() -> usize {
    crossterm::terminal::size().map_or(80, |(columns, _)| columns.max(20).into())
}

/// Makes room for a message.
pub fn rub_out() {
    if IS_DRAWN.swap(false, Ordering::Relaxed) {
        let _ = io::stderr().write_all(b"\r\x1b[K");
    }
}

/// The bar is rubbed out when this is dropped.
pub struct Progress {
    total: usize,
    started: Instant,
    /// Absent if there is no terminal.
    next_draw: Option<Instant>,
}

impl Progress {
    pub fn new(total: usize) -> Self {
        let started = Instant::now();
        Self {
            total,
            started,
            next_draw: io::stderr().is_terminal().then_some(started),
        }
    }

    pub fn show(&mut self, done: usize, doing: &str) {
        const WIDTH: usize = 24;
        let now = Instant::now();
        if self.next_draw.is_none_or(|next| now < next) {
            return;
        }
        self.next_draw = Some(now + REDRAW);
        let each = (now - self.started).checked_div(done as u32);
        let left = each.map(|each| {
            let seconds = each.as_secs_f64() * (self.total - done) as f64;
            format!(", {seconds:.0} s left")
        });
        let bar = "#".repeat(WIDTH * done / self.total);
        let line = format!(
            "[{bar:-<WIDTH$}] {done}/{} {}{}",
            self.total,
            clean(doing),
            left.unwrap_or_default()
        );
        let room = columns() - 1;
        IS_DRAWN.store(true, Ordering::Relaxed);
        let _ = io::stderr().write_all(format!("\r\x1b[K{line:.room$}\r").as_bytes());
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        rub_out();
    }
}
