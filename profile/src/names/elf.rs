//! Reads the parts of an ELF file that name its functions.
//!
//! The file is read and never mapped, since one that is cut meanwhile would end us with SIGBUS. Any
//! size in it may be a lie, so each has a limit.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;

use object::elf::{self, FileHeader32, FileHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, SectionTable, Sym};
use object::{Endianness, FileKind, ReadCache};

const MAX_HEADERS: u32 = 100_000;
const MAX_SYMBOLS: u64 = 8_000_000;
const MAX_NOTE_BYTES: u64 = 4096;
const MAX_SYMBOL_BYTES: u64 = 16 << 10;

/// A part of the file that is loaded at an address.
struct Segment {
    offsets: Range<u64>,
    address: u64,
}

/// A function. Its name is read only if it is hit.
#[derive(Clone, Copy)]
pub(super) struct Symbol {
    pub(super) address: u64,
    size: u32,
    name_offset: u32,
}

impl Symbol {
    pub(super) fn addresses(self) -> Range<u64> {
        self.address..self.address.saturating_add(self.size.into())
    }
}

/// The name and checksum of a file that has another's debug information.
pub(super) struct DebugLink {
    pub(super) name: String,
    pub(super) checksum: u32,
}

/// An open ELF file, with an index of its functions.
pub(super) struct Elf {
    pub(super) file: File,
    pub(super) index: Index,
}

#[derive(Default)]
pub(super) struct Index {
    segments: Vec<Segment>,
    /// In order of address.
    symbols: Vec<Symbol>,
    /// Where the symbols' names are in the file.
    names_offset: u64,
    /// The table of where functions start, which even a stripped file has for unwinding.
    unwind_table: Option<Segment>,
    /// It has all its symbols, and not just the exported ones.
    pub(super) has_all_symbols: bool,
    pub(super) has_lines: bool,
    pub(super) build_id: Option<Vec<u8>>,
    pub(super) debug_link: Option<DebugLink>,
}

fn reader_at(mut file: &File, offset: u64) -> Option<BufReader<&File>> {
    file.seek(SeekFrom::Start(offset)).ok()?;
    Some(BufReader::new(file))
}

fn segment(header: &impl ProgramHeader<Endian = Endianness>, endian: Endianness) -> Segment {
    let (offset, size) = header.file_range(endian);
    Segment {
        offsets: offset..offset.saturating_add(size),
        address: header.p_vaddr(endian).into(),
    }
}

impl Index {
    fn read<Header: FileHeader<Endian = Endianness>>(file: &File) -> Option<Self> {
        let data = &ReadCache::new(file);
        let header = Header::parse(data).ok()?;
        let endian = header.endian().ok()?;
        if header.phnum(endian, data).ok()? > MAX_HEADERS
            || header.shnum(endian, data).unwrap_or(0) > MAX_HEADERS
        {
            return None;
        }
        let mut index = Self::default();
        for program_header in header.program_headers(endian, data).ok()? {
            match program_header.p_type(endian) {
                elf::PT_LOAD => index.segments.push(segment(program_header, endian)),
                elf::PT_GNU_EH_FRAME => index.unwind_table = Some(segment(program_header, endian)),
                _ => {}
            }
        }
        // A program runs without its section headers, so they may be absent or damaged.
        if let Ok(sections) = header.sections(endian, data) {
            index.read_links(&sections, endian, data);
            index.read_symbols(&sections, endian, file);
        }
        Some(index)
    }

    fn read_links<'a, Header: FileHeader<Endian = Endianness>>(
        &mut self,
        sections: &SectionTable<'a, Header, &'a ReadCache<&File>>,
        endian: Endianness,
        data: &'a ReadCache<&File>,
    ) {
        let named = |name: &str| Some(sections.section_by_name(endian, name.as_bytes())?.1);
        let is_small =
            |section: &&Header::SectionHeader| section.sh_size(endian).into() <= MAX_NOTE_BYTES;
        self.has_lines =
            named(".debug_line").is_some_and(|section| section.sh_type(endian) != elf::SHT_NOBITS);
        if let Some(section) = named(".note.gnu.build-id").filter(is_small)
            && let Ok(Some(mut notes)) = section.notes(endian, data)
            && let Ok(Some(note)) = notes.next()
        {
            self.build_id = Some(note.desc().to_vec());
        }
        if let Some(section) = named(".gnu_debuglink").filter(is_small)
            && let Ok(bytes) = section.data(endian, data)
            && let Ok(name) = std::ffi::CStr::from_bytes_until_nul(bytes)
            && let Some(checksum) = bytes.last_chunk()
        {
            let name = name.to_string_lossy().into_owned();
            self.debug_link = Some(DebugLink {
                name,
                checksum: u32::from_ne_bytes(*checksum),
            });
        }
    }

    /// Streams the table, so that a large program takes only 16 bytes for each function.
    fn read_symbols<'a, Header: FileHeader<Endian = Endianness>>(
        &mut self,
        sections: &SectionTable<'a, Header, &'a ReadCache<&File>>,
        endian: Endianness,
        file: &File,
    ) -> Option<()> {
        let of_type = |wanted| {
            sections
                .iter()
                .find(|section| section.sh_type(endian) == wanted)
        };
        self.has_all_symbols = of_type(elf::SHT_SYMTAB).is_some();
        let table = of_type(elf::SHT_SYMTAB).or(of_type(elf::SHT_DYNSYM))?;
        self.names_offset = sections
            .section(table.link(endian))
            .ok()?
            .sh_offset(endian)
            .into();
        let (offset, size) = table.file_range(endian)?;
        let mut entry = vec![0; size_of::<Header::Sym>()];
        let mut reader = reader_at(file, offset)?;
        // Of several names for one address, an exported one is the one that callers know.
        let mut local = Vec::new();
        for _ in 0..(size / entry.len() as u64).min(MAX_SYMBOLS) {
            if reader.read_exact(&mut entry).is_err() {
                break;
            }
            let (found, _) = object::pod::from_bytes::<Header::Sym>(&entry).ok()?;
            let symbol = Symbol {
                address: found.st_value(endian).into(),
                size: u32::try_from(found.st_size(endian).into()).unwrap_or(0),
                name_offset: found.st_name(endian),
            };
            let is_function = [elf::STT_FUNC, elf::STT_GNU_IFUNC].contains(&found.st_type());
            if !is_function || found.is_undefined(endian) || symbol.size == 0 {
                continue;
            }
            if found.st_bind() == elf::STB_LOCAL {
                local.push(symbol);
            } else {
                self.symbols.push(symbol);
            }
        }
        self.symbols.append(&mut local);
        self.symbols.sort_by_key(|symbol| symbol.address);
        self.symbols.dedup_by_key(|symbol| symbol.address);
        self.symbols.shrink_to_fit();
        Some(())
    }
}

