//! When a part is full, when it is too old, and which parts are joined next.

use std::ops::Range;
use std::time::Duration;

use crate::recording::parts::PartName;

/// A join makes one interval of this many, and one part of at most this many.
pub(super) const JOINED: u64 = 8;
/// Parts that are full of triggers do not shrink, so joining them has to end.
const MAX_JOINS: u32 = 8;
/// With `--retain`, this much of the past is joined only for want of room.
const IN_FULL_DETAIL: Duration = Duration::from_secs(3600);
/// After that, an interval is joined once it would be this many times shorter than its age.
const AGE_IN_INTERVALS: f64 = 300.0;
const MAX_PART_BYTES: u64 = 2 << 20;
/// Each part repeats its plans, which is worth it only for some samples.
const MIN_PART_SAMPLES: u64 = 16;

/// What a folder may hold.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub retain: Option<Duration>,
    pub max_bytes: Option<u64>,
    /// The time between the samples that will be written.
    pub interval: Duration,
}

/// What the recorder knows of a part.
#[derive(Clone, Copy, Debug)]
pub(super) struct StoredPart {
    pub name: PartName,
    pub samples: u64,
    pub bytes: u64,
    pub first_at: u64,
    pub last_at: u64,
    pub can_be_joined: bool,
}

impl StoredPart {
    pub fn empty(name: PartName) -> Self {
        Self {
            name,
            samples: 0,
            bytes: 0,
            first_at: 0,
            last_at: 0,
            can_be_joined: true,
        }
    }

    fn age(&self, now: u64) -> Duration {
        Duration::from_nanos(now.saturating_sub(self.last_at))
    }
}

impl Limits {
    fn share_of_size(&self, divisor: u64) -> u64 {
        self.max_bytes.map_or(u64::MAX, |max| max / divisor)
    }

    /// A part goes only once all of it is too old, so its length is how much more than asked is kept.
    fn is_too_long(&self, first: &StoredPart, last: &StoredPart) -> bool {
        let length = Duration::from_nanos(last.last_at.saturating_sub(first.first_at));
        self.retain.is_some_and(|retain| length >= retain / 16)
    }

    pub(super) fn is_full(&self, part: &StoredPart) -> bool {
        let is_large = part.bytes >= MAX_PART_BYTES.min(self.share_of_size(64));
        is_large && part.samples >= MIN_PART_SAMPLES
            || part.bytes >= self.share_of_size(16)
            || self.is_too_long(part, part)
    }

    pub(super) fn has_expired(&self, part: &StoredPart, now: u64) -> bool {
        self.retain.is_some_and(|retain| part.age(now) > retain)
    }

    /// The parts to join next: those whose intervals are the shortest for their age, if they are due.
    pub(super) fn next_join(&self, parts: &[StoredPart], now: u64) -> Option<Range<usize>> {
        // The rest of the room is for the newest part, and for the one that a join writes.
        let bytes: u64 = parts.iter().map(|part| part.bytes).sum();
        let needs_room = bytes > self.share_of_size(4).saturating_mul(3);
        let mut newer_bytes = bytes;
        let mut best = None;
        // However long an interval gets, that is better than losing its counts.
        let mut best_ratio = if needs_room { 0.0 } else { AGE_IN_INTERVALS };
        let mut start = 0;
        while start < parts.len() {
            let group = start..self.end_of_group(parts, start);
            start = group.end;
            newer_bytes -= parts[group.clone()]
                .iter()
                .map(|part| part.bytes)
                .sum::<u64>();
            let last = &parts[group.end - 1];
            let is_old = self.retain.is_some() && last.age(now) >= IN_FULL_DETAIL;
            // What has just happened is worth more than the triggers of long ago.
            let may_give_room = needs_room && newer_bytes >= self.share_of_size(5);
            if !(is_old || may_give_room) || !last.can_be_joined || last.name.joins >= MAX_JOINS {
                continue;
            }
            let joined_length =
                self.interval.as_secs_f64() * JOINED.pow(last.name.joins + 1) as f64;
            let ratio = last.age(now).as_secs_f64() / joined_length;
            if ratio >= best_ratio {
                best_ratio = ratio;
                best = Some(group);
            }
        }
        best
    }

    /// Where the parts end that can be joined with one.
    fn end_of_group(&self, parts: &[StoredPart], start: usize) -> usize {
        let first = &parts[start];
        let mut bytes = first.bytes;
        let mut end = start + 1;
        for next in parts[end..].iter().take(JOINED as usize - 1) {
            bytes += next.bytes;
            let is_alike =
                (next.name.joins, next.can_be_joined) == (first.name.joins, first.can_be_joined);
            if !is_alike || bytes > self.share_of_size(6) || self.is_too_long(first, next) {
                break;
            }
            end += 1;
        }
        end
    }
}
