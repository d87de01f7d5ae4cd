//! The `perf record -g` line that gives the call stacks of a row.

use itertools::Itertools;
use pmctop_catalog::spec::Privilege;
use pmctop_core::plan::{CORE, Event, Target};

use super::app::App;
use super::identity::cgroup_path;
use super::navigation::Focus;
use super::scope;

/// It samples the event behind the chosen column, or else whatever perf takes by default.
pub fn of(app: &App, focus: Focus) -> String {
    const FOR_A_WHILE: &str = "-- sleep 10";
    let target = scope::target_of(&app.navigation.view, focus);
    let mut event = chosen_event(focus).and_then(|event| spelling(app, event));
    // perf gives a cgroup to the events that are named before it.
    if target.cgroup().is_some() {
        event.get_or_insert_with(|| "cpu-clock".to_owned());
    }
    let mut words = vec!["perf record -g".to_owned()];
    words.extend(event.map(|event| format!("-e {event}")));
    words.push(match &target {
        Target::Thread { .. } => "-- CMD".to_owned(),
        Target::Threads(ids) => format!("-t {} {FOR_A_WHILE}", ids.iter().join(",")),
        Target::Processes(ids) => format!("-p {} {FOR_A_WHILE}", ids.iter().join(",")),
        _ => {
            let cpus = target.cpu_list();
            let mut place = cpus.map_or("-a".to_owned(), |cpus| format!("-C {cpus}"));
            if let Some(name) = target.cgroup() {
                place += &format!(" -G {}", quoted(&cgroup_path(app, name)));
            }
            format!("{place} {FOR_A_WHILE}")
        }
    });
    words.join(" ")
}

fn chosen_event<'a>(focus: Focus<'a>) -> Option<&'a Event> {
    let plan = &*focus.table.layout.plan;
    let count = &plan.columns[plan.cause_of(focus.table.columns[focus.column].index)?];
    let binding = count.bindings.iter().flatten().next()?;
    Some(&plan.member(*binding.inputs.first()?).event)
}

/// A core's own event by its encoding, and one of the kernel's generic events by the kernel's name.
fn spelling(app: &App, event: &Event) -> Option<String> {
    let mode = match event.privilege {
        Privilege::Both => "",
        Privilege::User => "u",
        Privilege::Kernel => "k",
    };
    if let Some(core_type) = event.core_type
        && event.unit == CORE
    {
        let event = Event {
            unit: app.plan().machine.core_types[core_type].unit.clone(),
            ..event.clone()
        };
        return Some(format!("{event}{mode}"));
    }
    let spec = event.to_string().replace("=0x", "=");
    let definitions = app.requests.definitions();
    let files = definitions.resolvers.first()?.names.files();
    let built_in = files.filter(|file| file.built_in);
    let mut known = built_in.flat_map(|file| file.definitions.events.iter());
    let (name, _) = known.find(|(_, own)| own.spec.replace("=0x", "=") == spec)?;
    let colon = if mode.is_empty() { "" } else { ":" };
    Some(format!("{name}{colon}{mode}"))
}

/// A cgroup's owner chose its name, and the user will paste it into a shell.
fn quoted(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "/._-@:".contains(c);
    if word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

#[cfg(test)]
mod tests {
    use super::quoted;

    #[test]
    fn a_name_stays_one_word_in_a_shell() {
        assert_eq!(quoted("/a.slice/b@1.service"), "/a.slice/b@1.service");
        assert_eq!(quoted(r"/a\x2db;c'd"), r"'/a\x2db;c'\''d'");
    }
}
