//! Imports point one way, as `docs/architecture.md` says.

use std::path::{Path, PathBuf};

fn sources(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) if path.extension() != Some("rs".as_ref()) || path.ends_with("tests.rs") => Vec::new(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn each_module_imports_only_from_those_above_it() {
    let rows = include_str!("../../docs/architecture.md").lines().skip_while(|line| !line.contains("In `src/`"));
    let layers: Vec<&str> = rows.skip(2).map_while(|row| row.strip_prefix("| `")?.split('/').next()).collect();
    let folders = std::fs::read_dir("src").unwrap().filter(|entry| entry.as_ref().unwrap().path().is_dir());
    assert_eq!(layers.len(), folders.count());
    for (index, layer) in layers.iter().enumerate() {
        for path in sources(&Path::new("src").join(layer)) {
            let text = std::fs::read_to_string(&path).unwrap();
            for later in &layers[index + 1..] {
                assert!(!text.contains(&format!("crate::{later}::")), "{} imports from `{later}`", path.display());
            }
        }
    }
}
