//! All that the monitor knows and that the user has chosen. Nothing here draws.

mod baseline;
mod columns;
mod history;
mod navigate;
mod place;
mod sheet;
mod tape;
mod tasks;
mod time;
mod views;

use std::cell::OnceCell;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use baseline::Baseline;
pub use history::{History, Point};
pub use place::{Line, Look, Place};
use pmctop::derive::Level;
use pmctop::plan::{Definitions, OfferedView, Plan, Request};
use pmctop::sampler::Remote;
use pmctop::verdict::{Verdict, Verdicts};
use pmctop_drivers::os;
pub use sheet::{Moment, Moments, Sheet, TOTAL};
pub use tape::Tape;

use super::config::{Config, Palette};
use super::controls;
use super::feed::News;
use super::overlays::Overlay;
use super::snapshot::Saving;
use super::theme::Theme;
use crate::options::CountOptions;
use crate::session::Session;

/// What only the loop that owns the terminal can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wish {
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
    Live { session: Session, remote: Remote },
    Replay(Box<Tape>),
}

pub struct App {
    pub origin: Origin,
    pub config: Config,
    pub theme: Theme,
    pub history: History,
    pub place: Place,
    /// The places that Esc goes back to.
    pub trail: Vec<Place>,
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
    pub wish: Option<Wish>,
    pub saving: Option<Saving>,
    pub own_share: OwnShare,
    /// The newest plan.
    plan: Arc<Plan>,
    verdicts: OnceCell<Verdicts>,
    /// What the sampler was last asked for.
    requested: Request,
    /// The last place that could be counted, and the length of its trail.
    fallback: (Place, usize),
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
        let place = Place::new(options.request(), options.level());
        let mut app = Self {
            verdict: None,
            theme: Theme::choose(palette, config.theme),
            history: History::default(),
            trail: Vec::new(),
            lines: Vec::new(),
            interval: options.interval(),
            zoom: 0,
            baseline: None,
            overlay: None,
            banner: None,
            controls: controls::Watch::default(),
            message: None,
            wish: None,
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
    pub fn live(&self) -> anyhow::Result<(&Session, &Remote)> {
        match &self.origin {
            Origin::Live { session, remote } => Ok((session, remote)),
            Origin::Replay(_) => anyhow::bail!("that needs a live machine, and this is a recording"),
        }
    }

    pub fn tape(&self) -> Option<&Tape> {
        if let Origin::Replay(tape) = &self.origin { Some(tape) } else { None }
    }

    pub fn definitions(&self) -> Definitions<'_> {
        match &self.origin {
            Origin::Live { session, .. } => session.definitions(),
            Origin::Replay(tape) => Definitions::new(&tape.catalog, &self.plan.machine, None),
        }
    }

    /// Whether the screen has changed. A paused one stays as it is.
    pub fn receive(&mut self, news: News) -> bool {
        const MESSAGE_TIME: Duration = Duration::from_secs(10);
        match news {
            News::Refused(error) => {
                self.place = self.fallback.0.clone();
                self.trail.truncate(self.fallback.1);
                self.report(Err(error.into()));
            }
            News::Sample(sample) => {
                let earlier = std::mem::replace(&mut self.plan, sample.plan.clone());
                let has_new_banner = controls::notice(self, &sample);
                self.history.insert([sample]);
                if Arc::ptr_eq(&earlier, &self.plan) && self.counts_what_was_asked() {
                    self.fallback = (self.place.clone(), self.trail.len());
                }
                if !self.history.is_following() {
                    return has_new_banner || self.has_live_overlay();
                }
                self.message.take_if(|message| message.since.elapsed() > MESSAGE_TIME);
                self.own_share.update();
            }
        }
        self.refresh();
        true
    }

