//! What lies over the panels and takes the keys until it closes.

use std::cell::Cell;
use std::collections::HashSet;

use pmctop_core::plan::{MachineCatalog, OfferedView};

use super::control_panel::ControlPanel;
use super::field::Field;

pub enum Overlay {
    Help(Scroll),
    Details(Scroll),
    Picker(Picker),
    Prompt(Question, Field),
    Controls(Box<ControlPanel>),
}

/// What a prompt asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Question {
    Filter,
    ViewName,
    BaselineFile,
    Time,
}

/// The first line in sight.
#[derive(Default)]
pub struct Scroll(Cell<usize>);

impl Scroll {
    pub fn move_by(&self, by: isize) {
        self.0.set(self.0.get().saturating_add_signed(by));
    }

    /// Keeps the last line at the foot of the room. Only drawing knows how many lines there are.
    pub fn within(&self, lines: usize, room: u16) -> usize {
        self.0
            .set(self.0.get().min(lines.saturating_sub(room.into())));
        self.0.get()
    }
}

pub struct Item {
    pub name: String,
    pub about: String,
    /// Shown for the chosen item only.
    pub more: String,
    /// It is a view that cannot work here.
    pub is_dimmed: bool,
    /// All three, as they are searched.
    words: String,
}

impl Item {
    fn new(name: &str, about: String, more: String) -> Self {
        Self {
            words: folded(&format!("{name} {about} {more}")),
            name: name.to_owned(),
            about,
            more,
            is_dimmed: false,
        }
    }
}

fn folded(text: &str) -> String {
    text.to_lowercase().replace('-', "_")
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Picking {
    View,
    /// Text that matches no item is taken as an event or a formula.
    Column,
}

/// A list to search and choose from.
pub struct Picker {
    pub picking: Picking,
    pub items: Vec<Item>,
    /// The items that match the field, the best first.
    pub found: Vec<usize>,
    /// A position in `found`.
    pub chosen: usize,
    pub field: Field,
}

impl Picker {
    pub fn of_views(views: &[OfferedView], chosen: usize) -> Self {
        let mut items = Vec::new();
        for view in views {
            let about = if view.about.is_empty() {
                &view.title
            } else {
                &view.about
            };
            let more = format!("{}: {}", view.title, view.metrics.join(", "));
            let mut item = Item::new(&view.name, about.clone(), more);
            if let Some(obstacle) = &view.obstacle {
                item.more = format!("Unavailable: {obstacle}");
                item.is_dimmed = true;
            }
            items.push(item);
        }
        Self::new(Picking::View, items, chosen)
    }

    pub fn of_columns(definitions: &MachineCatalog) -> Self {
        let mut items = Vec::new();
        for metric in definitions.offered_metrics() {
            items.push(Item::new(
                &metric.name,
                metric.about,
                format!("Metric: {}", metric.formula),
            ));
        }
        let mut seen = HashSet::new();
        for event in definitions.list_events(true) {
            if seen.insert(event.name.clone()) {
                let title = match event.vendor {
                    Some(name) => format!("Event {name}"),
                    None => "Event".to_owned(),
                };
                let more = format!("{title} of the unit {}, from {}", event.unit, event.from);
                items.push(Item::new(&event.name, event.about.unwrap_or(title), more));
            }
        }
        Self::new(Picking::Column, items, 0)
    }

    fn new(picking: Picking, items: Vec<Item>, chosen: usize) -> Self {
        Self {
            picking,
            found: (0..items.len()).collect(),
            items,
            chosen,
            field: Field::default(),
        }
    }

    /// Finds the items with every word of the field. Those that have the text in their name come first.
    pub fn search(&mut self) {
        self.chosen = 0;
        self.found.clear();
        let text = folded(self.field.text.trim());
        // A formula would otherwise match the metrics that hold it. Folding has made `-` into `_`.
        let has_operator = text.contains(['/', '*', '+', '=', '(']) || text.contains(" _ ");
        if self.picking == Picking::Column && has_operator {
            return;
        }
        for (index, item) in self.items.iter().enumerate() {
            if text
                .split_whitespace()
                .all(|word| item.words.contains(word))
            {
                self.found.push(index);
            }
        }
        self.found.sort_by_cached_key(|&index| {
            let name = folded(&self.items[index].name);
            (
                name != text,
                self.items[index].is_dimmed,
                !name.starts_with(&text),
                !name.contains(&text),
            )
        });
    }

    pub fn move_by(&mut self, by: isize) {
        let last = self.found.len().saturating_sub(1);
        self.chosen = self.chosen.saturating_add_signed(by).min(last);
    }

    pub fn item(&self, position: usize) -> Option<&Item> {
        self.found.get(position).map(|&index| &self.items[index])
    }
}