impl Elf {
    /// It gives nothing for a file of another kind.
    pub(super) fn read(file: File) -> Option<Self> {
        let index = match FileKind::parse(&ReadCache::new(&file)).ok()? {
            FileKind::Elf32 => Index::read::<FileHeader32<Endianness>>(&file)?,
            FileKind::Elf64 => Index::read::<FileHeader64<Endianness>>(&file)?,
            _ => return None,
        };
        Some(Self { file, index })
    }

    /// The address that the file's symbols and debug information have for a place in the file.
    pub(super) fn address_at(&self, offset: u64) -> Option<u64> {
        let segment = self
            .index
            .segments
            .iter()
            .find(|segment| segment.offsets.contains(&offset))?;
        Some(segment.address.wrapping_add(offset - segment.offsets.start))
    }

    /// The function that holds an address. Code past a symbol's end is not that symbol's.
    pub(super) fn symbol_at(&self, address: u64) -> Option<Symbol> {
        let symbols = &self.index.symbols;
        let symbol =
            *symbols[..symbols.partition_point(|symbol| symbol.address <= address)].last()?;
        symbol.addresses().contains(&address).then_some(symbol)
    }

    pub(super) fn name_of(&self, symbol: Symbol) -> Option<String> {
        let reader = reader_at(
            &self.file,
            self.index
                .names_offset
                .checked_add(symbol.name_offset.into())?,
        )?;
        let mut bytes = Vec::new();
        reader
            .take(MAX_SYMBOL_BYTES)
            .read_until(0, &mut bytes)
            .ok()?;
        // A version may follow, as in `memcpy@@GLIBC_2.14`. Go has `@` in the paths of its modules.
        let name = String::from_utf8_lossy(&bytes);
        let name = name.trim_end_matches('\0');
        let name = name.split_once("@@").map_or(name, |(name, _)| name);
        (!name.is_empty()).then(|| name.to_owned())
    }

    /// The addresses at which functions start, in order. They group the code that has no symbol.
    pub(super) fn function_starts(&self) -> Option<Vec<u64>> {
        // Version 1, then the encodings that linkers use: the table has pairs of 32-bit offsets from its header.
        const USUAL_HEADER: [u8; 4] = [1, 0x1b, 0x03, 0x3b];
        let table = self.index.unwind_table.as_ref()?;
        let mut reader = reader_at(&self.file, table.offsets.start)?;
        let mut next = || {
            let mut word = [0; 4];
            reader.read_exact(&mut word).ok().map(|()| word)
        };
        if next()? != USUAL_HEADER {
            return None;
        }
        let _frames = next()?;
        let mut starts = Vec::new();
        for _ in 0..u64::from(u32::from_ne_bytes(next()?)).min(MAX_SYMBOLS) {
            starts.push(
                table
                    .address
                    .wrapping_add_signed(i32::from_ne_bytes(next()?).into()),
            );
            let _frame = next()?;
        }
        Some(starts)
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_damaged_file_gives_what_it_can_and_never_panics() {
        let whole = std::fs::read("/bin/sh").unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        let mut readable = 0;
        for _ in 0..200 {
            let mut bytes = whole.clone();
            // The headers are at the two ends.
            for _ in 0..8 {
                let at = random.usize(..2048);
                bytes[if random.bool() {
                    at
                } else {
                    whole.len() - 1 - at
                }] = random.u8(..);
            }
            let mut file = tempfile::tempfile().unwrap();
            file.write_all(&bytes).unwrap();
            let Some(elf) = Elf::read(file) else { continue };
            readable += 1;
            elf.function_starts();
            for offset in (0..whole.len() as u64).step_by(4099) {
                let symbol = elf
                    .address_at(offset)
                    .and_then(|address| elf.symbol_at(address));
                symbol.and_then(|symbol| elf.name_of(symbol));
            }
        }
        assert!(readable > 100, "only {readable} files were read");
    }
}
