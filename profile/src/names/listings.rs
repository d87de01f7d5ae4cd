//! Symbols that come as text: the kernel's, and those of a JIT compiler.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Take};
use std::sync::Arc;

use pmctop_drivers::os::ProcessFiles;

use super::{JIT, KERNEL, demangle};
use crate::Code;

/// The kernel's functions. A user who may not see their addresses gets none.
#[derive(Default)]
pub(super) struct KernelSymbols {
    /// Each function's address, and where its entry starts in `entries`. They are in order of address.
    starts: Vec<(u64, u32)>,
    /// A line for each function: its name, and for one in a module, a tab and `[module]`.
    entries: String,
}

impl KernelSymbols {
    /// The listing has no sizes. An address this far past a symbol is in code that it does not list.
    const MAX_FUNCTION_BYTES: u64 = 256 << 10;

    pub(super) fn read() -> Self {
        match File::open("/proc/kallsyms") {
            Ok(file) => Self::parse(BufReader::with_capacity(1 << 16, file)),
            Err(_) => Self::default(),
        }
    }

    fn parse(mut listing: impl BufRead) -> Self {
        let mut symbols = Self::default();
        let mut line = String::new();
        while listing.read_line(&mut line).is_ok_and(|length| length > 0) {
            if let Some((address, rest)) = line.split_once(' ')
                && let Some(("t" | "T" | "w" | "W", entry)) = rest.split_once(' ')
                && let Ok(address) = u64::from_str_radix(address, 16)
                // Each function has padding before it with such a name, which never runs.
                && !entry.starts_with("__pfx_")
            {
                if address == 0 {
                    return Self::default();
                }
                symbols.starts.push((address, symbols.entries.len() as u32));
                symbols.entries.push_str(entry);
            }
            line.clear();
        }
        symbols.starts.sort_unstable();
        symbols
    }

    pub(super) fn find(&self, address: u64) -> Option<Code> {
        let before = &self.starts[..self.starts.partition_point(|&(start, _)| start <= address)];
        let &(start, entry) = before.last()?;
        if address - start > Self::MAX_FUNCTION_BYTES {
            return None;
        }
        let entry = self.entries[entry as usize..].lines().next()?;
        let (name, module) = entry.split_once('\t').unwrap_or((entry, KERNEL));
        Some(Code {
            function: demangle(name),
            module: module.into(),
            line: None,
        })
    }
}

struct JitFunction {
    end: u64,
    name: Arc<str>,
}

/// The file in which a JIT compiler writes `START SIZE NAME` for each function that it makes.
pub(super) struct PerfMap {
    reader: BufReader<Take<File>>,
    /// A line that is not whole yet.
    line: Vec<u8>,
    functions: BTreeMap<u64, JitFunction>,
}

impl PerfMap {
    const MAX_BYTES: u64 = 64 << 20;

    pub(super) fn open(process: u32) -> Option<Self> {
        Some(Self::new(
            ProcessFiles::of(process).ok()?.open_perf_map().ok()?,
        ))
    }

    fn new(file: File) -> Self {
        Self {
            reader: BufReader::new(file.take(Self::MAX_BYTES)),
            line: Vec::new(),
            functions: BTreeMap::new(),
        }
    }

    /// Reads what the compiler has added.
    pub(super) fn read_on(&mut self) {
        while self.reader.read_until(b'\n', &mut self.line).is_ok() && self.line.ends_with(b"\n") {
            let line = std::mem::take(&mut self.line);
            self.add(String::from_utf8_lossy(&line).trim());
        }
    }

    fn add(&mut self, line: &str) -> Option<()> {
        let hexadecimal = |text: &str| u64::from_str_radix(text.trim_start_matches("0x"), 16).ok();
        let mut fields = line.splitn(3, ' ');
        let start = hexadecimal(fields.next()?)?;
        let end = start.checked_add(hexadecimal(fields.next()?)?)?;
        let name = demangle(fields.next()?);
        // A compiler uses memory again, and then the earlier functions there are gone.
        while let Some((&earlier, function)) = self.functions.range(..end).next_back()
            && function.end > start
        {
            self.functions.remove(&earlier);
        }
        self.functions.insert(start, JitFunction { end, name });
        Some(())
    }

    pub(super) fn find(&self, address: u64) -> Option<Code> {
        let (_, function) = self.functions.range(..=address).next_back()?;
        (address < function.end).then(|| Code {
            function: function.name.clone(),
            module: JIT.into(),
            line: None,
        })
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn text(code: Option<Code>) -> String {
        code.map_or(String::new(), |code| {
            format!("{} in {}", code.function, code.module)
        })
    }

    #[test]
    fn the_kernels_functions_have_their_modules() {
        let listing = "2000 t fill\t[ext4]\n1000 T schedule\n1800 d data\n";
        let symbols = KernelSymbols::parse(listing.as_bytes());
        let found = [0xfff, 0x1900, 0x2010, 0x90_0000].map(|address| text(symbols.find(address)));
        assert_eq!(found, ["", "schedule in [kernel]", "fill in [ext4]", ""]);
        assert_eq!(KernelSymbols::parse(&b"0000 T hidden\n"[..]).find(16), None);
    }

    #[test]
    fn a_perf_map_is_read_as_it_grows() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        let mut map = PerfMap::new(file.reopen().unwrap());
        file.write_all(b"100 20 JS:old one\nnonsense\n0x110 0x4")
            .unwrap();
        map.read_on();
        assert_eq!(text(map.find(0x118)), "JS:old one in [jit]");
        file.write_all(b"0 JS:new\n").unwrap();
        map.read_on();
        let found = [0x100, 0x118, 0x14f, 0x150].map(|address| text(map.find(address)));
        assert_eq!(found, ["", "JS:new in [jit]", "JS:new in [jit]", ""]);
    }
}
