//! Reading a region's values.

use std::ffi::{CString, c_char, c_int};
use std::mem::MaybeUninit;

use pmctop::Value;

use crate::boundary::{
    Failure, Out, Outcome, Status, c_string, free, give, give_text, given, guard, text, usage,
};

/// The events and metrics of a region, in base units.
pub struct Report {
    report: pmctop::Report,
    names: Vec<CString>,
    calls: u64,
}

/// The forms of a report's text.
#[repr(C)]
pub enum Format {
    PmctopTable = 0,
    PmctopCsv = 1,
    PmctopJson = 2,
}

impl Report {
    pub fn new(report: pmctop::Report, calls: u64) -> Self {
        Self {
            names: report.values().map(|value| c_string(&value.name)).collect(),
            report,
            calls,
        }
    }
}

/// Why a value's number cannot be taken as it is.
pub fn judge(value: &Value) -> Outcome {
    let status = if value.is_doubtful {
        Status::PmctopDoubtful
    } else {
        Status::PmctopNotCounted
    };
    value
        .get()
        .map(drop)
        .map_err(|error| Failure(status, error.to_string()))
}

fn give_number(out: Out<f64>, find: impl FnOnce() -> Outcome<Value>) -> Status {
    guard(|| {
        let out = given(out)?.write(f64::NAN);
        let value = find()?;
        *out = value.number.unwrap_or(f64::NAN);
        judge(&value)
    })
}

/// The number of an event or metric. With PMCTOP_DOUBTFUL the number is given too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pmctop_report_get(
    report: Option<&Report>,
    name: *const c_char,
    number: Option<&mut MaybeUninit<f64>>,
) -> Status {
    give_number(number, || {
        // SAFETY: C passes a string or null.
        let name = unsafe { text(name) }?;
        Ok(given(report)?.report.value(name)?)
    })
}

/// The same on one CPU, for PMCTOP_ALL_CPUS. A counter that CPUs share gives each the whole count.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pmctop_report_get_on_cpu(
    report: Option<&Report>,
    cpu: u32,
    name: *const c_char,
    number: Option<&mut MaybeUninit<f64>>,
) -> Status {
    give_number(number, || {
        // SAFETY: C passes a string or null.
        let name = unsafe { text(name) }?;
        Ok(given(report)?.report.value_on_cpu(cpu, name)?)
    })
}

/// The share of the region, from 0 to 1, in which it was counted. Below 1, its number is an estimate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pmctop_report_coverage(
    report: Option<&Report>,
    name: *const c_char,
    coverage: Option<&mut MaybeUninit<f64>>,
) -> Status {
    give(coverage, f64::NAN, || {
        // SAFETY: C passes a string or null.
        let name = unsafe { text(name) }?;
        Ok(given(report)?.report.value(name)?.coverage)
    })
}

/// The name of each metric and event in turn, and NULL past the last. The report owns it.
#[unsafe(no_mangle)]
pub extern "C" fn pmctop_report_name(report: Option<&Report>, index: usize) -> *const c_char {
    report
        .and_then(|report| report.names.get(index))
        .map_or(std::ptr::null(), |name| name.as_ptr())
}

/// The elapsed time. For a named region, the sum over its calls and threads.
#[unsafe(no_mangle)]
pub extern "C" fn pmctop_report_seconds(report: Option<&Report>) -> f64 {
    report.map_or(f64::NAN, |report| report.report.seconds())
}

/// How many calls of the region the report covers.
#[unsafe(no_mangle)]
pub extern "C" fn pmctop_report_calls(report: Option<&Report>) -> u64 {
    report.map_or(0, |report| report.calls)
}

/// The report in a pmctop_format, ending with a new line. Free it with pmctop_text_free.
#[unsafe(no_mangle)]
pub extern "C" fn pmctop_report_text(
    report: Option<&Report>,
    format: c_int,
    text: Option<&mut MaybeUninit<*mut c_char>>,
) -> Status {
    give_text(text, || {
        let report = &given(report)?.report;
        match format {
            _ if format == Format::PmctopTable as c_int => Ok(format!("{report}\n")),
            _ if format == Format::PmctopCsv as c_int => Ok(report.to_csv()),
            _ if format == Format::PmctopJson as c_int => Ok(report.to_json()),
            _ => Err(usage(format!("{format} is not a pmctop_format"))),
        }
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn pmctop_report_free(report: Option<Box<Report>>) {
    free(report);
}
