//! The columns of what the user lists with `-M`: metrics, groups, views and formulas.

use pmctop_catalog::definitions::Metric;
use pmctop_catalog::name::{excerpt, is_valid, same};
use pmctop_catalog::yaml::Text;

use super::column_requests::ColumnRequests;
use super::variants::{Check, WantedColumn};
use super::{Kind, MachineCatalog};
use crate::{Error, Result};

/// What perf's commonest names stand for where no vendor's table is installed.
const WITHOUT_TABLES: [(&str, &str); 3] = [
    ("TopdownL1", "topdown"),
    ("TopdownL2", "topdown2"),
    ("CPI", "CPI=cycles/instructions"),
];

/// The name, if it has one, and the formula of an item of `-M` that is not just a name.
pub fn formula_in(item: &str) -> Option<(Option<&str>, &str)> {
    let is_name = |text: &str| text.starts_with(char::is_alphabetic) && is_valid(text);
    match item.split_once('=') {
        Some((name, formula)) if is_name(name.trim()) && !formula.starts_with('=') => {
            Some((Some(name.trim()), formula.trim()))
        }
        _ if item.is_empty() || is_valid(item) => None,
        _ => Some((None, item)),
    }
}

impl MachineCatalog<'_> {
    /// Adds the columns of one item.
    pub(super) fn add_metrics(
        &self,
        wanted: &mut ColumnRequests,
        item: &str,
        task: bool,
        check: Check,
    ) -> Result<()> {
        let members = self.metrics_named(item);
        let mut columns = Vec::new();
        if !members.is_empty() {
            for member in members.into_iter().filter(|own| !wanted.has(own, true)) {
                columns.push(self.metric(member, task, check)?);
            }
        } else if let Some((name, formula)) = formula_in(item) {
            let mut numbered = (1..).map(|number| format!("formula_{number}"));
            let free = numbered.find(|own| !wanted.has(own, true) && !self.is_taken(own));
            let own_name = name.map_or(free.unwrap_or_default(), str::to_owned);
            if self.is_taken(&own_name) || wanted.has(&own_name, true) {
                let why = format!("`{own_name}` already names something; choose another name");
                return Err(Error::Usage(why));
            }
            let title = name.unwrap_or(formula);
            columns.push(self.formula(&own_name, title, formula, task, check)?);
        } else if !self.views(&|name| same(name, item)).is_empty() {
            let view = self.named_view(item, task, check)?.columns.into_iter();
            columns.extend(view.filter(|own| own.column.kind == Kind::Metric));
            // Beside other metrics, a tree's nodes are plain columns.
            columns.retain(|own| !own.column.is_resting());
            columns.iter_mut().for_each(|own| own.column.node = None);
        } else if let Some((_, ours)) = WITHOUT_TABLES.iter().find(|own| same(own.0, item)) {
            return self.add_metrics(wanted, ours, task, check);
        } else {
            return Err(self.unknown_metric(item));
        }
        columns.retain(|own| !wanted.has(&own.column.name, true));
        wanted.columns.extend(columns);
        Ok(())
    }

    /// The names in vendors' tables are free, so that installing those breaks no command line.
    fn is_taken(&self, name: &str) -> bool {
        let mut entries = self.resolvers.iter().filter_map(|own| own.names.get(name));
        entries.any(|entry| !entry.file.is_table())
    }

    fn formula(
        &self,
        name: &str,
        title: &str,
        formula: &str,
        task: bool,
        check: Check,
    ) -> Result<WantedColumn> {
        let first = &self.resolvers[0];
        let program = (first.names.compile(formula, self.conditions(task)))
            .map_err(|error| Error::Usage(format!("in `{}`: {error}", excerpt(formula))))?;
        // A name that only a term brings in is one that this CPU lacks, and no mistake of the user's.
        for input in program.inputs.iter().filter(|own| formula.contains(*own)) {
            let mut resolvers = self.resolvers.iter();
            if resolvers.all(|own| own.definition(input).is_none()) {
                let why = if formula.contains(&format!("{input}-")) {
                    format!(
                        "no event is named `{input}`; a `-` subtracts, so write a name's dashes as `_`"
                    )
                } else {
                    first.unknown(input)
                };
                return Err(Error::Usage(format!("in `{}`: {why}", excerpt(formula))));
            }
        }
        let metric = Metric {
            title: Some(title.to_owned()),
            ..Text::new(formula).into()
        };
        self.column_of_metric(name, &metric, &|_| Some(&metric), task, check)
    }
}
