//! The names by which people know cgroups: a systemd unit, a container, or a namespace, pod and container.
//!
//! This file reads a cgroup's path, and `runtimes` has the names behind the ids in it. `search` goes the
//! other way, from a label to its cgroup. `shorten` fits labels into a column.

mod runtimes;
mod search;
mod shorten;
#[cfg(test)]
mod tests;

use pmctop_drivers::sysfs::Sysfs;
use runtimes::Runtimes;
pub(crate) use search::{find_cgroup, known_as};
pub use shorten::shorten;

/// The digits of a container's id, and those of them that `docker ps` shows.
const ID_DIGITS: usize = 64;
const SHORT_ID_DIGITS: usize = 12;
/// The kinds of systemd unit that have a cgroup.
const UNIT_ENDINGS: [&str; 6] = [".service", ".scope", ".slice", ".socket", ".mount", ".swap"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Label {
    pub text: String,
    /// False if an id stands in for a name. A runtime may write the name after the container has started.
    pub is_final: bool,
}

impl Label {
    fn named(text: String) -> Self {
        Self {
            text,
            is_final: true,
        }
    }

    fn for_now(text: String) -> Self {
        Self {
            text,
            is_final: false,
        }
    }
}

/// Labels cgroups by what the runtimes' files say at one moment. It reads no file until it needs to.
pub(crate) struct CgroupLabels(Runtimes);

impl CgroupLabels {
    pub fn new(sysfs: &Sysfs) -> Self {
        Self(Runtimes::new(sysfs.clone()))
    }

    /// `path` is as in `/system.slice/cron.service`. One that says nothing is its own label.
    pub fn of(&self, path: &str) -> Label {
        let parts: Vec<_> = path.split('/').filter(|part| !part.is_empty()).collect();
        self.of_parts(&parts)
            .unwrap_or_else(|| Label::named(path.to_owned()))
    }

    fn of_parts(&self, parts: &[&str]) -> Option<Label> {
        // The outermost container comes first, as what is inside it may be a whole system.
        for (place, part) in parts.iter().enumerate() {
            if let Some(id) = container_id(part) {
                let label = self.of_container(id, &parts[..=place]);
                return Some(self.with_inside(label, &parts[place + 1..]));
            }
        }
        if let Some(uid) = pod_uid(parts.last()?) {
            return Some(match self.0.pod(&uid) {
                Some(name) => Label::named(name.to_owned()),
                None => Label::for_now(format!("pod {uid}")),
            });
        }
        of_unit(parts).map(Label::named)
    }

    /// The last of `parts` is the container's own.
    fn of_container(&self, id: &str, parts: &[&str]) -> Label {
        let user = parts.iter().find_map(|part| user_id(part));
        let uid = parts.iter().find_map(|part| pod_uid(part));
        let short_id = &id[..SHORT_ID_DIGITS];
        let mut label = if let Some(name) = self.0.container(id, user) {
            Label::named(name)
        } else if let Some(pod) = uid.and_then(|uid| self.0.pod(&uid)) {
            Label::for_now(format!("{pod}/{short_id}"))
        } else {
            Label::for_now(format!("container {short_id}"))
        };
        // Podman and CRI-O give the process that watches a container a cgroup with the same id.
        if parts.last().is_some_and(|own| own.contains("-conmon-")) {
            label.text += "/conmon";
        }
        label
    }

    /// Adds the cgroups under a container's own.
    fn with_inside(&self, mut label: Label, inside: &[&str]) -> Label {
        // crun puts every container's processes in a cgroup of this name.
        let inside = inside.strip_prefix(&["container"]).unwrap_or(inside);
        if !inside.is_empty() {
            let inner = self.of_parts(inside).map(|inner| inner.text);
            label.text = format!("{}/{}", label.text, inner.unwrap_or(inside.join("/")));
        }
        label
    }
}

/// The id in `docker-ID.scope`, `cri-containerd-ID.scope`, `NAME.slice:cri-containerd:ID`, or `ID` alone.
fn container_id(part: &str) -> Option<&str> {
    let part = part.strip_suffix(".scope").unwrap_or(part);
    let id = part.rsplit(['-', ':']).next()?;
    (id.len() == ID_DIGITS && is_hexadecimal(id)).then_some(id)
}

fn is_hexadecimal(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The uid in `podUID` or `kubepods-burstable-podUID.slice`, where systemd's form has `_` for `-`.
fn pod_uid(part: &str) -> Option<String> {
    let uid = match part.split_once(".slice") {
        Some((slice, _)) => slice.rsplit_once("-pod")?.1,
        None => part.strip_prefix("pod")?,
    };
    let digits = uid.replace(['-', '_'], "");
    (digits.len() == 32 && is_hexadecimal(&digits)).then(|| uid.replace('_', "-"))
}

/// The user whose own systemd this is, as in `user@1000.service`.
fn user_id(part: &str) -> Option<u32> {
    let number = part.strip_prefix("user@")?.strip_suffix(".service")?;
    number.parse().ok()
}

/// The innermost unit, with any cgroups that it has made for itself.
fn of_unit(parts: &[&str]) -> Option<String> {
    let is_unit = |part: &&str| UNIT_ENDINGS.iter().any(|ending| part.ends_with(ending));
    let (outer, own) = parts.split_at(parts.iter().rposition(is_unit)?);
    // systemd writes a hyphen within a name in this way, as a plain one means a slice in a slice.
    let label = own.join("/").replace(r"\x2d", "-");
    // Each user has units with the same names as the system's.
    Some(match outer.iter().find_map(|part| user_id(part)) {
        Some(user) => format!("user@{user}/{label}"),
        None => label,
    })
}
