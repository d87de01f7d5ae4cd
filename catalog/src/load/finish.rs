//! The last step of loading, once every file has been read: keeps the built-in names, and translates the metrics.

use super::metrics::translate::{Context, translate};
use super::{Loaded, Loader};
use crate::definitions::{DefinitionFile, File};
use crate::namespace::{Item, Namespace};
use crate::yaml::Text;

/// Whether a table's event takes the place of a built-in event of the same name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Precedence {
    /// It does if the user named the table.
    OverBuiltIn,
    UnderBuiltIn,
}

impl Loader<'_> {
    /// Whether it has read metrics, but no events for them.
    pub fn lacks_events(&self) -> bool {
        !self.metrics.is_empty() && self.loaded.tables.is_empty()
    }

    /// All that has been read. The metrics may also use the events of the `known` files.
    pub fn finish(mut self, known: &[&File], precedence: Precedence) -> Loaded {
        if !self.loaded.tables.is_empty() {
            self.keep_built_in_names(known, precedence);
        }
        let mut translated = Vec::new();
        if !self.metrics.is_empty() {
            for (core_type, _) in &self.hardware.cores {
                translated.extend(self.metrics_of(core_type, known));
            }
        }
        self.loaded.tables.extend(translated);
        self.loaded
    }

    /// No table replaces a built-in metric or term.
    fn keep_built_in_names(&mut self, known: &[&File], precedence: Precedence) {
        for (core_type, _) in &self.hardware.cores {
            let built_in = known.iter().copied().filter(|file| file.built_in);
            let names = Namespace::new(self.hardware, core_type, built_in);
            for table in &mut self.loaded.tables {
                table
                    .definitions
                    .events
                    .0
                    .retain(|(name, _)| match names.get(name) {
                        Some(entry) => {
                            matches!(entry.item, Item::Event(_))
                                && precedence == Precedence::OverBuiltIn
                        }
                        None => true,
                    });
            }
        }
    }

    fn metrics_of(&self, core_type: &str, known: &[&File]) -> Vec<File> {
        let is_hybrid = self.hardware.cores.len() > 1;
        let files = known.iter().copied().chain(&self.loaded.tables);
        let context = Context {
            model: self.model,
            hardware: self.hardware,
            core_type,
            names: &Namespace::new(self.hardware, core_type, files),
            latencies: &self.latencies,
        };
        let mut own = Vec::new();
        for (file, (_, metrics)) in self.metrics.iter().enumerate() {
            // A CPU with one core type takes a hybrid table's only part.
            let mut types = metrics
                .iter()
                .filter_map(|metric| metric.core_type.as_deref());
            let first_type = types.next();
            let takes_any_part = !is_hybrid && types.all(|other| Some(other) == first_type);
            for metric in metrics {
                if takes_any_part
                    || metric
                        .core_type
                        .as_ref()
                        .is_none_or(|name| name == core_type)
                {
                    own.push((file, metric));
                }
            }
        }
        let mut families = Vec::new();
        if is_hybrid {
            families.push(Text::new(&format!("{}/{core_type}", self.hardware.name)));
        }
        let as_file = |(file, definitions): (usize, DefinitionFile)| {
            let definitions = DefinitionFile {
                families: families.clone(),
                ..definitions
            };
            File::in_memory(&self.metrics[file].0, definitions)
        };
        translate(&context, own.into_iter())
            .into_iter()
            .map(as_file)
            .collect()
    }
}
