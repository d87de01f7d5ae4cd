//! Opens a view, with the rows that it is about. Most are about CPUs, but `neighbours` is about cgroups.

use anyhow::{Context, Result};
use pmctop_core::derive::Level;
use pmctop_core::plan::{Busiest, Request, Target};

use super::navigation::Navigation;
use super::playback::Playback;
use super::requests::Requests;
use super::view_state::ViewState;

/// A view of tasks or sockets brings its own rows, unless tasks or code are shown already. The next view gets the
/// earlier rows back, so that stepping through the tabs does not leave the user among cgroups.
pub fn open(navigation: &mut Navigation, requests: &Requests, name: &str) {
    if let Some(earlier) = navigation.view.before_own_rows.take() {
        navigation.view = *earlier;
    }
    let request = &navigation.view.request;
    let is_of_cpus = request.profile.is_none() && request.target.task_kind().is_none();
    let kind = requests.definitions().tasks_of_view(name);
    if let Some(kind) = kind
        && is_of_cpus
        && requests.check_tasks().is_ok()
    {
        let target = Target::Busiest(Busiest {
            cpus: request.target.cpu_list().cloned(),
            within: request.target.cgroup().map(str::to_owned),
            ..Busiest::all(kind)
        });
        let request = Request {
            target,
            ..request.clone()
        };
        let default_column = &navigation.view.default_column;
        let own = ViewState::new(request, Level::of_tasks(kind), default_column);
        let earlier = std::mem::replace(&mut navigation.view, own);
        navigation.view.before_own_rows = Some(Box::new(earlier));
    } else if is_of_cpus
        && navigation.view.level != Level::Box
        && requests
            .definitions()
            .rows_of_view(name)
            .map(Level::of_view)
            == Some(Level::Socket)
    {
        let default_column = &navigation.view.default_column;
        let own = ViewState::new(request.clone(), Level::Socket, default_column);
        let earlier = std::mem::replace(&mut navigation.view, own);
        navigation.view.before_own_rows = Some(Box::new(earlier));
    }
    navigation.open_view(name);
    navigation.view.is_ranked = kind.is_some();
}

/// The name of the first view that is about tasks.
pub fn of_tasks(requests: &Requests, playback: Option<&Playback>) -> Result<String> {
    let definitions = requests.definitions();
    let mut names = requests.views(playback).iter().map(|view| &view.name);
    let found = names.find(|name| definitions.tasks_of_view(name).is_some());
    found
        .cloned()
        .context("there is no view of neighbours here")
}
