//! What each workload must make each metric say.

use pmctop_drivers::workloads::{
    BRANCH_INSTRUCTIONS, CHAIN_ADDS, CHASE_INSTRUCTIONS, FUSED_FLOPS, MIXED_FLOPS,
    SPIN_INSTRUCTIONS,
};

use super::workload::Workload;

pub struct Check {
    pub name: &'static str,
    pub about: &'static str,
    pub workload: Workload,
    pub claims: &'static [Claim],
}

/// One metric's known answer.
#[derive(Clone, Copy)]
pub struct Claim {
    /// A metric, or an event if the answer is a count.
    pub name: &'static str,
    pub answer: Answer,
    /// The bounds of what passes: values for [`Answer::Value`], else multiples of the answer.
    pub least: f64,
    pub most: f64,
    /// The least that must be counted for the answer to hold.
    pub reach: Reach,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    Value(f64),
    /// So many for each unit of work.
    Count(f64),
    /// So many for each unit of work, over the time that passed.
    Rate(f64),
    /// So many for each unit of work, over the time that a step takes when nothing interrupts it.
    Speed(f64),
    /// What the RDTSC instruction saw pass.
    Ticks,
}

/// What is counted while a workload runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Thread,
    Cpu,
    Machine,
}

impl Reach {
    pub fn name(self) -> &'static str {
        match self {
            Self::Thread => "thread",
            Self::Cpu => "cpu",
            Self::Machine => "machine",
        }
    }
}

const fn claim(name: &'static str, answer: Answer, least: f64, most: f64) -> Claim {
    Claim {
        name,
        answer,
        least,
        most,
        reach: Reach::Thread,
    }
}

const fn value(name: &'static str, ideal: f64, least: f64, most: f64) -> Claim {
    claim(name, Answer::Value(ideal), least, most)
}

const fn near(name: &'static str, ideal: f64, tolerance: f64) -> Claim {
    value(
        name,
        ideal,
        ideal * (1.0 - tolerance),
        ideal * (1.0 + tolerance),
    )
}

const fn exactly(event: &'static str, each: u64) -> Claim {
    claim(event, Answer::Count(each as f64), 0.999, 1.001)
}

const LOADS_PKI: f64 = 1000.0 / CHASE_INSTRUCTIONS as f64;

/// Every load of a chase misses. A cache keeps a few by chance, and prefetchers add misses of their own.
const fn all_miss(name: &'static str, most: f64) -> Claim {
    value(name, LOADS_PKI, 0.6 * LOADS_PKI, most * LOADS_PKI)
}

const fn none_miss(name: &'static str) -> Claim {
    value(name, 0.0, 0.0, 0.2 * LOADS_PKI)
}

const fn all(name: &'static str, least: f64) -> Claim {
    value(name, 1.0, least, 1.001)
}

const fn flops(name: &'static str, each: u64) -> Claim {
    claim(name, Answer::Rate(each as f64), 0.98, 1.02)
}

