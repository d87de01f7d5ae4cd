//! Finds out why perf_event refused this process, from what the process may do and how the kernel is set.

use std::io;

use crate::Obstacle;
use crate::perf::PerfTarget;
use crate::sysfs::Sysfs;

const CAP_SYS_ADMIN: u32 = 21;
const CAP_PERFMON: u32 = 38;
/// Above this paranoid level, Debian's and Ubuntu's kernels refuse all who lack `CAP_SYS_ADMIN`.
const HIGHEST_MAINLINE_LEVEL: i32 = 2;

/// What this process may do.
struct Rights {
    is_root: bool,
    has_perfmon: bool,
    has_sys_admin: bool,
    /// Capabilities that are held in a user namespace count for nothing with perf_event.
    is_in_user_namespace: bool,
    has_seccomp_filter: bool,
}

impl Rights {
    fn read(sysfs: &Sysfs) -> Self {
        let status = std::fs::read(sysfs.path("proc/self/status")).unwrap_or_default();
        let status = String::from_utf8_lossy(&status);
        let field = |name: &str| {
            let value = status.lines().find_map(|line| line.strip_prefix(name));
            value.unwrap_or_default().trim()
        };
        let is_in_user_namespace = sysfs
            .value::<String>("proc/self/uid_map")
            .is_some_and(|map| !map.split_whitespace().eq(["0", "0", "4294967295"]));
        let capabilities = match u64::from_str_radix(field("CapEff:"), 16) {
            Ok(capabilities) if !is_in_user_namespace => capabilities,
            _ => 0,
        };
        Self {
            is_root: field("Uid:").split_whitespace().nth(1) == Some("0"),
            has_perfmon: capabilities & (1 << CAP_PERFMON) != 0,
            has_sys_admin: capabilities & (1 << CAP_SYS_ADMIN) != 0,
            is_in_user_namespace,
            has_seccomp_filter: field("Seccomp:") == "2",
        }
    }
}

/// The cause and fix of a refusal that is about this process or machine, and not about the event.
pub fn explain_perf_refusal(
    sysfs: &Sysfs,
    error: &io::Error,
    target: &PerfTarget,
) -> Option<Obstacle> {
    Some(match error.raw_os_error()? {
        code @ (libc::EACCES | libc::EPERM) => explain_denial(sysfs, code, target),
        libc::EMFILE => {
            let limit = sysfs
                .file_limit()
                .map(|limit| format!(" (the limit is {limit})"));
            Obstacle::new(
                format!(
                    "too few file descriptors{}: each event takes one on each CPU or thread",
                    limit.unwrap_or_default()
                ),
                "raise the hard limit (`ulimit -Hn`), or count fewer events or CPUs",
            )
        }
        libc::ENFILE => Obstacle::new(
            "the whole system is out of file descriptors",
            "raise `fs.file-max` with sysctl",
        ),
        libc::ENOSYS if Rights::read(sysfs).has_seccomp_filter => filtered(),
        libc::ENOSYS => Obstacle::new(
            "this kernel has no perf_event",
            "use one built with CONFIG_PERF_EVENTS",
        ),
        libc::ESRCH => Obstacle::without_fix("there is no such process"),
        _ => return None,
    })
}

fn filtered() -> Obstacle {
    Obstacle::new(
        "a system call filter forbids perf_event, as in a container",
        "allow perf_event_open in the filter; Docker does with `--cap-add PERFMON`",
    )
}

