//! Checks what a process's counters saw against the CPU time that the scheduler gave it.
//!
//! The kernel takes the counters off a process that runs a set-user-ID or unreadable program, and says
//! nothing. They then stand still while its CPU time grows.
//!
//! The two times never agree exactly. Counters also miss a part of each context switch, and the end
//! of each thread and process: in a loop that only forks, that is a third of the CPU time. So the audit
//! allows for such overhead, as far as the scheduler's accounts show signs of it.

use pmctop_drivers::cpu_times::USER_TICK;
use pmctop_drivers::processes::{Spent, Stat};

// These are in nanoseconds. Each cost is above what was measured in a KVM guest, where such work is slow.

/// Processes that are too short for a timer's tick have no system time, but they do have page faults.
const OVERHEAD_PER_FAULT: u64 = 2_000;
/// One that shares its parent's memory has no page faults either.
const OVERHEAD_PER_START: u64 = 25_000;
/// What it costs to free a page as its process exits.
const TEARDOWN_PER_PAGE: u64 = 500;
/// A command works for a moment before `exec` starts its counters.
const SLACK: u64 = 3_000_000;
/// Counters that stand still have missed no more than the last moments of a thread.
const SLACK_WHEN_STILL: u64 = 500_000;
/// Counters also run while a hypervisor has the CPU. That surplus must not pile up and hide a later loss.
const MAX_SURPLUS: u64 = 30_000_000;

/// The scheduler's account of some processes. Times are running totals in nanoseconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub cpu_time: u64,
    /// The processes and threads that have started anywhere on the machine, which include theirs.
    pub starts: u64,
    system_time: u64,
    page_faults: u64,
    resident_pages: u64,
    /// One of them is in the middle of its exit, and no longer says how much memory it had.
    is_exiting: bool,
    /// How far `cpu_time` may be behind the truth.
    lag: u64,
}

/// How far a process's CPU time may be behind the truth.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lag {
    pub of_running_thread: u64,
    pub cpus: u64,
}

impl Usage {
    /// Adds a process's own work. Its clock gives `cpu_time`, which is finer than that in `stat`.
    pub(crate) fn add_process(&mut self, cpu_time: u64, stat: &Stat, lag: Lag) {
        self.cpu_time += cpu_time;
        self.system_time += stat.own.system_time;
        self.page_faults += stat.own.page_faults;
        self.resident_pages += stat.resident_pages;
        self.is_exiting |= stat.is_exiting && !stat.is_dead;
        self.lag += lag.of_running_thread * stat.threads.min(lag.cpus);
    }

    /// Adds the work of processes that have been reaped.
    pub(crate) fn add_reaped(&mut self, spent: Spent) {
        self.cpu_time += spent.cpu_time;
        self.system_time += spent.system_time;
        self.page_faults += spent.page_faults;
    }

