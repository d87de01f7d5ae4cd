//! libpfm4, if it is installed: the core events of CPUs by their vendors' names.

use std::ffi::{CStr, CString, c_char, c_int};
use std::sync::{Mutex, OnceLock, PoisonError};

use libloading::Library;

/// Only the system's own library is opened: no file or option of the user's names it.
const FILE: &str = if cfg!(windows) {
    r"C:\Program Files\pmctop\libpfm.dll"
} else {
    "libpfm.so.4"
};
const KERNEL_AND_USER: c_int = 0x9;
const NO_OS: c_int = 0;
const CORE_UNIT: c_int = 1;
const UMASK: c_int = 1;
/// More than any release has.
const MAX_UNITS: c_int = 2048;

// These follow perfmon/pfmlib.h. A size of 0 asks for the first version of each, which later releases keep.
#[repr(C)]
struct UnitInfo {
    name: *const c_char,
    description: *const c_char,
    size: usize,
    unit: c_int,
    kind: c_int,
    events: c_int,
    first_event: c_int,
    rest: [c_int; 4],
}

#[repr(C)]
struct EventInfo {
    name: *const c_char,
    description: *const c_char,
    equivalent: *const c_char,
    size: usize,
    code: u64,
    unit: c_int,
    data_type: c_int,
    index: c_int,
    attributes: c_int,
    rest: [c_int; 2],
}

#[repr(C)]
struct AttributeInfo {
    name: *const c_char,
    description: *const c_char,
    equivalent: *const c_char,
    size: usize,
    code: u64,
    kind: c_int,
    rest: [c_int; 3],
    default: u64,
}

#[repr(C)]
struct Encoding {
    codes: *mut u64,
    full_name: *mut *mut c_char,
    size: usize,
    count: c_int,
    index: c_int,
}

struct Functions {
    encode: unsafe extern "C" fn(*const c_char, c_int, c_int, *mut Encoding) -> c_int,
    unit: unsafe extern "C" fn(c_int, *mut UnitInfo) -> c_int,
    event: unsafe extern "C" fn(c_int, c_int, *mut EventInfo) -> c_int,
    attribute: unsafe extern "C" fn(c_int, c_int, c_int, *mut AttributeInfo) -> c_int,
    next: unsafe extern "C" fn(c_int) -> c_int,
    _library: Library,
}

/// The library keeps global state, so it is opened once and used by one thread at a time.
pub struct Libpfm(Mutex<Functions>);

/// Lets the library encode the events of CPUs other than this one.
///
/// It sets an environment variable: call it before any thread starts, in a process that starts no command.
pub fn allow_other_cpus() {
    // SAFETY: no other thread is running to read the environment, as the caller promises.
    unsafe { std::env::set_var("LIBPFM_ENCODE_INACTIVE", "1") }
}

fn open() -> Option<Libpfm> {
    // SAFETY: the library has no initialisers of its own, and each type is that of the header's function.
    unsafe {
        let library = Library::new(FILE).ok()?;
        let initialize: unsafe extern "C" fn() -> c_int = *library.get(b"pfm_initialize").ok()?;
        if initialize() != 0 {
            return None;
        }
        Some(Libpfm(Mutex::new(Functions {
            encode: *library.get(b"pfm_get_os_event_encoding").ok()?,
            unit: *library.get(b"pfm_get_pmu_info").ok()?,
            event: *library.get(b"pfm_get_event_info").ok()?,
            attribute: *library.get(b"pfm_get_event_attr_info").ok()?,
            next: *library.get(b"pfm_get_event_next").ok()?,
            _library: library,
        })))
    }
}

/// Has the library fill in one of the structures above.
fn ask<T>(call: impl FnOnce(*mut T) -> c_int) -> Option<T> {
    // SAFETY: each is numbers and raw pointers, for which all zeros is valid.
    let mut answer: T = unsafe { std::mem::zeroed() };
    (call(&mut answer) == 0).then_some(answer)
}

fn text(pointer: *const c_char) -> String {
    if pointer.is_null() {
        String::new()
    } else {
        // SAFETY: the library's names are static C strings.
        unsafe { CStr::from_ptr(pointer) }
            .to_string_lossy()
            .into_owned()
    }
}

impl Functions {
    fn unit(&self, number: c_int) -> Option<UnitInfo> {
        // SAFETY: the library checks the number, and fills in one UnitInfo.
        ask(|info| unsafe { (self.unit)(number, info) })
    }

    fn event(&self, index: c_int) -> Option<EventInfo> {
        // SAFETY: the library checks the index, and fills in one EventInfo.
        ask(|info| unsafe { (self.event)(index, NO_OS, info) })
    }
}

impl Libpfm {
    pub fn get() -> Option<&'static Self> {
        static LIBRARY: OnceLock<Option<Libpfm>> = OnceLock::new();
        LIBRARY.get_or_init(open).as_ref()
    }

    /// The select and filter values of an event, such as `hsw::UOPS_RETIRED.ALL`, with their control bits set.
    /// Also says whether it is an event of a core.
    pub fn encode(&self, name: &str) -> Option<([u64; 2], bool)> {
        let functions = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let name = CString::new(name).ok()?;
        let mut codes = [0; 8];
        let mut encoding = Encoding {
            codes: codes.as_mut_ptr(),
            full_name: std::ptr::null_mut(),
            size: 0,
            count: 8,
            index: 0,
        };
        // SAFETY: `codes` has room for `count` values, and the name ends with a NUL.
        let status =
            unsafe { (functions.encode)(name.as_ptr(), KERNEL_AND_USER, NO_OS, &mut encoding) };
        if status != 0 {
            return None;
        }
        Some((
            [codes[0], codes[1]],
            functions.unit(functions.event(encoding.index)?.unit)?.kind == CORE_UNIT,
        ))
    }

    /// Every event of one of the library's units, as `EVENT` or `EVENT.UMASK`.
    pub fn names(&self, unit: &str) -> Vec<String> {
        let functions = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let first = (0..MAX_UNITS)
            .filter_map(|number| functions.unit(number))
            .find(|info| text(info.name) == unit);
        // SAFETY: the library checks the index.
        let next = |&index: &c_int| Some(unsafe { (functions.next)(index) });
        let mut names = Vec::new();
        for event in std::iter::successors(first.map(|info| info.first_event), next)
            .map_while(|index| functions.event(index))
        {
            let attribute = |number| {
                // SAFETY: the library checks both indices, and fills in one AttributeInfo.
                ask(|info| unsafe { (functions.attribute)(event.index, number, NO_OS, info) })
            };
            let umasks: Vec<AttributeInfo> = (0..event.attributes)
                .filter_map(attribute)
                .filter(|info| info.kind == UMASK)
                .collect();
            names.extend(umasks.is_empty().then(|| text(event.name)));
            names.extend(
                umasks
                    .iter()
                    .map(|umask| format!("{}.{}", text(event.name), text(umask.name))),
            );
        }
        names
    }
}
