//! The shape of the source: imports run one way, and only exhaustive matches in `rules` and `game` name a rule's case.

use std::path::{Path, PathBuf};

use regex::Regex;

fn sources(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Some(path.with_extension("rs")).filter(|file| file.is_file()).into_iter().collect(),
    }
}

fn read(file: impl AsRef<Path>) -> String {
    std::fs::read_to_string(file).unwrap()
}

/// The first name of each path that starts at the crate's root, in a module that lies `depth` below it.
fn roots_named(text: &str, depth: usize) -> Vec<String> {
    let start = Regex::new(&format!(r"\b(crate::|(super::){{{depth}}})")).unwrap();
    let mut names = Vec::new();
    for found in start.find_iter(text) {
        let (mut nesting, mut is_first) = (0, true);
        for word in
            text[found.end()..].split_inclusive(|letter: char| !letter.is_alphanumeric() && letter != '_')
        {
            let (name, sign) = word.split_at(word.char_indices().last().unwrap().0);
            if !name.is_empty() && std::mem::take(&mut is_first) {
                names.push(name.to_owned());
            }
            nesting += i32::from(sign == "{") - i32::from(sign == "}");
            is_first |= nesting == 1 && sign == ",";
            if nesting <= 0 {
                break;
            }
        }
    }
    names
}

#[test]
fn grouped_and_relative_imports_are_seen() {
    let text = "use crate::{a::{b, c}, d,\n    e::f};\nuse super::super::g::{h, i};\nuse super::j;\ncrate::k::l(m, n)";
    assert_eq!(roots_named(text, 2), ["a", "d", "e", "g", "k"]);
}

#[test]
fn a_module_imports_only_from_those_before_it() {
    let library = read("src/lib.rs");
    let modules: Vec<&str> =
        library.lines().filter_map(|line| line.strip_prefix("mod ")?.strip_suffix(';')).collect();
    assert!(modules.len() > 10);
    for (at, module) in modules.iter().enumerate() {
        let files = sources(&Path::new("src").join(module));
        assert!(!files.is_empty(), "{module}");
        for file in files {
            let depth = file.components().count() - 1 - usize::from(file.ends_with("mod.rs"));
            for name in roots_named(&read(&file), depth) {
                assert!(!modules[at + 1..].contains(&name.as_str()), "{} uses {name}", file.display());
            }
        }
    }
}

/// A pattern for any case of any rule.
fn any_case() -> String {
    let declaration = Regex::new(r"(?m)^(?:    |pub enum )([A-Z]\w+) \{$").unwrap();
    let parts = read("src/rules/parts.rs");
    let rules: Vec<&str> =
        declaration.captures_iter(&parts).map(|found| found.get(1).unwrap().as_str()).collect();
    assert!(rules.contains(&"Capture") && rules.contains(&"Family"));
    format!(r"\b({})::[A-Z][a-z]", rules.join("|"))
}

/// Each source file, without its tests.
fn products() -> impl Iterator<Item = (PathBuf, String)> {
    let files =
        sources(Path::new("src")).into_iter().filter(|file| !file.to_string_lossy().contains("tests"));
    files.map(|file| (file.clone(), read(file).split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned()))
}

#[test]
fn only_the_rules_the_game_and_drawings_know_a_rule_s_cases_or_a_preset_s_name() {
    let test =
        Regex::new(&format!(r#"{}|\.family\(\)|preset\.name (==|!=)|match \S*preset\.name"#, any_case()))
            .unwrap();
    let knowing = ["src/rules", "src/game", "src/web/drawing.rs", "src/web/gallery.rs"];
    for (file, text) in products().filter(|(file, _)| !knowing.iter().any(|path| file.starts_with(path))) {
        assert_eq!(test.find(&text).map(|found| found.as_str()), None, "{}", file.display());
    }
}

#[test]
fn a_new_case_of_a_rule_would_fail_to_compile_wherever_that_rule_is_read() {
    let comparison = Regex::new(&format!(r"(==|!=) {0}|(matches!\(|let )[^;=]*?{0}", any_case())).unwrap();
    let cast = Regex::new(r"rules(\(\))?\.\w+ as u8 [<>=!]").unwrap();
    let arm = Regex::new(&format!(r"^[ |(]*{}", any_case())).unwrap();
    let indent = |line: &str| line.len() - line.trim_start().len();
    // A conflict names the one combination that it refuses.
    for (file, text) in products().filter(|(file, _)| !file.ends_with("rules/conflicts.rs")) {
        assert_eq!(comparison.find(&text).map(|found| found.as_str()), None, "{}", file.display());
        assert_eq!(cast.find(&text).map(|found| found.as_str()), None, "{}", file.display());
        let lines: Vec<&str> = text.lines().collect();
        for (at, wildcard) in
            lines.iter().enumerate().filter(|(_, line)| line.trim_start().starts_with("_ =>"))
        {
            let mut above = lines[..at].iter().rev().take_while(|line| indent(line) >= indent(wildcard));
            let is_case = |line: &&str| {
                let in_traits = file.ends_with("rules/traits.rs");
                indent(line) == indent(wildcard) && (in_traits || arm.is_match(line))
            };
            assert!(!above.any(is_case), "{}:{} has a wildcard arm", file.display(), at + 1);
        }
    }
}
