//! Which code each process has at which address.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use pmctop_drivers::sampling::Mapping;
use pmctop_drivers::sysfs::Sysfs;

/// A stretch of a mapping, which is all of it unless a later mapping covers a part.
#[derive(Clone)]
struct Stretch {
    end: u64,
    mapping: Arc<Mapping>,
}

/// The stretches of one process, by their first address. They do not overlap.
#[derive(Clone, Default)]
struct AddressSpace(BTreeMap<u64, Stretch>);

impl AddressSpace {
    fn find(&self, address: u64) -> Option<&Arc<Mapping>> {
        let (_, stretch) = self.0.range(..=address).next_back()?;
        (address < stretch.end).then_some(&stretch.mapping)
    }

    /// The kernel reports no unmapping, so a new mapping replaces whatever was at its addresses.
    fn add(&mut self, mapping: Arc<Mapping>) {
        let (start, end) = (mapping.addresses.start, mapping.addresses.end);
        let earlier = self.0.range(..end).rev();
        let covered: Vec<_> = earlier
            .take_while(|(_, old)| old.end > start)
            .map(|(first, old)| (*first, old.clone()))
            .collect();
        for (first, old) in covered {
            self.0.remove(&first);
            if first < start {
                self.0.insert(
                    first,
                    Stretch {
                        end: start,
                        ..old.clone()
                    },
                );
            }
            if old.end > end {
                self.0.insert(end, old);
            }
        }
        self.0.insert(start, Stretch { end, mapping });
    }
}

/// The address spaces of the processes that were seen. One that was running already is read from `/proc`.
pub(crate) struct AddressSpaces {
    sysfs: Sysfs,
    spaces: HashMap<u32, AddressSpace>,
    /// Processes whose first thread has ended. Others may go on.
    ending: Vec<u32>,
}

impl AddressSpaces {
    pub(crate) fn new(sysfs: Sysfs) -> Self {
        Self {
            sysfs,
            spaces: HashMap::new(),
            ending: Vec::new(),
        }
    }

    fn of(&mut self, process: u32) -> &mut AddressSpace {
        self.spaces.entry(process).or_insert_with(|| {
            let mut space = AddressSpace::default();
            for mapping in self.sysfs.code_mappings(process) {
                space.add(Arc::new(mapping));
            }
            space
        })
    }

    pub(crate) fn find(&mut self, process: u32, address: u64) -> Option<&Arc<Mapping>> {
        self.of(process).find(address)
    }

    pub(crate) fn map(&mut self, process: u32, mapping: Arc<Mapping>) {
        self.of(process).add(mapping);
    }

    pub(crate) fn exec(&mut self, process: u32) {
        self.spaces.insert(process, AddressSpace::default());
    }

    pub(crate) fn fork(&mut self, parent: u32, child: u32) {
        let copy = self.of(parent).clone();
        self.spaces.insert(child, copy);
    }

    pub(crate) fn end(&mut self, process: u32) {
        self.ending.push(process);
    }

    /// Forgets the processes that have gone. Their last samples must have been looked up.
    pub(crate) fn forget_ended(&mut self) {
        self.ending.retain(|&process| {
            let is_there = !self.sysfs.threads(process).is_empty();
            if !is_there {
                self.spaces.remove(&process);
            }
            is_there
        });
    }

    /// After records were lost, the processes that still run are read anew.
    pub(crate) fn doubt(&mut self) {
        self.spaces
            .retain(|&process, _| self.sysfs.threads(process).is_empty());
        self.ending = self.spaces.keys().copied().collect();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mapping_replaces_just_the_addresses_that_it_covers() {
        let mut spaces = AddressSpaces::new(Sysfs::at("/nonexistent"));
        for (addresses, path) in [(10..50, "old"), (20..30, "middle"), (45..60, "late")] {
            spaces.map(
                1,
                Arc::new(Mapping {
                    addresses,
                    offset: 0,
                    inode: 1,
                    path: path.to_owned(),
                }),
            );
        }
        spaces.fork(1, 2);
        spaces.exec(1);
        let paths = [9, 10, 20, 29, 30, 45, 60].map(|address| {
            spaces
                .find(2, address)
                .map_or(String::new(), |found| found.path.clone())
        });
        assert_eq!(paths, ["", "old", "middle", "middle", "old", "late", ""]);
        assert_eq!(spaces.find(1, 10), None);
    }
}
