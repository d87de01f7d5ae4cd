//! Starts the same commands many times, cheaply, and with nothing of ours in what they are seen to use.
//!
//! A fork of pmctop for each run would copy its page tables, and the command would then spend its own
//! time on taking them apart, and report our memory as its peak. So one small *helper* is forked at the
//! start. For each run it makes a process as `vfork` does, which becomes our child and not its own.
//!
//! | Who | Writes | To say |
//! |---|---|---|
//! | We | A command's index, perhaps with [`NOTE_WAIT`] | Make a process for it |
//! | The process | Its id | It is held, and its counters can be opened |
//! | We | [`GO`] | Run the program |
//! | The helper | A [`Start`] | When `exec` began, or why it failed. We read that once the run is over |

use std::ffi::{CString, c_char, c_int, c_void};
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;
use std::time::Duration;

use crate::launch::Launch;
use crate::unix::child::{GO, Held, Report, fork_for_command, take_identity};
use crate::unix::signals::{all_signals, replace_mask};
use crate::unix::start::{Start, steady_time};
use crate::unix::{checked, read_clock};

/// Enough for `execvp`, beside the copy that it may make of the arguments.
const STACK_BYTES: usize = 64 << 10;
/// With this bit beside the index, the process notes how long it has waited for a CPU before `exec`.
const NOTE_WAIT: u32 = 1 << 30;

/// Make it before anything large is loaded, and before any counter or journal is opened.
pub struct Launcher {
    helper: libc::pid_t,
    requests: Arc<PipeWriter>,
    answers: Arc<PipeReader>,
}

impl Launcher {
    /// The commands may differ only in their words.
    pub fn new(launches: &[Launch]) -> io::Result<Self> {
        let first = launches.first().ok_or(io::ErrorKind::InvalidInput)?;
        let programs: Vec<_> = launches.iter().map(Program::of).collect::<Result<_, _>>()?;
        let mut command = first.command()?;
        let become_caller = take_identity(*first, &mut command);
        let (helpers_requests, requests) = io::pipe()?;
        let (answers, helpers_answers) = io::pipe()?;
        // SAFETY: the child never returns. It makes system calls and allocates, and no thread of ours
        // takes the environment's lock to write.
        let helper = unsafe { fork_for_command() }?;
        if helper == 0 {
            // A signal to the whole job is for the commands, and for pmctop to act on.
            let first_mask = replace_mask(all_signals());
            drop((requests, answers));
            for (name, value) in command.get_envs() {
                // SAFETY: after a fork there is no other thread.
                unsafe {
                    match value {
                        Some(value) => std::env::set_var(name, value),
                        None => std::env::remove_var(name),
                    }
                }
            }
            let helper = Helper {
                requests: helpers_requests,
                answers: helpers_answers,
                first_mask,
            };
            // If this fails, more peaks are marked as being only a bound.
            let _ = shrink();
            // It ends when pmctop does, so nobody is left to hear why.
            let _ = helper.serve(&programs, redirect(*first).and_then(|()| become_caller()));
            // SAFETY: it only ends the process.
            unsafe { libc::_exit(0) }
        }
        super::orphans::note_helper(helper as u32);
        Ok(Self {
            helper,
            requests: Arc::new(requests),
            answers: Arc::new(answers),
        })
    }

    /// Makes a process for the command with this index. The one before it must have been waited for.
    ///
    /// To note its [earlier wait](crate::launch::Usage::earlier_wait) costs each run the read of a file.
    pub fn hold(&mut self, index: usize, notes_wait: bool) -> io::Result<Held> {
        let request = index as u32 | if notes_wait { NOTE_WAIT } else { 0 };
        (&*self.requests).write_all(&request.to_ne_bytes())?;
        let answer = Start::read_from(&self.answers)?;
        if answer.id == 0 {
            return Err(io::Error::from_raw_os_error(answer.error));
        }
        let report = Report::AfterRun(self.answers.clone());
        Ok(Held::new(answer.id, self.requests.clone(), report))
    }
}

