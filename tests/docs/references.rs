//! The manual's links lead somewhere, the README leads to every page, and the YAML examples load.

use std::fs;

use crate::common::{pmctop, stderr};
use crate::pages::{Page, pages};
use crate::terminal::Terminal;

#[test]
fn the_readme_lists_every_page() {
    let pages = pages();
    let readme = pages.iter().find(|page| page.path.ends_with("README.md"));
    let (_, list) = readme.unwrap().text.split_once("## Manual").unwrap();
    for page in pages
        .iter()
        .filter(|page| !page.path.ends_with("README.md"))
    {
        let name = page.path.file_name().unwrap().to_str().unwrap();
        assert!(list.contains(&format!("{name})")), "{name}");
    }
}

#[test]
fn every_relative_link_resolves() {
    let (pages, mut broken) = (pages(), Vec::new());
    for page in &pages {
        for link in page.links.iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() {
                page.path.clone()
            } else {
                page.path.with_file_name(file)
            };
            let has_anchor = || {
                Page::read(target.clone())
                    .anchors
                    .iter()
                    .any(|known| known == anchor)
            };
            if !(target.exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{}: {link}", page.path.display()));
            }
        }
    }
    assert!(
        pages.iter().any(|page| !page.links.is_empty()) && broken.is_empty(),
        "{broken:#?}"
    );
}

#[test]
fn every_yaml_example_loads() {
    let folder = tempfile::tempdir().unwrap();
    let (file, mut checked) = (folder.path().join("config/pmctop/config.yaml"), 0);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    for page in pages() {
        for yaml in page.blocks.iter().filter(|block| block.language == "yaml") {
            fs::write(&file, &yaml.text).unwrap();
            match page.path.file_name().unwrap().to_str().unwrap() {
                // Prometheus's own file, and parts of `metrics/` that a user's file may not hold.
                "prometheus.md" | "adding-a-cpu.md" => {}
                "monitor.md" => _ = Terminal::pmctop(folder.path(), "--demo").wait_for("500 ms"),
                name => {
                    let output = pmctop("check").arg(&file).output().unwrap();
                    assert!(output.status.success(), "{name}: {}", stderr(&output));
                    checked += 1;
                }
            }
        }
    }
    assert!(checked > 0);
}
