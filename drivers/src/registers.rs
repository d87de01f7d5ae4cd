//! Model-specific registers, as a trait so that the demo and tests can stand in for them.

use std::io;

use pmctop_catalog::unit::Register;

use crate::topology::CpuId;

/// An access to a CPU that is offline fails with [`io::ErrorKind::NotFound`].
pub trait RegisterFile: Send + Sync {
    fn read(&self, cpu: CpuId, register: Register) -> io::Result<u64>;

    /// Only the journal calls this.
    fn write(&self, cpu: CpuId, register: Register, value: u64) -> io::Result<()>;
}
