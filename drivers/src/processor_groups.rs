//! Windows' CPUs, from the records of `GetLogicalProcessorInformationEx(RelationAll)`.

use std::collections::BTreeMap;
use std::io;

use crate::topology::{Cpu, CpuId, Topology};

/// A CPU as Windows addresses it. A group holds at most 64, and need not be full.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Processor {
    pub group: u16,
    pub number: u8,
}

/// CPUs are numbered through the groups without gaps, as Task Manager has them.
#[derive(Debug)]
pub struct Processors {
    /// By [`CpuId`].
    pub addresses: Vec<Processor>,
    pub topology: Topology,
}

const CORE: u32 = 0;
const NODE: u32 = 1;
const CACHE: u32 = 2;
const PACKAGE: u32 = 3;
const DIE: u32 = 5;
const NODE_EX: u32 = 6;

/// A record starts with its kind and its size.
const HEADER: usize = 8;
/// A `GROUP_AFFINITY` is a mask, a group and padding.
const AFFINITY: usize = size_of::<usize>() + 8;

fn field<const N: usize>(bytes: &[u8], offset: usize) -> Option<[u8; N]> {
    bytes.get(offset..)?.first_chunk().copied()
}

/// The CPUs of a record whose count of masks is at `offset`, with the masks behind it.
fn members(body: &[u8], offset: usize) -> Option<Vec<Processor>> {
    // Before Windows 11, nodes and caches have one mask and a count of 0.
    let count = u16::from_le_bytes(field(body, offset)?).max(1);
    let mut members = Vec::new();
    for start in (0..count.into()).map(|index: usize| offset + 2 + index * AFFINITY) {
        let mask = usize::from_le_bytes(field(body, start)?);
        let group = u16::from_le_bytes(field(body, start + size_of::<usize>())?);
        let numbers = (0..usize::BITS as u8).filter(|number| mask >> number & 1 == 1);
        members.extend(numbers.map(|number| Processor { group, number }));
    }
    Some(members)
}

pub fn parse(buffer: &[u8]) -> io::Result<Processors> {
    read(buffer).ok_or_else(|| io::Error::other("Windows' list of processors is malformed"))
}

fn read(mut buffer: &[u8]) -> Option<Processors> {
    // Each with its kind, its number among that kind, and its CPUs.
    let mut domains: Vec<(u32, u32, Vec<Processor>)> = Vec::new();
    while !buffer.is_empty() {
        let (kind, size) = (
            u32::from_le_bytes(field(buffer, 0)?),
            u32::from_le_bytes(field(buffer, 4)?),
        );
        let body = buffer.get(HEADER..size as usize)?;
        buffer = &buffer[size as usize..];
        let next = domains.iter().filter(|domain| domain.0 == kind).count() as u32;
        match kind {
            CORE | PACKAGE | DIE => domains.push((kind, next, members(body, 22)?)),
            NODE | NODE_EX => domains.push((
                NODE,
                u32::from_le_bytes(field(body, 0)?),
                members(body, 22)?,
            )),
            CACHE if body.first() == Some(&3) => domains.push((kind, next, members(body, 30)?)),
            _ => {}
        }
    }
    let threads = domains
        .iter()
        .filter(|domain| domain.0 == CORE)
        .flat_map(|domain| &domain.2);
    let mut cpus: BTreeMap<_, _> = threads.map(|&address| (address, Cpu::default())).collect();
    for (id, cpu) in (0..).zip(cpus.values_mut()) {
        (cpu.id, cpu.online) = (CpuId(id), true);
    }
    for (kind, number, members) in domains {
        let first = members
            .iter()
            .filter_map(|member| cpus.get(member))
            .map(|cpu| cpu.id)
            .min();
        for member in members {
            let Some(cpu) = cpus.get_mut(&member) else {
                continue;
            };
            match kind {
                CORE => (cpu.core, cpu.first_thread) = (number, first?),
                PACKAGE => cpu.socket = number,
                DIE => cpu.die = number,
                NODE => cpu.node = number,
                _ => cpu.l3 = Some(number),
            }
        }
    }
    let (addresses, cpus): (Vec<_>, _) = cpus.into_iter().unzip();
    let mut topology = Topology {
        cpus,
        core_types: Vec::new(),
    };
    topology.assign_core_types(|_| "cpu");
    (!addresses.is_empty()).then_some(Processors {
        addresses,
        topology,
    })
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::*;

    /// A record as winnt.h lays it out: `head`, reserved bytes, the count, and the masks at `masks_at`.
    fn record(
        kind: u32,
        head: &[u8],
        masks_at: usize,
        count: u16,
        masks: &[(u16, u64)],
    ) -> Vec<u8> {
        let size = (masks_at + 16 * masks.len()) as u32;
        let mut bytes = [&kind.to_le_bytes(), &size.to_le_bytes(), head].concat();
        bytes.resize(masks_at - 2, 0);
        bytes.extend(count.to_le_bytes());
        for &(group, mask) in masks {
            bytes.extend([mask.to_le_bytes(), u64::from(group).to_le_bytes()].concat());
        }
        bytes
    }

    /// Two sockets of 48 two-thread cores, in four groups of 48. A package spans two groups.
    fn server() -> Vec<u8> {
        const ALL: u64 = (1 << 48) - 1;
        let mut records = vec![record(4, &[4, 0, 4, 0], 32, 0, &[])];
        for socket in 0..2 {
            let both = [(2 * socket, ALL), (2 * socket + 1, ALL)];
            records.push(record(PACKAGE, &[], 32, 2, &both));
            records.push(record(NODE, &[7 + socket as u8], 32, 2, &both));
            for (group, _) in both {
                records.push(record(CACHE, &[3], 40, 0, &[(group, ALL)]));
                for core in (0..24).map(|core| [(group, 0b11 << (2 * core))]) {
                    records.extend([
                        record(CORE, &[1], 32, 1, &core),
                        record(CACHE, &[2], 40, 1, &core),
                    ]);
                }
            }
        }
        records.concat()
    }

    #[test]
    fn cpus_are_numbered_through_groups_that_are_not_full() -> io::Result<()> {
        let Processors {
            addresses,
            topology,
        } = parse(&server())?;
        assert_eq!((addresses.len(), topology.core_types.len()), (192, 1));
        for (id, (address, cpu)) in (0..).zip(addresses.iter().zip(&topology.cpus)) {
            assert_eq!(
                *address,
                Processor {
                    group: id as u16 / 48,
                    number: id as u8 % 48
                }
            );
            assert_eq!(
                (cpu.id, cpu.core, cpu.first_thread),
                (CpuId(id), id / 2, CpuId(id & !1))
            );
            assert_eq!(
                (cpu.socket, cpu.node, cpu.l3),
                (id / 96, 7 + id / 96, Some(id / 48))
            );
        }
        Ok(())
    }

    #[test]
    fn a_broken_list_is_an_error() {
        let whole = server();
        for broken in [
            &[][..],
            &[0; 64],
            &whole[..whole.len() - 1],
            &record(CORE, &[], 32, 2, &[(0, 1)]),
        ] {
            assert!(parse(broken).is_err());
        }
    }
}
