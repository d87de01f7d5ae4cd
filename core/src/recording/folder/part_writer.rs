//! Writes one part. Its lines wait in memory until the folder has room for them.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, SyncSender};
use std::thread;

use pmctop_drivers::os;

use super::policy::StoredPart;
use crate::plan::Plan;
use crate::recording::Writer;
use crate::recording::format::End;
use crate::recording::parts::PartName;
use crate::sample::Sample;
use crate::{Error, Result};

/// A little under a second, so that each sample of the default interval is sent to the disk.
const SYNC_AFTER_NANOS: u64 = 900_000_000;

pub(super) struct PartWriter {
    /// Its `bytes` are those that the file has.
    pub part: StoredPart,
    path: PathBuf,
    file: Arc<File>,
    lines: Writer<Vec<u8>>,
}

impl PartWriter {
    pub fn create(folder: &Path, name: PartName, first_plan: &Plan) -> Result<Self> {
        let path = name.path_in(folder);
        let cannot_create = |error| Error::doing(format!("create {}", path.display()))(error);
        Ok(Self {
            part: StoredPart::empty(name),
            lines: Writer::of_part(Vec::new(), first_plan).map_err(cannot_create)?,
            file: Arc::new(os::create_private_file(&path, false).map_err(cannot_create)?),
            path,
        })
    }

    pub fn push(
        &mut self,
        sample: &Sample,
        number_of: impl FnMut(&Arc<Plan>) -> u64,
    ) -> Result<()> {
        if self.part.samples == 0 {
            self.part.first_at = sample.at;
        }
        self.part.samples += 1;
        self.part.last_at = sample.at;
        let pushed = self.lines.write_numbered(sample, number_of);
        self.named(pushed)
    }

    pub fn push_end(&mut self, end: End) -> Result<()> {
        let pushed = self.lines.close_part(end);
        self.named(pushed)
    }

    /// How long the file will be once all that was pushed is sent.
    pub fn bytes_to_be(&self) -> u64 {
        self.lines.bytes()
    }

    pub fn send(&mut self) -> Result<()> {
        let written = self.file.write_all(self.lines.get_mut());
        self.lines.get_mut().clear();
        self.part.bytes = self.lines.bytes();
        self.named(written)
    }

    /// Waits until the disk has the file.
    pub fn sync(&self) -> Result<()> {
        self.named(self.file.sync_all())
    }

    fn named(&self, outcome: io::Result<()>) -> Result<()> {
        outcome.map_err(|error| Error::doing(format!("write {}", self.path.display()))(error))
    }
}

/// Sends the newest part to the disk, on a thread of its own, as a busy disk must not delay a sample.
pub(super) struct Syncer {
    files: SyncSender<Arc<File>>,
    asked_at: u64,
}

impl Syncer {
    pub fn start() -> Result<Self> {
        let (files, asked) = mpsc::sync_channel::<Arc<File>>(2);
        // A disk that fails here fails the next write too, which tells of it.
        let sync_each = move || asked.iter().for_each(|file| drop(file.sync_data()));
        let builder = thread::Builder::new().name("sync".to_owned());
        builder
            .spawn(sync_each)
            .map_err(Error::doing("start a thread"))?;
        Ok(Self { files, asked_at: 0 })
    }

    /// Asks about once a second.
    pub fn sync_soon(&mut self, part: &PartWriter) {
        if part.part.last_at.saturating_sub(self.asked_at) >= SYNC_AFTER_NANOS {
            self.asked_at = part.part.last_at;
            self.sync_next(part);
        }
    }

    /// While the disk is behind, asking again would not speed it up.
    pub fn sync_next(&self, part: &PartWriter) {
        let _ = self.files.try_send(part.file.clone());
    }
}
