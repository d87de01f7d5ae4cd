//! Holds samples by address until their code has a name.
//!
//! Files are read on threads that nobody joins. If one takes too long, its samples are shown by file
//! and offset, and that file is not asked again.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Instant;

use indexmap::IndexSet;
use pmctop_drivers::sampling::Mapping;

use crate::names::{self, Library, Query};
use crate::{Batch, Code, CodeId, Detail, EventIndex, Hits, MAX_NAMING_TIME, Tally};

/// The most files that are read at once.
const MAX_JOBS: usize = 8;

/// The most codes that are told apart, so that memory is bounded. Later ones share a name.
const MAX_CODES: usize = 200_000;

/// Where an address is to be looked up.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Place {
    File {
        process: u32,
        mapping: Arc<Mapping>,
    },
    /// Memory with no file, where a JIT compiler puts its code.
    Memory {
        process: u32,
    },
    Vdso,
    Kernel,
    Virtual,
    Idle,
}

impl Place {
    pub(crate) fn of(process: u32, mapping: Option<&Arc<Mapping>>) -> Self {
        match mapping {
            Some(mapping) if mapping.path == "[vdso]" => Self::Vdso,
            Some(mapping) if mapping.inode != 0 => Self::File {
                process,
                mapping: mapping.clone(),
            },
            _ => Self::Memory { process },
        }
    }

