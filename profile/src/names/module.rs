//! A program or library, and the names that have been found in it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;

use pmctop_drivers::os::ProcessFiles;
use pmctop_drivers::sampling::Mapping;

use super::elf::{Elf, Symbol};
use super::lines::{self, Span};
use super::{at_offset, debug_file, demangle, offset_in_file};
use crate::{Code, Detail, SourceLine};

const MAX_SOURCE_BYTES: u64 = 16 << 20;
const MAX_LINE_CHARACTERS: usize = 200;

pub(super) struct Module {
    path: Arc<str>,
    program: Elf,
    debug: Option<Elf>,
    /// Debug files and sources are opened through this.
    files: Option<ProcessFiles>,
    /// It is read when code with no symbol is first hit.
    function_starts: Option<Vec<u64>>,
    /// By the address at which the function starts.
    names: HashMap<u64, Arc<str>>,
    /// The starts of the functions whose lines the helper was asked for.
    looked_up: HashSet<u64>,
    /// By their first address.
    spans: BTreeMap<u64, Span>,
    /// The lines that were hit, by file and number.
    lines: HashMap<(String, u32), SourceLine>,
    /// The helper failed on this file, and would again.
    lines_are_unreadable: bool,
}

impl Module {
    pub(super) fn read(process: u32, mapping: &Mapping, file: File) -> Option<Self> {
        let files = ProcessFiles::of(process)
            .or_else(|_| ProcessFiles::of_ended(process, &file))
            .ok();
        let path = mapping.original_path();
        let program = Elf::read(file)?;
        let is_whole = program.index.has_all_symbols && program.index.has_lines;
        let debug = match &files {
            Some(files) if !is_whole => debug_file::find(files, path, &program),
            _ => None,
        };
        Some(Self {
            path: path.into(),
            program,
            debug,
            files,
            function_starts: None,
            names: HashMap::new(),
            looked_up: HashSet::new(),
            spans: BTreeMap::new(),
            lines: HashMap::new(),
            lines_are_unreadable: false,
        })
    }

    /// The code at some addresses of a process that has this file mapped.
    pub(super) fn name(
        &mut self,
        mapping: &Mapping,
        addresses: &BTreeSet<u64>,
        detail: &Detail,
    ) -> HashMap<u64, Code> {
        let mut codes = HashMap::new();
        // Each is an address in the process, and the same in the file's own terms.
        let mut wanting_lines = Vec::new();
        for &in_process in addresses {
            let offset = offset_in_file(mapping, in_process);
            let Some(address) = self.program.address_at(offset) else {
                continue;
            };
            let function = self.function_at(address, offset);
            if let Detail::Lines { only_in, .. } = detail
                && only_in.as_ref().is_none_or(|wanted| *wanted == *function)
            {
                wanting_lines.push((in_process, address));
            }
            codes.insert(
                in_process,
                Code {
                    function,
                    module: self.path.clone(),
                    line: None,
                },
            );
        }
        if let Detail::Lines { helper, .. } = detail {
            self.look_up_lines(*helper, wanting_lines.iter().map(|&(_, address)| address));
        }
        for (in_process, address) in wanting_lines {
            if let Some(code) = codes.get_mut(&in_process) {
                code.line = self.line_at(address);
            }
        }
        codes
    }

    fn function_at(&mut self, address: u64, offset: u64) -> Arc<str> {
        for elf in std::iter::once(&self.program).chain(&self.debug) {
            let Some(symbol) = elf.symbol_at(address) else {
                continue;
            };
            if let Some(name) = self.names.get(&symbol.address) {
                return name.clone();
            }
            if let Some(name) = elf.name_of(symbol) {
                return self
                    .names
                    .entry(symbol.address)
                    .or_insert(demangle(&name))
                    .clone();
            }
        }
        let starts = self
            .function_starts
            .get_or_insert_with(|| self.program.function_starts().unwrap_or_default());
        let before = &starts[..starts.partition_point(|&start| start <= address)];
        let into_function = before
            .last()
            .map_or(0, |start| address.saturating_sub(*start));
        at_offset(&self.path, offset.saturating_sub(into_function)).function
    }

    /// Asks the helper for the whole of each function that is new, so that it is seldom started again.
    fn look_up_lines(&mut self, helper: lines::Helper, addresses: impl Iterator<Item = u64>) {
        let mut files = std::iter::once(&self.program).chain(&self.debug);
        let Some(elf) = files.find(|elf| elf.index.has_lines) else {
            return;
        };
        let mut wanted = Vec::new();
        for address in addresses {
            let function = elf
                .symbol_at(address)
                .map_or(address..address.saturating_add(1), Symbol::addresses);
            if self.looked_up.insert(function.start) {
                wanted.push(function);
            }
        }
        if wanted.is_empty() || self.lines_are_unreadable {
            return;
        }
        match lines::ask(helper, &elf.file, &wanted) {
            Some(spans) => self
                .spans
                .extend(spans.into_iter().map(|span| (span.addresses.start, span))),
            None => self.lines_are_unreadable = true,
        }
    }

    fn line_at(&mut self, address: u64) -> Option<SourceLine> {
        let (_, span) = self.spans.range(..=address).next_back()?;
        if !span.addresses.contains(&address) {
            return None;
        }
        let line = self
            .lines
            .entry((span.file.clone(), span.line))
            .or_insert_with(|| SourceLine {
                file: span.file.as_str().into(),
                number: span.line,
                text: self
                    .files
                    .as_ref()
                    .and_then(|files| source_text(files, span)),
            });
        Some(line.clone())
    }
}

fn source_text(files: &ProcessFiles, span: &Span) -> Option<Arc<str>> {
    let file = files.open_to_show(&span.file).ok()?;
    let mut lines = BufReader::new(file.take(MAX_SOURCE_BYTES)).split(b'\n');
    let bytes = lines.nth(span.line.checked_sub(1)? as usize)?.ok()?;
    let text = String::from_utf8_lossy(&bytes);
    Some(
        text.trim()
            .chars()
            .take(MAX_LINE_CHARACTERS)
            .collect::<String>()
            .into(),
    )
}
