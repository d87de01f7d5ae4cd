//! Job control and the loss of the terminal, for a program that takes the whole screen.

use std::io::{self, IsTerminal, Read};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::net::UnixStream;

use crate::TerminalEvent;

/// Calls `handle`, on a thread of its own, for each event.
///
/// From now on SIGTSTP does not stop the process: answer it with [`stop`].
pub fn on_terminal_events(
    mut handle: impl FnMut(TerminalEvent) + Send + 'static,
) -> io::Result<()> {
    let mut stops = signal_pipe(libc::SIGTSTP)?;
    let mut continues = signal_pipe(libc::SIGCONT)?;
    let mut watched = vec![
        watch(stops.as_raw_fd(), libc::POLLIN),
        watch(continues.as_raw_fd(), libc::POLLIN),
        watch(libc::STDOUT_FILENO, libc::POLLHUP),
    ];
    if io::stdin().is_terminal() {
        watched.push(watch(libc::STDIN_FILENO, libc::POLLHUP));
    }
    let run = move || {
        loop {
            // SAFETY: the pointer and the length are those of a live vector.
            let count = unsafe { libc::poll(watched.as_mut_ptr(), watched.len() as _, -1) };
            match super::checked(count) {
                Ok(_) => {}
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(_) => return,
            }
            if has_signal(&mut stops) {
                handle(TerminalEvent::StopRequested);
            }
            if has_signal(&mut continues) {
                handle(TerminalEvent::Continued);
            }
            if watched
                .iter()
                .any(|file| file.revents & (libc::POLLHUP | libc::POLLERR) != 0)
            {
                return handle(TerminalEvent::Closed);
            }
            // macOS cannot poll /dev/tty, and would say so again at once.
            watched.retain(|file| file.revents & libc::POLLNVAL == 0);
        }
    };
    std::thread::Builder::new()
        .name("terminal".to_owned())
        .spawn(run)?;
    Ok(())
}

fn watch(fd: RawFd, events: libc::c_short) -> libc::pollfd {
    libc::pollfd {
        fd,
        events,
        revents: 0,
    }
}

/// A socket that gets a byte for each such signal.
fn signal_pipe(signal: i32) -> io::Result<UnixStream> {
    let (reader, writer) = UnixStream::pair()?;
    reader.set_nonblocking(true)?;
    signal_hook::low_level::pipe::register(signal, writer)?;
    Ok(reader)
}

fn has_signal(pipe: &mut UnixStream) -> bool {
    matches!(pipe.read(&mut [0; 64]), Ok(1..))
}

/// Whether the terminal now belongs to another job, such as the shell.
pub fn is_in_background() -> bool {
    // SAFETY: neither call takes a pointer.
    unsafe {
        let owner = libc::tcgetpgrp(libc::STDOUT_FILENO);
        owner > 0 && owner != libc::getpgrp()
    }
}

/// Stops the whole job as the terminal's Ctrl-Z would, and returns once it is continued.
pub fn suspend() {
    // Process 0 is our own group, so that sudo and a pipeline stop with us.
    send_stop(0);
}

/// Stops this process alone, and returns once it is continued.
pub fn stop() {
    send_stop(std::process::id() as libc::pid_t);
}

/// Unlike SIGSTOP, the default action of SIGTSTP does nothing where no shell could continue us.
fn send_stop(to: libc::pid_t) {
    // SAFETY: all zeros is a valid sigaction, which asks for the default action. The one that is
    // put back is the one that the system gave us.
    unsafe {
        let default: libc::sigaction = std::mem::zeroed();
        let mut ours: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGTSTP, &default, &mut ours);
        libc::kill(to, libc::SIGTSTP);
        libc::sigaction(libc::SIGTSTP, &ours, std::ptr::null_mut());
    }
}
