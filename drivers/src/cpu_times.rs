//! How each CPU's time was spent, as the scheduler accounts for it.

use std::io;

use crate::topology::CpuId;

/// The unit of times in `/proc`, in nanoseconds. USER_HZ is 100 on every architecture that Rust supports.
pub const USER_TICK: u64 = 10_000_000;

/// Running totals in nanoseconds. Only Linux accounts for `iowait` and `steal`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CpuTime {
    pub user: u64,
    pub kernel: u64,
    pub idle: u64,
    pub iowait: u64,
    pub steal: u64,
}

pub trait CpuTimes: Send {
    /// Calls `each` for every online CPU, in the order of their ids.
    fn read(&mut self, each: &mut dyn FnMut(CpuId, CpuTime)) -> io::Result<()>;
}

/// Parses `/proc/stat`. Guest time is already in user time.
pub fn parse_proc_stat(text: &str, each: &mut dyn FnMut(CpuId, CpuTime)) {
    for line in text
        .lines()
        .skip(1)
        .map_while(|line| line.strip_prefix("cpu"))
    {
        let mut numbers = line
            .split_ascii_whitespace()
            .map(|word| word.parse::<u64>().unwrap_or(0));
        let cpu = CpuId(numbers.next().unwrap_or(0) as u32);
        let [user, nice, system, idle, iowait, irq, softirq, steal] =
            std::array::from_fn(|_| numbers.next().unwrap_or(0).wrapping_mul(USER_TICK));
        let kernel = system.wrapping_add(irq).wrapping_add(softirq);
        each(
            cpu,
            CpuTime {
                user: user.wrapping_add(nice),
                kernel,
                idle,
                iowait,
                steal,
            },
        );
    }
}
