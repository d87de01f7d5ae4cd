//! All that the monitor knows and that the user has chosen. Nothing here draws.

mod baseline;
mod columns;
mod history;
mod navigate;
mod playback;
mod table_index;
mod tasks;
mod time;
mod view_state;
mod views;

use std::cell::OnceCell;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use baseline::Baseline;
pub use history::{History, Point};
pub use playback::Playback;
use pmctop_core::derive::Level;
use pmctop_core::plan::{MachineCatalog, OfferedView, Plan, Request};
use pmctop_core::sampler::SamplerHandle;
use pmctop_core::verdict::{Verdict, Verdicts};
use pmctop_drivers::os;
pub use table_index::{Moments, ShownFrame, TOTAL, TableIndex};
pub use view_state::{DisplayMode, Line, ViewState};

use super::config::{Config, Palette};
use super::controls;
use super::feed::StreamEvent;
use super::overlays::Overlay;
use super::snapshot::Saving;
use super::theme::Theme;
use crate::options::CountOptions;
use crate::session::Session;

/// What only the loop that owns the terminal can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopAction {
    Quit,
    Suspend,
    Redraw,
}

/// The answer to a key. It stays until the next one, or for a while.
pub struct Message {
    pub text: String,
    pub is_error: bool,
    since: Instant,
}

/// Where samples come from.
pub enum Origin {
    Live {
        session: Session,
        sampler_handle: SamplerHandle,
    },
    Replay(Box<Playback>),
}

pub struct App {
    pub origin: Origin,
    pub config: Config,
    pub theme: Theme,
    pub history: History,
    pub place: ViewState,
    /// The places that Esc goes back to.
    pub back_stack: Vec<ViewState>,
    /// The rows of the place, in order, without the total.
    pub lines: Vec<Line>,
    /// On the chosen row, or on an L3 of it; with that row.
    pub verdict: Option<(usize, Verdict)>,
    pub interval: Duration,
    pub zoom: u32,
    pub baseline: Option<Baseline>,
    pub overlay: Option<Box<dyn Overlay>>,
    /// A line for every screen to show, whatever is open.
    pub banner: Option<String>,
    pub controls: controls::Watch,
    pub message: Option<Message>,
    pub loop_action: Option<LoopAction>,
    pub saving: Option<Saving>,
    pub own_share: OwnShare,
    /// The newest plan.
    plan: Arc<Plan>,
    verdicts: OnceCell<Verdicts>,
    /// What the sampler was last asked for.
    requested: Request,
    /// The last place that could be counted, and the length of its trail.
    fallback: (ViewState, usize),
    views: OnceCell<Vec<OfferedView>>,
    added: Vec<columns::Added>,
    last_tab: Option<usize>,
    first_view: Option<String>,
}

impl App {
    pub fn new(
        origin: Origin,
        plan: Arc<Plan>,
        options: &CountOptions,
        config: Config,
        palette: Option<Palette>,
    ) -> anyhow::Result<Self> {
        let place = ViewState::new(options.request(), options.level());
        let mut app = Self {
            verdict: None,
            theme: Theme::choose(palette, config.theme),
            history: History::default(),
            back_stack: Vec::new(),
            lines: Vec::new(),
            interval: options.interval(),
            zoom: 0,
            baseline: None,
            overlay: None,
            banner: None,
            controls: controls::Watch::default(),
            message: None,
            loop_action: None,
            saving: None,
            own_share: OwnShare::default(),
            verdicts: OnceCell::new(),
            requested: place.request.clone(),
            fallback: (place.clone(), 0),
            views: OnceCell::new(),
            added: Vec::new(),
            last_tab: None,
            first_view: plan.view_name().map(str::to_owned),
            place,
            origin,
            plan,
            config,
        };
        app.rewind()?;
        Ok(app)
    }

    /// The live session, or why something that needs one cannot be done.
    pub fn live(&self) -> anyhow::Result<(&Session, &SamplerHandle)> {
        match &self.origin {
            Origin::Live {
                session,
                sampler_handle,
            } => Ok((session, sampler_handle)),
            Origin::Replay(_) => {
                anyhow::bail!("that needs a live machine, and this is a recording")
            }
        }
    }

    pub fn playback(&self) -> Option<&Playback> {
        if let Origin::Replay(playback) = &self.origin {
            Some(playback)
        } else {
            None
        }
    }

