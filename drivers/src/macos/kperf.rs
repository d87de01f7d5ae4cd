//! The calls into `kperf.framework` and `kperfdata.framework`.

use std::ffi::{CStr, c_char, c_int};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::{io, ptr};

use darwin_kperf_sys::load::LibraryHandle;
use darwin_kperf_sys::{kperf, kperfdata};

use super::cpus::number;
use crate::Obstacle;
use crate::kperf::{
    CONFIGURABLE, DatabaseEvent, Encoded, FIXED, Framework, Kperf, KperfEvent, MAX_COUNTERS, Words,
};

const KPERF: &CStr = c"/System/Library/PrivateFrameworks/kperf.framework/kperf";
const KPERFDATA: &CStr = c"/System/Library/PrivateFrameworks/kperfdata.framework/kperfdata";

/// The kernel grants the counters to a process, so all of its users share one handle.
pub fn kperf() -> Option<Result<Arc<Kperf>, Obstacle>> {
    static LOADED: OnceLock<Result<Arc<Kperf>, Obstacle>> = OnceLock::new();
    Some(
        LOADED
            .get_or_init(|| Ok(Arc::new(Kperf::new(Box::new(Apple::load()?)))))
            .clone(),
    )
}

struct Apple {
    kpc: kperf::VTable,
    kpep: kperfdata::VTable,
    /// Keeps both tables' functions loaded.
    _libraries: [LibraryHandle; 2],
    database: Mutex<Database>,
    listed: Vec<DatabaseEvent>,
    cpus: usize,
}

/// Never freed: it is loaded once a process.
struct Database {
    handle: *mut kperfdata::kpep_db,
    events: Vec<*mut kperfdata::kpep_event>,
}

// SAFETY: the database is plain memory that belongs to no thread.
unsafe impl Send for Database {}

fn check(status: c_int) -> io::Result<()> {
    match status {
        0 => Ok(()),
        _ if !super::is_root() => Err(io::ErrorKind::PermissionDenied.into()),
        _ => Err(io::Error::last_os_error()),
    }
}

impl Apple {
    fn load() -> Result<Self, Obstacle> {
        if number(c"sysctl.proc_translated").is_ok_and(|translated| translated == 1) {
            return Err(Obstacle::new(
                "Rosetta hides the real CPU",
                "use pmctop's build for Apple silicon",
            ));
        }
        let unloadable = |error: &dyn std::fmt::Display| {
            Obstacle::without_fix(format!("cannot load kperf: {error}"))
        };
        let open = || {
            let libraries = [LibraryHandle::open(KPERF)?, LibraryHandle::open(KPERFDATA)?];
            Ok((
                kperf::VTable::load(&libraries[0])?,
                kperfdata::VTable::load(&libraries[1])?,
                libraries,
            ))
        };
        let (kpc, kpep, _libraries) =
            open().map_err(|error: darwin_kperf_sys::load::LoadError| unloadable(&error))?;
        let cpus = number(c"hw.logicalcpu_max").map_err(|error| unloadable(&error))? as usize;
        let database = Database::open(&kpep).ok_or_else(|| {
            Obstacle::without_fix(
                "macOS has no database of events for this CPU, as in a virtual machine",
            )
        })?;
        let text = |get: unsafe extern "C" fn(_, *mut *const c_char) -> c_int, event| {
            let mut text = ptr::null();
            // SAFETY: the event is the database's, and so is the terminated string that comes back.
            unsafe { (get(event, &mut text) == 0 && !text.is_null()).then(|| CStr::from_ptr(text)) }
                .map_or_else(String::new, |text| text.to_string_lossy().into_owned())
        };
        let describe = |&event| DatabaseEvent {
            name: text(kpep.kpep_event_name, event),
            about: text(kpep.kpep_event_description, event),
        };
        let listed = database.events.iter().map(describe).collect();
        Ok(Self {
            kpc,
            kpep,
            _libraries,
            database: Mutex::new(database),
            listed,
            cpus,
        })
    }

    /// # Safety
    /// `config` is a new configuration of `database`.
    unsafe fn fill(
        &self,
        database: &Database,
        config: *mut kperfdata::kpep_config,
        events: &[KperfEvent],
    ) -> Result<Encoded, usize> {
        let succeeded = |status: c_int, event: usize| if status == 0 { Ok(()) } else { Err(event) };
        let mut all_words = [0; 2 * MAX_COUNTERS];
        let mut slots = [0; MAX_COUNTERS];
        // SAFETY: the events are the database's, and each buffer goes with its size in bytes.
        let fixed_words = unsafe {
            succeeded((self.kpep.kpep_config_force_counters)(config), 0)?;
            for (index, wanted) in events.iter().enumerate() {
                let mut event = *database.events.get(wanted.event).ok_or(index)?;
                let flag = wanted.user_only.into();
                succeeded(
                    (self.kpep.kpep_config_add_event)(config, &mut event, flag, ptr::null_mut()),
                    index,
                )?;
            }
            let mut classes = 0;
            succeeded((self.kpep.kpep_config_kpc_classes)(config, &mut classes), 0)?;
            succeeded(
                (self.kpep.kpep_config_kpc_map)(config, slots.as_mut_ptr(), size_of_val(&slots)),
                0,
            )?;
            if classes & CONFIGURABLE != 0 {
                succeeded(
                    (self.kpep.kpep_config_kpc)(
                        config,
                        all_words.as_mut_ptr(),
                        size_of_val(&all_words),
                    ),
                    0,
                )?;
            }
            // Words and slots are both laid out for the classes that these events need.
            let absent = self.counters(FIXED & !classes);
            slots.iter_mut().for_each(|slot| *slot += absent);
            (self.kpc.kpc_get_config_count)(classes & FIXED) as usize
        };
        let words = all_words
            .get(fixed_words..)
            .and_then(|words| words.first_chunk().copied());
        Ok(Encoded {
            words: words.ok_or(0usize)?,
            slots: slots.into_iter().take(events.len()).collect(),
        })
    }
}

