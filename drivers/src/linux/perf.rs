//! perf_event_open(2).

use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::sync::Arc;

use perf_event_open_sys::{self as sys, bindings};
use pmctop_catalog::spec::Privilege;

use crate::Obstacle;
use crate::perf::{GroupReading, Perf, PerfEvent, PerfGroup, PerfTarget, Refusal};
use crate::sysfs::Sysfs;

pub fn perf() -> Option<Arc<dyn Perf>> {
    Some(Arc::new(Kernel))
}

struct Kernel;

/// A group read starts with the number of events and the two times.
const HEADER_WORDS: usize = 3;

struct Group {
    /// The leader first.
    files: Vec<OwnedFd>,
    buffer: Vec<u64>,
}

impl Perf for Kernel {
    fn open(
        &self,
        events: &[PerfEvent],
        target: &PerfTarget,
    ) -> Result<Box<dyn PerfGroup>, Refusal> {
        let mut files: Vec<OwnedFd> = Vec::with_capacity(events.len());
        for (member, event) in events.iter().enumerate() {
            files.push(
                open_event(event, target, files.first())
                    .map_err(|error| Refusal { member, error })?,
            );
        }
        let refusal = |error| Refusal { member: 0, error };
        let leader = files
            .first()
            .ok_or_else(|| refusal(io::ErrorKind::InvalidInput.into()))?;
        let waits = matches!(
            target,
            PerfTarget::Thread {
                from_exec: true,
                ..
            }
        );
        // SAFETY: the descriptor is open, and this request takes no pointer.
        if !waits && unsafe { sys::ioctls::ENABLE(leader.as_raw_fd(), 0) } < 0 {
            return Err(refusal(io::Error::last_os_error()));
        }
        Ok(Box::new(Group {
            files,
            buffer: vec![0; HEADER_WORDS + events.len()],
        }))
    }

    fn process_time(&self, process: u32) -> Option<u64> {
        // The id that clock_getcpuclockid(3) gives, which spends a second system call on checking it.
        const SCHEDULER_CLOCK: libc::clockid_t = 2;
        let clock = !(process as libc::clockid_t) << 3 | SCHEDULER_CLOCK;
        Some(super::read_clock(clock).ok()?.as_nanos() as u64)
    }
}

fn open_event(
    event: &PerfEvent,
    target: &PerfTarget,
    leader: Option<&OwnedFd>,
) -> io::Result<OwnedFd> {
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
    attr.set_exclude_user((event.privilege == Privilege::Kernel).into());
    attr.set_exclude_kernel((event.privilege == Privilege::User).into());
    attr.set_exclude_hv((event.privilege != Privilege::Both).into());
    let (pid, cpu, flags) = match target {
        PerfTarget::Cpu(cpu) => (-1, cpu.0 as i32, 0),
        PerfTarget::Cgroup(folder, cpu) => (
            folder.as_raw_fd(),
            cpu.0 as i32,
            bindings::PERF_FLAG_PID_CGROUP,
        ),
        &PerfTarget::ThreadAndLaterThreads(id) => {
            attr.set_inherit(1);
            attr.set_inherit_thread(1);
            (id as i32, -1, 0)
        }
        &PerfTarget::Thread {
            id,
            with_children,
            from_exec,
        } => {
            attr.set_inherit(with_children.into());
            attr.set_enable_on_exec((from_exec && leader.is_none()).into());
            (id as i32, -1, 0)
        }
    };
    let (leader, flags) = (
        leader.map_or(-1, AsRawFd::as_raw_fd),
        flags | bindings::PERF_FLAG_FD_CLOEXEC,
    );
    let open = |mut attr| {
        // SAFETY: `attr` is initialised, and says its own size.
        match unsafe { sys::perf_event_open(&mut attr, pid, cpu, leader, flags as libc::c_ulong) } {
            // SAFETY: the kernel just made this descriptor, and nothing else owns it.
            fd @ 0.. => Ok(unsafe { OwnedFd::from_raw_fd(fd) }),
            _ => Err(io::Error::last_os_error()),
        }
    };
    open(attr).or_else(|error| {
        // Apple's cores cannot count in guests. On x86 this would drop their work from a busy CPU's counts.
        if error.raw_os_error() != Some(libc::EOPNOTSUPP) || !cfg!(target_arch = "aarch64") {
            return Err(error);
        }
        attr.set_exclude_guest(1);
        open(attr).or(Err(error))
    })
}

impl PerfGroup for Group {
    fn read(&mut self) -> io::Result<GroupReading<'_>> {
        let (leader, size) = (self.files[0].as_raw_fd(), size_of_val(&self.buffer[..]));
        let mut attempts = 0;
        let words = loop {
            // SAFETY: the kernel writes at most `size` bytes, and any bytes make a u64.
            let length = unsafe { libc::read(leader, self.buffer.as_mut_ptr().cast(), size) };
            match usize::try_from(length).map_err(|_| io::Error::last_os_error()) {
                // A child's copy of the group is being built or taken apart just now.
                Err(error) if error.raw_os_error() == Some(libc::ECHILD) && attempts < 100 => {
                    attempts += 1
                }
                length => break length? / size_of::<u64>(),
            }
            std::thread::sleep(std::time::Duration::from_micros(10 * attempts));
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

/// The cause and fix of a refusal that is about this process or machine, and not about the event.
pub fn explain_perf_refusal(
    sysfs: &Sysfs,
    error: &io::Error,
    target: &PerfTarget,
) -> Option<Obstacle> {
    let allowed_level = if matches!(target, PerfTarget::Cpu(_) | PerfTarget::Cgroup(..)) {
        0
    } else {
        2
    };
    Some(match (error.raw_os_error()?, sysfs.perf_event_paranoid()) {
        (libc::EACCES | libc::EPERM, _)
            if sysfs.lockdown().as_deref() == Some("confidentiality") =>
        {
            Obstacle::new(
                "kernel lockdown (confidentiality) forbids counting the kernel",
                "boot with lockdown=integrity",
            )
        }
        (libc::EACCES | libc::EPERM, _) if super::is_root() => Obstacle::new(
            "perf_event is forbidden even to root here, as in a container",
            "give the container CAP_PERFMON",
        ),
        (libc::EACCES | libc::EPERM, Some(level)) if level > allowed_level => Obstacle::new(
            format!("kernel.perf_event_paranoid is {level}, and you are not root"),
            format!("run with sudo, or `sudo sysctl kernel.perf_event_paranoid={allowed_level}`"),
        ),
        (libc::EACCES | libc::EPERM, _) => Obstacle::new("you may not count that", "run with sudo"),
        (libc::EMFILE | libc::ENFILE, _) => Obstacle::new(
            "too few file descriptors: each event takes one on each CPU or thread",
            "raise the hard limit (`ulimit -Hn`), or count fewer CPUs with -C",
        ),
        (libc::ENOSYS, _) => Obstacle::new(
            "this kernel has no perf_event",
            "use one built with CONFIG_PERF_EVENTS",
        ),
        (libc::ESRCH, _) => Obstacle::without_fix("there is no such process"),
        _ => return None,
    })
}
