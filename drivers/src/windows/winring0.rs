//! Registers through a WinRing0 driver that the user has installed and started.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::windows::io::AsRawHandle;
use std::sync::Arc;

use pmctop_catalog::unit::Register;
use windows::Win32::Foundation::HANDLE;
use windows::Win32::System::IO::DeviceIoControl;

use super::cpus::{address, pinned, processors};
use super::{ELEVATE, is_root, os_error};
use crate::Obstacle;
use crate::processor_groups::Processor;
use crate::registers::RegisterFile;
use crate::sysfs::Sysfs;
use crate::topology::CpuId;

const DEVICE: &str = r"\\.\WinRing0_1_2_0";
const READ_MSR: u32 = 0x9c40_2084;
const WRITE_MSR: u32 = 0x9c40_2088;

const START: &str = "install it as docs/platforms.md says, where its risk is explained, and run `sc.exe start WinRing0_1_2_0`";

pub fn registers(_: &Sysfs, _: CpuId) -> Result<Arc<dyn RegisterFile>, Obstacle> {
    if !cfg!(any(target_arch = "x86", target_arch = "x86_64")) {
        return Err(Obstacle::without_fix(
            "Windows gives programs no way to Arm's counters",
        ));
    }
    Ok(Arc::new(
        open().map_err(|error| explain(&error, is_root()))?,
    ))
}

pub(super) fn open() -> io::Result<WinRing0> {
    let device = File::options().read(true).write(true).open(DEVICE)?;
    Ok(WinRing0 {
        device,
        addresses: processors()?.addresses,
    })
}

fn explain(error: &io::Error, is_elevated: bool) -> Obstacle {
    match (error.kind(), is_elevated) {
        (ErrorKind::NotFound, true) => Obstacle::new("the WinRing0 driver is not running", START),
        (ErrorKind::NotFound, false) => Obstacle::new(
            "the WinRing0 driver is not running, and pmctop is not elevated",
            format!("{START}; {ELEVATE}"),
        ),
        (ErrorKind::PermissionDenied, false) => not_elevated(),
        _ => Obstacle::without_fix(format!("cannot open {DEVICE}: {error}")),
    }
}

fn not_elevated() -> Obstacle {
    Obstacle::new(
        "the WinRing0 driver is running, but pmctop is not elevated",
        ELEVATE,
    )
}

/// The driver may let anyone in, but only an administrator can keep the journal.
pub fn write_obstacle(_: &Sysfs) -> Option<Obstacle> {
    (!is_root()).then(not_elevated)
}

pub(super) struct WinRing0 {
    device: File,
    addresses: Vec<Processor>,
}

impl WinRing0 {
    /// The driver acts on whichever CPU the calling thread is on.
    fn call(&self, cpu: CpuId, code: u32, input: &[u8], output: &mut [u8]) -> io::Result<()> {
        let mut written = 0;
        // SAFETY: the handle is open, each buffer goes with its length, and the call is synchronous.
        let call = || unsafe {
            DeviceIoControl(
                HANDLE(self.device.as_raw_handle()),
                code,
                Some(input.as_ptr().cast()),
                input.len() as u32,
                (!output.is_empty()).then_some(output.as_mut_ptr().cast()),
                output.len() as u32,
                Some(&mut written),
                None,
            )
        };
        pinned(address(&self.addresses, cpu)?, call)?.map_err(os_error)?;
        if (written as usize) < output.len() {
            Err(ErrorKind::UnexpectedEof.into())
        } else {
            Ok(())
        }
    }
}

impl RegisterFile for WinRing0 {
    fn read(&self, cpu: CpuId, register: Register) -> io::Result<u64> {
        let mut value = [0; 8];
        self.call(cpu, READ_MSR, &u32::to_le_bytes(register), &mut value)?;
        Ok(u64::from_le_bytes(value))
    }

    fn write(&self, cpu: CpuId, register: Register, value: u64) -> io::Result<()> {
        // The driver's structure is packed: no padding comes before the value.
        let mut input = [0; 12];
        input[..4].copy_from_slice(&u32::to_le_bytes(register));
        input[4..].copy_from_slice(&value.to_le_bytes());
        self.call(cpu, WRITE_MSR, &input, &mut [])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_message_says_which_is_missing() {
        let lacks = |code, is_elevated| {
            let cause = explain(&io::Error::from_raw_os_error(code), is_elevated).cause;
            (
                cause.contains("driver is not running"),
                cause.contains("not elevated"),
            )
        };
        let not_found = 2;
        let denied = 5;
        assert_eq!(lacks(not_found, true), (true, false));
        assert_eq!(lacks(not_found, false), (true, true));
        assert_eq!(lacks(denied, false), (false, true));
    }
}
