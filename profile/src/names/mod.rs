//! Reads the names of code from the files that have them. Any call here may block.

mod debug_file;
mod elf;
pub(crate) mod lines;
mod listings;
mod module;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, SystemTime};

use listings::{KernelSymbols, PerfMap};
use module::Module;
use pmctop_drivers::os;
use pmctop_drivers::sampling::Mapping;

use crate::namer::Place;
use crate::{Code, Detail};

const KERNEL: &str = "[kernel]";
const JIT: &str = "[jit]";

/// Each open file holds descriptors and an index. Past this many, the cache starts again.
const MAX_OPEN_FILES: usize = 128;

/// Some addresses of one place.
pub(crate) struct Query {
    pub(crate) place: Place,
    pub(crate) addresses: BTreeSet<u64>,
}

/// Tells a file from one that was written over it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Version {
    inode: u64,
    path: String,
    bytes: u64,
    modified: Option<SystemTime>,
}

type Shared<T> = Arc<Mutex<T>>;

/// The files that have been read. No lock on a whole cache is held while a file is read.
pub(crate) struct Library {
    detail: Detail,
    by_version: Mutex<HashMap<Version, Shared<Module>>>,
    /// This finds a file again after its process has ended.
    by_place: Mutex<HashMap<Place, Shared<Module>>>,
    perf_maps: Mutex<HashMap<u32, Shared<PerfMap>>>,
    kernel: OnceLock<KernelSymbols>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The value in a cache, which `open` makes if it is not there.
fn cached<K: Eq + std::hash::Hash, V>(
    cache: &Mutex<HashMap<K, Shared<V>>>,
    key: K,
    open: impl FnOnce() -> Option<Shared<V>>,
) -> Option<Shared<V>> {
    if let Some(known) = lock(cache).get(&key) {
        return Some(known.clone());
    }
    let value = open()?;
    let mut cache = lock(cache);
    // Closing a file can block too, so the old ones are dropped after the lock.
    let old = if cache.len() < MAX_OPEN_FILES {
        HashMap::new()
    } else {
        std::mem::take(&mut *cache)
    };
    cache.insert(key, value.clone());
    drop(cache);
    drop(old);
    Some(value)
}

impl Library {
    pub(crate) fn new(detail: Detail) -> Self {
        Self {
            detail,
            by_version: Mutex::default(),
            by_place: Mutex::default(),
            perf_maps: Mutex::default(),
            kernel: OnceLock::new(),
        }
    }

    pub(crate) fn time_for_lines(&self) -> Duration {
        match self.detail {
            Detail::Functions => Duration::ZERO,
            Detail::Lines { .. } => lines::MAX_CPU_TIME,
        }
    }

    /// The code at those addresses that have a name.
    pub(crate) fn name(&self, Query { place, addresses }: Query) -> HashMap<u64, Code> {
        match &place {
            Place::File { process, mapping } => {
                let opened = cached(&self.by_place, place.clone(), || {
                    self.open_module(*process, mapping)
                });
                match opened {
                    Some(module) => lock(&module).name(mapping, &addresses, &self.detail),
                    // Some JIT compilers keep their code in a file that is no program.
                    None => self.name_from_perf_map(*process, &addresses),
                }
            }
            Place::Memory { process } => self.name_from_perf_map(*process, &addresses),
            Place::Kernel => {
                let symbols = self.kernel.get_or_init(KernelSymbols::read);
                addresses
                    .into_iter()
                    .filter_map(|address| Some((address, symbols.find(address)?)))
                    .collect()
            }
            Place::Vdso | Place::Virtual | Place::Idle => HashMap::new(),
        }
    }

    fn open_module(&self, process: u32, mapping: &Mapping) -> Option<Shared<Module>> {
        let file = os::open_mapped_file(process, mapping).ok()?;
        let metadata = file.metadata().ok()?;
        let version = Version {
            inode: mapping.inode,
            path: mapping.original_path().to_owned(),
            bytes: metadata.len(),
            modified: metadata.modified().ok(),
        };
        cached(&self.by_version, version, || {
            Some(Arc::new(Mutex::new(Module::read(process, mapping, file)?)))
        })
    }

