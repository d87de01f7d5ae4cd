//! Audits processes that are counted together with their descendants.

use pmctop_drivers::os;
use pmctop_drivers::processes::Stat;

use super::accounts::Accounts;
use super::audit::{Audit, Usage};
use super::parent::Parent;
use crate::tasks::LossCause;

/// The least time between two audits, in nanoseconds like the next two.
const MIN_PERIOD: u64 = 45_000_000;
/// After this long the pids may have gone all the way round.
const PID_CYCLE: u64 = 2_000_000_000;
/// Reading a process takes some 15 µs. This much time between audits for each keeps them under 1% of a CPU.
const PERIOD_PER_PROCESS: u64 = 2_000_000;
/// Up to this many new pids are tried one by one, which is cheaper than listing every process.
const MAX_PIDS_TRIED: u32 = 2048;
/// How often to start again on a tree whose processes exit while it is being read.
const ATTEMPTS: usize = 4;

pub struct Process {
    pub id: u32,
    pub stat: Stat,
}

impl Accounts {
    fn processes(&self, ids: impl IntoIterator<Item = u32>) -> Vec<Process> {
        let read = |id| {
            let stat = self.sysfs.process_stat(id)?;
            Some(Process { id, stat })
        };
        let mut found: Vec<_> = ids.into_iter().filter_map(read).collect();
        // A parent comes before its children.
        found.sort_by_key(|process| (process.stat.started, process.id));
        found
    }

    pub(crate) fn all_processes(&self) -> Vec<Process> {
        self.processes(self.sysfs.processes())
    }

    /// Those whose pids were given out after `earlier`, up to `last`.
    fn processes_between(&self, earlier: u32, last: u32) -> Vec<Process> {
        let ids = earlier + 1..=last;
        if last - earlier > MAX_PIDS_TRIED {
            let listed = self.sysfs.processes().into_iter();
            return self.processes(listed.filter(|id| ids.contains(id)));
        }
        // Threads have ids from the same series, but only a process has this clock.
        self.processes(ids.filter(|&id| self.perf.process_time(id).is_some()))
    }
}

/// What has happened on the machine since the last audit.
pub(crate) struct Round {
    /// At least the processes that are new.
    pub new: Vec<Process>,
    /// How many pids have been given out since the counting began.
    pub starts: u64,
}

/// Says when an audit is due, and finds the processes that have started since the last.
pub(crate) struct AuditRounds {
    /// The last pid at the round before the last. A pid is given out a moment before its process can
    /// be seen, so each is tried in two rounds.
    tried_twice: u32,
    tried_once: u32,
    starts: u64,
    began_at: u64,
    due_at: u64,
}

impl AuditRounds {
    pub fn new(last_pid: u32, now: u64) -> Self {
        Self {
            tried_twice: last_pid,
            tried_once: last_pid,
            starts: 0,
            began_at: now,
            due_at: now + MIN_PERIOD,
        }
    }

    pub fn is_due(&self, now: u64) -> bool {
        now >= self.due_at
    }

    pub fn begin(&mut self, accounts: &Accounts, now: u64) -> Round {
        let last = accounts.sysfs.last_pid().unwrap_or(0);
        let has_wrapped = last < self.tried_once;
        self.starts += u64::from(if has_wrapped {
            last
        } else {
            last - self.tried_once
        });
        let new = if has_wrapped || last < self.tried_twice || now - self.began_at > PID_CYCLE {
            accounts.all_processes()
        } else {
            accounts.processes_between(self.tried_twice, last)
        };
        self.tried_twice = self.tried_once;
        self.tried_once = last;
        self.began_at = now;
        Round {
            new,
            starts: self.starts,
        }
    }

    /// Ends a round whose trees have this many processes.
    pub fn end(&mut self, processes: usize) {
        self.due_at = self.began_at + MIN_PERIOD.max(PERIOD_PER_PROCESS * processes as u64);
    }
}

#[derive(Clone, Copy)]
struct Member {
    id: u32,
    /// Unknown for a command, which is our own child and so keeps its pid.
    started: Option<u64>,
}

/// The process that a tree has grown from.
enum Root {
    /// Our own child. Its orphans come to us.
    Command(u32),
    /// Another's child, which may be reaped at any time.
    Named { id: u32, parent: Option<Parent> },
    /// It was named, and has had its last audit.
    Ended,
}

/// A process, and the descendants that have inherited its counters.
pub(crate) struct ProcessTree {
    root: Root,
    /// The root was reaped, and nothing shows that its last work was counted.
    is_end_unchecked: bool,
    /// The living ones, each parent before its children.
    members: Vec<Member>,
    /// Children from before the counters were opened. They are not counted, yet their CPU time is
    /// added to their parent's when they exit.
    older_children: Vec<u32>,
    /// The start time of the newest process on the machine, when the counters were opened.
    opened_at: u64,
    audit: Option<Audit>,
}

impl ProcessTree {
    pub(crate) fn of_held_command(id: u32, cpu_time: u64) -> Self {
        Self {
            root: Root::Command(id),
            is_end_unchecked: false,
            members: vec![Member { id, started: None }],
            older_children: Vec::new(),
            opened_at: 0,
            audit: Some(Audit::of_held_command(cpu_time)),
        }
    }

