//! A plan's sampled events, and a sample's profile.
//!
//! A profile is stored as what it adds to that of the sample before. Now and then one is stored
//! whole, so that finding a sample never means reading the file from its start.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::is_default;
use crate::plan::{Detail, MemberId, Plan, ProfilePlan};
use crate::profile::{Code, EventState, Line, MAX_CODES, Profile, Tally, safe_text};

/// The most samples between a sample and the whole profile that it builds on.
pub(crate) const MAX_CHAIN: u64 = 1024;
/// A whole profile is due once the additions since the last are this many times its size.
const ADDITIONS_FOR_WHOLE: usize = 8;
/// Codes with hits times events and columns, which is what a frame of them takes in memory.
const MAX_CELLS: usize = 1 << 23;

const MISFIT: &str = "a profile does not fit its plan";

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredProfilePlan {
    #[serde(default, skip_serializing_if = "is_default")]
    lines: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    narrowed: bool,
    /// Each event's group, and its place in that.
    events: Vec<(usize, usize)>,
}

impl StoredProfilePlan {
    pub fn of(plan: &ProfilePlan) -> Self {
        Self {
            lines: plan.detail == Detail::Lines,
            narrowed: plan.is_narrowed,
            events: plan.events.iter().map(|id| (id.group, id.member)).collect(),
        }
    }

