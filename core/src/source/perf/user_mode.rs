//! Without privilege, one's own programs can be counted only in user mode.

use std::io::ErrorKind;

use pmctop_catalog::spec::Privilege;
use pmctop_drivers::perf::{Perf, PerfEvent};
use pmctop_drivers::{Obstacle, os};

use super::fit::OURSELVES;
use crate::plan::{BackendId, COUNTING_USER_MODE, Event, Plan};

/// How to get kernel mode too.
fn fix() -> &'static str {
    if os::is_root() {
        "give this root CAP_PERFMON, or `sudo sysctl kernel.perf_event_paranoid=1` on the host"
    } else {
        "run with sudo, or `sudo sysctl kernel.perf_event_paranoid=1`"
    }
}

/// `task-clock`, which every kernel has.
pub(crate) const PROBE: PerfEvent = PerfEvent {
    privilege: Privilege::Both,
    ..PerfEvent::in_user_mode(1, 1)
};

/// Whether the kernel allows user mode, and no more.
pub(crate) fn is_all_we_may_count(perf: &dyn Perf) -> bool {
    let in_user_mode = PerfEvent {
        privilege: Privilege::User,
        ..PROBE
    };
    let in_both_modes = perf.open(&[PROBE], &OURSELVES);
    in_both_modes.is_err_and(|refusal| refusal.error.kind() == ErrorKind::PermissionDenied)
        && perf.open(&[in_user_mode], &OURSELVES).is_ok()
}

/// The event in user mode, unless it would then read as a false zero.
pub(crate) fn restrict(event: &Event) -> Result<Event, Obstacle> {
    let config = event.config.map(|config| config[0]);
    let is_the_kernels = event.kind().kernel_only.contains(config);
    if event.privilege == Privilege::Kernel || event.privilege == Privilege::Both && is_the_kernels
    {
        return Err(Obstacle::new("you may not count kernel mode", fix()));
    }
    Ok(Event {
        privilege: Privilege::User,
        ..event.clone()
    })
}

/// Makes a plan say what is really counted.
pub(crate) fn relabel(plan: &mut Plan) {
    let groups = plan
        .groups
        .iter_mut()
        .filter(|group| group.backend_id == BackendId::Perf);
    let mut has_changed = false;
    for member in groups.flat_map(|group| &mut group.members) {
        has_changed |= member.event.privilege != Privilege::User;
        member.event.privilege = Privilege::User;
    }
    if has_changed {
        plan.notes.push(format!(
            "{COUNTING_USER_MODE}; for the kernel's share too, {}",
            fix()
        ));
        plan.leave_out_clocks(|_| true, fix());
    }
}
