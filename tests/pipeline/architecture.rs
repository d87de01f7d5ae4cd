//! The source keeps the shape that `docs/architecture.md` gives.

use std::fs;
use std::path::{Path, PathBuf};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The Rust files at a path of the checkout, each without its lines of comment.
fn sources(path: impl AsRef<Path>) -> Vec<(PathBuf, String)> {
    let path = path.as_ref();
    if let Ok(entries) = fs::read_dir(Path::new(ROOT).join(path)) {
        return entries
            .flat_map(|entry| sources(path.join(entry.unwrap().file_name())))
            .collect();
    }
    if path.extension().is_none_or(|extension| extension != "rs") {
        return Vec::new();
    }
    let text = fs::read_to_string(Path::new(ROOT).join(path)).unwrap();
    let code = text
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"));
    vec![(path.to_owned(), code.collect::<Vec<_>>().join("\n"))]
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
}

/// The names that follow `crate::`, alone or in braces.
fn imports(code: &str) -> impl Iterator<Item = &str> {
    code.split("crate::").skip(1).flat_map(|rest| {
        let count = if rest.starts_with('{') { usize::MAX } else { 1 };
        words(rest.split(';').next().unwrap()).take(count)
    })
}

#[test]
fn each_module_imports_only_those_above_it() {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let cells = page
        .lines()
        .filter(|line| line.starts_with("| `core/src/"))
        .map(|line| line.split('|').nth(1).unwrap());
    let order: Vec<_> = cells
        .flat_map(|cell| {
            cell.split("`core/src/")
                .skip(1)
                .flat_map(|path| words(path).next())
        })
        .collect();
    let rank = |module: &str| order.iter().position(|known| *known == module);
    let mut seen = 0;
    for (path, code) in sources("core/src") {
        let module = Path::new(path.iter().nth(2).unwrap())
            .file_stem()
            .unwrap()
            .to_str()
            .unwrap();
        if module == "lib" {
            continue;
        }
        assert!(rank(module).is_some(), "the page's table lacks {module}");
        for import in imports(&code).filter(|import| rank(import).is_some()) {
            assert!(
                rank(import) <= rank(module),
                "{} imports {import}, a later stage",
                path.display()
            );
            seen += 1;
        }
    }
    assert!(seen > 100, "only {seen} imports were found");
}

#[test]
fn unsafe_and_conditions_on_the_os_stay_in_the_drivers() {
    let breaches = |folder: &str| {
        let is_of_os =
            |word: &str| ["unix", "windows"].contains(&word) || word.starts_with("target_");
        let breaks = |code: &str| {
            let mut conditions = ["cfg(", "cfg!(", "cfg_attr("]
                .into_iter()
                .flat_map(|start| code.split(start).skip(1));
            conditions.any(|rest| words(rest.split([']', '{', ';']).next().unwrap()).any(is_of_os))
                || ["unsafe ", "unsafe(", "unsafe_code", "std::os::"]
                    .iter()
                    .any(|text| code.contains(text))
        };
        sources(folder)
            .into_iter()
            .filter(|(_, code)| breaks(code))
            .map(|(path, _)| path)
            .collect::<Vec<_>>()
    };
    assert!(!breaches("drivers/src").is_empty());
    assert_eq!(
        ["src", "core/src", "catalog/src", "examples", "build.rs"]
            .map(breaches)
            .concat(),
        [] as [PathBuf; 0]
    );
}