    /// Adds the work of the children that a process has waited for.
    pub(crate) fn add_ended_children(&mut self, stat: &Stat) {
        self.add_reaped(stat.children);
        if stat.children.page_faults > 0 {
            // Their user and system times are each rounded down.
            self.lag += 2 * USER_TICK;
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Audit {
    /// The counters' enabled time at the last check. It was read before `usage`.
    counted: u64,
    usage: Usage,
    /// The time that was counted or allowed for, less the time that was worked.
    surplus: i64,
    /// What it may still cost to free the memory of processes that are exiting.
    teardown: u64,
    is_losing: bool,
}

impl Audit {
    pub fn new(counted: u64, usage: Usage) -> Self {
        Self {
            counted,
            usage,
            surplus: usage.lag.cast_signed(),
            teardown: 0,
            is_losing: false,
        }
    }

    /// For a command that is held before `exec`, having used this much CPU time.
    pub(crate) fn of_held_command(cpu_time: u64) -> Self {
        let usage = Usage {
            cpu_time,
            ..Usage::default()
        };
        Self::new(0, usage)
    }

    /// Whether the last check found that work was missed.
    pub(crate) fn is_losing(&self) -> bool {
        self.is_losing
    }

    /// Whether the counters are level with the scheduler, so that a check could find nothing.
    pub(crate) fn is_level(&self, counted: u64, cpu_time: u64) -> bool {
        let worked = cpu_time.checked_sub(self.usage.cpu_time);
        worked.is_some_and(|worked| worked <= counted.saturating_sub(self.counted))
    }

    /// Finds out whether work was missed since the last check. Read `counted` before `usage`.
    ///
    /// The processes may have run between those two reads, so a loss is believed only after a `recount`.
    pub fn check(&mut self, counted: u64, usage: Usage, recount: impl FnOnce() -> Option<u64>) {
        let mut next = self.after(counted, usage);
        if next.is_losing
            && let Some(recounted) = recount()
        {
            next = self.after(recounted, usage);
            next.counted = next.counted.min(counted);
        }
        *self = next;
    }

    fn after(&self, counted: u64, usage: Usage) -> Self {
        let seen = counted.saturating_sub(self.counted);
        let worked = usage.cpu_time.cast_signed() - self.usage.cpu_time.cast_signed();
        let freed_pages = self
            .usage
            .resident_pages
            .saturating_sub(usage.resident_pages);
        let new_teardown = freed_pages * TEARDOWN_PER_PAGE;
        let teardown = self.teardown + new_teardown;
        let after_loss = Self {
            counted,
            usage,
            surplus: 0,
            teardown: 0,
            is_losing: true,
        };
        if seen == 0 {
            if self.is_losing || worked > (teardown + SLACK_WHEN_STILL).cast_signed() {
                return after_loss;
            }
            // The start stays where it was, so that a trickle of work adds up.
            return *self;
        }

        let surplus = self.surplus + (seen + self.overhead(seen, usage)).cast_signed() - worked;
        let torn_down = teardown.min(surplus.min(0).unsigned_abs());
        let surplus = surplus + torn_down.cast_signed();
        // The system time is rounded down, and so a tick's worth of overhead may not show in it.
        let slack = SLACK + USER_TICK.min(2 * counted);
        if surplus < -slack.cast_signed() {
            return after_loss;
        }
        let mut teardown_to_come = if torn_down > 0 {
            teardown - torn_down
        } else {
            new_teardown
        };
        if usage.is_exiting {
            // Memory that no check has seen was taken since the last, and freeing it takes less time than that did.
            teardown_to_come += seen;
        }
        Self {
            counted,
            usage,
            surplus: surplus.min((usage.lag + MAX_SURPLUS).cast_signed()),
            teardown: teardown_to_come,
            is_losing: false,
        }
    }

    /// The most that working counters would have missed, while they saw `seen`.
    fn overhead(&self, seen: u64, usage: Usage) -> u64 {
        let system_time = usage.system_time.saturating_sub(self.usage.system_time);
        let page_faults = usage.page_faults.saturating_sub(self.usage.page_faults);
        let starts = usage.starts.saturating_sub(self.usage.starts);
        let of_exits = (page_faults * OVERHEAD_PER_FAULT).max(starts * OVERHEAD_PER_START);
        let signs = system_time / 4 * 3 + of_exits + seen / 200;
        signs.min(2 * seen)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ms(milliseconds: f64) -> u64 {
        (milliseconds * 1e6) as u64
    }

    fn usage(cpu: f64, system: f64, page_faults: u64) -> Usage {
        Usage {
            cpu_time: ms(cpu),
            system_time: ms(system) / USER_TICK * USER_TICK,
            page_faults,
            ..Usage::default()
        }
    }

    fn is_lost(audit: &mut Audit, counted: f64, usage: Usage) -> bool {
        audit.check(ms(counted), usage, || None);
        audit.is_losing()
    }

    /// The figures are from `wait4` and `task-clock`, on Linux 7.3 in a KVM guest.
    #[test]
    fn ordinary_commands_lose_nothing() {
        for (what, counted, used) in [
            ("true", 0.6, usage(1.1, 0.0, 72)),
            ("3,000 threads", 84.2, usage(122.2, 98.6, 79)),
            ("1,000 forks", 146.0, usage(201.2, 89.0, 17_080)),
            ("2,000 vforks", 66.2, usage(99.8, 48.0, 72)),
            (
                "vforks that no tick saw",
                66.2,
                Usage {
                    starts: 2000,
                    ..usage(99.8, 0.0, 72)
                },
            ),
            ("3,000 sleeps", 22.8, usage(30.9, 30.9, 71)),
            ("exit with 300 MB", 215.8, usage(241.1, 222.1, 76_869)),
            ("forks of 100 MB", 146.5, usage(228.9, 173.9, 26_222)),
            ("a shell loop", 158.7, usage(175.5, 33.9, 15_047)),
            ("stolen time", 80.8, usage(76.7, 18.3, 4_401)),
        ] {
            let mut audit = Audit::of_held_command(0);
            assert!(!is_lost(&mut audit, counted, used), "{what}");
        }
    }

    #[test]
    fn a_loss_need_not_be_most_of_the_work() {
        for (what, counted, used) in [
            ("two thirds", 200.0, usage(600.0, 0.0, 200)),
            ("a fiftieth", 2000.0, usage(2040.0, 0.0, 200)),
            ("all in the kernel", 5.0, usage(300.0, 300.0, 90_000)),
            ("all of a short command", 0.05, usage(6.0, 0.0, 900)),
        ] {
            let mut audit = Audit::of_held_command(0);
            assert!(is_lost(&mut audit, counted, used), "{what}");
        }
    }

    #[test]
    fn stolen_time_hides_no_later_loss() {
        let mut audit = Audit::of_held_command(0);
        assert!(!is_lost(&mut audit, 60_000.0, usage(50_000.0, 0.0, 0)));
        assert!(is_lost(&mut audit, 60_900.0, usage(51_000.0, 0.0, 0)));
        assert!(!is_lost(&mut audit, 61_900.0, usage(52_000.0, 0.0, 0)));
    }

    #[test]
    fn counters_that_stand_still_miss_even_a_trickle() {
        let mut audit = Audit::new(0, usage(0.0, 0.0, 0));
        let verdicts = [0.0, 0.3, 0.6, 0.6].map(|cpu| is_lost(&mut audit, 0.0, usage(cpu, 0.0, 0)));
        assert_eq!(verdicts, [false, false, true, true]);
    }

    #[test]
    fn work_between_the_two_reads_is_no_loss() {
        let mut audit = Audit::new(0, usage(0.0, 0.0, 0));
        audit.check(0, usage(50.0, 0.0, 0), || Some(ms(50.0)));
        assert!(!audit.is_losing());
    }

    #[test]
    fn a_check_in_the_middle_of_an_exit_leads_to_no_loss() {
        let mut audit = Audit::of_held_command(0);
        let exiting = Usage {
            is_exiting: true,
            ..usage(220.0, 200.0, 76_869)
        };
        assert!(!is_lost(&mut audit, 215.8, exiting));
        assert!(!is_lost(&mut audit, 215.8, usage(241.1, 222.1, 76_869)));
    }

    #[test]
    fn freeing_a_large_process_is_no_loss() {
        let large = Usage {
            resident_pages: 1_000_000,
            ..usage(0.0, 0.0, 0)
        };
        let mut audit = Audit::new(0, large);
        assert!(!is_lost(&mut audit, 1.0, usage(100.0, 100.0, 0)));
        assert!(!is_lost(&mut audit, 1.0, usage(200.0, 200.0, 0)));
        assert!(!is_lost(&mut audit, 2.0, usage(330.0, 330.0, 0)));
    }
}
