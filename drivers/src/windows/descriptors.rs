//! Windows has neither numbered descriptors nor FIFOs.

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::path::Path;

pub fn inherited_file(_: u16) -> io::Result<File> {
    Err(io::Error::other("Windows has no numbered descriptors"))
}

pub fn open_fifo(_: &Path) -> io::Result<File> {
    Err(io::Error::other("Windows has no FIFOs"))
}

pub fn write_at_end(mut file: &File) -> io::Result<()> {
    file.seek(SeekFrom::End(0)).map(drop)
}