impl Database {
    fn open(kpep: &kperfdata::VTable) -> Option<Self> {
        let mut handle = ptr::null_mut();
        let mut count = 0;
        // SAFETY: no name means this CPU's; the handle is used only once made; the list goes with its size.
        unsafe {
            if (kpep.kpep_db_create)(ptr::null(), &mut handle) != 0
                || (kpep.kpep_db_events_count)(handle, &mut count) != 0
            {
                return None;
            }
            let mut events = vec![ptr::null_mut(); count];
            let status =
                (kpep.kpep_db_events)(handle, events.as_mut_ptr(), size_of_val(&events[..]));
            (status == 0).then_some(Self { handle, events })
        }
    }
}

impl Framework for Apple {
    fn events(&self) -> &[DatabaseEvent] {
        &self.listed
    }

    fn encode(&self, events: &[KperfEvent]) -> Result<Encoded, usize> {
        let database = self.database.lock().unwrap_or_else(PoisonError::into_inner);
        let mut config = ptr::null_mut();
        // SAFETY: the configuration is used only once made, and is freed once.
        unsafe {
            if (self.kpep.kpep_config_create)(database.handle, &mut config) != 0 {
                return Err(0);
            }
            let encoded = self.fill(&database, config, events);
            (self.kpep.kpep_config_free)(config);
            encoded
        }
    }

    fn counters(&self, classes: u32) -> usize {
        // SAFETY: the call takes no pointer.
        unsafe { (self.kpc.kpc_get_counter_count)(classes) as usize }
    }

    fn is_forced(&self) -> io::Result<bool> {
        let mut forced = 0;
        // SAFETY: the call writes one int.
        check(unsafe { (self.kpc.kpc_force_all_ctrs_get)(&mut forced) }).map(|()| forced != 0)
    }

    fn force(&self, on: bool) -> io::Result<()> {
        // SAFETY: the call takes no pointer.
        check(unsafe { (self.kpc.kpc_force_all_ctrs_set)(on.into()) })
    }

    fn config(&self) -> io::Result<Words> {
        let mut words = Words::default();
        // SAFETY: the call writes a word for each counter, and there is room for the most that there can be.
        check(unsafe { (self.kpc.kpc_get_config)(CONFIGURABLE, words.as_mut_ptr()) })
            .map(|()| words)
    }

    fn set_config(&self, words: &Words) -> io::Result<()> {
        let mut words = *words;
        // SAFETY: as in `config`.
        check(unsafe { (self.kpc.kpc_set_config)(CONFIGURABLE, words.as_mut_ptr()) })
    }

    fn counting(&self) -> [u32; 2] {
        // SAFETY: the calls take no pointer.
        unsafe {
            [
                (self.kpc.kpc_get_counting)(),
                (self.kpc.kpc_get_thread_counting)(),
            ]
        }
    }

    fn set_counting(&self, classes: u32) -> io::Result<()> {
        // SAFETY: the call takes no pointer.
        check(unsafe { (self.kpc.kpc_set_counting)(classes) })
    }

    fn set_thread_counting(&self, classes: u32) -> io::Result<()> {
        // SAFETY: the call takes no pointer.
        check(unsafe { (self.kpc.kpc_set_thread_counting)(classes) })
    }

    fn read_cpus(&self, into: &mut [u64]) -> io::Result<()> {
        let rows = into
            .get_mut(..self.cpus * MAX_COUNTERS)
            .ok_or(io::ErrorKind::InvalidInput)?;
        // SAFETY: the call takes no length, and `rows` has room for the most that every CPU can have.
        check(unsafe {
            (self.kpc.kpc_get_cpu_counters)(true, FIXED | CONFIGURABLE, &mut 0, rows.as_mut_ptr())
        })
    }

    fn read_thread(&self, into: &mut [u64]) -> io::Result<u64> {
        // SAFETY: the buffer goes with its length.
        check(unsafe {
            (self.kpc.kpc_get_thread_counters)(0, into.len() as u32, into.as_mut_ptr())
        })?;
        Ok(super::read_clock(libc::CLOCK_THREAD_CPUTIME_ID)?.as_nanos() as u64)
    }
}
