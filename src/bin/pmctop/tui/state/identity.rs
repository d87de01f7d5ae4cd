//! What a row's label leaves out: a cgroup's whole path, or a process's command line.
//!
//! A command line may hold a password. So it is read only to be shown, and is in no sample and no export.

use pmctop_core::derive::RowId;

use super::app::App;
use super::navigation::Focus;

/// Enough for the dialog, where a command line can have megabytes.
const MAX_CHARACTERS: usize = 4096;

/// A heading and its text, if there is more to say of the chosen row.
pub fn of(app: &App, focus: Focus) -> Option<(&'static str, String)> {
    let process = match &focus.table.row(focus.row).id {
        RowId::Cgroup(path) => return Some(("Cgroup:", path.to_string())),
        RowId::Process(process) | RowId::Thread { process, .. } => process,
        _ => return Some(("Cgroup:", cgroup_path(app, app.plan().target.cgroup()?))),
    };
    let host = &app.requests.session().ok()?.host;
    let line = host.command_line(*process)?.join(" ");
    Some(("Command line:", line.chars().take(MAX_CHARACTERS).collect()))
}

/// The path of a cgroup that the user may have named by its label.
pub fn cgroup_path(app: &App, name: &str) -> String {
    let session = app.requests.session().ok();
    let path = session.and_then(|session| session.host.cgroup_path(name));
    path.unwrap_or_else(|| name.to_owned())
}
