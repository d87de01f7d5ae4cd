//! The files of a recording. A recorder's folder has many *parts*, and each is a recording by itself.
//!
//! Parts are numbered as they are written. A joined part takes the place of several, and is whole on
//! the disk before they are deleted. So after a crash either it or they have all of that time.

use std::fmt;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pmctop_drivers::os;

use super::Ending;
use super::reader::FileReader;
use crate::{Error, Result};

/// How often a folder is listed, if its recorder deletes a part each time before we have opened it.
const MAX_LISTINGS: usize = 10;

/// The order of names is the order of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PartName {
    /// The numbers of the first and the last part whose time it has.
    pub first: u64,
    pub last: u64,
    /// How often its intervals have been joined.
    pub joins: u32,
}

impl PartName {
    fn parse(text: &str) -> Option<Self> {
        let numbers = text.strip_prefix("pmctop-")?.strip_suffix(".pmc")?;
        let mut numbers = numbers.split('-').map(|number| number.parse::<u32>().ok());
        let name = Self {
            first: numbers.next()??.into(),
            last: numbers.next()??.into(),
            joins: numbers.next()??,
        };
        (name.to_string() == text).then_some(name)
    }

    pub fn path_in(self, folder: &Path) -> PathBuf {
        folder.join(self.to_string())
    }

    /// Whether this is what became of the other.
    fn is_joined_from(self, other: Self) -> bool {
        self.joins > other.joins && self.first <= other.first && other.last <= self.last
    }
}

impl fmt::Display for PartName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { first, last, joins } = self;
        write!(f, "pmctop-{first:08}-{last:08}-{joins}.pmc")
    }
}

/// What a look at the end of a file has found.
#[derive(Clone, Debug, Default)]
pub(super) struct Contents {
    pub samples: u64,
    pub bytes: u64,
    pub ending: Ending,
    /// It has its last line, so it will not grow.
    pub is_closed: bool,
    /// Its recorder went on in another file.
    pub goes_on: bool,
    pub damage: Option<String>,
}

impl Contents {
    pub fn of_all(parts: &[Part]) -> Self {
        let mut all = Self::default();
        for Part { contents, .. } in parts {
            all = Self {
                samples: all.samples + contents.samples,
                bytes: all.bytes + contents.bytes,
                damage: all.damage.or(contents.damage.clone()),
                ..*contents
            };
        }
        all
    }
}

/// An open file of a recording.
#[derive(Clone)]
pub(super) struct Part {
    path: PathBuf,
    file: Arc<File>,
    pub contents: Contents,
}

impl Part {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(Error::doing(format!("open {}", path.display())))?;
        Ok(Self {
            path: path.to_owned(),
            file: Arc::new(file),
            contents: Contents::default(),
        })
    }

    /// Only one reader of a part may be in use, as they share the file's position.
    pub fn reader(&self) -> Result<FileReader> {
        FileReader::new(self.file.clone(), &self.path.display().to_string())
    }

    /// It changes when there is more to read.
    pub fn state(&self) -> (&Path, u64) {
        (&self.path, self.contents.bytes)
    }

    /// Brings its contents up to date.
    pub fn scan(mut self) -> Result<Self> {
        let name = self.path.display();
        let found = self.file.metadata();
        let bytes = found.map_err(Error::doing(format!("read {name}")))?.len();
        if bytes < self.contents.bytes {
            return Err(Error::Recording(format!("{name} has been overwritten")));
        }
        if bytes == 0 || bytes > self.contents.bytes {
            self.contents = self.reader()?.scan()?;
        }
        Ok(self)
    }
}

/// What a recorder has left in a folder.
#[derive(Default)]
pub(super) struct Listing {
    /// The parts that make up the recording, in order.
    pub current: Vec<(PartName, Part)>,
    /// Those that have no samples, or only what others have too.
    pub spare: Vec<PartName>,
}

