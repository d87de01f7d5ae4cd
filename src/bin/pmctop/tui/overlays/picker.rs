//! A list to search and choose from: the views, or the metrics and events.

use std::collections::HashSet;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

use super::{Accept, Field, Outcome, Overlay, movement, submit};
use crate::tui::canvas::{Canvas, Cut, scroll_to, width};
use crate::tui::state::App;

struct Item {
    name: String,
    about: String,
    /// Shown for the chosen item only.
    more: String,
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
        }
    }
}

fn folded(text: &str) -> String {
    text.to_lowercase().replace('-', "_")
}

pub struct Picker {
    title: &'static str,
    items: Vec<Item>,
    found: Vec<usize>,
    chosen: usize,
    field: Field,
    /// What Enter does with text that matches nothing, if it takes any.
    free_text: Option<&'static str>,
    accept: Accept,
}

pub fn views(app: &App) -> Picker {
    let item = |view: &pmctop_core::plan::OfferedView| {
        let about = if view.about.is_empty() {
            &view.title
        } else {
            &view.about
        };
        Item::new(
            &view.name,
            about.clone(),
            format!("{}: {}", view.title, view.metrics.join(", ")),
        )
    };
    let accept = |app: &mut App, name: &str| {
        app.open_view(name);
        Ok(String::new())
    };
    let picker = Picker::new(
        "Views",
        app.views().iter().map(item).collect(),
        None,
        accept,
    );
    Picker {
        chosen: app.view_index().unwrap_or(0),
        ..picker
    }
}

pub fn columns(app: &App) -> Picker {
    let definitions = app.definitions();
    let metrics = definitions.offered_metrics().into_iter();
    let mut items: Vec<_> = metrics
        .map(|metric| {
            Item::new(
                &metric.name,
                metric.about,
                format!("Metric: {}", metric.formula),
            )
        })
        .collect();
    let mut seen = HashSet::new();
    for event in definitions
        .list_events(true)
        .into_iter()
        .filter(|event| seen.insert(event.name.clone()))
    {
        let vendor = event
            .vendor
            .map(|name| format!(" {name}"))
            .unwrap_or_default();
        let more = format!(
            "Event{vendor} of the unit {}, from {}",
            event.unit, event.from
        );
        items.push(Item::new(
            &event.name,
            event.about.unwrap_or_else(|| format!("Event{vendor}")),
            more,
        ));
    }
    let free_text = "Enter adds this as an event or a formula, as in `mpki = 1000 * branch_misses / instructions`";
    Picker::new(
        "Add a column: search, or type an event or a formula",
        items,
        Some(free_text),
        App::add_column,
    )
}

impl Picker {
    fn new(
        title: &'static str,
        items: Vec<Item>,
        free_text: Option<&'static str>,
        accept: Accept,
    ) -> Self {
        Self {
            title,
            found: (0..items.len()).collect(),
            items,
            chosen: 0,
            field: Field::default(),
            free_text,
            accept,
        }
    }

    /// Items with every word; those that have the text in their name come first.
    fn search(&mut self, app: &mut App) -> Outcome {
        let text = folded(self.field.text.trim());
        // An operator makes it a formula, which would otherwise match the metrics that hold it.
        let is_formula = self.free_text.is_some()
            && (text.contains(['/', '*', '+', '=', '(']) || text.contains(" _ "));
        let has_all = |item: &Item| {
            !is_formula
                && text
                    .split_whitespace()
                    .all(|word| item.words.contains(word))
        };
        self.found = (0..self.items.len())
            .filter(|&index| has_all(&self.items[index]))
            .collect();
        self.found.sort_by_cached_key(|&index| {
            let name = folded(&self.items[index].name);
            (
                name != text,
                !name.starts_with(&text),
                !name.contains(&text),
            )
        });
        (self.chosen, app.message) = (0, None);
        Outcome::Stay
    }

    fn item(&self, position: usize) -> Option<&Item> {
        self.found.get(position).map(|&index| &self.items[index])
    }
}

impl Overlay for Picker {
    fn draw(&self, _: &App, canvas: &mut Canvas, area: Rect) {
        let (theme, mut panel) = (canvas.theme, canvas.dialog(area, self.title, 110, 32));
        canvas.text_right(
            &mut panel.bottom,
            &format!(" {} of {} ", self.found.len(), self.items.len()),
            theme.faint,
        );
        let mut inside = panel.inside;
        self.field.draw(canvas, inside.cut_top(1));
        canvas.fill(inside.cut_top(1), '─', theme.border);
        let Some(chosen) = self.item(self.chosen) else {
            return canvas.paragraph(
                &mut inside,
                self.free_text.unwrap_or("Nothing matches"),
                theme.faint,
            );
        };
        canvas.paragraph(&mut inside.cut_bottom(2), &chosen.more, theme.faint);
        canvas.fill(inside.cut_bottom(1), '─', theme.border);
        let visible = usize::from(inside.height);
        let first = scroll_to(
            self.chosen.saturating_sub(visible / 2),
            self.chosen,
            visible,
            self.found.len(),
        );
        let widest = self
            .found
            .iter()
            .map(|&index| width(&self.items[index].name))
            .max()
            .unwrap_or(0);
        for (position, item) in
            (first..first + visible).filter_map(|position| Some((position, self.item(position)?)))
        {
            let whole = inside.cut_top(1);
            let mut line = whole;
            canvas.text(
                &mut line.cut_left(widest.min(whole.width / 2)),
                &item.name,
                theme.strong,
            );
            line.cut_left(2);
            canvas.text(&mut line, &item.about, theme.text);
            if position == self.chosen {
                canvas.buffer.set_style(whole, theme.selected);
            }
        }
    }

    fn key(&mut self, key: KeyEvent, app: &mut App) -> Outcome {
        if let Some(by) = movement(key) {
            self.chosen = self
                .chosen
                .saturating_add_signed(by)
                .min(self.found.len().saturating_sub(1));
            return Outcome::Stay;
        }
        match key.code {
            KeyCode::Esc => Outcome::Close,
            KeyCode::Enter => {
                let typed = self.free_text.map(|_| &self.field.text);
                let Some(text) = self.item(self.chosen).map(|item| &item.name).or(typed) else {
                    return Outcome::Stay;
                };
                submit(self.accept, text, app)
            }
            _ => {
                self.field.key(key);
                self.search(app)
            }
        }
    }

    fn paste(&mut self, text: &str, app: &mut App) -> Outcome {
        self.field.paste(text);
        self.search(app)
    }

    fn hints(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("type", "to search"),
            ("↑↓", "choose"),
            ("Enter", "accept"),
            ("Esc", "close"),
        ]
    }
}
