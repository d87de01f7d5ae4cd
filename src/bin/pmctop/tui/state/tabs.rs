//! The tabs, one for each view, and moving among them.

use anyhow::Result;
use pmctop_core::plan::OfferedView;

use super::app::App;
use super::views;

impl App {
    pub fn views(&self) -> &[OfferedView] {
        self.requests.views(self.timeline.playback.as_ref())
    }

    /// The tab that is shown, or that is about to be.
    pub fn view_index(&self) -> Option<usize> {
        let mut name = self.plan().view_name();
        if self.timeline.history.is_following() {
            name = self
                .navigation
                .view
                .request
                .selection
                .view
                .as_deref()
                .or(name);
        }
        let name = name?;
        self.views()
            .iter()
            .position(|view| pmctop_catalog::name::same(&view.name, name))
    }

    pub fn open_view(&mut self, name: &str) {
        views::open(&mut self.navigation, &self.requests, name);
    }

    /// Opens the view that ranks the containers. Esc comes back.
    pub fn show_neighbours(&mut self) -> Result<()> {
        let name = views::of_tasks(&self.requests, self.timeline.playback.as_ref())?;
        if self.navigation.view.request.selection.view.as_ref() != Some(&name) {
            self.navigation.remember();
            self.open_view(&name);
        }
        Ok(())
    }

    pub fn open_tab(&mut self, index: usize) {
        if let Some(name) = self.views().get(index).map(|view| view.name.clone()) {
            self.open_view(&name);
            self.navigation.last_tab = Some(index);
        }
    }

    /// Goes on from the last tab that was tried, so that the user can get past one that cannot be counted.
    pub fn step_tab(&mut self, by: isize) {
        let from = self.navigation.last_tab.or(self.view_index());
        let to = from.map_or(-1, |index| index as isize) + by;
        self.open_tab(to.rem_euclid(self.views().len().max(1) as isize) as usize);
    }
}
