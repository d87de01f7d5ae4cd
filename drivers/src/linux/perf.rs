//! perf_event_open(2).

use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use perf_event_open_sys::{self as sys, bindings};
use pmctop_catalog::spec::Privilege;

use super::ended_threads::ReportingGroup;
use super::own_counters::OwnCounters;
use crate::perf::{GroupReading, Perf, PerfEvent, PerfGroup, PerfTarget, Refusal};
use crate::sysfs::Sysfs;

pub fn perf() -> Option<Arc<dyn Perf>> {
    Some(Arc::new(Kernel::default()))
}

#[derive(Default)]
pub(super) struct Kernel {
    /// Whether KVM may hand the whole PMU to a guest. It cannot start one while an event counts in guests.
    is_mediated: OnceLock<bool>,
    leaves_out_guests: AtomicBool,
}

/// A group read starts with the number of events and the two times.
const HEADER_WORDS: usize = 3;

pub(super) struct Group {
    /// The leader first.
    files: Vec<OwnedFd>,
    buffer: Vec<u64>,
    own_counters: Option<OwnCounters>,
}

impl Group {
    /// Starts open events, unless they wait for an `exec`.
    pub(super) fn start(files: Vec<OwnedFd>, target: &PerfTarget) -> io::Result<Self> {
        let leader = files.first().ok_or(io::ErrorKind::InvalidInput)?;
        // SAFETY: the descriptor is open, and this request takes no pointer.
        if !waits_for_exec(target) && unsafe { sys::ioctls::ENABLE(leader.as_raw_fd(), 0) } < 0 {
            return Err(io::Error::last_os_error());
        }
        let buffer = vec![0; HEADER_WORDS + files.len()];
        Ok(Self {
            files,
            buffer,
            own_counters: None,
        })
    }

    /// Fills the buffer with one system call, and gives the number of words.
    fn ask_kernel(&mut self) -> io::Result<usize> {
        let (leader, size) = (self.files[0].as_raw_fd(), size_of_val(&self.buffer[..]));
        let mut attempts = 0;
        loop {
            // SAFETY: the kernel writes at most `size` bytes, and any bytes make a u64.
            let length = unsafe { libc::read(leader, self.buffer.as_mut_ptr().cast(), size) };
            match usize::try_from(length).map_err(|_| io::Error::last_os_error()) {
                // A child's copy of the group is being built or taken apart just now.
                Err(error) if error.raw_os_error() == Some(libc::ECHILD) && attempts < 100 => {
                    attempts += 1
                }
                length => return Ok(length? / size_of::<u64>()),
            }
            std::thread::sleep(std::time::Duration::from_micros(10 * attempts));
        }
    }
}

impl Perf for Kernel {
    fn open(
        &self,
        events: &[PerfEvent],
        target: &PerfTarget,
    ) -> Result<Box<dyn PerfGroup>, Refusal> {
        if let PerfTarget::ThreadsOnCpu(threads, _) = target
            && let PerfTarget::CommandByThread { cpus, .. } = **threads
        {
            return Ok(Box::new(ReportingGroup::open(self, events, target, cpus)?));
        }
        Ok(Box::new(self.open_group(events, target, false)?))
    }

    fn open_pinned(
        &self,
        events: &[PerfEvent],
        target: &PerfTarget,
    ) -> Result<Box<dyn PerfGroup>, Refusal> {
        let mut group = self.open_group(events, target, true)?;
        // A pinned group that finds its counters taken is never tried again, and reads as empty.
        if group.read().is_err() {
            return self.open(events, target);
        }
        Ok(Box::new(group))
    }

    fn leaves_out_guests(&self) -> bool {
        self.leaves_out_guests.load(Ordering::Relaxed)
    }

    fn reports_ended_threads(&self) -> bool {
        super::ended_threads::are_reported(self)
    }