    pub(crate) fn into_plan(self) -> ProfilePlan {
        let events = self.events.into_iter();
        ProfilePlan {
            is_narrowed: self.narrowed,
            detail: if self.lines {
                Detail::Lines
            } else {
                Detail::Functions
            },
            events: events
                .map(|(group, member)| MemberId { group, member })
                .collect(),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredProfile {
    /// How many samples back the last whole profile is. It is 0 for a whole one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub back: u64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    codes: Vec<StoredCode>,
    events: Vec<StoredEvent>,
    #[serde(default, skip_serializing_if = "is_default")]
    lost: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    throttled: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    behind: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum StoredCode {
    Function { name: String, module: String },
    Line { of: u32, file: String, line: u32 },
}

/// An event's state, and its new hits as lists side by side, which compress best.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredEvent {
    period: u64,
    #[serde(skip_serializing_if = "is_default")]
    wanted: u64,
    #[serde(skip_serializing_if = "is_default")]
    running: u64,
    /// Each code's id, less that of the one before it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    steps: Vec<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    hits: Vec<u64>,
    /// Both are left out if every hit has `period`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    counts: Vec<u64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    variances: Vec<f64>,
}

impl StoredCode {
    fn of(code: &Code) -> Self {
        match &code.line {
            Some(line) => Self::Line {
                of: line.function_id,
                file: line.file.to_string(),
                line: line.number,
            },
            None => Self::Function {
                name: code.function.to_string(),
                module: code.module.to_string(),
            },
        }
    }

    /// `None` for a line whose function is not in the table.
    fn into_code(self, table: &Profile) -> Option<Code> {
        match self {
            Self::Function { name, module } => Some(Code {
                function: safe_text(&name),
                module: safe_text(&module),
                line: None,
            }),
            Self::Line { of, file, line } => {
                let function = &table.entries.get(of as usize)?.code;
                if function.line.is_some() {
                    return None;
                }
                let line = Line {
                    file: safe_text(&file),
                    number: line,
                    function_id: of,
                    text: None,
                };
                Some(Code {
                    line: Some(line),
                    ..Code::clone(function)
                })
            }
        }
    }
}

impl StoredEvent {
    fn of(state: &EventState, tallies: &[(u32, Tally)]) -> Self {
        let mut event = Self {
            period: state.period,
            wanted: state.wanted,
            running: state.running,
            ..Self::default()
        };
        let has_one_period = tallies
            .iter()
            .all(|(_, tally)| tally.count == Tally::of(tally.hits, state.period).count);
        let mut last_id = 0;
        for &(id, tally) in tallies {
            event.steps.push(id - last_id);
            event.hits.push(tally.hits);
            if !has_one_period {
                event.counts.push(tally.count);
                event.variances.push(tally.variance);
            }
            last_id = id;
        }
        event
    }

    fn tally(&self, place: usize) -> Option<Tally> {
        let hits = *self.hits.get(place)?;
        if self.counts.is_empty() {
            return Some(Tally::of(hits, self.period));
        }
        Some(Tally {
            hits,
            count: *self.counts.get(place)?,
            variance: self.variances.get(place)?.max(0.0),
        })
    }
}

impl StoredProfile {
    fn between(earlier: &Profile, later: &Profile, back: u64) -> Self {
        let mut tallies = vec![Vec::new(); later.events.len()];
        for new in later.hits_since(earlier) {
            tallies[new.event].push((new.id, new.tally));
        }
        let new_entries = later.entries.iter().skip(earlier.entries.len());
        Self {
            back,
            codes: new_entries.map(|new| StoredCode::of(&new.code)).collect(),
            events: (later.events.iter().zip(&tallies))
                .map(|(state, tallies)| StoredEvent::of(state, tallies))
                .collect(),
            lost: later.lost,
            throttled: later.throttled,
            behind: later.is_behind,
        }
    }

    /// Roughly the bytes that it takes in a file.
    fn size(&self) -> usize {
        let events = self.events.iter();
        let numbers = events.map(|event| 4 + event.hits.len() + 6 * event.counts.len());
        16 * self.codes.len() + 2 * numbers.sum::<usize>()
    }

    /// The profile that results. `profile` is that of the sample before, or empty if this is whole.
    pub(crate) fn add_to(self, mut profile: Profile, plan: &Plan) -> Result<Profile, &'static str> {
        let event_count = plan.profile.as_ref().ok_or(MISFIT)?.events.len();
        let code_count = profile.entries.len() + self.codes.len();
        if self.events.len() != event_count
            || self.back > 0 && profile.events.len() != event_count
            || code_count > MAX_CODES
            || code_count * (event_count + plan.columns.len()) > MAX_CELLS
        {
            return Err(MISFIT);
        }
        for stored in self.codes {
            let code = stored.into_code(&profile).ok_or(MISFIT)?;
            profile.push(Arc::new(code));
        }
        profile.events = (self.events.iter())
            .map(|event| EventState {
                period: event.period,
                wanted: event.wanted,
                running: event.running,
            })
            .collect();
        for (number, event) in self.events.iter().enumerate() {
            let mut id = 0u32;
            for (place, &step) in event.steps.iter().enumerate() {
                id = id.saturating_add(step);
                if id as usize >= code_count {
                    return Err(MISFIT);
                }
                profile.add(id, number, event.tally(place).ok_or(MISFIT)?);
            }
        }
        profile.lost = self.lost;
        profile.throttled = self.throttled;
        profile.is_behind = self.behind;
        Ok(profile)
    }
}

/// Stores the profiles of one plan's samples, in their order.
#[derive(Default)]
pub(crate) struct ProfileWriter {
    last: Option<Arc<Profile>>,
    back: u64,
    whole_size: usize,
    added_size: usize,
}

impl ProfileWriter {
    pub fn next(&mut self, profile: Option<&Arc<Profile>>) -> Option<StoredProfile> {
        let last = std::mem::replace(&mut self.last, profile.cloned());
        let profile = profile?;
        // The first profile is nearly empty, and yet the next whole one should not come at once.
        let whole_size = self.whole_size.max(16 * profile.entries.len());
        let is_whole_due =
            self.back == MAX_CHAIN || self.added_size > ADDITIONS_FOR_WHOLE * whole_size;
        if let Some(last) = last
            && !is_whole_due
        {
            self.back += 1;
            let addition = StoredProfile::between(&last, profile, self.back);
            self.added_size += addition.size();
            return Some(addition);
        }
        let whole = StoredProfile::between(&Profile::default(), profile, 0);
        self.back = 0;
        self.whole_size = whole.size();
        self.added_size = 0;
        Some(whole)
    }
}
