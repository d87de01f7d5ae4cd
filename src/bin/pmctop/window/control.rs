//! perf's `--control`: words on a pipe that enable and disable counting, each answered on another.

use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::path::PathBuf;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use pmctop_catalog::name::excerpt;
use pmctop_core::sampler::Command;
use pmctop_drivers::os;

use super::Switches;
use crate::sink::tell;

/// perf ends its answer with a NUL, and programs read just so many bytes.
const ANSWER: &[u8] = b"ack\n\0";

#[derive(Clone, Debug)]
enum Pipe {
    Descriptor(u16),
    Fifo(PathBuf),
}

impl Pipe {
    fn open(&self) -> Result<File> {
        match self {
            Self::Descriptor(number) => os::inherited_file(*number)
                .with_context(|| format!("--control cannot use the descriptor {number}")),
            Self::Fifo(path) => os::open_fifo(path)
                .with_context(|| format!("--control cannot use {}", path.display())),
        }
    }
}

#[derive(Clone, Debug)]
pub struct ControlAddress {
    requests: Pipe,
    answers: Option<Pipe>,
}

impl FromStr for ControlAddress {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const ADVICE: &str = "write fifo:REQUESTS[,ANSWERS] with paths, or fd:N[,M]";
        let (kind, names) = text.split_once(':').ok_or(ADVICE)?;
        let pipe = |name: &str| match kind {
            "fd" => name.parse().map(Pipe::Descriptor).map_err(|_| ADVICE),
            "fifo" if !name.is_empty() => Ok(Pipe::Fifo(name.into())),
            _ => Err(ADVICE),
        };
        let (requests, answers) = names.split_once(',').unzip();
        Ok(Self {
            requests: pipe(requests.unwrap_or(names))?,
            answers: answers.map(pipe).transpose()?,
        })
    }
}

impl ControlAddress {
    /// Obeys on a thread of its own, until the other side closes the pipe.
    pub(super) fn listen(&self, switches: Arc<Switches>) -> Result<()> {
        let mut requests = self.requests.open()?;
        let mut answers = self.answers.as_ref().map(Pipe::open).transpose()?;
        let listen = move || {
            // A word is written at once, and need not have a line end.
            let mut buffer = [0; 4096];
            while let Some(length) = read_some(&mut requests, &mut buffer) {
                let text = String::from_utf8_lossy(&buffer[..length]);
                let words = text.split(['\n', '\0']).map(str::trim);
                for word in words.filter(|word| !word.is_empty()) {
                    if obey(word, &switches)
                        && let Some(answers) = &mut answers
                    {
                        // Whoever has closed that pipe wants no answer.
                        let _ = answers.write_all(ANSWER);
                    }
                }
            }
        };
        let started = std::thread::Builder::new().spawn(listen);
        started.map(drop).context("cannot listen for --control")
    }
}

/// `None` at the end.
fn read_some(pipe: &mut File, buffer: &mut [u8]) -> Option<usize> {
    loop {
        match pipe.read(buffer).map_err(|error| error.kind()) {
            Ok(length @ 1..) => return Some(length),
            Err(ErrorKind::Interrupted) => {}
            // The script shares the descriptor, so its mode is not ours to change.
            Err(ErrorKind::WouldBlock) => std::thread::sleep(Duration::from_millis(1)),
            Ok(_) | Err(_) => return None,
        }
    }
}

/// False for a word that is not understood.
fn obey(word: &str, switches: &Switches) -> bool {
    match word {
        // If the run ends first, there is nothing more to wait for.
        "enable" | "disable" => _ = switches.request(word == "enable").recv(),
        "stop" => switches.send(Command::Finish),
        "ping" => {}
        _ => {
            let word = excerpt(word);
            tell(format_args!(
                "--control takes enable, disable, stop and ping, and not `{word}`"
            ));
            return false;
        }
    }
    true
}