    fn process_time(&self, process: u32) -> Option<u64> {
        // The id that clock_getcpuclockid(3) gives, which spends a second system call on checking it.
        const SCHEDULER_CLOCK: libc::clockid_t = 2;
        let clock = !(process as libc::clockid_t) << 3 | SCHEDULER_CLOCK;
        Some(super::read_clock(clock).ok()?.as_nanos() as u64)
    }
}

fn waits_for_exec(target: &PerfTarget) -> bool {
    match target {
        PerfTarget::Thread { from_exec, .. } => *from_exec,
        PerfTarget::CommandByThread { .. } => true,
        PerfTarget::ThreadsOnCpu(threads, _) => waits_for_exec(threads),
        _ => false,
    }
}

/// The arguments of perf_event_open(2).
#[derive(Clone, Copy)]
pub(super) struct Arguments {
    pub(super) attr: bindings::perf_event_attr,
    pid: libc::pid_t,
    pub(super) cpu: libc::c_int,
    leader: libc::c_int,
    flags: u32,
}

impl Arguments {
    pub(super) fn new(event: &PerfEvent, target: &PerfTarget, leader: Option<&OwnedFd>) -> Self {
        let mut attr = bindings::perf_event_attr::default();
        attr.size = size_of_val(&attr) as u32;
        attr.type_ = event.unit;
        attr.config = event.config[0];
        attr.__bindgen_anon_3.config1 = event.config[1];
        attr.__bindgen_anon_4.config2 = event.config[2];
        attr.read_format = (bindings::PERF_FORMAT_GROUP
            | bindings::PERF_FORMAT_TOTAL_TIME_ENABLED
            | bindings::PERF_FORMAT_TOTAL_TIME_RUNNING)
            .into();
        // The leader starts once the group is whole, so that all members share one window.
        attr.set_disabled(leader.is_none().into());
        attr.set_enable_on_exec((leader.is_none() && waits_for_exec(target)).into());
        let excludes = event.exclusions;
        attr.set_exclude_user(
            (event.privilege == Privilege::Kernel || excludes.user_and_kernel).into(),
        );
        attr.set_exclude_kernel(
            (event.privilege == Privilege::User || excludes.user_and_kernel).into(),
        );
        attr.set_exclude_host(excludes.host.into());
        attr.set_exclude_guest(excludes.guests.into());
        attr.set_exclude_idle(excludes.idle.into());
        attr.set_exclude_hv((event.privilege != Privilege::Both).into());
        let mut arguments = Self {
            attr,
            pid: -1,
            cpu: -1,
            leader: leader.map_or(-1, AsRawFd::as_raw_fd),
            flags: bindings::PERF_FLAG_FD_CLOEXEC,
        };
        arguments.aim_at(target);
        arguments
    }

    fn aim_at(&mut self, target: &PerfTarget) {
        match target {
            PerfTarget::Cpu(cpu) => self.cpu = cpu.0 as i32,
            PerfTarget::Cgroup(folder, cpu) => {
                self.pid = folder.as_raw_fd();
                self.cpu = cpu.0 as i32;
                self.flags |= bindings::PERF_FLAG_PID_CGROUP;
            }
            &PerfTarget::ThreadAndLaterThreads(id) => {
                self.pid = id as i32;
                self.attr.set_inherit(1);
                self.attr.set_inherit_thread(1);
            }
            &PerfTarget::CommandByThread { id, .. } => {
                self.pid = id as i32;
                self.attr.set_inherit(1);
            }
            &PerfTarget::Thread {
                id, with_children, ..
            } => {
                self.pid = id as i32;
                self.attr.set_inherit(with_children.into());
            }
            PerfTarget::ThreadsOnCpu(threads, cpu) => {
                self.aim_at(threads);
                self.cpu = cpu.0 as i32;
            }
        }
    }

