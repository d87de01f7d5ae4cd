//! Columns that the user adds while it runs, and saving them as a view.
//!
//! Each is a small definition file, so it is checked, and later loaded, as any other.

use std::io::Write;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use pmctop_catalog::definitions::File;
use pmctop_catalog::name::{excerpt, same};
use pmctop_catalog::spec::{self, Privilege};
use pmctop_catalog::yaml;
use pmctop_core::plan::{Kind, Selection};
use pmctop_core::sampler::Command;
use pmctop_drivers::os;
use serde_json::json;

use super::{App, Focus, Origin};

/// A metric that no file has yet, as lines of YAML.
#[derive(Clone)]
pub struct Added {
    name: String,
    event: Option<String>,
    metric: String,
}

impl Added {
    fn formula(name: &str, title: &str, formula: &str) -> Self {
        let metric = format!(
            "  {name}:\n    title: {}\n    formula: {}\n",
            json!(title),
            json!(formula)
        );
        Self {
            name: name.to_owned(),
            event: None,
            metric,
        }
    }

    /// A view holds only metrics, so an event becomes its rate.
    fn rate(event: &str) -> Self {
        let stem = identifier(event);
        let mut added = Self::formula(
            &format!("{stem}_per_second"),
            &format!("{event}/s"),
            &format!("{stem}_event / seconds"),
        );
        added.metric += "    unit: per_second\n";
        Self {
            event: Some(format!("  {stem}_event: {}\n", json!(event))),
            ..added
        }
    }
}

fn identifier(text: &str) -> String {
    let words = text
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("_").to_ascii_lowercase();
    if name.starts_with(char::is_alphabetic) {
        name
    } else {
        format!("x{name}")
    }
}

fn is_name(text: &str) -> bool {
    text.starts_with(char::is_alphabetic)
        && text.len() <= 64
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
}

impl App {
    /// Adds a metric, an event, a formula or `name = formula`.
    pub fn add_column(&mut self, text: &str) -> Result<String> {
        let (text, definitions) = (text.trim(), self.definitions());
        let metric = |name: &str| {
            definitions
                .resolvers
                .iter()
                .find_map(|resolver| Some(resolver.names.metric(name)?.0))
        };
        let is_taken = |name: &str| {
            definitions
                .resolvers
                .iter()
                .any(|resolver| resolver.names.get(name).is_some())
        };
        let named = text
            .split_once('=')
            .filter(|(name, formula)| is_name(name.trim()) && !formula.starts_with('='));
        let added = match (metric(text), named) {
            (Some(name), _) => return Ok(self.show_metric(name.to_owned())),
            (_, Some((name, _)))
                if is_taken(name.trim())
                    && !self
                        .added
                        .iter()
                        .any(|added| same(&added.name, name.trim())) =>
            {
                bail!(
                    "`{}` already names something; choose another name",
                    name.trim()
                )
            }
            (_, Some((name, formula))) => Added::formula(name.trim(), name.trim(), formula.trim()),
            _ if spec::parse(text).is_ok() => Added::rate(text),
            _ => {
                let name = (1..)
                    .map(|number| format!("formula_{number}"))
                    .find(|name| !is_taken(name));
                Added::formula(&name.unwrap_or_default(), text, text)
            }
        };
        self.define("the column", self.yaml_of(std::slice::from_ref(&added)))?;
        self.added
            .retain(|earlier| !same(&earlier.name, &added.name));
        self.added.push(added.clone());
        Ok(self.show_metric(added.name))
    }

    fn show_metric(&mut self, name: String) -> String {
        let selection = &mut self.place.request.selection;
        if *selection == Selection::default() {
            selection.view = self.plan.view_name().map(str::to_owned);
        }
        // Asking twice is harmless, and makes a metric that was defined anew count anew.
        selection.metrics.push(name.clone());
        self.place.column = name;
        "Column added. x removes it, and V saves these columns as a view".to_owned()
    }

    /// The event of a column as it was typed, which holds for every core type; its encoding is for one.
    fn spec_of(&self, name: &str) -> String {
        let lists = self
            .place
            .request
            .selection
            .events
            .iter()
            .filter_map(|list| spec::parse_list(list).ok());
        let typed = lists
            .flatten()
            .flatten()
            .find(|spec| spec.label.unwrap_or(spec.text) == name);
        let Some(typed) = typed else {
            return name.to_owned();
        };
        // A modifier after braces is no part of its members' text.
        let is_inherited = spec::parse(typed.text).is_ok_and(|alone| alone.privilege.is_none());
        let modifier = match typed.privilege.filter(|_| is_inherited) {
            Some(Privilege::User) => ":u",
            Some(Privilege::Kernel) => ":k",
            _ => "",
        };
        format!("{}{modifier}", typed.text)
    }

