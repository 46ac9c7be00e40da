//! The shape of the source: imports run one way, and only exhaustive matches in `rules` and `game` name a rule's case.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use regex::{Regex, regex};

fn sources(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Some(path.with_extension("rs")).filter(|file| file.is_file()).into_iter().collect(),
    }
}

fn read(file: impl AsRef<Path>) -> String {
    std::fs::read_to_string(file).unwrap()
}

/// Expands the start of `text`, such as `a::{b, c::d}`, into one path for each name.
fn expand(text: &str) -> Vec<Vec<&str>> {
    let (mut paths, mut path, mut groups) = (Vec::new(), Vec::new(), Vec::new());
    let token = regex!(r"^\s*(?:(\w+)(::)?|([{},*]))");
    let mut rest = text;
    while let Some(found) = token.captures(rest) {
        rest = &rest[found[0].len()..];
        match (found.get(1), found.get(3).map(|sign| sign.as_str())) {
            (Some(name), _) if found.get(2).is_some() => path.push(name.as_str()),
            (Some(name), _) => paths.push([&path[..], &[name.as_str()]].concat()),
            (_, Some("{")) => groups.push(path.len()),
            (_, Some("}")) => drop(groups.pop()),
            _ => path.truncate(groups.last().copied().unwrap_or(0)),
        }
        if groups.is_empty() && found.get(2).is_none() {
            break;
        }
    }
    paths
}

/// Every path that starts with `crate` or `super` in the text of `module`, spelled from the crate's root.
fn paths_named<'a>(text: &'a str, module: &[&'a str]) -> Vec<Vec<&'a str>> {
    let inline_tests = text.find("\nmod tests {").unwrap_or(text.len());
    let from_root = |start: regex::Match| {
        let depth = module.len() + usize::from(start.start() > inline_tests);
        let kept = if start.as_str() == "crate::" { 0 } else { depth - start.len() / "super::".len() };
        expand(&text[start.end()..]).into_iter().map(move |path| [&module[..kept], &path].concat())
    };
    regex!(r"\b(crate::|(super::)+)").find_iter(text).flat_map(from_root).collect()
}

#[test]
fn grouped_and_relative_imports_are_seen() {
    let text = "use crate::{a::{b, c}, d,\n    e::f};\nuse super::super::g::{h, i};\nuse super::j;\ncrate::k::l(m, n)";
    let paths: Vec<_> = paths_named(text, &["x", "y"]).iter().map(|path| path.join("/")).collect();
    assert_eq!(paths, ["a/b", "a/c", "d", "e/f", "g/h", "g/i", "x/j", "k/l"]);
}

/// The modules that a `lib.rs` or `mod.rs` declares, in order.
fn children(parent: &str) -> Vec<&str> {
    regex!(r"(?m)^(?:pub )?mod (\w+);").captures_iter(parent).map(|found| found.extract::<1>().1[0]).collect()
}

/// Each use that a child of `group` makes of a later child, by name or through a re-export in the `parent` file.
fn backward_imports(group: &[&str], parent: &str) -> Vec<String> {
    let (children, mut faults) = (children(parent), Vec::new());
    let exports: Vec<_> =
        regex!(r"(?m)^(pub\S* )?use ").find_iter(parent).flat_map(|at| expand(&parent[at.end()..])).collect();
    for (at, child) in children.iter().enumerate() {
        let files = sources(&Path::new("src").join(group.join("/")).join(child));
        assert!(!files.is_empty(), "{child}");
        for file in files {
            let (text, stem) = (read(&file), file.with_extension(""));
            let module: Vec<_> =
                stem.iter().skip(1).flat_map(OsStr::to_str).filter(|&it| it != "mod").collect();
            for path in paths_named(&text, &module) {
                let Some(&name) = path.strip_prefix(group).and_then(<[_]>::first) else { continue };
                let source =
                    exports.iter().find(|path| path.last() == Some(&name)).map_or(name, |path| path[0]);
                if children[at + 1..].contains(&source) {
                    faults.push(format!("{} uses {}", file.display(), path.join("::")));
                }
            }
        }
    }
    faults
}

#[test]
fn a_module_imports_only_from_those_before_it_in_the_crate_and_in_each_group() {
    let library = read("src/lib.rs");
    assert!((10..=14).contains(&children(&library).len()));
    let mut faults = backward_imports(&[], &library);
    for group in children(&library) {
        let parent = std::fs::read_to_string(format!("src/{group}/mod.rs")).unwrap_or_default();
        faults.extend(backward_imports(&[group], &parent));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn an_import_against_the_order_is_reported() {
    assert!(!backward_imports(&["go"], "mod game;\nmod board;").is_empty());
    assert!(backward_imports(&["go"], "mod board;\nmod game;").is_empty());
}

/// A pattern for any case of any rule.
fn any_case() -> String {
    let declaration = Regex::new(r"(?m)^(?:    |pub enum )([A-Z]\w+) \{$").unwrap();
    let parts = read("src/go/rules/parts.rs");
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
    let knowing =
        ["src/go/rules", "src/go/game", "src/protocol/web/drawing.rs", "src/protocol/web/gallery.rs"];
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
