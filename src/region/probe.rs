//! A live source, as a program that measures itself uses one.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::{Error, Result};
use pmctop_core::catalog::Catalog;
use pmctop_core::plan::{Plan, Request, Target};
use pmctop_core::sample::Sample;
use pmctop_core::source::{Host, Live, Source};

/// All that is needed to open counters, on any thread.
#[derive(Clone)]
pub struct Prepared {
    pub host: Arc<Host>,
    pub catalog: Arc<Catalog>,
    pub request: Request,
    pub process: u32,
}

impl Prepared {
    pub fn source(&self) -> Live {
        Live::for_library(self.host.clone(), self.catalog.clone())
    }

    pub fn open(self) -> Result<Probe> {
        let mut source = self.source();
        let plan = source.start(&self.request)?;
        let is_one_thread = matches!(
            self.request.target,
            Target::Thread {
                with_children: false,
                ..
            }
        );
        Ok(Probe {
            source,
            plan,
            thread: is_one_thread.then(thread_number),
            prepared: self,
        })
    }

    /// Counters that a child inherits go on counting its parent.
    pub fn refuse_fork(&self) -> Result<()> {
        if self.request.target.is_task() && self.process != std::process::id() {
            return Err(Error::Usage(
                "these counters are from before a fork; open new ones".to_owned(),
            ));
        }
        Ok(())
    }
}

/// Unlike `thread::current`, this allocates nothing on a thread that C started.
fn thread_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    thread_local!(static NUMBER: u64 = NEXT.fetch_add(1, Ordering::Relaxed));
    NUMBER.with(|number| *number)
}

/// Open counters. They run free, so each side of a region is only a read.
pub struct Probe {
    pub prepared: Prepared,
    pub plan: Arc<Plan>,
    source: Live,
    /// The one thread that is counted, if there is just one.
    thread: Option<u64>,
}

impl Probe {
    /// A sample that has been read into once, so that no region pays for the first touch of its memory or code.
    pub fn warm_sample(&mut self) -> Sample {
        let mut sample = Sample::new(self.plan.clone());
        self.source.read(&self.plan, &mut sample);
        sample
    }

    #[inline]
    pub fn read(&mut self, into: &mut Sample) -> Result<()> {
        if self.thread.is_some_and(|thread| thread != thread_number()) {
            let message =
                "these counters count the thread that opened them; open others on this thread";
            return Err(Error::Usage(message.to_owned()));
        }
        self.source.read(&self.plan, into);
        Ok(())
    }

    /// Plans anew if the machine has changed, and says whether it did.
    #[inline]
    pub fn refresh(&mut self, last: &mut Sample) -> Result<bool> {
        if self.plan.target.is_task() {
            return Ok(false);
        }
        self.source.look_for_hotplug_now(last);
        let is_stale = self.source.is_stale();
        if is_stale {
            self.plan = self.source.start(&self.prepared.request)?;
        }
        Ok(is_stale)
    }
}

impl Drop for Probe {
    fn drop(&mut self) {
        // Nobody is left to tell, and what was not put back is still in the journal.
        let _ = self.source.stop();
    }
}