fn explain_denial(sysfs: &Sysfs, code: i32, target: &PerfTarget) -> Obstacle {
    let rights = Rights::read(sysfs);
    // The paranoid level answers with EACCES, and filters usually with EPERM.
    if code == libc::EPERM && rights.has_seccomp_filter {
        return filtered();
    }
    let level = sysfs.perf_event_paranoid().unwrap_or(0);
    let is_above_mainline = level > HIGHEST_MAINLINE_LEVEL;
    if rights.has_perfmon && !rights.has_sys_admin && is_above_mainline {
        return Obstacle::new(
            format!("kernel.perf_event_paranoid is {level}, at which CAP_PERFMON is not enough"),
            "run `sudo sysctl kernel.perf_event_paranoid=2`, or add CAP_SYS_ADMIN",
        );
    }
    if rights.has_perfmon || rights.has_sys_admin {
        return Obstacle::without_fix(
            "the kernel denies it, although this process has the capability for perf_event",
        );
    }
    let capability = if is_above_mainline {
        "CAP_SYS_ADMIN"
    } else {
        "CAP_PERFMON"
    };
    let (lack, remedy) = if rights.is_in_user_namespace {
        let lack = "this process is in a user namespace";
        (lack.to_owned(), "run as the host's root".to_owned())
    } else if rights.is_root {
        let lack = format!("this root lacks {capability}");
        (lack, format!("give the container or service {capability}"))
    } else {
        ("you are not root".to_owned(), "run with sudo".to_owned())
    };
    let allowed_level = match target {
        PerfTarget::Cpu(_) | PerfTarget::Cgroup(..) => 0,
        _ => HIGHEST_MAINLINE_LEVEL,
    };
    if level <= allowed_level {
        return Obstacle::new(format!("you may not count that, as {lack}"), remedy);
    }
    Obstacle::new(
        format!("kernel.perf_event_paranoid is {level}, and {lack}"),
        format!("{remedy}, or `sudo sysctl kernel.perf_event_paranoid={allowed_level}`"),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::topology::CpuId;

    /// The advice for a denial of a whole CPU, on a host that is also locked down.
    fn advice(code: i32, level: i32, status: &str, uid_map: &str) -> String {
        let root = tempfile::tempdir().unwrap();
        let files = [
            ("proc/self/status", status),
            ("proc/self/uid_map", uid_map),
            ("proc/sys/kernel/perf_event_paranoid", &level.to_string()),
            ("sys/kernel/security/lockdown", "none [confidentiality]"),
        ];
        for (path, text) in files {
            let path = root.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let error = io::Error::from_raw_os_error(code);
        explain_perf_refusal(&Sysfs::at(root.path()), &error, &PerfTarget::Cpu(CpuId(0)))
            .unwrap()
            .to_string()
    }

    #[test]
    fn a_denial_names_what_this_process_really_lacks() {
        const HOST: &str = "0 0 4294967295";
        const USER: &str = "Uid:\t1000\t1000\nCapEff:\t0\n";
        const BARE_ROOT: &str = "Uid:\t0\t0\nCapEff:\t0\nSeccomp:\t2\n";
        const PERFMON: &str = "Uid:\t0\t0\nCapEff:\t4000000000\n";
        const FULL_ROOT: &str = "Uid:\t0\t0\nCapEff:\t1ffffffffff\n";
        let cases = [
            (libc::EACCES, 2, USER, HOST, "run with sudo, or"),
            (libc::EACCES, 2, BARE_ROOT, HOST, "service CAP_PERFMON"),
            (libc::EACCES, 3, BARE_ROOT, HOST, "service CAP_SYS_ADMIN"),
            (libc::EPERM, 2, BARE_ROOT, HOST, "system call filter"),
            (libc::EACCES, 3, PERFMON, HOST, "add CAP_SYS_ADMIN"),
            (libc::EACCES, 2, PERFMON, HOST, "has the capability"),
            (libc::EACCES, 3, FULL_ROOT, HOST, "has the capability"),
            (libc::EACCES, 2, FULL_ROOT, "0 1000 1", "user namespace"),
        ];
        for (code, level, status, uid_map, expected) in cases {
            let advice = advice(code, level, status, uid_map);
            assert!(advice.contains(expected), "{advice}");
            assert!(!advice.contains("lockdown"), "{advice}");
        }
    }
}
