//! The monitor's whole state, and what keeps its parts in step.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use pmctop_core::derive::{Layout, Level};
use pmctop_core::plan::Plan;
use pmctop_core::sample::Sample;
use pmctop_core::sampler::Command;
use pmctop_core::stream::{FileStream, Notice, SampleStream};
use pmctop_core::tree::{RowTree, Trees};
use pmctop_core::verdict::Verdict;

use super::baseline::Baseline;
use super::chrome::Chrome;
use super::controls;
use super::navigation::{Focus, Navigation};
use super::playback::Playback;
use super::processes::Processes;
use super::requests::{Requests, has_rows_of};
use super::timeline::Timeline;
use super::view_state::ViewState;
use super::wording::news_of_trigger;
use crate::options::CountOptions;
use crate::session::Session;
use crate::tui::config::{Config, Palette};
use crate::watched::Watched;

pub struct App {
    pub config: Config,
    pub timeline: Timeline,
    pub navigation: Navigation,
    pub requests: Requests,
    pub chrome: Chrome,
    /// Absent for a recording, and where processes cannot be listed.
    pub processes: Option<Processes>,
    /// The command that the monitor has started.
    pub command: Option<Arc<Watched>>,
    /// The verdict on the chosen row or on an L3 of it, with the row that it is on.
    pub verdict: Option<(usize, Verdict)>,
    /// The top-down trees of the plan that is shown, if it has any.
    trees: Option<Trees>,
}

impl App {
    /// A recording has no `session`.
    pub fn new(
        stream: &dyn SampleStream,
        session: Option<Session>,
        options: &CountOptions,
        config: Config,
    ) -> Self {
        let interval = session.is_some().then(|| options.interval());
        let processes = session.as_ref().and_then(|live| Processes::of(&live.host));
        let requests = Requests::new(stream, session, options);
        let mut view = ViewState::new(
            options.request(),
            options.level(),
            requests.screen.lead_metric(),
        );
        view.follows_worst = requests.plan.profile.is_some();
        if requests.plan.target.task_kind().is_some()
            && let Some(name) = requests.plan.view_name()
        {
            view.is_ranked = requests.definitions().tasks_of_view(name).is_some();
        }
        Self {
            timeline: Timeline::new(interval),
            navigation: Navigation::new(view),
            requests,
            chrome: Chrome::new(config.theme.unwrap_or(Palette::Auto)),
            processes,
            command: None,
            verdict: None,
            trees: None,
            config,
        }
    }

    /// Takes its history from a recording that it can seek in, and plays that from the start.
    pub fn play_file(
        &mut self,
        file: FileStream,
        load: &[PathBuf],
        count: Option<u64>,
    ) -> Result<()> {
        self.timeline.open(Playback::new(file, load, count))?;
        self.navigation.view.track = self.timeline.track();
        self.refresh();
        Ok(())
    }

    /// Moves a playing recording on by a frame.
    pub fn play_next(&mut self) {
        if self.timeline.play_next().is_break() {
            self.chrome.quit();
        }
        self.refresh();
    }

    /// `gap` is the time since the stream's last sample. Gives whether the screen has changed,
    /// which a paused one seldom does.
    pub fn take_sample(&mut self, sample: Sample, gap: Option<u64>) -> bool {
        let earlier_plan = std::mem::replace(&mut self.requests.plan, sample.plan.clone());
        if Arc::ptr_eq(&earlier_plan, &sample.plan)
            && self.requests.is_counting(&self.navigation.view.request)
        {
            self.navigation.note_countable();
        }
        // A command's status is known only once the stream has ended.
        if sample.tasks.have_ended
            && sample.plan.target == self.requests.first_target
            && self.command.is_none()
        {
            self.requests.end("the processes have ended".to_owned());
        }
        let newest = self.timeline.whole().heads().next_back();
        let has_fired = newest.is_some_and(|newest| sample.last_trigger() > newest.last_trigger());
        if has_fired && let Some(news) = news_of_trigger(&sample) {
            self.chrome.tell(news);
        }
        let has_new_controls =
            sample.changes.len() != newest.map_or(0, |newest| newest.changes.len());
        if has_new_controls {
            controls::update_live_banner(&self.requests, &mut self.chrome);
        }
        if self.timeline.interval.is_none() && !sample.is_mid_interval {
            self.timeline.interval = gap.map(Duration::from_nanos);
        }
        if let Some(processes) = &mut self.processes {
            processes.update(sample.at);
        }
        let was_waiting = self.awaited_cgroup().is_some();
        if self.requests.is_recording() {
            self.timeline.take(sample);
        } else {
            self.timeline.take_live(sample);
        }
        if !self.timeline.history.is_following() {
            let has_new_notes = was_waiting != self.awaited_cgroup().is_some();
            return has_fired
                || has_new_controls
                || has_new_notes
                || self.chrome.has_live_overlay();
        }
        self.chrome.age();
        self.refresh();
        true
    }

