//! Reads the manual's pages, and writes their blocks of output anew.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub const REFRESH: &str = "If the new output is right, write it into the manual with\n    \
    PMCTOP_UPDATE=1 cargo test --test docs shown_ -- --include-ignored";

pub fn is_refreshing() -> bool {
    std::env::var_os("PMCTOP_UPDATE").is_some()
}

/// A fenced block of code.
pub struct Block {
    pub language: String,
    pub text: String,
    /// Its bytes in the page, with the fences.
    pub place: Range<usize>,
    /// How many blocks come before it.
    index: usize,
}

#[derive(Default)]
pub struct Page {
    pub path: PathBuf,
    pub text: String,
    /// Inline code, and the lines of shell blocks.
    pub code: Vec<String>,
    pub blocks: Vec<Block>,
    pub links: Vec<String>,
    pub anchors: Vec<String>,
}

impl Page {
    pub fn read(path: PathBuf) -> Self {
        let text = fs::read_to_string(&path).unwrap();
        let mut page = Self {
            path,
            text: text.clone(),
            ..Self::default()
        };
        let (mut inner, mut language) = (String::new(), String::new());
        for (event, place) in Parser::new_ext(&text, Options::ENABLE_TABLES).into_offset_iter() {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.to_string());
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(name))) => {
                    (language, inner) = (name.to_string(), String::new());
                }
                Event::Start(Tag::Heading { .. }) => inner.clear(),
                Event::Text(text) => inner += &text,
                Event::Code(code) => {
                    inner += &code;
                    page.code.push(code.to_string());
                }
                Event::End(TagEnd::CodeBlock) => {
                    if matches!(&*language, "" | "sh") {
                        let lines = inner.replace("\\\n", "");
                        page.code.extend(lines.lines().map(str::to_owned));
                    }
                    page.blocks.push(Block {
                        language: language.clone(),
                        text: inner.clone(),
                        place,
                        index: page.blocks.len(),
                    });
                }
                Event::End(TagEnd::Heading(_)) => {
                    inner.retain(|c| c.is_alphanumeric() || " -_".contains(c));
                    page.anchors.push(inner.to_lowercase().replace(' ', "-"));
                }
                _ => {}
            }
        }
        page
    }

    /// Gives a block its new text if a refresh was asked for. Otherwise this says how the two differ.
    pub fn refresh(&self, block: &Block, now: &str) -> Option<String> {
        if !is_refreshing() {
            let (path, shown) = (self.path.display(), &block.text);
            return Some(format!("{path} shows\n{shown}but pmctop now gives\n{now}"));
        }
        // Another test may have changed the page since it was read, and must not do so meanwhile.
        static WRITING: Mutex<()> = Mutex::new(());
        let _writing = WRITING.lock().unwrap();
        let mut page = Self::read(self.path.clone());
        let place = page.blocks[block.index].place.clone();
        page.text
            .replace_range(place, &format!("```{}\n{now}```", block.language));
        // A test that is reading the page gets either the old one or the new one, whole.
        let draft = self.path.with_extension("new");
        fs::write(&draft, page.text).unwrap();
        fs::rename(draft, &self.path).unwrap();
        None
    }
}

pub fn manual_page(name: &str) -> Page {
    Page::read(Path::new(ROOT).join("docs").join(name))
}

pub fn pages() -> Vec<Page> {
    let root = Path::new(ROOT);
    let files = [root.to_owned(), root.join("docs")]
        .into_iter()
        .flat_map(|folder| fs::read_dir(folder).unwrap());
    let paths = files.map(|file| file.unwrap().path());
    paths
        .filter(|path| path.extension().is_some_and(|ending| ending == "md"))
        .map(Page::read)
        .collect()
}