    pub fn remove_column(&mut self) {
        let Some(Focus {
            table_index,
            column,
            ..
        }) = self.focus()
        else {
            return;
        };
        let (mut selection, mut message) = (Selection::default(), "The last column stays");
        for kept in (0..table_index.columns.len())
            .filter(|&other| other != column)
            .map(|other| table_index.column(other))
        {
            match kept.kind {
                Kind::Metric => selection.metrics.push(kept.name.clone()),
                _ => selection.events.push(self.spec_of(&kept.name)),
            }
        }
        if selection != Selection::default() {
            (self.place.request.selection, message) =
                (selection, "Column removed. v opens a whole view again");
        }
        self.tell(message);
    }

    /// Writes the shown columns to the user's definitions. It replaces no view and no file.
    pub fn save_view(&mut self, name: &str) -> Result<String> {
        let name = name.trim();
        ensure!(
            is_name(name),
            "`{}` is not a name: use letters, digits, - and _",
            excerpt(name)
        );
        ensure!(
            !self.views().iter().any(|view| same(&view.name, name)),
            "there is a view `{name}`; choose another name"
        );
        let (mut metrics, mut added) = (Vec::new(), Vec::new());
        for column in self
            .plan()
            .columns
            .iter()
            .filter(|column| column.is_shown())
        {
            let own = match column.kind {
                Kind::Metric => self
                    .added
                    .iter()
                    .find(|added| same(&added.name, &column.name))
                    .cloned(),
                _ => Some(Added::rate(&self.spec_of(&column.name))),
            };
            metrics.push(own.as_ref().map_or(&column.name, |own| &own.name).clone());
            added.extend(own);
        }
        let text = format!(
            "{}views:\n  {}:\n    metrics: {}\n",
            self.yaml_of(&added),
            json!(name),
            json!(metrics)
        );
        let folder = os::config_folder()
            .context("there is no config folder: set HOME")?
            .join("definitions");
        let path = folder.join(format!("{name}.yaml"));
        // Alone, as the next start will read it: a file that fails there would stop every command.
        let mut alone = (*self.live()?.0.catalog).clone();
        alone
            .files
            .retain(|file| file.built_in || std::path::Path::new(&file.path).starts_with(&folder));
        alone
            .add(vec![file("the view", text.clone())?])
            .map_err(first_line)
            .context("the view needs a definition that is not in the config folder")?;
        os::create_folder(&folder)
            .and_then(|()| os::create_file(&path, false)?.write_all(text.as_bytes()))
            .with_context(|| format!("cannot create {}", path.display()))?;
        self.define(&path.display().to_string(), text)?;
        self.open_view(name);
        Ok(format!("Saved the view as {}", path.display()))
    }

    fn yaml_of(&self, added: &[Added]) -> String {
        let section = |key, lines: String| {
            if lines.is_empty() {
                lines
            } else {
                format!("{key}:\n{lines}")
            }
        };
        format!(
            "families: [{}]\n{}{}",
            self.definitions().catalog.hardware.full_name(),
            section(
                "events",
                added
                    .iter()
                    .filter_map(|added| added.event.as_deref())
                    .collect()
            ),
            section(
                "metrics",
                added.iter().map(|added| &*added.metric).collect()
            ),
        )
    }

    fn define(&mut self, path: &str, text: String) -> Result<()> {
        let mut catalog = (*self.live()?.0.catalog).clone();
        catalog.add(vec![file(path, text)?]).map_err(first_line)?;
        if let Origin::Live {
            session,
            sampler_handle,
        } = &mut self.origin
        {
            session.catalog = Arc::new(catalog);
            sampler_handle.send(Command::Catalog(session.catalog.clone()));
        }
        self.views.take();
        Ok(())
    }
}

fn file(path: &str, text: String) -> Result<File> {
    Ok(File {
        definitions: yaml::parse(path, &text).map_err(first_line)?,
        path: path.to_owned(),
        text,
        built_in: false,
    })
}

/// A mistake without its excerpt, which is of a file that the user never saw.
fn first_line(problem: impl ToString) -> anyhow::Error {
    anyhow::anyhow!(
        "{}",
        problem
            .to_string()
            .lines()
            .next()
            .unwrap_or_default()
            .trim_start_matches("error: ")
    )
}
