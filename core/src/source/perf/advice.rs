//! Says why the kernel does not count something. Each cause is checked on this host before it is named.

use std::io;

use pmctop_catalog::unit::Pmu;
use pmctop_drivers::perf::{Perf, PerfTarget};
use pmctop_drivers::{Obstacle, os};

use super::cgroup;
use super::units::{core_driver, module};
use super::user_mode::PROBE;
use crate::plan::{CORE, Event};
use crate::source::backend::Context;

/// Whether `--source msr` could count the plan's target on this host.
fn can_program_registers(context: &Context) -> bool {
    !context.target.is_task()
        && !context.machine.identity.hypervisor
        && os::write_obstacle(&context.host.sysfs).is_none()
}

/// For what the kernel's driver gets wrong, and a unit's registers would count rightly.
pub(super) fn driver_fault(context: &Context, unit: &Pmu, cause: String) -> Obstacle {
    if unit.registers.is_some() && can_program_registers(context) {
        return Obstacle::new(cause, "use --source msr");
    }
    Obstacle::without_fix(cause)
}

/// For a unit that the kernel lacks. `ours` is that unit in the family's tables.
pub(super) fn missing_unit(context: &Context, name: &str, ours: Option<&Pmu>) -> Obstacle {
    if context.machine.identity.hypervisor {
        if name == CORE {
            let fix = "have its host pass one through (KVM: -cpu host), or try --demo";
            return Obstacle::new("this virtual machine has no PMU", fix);
        }
        return Obstacle::without_fix(format!("this virtual machine has no `{name}` unit"));
    }
    let cause = format!("the kernel has no `{name}` unit");
    let Some(unit) = ours else {
        return Obstacle::without_fix(cause);
    };
    if name == CORE {
        let cause = "the kernel has no driver for this CPU's counters";
        return driver_fault(context, unit, cause.to_owned());
    }
    let mut fixes = Vec::new();
    if core_driver(context, 0).is_some_and(|driver| driver.is_generic_driver()) {
        fixes.push("use a kernel that knows this CPU".to_owned());
    } else if let Some(module) = module(name)
        && !is_loaded(context, module)
    {
        fixes.push(format!("run `sudo modprobe {module}`"));
    }
    if unit.registers.is_some() && can_program_registers(context) {
        fixes.push("use --source msr".to_owned());
    } else if !unit.readings.0.is_empty() && !context.target.is_task() {
        // The default source reads such registers itself, if it may.
        if !os::is_root() {
            fixes.push("run with sudo, to read its register".to_owned());
        } else if !context.host.sysfs.path("dev/cpu/0/msr").exists() {
            fixes.push("run `sudo modprobe msr`, to read its register".to_owned());
        }
    }
    Obstacle {
        cause,
        fix: (!fixes.is_empty()).then(|| fixes.join(", or ")),
    }
}

/// A driver that is built into the kernel may have no folder, but its other units give it away.
fn is_loaded(context: &Context, wanted: &str) -> bool {
    let folder = format!("sys/module/{}", wanted.replace('-', "_"));
    let mut units = context.host.kernel.iter().flat_map(|kernel| kernel.names());
    context.host.sysfs.path(folder).exists() || units.any(|unit| module(unit) == Some(wanted))
}

/// For an event that the kernel would not open.
pub(super) fn refusal(
    context: &Context,
    perf: &dyn Perf,
    event: &Event,
    error: &io::Error,
    target: &PerfTarget,
) -> Obstacle {
    if let Some(obstacle) = os::explain_perf_refusal(&context.host.sysfs, error, target) {
        return obstacle;
    }
    let is_by_process = matches!(target, PerfTarget::ThreadAndLaterThreads(_));
    match error.kind() {
        io::ErrorKind::QuotaExceeded => no_locked_memory(),
        io::ErrorKind::NotFound if cgroup::lacks_controller(perf, target) => {
            cgroup::no_controller()
        }
        io::ErrorKind::InvalidInput if is_by_process && perf.open(&[PROBE], target).is_err() => {
            Obstacle::new(
                format!("the kernel refuses {event} by process"),
                "that needs Linux 5.13; -p does not",
            )
        }
        io::ErrorKind::NotFound | io::ErrorKind::Unsupported => {
            Obstacle::without_fix(format!("the kernel cannot count {event} on this CPU"))
        }
        _ => Obstacle::without_fix(format!("the kernel refuses {event}: {error}")),
    }
}

pub(super) fn no_locked_memory() -> Obstacle {
    Obstacle::new(
        "this user may lock no more memory for the kernel's records",
        "end another profiler, or raise `ulimit -l`",
    )
}
