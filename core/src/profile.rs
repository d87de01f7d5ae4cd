//! Running totals of the hits in each function or line.
//!
//! A *hit* is one sample of an event, which stands for one period of its counts. A profile's table
//! only grows, so any two profiles of one plan give the hits between them.

use std::collections::HashMap;
use std::sync::Arc;

use pmctop_catalog::name::clean;
#[cfg(feature = "profile")]
pub use pmctop_profile::answer_line_query;

/// The hidden command of `pmctop` that calls `answer_line_query`.
pub const LINES_COMMAND: &str = "source-lines";

/// The function of the time in which a CPU had nothing to do.
pub(crate) const IDLE: &str = "[idle]";

/// These bound a run's memory and a recording's lines. Code past either shares one row.
pub const MAX_CODES: usize = 1 << 16;
const MAX_TEXT_BYTES: usize = 4 << 20;
/// The most characters that are kept of a name, a path or a line of source. A C++ name can have 10,000.
pub(crate) const MAX_NAME_CHARS: usize = 1024;

/// A function, or a line of one. Its texts are safe to show.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Code {
    pub function: Arc<str>,
    /// The path of the file that holds it, or a word such as `[kernel]`.
    pub module: Arc<str>,
    pub line: Option<Line>,
}

impl Code {
    /// The size of its names. A line shares those of its function.
    fn text_bytes(&self) -> usize {
        match &self.line {
            Some(line) => line.file.len(),
            None => self.function.len() + self.module.len(),
        }
    }
}

/// A line of source code.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Line {
    pub file: Arc<str>,
    pub number: u32,
    /// Its function's place in the table.
    pub function_id: u32,
    /// Only a screen or a table may show it. It is in no recording.
    pub text: Option<Arc<str>>,
}

/// Some hits of one event. Periods change, so the sums are kept apart.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub hits: u64,
    /// The sum of their periods, which estimates the event's count.
    pub count: u64,
    /// The variance of that estimate.
    pub variance: f64,
}

impl Tally {
    /// Of hits that all have one period. With a period of 1 nothing is left to chance.
    pub fn of(hits: u64, period: u64) -> Self {
        Self {
            hits,
            count: hits.saturating_mul(period),
            variance: hits as f64 * period as f64 * period.saturating_sub(1) as f64,
        }
    }

    pub fn add(&mut self, more: Self) {
        self.hits = self.hits.saturating_add(more.hits);
        self.count = self.count.saturating_add(more.count);
        self.variance += more.variance;
    }

    fn since(self, earlier: Self) -> Self {
        Self {
            hits: self.hits.saturating_sub(earlier.hits),
            count: self.count.saturating_sub(earlier.count),
            variance: (self.variance - earlier.variance).max(0.0),
        }
    }
}

/// One place in the table.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub code: Arc<Code>,
    /// One for each event, or none before its first hit. A function's lack those of its lines.
    pub tallies: Vec<Tally>,
}

/// How one event has been sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EventState {
    /// At present.
    pub period: u64,
    /// Running totals of the nanoseconds in which it should have sampled, and in which it had a counter.
    pub wanted: u64,
    pub running: u64,
}

/// All hits since a plan began. A copy shares the entries, and so costs a pointer for each.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    /// A code's place here is its id, which lasts for the run.
    pub entries: Vec<Arc<Entry>>,
    /// One for each of [`ProfilePlan::events`](crate::plan::ProfilePlan::events).
    pub events: Vec<EventState>,
    /// The records that did not fit the kernel's buffers.
    pub lost: u64,
    /// How often the kernel paused an event.
    pub throttled: u64,
    /// Some hits still wait for their names. A later profile has them.
    pub is_behind: bool,
}

impl Profile {
    /// Adds hits to a code that is in the table.
    pub fn add(&mut self, id: u32, event: usize, tally: Tally) {
        let entry = Arc::make_mut(&mut self.entries[id as usize]);
        entry.tallies.resize(self.events.len(), Tally::default());
        entry.tallies[event].add(tally);
    }

    /// Gives a code the next place in the table.
    pub fn push(&mut self, code: Arc<Code>) -> u32 {
        let tallies = Vec::new();
        self.entries.push(Arc::new(Entry { code, tallies }));
        (self.entries.len() - 1) as u32
    }