/// The parts of a file or a folder. Those that are `known` are read again only if they have grown.
pub(super) fn open(path: &Path, known: &[Part]) -> Result<Vec<Part>> {
    let name = path.display();
    let found = path
        .metadata()
        .map_err(Error::doing(format!("open {name}")))?;
    if found.is_dir() {
        let current = list(path, known)?.current;
        return Ok(current.into_iter().map(|(_, part)| part).collect());
    }
    if !found.is_file() {
        return Err(Error::Recording(format!(
            "{name} is not a plain file, as a recording has to be"
        )));
    }
    Ok(vec![known_or_new(path, known)?.scan()?])
}

fn known_or_new(path: &Path, known: &[Part]) -> Result<Part> {
    match known.iter().find(|part| part.path == path) {
        Some(part) => Ok(part.clone()),
        None => Part::open(path),
    }
}

pub(super) fn list(folder: &Path, known: &[Part]) -> Result<Listing> {
    let mut listing = Listing::default();
    let mut parts = Vec::new();
    let mut unreadable = None;
    for (name, part) in open_all(folder, known)? {
        if part.contents.is_closed {
            parts.push((name, part));
        } else if part.reader().is_ok_and(|reader| reader.is_part()) {
            parts.push((name, part.scan()?));
        } else if FileReader::is_stillborn(part.file.clone()) {
            listing.spare.push(name);
        } else if let Err(error) = part.reader() {
            unreadable.get_or_insert(error.to_string());
        }
    }
    for (name, part) in &parts {
        let is_replaced = parts
            .iter()
            .any(|(other, joined)| other.is_joined_from(*name) && joined.contents.is_closed);
        let is_half_joined =
            !part.contents.is_closed && parts.iter().any(|(other, _)| name.is_joined_from(*other));
        if is_replaced || is_half_joined || part.contents.samples == 0 {
            listing.spare.push(*name);
        } else {
            listing.current.push((*name, part.clone()));
        }
    }
    // It may be someone else's file, so it is left alone, but it may also be a gap in the recording.
    if let Some((_, first)) = listing.current.first_mut() {
        first.contents.damage = first.contents.damage.take().or(unreadable);
    }
    if let Some((_, last)) = listing.current.last_mut()
        && last.contents.goes_on
    {
        last.contents.ending = Ending::CutShort;
    }
    Ok(listing)
}

/// Opens every file with the name of a part, as they all were at one moment.
fn open_all(folder: &Path, known: &[Part]) -> Result<Vec<(PartName, Part)>> {
    os::raise_file_limit();
    let mut listings = 1;
    loop {
        let names = names_in(folder)?;
        // A link is never ours.
        let files = names.into_iter().filter(|(_, is_file)| *is_file);
        let open =
            |(name, _): (PartName, _)| Ok((name, known_or_new(&name.path_in(folder), known)?));
        match files.map(open).collect() {
            Err(Error::Io { error, .. })
                if error.kind() == ErrorKind::NotFound && listings < MAX_LISTINGS =>
            {
                listings += 1;
            }
            opened => return opened,
        }
    }
}

/// One more than any number in a name, even that of someone else's file or link.
pub(super) fn next_number(folder: &Path) -> Result<u64> {
    let names = names_in(folder)?.into_iter();
    Ok(names.map(|(name, _)| name.last + 1).max().unwrap_or(0))
}

/// The names of parts in order, each with whether it is that of a plain file.
fn names_in(folder: &Path) -> Result<Vec<(PartName, bool)>> {
    let cannot_list = |error| Error::doing(format!("list {}", folder.display()))(error);
    let mut names = Vec::new();
    for entry in fs::read_dir(folder).map_err(cannot_list)? {
        let entry = entry.map_err(cannot_list)?;
        if let Some(name) = entry.file_name().to_str().and_then(PartName::parse) {
            names.push((name, entry.file_type().is_ok_and(|kind| kind.is_file())));
        }
    }
    names.sort_unstable();
    Ok(names)
}