    /// The places of one file are read by one thread, so that a file that blocks holds up only one.
    fn file(&self) -> FileKey {
        match self {
            Self::File { mapping, .. } => FileKey::Mapped {
                inode: mapping.inode,
                path: mapping.path.clone(),
            },
            Self::Memory { process } => FileKey::PerfMap { process: *process },
            _ => FileKey::Kernel,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum FileKey {
    Mapped { inode: u64, path: String },
    PerfMap { process: u32 },
    Kernel,
}

/// Who was sampled at which address, and by which event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sampled {
    pub(crate) process: u32,
    pub(crate) thread: u32,
    pub(crate) address: u64,
    pub(crate) event: EventIndex,
}

type Unnamed = HashMap<Place, HashMap<Sampled, Tally>>;

/// For each place of a job, the code at each address.
type Answer = HashMap<Place, HashMap<u64, Code>>;

struct Job {
    samples: Unnamed,
    deadline: Instant,
}

pub(crate) struct Namer {
    library: Arc<Library>,
    /// The samples of the batch to come.
    new: Unnamed,
    /// The places whose files were opened, or are being opened.
    opened: HashSet<Place>,
    /// Samples that wait for a job.
    queued: HashMap<FileKey, Unnamed>,
    jobs: HashMap<FileKey, Job>,
    blocked: HashSet<FileKey>,
    answer_sender: Sender<(FileKey, Answer)>,
    answers: Receiver<(FileKey, Answer)>,
    codes: IndexSet<Code>,
    codes_handed_over: usize,
    hits: Vec<Hits>,
}

impl Namer {
    pub(crate) fn new(detail: Detail) -> Self {
        let (answer_sender, answers) = channel();
        Self {
            library: Arc::new(Library::new(detail)),
            new: Unnamed::new(),
            opened: HashSet::new(),
            queued: HashMap::new(),
            jobs: HashMap::new(),
            blocked: HashSet::new(),
            answer_sender,
            answers,
            codes: IndexSet::new(),
            codes_handed_over: 0,
            hits: Vec::new(),
        }
    }

    pub(crate) fn add(&mut self, place: Place, sampled: Sampled, tally: Tally) {
        *self
            .new
            .entry(place)
            .or_default()
            .entry(sampled)
            .or_default() += tally;
    }

    /// Starts on the places that were first hit just now, while their processes still run.
    pub(crate) fn open_new_files(&mut self) {
        let first_hit: Vec<_> = self
            .new
            .extract_if(|place, _| !self.opened.contains(place))
            .collect();
        self.queue(first_hit);
        self.wait_until(Instant::now());
    }

    /// Starts on all the samples so far.
    pub(crate) fn name_all(&mut self) {
        // Processes come and go, so only the places that are still being hit are remembered.
        self.opened.clear();
        let all = std::mem::take(&mut self.new);
        self.queue(all);
    }

    fn queue(&mut self, places: impl IntoIterator<Item = (Place, HashMap<Sampled, Tally>)>) {
        for (place, samples) in places {
            self.opened.insert(place.clone());
            let queued = self
                .queued
                .entry(place.file())
                .or_default()
                .entry(place)
                .or_default();
            for (sampled, tally) in samples {
                *queued.entry(sampled).or_default() += tally;
            }
        }
    }

    /// Keeps jobs going until all that was queued has a name, which it tells, or until the deadline.
    pub(crate) fn wait_until(&mut self, deadline: Instant) -> bool {
        loop {
            self.give_up_on_slow_files();
            self.start_jobs();
            if self.jobs.is_empty() && self.queued.is_empty() {
                return true;
            }
            let Ok((file, answer)) = self
                .answers
                .recv_timeout(deadline.saturating_duration_since(Instant::now()))
            else {
                return false;
            };
            // A file that answers after all was only slow.
            self.blocked.remove(&file);
            if let Some(job) = self.jobs.remove(&file) {
                self.add_hits(job.samples, &answer);
            }
        }
    }

    fn give_up_on_slow_files(&mut self) {
        let now = Instant::now();
        let slow: Vec<_> = self.jobs.extract_if(|_, job| job.deadline <= now).collect();
        for (file, job) in slow {
            self.blocked.insert(file);
            self.add_hits(job.samples, &Answer::new());
        }
        let hopeless: Vec<_> = self
            .queued
            .extract_if(|file, _| self.blocked.contains(file))
            .collect();
        for (_, samples) in hopeless {
            self.add_hits(samples, &Answer::new());
        }
    }

    fn start_jobs(&mut self) {
        let room = MAX_JOBS.saturating_sub(self.jobs.len());
        let ready: Vec<_> = self
            .queued
            .extract_if(|file, _| !self.jobs.contains_key(file))
            .take(room)
            .collect();
        for (file, samples) in ready {
            let queries: Vec<_> = (samples.iter())
                .map(|(place, samples)| Query {
                    place: place.clone(),
                    addresses: samples.keys().map(|sampled| sampled.address).collect(),
                })
                .collect();
            let library = self.library.clone();
            let sender = self.answer_sender.clone();
            let key = file.clone();
            // If no thread starts, the job runs out of time like one that blocks.
            let _ = std::thread::Builder::new()
                .name("names".to_owned())
                .spawn(move || {
                    let answer = queries
                        .into_iter()
                        .map(|query| (query.place.clone(), library.name(query)))
                        .collect();
                    let _ = sender.send((key, answer));
                });
            let deadline = Instant::now() + MAX_NAMING_TIME + self.library.time_for_lines();
            self.jobs.insert(file, Job { samples, deadline });
        }
    }

    fn add_hits(&mut self, samples: Unnamed, answer: &Answer) {
        for (place, samples) in samples {
            let named = answer.get(&place);
            for (sampled, tally) in samples {
                let code = match named.and_then(|codes| codes.get(&sampled.address)) {
                    Some(code) => self.id_of(code),
                    None => self.id_of(&names::without_symbols(&place, sampled.address)),
                };
                self.hits.push(Hits {
                    process: sampled.process,
                    thread: sampled.thread,
                    code,
                    event: sampled.event,
                    tally,
                });
            }
        }
    }

    fn id_of(&mut self, code: &Code) -> CodeId {
        let index = match self.codes.get_index_of(code) {
            Some(index) => index,
            None if self.codes.len() < MAX_CODES => self.codes.insert_full(code.clone()).0,
            None => {
                self.codes
                    .insert_full(names::in_brackets("[other code]", "[any file]"))
                    .0
            }
        };
        CodeId(index as u32)
    }

    /// Moves what has been named into a batch.
    pub(crate) fn hand_over(&mut self, batch: &mut Batch) {
        batch.new_codes = self
            .codes
            .iter()
            .skip(self.codes_handed_over)
            .cloned()
            .collect();
        self.codes_handed_over = self.codes.len();
        batch.hits = std::mem::take(&mut self.hits);
        let unnamed = self
            .queued
            .values()
            .chain(self.jobs.values().map(|job| &job.samples));
        let tallies = unnamed.flat_map(HashMap::values).flat_map(HashMap::values);
        batch.waiting = tallies.map(|tally| tally.samples).sum();
    }
}