    /// Brings the rows up to date with the place and the shown interval.
    pub fn refresh(&mut self) {
        controls::refresh(self);
        self.lines = self.history.shown().map(|moment| self.place.lines(moment)).unwrap_or_default();
        self.follow_worst();
        self.verdict = self.focus().and_then(|Focus { sheet, row, .. }| {
            // A machine that is well on average may have an L3 that is not.
            let is_related = |&other: &usize| {
                sheet.row(other).level == Level::L3
                    && (row == TOTAL
                        || sheet.holder(row, Level::L3) == Some(other) && sheet.row(row).level < Level::L3)
            };
            let mut rows = [row].into_iter().chain((0..sheet.layout.rows.len()).filter(is_related));
            rows.find_map(|row| Some((row, self.judge(row)?)))
        });
    }

    pub fn judge(&self, row: usize) -> Option<Verdict> {
        self.verdicts
            .get_or_init(|| Verdicts::new(&self.definitions()))
            .judge(&self.history.shown()?.frame, row)
    }

    /// The plan's notes, and what is wrong with a recording.
    pub fn notes(&self) -> impl Iterator<Item = &str> {
        let damage = self.tape().and_then(|tape| tape.damage.as_deref());
        damage.into_iter().chain(self.plan().notes.iter().map(String::as_str))
    }

    /// Whether the processes of `-p` have all ended.
    pub fn have_tasks_ended(&self) -> bool {
        self.history.samples().next_back().is_some_and(|sample| sample.tasks.have_ended)
    }

    /// The plan of what is on the screen.
    pub fn plan(&self) -> &Plan {
        self.history.shown().map_or(&self.plan, |moment| moment.frame.plan())
    }

    /// The chosen cell, once there are values.
    pub fn focus(&self) -> Option<Focus<'_>> {
        let moment = self.history.shown().filter(|moment| !moment.sheet.columns.is_empty())?;
        let sheet = &*moment.sheet;
        let wanted = sheet.find_row(&self.place.row);
        let line = self.lines.iter().position(|line| Some(line.row) == wanted);
        let column = sheet.find_column(&self.place.column).or_else(|| sheet.find_column("ipc")).unwrap_or(0);
        Some(Focus { moment, sheet, line, row: line.map_or(TOTAL, |line| self.lines[line].row), column })
    }

    pub fn open(&mut self, overlay: impl Overlay + 'static) {
        self.overlay = Some(Box::new(overlay));
    }

    pub fn has_live_overlay(&self) -> bool {
        self.overlay.as_ref().is_some_and(|overlay| overlay.is_live())
    }

    pub fn tell(&mut self, text: impl Into<String>) {
        self.report(Ok(text.into()));
    }

    /// Says what was done, or why it was not.
    pub fn report(&mut self, outcome: anyhow::Result<String>) {
        let is_error = outcome.is_err();
        let text = outcome.unwrap_or_else(|error| format!("{error:#}"));
        self.message = (!text.is_empty()).then(|| Message { text, is_error, since: Instant::now() });
    }

    pub fn next_theme(&mut self) {
        self.theme = Theme::new(self.theme.palette.next());
        self.tell(format!("Theme: {:?}", self.theme.palette).to_lowercase());
    }
}

#[derive(Clone, Copy)]
pub struct Focus<'a> {
    pub moment: &'a Moment,
    pub sheet: &'a Sheet,
    /// None for the total.
    pub line: Option<usize>,
    pub row: usize,
    pub column: usize,
}

impl Focus<'_> {
    /// The row that the chosen column's value comes from: a CPU has no L3 hitrate, but its L3 does.
    pub fn home(&self) -> usize {
        self.sheet.home(self.row, self.column)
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
        if self.last.is_none_or(|(then, _)| then.elapsed() > Duration::from_millis(1900)) {
            let now = os::own_cpu_time().map(|used| (Instant::now(), used));
            let span = std::mem::replace(&mut self.last, now).zip(now);
            self.value =
                span.map(|(then, now)| now.1.saturating_sub(then.1).div_duration_f64(now.0 - then.0));
        }
    }
}
