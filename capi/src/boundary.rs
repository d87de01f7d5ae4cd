//! What every exported function does at the border: no panic, null pointer or bad text gets across.
//!
//! Handles arrive as `Option<&T>` and `Option<Box<T>>`, which C passes as pointers that may be null.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use pmctop::Error;

/// What a call came to.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    PmctopOk = 0,
    /// A NULL argument, an unknown name, or a call out of order or on the wrong thread.
    PmctopUsage = 1,
    /// A definition has a mistake, or its file cannot be read.
    PmctopDefinitions = 2,
    /// This machine or this user cannot count it, or it was not counted in this region.
    PmctopNotCounted = 3,
    /// There is a number, but it lacks some of its parts or is outside its valid range.
    PmctopDoubtful = 4,
    /// The operating system refused.
    PmctopSystem = 5,
    /// A fault in pmctop. Free the handle.
    PmctopInternal = 6,
}

/// The status to return, and the message for `pmctop_last_error`.
#[derive(Clone, Debug)]
pub struct Failure(pub Status, pub String);

pub type Outcome<T = ()> = Result<T, Failure>;

/// Where C wants a result.
pub type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Usage(_) => Status::PmctopUsage,
            Error::Definitions(_) => Status::PmctopDefinitions,
            Error::Unavailable(_) => Status::PmctopNotCounted,
            _ => Status::PmctopSystem,
        };
        Self(status, error.to_string())
    }
}

pub fn usage(message: impl Into<String>) -> Failure {
    Failure(Status::PmctopUsage, message.into())
}

thread_local!(static LAST_ERROR: RefCell<CString> = RefCell::default());

/// Runs the body of an exported function.
#[inline]
pub fn guard(body: impl FnOnce() -> Outcome) -> Status {
    let Failure(status, message) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return Status::PmctopOk,
        Ok(Err(failure)) => failure,
        Err(_) => Failure(Status::PmctopInternal, "a fault in pmctop".to_owned()),
    };
    // A thread that is ending has nowhere to keep it.
    let _ = LAST_ERROR.try_with(|last| last.replace(c_string(&message)));
    status
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "?")).unwrap_or_default()
}

/// Refuses a null pointer.
#[inline]
pub fn given<T>(argument: Option<T>) -> Outcome<T> {
    argument.ok_or_else(|| usage("an argument is NULL"))
}

/// `pointer` is null, or points to a C string that outlives `'a`.
#[inline]
pub unsafe fn text<'a>(pointer: *const c_char) -> Outcome<&'a str> {
    // SAFETY: the caller's promise.
    let string = given((!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }))?;
    string.to_str().map_err(|_| usage("a string is not UTF-8"))
}

/// Gives C what `make` makes, or `instead` if that fails.
pub fn give<T>(out: Out<T>, instead: T, make: impl FnOnce() -> Outcome<T>) -> Status {
    guard(|| {
        let out = given(out)?.write(instead);
        *out = make()?;
        Ok(())
    })
}

pub fn give_handle<T>(out: Out<Option<Box<T>>>, make: impl FnOnce() -> Outcome<T>) -> Status {
    give(out, None, || make().map(|made| Some(Box::new(made))))
}

pub fn give_text(out: Out<*mut c_char>, make: impl FnOnce() -> Outcome<String>) -> Status {
    give(out, std::ptr::null_mut(), || {
        make().map(|made| c_string(&made).into_raw())
    })
}

pub fn free<T>(handle: T) {
    guard(|| {
        drop(handle);
        Ok(())
    });
}

/// Why this thread's latest failed call failed, with the fix. Never NULL; valid until its next failure.
#[unsafe(no_mangle)]
pub extern "C" fn pmctop_last_error() -> *const c_char {
    LAST_ERROR
        .try_with(|last| last.borrow().as_ptr())
        .unwrap_or(c"".as_ptr())
}

/// Frees a text that another call gave.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pmctop_text_free(text: *mut c_char) {
    // SAFETY: it came from `give_text`.
    free((!text.is_null()).then(|| unsafe { CString::from_raw(text) }));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_null_result() {
        let mut out = MaybeUninit::new(Some(Box::new(1)));
        assert_eq!(
            give_handle(Some(&mut out), || panic!("on purpose")),
            Status::PmctopInternal
        );
        // SAFETY: it was initialised above, and no failure follows to replace the message.
        let (handle, message) = unsafe { (out.assume_init(), text(pmctop_last_error())) };
        assert_eq!((handle, message.unwrap()), (None, "a fault in pmctop"));
    }
}
