//! Finds the separate file that has a stripped program's symbols and lines, where gdb would look.

use std::fmt::Write;
use std::io::{Read, Seek};

use pmctop_drivers::os::ProcessFiles;

use super::elf::Elf;

const DEBUG_FOLDER: &str = "/usr/lib/debug";

/// A file with no build id is known by its checksum, which takes reading all of it.
const MAX_CHECKSUMMED_BYTES: u64 = 2 << 30;

/// The debug file of the program at `path`. One for another build of it would give wrong names.
pub(super) fn find(files: &ProcessFiles, path: &str, program: &Elf) -> Option<Elf> {
    candidates(path, program)
        .iter()
        .filter_map(|candidate| Elf::read(files.open(candidate).ok()?))
        .find(|found| {
            (found.index.has_all_symbols || found.index.has_lines) && belongs_to(found, program)
        })
}

fn candidates(path: &str, program: &Elf) -> Vec<String> {
    let mut paths = Vec::new();
    if let Some([first, rest @ ..]) = program.index.build_id.as_deref() {
        let mut path = format!("{DEBUG_FOLDER}/.build-id/{first:02x}/");
        for byte in rest {
            let _ = write!(path, "{byte:02x}");
        }
        paths.push(path + ".debug");
    }
    if let Some(link) = &program.index.debug_link
        && let Some((folder, _)) = path.rsplit_once('/')
    {
        let name = &link.name;
        paths.extend([
            format!("{folder}/{name}"),
            format!("{folder}/.debug/{name}"),
            format!("{DEBUG_FOLDER}{folder}/{name}"),
        ]);
    }
    paths
}

fn belongs_to(debug: &Elf, program: &Elf) -> bool {
    match (&program.index.build_id, &program.index.debug_link) {
        (Some(id), _) => debug.index.build_id.as_ref() == Some(id),
        (None, Some(link)) => checksum(debug) == Some(link.checksum),
        (None, None) => false,
    }
}

fn checksum(elf: &Elf) -> Option<u32> {
    (&elf.file).rewind().ok()?;
    let mut reader = (&elf.file).take(MAX_CHECKSUMMED_BYTES);
    let mut hasher = crc32fast::Hasher::new();
    let mut buffer = vec![0; 1 << 16];
    loop {
        match reader.read(&mut buffer).ok()? {
            0 => return Some(hasher.finalize()),
            length => hasher.update(&buffer[..length]),
        }
    }
}
