//! The source keeps the shape that `docs/architecture.md` gives.

use std::collections::BTreeMap;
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

/// A file's module, as in `["state", "app"]`.
type Module = Vec<String>;

/// Each of the monitor's modules, with the others that it imports.
fn monitor_imports() -> BTreeMap<Module, Vec<Module>> {
    const MONITOR: &str = "src/bin/pmctop/tui";
    let mut code_of = BTreeMap::new();
    for (path, code) in sources(MONITOR) {
        let inside = path.strip_prefix(MONITOR).unwrap().with_extension("");
        let parts = inside.iter().map(|part| part.to_str().unwrap().to_owned());
        let module: Module = parts.filter(|part| part != "mod").collect();
        // A file's own tests import the file.
        code_of.insert(
            module,
            code.split("#[cfg(test)]").next().unwrap().to_owned(),
        );
    }
    code_of.remove(&Module::new());
    let mut imports = BTreeMap::new();
    for (module, code) in &code_of {
        assert!(!code.contains("super::super"), "{module:?} hides an import");
        let mut found = Vec::new();
        for (prefix, base) in [
            ("crate::tui::", &module[..0]),
            ("super::", &module[..module.len() - 1]),
        ] {
            for rest in code.split(prefix).skip(1) {
                let statement = rest.split(';').next().unwrap();
                let (path, names) = statement.split_once('{').unwrap_or((statement, ""));
                for name in names.split(',') {
                    let mut target = base.to_vec();
                    target.extend(words(path).chain(words(name)).map(str::to_owned));
                    while !target.is_empty() && !code_of.contains_key(&target) {
                        target.pop();
                    }
                    assert!(
                        !target.is_empty(),
                        "{module:?} imports through the monitor's root"
                    );
                    found.push(target);
                }
            }
        }
        imports.insert(module.clone(), found);
    }
    imports
}

#[test]
fn the_monitor_has_layers_and_no_circle() {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let mut layers = Vec::new();
    for line in page.lines().filter(|line| line.starts_with("| `tui/")) {
        let paths = line.split('|').nth(1).unwrap().split("`tui/").skip(1);
        layers.extend(paths.filter_map(|path| words(path).next()));
    }
    let rank = |module: &Module| {
        let rank = layers.iter().position(|layer| *layer == module[0]);
        rank.unwrap_or_else(|| panic!("the page's table lacks {module:?}"))
    };
    let mut imports = monitor_imports();
    assert!(imports.values().flatten().count() > 100);
    for (module, imported) in &imports {
        for other in imported {
            assert!(
                rank(other) <= rank(module),
                "{module:?} imports {other:?}, a later layer"
            );
        }
    }
    // Take away the modules that import none of the rest, until none is left or a circle is.
    while !imports.is_empty() {
        let left: Vec<_> = imports.keys().cloned().collect();
        imports.retain(|_, imported| imported.iter().any(|other| left.contains(other)));
        assert!(imports.len() < left.len(), "a circle is among {left:?}");
    }
    for (path, code) in sources("src/bin/pmctop/tui/state") {
        let knows_terminal = words(&code).any(|word| word == "ratatui" || word == "crossterm");
        assert!(!knows_terminal, "{} uses the terminal", path.display());
    }
}

#[test]
fn unsafe_and_conditions_on_the_os_stay_in_the_drivers() {
    let breaches = |folder: &str| {
        let is_of_os =
            |word: &str| ["unix", "windows"].contains(&word) || word.starts_with("target_");
        let breaks = |code: &str| {
            let mut conditions = ["cfg(", "cfg!(", "cfg_attr("]
                .into_iter()
                .flat_map(|start| code.split(start).skip(1))
                .filter(|rest| !rest.starts_with("all(test,"));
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
