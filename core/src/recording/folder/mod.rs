//! Records into a folder, and keeps that within limits of age and size.
//!
//! Samples are appended to the newest part. After each, `join` does a little of the work of rewriting
//! older parts with longer intervals, as `policy` chooses, so that sampling is never held up for long.

mod join;
mod join_tasks;
mod part_writer;
mod policy;
mod resume;

use std::fs::{File, TryLockError};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use join::Join;
use part_writer::{PartWriter, Syncer};
use pmctop_drivers::os;
pub use policy::Limits;
use policy::StoredPart;
use resume::Resumption;

use super::format::End;
use super::parts::{self, PartName};
use super::{CommandEnd, Recording};
use crate::plan::Plan;
use crate::sample::Sample;
use crate::{Error, Result};

const LOCK_NAME: &str = "pmctop.lock";

/// After an error the folder still opens, but this must not write to it again.
pub struct FolderWriter {
    folder: PathBuf,
    limits: Limits,
    /// Keeps a second recorder out.
    _lock: File,
    /// The parts that are complete, oldest first.
    parts: Vec<StoredPart>,
    newest: Option<PartWriter>,
    next_number: u64,
    join: Option<Join>,
    resumption: Resumption,
    /// Its memory serves every sample.
    spare_sample: Option<Sample>,
    plan_numbers: PlanNumbers,
    syncer: Syncer,
}

/// In a folder, a plan's number is the time of its first sample, so it is the same in every part.
#[derive(Default)]
struct PlanNumbers(Vec<(Weak<Plan>, u64)>);

impl PlanNumbers {
    fn of(&mut self, plan: &Arc<Plan>, now: u64) -> u64 {
        let mut known = self.0.iter();
        if let Some((_, number)) = known.find(|(known, _)| known.as_ptr() == Arc::as_ptr(plan)) {
            return *number;
        }
        // Plans of several tracks may start in one sample.
        let number = self.0.last().map_or(now, |(_, last)| now.max(last + 1));
        self.0.retain(|(plan, _)| plan.strong_count() > 0);
        self.0.push((Arc::downgrade(plan), number));
        number
    }
}

impl FolderWriter {
    /// Makes the folder, or goes on with the recording that it has.
    pub fn open(folder: &Path, limits: Limits) -> Result<Self> {
        let name = folder.display();
        if folder.exists() && !folder.is_dir() {
            return Err(Error::Usage(format!(
                "{name} is a file, and with --retain or --max-size, -o names a folder"
            )));
        }
        os::create_output_folder(folder).map_err(Error::doing(format!("create {name}")))?;
        let lock = lock(folder)?;
        let next_number = parts::next_number(folder)?;
        let listing = parts::list(folder, &[])?;
        for spare in listing.spare {
            remove(folder, spare)?;
        }
        let mut parts = Vec::new();
        let mut last_sample = None;
        for (part_name, part) in listing.current {
            let mut recording = Recording::of_parts(vec![part], name.to_string())?;
            let mut stored = StoredPart::empty(part_name);
            stored.samples = recording.len();
            stored.bytes = recording.bytes();
            // A damaged part takes the times of its neighbour, and goes when that does.
            let mut time_of = |number| {
                last_sample = recording
                    .sample(number)
                    .ok()
                    .cloned()
                    .or(last_sample.take());
                last_sample.as_ref().map_or(0, |sample: &Sample| sample.at)
            };
            stored.first_at = time_of(0);
            stored.last_at = time_of(stored.samples - 1);
            parts.push(stored);
        }
        Ok(Self {
            folder: folder.to_owned(),
            limits,
            _lock: lock,
            parts,
            newest: None,
            next_number,
            join: None,
            resumption: Resumption::after(last_sample),
            spare_sample: None,
            plan_numbers: PlanNumbers::default(),
            syncer: Syncer::start()?,
        })
    }

    /// Appends a sample, and then works on keeping the folder within its limits.
    pub fn write(&mut self, sample: &Sample) -> Result<()> {
        let mut adjusted = self.spare_sample.take().unwrap_or_else(|| sample.clone());
        adjusted.copy_from(sample);
        self.resumption.adjust(&mut adjusted);
        let now = adjusted.at;
        self.drop_expired(now)?;
        let newest = self.newest.as_ref();
        if newest.is_some_and(|newest| self.limits.is_full(&newest.part)) {
            self.close_newest(End::BEFORE_NEXT_PART)?;
        }
        let mut newest = match self.newest.take() {
            Some(newest) => newest,
            None => self.start_part(&sample.plan)?,
        };
        let numbers = &mut self.plan_numbers;
        newest.push(&adjusted, |plan| numbers.of(plan, now))?;
        self.spare_sample = Some(adjusted);
        self.make_room(newest.bytes_to_be())?;
        newest.send()?;
        self.syncer.sync_soon(&newest);
        self.newest = Some(newest);
        self.work_on_join(now)
    }

    /// Marks the recording as whole, and says how its command ended if it had one.
    pub fn finish(&mut self, command: Option<CommandEnd>) -> Result<()> {
        self.give_up_join()?;
        self.close_newest(End::after(command))
    }

