//! Registers through `/dev/cpu/N/msr`, where the file offset is the register.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::sync::{Arc, Mutex, PoisonError};

use pmctop_catalog::unit::Register;

use crate::Obstacle;
use crate::registers::RegisterFile;
use crate::sysfs::Sysfs;
use crate::topology::CpuId;

/// Opens the registers, trying `first`. A file is opened for writing only by a write.
pub fn registers(sysfs: &Sysfs, first: CpuId) -> Result<Arc<dyn RegisterFile>, Obstacle> {
    let files = MsrFiles {
        sysfs: sysfs.clone(),
        open: Mutex::default(),
    };
    match files.with(first, false, |_| Ok(())) {
        Ok(()) => Ok(Arc::new(files)),
        Err(error) => Err(match error.kind() {
            ErrorKind::NotFound if sysfs.path("sys/class/msr").exists() => Obstacle::new(
                format!("the msr driver is loaded, but /dev/cpu/{first}/msr is missing"),
                "in a container, pass /dev/cpu in",
            ),
            ErrorKind::NotFound => {
                Obstacle::new("the msr module is not loaded", "run `sudo modprobe msr`")
            }
            ErrorKind::PermissionDenied if super::is_root() => Obstacle::new(
                "registers need CAP_SYS_RAWIO, which this root lacks",
                "run outside the container",
            ),
            ErrorKind::PermissionDenied => {
                Obstacle::new("only root can reach registers", "run with sudo")
            }
            _ => Obstacle::without_fix(format!("cannot open /dev/cpu/{first}/msr: {error}")),
        }),
    }
}

/// Why the kernel would refuse every write, if it would.
pub fn write_obstacle(sysfs: &Sysfs) -> Option<Obstacle> {
    if let Some(mode) = sysfs.lockdown() {
        let cause = format!("kernel lockdown ({mode}) forbids register writes");
        return Some(Obstacle::new(
            cause,
            "boot without lockdown, which Secure Boot turns on",
        ));
    }
    let fix = "run `echo default | sudo tee /sys/module/msr/parameters/allow_writes`";
    sysfs
        .msr_writes_off()
        .then(|| Obstacle::new("the msr module has allow_writes=off", fix))
}

struct MsrFiles {
    sysfs: Sysfs,
    open: Mutex<HashMap<(CpuId, bool), File>>,
}

impl MsrFiles {
    fn with<T>(
        &self,
        cpu: CpuId,
        write: bool,
        access: impl FnOnce(&File) -> io::Result<T>,
    ) -> io::Result<T> {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        let outcome = match open.entry((cpu, write)) {
            Entry::Occupied(file) => access(file.get()),
            Entry::Vacant(place) => (File::options().read(true).write(write))
                .open(self.sysfs.path(format!("dev/cpu/{cpu}/msr")))
                .and_then(|file| access(place.insert(file))),
        };
        outcome.map_err(|error| match error.raw_os_error() {
            Some(libc::ENXIO) => io::Error::new(ErrorKind::NotFound, "the CPU is offline"),
            _ => error,
        })
    }
}

impl RegisterFile for MsrFiles {
    fn read(&self, cpu: CpuId, register: Register) -> io::Result<u64> {
        let mut bytes = [0; 8];
        self.with(cpu, false, |file| {
            file.read_exact_at(&mut bytes, register.into())
        })?;
        Ok(u64::from_ne_bytes(bytes))
    }

    fn write(&self, cpu: CpuId, register: Register, value: u64) -> io::Result<()> {
        self.with(cpu, true, |file| {
            file.write_all_at(&value.to_ne_bytes(), register.into())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_register_past_a_signed_32_bit_offset_is_reached() {
        let root = tempfile::tempdir().unwrap();
        let sysfs = Sysfs::at(root.path());
        std::fs::create_dir_all(sysfs.path("dev/cpu/0")).unwrap();
        let file = File::create(sysfs.path("dev/cpu/0/msr")).unwrap();
        let registers = registers(&sysfs, CpuId(0)).unwrap();
        // K7's first select.
        registers.write(CpuId(0), 0xc001_0000, 0x43_00c0).unwrap();
        assert_eq!(file.metadata().unwrap().len(), 0xc001_0008);
        assert_eq!(registers.read(CpuId(0), 0xc001_0000).unwrap(), 0x43_00c0);
    }
}
