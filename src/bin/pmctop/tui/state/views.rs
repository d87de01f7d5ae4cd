//! Choosing what is counted.

use pmctop_catalog::name::same;
use pmctop_core::plan::{OfferedView, Selection};
use pmctop_core::sampler::Command;

use super::{App, Origin};

/// The views that most CPUs have come first among the tabs, in this order.
const USUAL_VIEWS: [&str; 10] = [
    "overview", "topdown", "branches", "l2", "l3", "memory", "tlb", "flops", "power", "system",
];

impl App {
    pub fn views(&self) -> &[OfferedView] {
        self.views.get_or_init(|| {
            let mut views = self.definitions().offered_views();
            views.retain(|view| self.playback().is_none_or(|playback| playback.has(view)));
            let rank =
                |view: &OfferedView| USUAL_VIEWS.iter().position(|&usual| usual == view.name);
            // With no counters, the one view that works should not be the last tab.
            let first = self.first_view.as_deref().filter(|&name| name == "system");
            views
                .sort_by_key(|view| (Some(&*view.name) != first, rank(view).unwrap_or(usize::MAX)));
            views
        })
    }

    /// The view that is shown, or that is about to be.
    pub fn view_index(&self) -> Option<usize> {
        let asked = self
            .place
            .request
            .selection
            .view
            .as_deref()
            .filter(|_| self.history.is_following());
        let name = asked.or(self.plan().view_name())?;
        self.views().iter().position(|view| same(&view.name, name))
    }

    pub fn open_view(&mut self, name: &str) {
        self.place.request.selection = Selection::view(name);
        self.last_tab = None;
    }

    pub fn open_view_at(&mut self, index: usize) {
        if let Some(name) = self.views().get(index).map(|view| view.name.clone()) {
            self.open_view(&name);
            self.last_tab = Some(index);
        }
    }

    /// Goes on from the last tab that was tried, so that one which cannot be counted is no wall.
    pub fn step_view(&mut self, by: isize) {
        let from = self
            .last_tab
            .or(self.view_index())
            .map_or(-1, |index| index as isize);
        self.open_view_at((from + by).rem_euclid(self.views().len().max(1) as isize) as usize);
    }

    /// Asks the sampler for what the place needs, if that has changed.
    pub fn send_request(&mut self) {
        if self.place.request == self.requested {
            return;
        }
        let request = self.place.request.clone();
        match &mut self.origin {
            Origin::Live { sampler_handle, .. } => {
                sampler_handle.send(Command::Request(request));
                self.history.follow();
            }
            Origin::Replay(playback) => match playback.select(request.selection) {
                Ok(()) => {
                    let at = self.history.shown_times().end;
                    self.history = playback.outline();
                    self.seek(at);
                }
                Err(error) => {
                    self.place.request = self.requested.clone();
                    self.report(Err(error));
                }
            },
        }
        self.requested = self.place.request.clone();
        self.refresh();
    }

    pub(super) fn counts_what_was_asked(&self) -> bool {
        let (asked, plan) = (&self.place.request, &self.plan);
        let has = |name: &str| {
            plan.columns
                .iter()
                .any(|column| same(&column.name, name.trim()))
        };
        asked.target == plan.target
            && asked
                .selection
                .view
                .as_ref()
                .is_none_or(|view| plan.view_name().is_some_and(|name| same(name, view)))
            && asked
                .selection
                .metrics
                .iter()
                .flat_map(|list| list.split(','))
                .all(has)
    }
}
