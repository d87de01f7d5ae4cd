//! Columns that the user adds while it runs, and saving them as a view.
//!
//! Each is a small set of definitions, so it is checked, and later loaded, as any other.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use pmctop_catalog::definitions::{DefinitionFile, File, Metric, ValueUnit, View};
use pmctop_catalog::name::{excerpt, same};
use pmctop_catalog::spec;
use pmctop_catalog::yaml::{self, Text};
use pmctop_core::catalog::Catalog;
use pmctop_core::plan::{Kind, MachineCatalog, Selection, without_repeat_number};
use pmctop_drivers::os;

use super::app::App;

/// Definitions that are only for the CPU that is counted.
fn new_definitions(app: &App) -> DefinitionFile {
    DefinitionFile::for_family(&app.requests.definitions().catalog.hardware.full_name())
}

fn titled(title: &str, formula: &str) -> Metric {
    Metric {
        title: Some(title.to_owned()),
        ..Text::new(formula).into()
    }
}

/// A view holds only metrics, so an event becomes its rate. Gives that metric's name.
fn define_rate(definitions: &mut DefinitionFile, event: &str) -> String {
    let stem = identifier(event);
    let name = format!("{stem}_per_second");
    let mut rate = titled(&format!("{event}/s"), &format!("{stem}_event / seconds"));
    rate.unit = Some(ValueUnit::PerSecond);
    definitions.add_event(&format!("{stem}_event"), event);
    definitions.add_metric(&name, rate);
    name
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

fn is_taken(known: &MachineCatalog, name: &str) -> bool {
    known
        .resolvers
        .iter()
        .any(|resolver| resolver.names.get(name).is_some())
}

/// The newest definitions that the user has typed for this metric.
fn find_added<'a>(app: &'a App, name: &str) -> Option<&'a DefinitionFile> {
    let mut added = app.requests.added.iter().map(|file| &file.definitions);
    added.rfind(|definitions| definitions.metrics.get(name).is_some())
}

/// Adds a metric, an event, a formula or `name = formula`.
pub fn add(app: &mut App, text: &str) -> Result<String> {
    let text = text.trim();
    let known = app.requests.definitions();
    // A vendor's own spelling of a metric is a group of one.
    let meant = match known.metrics_named(text)[..] {
        [only] => only,
        _ => text,
    };
    let metric = known
        .resolvers
        .iter()
        .find_map(|resolver| resolver.names.metric(meant));
    let name = match metric {
        Some((name, ..)) => name.to_owned(),
        None => define(app, text)?,
    };
    let view = &mut app.navigation.view;
    let selection = &mut view.request.selection;
    if *selection == Selection::default() {
        selection.view = app.requests.plan.view_name().map(str::to_owned);
    }
    // Asking twice is harmless, and makes a metric that was defined anew count anew.
    selection.metrics.push(name.clone());
    view.column = name;
    Ok("Column added. x removes it, and V saves these columns as a view".to_owned())
}

/// Makes a metric of an event or a formula, and gives its name.
fn define(app: &mut App, text: &str) -> Result<String> {
    let known = app.requests.definitions();
    let mut definitions = new_definitions(app);
    let name = if let Some((name, formula)) = text.split_once('=')
        && is_name(name.trim())
        && !formula.starts_with('=')
    {
        let name = name.trim();
        ensure!(
            !is_taken(&known, name) || find_added(app, name).is_some(),
            "`{name}` already names something; choose another name"
        );
        definitions.add_metric(name, titled(name, formula.trim()));
        name.to_owned()
    } else if spec::parse(text).is_ok() {
        define_rate(&mut definitions, text)
    } else {
        let mut names = (1..).map(|number| format!("formula_{number}"));
        let name = names
            .find(|name| !is_taken(&known, name))
            .unwrap_or_default();
        definitions.add_metric(&name, titled(text, text));
        name
    };
    let file = File::in_memory("the column", definitions);
    app.requests.define(file.clone())?;
    app.requests.added.push(file);
    Ok(name)
}

