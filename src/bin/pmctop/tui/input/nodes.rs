//! The keys that mean something else in the top-down tree.

use anyhow::{Result, ensure};

use super::action::{Action, Targets};
use crate::tui::state::app::App;
use crate::tui::state::{drill, nodes};

/// `None` if the tree is not shown, or the action is the same there.
pub fn perform(app: &mut App, targets: &Targets, action: Action) -> Option<Result<()>> {
    app.node_tree()?;
    match action {
        Action::Rows(by) => move_node(app, by),
        Action::Pages(by) => move_node(app, by * targets.page.max(1) as isize),
        Action::Columns(by) => app.navigate(|navigation, focus| navigation.move_row(focus, by)),
        Action::Enter => return Some(enter(app)),
        Action::Functions => return Some(show_causes(app)),
        Action::RemoveColumn => app.chrome.tell("Nodes cannot be removed; Enter closes one"),
        _ => return None,
    }
    Some(Ok(()))
}

fn move_node(app: &mut App, by: isize) {
    app.navigate_nodes(|navigation, focus, tree| navigation.move_node(focus, tree, by));
}

/// Opens or closes the chosen node, or from a leaf goes to its functions.
fn enter(app: &mut App) -> Result<()> {
    let Some((focus, tree)) = app.node_tree() else {
        return Ok(());
    };
    let Some(node) = nodes::chosen(focus, &tree) else {
        return Ok(());
    };
    if app.awaits_rows() {
        return Ok(());
    }
    if tree.nodes[node].children.is_empty() {
        return show_causes(app);
    }
    let is_open = tree.nodes[node].is_open;
    let why = "a recording has only the nodes that were counted; give --depth to `pmctop record`";
    ensure!(!app.requests.is_recording(), why);
    app.requests.sampler()?;
    let mut has_changed = true;
    app.navigate_nodes(|navigation, focus, tree| {
        navigation.choose_column(focus, focus.column);
        if is_open {
            has_changed = navigation.close_node(tree, node);
        } else {
            navigation.open_node(tree, node);
        }
    });
    if !has_changed {
        let why =
            "pmctop keeps this node open, as the tree needs its children. f finds its functions";
        app.chrome.tell(why);
    }
    Ok(())
}

fn show_causes(app: &mut App) -> Result<()> {
    let Some((focus, tree)) = app.node_tree() else {
        return Ok(());
    };
    let event = nodes::chosen(focus, &tree).and_then(|node| tree.event_to_sample(node));
    match event.map(str::to_owned) {
        Some(event) => drill::show_functions_of_event(app, &event),
        None => anyhow::bail!("no event can be sampled for this node"),
    }
}
