//! The letters after an event or a group, as in `cycles:uH`.

use serde::{Deserialize, Serialize};

use super::Privilege;

/// What perf takes. `U` and `K` are ours, as events may be written in any letter case.
pub(super) const LETTERS: &str = "ukhGHIpPSDWebRXUK";

/// What an event leaves out, beside a privilege level. Only perf_event can do any of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Exclusions {
    /// User and kernel mode both, which leaves the hypervisor.
    pub user_and_kernel: bool,
    pub host: bool,
    pub guests: bool,
    pub idle: bool,
}

impl Exclusions {
    pub const NONE: Self = Self {
        user_and_kernel: false,
        host: false,
        guests: false,
        idle: false,
    };
}

/// The modifiers that matter when counting. The others are about samples, or about how perf shares counters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers {
    user: bool,
    kernel: bool,
    hypervisor: bool,
    guests: bool,
    host: bool,
    not_idle: bool,
    /// Its group may be split if it does not fit.
    pub is_weak: bool,
    /// It stands for a latency that only sampling can give.
    pub is_retirement_latency: bool,
}

impl Modifiers {
    /// `None` unless every letter is a modifier.
    pub(super) fn parse(letters: &str) -> Option<Self> {
        let has = |wanted: &str| letters.contains(|letter| wanted.contains(letter));
        let is_known = |letter| LETTERS.contains(letter);
        let is_single = |letter| letter == 'p' || letters.matches(letter).count() == 1;
        let are_modifiers = letters.chars().all(|own| is_known(own) && is_single(own));
        (are_modifiers && !letters.is_empty()).then(|| Self {
            user: has("uU"),
            kernel: has("kK"),
            hypervisor: has("h"),
            guests: has("G"),
            host: has("H"),
            not_idle: has("I"),
            is_weak: has("W"),
            is_retirement_latency: has("R"),
        })
    }

    /// As in perf, a group's modifiers add to its member's: `{cycles:u}:k` counts both modes.
    pub(super) fn with(self, group: Self) -> Self {
        Self {
            user: self.user || group.user,
            kernel: self.kernel || group.kernel,
            hypervisor: self.hypervisor || group.hypervisor,
            guests: self.guests || group.guests,
            host: self.host || group.host,
            not_idle: self.not_idle || group.not_idle,
            is_weak: self.is_weak || group.is_weak,
            is_retirement_latency: self.is_retirement_latency || group.is_retirement_latency,
        }
    }

    /// The same in this privilege level, unless they name one.
    pub fn or_in(mut self, privilege: Option<Privilege>) -> Self {
        if let (None, Some(privilege)) = (self.privilege(), privilege) {
            self.user = privilege != Privilege::Kernel;
            self.kernel = privilege != Privilege::User;
        }
        self
    }

    /// `None` where no level is named.
    pub fn privilege(self) -> Option<Privilege> {
        match (self.user, self.kernel) {
            (true, true) => Some(Privilege::Both),
            (true, false) => Some(Privilege::User),
            (false, true) => Some(Privilege::Kernel),
            (false, false) => self.hypervisor.then_some(Privilege::Both),
        }
    }

    pub fn exclusions(self) -> Exclusions {
        Exclusions {
            user_and_kernel: self.hypervisor && !self.user && !self.kernel,
            host: self.guests && !self.host,
            guests: self.host && !self.guests,
            idle: self.not_idle,
        }
    }

    /// The letters that choose what is counted.
    pub fn letters(self) -> String {
        let all = [
            (self.user, 'u'),
            (self.kernel, 'k'),
            (self.hypervisor, 'h'),
            (self.guests, 'G'),
            (self.host, 'H'),
            (self.not_idle, 'I'),
        ];
        all.into_iter()
            .filter(|(is_set, _)| *is_set)
            .map(|(_, letter)| letter)
            .collect()
    }
}