    /// The length of all its files.
    pub fn bytes(&self) -> u64 {
        let complete: u64 = self.parts.iter().map(|part| part.bytes).sum();
        let newest = self.newest.as_ref().map_or(0, |newest| newest.part.bytes);
        complete + newest + self.join.as_ref().map_or(0, |join| join.out.part.bytes)
    }

    fn start_part(&mut self, plan: &Plan) -> Result<PartWriter> {
        let name = PartName {
            first: self.next_number,
            last: self.next_number,
            joins: 0,
        };
        self.next_number += 1;
        PartWriter::create(&self.folder, name, plan)
    }

    fn close_newest(&mut self, end: End) -> Result<()> {
        let Some(mut newest) = self.newest.take() else {
            return Ok(());
        };
        newest.push_end(end)?;
        self.make_room(newest.bytes_to_be())?;
        newest.send()?;
        self.syncer.sync_next(&newest);
        self.parts.push(newest.part);
        Ok(())
    }

    fn has_room_for(&self, bytes: u64) -> bool {
        let max_bytes = self.limits.max_bytes;
        max_bytes.is_none_or(|max| self.bytes() + bytes <= max)
    }

    fn make_room(&mut self, bytes: u64) -> Result<()> {
        while !self.has_room_for(bytes) {
            if self.parts.is_empty() {
                let why = "--max-size leaves no room for this machine's samples; raise it";
                return Err(Error::Usage(why.to_owned()));
            }
            self.drop_oldest()?;
        }
        Ok(())
    }

    fn drop_expired(&mut self, now: u64) -> Result<()> {
        while (self.parts.first()).is_some_and(|oldest| self.limits.has_expired(oldest, now)) {
            self.drop_oldest()?;
        }
        Ok(())
    }

    fn drop_oldest(&mut self) -> Result<()> {
        let oldest = self.parts.remove(0).name;
        let join = self.join.as_ref();
        if join.is_some_and(|join| join.out.part.name.first <= oldest.first) {
            self.give_up_join()?;
        }
        remove(&self.folder, oldest)
    }

    fn give_up_join(&mut self) -> Result<()> {
        match self.join.take() {
            Some(join) => join.give_up(&self.folder),
            None => Ok(()),
        }
    }

    fn work_on_join(&mut self, now: u64) -> Result<()> {
        let mut join = match self.join.take() {
            Some(join) => join,
            None => {
                let Some(chosen) = self.limits.next_join(&self.parts, now) else {
                    return Ok(());
                };
                match Join::start(&self.folder, &self.parts, chosen.clone()) {
                    Ok(join) => join,
                    Err(error) => {
                        return self.after_failed_join(self.parts[chosen.start].name, error);
                    }
                }
            }
        };
        let name = join.out.part.name;
        let is_done = match join.work() {
            Ok(is_done) => is_done,
            Err(error) => {
                join.give_up(&self.folder)?;
                return self.after_failed_join(name, error);
            }
        };
        if !self.has_room_for(join.out.bytes_to_be()) {
            join.give_up(&self.folder)?;
            return self.drop_oldest();
        }
        join.out.send()?;
        if !is_done {
            self.join = Some(join);
            return Ok(());
        }
        let joined = join.finish()?;
        let first = self
            .parts
            .partition_point(|part| part.name.first < name.first);
        let end = self
            .parts
            .partition_point(|part| part.name.first <= name.last);
        let replaced: Vec<_> = self.parts.splice(first..end, [joined]).collect();
        (replaced.iter()).try_for_each(|part| remove(&self.folder, part.name))
    }

    /// Parts that are damaged, or that the user has removed, are no reason to stop recording.
    fn after_failed_join(&mut self, name: PartName, error: Error) -> Result<()> {
        let is_gone =
            matches!(&error, Error::Io { error, .. } if error.kind() == ErrorKind::NotFound);
        if !is_gone && !matches!(error, Error::Recording(_)) {
            return Err(error);
        }
        let folder = &self.folder;
        self.parts.retain(|part| part.name.path_in(folder).exists());
        for part in &mut self.parts {
            part.can_be_joined &= !(name.first..=name.last).contains(&part.name.first);
        }
        Ok(())
    }
}

fn lock(folder: &Path) -> Result<File> {
    let path = folder.join(LOCK_NAME);
    let opened = match os::create_private_file(&path, false) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => os::open_existing(&path),
        created => created,
    };
    let file = opened.map_err(Error::doing(format!("write {}", path.display())))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Error::Recording(format!(
            "another recorder writes to {}; stop it, or choose another folder",
            folder.display()
        ))),
        Err(TryLockError::Error(error)) => {
            Err(Error::doing(format!("lock {}", path.display()))(error))
        }
    }
}

fn remove(folder: &Path, name: PartName) -> Result<()> {
    let path = name.path_in(folder);
    match os::remove_file(&path) {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            Err(Error::doing(format!("remove {}", path.display()))(error))
        }
        _ => Ok(()),
    }
}
