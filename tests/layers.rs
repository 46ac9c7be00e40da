//! Imports run one way: a module uses only those declared before it in `lib.rs`.

use std::path::{Path, PathBuf};

fn sources(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Some(path.with_extension("rs")).filter(|file| file.is_file()).into_iter().collect(),
    }
}

#[test]
fn a_module_imports_only_from_those_before_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let library = std::fs::read_to_string(root.join("lib.rs")).unwrap();
    let modules: Vec<&str> =
        library.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    assert!(modules.len() > 10);
    for (at, module) in modules.iter().enumerate() {
        let files = sources(&root.join(module));
        assert!(!files.is_empty(), "{module}");
        for file in files {
            let text = std::fs::read_to_string(&file).unwrap();
            for later in &modules[at + 1..] {
                assert!(!text.contains(&format!("crate::{later}")), "{} uses {later}", file.display());
            }
        }
    }
}