    /// Roughly the memory that it does not share with the profile before it.
    pub(crate) fn own_bytes(&self, earlier: Option<&Self>) -> usize {
        // What an `Arc` and the allocator add to each allocation.
        const OVERHEAD: usize = 32;
        let mut bytes = size_of_val(&self.entries[..]);
        for (id, entry) in self.entries.iter().enumerate() {
            let before = earlier.and_then(|earlier| earlier.entries.get(id));
            if !before.is_some_and(|before| Arc::ptr_eq(before, entry)) {
                bytes += size_of::<Entry>() + size_of_val(&entry.tallies[..]) + 2 * OVERHEAD;
            }
            if !before.is_some_and(|before| Arc::ptr_eq(&before.code, &entry.code)) {
                bytes += size_of::<Code>() + entry.code.text_bytes() + 3 * OVERHEAD;
            }
        }
        bytes
    }

    /// The hits that an earlier profile of this plan lacks, in the order of the table.
    pub fn hits_since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = NewHits> + 'a {
        self.entries.iter().enumerate().flat_map(|(id, entry)| {
            let before = earlier.entries.get(id);
            let is_unchanged = before.is_some_and(|before| Arc::ptr_eq(before, entry));
            let tallies = if is_unchanged {
                &[]
            } else {
                &entry.tallies[..]
            };
            let all = tallies.iter().enumerate().map(move |(event, tally)| {
                let before = before.and_then(|before| before.tallies.get(event));
                NewHits {
                    id: id as u32,
                    event,
                    tally: tally.since(before.copied().unwrap_or_default()),
                }
            });
            all.filter(|new| new.tally.hits > 0)
        })
    }
}

/// The hits of one event in one code, between two profiles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NewHits {
    pub id: u32,
    pub event: usize,
    pub tally: Tally,
}

/// A source's profile, and the means to find a code in it. It outlasts plans, so that ids do.
#[derive(Default)]
pub struct ProfileBuilder {
    profile: Arc<Profile>,
    ids: HashMap<Arc<Code>, u32>,
    text_bytes: usize,
}

impl ProfileBuilder {
    /// Forgets the hits, for a new plan that samples this many events.
    pub fn restart(&mut self, events: usize) {
        let mut profile = Profile {
            events: vec![EventState::default(); events],
            ..Profile::default()
        };
        for entry in &self.profile.entries {
            profile.push(entry.code.clone());
        }
        self.profile = Arc::new(profile);
    }

    /// The id of a function, which is added if it is new.
    pub fn function(&mut self, name: &str, module: &str) -> u32 {
        let code = Code {
            function: safe_text(name),
            module: safe_text(module),
            line: None,
        };
        self.id_within_limits(code).unwrap_or_else(|| {
            self.id_of(Code {
                function: "[other code]".into(),
                module: "[any file]".into(),
                line: None,
            })
        })
    }

    /// The id of a line of a function. If the table is full, that is the function's own.
    pub fn line(&mut self, function_id: u32, file: &str, number: u32, text: Option<&str>) -> u32 {
        let line = Line {
            file: safe_text(file),
            number,
            function_id,
            text: text.map(|text| safe_text(&text.trim().replace('\t', " "))),
        };
        let function = &self.profile.entries[function_id as usize].code;
        let code = Code {
            line: Some(line),
            ..Code::clone(function)
        };
        self.id_within_limits(code).unwrap_or(function_id)
    }

    fn id_within_limits(&mut self, code: Code) -> Option<u32> {
        // The last place is kept for the other code.
        if self.ids.len() + 1 < MAX_CODES && self.text_bytes < MAX_TEXT_BYTES {
            return Some(self.id_of(code));
        }
        self.ids.get(&code).copied()
    }

    fn id_of(&mut self, code: Code) -> u32 {
        if let Some(&id) = self.ids.get(&code) {
            return id;
        }
        self.text_bytes += code.text_bytes();
        let code = Arc::new(code);
        let id = self.totals().push(code.clone());
        self.ids.insert(code, id);
        id
    }

    /// The running totals, to add to. Profiles that were given out stay as they are.
    pub fn totals(&mut self) -> &mut Profile {
        Arc::make_mut(&mut self.profile)
    }

    /// The profile so far.
    pub fn profile(&self) -> Arc<Profile> {
        self.profile.clone()
    }
}

/// Text from a file that any user may have written, as it can be shown.
pub fn safe_text(text: &str) -> Arc<str> {
    match text.char_indices().nth(MAX_NAME_CHARS) {
        Some((end, _)) => (clean(&text[..end]) + "...").into(),
        None => clean(text).into(),
    }
}