    pub fn definitions(&self) -> MachineCatalog<'_> {
        match &self.origin {
            Origin::Live { session, .. } => session.definitions(),
            Origin::Replay(playback) => {
                MachineCatalog::new(&playback.catalog, &self.plan.machine, None)
            }
        }
    }

    /// Whether the screen has changed. A paused one stays as it is.
    pub fn receive(&mut self, stream_event: StreamEvent) -> bool {
        const MESSAGE_TIME: Duration = Duration::from_secs(10);
        match stream_event {
            StreamEvent::Refused(error) => {
                self.place = self.fallback.0.clone();
                self.back_stack.truncate(self.fallback.1);
                self.report(Err(error.into()));
            }
            StreamEvent::Sample(sample) => {
                let earlier = std::mem::replace(&mut self.plan, sample.plan.clone());
                let has_new_banner = controls::notice(self, &sample);
                self.history.insert([sample]);
                if Arc::ptr_eq(&earlier, &self.plan) && self.counts_what_was_asked() {
                    self.fallback = (self.place.clone(), self.back_stack.len());
                }
                if !self.history.is_following() {
                    return has_new_banner || self.has_live_overlay();
                }
                self.message
                    .take_if(|message| message.since.elapsed() > MESSAGE_TIME);
                self.own_share.update();
            }
        }
        self.refresh();
        true
    }

    /// Brings the rows up to date with the place and the shown interval.
    pub fn refresh(&mut self) {
        controls::refresh(self);
        self.lines = self
            .history
            .shown()
            .map(|moment| self.place.lines(moment))
            .unwrap_or_default();
        self.follow_worst();
        self.verdict = self.focus().and_then(
            |Focus {
                 table_index, row, ..
             }| {
                // A machine that is well on average may have an L3 that is not.
                let is_related = |&other: &usize| {
                    table_index.row(other).level == Level::L3
                        && (row == TOTAL
                            || table_index.holder(row, Level::L3) == Some(other)
                                && table_index.row(row).level < Level::L3)
                };
                let mut rows = [row]
                    .into_iter()
                    .chain((0..table_index.layout.rows.len()).filter(is_related));
                rows.find_map(|row| Some((row, self.judge(row)?)))
            },
        );
    }

    pub fn judge(&self, row: usize) -> Option<Verdict> {
        self.verdicts
            .get_or_init(|| Verdicts::new(&self.definitions()))
            .judge(&self.history.shown()?.frame, row)
    }

    /// The plan's notes, and what is wrong with a recording.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        let damage = self
            .playback()
            .and_then(|playback| playback.damage.as_deref());
        damage
            .into_iter()
            .chain(self.plan().notes.iter().map(String::as_str))
    }

    /// Whether the processes of `-p` have all ended.
    pub fn have_tasks_ended(&self) -> bool {
        self.history
            .samples()
            .next_back()
            .is_some_and(|sample| sample.tasks.have_ended)
    }

    /// The plan of what is on the screen.
    pub fn plan(&self) -> &Plan {
        self.history
            .shown()
            .map_or(&self.plan, |moment| moment.frame.plan())
    }

    /// The chosen cell, once there are values.
    pub fn focus(&self) -> Option<Focus<'_>> {
        let moment = self
            .history
            .shown()
            .filter(|moment| !moment.table_index.columns.is_empty())?;
        let table_index = &*moment.table_index;
        let wanted = table_index.find_row(&self.place.row);
        let line = self.lines.iter().position(|line| Some(line.row) == wanted);
        let column = table_index
            .find_column(&self.place.column)
            .or_else(|| table_index.find_column("ipc"))
            .unwrap_or(0);
        Some(Focus {
            moment,
            table_index,
            line,
            row: line.map_or(TOTAL, |line| self.lines[line].row),
            column,
        })
    }

    pub fn open(&mut self, overlay: impl Overlay + 'static) {
        self.overlay = Some(Box::new(overlay));
    }

    pub fn has_live_overlay(&self) -> bool {
        self.overlay
            .as_ref()
            .is_some_and(|overlay| overlay.is_live())
    }

    pub fn tell(&mut self, text: impl Into<String>) {
        self.report(Ok(text.into()));
    }

    /// Says what was done, or why it was not.
    pub fn report(&mut self, outcome: anyhow::Result<String>) {
        let is_error = outcome.is_err();
        let text = outcome.unwrap_or_else(|error| format!("{error:#}"));
        self.message = (!text.is_empty()).then(|| Message {
            text,
            is_error,
            since: Instant::now(),
        });
    }

    pub fn next_theme(&mut self) {
        self.theme = Theme::new(self.theme.palette.next());
        self.tell(format!("Theme: {:?}", self.theme.palette).to_lowercase());
    }
}

#[derive(Clone, Copy)]
pub struct Focus<'a> {
    pub moment: &'a ShownFrame,
    pub table_index: &'a TableIndex,
    /// None for the total.
    pub line: Option<usize>,
    pub row: usize,
    pub column: usize,
}

impl Focus<'_> {
    /// The row that the chosen column's value comes from: a CPU has no L3 hitrate, but its L3 does.
    pub fn home(&self) -> usize {
        self.table_index.home(self.row, self.column)
    }
}

/// The share of one CPU that pmctop itself takes.
#[derive(Default)]
pub struct OwnShare {
    last: Option<(Instant, Duration)>,
    pub value: Option<f64>,
}

impl OwnShare {
    fn update(&mut self) {
        if self
            .last
            .is_none_or(|(then, _)| then.elapsed() > Duration::from_millis(1900))
        {
            let now = os::own_cpu_time().map(|used| (Instant::now(), used));
            let span = std::mem::replace(&mut self.last, now).zip(now);
            self.value = span.map(|(then, now)| {
                now.1
                    .saturating_sub(then.1)
                    .div_duration_f64(now.0 - then.0)
            });
        }
    }
}