    fn open(mut self) -> io::Result<OwnedFd> {
        let flags = self.flags as libc::c_ulong;
        // SAFETY: `attr` is initialised, and says its own size.
        let fd =
            unsafe { sys::perf_event_open(&mut self.attr, self.pid, self.cpu, self.leader, flags) };
        if fd < 0 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the kernel just made this descriptor, and nothing else owns it.
        Ok(unsafe { OwnedFd::from_raw_fd(fd) })
    }
}

/// This is the answer to an event that counts guests while a guest has the PMU, and on Apple's cores.
fn is_kept_for_guests(error: &io::Error) -> bool {
    error.raw_os_error() == Some(libc::EOPNOTSUPP)
}

impl Kernel {
    fn open_group(
        &self,
        events: &[PerfEvent],
        target: &PerfTarget,
        is_pinned: bool,
    ) -> Result<Group, Refusal> {
        let mut files: Vec<OwnedFd> = Vec::with_capacity(events.len());
        for (member, event) in events.iter().enumerate() {
            let mut arguments = Arguments::new(event, target, files.first());
            arguments.attr.set_pinned((is_pinned && member == 0).into());
            let opened = self.open_with(arguments);
            files.push(opened.map_err(|error| Refusal { member, error })?);
        }
        Group::start(files, target).map_err(|error| Refusal { member: 0, error })
    }

    /// Counts guests' work too, unless the host cannot: a busy CPU's counts would lack it.
    pub(super) fn open_with(&self, arguments: Arguments) -> io::Result<OwnedFd> {
        // The user has chosen between the host and its guests.
        if arguments.attr.exclude_host() + arguments.attr.exclude_guest() > 0 {
            return arguments.open();
        }
        if arguments.attr.type_ != bindings::PERF_TYPE_SOFTWARE && self.is_mediated() {
            // Units outside the cores refuse the flag, and are not handed to guests.
            return self
                .open_without_guests(arguments)
                .or_else(|refusal| match arguments.open() {
                    Err(error) if is_kept_for_guests(&error) => Err(refusal),
                    outcome => outcome,
                });
        }
        match arguments.open() {
            Err(error) if is_kept_for_guests(&error) => {
                let second = self.open_without_guests(arguments);
                // A member's second refusal says that the group is full. A leader's may be about the flag.
                if arguments.leader >= 0 {
                    return second;
                }
                second.or(Err(error))
            }
            outcome => outcome,
        }
    }

    fn open_without_guests(&self, mut arguments: Arguments) -> io::Result<OwnedFd> {
        arguments.attr.set_exclude_guest(1);
        let file = arguments.open()?;
        self.leaves_out_guests.store(true, Ordering::Relaxed);
        Ok(file)
    }

    fn is_mediated(&self) -> bool {
        *self.is_mediated.get_or_init(|| {
            ["kvm_intel", "kvm_amd"].iter().any(|module| {
                let parameter = format!("sys/module/{module}/parameters/enable_mediated_pmu");
                Sysfs::default().value(parameter) == Some('Y')
            })
        })
    }
}

impl PerfGroup for Group {
    fn set_paused(&mut self, is_paused: bool) -> io::Result<()> {
        let request = if is_paused {
            sys::ioctls::DISABLE
        } else {
            sys::ioctls::ENABLE
        };
        // SAFETY: the descriptor is open, and these requests take no pointer.
        if unsafe { request(self.files[0].as_raw_fd(), 0) } < 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(())
    }

    fn avoid_system_calls(&mut self) {
        self.own_counters = OwnCounters::map(&self.files);
    }

    fn read(&mut self) -> io::Result<GroupReading<'_>> {
        let own_counters = self.own_counters.as_mut();
        let words = if own_counters.is_some_and(|own| own.read(&mut self.buffer[1..])) {
            self.buffer.len()
        } else {
            self.ask_kernel()?
        };
        match &self.buffer[..words] {
            [_, enabled, running, counts @ ..] => Ok(GroupReading {
                enabled: *enabled,
                running: *running,
                counts,
            }),
            _ => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }
}