    /// Gives whether the screen has changed.
    pub fn take_notice(&mut self, notice: Notice) -> bool {
        match notice {
            // The screen always has the notes of the plan that it shows.
            Notice::PlanNote(_) => return false,
            // The sample that follows says whose tasks they were.
            Notice::TasksEnded => return false,
            Notice::Note(note) => self.chrome.tell(note),
            Notice::Refused(_) if self.navigation.pass_over_ended() => self.send_request(),
            Notice::Refused(error) => {
                self.navigation.return_to_countable();
                self.chrome.report(Err(error.into()));
            }
        }
        self.refresh();
        true
    }

    /// Takes note that no sample will follow. A broken pipe is only told of, but a sampler that
    /// failed may have left the machine changed, and so ends the monitor.
    pub fn take_end(&mut self, outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(error) if !self.requests.is_recording() => return Err(error),
            Err(error) => self.requests.end(format!("{error:#}")),
            Ok(()) if self.requests.is_recording() => {
                self.requests.end("the recording has ended".to_owned())
            }
            Ok(()) => {
                let of_command = self.command.as_ref().and_then(|command| command.ending());
                self.requests
                    .end(of_command.unwrap_or_else(|| "counting has ended".to_owned()))
            }
        }
        if self
            .command
            .as_ref()
            .is_some_and(|command| command.leaves_nothing_to_watch())
        {
            self.chrome.quit();
        }
        Ok(())
    }

    /// Works out anew all that depends on the view and on the shown interval.
    pub fn refresh(&mut self) {
        if self.requests.is_recording() {
            self.timeline.show(self.navigation.view.track);
        }
        self.timeline.effect.update(&self.timeline.history);
        if self.requests.is_recording() {
            self.chrome.banner = controls::recorded_banner(&self.timeline.history);
        }
        self.navigation.refresh(self.timeline.history.current());
        self.refresh_nodes();
        self.verdict = self.focus().and_then(|focus| self.find_verdict(focus));
    }

    fn refresh_nodes(&mut self) {
        let Some(shown) = self.timeline.history.current() else {
            return;
        };
        if Trees::cached(&mut self.trees, shown.frame.plan()).is_none() {
            return;
        }
        // Until other rows come, the chosen column may be one of theirs.
        if self.awaits_rows() {
            return;
        }
        self.navigate_nodes(Navigation::keep_node);
        if let Some((focus, _)) = self.node_tree() {
            let row = focus.line.map(|_| focus.table.row(focus.row).id.clone());
            self.requests.follow_row(row);
        }
    }

    /// The chosen cell and its row's top-down tree, while that is what the screen shows.
    pub fn node_tree(&self) -> Option<(Focus<'_>, RowTree<'_>)> {
        let focus = self.focus()?;
        Some((focus, tree_at(&self.trees, &self.navigation.view, focus)?))
    }

    /// Moves among the nodes, while they are shown.
    pub fn navigate_nodes(&mut self, change: impl FnOnce(&mut Navigation, Focus, &RowTree)) {
        let shown = self.timeline.history.current();
        if let Some(focus) = shown.and_then(|shown| self.navigation.focus(shown))
            && let Some(tree) = tree_at(&self.trees, &self.navigation.view, focus)
        {
            change(&mut self.navigation, focus, &tree);
        }
    }

    /// A row that is well on average may have an L3, or be in one, that is not.
    fn find_verdict(&self, focus: Focus) -> Option<(usize, Verdict)> {
        let view = &self.navigation.view;
        if view.shows_code(focus.table) {
            // It is on what holds the rows, and names the one that is to blame.
            let row = view.holder_of_code(focus.table).unwrap_or(Layout::TOTAL);
            let cause = focus.table.cause_of(focus.column);
            let count = cause.map(|cause| focus.table.columns[cause].index);
            let verdicts = self.requests.verdicts();
            let verdict = verdicts.judge_with_count(&focus.shown.frame, row, count)?;
            return Some((row, verdict));
        }
        let layout = &focus.table.layout;
        let mut rows = vec![focus.row];
        if focus.row == Layout::TOTAL {
            rows.extend(layout.rows_at(Level::L3));
        } else {
            rows.extend(layout.holder(focus.row, Level::L3));
            rows.dedup();
        }
        rows.into_iter()
            .find_map(|row| Some((row, self.judge(row)?)))
    }

    pub fn judge(&self, row: usize) -> Option<Verdict> {
        let shown = self.timeline.history.current()?;
        self.requests.verdicts().judge(&shown.frame, row)
    }

    /// Why no more samples come, what is wrong with a recording, and the plan's notes.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(why) = self.requests.why_ended() {
            notes.push(format!("{why}; the history stays until you quit"));
        } else if self.have_tasks_ended() {
            notes.push("what was chosen has ended; Esc goes back".to_owned());
        } else if let Some(name) = self.awaited_cgroup() {
            notes.push(format!("nothing is counted until cgroup `{name}` returns"));
        }
        if let Some(playback) = &self.timeline.playback {
            notes.extend(playback.damage.clone());
        }
        notes.extend_from_slice(&self.plan().notes);
        notes
    }

    /// Whether the process or thread that is being counted is gone.
    pub fn have_tasks_ended(&self) -> bool {
        !self.requests.is_recording() && self.newest().is_some_and(|newest| newest.tasks.have_ended)
    }

    /// The newest sample of what was asked for.
    fn newest(&self) -> Option<&Sample> {
        let newest = self.timeline.whole().heads().next_back()?;
        let mut beside = newest.beside.iter();
        let asked = beside.find(|other| Arc::ptr_eq(&other.plan, &self.requests.plan));
        Some(asked.unwrap_or(newest))
    }

    /// Whether the screen still has other rows than those that were asked for.
    pub fn awaits_rows(&self) -> bool {
        let request = &self.navigation.view.request;
        self.requests.sampler().is_ok()
            && self.timeline.history.is_following()
            && !has_rows_of(self.plan(), request)
    }

    /// The cgroup of `-G`, for as long as it is removed. A file has nothing to wait for.
    fn awaited_cgroup(&self) -> Option<&str> {
        let newest = self.newest()?;
        if self.timeline.playback.is_some() || !newest.tasks.is_cgroup_removed {
            return None;
        }
        newest.plan.target.cgroup()
    }

    /// The plan of what is on the screen.
    pub fn plan(&self) -> &Plan {
        match self.timeline.history.current() {
            Some(shown) => shown.frame.plan(),
            None => &self.requests.plan,
        }
    }

    /// The chosen cell, once there are values.
    pub fn focus(&self) -> Option<Focus<'_>> {
        self.navigation.focus(self.timeline.history.current()?)
    }

    /// Moves among the rows and columns, once there are any.
    pub fn navigate(&mut self, change: impl FnOnce(&mut Navigation, Focus)) {
        let shown = self.timeline.history.current();
        if let Some(focus) = shown.and_then(|shown| self.navigation.focus(shown)) {
            change(&mut self.navigation, focus);
        }
    }

    pub fn step_interval(&mut self, by: isize) -> Result<()> {
        let interval = self.timeline.next_interval(by);
        self.requests.sampler()?.send(Command::Interval(interval));
        self.timeline.interval = Some(interval);
        Ok(())
    }

    pub fn seek_spike(&mut self, direction: isize) {
        let Some(focus) = self.focus() else { return };
        if let Some(at) = self.timeline.find_spike(focus, direction) {
            return self.timeline.seek(at);
        }
        let side = if direction < 0 { "earlier" } else { "later" };
        let heading = focus.table.column(focus.column).heading();
        self.chrome.tell(format!("No {side} spike in {heading}"));
    }

    pub fn load_baseline(&mut self, path: &Path) -> Result<String> {
        let baseline = Baseline::load(path, self.plan())?;
        let message = format!("Baseline: {}. B drops it", baseline.name);
        self.timeline.baseline = Some(baseline);
        Ok(message)
    }

    /// Asks for what the view needs, if that has changed.
    pub fn send_request(&mut self) {
        let request = self.navigation.view.request.clone();
        if request == self.requests.last_sent {
            return;
        }
        let outcome = if self.timeline.playback.is_some() {
            self.timeline.select(request.selection.clone())
        } else {
            self.requests.sampler().map(|sampler| {
                sampler.send(Command::Request(request.clone()));
                self.timeline.history.follow();
            })
        };
        match outcome {
            Ok(()) => self.requests.last_sent = request,
            Err(error) => {
                self.navigation.view.request = self.requests.last_sent.clone();
                self.chrome.report(Err(error));
            }
        }
        self.refresh();
    }
}

fn tree_at<'a>(
    trees: &'a Option<Trees>,
    view: &ViewState,
    focus: Focus<'a>,
) -> Option<RowTree<'a>> {
    let trees = trees.as_ref()?;
    if !view.shows_nodes(focus.table) {
        return None;
    }
    trees.of_row(&focus.shown.frame, focus.row)
}
