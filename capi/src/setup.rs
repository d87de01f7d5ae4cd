//! Saying what to count, and asking what can be counted.

use std::ffi::{c_char, c_int};
use std::mem::MaybeUninit;

use crate::boundary::{Outcome, Status, free, give_text, given, guard, text, usage};

/// What to count. Names are looked up, and files read, when it is opened.
pub struct Setup(pub pmctop::Setup);

/// Whose events are counted.
#[repr(C)]
pub enum Scope {
    /// The thread that opens the counters. On Linux this needs no root.
    PmctopThread = 0,
    /// That thread, and the threads and processes that it starts afterwards.
    PmctopThreadAndChildren = 1,
    /// Everything that runs on the machine. This needs root or CAP_PERFMON.
    PmctopAllCpus = 2,
}

/// The kinds of name that this CPU has.
#[repr(C)]
pub enum List {
    PmctopEvents = 0,
    PmctopMetrics = 1,
    PmctopViews = 2,
}

fn change(
    setup: Option<&mut Setup>,
    edit: impl FnOnce(pmctop::Setup) -> Outcome<pmctop::Setup>,
) -> Status {
    guard(|| {
        let Setup(setup) = given(setup)?;
        *setup = edit(setup.clone())?;
        Ok(())
    })
}

/// A setup for the calling thread. With nothing named, it counts the default view.
#[unsafe(no_mangle)]
pub extern "C" fn pmctop_setup_new() -> Box<Setup> {
    Box::new(Setup(pmctop::Setup::new()))
}

/// Adds events, written as for perf: "cycles:u,r01c2,cpu/event=0xd1,umask=2,name=l2_hits/".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pmctop_setup_events(
    setup: Option<&mut Setup>,
    list: *const c_char,
) -> Status {
    // SAFETY: C passes a string or null.
    change(setup, |setup| Ok(setup.events(unsafe { text(list) }?)))
}

/// Adds metrics, as in "ipc,branch_mpki".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pmctop_setup_metrics(
    setup: Option<&mut Setup>,
    list: *const c_char,
) -> Status {
    // SAFETY: C passes a string or null.
    change(setup, |setup| Ok(setup.metrics(unsafe { text(list) }?)))
}

/// Counts the metrics of a view, such as "branches", in place of an earlier view's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pmctop_setup_view(
    setup: Option<&mut Setup>,
    name: *const c_char,
) -> Status {
    // SAFETY: C passes a string or null.
    change(setup, |setup| Ok(setup.view(unsafe { text(name) }?)))
}

/// Chooses whose events are counted: a pmctop_scope.
#[unsafe(no_mangle)]
pub extern "C" fn pmctop_setup_scope(setup: Option<&mut Setup>, scope: c_int) -> Status {
    change(setup, |setup| {
        Ok(setup.scope(match scope {
            _ if scope == Scope::PmctopThread as c_int => pmctop::Scope::Thread,
            _ if scope == Scope::PmctopThreadAndChildren as c_int => {
                pmctop::Scope::ThreadAndChildren
            }
            _ if scope == Scope::PmctopAllCpus as c_int => pmctop::Scope::AllCpus,
            _ => return Err(usage(format!("{scope} is not a pmctop_scope"))),
        }))
    })
}

/// Gives a name to an event, such as "r06a3". This does not count it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pmctop_setup_define_event(
    setup: Option<&mut Setup>,
    name: *const c_char,
    event: *const c_char,
) -> Status {
    // SAFETY: C passes strings or null.
    change(setup, |setup| unsafe {
        Ok(setup.define_event(text(name)?, text(event)?))
    })
}

/// Gives a name to a formula over events, metrics and `seconds`. This does not count it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pmctop_setup_define_metric(
    setup: Option<&mut Setup>,
    name: *const c_char,
    formula: *const c_char,
) -> Status {
    // SAFETY: C passes strings or null.
    change(setup, |setup| unsafe {
        Ok(setup.define_metric(text(name)?, text(formula)?))
    })
}

/// Adds the definitions in a file or folder: anything that `pmctop --load` takes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pmctop_setup_load(
    setup: Option<&mut Setup>,
    path: *const c_char,
) -> Status {
    // SAFETY: C passes a string or null.
    change(setup, |setup| Ok(setup.load(unsafe { text(path) }?)))
}

/// Adds the definitions in the user's config folder, as the pmctop command does.
#[unsafe(no_mangle)]
pub extern "C" fn pmctop_setup_load_user_definitions(setup: Option<&mut Setup>) -> Status {
    change(setup, |setup| Ok(setup.load_user_definitions()))
}

/// Tries whether this user can count a metric, or some events, here and now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pmctop_setup_check(setup: Option<&Setup>, name: *const c_char) -> Status {
    // SAFETY: C passes a string or null.
    guard(|| Ok(given(setup)?.0.hardware()?.check(unsafe { text(name) }?)?))
}

/// The names of one pmctop_list, one a line. Free them with pmctop_text_free.
#[unsafe(no_mangle)]
pub extern "C" fn pmctop_setup_list(
    setup: Option<&Setup>,
    list: c_int,
    names: Option<&mut MaybeUninit<*mut c_char>>,
) -> Status {
    give_text(names, || {
        let hardware = given(setup)?.0.hardware()?;
        let names = match list {
            _ if list == List::PmctopEvents as c_int => hardware.events(),
            _ if list == List::PmctopMetrics as c_int => hardware.metrics(),
            _ if list == List::PmctopViews as c_int => hardware.views(),
            _ => return Err(usage(format!("{list} is not a pmctop_list"))),
        };
        Ok(names.into_iter().map(|name| name + "\n").collect())
    })
}

/// The CPU's maker in lower case, such as "intel" or "amd". Free it with pmctop_text_free.
#[unsafe(no_mangle)]
pub extern "C" fn pmctop_setup_vendor(
    setup: Option<&Setup>,
    vendor: Option<&mut MaybeUninit<*mut c_char>>,
) -> Status {
    give_text(vendor, || Ok(given(setup)?.0.hardware()?.vendor()))
}

/// Gives 1 if the CPU has AMD's instruction-based sampling, and otherwise 0.
#[unsafe(no_mangle)]
pub extern "C" fn pmctop_setup_has_ibs(
    setup: Option<&Setup>,
    has_ibs: Option<&mut MaybeUninit<c_int>>,
) -> Status {
    guard(|| {
        let has_ibs = given(has_ibs)?.write(0);
        *has_ibs = given(setup)?.0.hardware()?.has_ibs().into();
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn pmctop_setup_free(setup: Option<Box<Setup>>) {
    free(setup);
}
