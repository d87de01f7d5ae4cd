//! `pmctop list`

use std::process::ExitCode;

use anyhow::Result;
use pmctop_catalog::name::{Folded, excerpt};
use pmctop_core::catalog::built_in;
use pmctop_core::output::Format;
use pmctop_core::plan::{MachineCatalog, OfferedView, Target};
use serde_json::{Value, json};

use crate::listing::Listing;
use crate::options::{OutputOptions, SourceOptions};
use crate::session::Session;
use crate::sink::tell;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pmctop list views
  pmctop list metrics hitrate --family haswell
  pmctop list events l2 --family zen2 --format json")]
pub struct List {
    #[arg(value_enum, ignore_case = true)]
    what: What,
    /// Only those with this in their name or title; `*` stands for any text. With one, events are also
    /// looked for among the kernel's and libpfm4's
    pattern: Option<String>,
    /// For this family, and not for this machine
    #[arg(long, conflicts_with = "demo")]
    family: Option<String>,
    #[command(flatten)]
    output: OutputOptions,
    #[command(flatten)]
    source: SourceOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum What {
    Families,
    Views,
    Metrics,
    Events,
}

impl What {
    fn noun(self) -> &'static str {
        match self {
            Self::Families => "family",
            Self::Views => "view",
            Self::Metrics => "metric",
            Self::Events => "event",
        }
    }
}

impl List {
    pub fn run(self) -> Result<ExitCode> {
        pmctop_drivers::libpfm::allow_other_cpus();
        let session = Session::open(&SourceOptions {
            demo: self.family.or(self.source.demo.clone()),
            ..self.source
        })?;
        if matches!(self.what, What::Metrics | What::Events) {
            session.catalog.load_tables()?;
        }
        let definitions = session.definitions();
        let mut listing = match self.what {
            What::Families => families(),
            What::Views => {
                let mut offered = definitions.offered_views();
                session
                    .source()
                    .try_views(&definitions, &Target::Machine, None, &mut offered);
                views(&offered, self.output.format)
            }
            What::Metrics => metrics(&definitions),
            What::Events => events(&definitions, self.pattern.is_some()),
        };
        if let Some(pattern) = &self.pattern {
            let pattern = Folded(pattern).to_string();
            let matches =
                |value: &Value| contains_pattern(value.as_str().unwrap_or_default(), &pattern);
            // The first two values of a record are its name and its title.
            listing
                .records
                .retain(|record| record.iter().take(2).any(matches));
        }
        if listing.records.is_empty()
            && let Some(pattern) = &self.pattern
        {
            tell(format_args!(
                "no {} matches `{}`",
                self.what.noun(),
                excerpt(pattern)
            ));
            if self.output.format == Format::Table {
                return Ok(ExitCode::SUCCESS);
            }
        }
        listing.print(&self.output)
    }
}

/// Whether a text holds a pattern that has been folded, in which `*` stands for any text.
fn contains_pattern(text: &str, pattern: &str) -> bool {
    let text = Folded(text).to_string();
    let mut rest = text.as_str();
    for part in pattern.split('*') {
        match rest.split_once(part) {
            Some((_, after)) => rest = after,
            None => return false,
        }
    }
    true
}

fn families() -> Listing {
    let mut all = built_in().all_hardware();
    all.dedup_by(|variant, first| variant.name == first.name);
    let record = |hardware: &pmctop_catalog::family::CpuModel| {
        let family = &hardware.family;
        let variants: std::collections::BTreeSet<_> = family
            .cpus
            .iter()
            .filter_map(|models| models.variant.as_ref())
            .collect();
        vec![
            json!(hardware.name),
            json!(family.title),
            json!(hardware.models.vendor),
            json!(variants),
            json!(family.checked),
        ]
    };
    Listing {
        keys: &["name", "title", "vendor", "variants", "checked"],
        in_table: &["name", "title", "variants"],
        records: all.iter().map(record).collect(),
    }
}

fn views(views: &[OfferedView], format: Format) -> Listing {
    let record = |view: &OfferedView| {
        let obstacle = view.obstacle.as_ref();
        // A table has room for one text, and what a view would show matters less than why it cannot.
        let about = match obstacle {
            Some(obstacle) if format == Format::Table => format!("Unavailable: {obstacle}"),
            _ => view.about.clone(),
        };
        vec![
            json!(view.name),
            json!(view.title),
            json!(view.metrics),
            json!(about),
            json!(obstacle.map(ToString::to_string)),
        ]
    };
    Listing {
        keys: &["name", "title", "metrics", "about", "unavailable"],
        in_table: &["name", "title", "about"],
        records: views.iter().map(record).collect(),
    }
}

fn metrics(definitions: &MachineCatalog) -> Listing {
    let record = |metric: pmctop_core::plan::Column| {
        let range = metric
            .range
            .map(|end| (end.abs() < f64::MAX).then_some(end));
        vec![
            json!(metric.name),
            json!(metric.heading()),
            json!(metric.measure),
            json!(range),
            json!(metric.formula),
            json!(metric.about),
            json!(metric.uncertain),
            json!(definitions.parent_of(&metric.name)),
            json!(definitions.threshold_of(&metric.name)),
            json!(definitions.groups_of(&metric.name)),
        ]
    };
    Listing {
        keys: &[
            "name",
            "title",
            "unit",
            "range",
            "formula",
            "about",
            "uncertain",
            "parent",
            "threshold",
            "groups",
        ],
        in_table: &["name", "title", "unit", "parent", "about"],
        records: definitions
            .offered_metrics()
            .into_iter()
            .map(record)
            .collect(),
    }
}

fn events(definitions: &MachineCatalog, is_search: bool) -> Listing {
    let record = |event: pmctop_core::plan::EventInfo| {
        let config = event.config.map(|words| format!("{:#x}", words[0]));
        let config1 = match event.config {
            Some(words) if words[1] != 0 => Some(format!("{:#x}", words[1])),
            _ => None,
        };
        vec![
            json!(event.name),
            json!(event.vendor),
            json!(event.unit),
            json!(config),
            json!(config1),
            json!(event.from),
            json!(event.uncertain),
            json!(event.about),
        ]
    };
    Listing {
        keys: &[
            "name",
            "vendor",
            "pmu",
            "config",
            "config1",
            "from",
            "uncertain",
            "about",
        ],
        in_table: &["name", "vendor", "pmu", "config", "config1", "from"],
        records: definitions
            .list_events(is_search)
            .into_iter()
            .map(record)
            .collect(),
    }
}
