//! The chosen node of the top-down tree, and the nodes that the user has opened.
//!
//! This screen is the table turned on its side: a node is a column, and it shows one row at a time.

use pmctop_catalog::name::same;
use pmctop_core::derive::Layout;
use pmctop_core::tree::RowTree;

use super::navigation::{Focus, Navigation};

/// The table's column of a node, if it has values.
pub fn column_of(focus: Focus, tree: &RowTree, node: usize) -> Option<usize> {
    let mut columns = focus.table.columns.iter();
    columns.position(|column| column.index == tree.nodes[node].column)
}

pub fn chosen(focus: Focus, tree: &RowTree) -> Option<usize> {
    let column = focus.table.columns[focus.column].index;
    tree.nodes.iter().position(|node| node.column == column)
}

impl Navigation {
    /// Stays on the bottleneck until the user chooses a node, and goes back to it if that node goes.
    pub fn keep_node(&mut self, focus: Focus, tree: &RowTree) {
        let view = &mut self.view;
        let is_chosen = |node: usize| tree.column(node).name == view.column;
        view.follows_bottleneck |= !tree.counted().any(is_chosen);
        let bottleneck = tree.bottleneck().pop().or(tree.counted().next());
        if let Some(node) = bottleneck
            && view.follows_bottleneck
        {
            view.column.clone_from(&tree.column(node).name);
        }
        // The tree is followed for one row, which so must not change with each interval.
        if focus.row != Layout::TOTAL {
            view.follows_worst = false;
        }
    }

    pub fn move_node(&mut self, focus: Focus, tree: &RowTree, by: isize) {
        let columns: Vec<_> = tree
            .counted()
            .filter_map(|node| column_of(focus, tree, node))
            .collect();
        let from = columns.iter().position(|&column| column == focus.column);
        let to = from.unwrap_or(0).saturating_add_signed(by);
        if let Some(&column) = columns.get(to).or(columns.last()) {
            self.choose_column(focus, column);
        }
    }

    pub fn open_node(&mut self, tree: &RowTree, node: usize) {
        let opened = &mut self.view.request.selection.tree.opened;
        opened.push(tree.column(node).name.clone());
    }

    /// Closes a node and all below it. False if the user had opened none of those.
    pub fn close_node(&mut self, tree: &RowTree, node: usize) -> bool {
        let opened = &mut self.view.request.selection.tree.opened;
        let before = opened.len();
        for other in 0..tree.nodes.len() {
            if tree.upwards(other).any(|above| above == node) {
                opened.retain(|name| !same(name, &tree.column(other).name));
            }
        }
        opened.len() < before
    }
}
