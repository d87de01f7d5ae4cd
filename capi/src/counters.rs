//! One region at a time.

use std::mem::MaybeUninit;

use crate::boundary::{Status, free, give_handle, given, guard};
use crate::report::Report;
use crate::setup::Setup;

/// Open counters, which measure one region at a time.
pub struct Counters(pmctop::Counters);

/// Opens the counters. It fails if nothing that was named can be counted.
#[unsafe(no_mangle)]
pub extern "C" fn pmctop_counters_open(
    setup: Option<&Setup>,
    counters: Option<&mut MaybeUninit<Option<Box<Counters>>>>,
) -> Status {
    give_handle(counters, || Ok(Counters(given(setup)?.0.open()?)))
}

/// Starts a region, and forgets the one before.
#[unsafe(no_mangle)]
pub extern "C" fn pmctop_counters_start(counters: Option<&mut Counters>) -> Status {
    guard(|| Ok(given(counters)?.0.start()?))
}

/// Ends the region. A later stop moves its end.
#[unsafe(no_mangle)]
pub extern "C" fn pmctop_counters_stop(counters: Option<&mut Counters>) -> Status {
    guard(|| Ok(given(counters)?.0.stop()?))
}

/// The values from the latest start to the latest stop.
#[unsafe(no_mangle)]
pub extern "C" fn pmctop_counters_report(
    counters: Option<&Counters>,
    report: Option<&mut MaybeUninit<Option<Box<Report>>>>,
) -> Status {
    give_handle(report, || Ok(Report::new(given(counters)?.0.report()?, 1)))
}

#[unsafe(no_mangle)]
pub extern "C" fn pmctop_counters_free(counters: Option<Box<Counters>>) {
    free(counters);
}
