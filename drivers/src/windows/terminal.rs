//! Windows has no job control, and it tells of a closed console as a [`Signal`](super::Signal).

use crate::TerminalEvent;

pub fn on_terminal_events(
    _handle: impl FnMut(TerminalEvent) + Send + 'static,
) -> std::io::Result<()> {
    Ok(())
}

pub fn is_in_background() -> bool {
    false
}

pub fn suspend() {}

pub fn stop() {}
