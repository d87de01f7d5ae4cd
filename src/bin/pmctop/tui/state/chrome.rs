//! What surrounds the table: messages, the banner, the open overlay and the theme.

use std::time::{Duration, Instant};

use pmctop_core::plan::NO_COUNTERS;
use pmctop_drivers::os;

use super::overlay::Overlay;
use crate::tui::config::Palette;

/// A message goes with the next key, or with the first sample after this time.
const MESSAGE_TIME: Duration = Duration::from_secs(10);
/// Just under two seconds, so that the figure changes with every second sample by default.
const OWN_SHARE_PERIOD: Duration = Duration::from_millis(1900);

/// What only the event loop can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopAction {
    Quit,
    Suspend,
    Redraw,
    SaveHistory,
}

/// The answer to a key, or news from the sampler.
pub struct Message {
    pub text: String,
    pub is_error: bool,
    since: Instant,
}

pub struct Chrome {
    pub palette: Palette,
    pub overlay: Option<Overlay>,
    /// The changed controls. Every screen shows this, whatever is open.
    pub banner: Option<String>,
    pub message: Option<Message>,
    pub loop_action: Option<LoopAction>,
    /// The user has had the time to read the first screen, or has pressed a key.
    pub has_been_read: bool,
    began: Instant,
    /// The share of one CPU that pmctop itself takes.
    pub own_share: Option<f64>,
    /// When that was last measured, and the CPU time used by then.
    own_time: Option<(Instant, Duration)>,
}

impl Chrome {
    pub fn new(palette: Palette) -> Self {
        Self {
            palette,
            overlay: None,
            banner: None,
            message: None,
            loop_action: None,
            has_been_read: false,
            began: Instant::now(),
            own_share: None,
            own_time: None,
        }
    }

    pub fn quit(&mut self) {
        self.loop_action = Some(LoopAction::Quit);
    }

    /// Whether the overlay shows something that changes by itself, and so is drawn even when paused.
    pub fn has_live_overlay(&self) -> bool {
        matches!(self.overlay, Some(Overlay::Controls(_)))
    }

    pub fn tell(&mut self, text: impl Into<String>) {
        self.report(Ok(text.into()));
    }

    /// Says what was done, or why it was not.
    pub fn report(&mut self, outcome: anyhow::Result<String>) {
        self.message = Some(Message {
            is_error: outcome.is_err(),
            text: outcome.unwrap_or_else(|error| format!("{error:#}")),
            since: Instant::now(),
        });
    }

    /// The few words that are left of a note, if it has shrunk. The lack of counters never changes, so it is said once.
    pub fn shrunk(&self, note: &str) -> Option<&'static str> {
        (self.has_been_read && note.starts_with(NO_COUNTERS)).then_some(NO_COUNTERS)
    }

    pub fn next_theme(&mut self) {
        self.palette = self.palette.next();
        self.tell(format!("Theme: {:?}", self.palette).to_lowercase());
    }

    /// Drops an old message, and measures pmctop's own share if that is due.
    pub fn age(&mut self) {
        self.has_been_read |= self.began.elapsed() > MESSAGE_TIME;
        self.message
            .take_if(|message| message.since.elapsed() > MESSAGE_TIME);
        if self
            .own_time
            .is_some_and(|(then, _)| then.elapsed() <= OWN_SHARE_PERIOD)
        {
            return;
        }
        let Some(used) = os::own_cpu_time() else {
            return;
        };
        if let Some((then, used_then)) = self.own_time {
            self.own_share = Some(
                used.saturating_sub(used_then)
                    .div_duration_f64(then.elapsed()),
            );
        }
        self.own_time = Some((Instant::now(), used));
    }
}