    fn name_from_perf_map(&self, process: u32, addresses: &BTreeSet<u64>) -> HashMap<u64, Code> {
        let Some(map) = cached(&self.perf_maps, process, || {
            Some(Arc::new(Mutex::new(PerfMap::open(process)?)))
        }) else {
            return HashMap::new();
        };
        let mut map = lock(&map);
        map.read_on();
        addresses
            .iter()
            .filter_map(|&address| Some((address, map.find(address)?)))
            .collect()
    }
}

/// Code that has a fixed name.
pub(crate) fn in_brackets(function: &str, module: &str) -> Code {
    Code {
        function: function.into(),
        module: module.into(),
        line: None,
    }
}

/// Code that is known only by where it is in a file.
fn at_offset(path: &str, offset: u64) -> Code {
    let name = path.rsplit('/').next().unwrap_or(path);
    Code {
        function: format!("{name}+{offset:#x}").into(),
        module: path.into(),
        line: None,
    }
}

fn offset_in_file(mapping: &Mapping, address: u64) -> u64 {
    address
        .wrapping_sub(mapping.addresses.start)
        .wrapping_add(mapping.offset)
}

/// The best name for an address when no file could be read.
pub(crate) fn without_symbols(place: &Place, address: u64) -> Code {
    match place {
        Place::File { mapping, .. } => {
            at_offset(mapping.original_path(), offset_in_file(mapping, address))
        }
        Place::Memory { .. } => in_brackets("[code with no file]", JIT),
        Place::Vdso => in_brackets("[vdso]", "[vdso]"),
        Place::Kernel => in_brackets(KERNEL, KERNEL),
        Place::Virtual => in_brackets("[virtual machine]", KERNEL),
        Place::Idle => in_brackets("[idle]", KERNEL),
    }
}

/// The most bytes of a name that are kept.
const MAX_NAME_BYTES: usize = 1024;

/// A symbol as its language writes it. C and Go have plain ones.
fn demangle(symbol: &str) -> Arc<str> {
    let mut name = CutText::default();
    // Writing fails once the name is long enough, which also stops a symbol that expands without end.
    if let Ok(rust) = rustc_demangle::try_demangle(symbol) {
        let _ = std::fmt::write(&mut name, format_args!("{rust:#}"));
    } else if symbol.starts_with("_Z")
        && let Ok(cpp) = cpp_demangle::Symbol::new(symbol)
    {
        let options = cpp_demangle::DemangleOptions::new().no_return_type();
        if cpp.structured_demangle(&mut name, &options).is_err() && !name.is_full() {
            name.0.clear();
        }
    }
    if name.0.is_empty() {
        let _ = std::fmt::Write::write_str(&mut name, symbol);
    }
    name.0.into()
}

/// Text that takes no more than [`MAX_NAME_BYTES`].
#[derive(Default)]
struct CutText(String);

impl CutText {
    fn is_full(&self) -> bool {
        self.0.len() + char::MAX.len_utf8() > MAX_NAME_BYTES
    }
}

impl std::fmt::Write for CutText {
    fn write_str(&mut self, text: &str) -> std::fmt::Result {
        let room = text.floor_char_boundary(MAX_NAME_BYTES - self.0.len());
        self.0.push_str(&text[..room]);
        if room < text.len() {
            Err(std::fmt::Error)
        } else {
            Ok(())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected names are c++filt's, less Rust's hashes.
    #[test]
    fn symbols_read_as_their_language_writes_them() {
        for (symbol, name) in [
            ("_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"),
            ("_RNvNtCs1234_7mycrate3foo3bar", "mycrate::foo::bar"),
            ("_ZN5space5Table6lookupEi", "space::Table::lookup(int)"),
            ("main.(*Table).Lookup", "main.(*Table).Lookup"),
            ("_Zebra", "_Zebra"),
            ("f", "f"),
        ] {
            assert_eq!(&*demangle(symbol), name);
        }
        assert_eq!(demangle(&"é".repeat(5000)).len(), MAX_NAME_BYTES);
    }
}
