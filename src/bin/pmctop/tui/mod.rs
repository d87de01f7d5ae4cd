//! The live monitor.
//!
//! [`state`] holds all that is known and chosen, and [`keys`] turns input into changes of it.
//! [`panels`] only read it. An [`overlay`](overlays) lies over them and takes the keys.

mod canvas;
pub mod config;
mod controls;
mod feed;
mod keys;
mod overlays;
mod panels;
mod snapshot;
mod state;
mod terminal;
mod theme;

use std::task::Poll;

use anyhow::{Context, Result};
use crossterm::event::{Event, EventStream};
pub use feed::Feed;
use futures_util::StreamExt;
use state::LoopAction;
pub use state::{App, Origin, Playback};
use terminal::Terminal;
pub use terminal::require_terminal;
use tokio::time::Instant;

/// Runs until the user or the feed ends it. A replay has no feed.
pub fn run(mut app: App, mut feed: Option<Feed>) -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()?;
    let outcome = Terminal::take(app.config.mouse)
        .context("cannot use the terminal")
        .and_then(|mut terminal| runtime.block_on(show(&mut app, feed.as_mut(), &mut terminal)));
    if app.have_tasks_ended() {
        crate::sink::tell("the processes have ended");
    }
    let stopped = feed.map_or(Ok(()), Feed::stop);
    let saved = runtime
        .block_on(snapshot::saved(&mut app.saving))
        .transpose();
    stopped
        .and(outcome)
        .and(saved.map(|message| message.into_iter().for_each(crate::sink::tell)))
}

async fn show(app: &mut App, mut feed: Option<&mut Feed>, terminal: &mut Terminal) -> Result<()> {
    let (mut screen, mut events, mut has_changed) =
        (panels::Screen::default(), EventStream::new(), true);
    let (is_live, mut last_step) = (feed.is_some(), Instant::now());
    loop {
        let (pace, has_live_overlay) = (app.replay_pace(), app.has_live_overlay());
        if has_changed {
            terminal
                .draw(|buffer| screen.draw(app, buffer))
                .context("cannot draw")?;
            crate::shutdown::panic_if_asked();
        }
        has_changed = tokio::select! {
            biased;
            event = events.next() => {
                // With the terminal gone, there is nobody to show anything to.
                let Some(Ok(event)) = event else { return Ok(()) };
                let mut has_changed = keys::handle(app, &screen, event);
                // A key that is held down gets one frame for all of its repeats.
                while app.loop_action.is_none() && let Poll::Ready(Some(Ok(event))) = poll_once(&mut events).await {
                    has_changed |= keys::handle(app, &screen, event);
                }
                has_changed
            }
            stream_event = async { feed.as_mut()?.next().await }, if is_live => match stream_event {
                Some(stream_event) => app.receive(stream_event),
                None => return Ok(()),
            },
            Some(outcome) = snapshot::saved(&mut app.saving) => {
                app.report(outcome);
                true
            }
            () = tokio::time::sleep(std::time::Duration::from_secs(1)), if has_live_overlay => true,
            () = tokio::time::sleep_until(last_step + pace.unwrap_or_default()), if pace.is_some() => {
                last_step = Instant::now();
                app.play();
                true
            }
        };
        match app.loop_action.take() {
            Some(LoopAction::Quit) => return Ok(()),
            Some(LoopAction::Suspend) => terminal.suspend()?,
            Some(LoopAction::Redraw) => terminal.clear()?,
            None => app.send_request(),
        }
    }
}

/// Polls with this task's own waker, as the stream keeps the first one that it is given.
async fn poll_once(events: &mut EventStream) -> Poll<Option<std::io::Result<Event>>> {
    std::future::poll_fn(|context| Poll::Ready(events.poll_next_unpin(context))).await
}