pub const CHECKS: &[Check] = &[
    Check {
        name: "instructions",
        about: "a loop of eight instructions",
        workload: Workload::Spin,
        claims: &[exactly("instructions:u", SPIN_INSTRUCTIONS)],
    },
    Check {
        name: "branches",
        about: "the same loop, which has one branch",
        workload: Workload::Spin,
        claims: &[
            exactly("branches:u", 1),
            near("branch_share", 1.0 / SPIN_INSTRUCTIONS as f64, 0.03),
        ],
    },
    Check {
        name: "predictable",
        about: "branches that always go the same way",
        workload: Workload::SteadyBranches,
        claims: &[
            all("branch_accuracy", 0.995),
            value("branch_mpki", 0.0, 0.0, 2.0),
        ],
    },
    Check {
        name: "random",
        about: "every other branch is a coin flip",
        workload: Workload::RandomBranches,
        claims: &[
            near("branch_accuracy", 0.75, 0.04),
            near(
                "branch_mpki",
                500.0 / (BRANCH_INSTRUCTIONS as f64 + 0.5),
                0.12,
            ),
        ],
    },
    Check {
        name: "l1",
        about: "a pointer chase that fits L1",
        workload: Workload::Chase(1),
        claims: &[
            none_miss("l1d_mpki"),
            all("l1d_hitrate", 0.95),
            all("loads_from_l1", 0.95),
            near("load_share", 1.0 / CHASE_INSTRUCTIONS as f64, 0.05),
        ],
    },
    Check {
        name: "l2",
        about: "a pointer chase that fits L2",
        workload: Workload::Chase(2),
        claims: &[
            all_miss("l1d_mpki", 3.0),
            none_miss("l2_mpki"),
            all("l2_hitrate", 0.8),
            all("loads_from_l2", 0.6),
        ],
    },
    Check {
        name: "l3",
        about: "a pointer chase that fits L3",
        workload: Workload::Chase(3),
        claims: &[
            all_miss("l2_mpki", 3.0),
            all("l3_hitrate", 0.7),
            all("loads_from_l3", 0.6),
        ],
    },
    Check {
        name: "dram",
        about: "a pointer chase that fits no cache",
        workload: Workload::ChaseMemory,
        claims: &[
            all_miss("l3_mpki", 3.0),
            value("l3_hitrate", 0.0, 0.0, 0.4),
            all("loads_from_memory", 0.6),
        ],
    },
    Check {
        name: "tlb",
        about: "a pointer chase with each load in another page",
        workload: Workload::ChasePages,
        claims: &[all_miss("dtlb_mpki", 1.3), all_miss("dtlb_walks_pki", 1.3)],
    },
    Check {
        name: "flops",
        about: "scalar and packed multiplies and adds",
        workload: Workload::Flops,
        claims: &[
            flops("flops", MIXED_FLOPS),
            flops("fp64_flops", MIXED_FLOPS),
        ],
    },
    Check {
        name: "fma",
        about: "packed fused multiply-adds",
        workload: Workload::FusedFlops,
        claims: &[flops("flops", FUSED_FLOPS)],
    },
    Check {
        name: "stream",
        about: "reading memory in order",
        workload: Workload::Stream,
        claims: &[
            claim("l2_fill_bandwidth", Answer::Rate(1.0), 0.8, 1.3),
            Claim {
                reach: Reach::Machine,
                ..claim("dram_read_bandwidth", Answer::Rate(1.0), 0.7, 1.4)
            },
        ],
    },
    Check {
        name: "faults",
        about: "touching new pages",
        workload: Workload::PageFaults,
        claims: &[
            claim("page-faults:u", Answer::Count(1.0), 0.999, 1.02),
            claim("page_fault_rate", Answer::Rate(1.0), 0.98, 1.02),
        ],
    },
    Check {
        name: "cycles",
        about: "a chain of additions that take a cycle each",
        workload: Workload::AddChain,
        // A busy sibling thread delays some of them.
        claims: &[
            claim("cycles:u", Answer::Count(CHAIN_ADDS as f64), 0.99, 1.15),
            value("ipc", 1.0 + 2.0 / CHAIN_ADDS as f64, 0.88, 1.04),
        ],
    },
    Check {
        name: "clock",
        about: "the same chain, against the system's clock and the TSC",
        workload: Workload::AddChain,
        claims: &[
            claim("frequency", Answer::Speed(CHAIN_ADDS as f64), 0.9, 1.15),
            claim("tsc", Answer::Ticks, 0.995, 1.005).on_cpu(),
            all("busy", 0.8).on_cpu(),
        ],
    },
];

impl Claim {
    const fn on_cpu(self) -> Self {
        Self {
            reach: Reach::Cpu,
            ..self
        }
    }

    pub fn is_event(&self) -> bool {
        matches!(self.answer, Answer::Count(_) | Answer::Ticks)
    }
}
