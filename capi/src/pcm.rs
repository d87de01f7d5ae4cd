//! Intel PCM's C API. It has no handles, so this is the library's one piece of global state.

use std::ffi::{c_char, c_int};
use std::sync::{Mutex, PoisonError};

use pmctop::{Counters, Error, Report, Scope, Setup, Value};

use crate::boundary::{Failure, Outcome, Status, guard, text, usage};
use crate::pcm_event;
use crate::report::judge;

/// In place of an `event_id`, for pmctop_pcm_status.
pub const PMCTOP_PCM_CYCLES: u32 = 0x100;
/// In place of an `event_id`, for pmctop_pcm_status.
pub const PMCTOP_PCM_INSTRUCTIONS: u32 = 0x101;

const SLOTS: usize = 4;

struct Pcm {
    /// The fields of each slot's event, for the next `pcm_c_init`.
    slots: [Option<String>; SLOTS],
    /// Absent before `pcm_c_init`.
    open: Option<Outcome<Open>>,
}

struct Open {
    counters: Counters,
    /// Made by the first read after a stop.
    report: Option<Report>,
}

impl Pcm {
    const UNUSED: Self = Self {
        slots: [const { None }; SLOTS],
        open: None,
    };

    fn open(&mut self) -> Outcome<&mut Open> {
        let open = self
            .open
            .as_mut()
            .ok_or_else(|| usage("call pcm_c_init first"))?;
        open.as_mut().map_err(|failure| failure.clone())
    }

    fn value(&mut self, core: u32, event: u32) -> Outcome<Value> {
        let Open { counters, report } = self.open()?;
        let report = match report {
            Some(report) => report,
            None => report.insert(counters.report()?),
        };
        let name = match event {
            PMCTOP_PCM_CYCLES => "cycles".to_owned(),
            PMCTOP_PCM_INSTRUCTIONS => "instructions".to_owned(),
            slot if slot as usize >= SLOTS => return Err(no_slot(slot)),
            slot => format!("slot{slot}"),
        };
        if report.value(&name).is_err() {
            let message = format!("slot {event} had no event at pcm_c_init");
            return Err(Failure(Status::PmctopNotCounted, message));
        }
        Ok(report.value_on_cpu(core, &name)?)
    }
}

static PCM: Mutex<Pcm> = Mutex::new(Pcm::UNUSED);

fn with_pcm(body: impl FnOnce(&mut Pcm) -> Outcome) -> Status {
    guard(|| body(&mut PCM.lock().unwrap_or_else(PoisonError::into_inner)))
}

fn as_pcm_returns(status: Status) -> c_int {
    if status == Status::PmctopOk { 0 } else { -1 }
}

fn no_slot(slot: u32) -> Failure {
    usage(format!(
        "there is no slot {slot}; the slots are 0 to {}",
        SLOTS - 1
    ))
}

fn all_cpus() -> Setup {
    Setup::new().scope(Scope::AllCpus)
}

extern "C" fn release() {
    // If another thread is still in a call, the counters stay open until the process ends.
    if let Ok(mut pcm) = PCM.try_lock() {
        crate::boundary::free(std::mem::replace(&mut *pcm, Pcm::UNUSED));
    }
}

/// Runs at `dlclose`, or at exit after the program's own handlers and destructors, which may still read counts.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".fini_array.00101")]
static RELEASE: extern "C" fn() = release;

#[cfg(not(target_os = "linux"))]
fn release_at_exit() {
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> c_int;
    }
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| _ = atexit(release));
}

/// Intel PCM's: puts an event such as "cpu/umask=0x01,event=0x0e/" in slot 0 to 3, for the next pcm_c_init.
/// Returns 0, or -1 for a bad slot or string. A bad string empties the slot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pcm_c_build_core_event(idx: u8, argv: *const c_char) -> c_int {
    as_pcm_returns(with_pcm(|pcm| {
        let slot = pcm
            .slots
            .get_mut(usize::from(idx))
            .ok_or_else(|| no_slot(idx.into()))?;
        *slot = None;
        // SAFETY: C passes a string or null.
        let fields = pcm_event::fields(unsafe { text(argv) }?)?;
        // A field that this CPU lacks must not make `pcm_c_init` fail for the other slots.
        if let Err(error @ Error::Usage(_)) =
            all_cpus().hardware()?.check(&format!("cpu/{fields}/"))
        {
            return Err(error.into());
        }
        *slot = Some(fields);
        Ok(())
    }))
}