    /// `everyone` was listed after the counters were opened. The first audit only sets the start.
    pub(crate) fn of_running_process(id: u32, started: u64, everyone: &[Process]) -> Self {
        let started = Some(started);
        Self {
            root: Root::Named { id, parent: None },
            is_end_unchecked: false,
            members: vec![Member { id, started }],
            older_children: Vec::new(),
            opened_at: everyone.last().map_or(0, |newest| newest.stat.started),
            audit: None,
        }
    }

    pub fn processes(&self) -> usize {
        self.members.len() + self.older_children.len()
    }

    /// Why the sample that is being taken must be marked, if it must.
    pub(crate) fn take_loss(&mut self) -> Option<LossCause> {
        let is_end_unchecked = std::mem::take(&mut self.is_end_unchecked);
        if self.is_losing() {
            Some(LossCause::Detached)
        } else if is_end_unchecked {
            Some(LossCause::Unchecked)
        } else {
            None
        }
    }

    /// Whether the last audit found that work was missed.
    fn is_losing(&self) -> bool {
        self.audit.is_some_and(|audit| audit.is_losing())
    }

    /// `counted` is the counters' enabled time from before the round began, and `recount` reads it again.
    pub(crate) fn audit(
        &mut self,
        accounts: &Accounts,
        round: &Round,
        counted: u64,
        recount: impl FnOnce() -> Option<u64>,
    ) {
        self.adopt(&round.new);
        let mut usage = (0..ATTEMPTS).find_map(|_| self.read_usage(accounts));
        if let Some(usage) = &mut usage {
            usage.starts = round.starts;
        }
        if let Root::Named { id, parent } = &self.root
            && !self.members.iter().any(|member| member.id == *id)
        {
            let bound = parent
                .as_ref()
                .and_then(|parent| parent.bound_on_child(&accounts.sysfs));
            self.is_end_unchecked = true;
            if let (Some(mut audit), Some(mut usage), Some(bound)) = (self.audit, usage, bound) {
                usage.add_reaped(bound);
                audit.check(counted, usage, recount);
                // What is too much may be the work of the parent's other children.
                self.is_end_unchecked = audit.is_losing();
            }
            self.root = Root::Ended;
            if !self.is_losing() {
                // The descendants that live on are audited from here.
                self.audit = usage.map(|usage| Audit::new(counted, usage));
            }
            return;
        }
        let Some(usage) = usage else {
            return;
        };
        match &mut self.audit {
            Some(audit) => audit.check(counted, usage, recount),
            None => self.audit = Some(Audit::new(counted, usage)),
        }
    }

    fn adopt(&mut self, new: &[Process]) {
        for Process { id, stat } in new {
            let is_member = |id| self.members.iter().any(|member| member.id == id);
            if is_member(*id) || self.older_children.contains(id) {
                continue;
            }
            let is_orphan =
                matches!(self.root, Root::Command(command) if os::is_orphan_of(command, *id, stat));
            if !is_orphan && !is_member(stat.parent) {
                continue;
            }
            if stat.started <= self.opened_at {
                self.older_children.push(*id);
            } else {
                let started = Some(stat.started);
                self.members.push(Member { id: *id, started });
            }
        }
    }

    /// `None` if a process has gone, since its time may have moved to a parent that was read already.
    fn read_usage(&mut self, accounts: &Accounts) -> Option<Usage> {
        let mut usage = Usage::default();
        if let Root::Command(_) = self.root {
            usage.add_reaped(os::spent_by_reaped_orphans());
        }
        let mut is_steady = true;
        let mut named_stat = None;
        self.members.retain(|member| {
            let cpu_time = accounts.perf.process_time(member.id);
            let stat = accounts.sysfs.process_stat(member.id);
            let (Some(cpu_time), Some(stat)) = (cpu_time, stat) else {
                is_steady = false;
                return false;
            };
            let is_same = member.started.is_none_or(|started| started == stat.started);
            is_steady &= is_same && !stat.is_being_reaped;
            usage.add_process(cpu_time, &stat, accounts.lag);
            usage.add_ended_children(&stat);
            if is_same && matches!(self.root, Root::Named { id, .. } if id == member.id) {
                if stat.is_being_reaped {
                    return false;
                }
                named_stat = Some(stat);
            }
            is_same
        });
        let older_children = self.older_children.len();
        self.older_children.retain(|&id| {
            let stat = accounts.sysfs.thread_stat(id, id);
            stat.is_some_and(|stat| stat.started <= self.opened_at && !stat.is_being_reaped)
        });
        if self.older_children.len() < older_children {
            self.audit = None;
            return None;
        }
        if !is_steady {
            return None;
        }
        if let (Root::Named { parent, .. }, Some(stat)) = (&mut self.root, named_stat) {
            if stat.is_dead {
                self.root = Root::Ended;
            } else {
                *parent = Parent::of(&stat, &accounts.sysfs);
            }
        }
        Some(usage)
    }
}