/// The event of a column as it was typed, which holds for every core type; its encoding is for one.
fn spec_of(selection: &Selection, name: &str) -> String {
    let lists = selection
        .events
        .iter()
        .filter_map(|list| spec::parse_list(list).ok());
    let specs = lists.flatten().flatten();
    let written = without_repeat_number(name);
    let number = name[written.len()..]
        .trim_start_matches('#')
        .parse()
        .unwrap_or(1usize);
    let mut namesakes = specs.filter(|spec| spec.label.unwrap_or(spec.text) == written);
    let typed = namesakes.nth(number.saturating_sub(1));
    typed.map_or_else(|| written.to_owned(), |typed| typed.standing_alone())
}

pub fn remove_chosen(app: &mut App) {
    let Some(focus) = app.focus() else { return };
    if focus.table.column(focus.column).kind == Kind::Input {
        return app.chrome.tell("A metric needs this count");
    }
    let mut kept = Selection::default();
    for number in (0..focus.table.columns.len()).filter(|&number| number != focus.column) {
        let column = focus.table.column(number);
        match column.kind {
            Kind::Metric => kept.metrics.push(column.name.clone()),
            Kind::Input => {}
            Kind::Event => kept.events.push(spec_of(
                &app.navigation.view.request.selection,
                &column.name,
            )),
        }
    }
    if kept == Selection::default() {
        return app.chrome.tell("The last column stays");
    }
    app.navigation.view.request.selection = kept;
    app.chrome
        .tell("Column removed. v opens a whole view again");
}

/// The shown columns as a view, with the definitions that no file has yet.
fn shown_as_view(app: &App, name: &str) -> DefinitionFile {
    let mut definitions = new_definitions(app);
    let mut view = View::default();
    for column in app.plan().columns.iter().filter(|column| column.is_shown()) {
        if column.kind == Kind::Metric {
            if let Some(added) = find_added(app, &column.name) {
                definitions.events.0.extend_from_slice(&added.events.0);
                definitions.metrics.0.extend_from_slice(&added.metrics.0);
            }
            view.metrics.push(Text::new(&column.name));
        } else {
            let event = spec_of(&app.navigation.view.request.selection, &column.name);
            view.metrics
                .push(Text::new(&define_rate(&mut definitions, &event)));
        }
    }
    definitions.views.0.push((Text::new(name), view));
    definitions
}

/// Writes the shown columns to the user's definitions. It replaces no view and no file.
pub fn save_view(app: &mut App, name: &str) -> Result<String> {
    let name = name.trim();
    ensure!(
        is_name(name),
        "`{}` is not a name: use letters, digits, - and _",
        excerpt(name)
    );
    ensure!(
        !app.views().iter().any(|view| same(&view.name, name)),
        "there is a view `{name}`; choose another name"
    );
    app.requests.sampler()?;
    let folder = os::config_folder()
        .context("there is no config folder: set HOME")?
        .join("definitions");
    let path = folder.join(format!("{name}.yaml"));
    let file = File::in_memory(&path.display().to_string(), shown_as_view(app, name));
    // It is checked as the next start will see it, since a file that fails there would stop every command.
    let mut at_next_start = Catalog::clone(&app.requests.session()?.catalog);
    at_next_start
        .files
        .retain(|file| file.built_in || Path::new(&file.path).starts_with(&folder));
    at_next_start
        .add(vec![file.clone()])
        .context("the view needs a definition that is not in the config folder")?;
    let text = yaml::write(&file.definitions)?;
    os::create_folder(&folder)
        .and_then(|()| os::create_file(&path, false)?.write_all(text.as_bytes()))
        .with_context(|| format!("cannot create {}", path.display()))?;
    app.requests.define(file)?;
    app.navigation.open_view(name);
    Ok(format!("Saved the view as {}", path.display()))
}