impl Drop for Launcher {
    fn drop(&mut self) {
        // SAFETY: the status may be null. Nobody else reaps a helper, so the id is still its own.
        unsafe {
            libc::kill(self.helper, libc::SIGKILL);
            libc::waitpid(self.helper, std::ptr::null_mut(), 0);
        }
    }
}

/// A command's words, as `execvp` takes them.
struct Program {
    /// They point into `_words`, and end with a null.
    pointers: Vec<*const c_char>,
    _words: Vec<CString>,
}

impl Program {
    fn of(launch: &Launch) -> io::Result<Self> {
        if launch.words.is_empty() {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        let words = launch
            .words
            .iter()
            .map(|word| CString::new(word.as_bytes()));
        let words: Vec<_> = words.collect::<Result<_, _>>()?;
        let pointers = words.iter().map(|word| word.as_ptr());
        Ok(Self {
            pointers: pointers.chain([std::ptr::null()]).collect(),
            _words: words,
        })
    }
}

/// Gives the helper the streams that its commands are to inherit.
fn redirect(launch: Launch) -> io::Result<()> {
    let streams = [
        (libc::STDIN_FILENO, launch.is_quiet),
        (libc::STDOUT_FILENO, launch.is_quiet),
        (libc::STDERR_FILENO, launch.hides_errors),
    ];
    for (stream, is_unwanted) in streams {
        if is_unwanted {
            let null = File::options().read(true).write(true).open("/dev/null")?;
            // SAFETY: it takes no pointer, and the standard streams belong to no Rust value.
            checked(unsafe { libc::dup2(null.as_raw_fd(), stream) })?;
        }
    }
    Ok(())
}

/// Unmaps the code and constants that the helper has touched so far. It needs few of them again.
///
/// The kernel takes the helper's peak memory for each command's first, which would hide a small program's.
fn shrink() -> io::Result<()> {
    let mappings = std::fs::read_to_string("/proc/self/smaps")?;
    let mut unchanged = Vec::new();
    let mut read_only = None;
    for line in mappings.lines() {
        let mut words = line.split_whitespace();
        match (words.next(), words.next()) {
            (Some(range), Some("r--p" | "r-xp")) if line.contains('/') => {
                let address = |text| usize::from_str_radix(text, 16).ok();
                read_only = range
                    .split_once('-')
                    .and_then(|(start, end)| address(start).zip(address(end)));
            }
            // The loader has written to some mappings that are read-only now, and those must stay.
            (Some("Anonymous:"), Some("0")) => unchanged.extend(read_only.take()),
            (Some("Anonymous:"), _) => read_only = None,
            _ => {}
        }
    }
    drop(mappings);
    let mut peak = File::options().write(true).open("/proc/self/clear_refs")?;
    for (start, end) in unchanged {
        // SAFETY: each page is just a view of its file, and comes back the same when it is next used.
        unsafe { libc::madvise(start as *mut c_void, end - start, libc::MADV_DONTNEED) };
    }
    // This sets the peak to what is left.
    peak.write_all(b"5")
}

struct Helper {
    requests: PipeReader,
    answers: PipeWriter,
    /// The signals that a command starts with blocked.
    first_mask: libc::sigset_t,
}

/// What a new process needs. It shares the helper's memory until `exec`, and so can fill in `start`.
struct Job<'a> {
    helper: &'a Helper,
    program: &'a Program,
    notes_wait: bool,
    start: Start,
}

impl Helper {
    fn next_request(&self) -> io::Result<u32> {
        let mut number = [0; 4];
        (&self.requests).read_exact(&mut number)?;
        Ok(u32::from_ne_bytes(number))
    }