/// Intel PCM's: opens cycles, instructions and the slots' events on every CPU. Returns 0 or -1.
#[unsafe(no_mangle)]
pub extern "C" fn pcm_c_init() -> c_int {
    as_pcm_returns(with_pcm(|pcm| {
        #[cfg(not(target_os = "linux"))]
        release_at_exit();
        // Each event takes a descriptor on each CPU, and PCM raises this limit too.
        pmctop_drivers::os::raise_file_limit();
        pcm.open = None;
        let mut setup = all_cpus().events("{cycles,instructions}");
        for (slot, fields) in pcm.slots.iter().enumerate() {
            if let Some(fields) = fields {
                setup = setup.events(&format!("cpu/{fields},name=slot{slot}/"));
            }
        }
        // A failure is kept, so that every later call can give its reason.
        pcm.open = Some(match setup.open() {
            Ok(counters) => Ok(Open {
                counters,
                report: None,
            }),
            Err(error) => Err(error.into()),
        });
        pcm.open().map(drop)
    }))
}

fn start_or_stop(action: fn(&mut Counters) -> pmctop::Result<()>) {
    with_pcm(|pcm| {
        let open = pcm.open()?;
        open.report = None;
        Ok(action(&mut open.counters)?)
    });
}

/// Intel PCM's: starts a region on every CPU.
#[unsafe(no_mangle)]
pub extern "C" fn pcm_c_start() {
    start_or_stop(Counters::start);
}

/// Intel PCM's: ends the region. A later stop moves its end.
#[unsafe(no_mangle)]
pub extern "C" fn pcm_c_stop() {
    start_or_stop(Counters::stop);
}

fn count(core: u32, event: u32) -> u64 {
    let mut count = 0;
    with_pcm(|pcm| {
        let value = pcm.value(core, event)?;
        count = value.number.map_or(0, |number| number.round() as u64);
        judge(&value)
    });
    count
}

/// Intel PCM's: a CPU's cycles in the region, or 0 if they were not counted.
#[unsafe(no_mangle)]
pub extern "C" fn pcm_c_get_cycles(core_id: u32) -> u64 {
    count(core_id, PMCTOP_PCM_CYCLES)
}

/// Intel PCM's: a CPU's instructions in the region, or 0 if they were not counted.
#[unsafe(no_mangle)]
pub extern "C" fn pcm_c_get_instr(core_id: u32) -> u64 {
    count(core_id, PMCTOP_PCM_INSTRUCTIONS)
}

/// Intel PCM's: a CPU's count of a slot's event in the region, or 0 if it was not counted.
#[unsafe(no_mangle)]
pub extern "C" fn pcm_c_get_core_event(core_id: u32, event_id: u32) -> u64 {
    if (event_id as usize) < SLOTS {
        return count(core_id, event_id);
    }
    guard(|| Err(no_slot(event_id)));
    0
}

/// Tells "not counted" from 0: PMCTOP_OK if the pcm_c_get call for this CPU and event gives a count.
/// `coverage` may be NULL. It gets the share of the region that was counted; below 1, the count is an estimate.
#[unsafe(no_mangle)]
pub extern "C" fn pmctop_pcm_status(
    core_id: u32,
    event_id: u32,
    coverage: Option<&mut std::mem::MaybeUninit<f64>>,
) -> Status {
    with_pcm(|pcm| {
        let coverage = coverage.map(|out| out.write(f64::NAN));
        let value = pcm.value(core_id, event_id)?;
        if let Some(out) = coverage {
            *out = value.coverage;
        }
        judge(&value)
    })
}
