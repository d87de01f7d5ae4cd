//! Named regions.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use crate::boundary::{Status, free, give_handle, give_text, given, guard, text, usage};
use crate::report::Report;
use crate::setup::Setup;

/// Named regions, which add up over calls and threads. All threads may use it at once.
pub struct Regions(pmctop::Regions);

/// One thread's counters for a pmctop_regions.
pub struct Thread(pmctop::ThreadRegions);

/// Makes a set of named regions. It fails if nothing that was named can be counted.
#[unsafe(no_mangle)]
pub extern "C" fn pmctop_regions_open(
    setup: Option<&Setup>,
    regions: Option<&mut MaybeUninit<Option<Box<Regions>>>>,
) -> Status {
    give_handle(regions, || Ok(Regions(given(setup)?.0.regions()?)))
}

/// One region's totals over its finished calls, on all threads.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pmctop_regions_report(
    regions: Option<&Regions>,
    name: *const c_char,
    report: Option<&mut MaybeUninit<Option<Box<Report>>>>,
) -> Status {
    give_handle(report, || {
        // SAFETY: C passes a string or null.
        let name = unsafe { text(name) }?;
        let region = given(regions)?
            .0
            .report()?
            .into_iter()
            .find(|region| region.name == name);
        let region =
            region.ok_or_else(|| usage(format!("no call of the region {name:?} has ended")))?;
        Ok(Report::new(region.report, region.calls))
    })
}

/// A table for each region. Free it with pmctop_text_free.
#[unsafe(no_mangle)]
pub extern "C" fn pmctop_regions_text(
    regions: Option<&Regions>,
    text: Option<&mut MaybeUninit<*mut c_char>>,
) -> Status {
    give_text(text, || {
        let tables: Vec<_> = given(regions)?
            .0
            .report()?
            .iter()
            .map(|region| format!("{region}\n"))
            .collect();
        Ok(tables.join("\n"))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn pmctop_regions_free(regions: Option<Box<Regions>>) {
    free(regions);
}

/// Opens counters for the calling thread. Do it once a thread, and outside any region.
#[unsafe(no_mangle)]
pub extern "C" fn pmctop_thread_open(
    regions: Option<&Regions>,
    thread: Option<&mut MaybeUninit<Option<Box<Thread>>>>,
) -> Status {
    give_handle(thread, || Ok(Thread(given(regions)?.0.thread()?)))
}

/// Starts a call of a region. Regions may nest or overlap. The first start of each name allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pmctop_thread_start(
    thread: Option<&mut Thread>,
    name: *const c_char,
) -> Status {
    // SAFETY: C passes a string or null.
    guard(|| Ok(given(thread)?.0.start(unsafe { text(name) }?)?))
}

/// Ends a call of a region, and adds it to the region's totals.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pmctop_thread_stop(
    thread: Option<&mut Thread>,
    name: *const c_char,
) -> Status {
    // SAFETY: C passes a string or null.
    guard(|| Ok(given(thread)?.0.stop(unsafe { text(name) }?)?))
}

/// Releases the thread's counters. Its totals are kept.
#[unsafe(no_mangle)]
pub extern "C" fn pmctop_thread_free(thread: Option<Box<Thread>>) {
    free(thread);
}