    /// If the helper could not be set up, that is the answer to each request.
    fn serve(&self, programs: &[Program], set_up: io::Result<()>) -> io::Result<()> {
        // SAFETY: this runs no code of ours. Rust ignores the signal, which commands must not inherit.
        unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
        let most_words = programs.iter().map(|program| program.pointers.len()).max();
        let mut stack = Vec::with_capacity(STACK_BYTES / 16 + most_words.unwrap_or(0));
        loop {
            let request = self.next_request()?;
            // A process that was killed while held has left its `GO` in the pipe.
            let Some(program) = programs.get((request & !NOTE_WAIT) as usize) else {
                continue;
            };
            let start = match &set_up {
                Ok(()) => self.start(
                    program,
                    request & NOTE_WAIT != 0,
                    stack.spare_capacity_mut(),
                ),
                Err(error) => Start::failed(error),
            };
            (&self.answers).write_all(&start.bytes())?;
        }
    }

    /// Returns once the process has begun its program, or has ended.
    fn start(
        &self,
        program: &Program,
        notes_wait: bool,
        stack: &mut [std::mem::MaybeUninit<u128>],
    ) -> Start {
        let mut job = Job {
            helper: self,
            program,
            notes_wait,
            start: Start::default(),
        };
        let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::CLONE_PARENT | libc::SIGCHLD;
        let top = stack.as_mut_ptr_range().end.cast();
        // SAFETY: the helper, which has one thread, sleeps for as long as the process uses its stack and job.
        let made = checked(unsafe { libc::clone(run, top, flags, (&raw mut job).cast()) });
        if let Err(error) = made {
            return Start::failed(&error);
        }
        // SAFETY: all zeros is a valid rusage, which the call fills in.
        let own = unsafe {
            let mut own: libc::rusage = std::mem::zeroed();
            libc::getrusage(libc::RUSAGE_SELF, &mut own);
            own
        };
        Start {
            memory: own.ru_maxrss as u64 * 1024,
            ..job.start
        }
    }
}

/// The life of a new process, up to `exec`.
extern "C" fn run(job: *mut c_void) -> c_int {
    // SAFETY: the helper passed a `Job`, and does not touch it while this runs.
    let job = unsafe { &mut *job.cast::<Job>() };
    let held = Start {
        id: std::process::id() as libc::pid_t,
        ..Start::default()
    };
    let has_answered = (&job.helper.answers).write_all(&held.bytes()).is_ok();
    if !has_answered || job.helper.next_request().ok() != Some(GO) {
        return 1;
    }
    replace_mask(job.helper.first_mask);
    if job.notes_wait {
        job.start.waited = Duration::from_nanos(own_wait());
    }
    job.start.cpu_time = read_clock(libc::CLOCK_THREAD_CPUTIME_ID).unwrap_or(Duration::ZERO);
    job.start.at = steady_time();
    let words = &job.program.pointers;
    // SAFETY: the words are live strings, and a null follows the last.
    unsafe { libc::execvp(words[0], words.as_ptr()) };
    job.start = Start::failed(&io::Error::last_os_error());
    1
}

/// The nanoseconds that this process has waited for a CPU, or 0 if the kernel keeps no such account.
///
/// It does without `Sysfs` and the standard parsers, as each page of code that runs here counts towards
/// the least peak of memory that can be measured.
fn own_wait() -> u64 {
    let mut line = [0u8; 64];
    // SAFETY: the path ends with a null, and the buffer has this length. If `open` fails, so do the other two.
    unsafe {
        let file = libc::open(c"/proc/self/schedstat".as_ptr(), libc::O_RDONLY);
        libc::read(file, line.as_mut_ptr().cast(), line.len());
        libc::close(file);
    }
    // The wait is the second number of the line.
    let (mut rest, mut spaces, mut wait) = (&line as &[u8], 0, 0u64);
    while let [byte, after @ ..] = rest {
        match byte {
            b' ' => spaces += 1,
            b'0'..=b'9' if spaces == 1 => wait = wait * 10 + (byte - b'0') as u64,
            _ => {}
        }
        rest = after;
    }
    wait
}
