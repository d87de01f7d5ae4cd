//! The C libraries: ours and PAPI. They are opened at run time, so that the benchmark builds without them.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::null_mut;

use crate::rivals::{EVENTS, time};

type Handle = *mut c_void;

const OURS: &CStr = c"libpmctop_capi.so";

fn open(name: &CStr) -> Result<Handle, String> {
    // SAFETY: both libraries may be loaded at any time.
    let library = unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_NOW) };
    if library.is_null() {
        Err(format!("{name:?} is not in the library path"))
    } else {
        Ok(library)
    }
}

/// A function of a library. It returns an `int`, unless another type is given.
macro_rules! function {
    ($library:expr, $name:literal, $($argument:ty),*) => { function!($library, $name, $($argument),* => c_int) };
    ($library:expr, $name:literal, $($argument:ty),* => $result:ty) => {{
        let address = libc::dlsym($library, $name.as_ptr());
        assert!(!address.is_null());
        std::mem::transmute::<*mut c_void, unsafe extern "C" fn($($argument),*) -> $result>(address)
    }};
}

/// Gives `work` our library, and a setup of the first few events.
fn with_setup(count: usize, work: impl FnOnce(Handle, Handle) -> f64) -> Result<f64, String> {
    let library = open(OURS)?;
    // SAFETY: each function is called with the signature that pmctop.h gives it.
    unsafe {
        let setup = function!(library, c"pmctop_setup_new", => Handle)();
        for name in EVENTS[..count]
            .iter()
            .map(|event| CString::new(event.0).unwrap())
        {
            assert_eq!(
                function!(library, c"pmctop_setup_events", Handle, *const c_char)(
                    setup,
                    name.as_ptr()
                ),
                0
            );
        }
        let nanos = work(library, setup);
        function!(library, c"pmctop_setup_free", Handle => ())(setup);
        Ok(nanos)
    }
}

pub fn c_counters(count: usize) -> Result<f64, String> {
    // SAFETY: each function is called with the signature that pmctop.h gives it.
    with_setup(count, |library, setup| unsafe {
        let mut counters = null_mut();
        assert_eq!(
            function!(library, c"pmctop_counters_open", Handle, *mut Handle)(setup, &mut counters),
            0
        );
        let start = function!(library, c"pmctop_counters_start", Handle);
        let stop = function!(library, c"pmctop_counters_stop", Handle);
        let nanos = time(|| assert_eq!((start(counters), stop(counters)), (0, 0)));
        function!(library, c"pmctop_counters_free", Handle => ())(counters);
        nanos
    })
}

pub fn c_named(count: usize) -> Result<f64, String> {
    // SAFETY: each function is called with the signature that pmctop.h gives it.
    with_setup(count, |library, setup| unsafe {
        let (mut regions, mut thread, name) = (null_mut(), null_mut(), c"parse".as_ptr());
        assert_eq!(
            function!(library, c"pmctop_regions_open", Handle, *mut Handle)(setup, &mut regions),
            0
        );
        assert_eq!(
            function!(library, c"pmctop_thread_open", Handle, *mut Handle)(regions, &mut thread),
            0
        );
        let start = function!(library, c"pmctop_thread_start", Handle, *const c_char);
        let stop = function!(library, c"pmctop_thread_stop", Handle, *const c_char);
        let nanos = time(|| assert_eq!((start(thread, name), stop(thread, name)), (0, 0)));
        function!(library, c"pmctop_thread_free", Handle => ())(thread);
        function!(library, c"pmctop_regions_free", Handle => ())(regions);
        nanos
    })
}

pub fn papi(count: usize) -> Result<f64, String> {
    // SAFETY: each function is called with the signature that papi.h gives it.
    unsafe {
        let library = open(c"libpapi.so")?;
        // It takes only its own major and minor version.
        let init = function!(library, c"PAPI_library_init", c_int);
        let mut versions =
            (6..9).flat_map(|major| (0..8).map(move |minor| major << 24 | minor << 16));
        if function!(library, c"PAPI_is_initialized",)() == 0
            && !versions.any(|version| init(version) == version)
        {
            return Err("PAPI_library_init failed".to_owned());
        }
        let mut set = -1;
        assert_eq!(
            function!(library, c"PAPI_create_eventset", *mut c_int)(&mut set),
            0
        );
        for (_, name, _) in &EVENTS[..count] {
            if function!(library, c"PAPI_add_named_event", c_int, *const c_char)(set, name.as_ptr())
                != 0
            {
                return Err(format!("it refuses {name:?}; see papi_component_avail"));
            }
        }
        let (start, stop) = (
            function!(library, c"PAPI_start", c_int),
            function!(library, c"PAPI_stop", c_int, *mut i64),
        );
        let mut values = [0; EVENTS.len()];
        let nanos = time(|| assert_eq!((start(set), stop(set, values.as_mut_ptr())), (0, 0)));
        function!(library, c"PAPI_cleanup_eventset", c_int)(set);
        function!(library, c"PAPI_destroy_eventset", *mut c_int)(&mut set);
        Ok(nanos)
    }
}
