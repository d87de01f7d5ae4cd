//! Waits for input, samples and the terminal's own events, and draws after each that changed anything.

use std::io;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};
use crossterm::event::Event as InputEvent;
use pmctop_core::stream::SampleStream;
use pmctop_drivers::{TerminalEvent, os};

use super::draw::screen::Screen;
use super::feed::{Feed, FeedEvent};
use super::input;
use super::state::app::App;
use super::state::chrome::LoopAction;
use super::state::snapshot::HistoryFile;
use super::terminal::{self, Terminal};
use crate::{shutdown, sink};

/// How many events may wait for the screen. It bounds the samples that pile up behind a stalled terminal.
const QUEUE_LENGTH: usize = 8;
/// How often an overlay that shows the hardware's state is drawn when nothing else happens.
const LIVE_OVERLAY_PERIOD: Duration = Duration::from_secs(1);

enum Event {
    /// All that arrived together, so that a key that is held down gets one frame for its repeats.
    Input(io::Result<Vec<InputEvent>>),
    Terminal(TerminalEvent),
    Feed(FeedEvent),
    HistorySaved,
}

impl From<FeedEvent> for Event {
    fn from(event: FeedEvent) -> Self {
        Self::Feed(event)
    }
}

struct EventLoop {
    app: App,
    screen: Screen,
    sender: SyncSender<Event>,
    feed: Option<Feed>,
    /// `-n` was given, so the monitor ends with its stream.
    ends_with_feed: bool,
    saving: Option<JoinHandle<Result<String>>>,
    needs_frame: bool,
}

/// Runs until the user ends it, or for `count` intervals. A recording that `app` seeks in needs no stream.
pub fn run(app: App, stream: Option<Box<dyn SampleStream>>, count: Option<u64>) -> Result<()> {
    let (sender, events) = mpsc::sync_channel(QUEUE_LENGTH);
    let feed = match stream {
        Some(stream) => Some(Feed::start(stream, count, sender.clone())?),
        None => None,
    };
    let mut event_loop = EventLoop {
        app,
        screen: Screen::default(),
        sender,
        feed,
        ends_with_feed: count.is_some(),
        saving: None,
        needs_frame: true,
    };
    let shown = event_loop.show(events);
    let stopped = event_loop.feed.take().map_or(Ok(()), Feed::stop);
    let saved = event_loop.finish_saving().transpose();
    if let Ok(Some(message)) = &saved {
        sink::tell(message);
    }
    // A failure to put the counters back matters most.
    stopped.and(shown).and(saved.map(drop))
}

impl EventLoop {
    fn show(&mut self, events: Receiver<Event>) -> Result<()> {
        let sender = self.sender.clone();
        os::on_terminal_events(move |event| drop(sender.send(Event::Terminal(event))))
            .context("cannot watch the terminal")?;
        let mut terminal =
            Terminal::take(self.app.config.mouse).context("cannot use the terminal")?;
        let sender = self.sender.clone();
        terminal::on_input(move |input| sender.send(Event::Input(input)).is_ok())
            .context("cannot read the keys")?;
        match self.run_until_quit(&events, &mut terminal) {
            // With the terminal gone, there is nobody to show anything to.
            Err(_) if terminal.is_gone() => Ok(()),
            outcome => outcome,
        }
    }

    fn run_until_quit(&mut self, events: &Receiver<Event>, terminal: &mut Terminal) -> Result<()> {
        let mut last_step = Instant::now();
        while !self.is_quitting() {
            if std::mem::take(&mut self.needs_frame) {
                terminal
                    .draw(|buffer| self.screen.draw(&self.app, buffer))
                    .context("cannot draw")?;
                shutdown::panic_if_asked();
            }
            let pace = self.app.timeline.playing_pace();
            let event = match pace {
                Some(pace) => events
                    .recv_timeout(pace.saturating_sub(last_step.elapsed()))
                    .ok(),
                None if self.app.chrome.has_live_overlay() => {
                    events.recv_timeout(LIVE_OVERLAY_PERIOD).ok()
                }
                None => Some(events.recv()?),
            };
            let Some(event) = event else {
                if pace.is_some() {
                    last_step = Instant::now();
                    self.app.play_next();
                }
                self.needs_frame = true;
                continue;
            };
            for event in [event]
                .into_iter()
                .chain(events.try_iter().take(QUEUE_LENGTH))
            {
                if !self.is_quitting() {
                    self.handle(event, terminal)?;
                }
            }
        }
        Ok(())
    }

    fn is_quitting(&self) -> bool {
        self.app.chrome.loop_action == Some(LoopAction::Quit)
    }

    fn handle(&mut self, event: Event, terminal: &mut Terminal) -> Result<()> {
        self.needs_frame |= match event {
            Event::Input(input) => {
                self.handle_input(input.context("cannot read the keys")?, terminal)?
            }
            Event::Feed(FeedEvent::Sample(sample, gap)) => self.app.take_sample(*sample, gap),
            Event::Feed(FeedEvent::Notice(notice)) => self.app.take_notice(notice),
            Event::Feed(FeedEvent::Ended) => {
                self.end_feed()?;
                true
            }
            Event::Terminal(event) => {
                match event {
                    TerminalEvent::StopRequested => terminal.leave_for(os::stop)?,
                    TerminalEvent::Continued => terminal.take_again()?,
                    TerminalEvent::Closed => self.app.chrome.quit(),
                }
                true
            }
            Event::HistorySaved => {
                if let Some(outcome) = self.finish_saving() {
                    self.app.chrome.report(outcome);
                }
                true
            }
        };
        Ok(())
    }

    /// Gives whether the screen may have changed.
    fn handle_input(&mut self, input: Vec<InputEvent>, terminal: &mut Terminal) -> Result<bool> {
        let mut has_changed = false;
        for event in input {
            has_changed |= input::handle(&mut self.app, &self.screen.targets, event);
            if self.is_quitting() {
                return Ok(false);
            }
            match self.app.chrome.loop_action.take() {
                Some(LoopAction::Suspend) => terminal.leave_for(os::suspend)?,
                Some(LoopAction::Redraw) => terminal.clear()?,
                Some(LoopAction::SaveHistory) => {
                    let outcome = self.start_saving();
                    self.app.chrome.report(outcome);
                }
                Some(LoopAction::Quit) | None => {}
            }
        }
        self.app.send_request();
        Ok(has_changed)
    }

    /// The monitor outlives its stream, so that the user can still go through the history.
    fn end_feed(&mut self) -> Result<()> {
        let outcome = self.feed.take().map_or(Ok(()), Feed::stop);
        if self.ends_with_feed {
            self.app.chrome.quit();
            return outcome;
        }
        self.app.take_end(outcome)
    }

    /// A full history takes too long to write for the screen to wait.
    fn start_saving(&mut self) -> Result<String> {
        anyhow::ensure!(self.saving.is_none(), "history is still being saved");
        let file = HistoryFile::of(&self.app)?;
        let message = format!("Saving {}…", file.name);
        let sender = self.sender.clone();
        let save = move || {
            let outcome = file.write();
            let _ = sender.send(Event::HistorySaved);
            outcome
        };
        self.saving = Some(
            thread::Builder::new()
                .name("saving".to_owned())
                .spawn(save)?,
        );
        Ok(message)
    }

    /// Waits for the history that is being saved, if any is.
    fn finish_saving(&mut self) -> Option<Result<String>> {
        let joined = self.saving.take()?.join();
        Some(joined.unwrap_or_else(|_| Err(anyhow!("saving the history failed"))))
    }
}
