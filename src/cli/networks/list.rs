//! `kalpa networks`: what there is, and which network plays what.

use std::fmt::Write;

use super::catalogue::Listed;
use crate::engine::{Engine, ModelOption, Options};
use crate::files::{InstalledFile, NetworkFolder, read_limited};
use crate::go::rules::Rules;
use crate::network::NetworkKind;

const BUILT_IN: &str = "built in";

/// Each job, and a game that stands for it.
const GO_JOBS: [(&str, &str); 3] = [
    ("Go on 7x7 to 19x19: play, analysis, reviews, counting and problems", "chinese"),
    ("Go on smaller boards", "chinese board=5"),
    ("Go on larger boards", "chinese board=37"),
];

/// Columns as wide as their widest cells, under a heading.
fn table<const N: usize>(heading: &str, rows: &[[String; N]]) -> String {
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cells: String = row.iter().zip(widths).map(|(cell, width)| format!("  {cell:width$}")).collect();
        format!("{}\n", cells.trim_end())
    };
    format!("{heading}\n{}\n", rows.iter().map(line).collect::<String>())
}

fn size(bytes: u64) -> String {
    format!("{:5.1} MB", bytes as f64 / 1e6)
}

fn installed_row(file: &InstalledFile, catalogue: &[Listed]) -> [String; 4] {
    let listed = catalogue.iter().find(|listed| listed.name() == file.name);
    let kind = read_limited(&file.path, file.bytes).map_err(Into::into);
    let about = match (kind.and_then(|bytes| NetworkKind::check(&bytes)), listed) {
        (Err(cause), _) => format!("NOT USED: {cause}"),
        (Ok(_), Some(listed)) => listed.about.clone(),
        (Ok(NetworkKind::Human), None) => "imitates people".to_owned(),
        (Ok(NetworkKind::Graph), None) => "a graph network".to_owned(),
        (Ok(NetworkKind::KataGo { version }), None) => format!("KataGo's format, version {version}"),
    };
    let licence = listed.map_or("unknown", |listed| &listed.licence);
    [file.name.clone(), size(file.bytes), format!("licence: {licence}"), about]
}

/// The answers are an engine's own, so that they cannot differ from what is played.
fn jobs() -> anyhow::Result<Vec<[String; 2]>> {
    let engine = Engine::new(Rules::default(), Options { model: ModelOption::Best, ..Options::default() })?;
    let player = |rules: &Rules| engine.installed_player(rules).unwrap_or(BUILT_IN).to_owned();
    let mut rows = Vec::new();
    for (job, game) in GO_JOBS {
        rows.push([job.to_owned(), player(&game.parse()?)]);
    }
    rows.push(["Go at a level or a rank, or on a clock too fast for another".into(), BUILT_IN.into()]);
    rows.extend(engine.learnt_games().iter().map(|rules| [rules.to_string(), player(rules)]));
    rows.push(["Other boards, and variants".into(), BUILT_IN.into()]);
    rows.push(["Reading fights".into(), engine.installed_reader().unwrap_or(BUILT_IN).into()]);
    rows.push([
        "Imitating people, for KataGo's clients".into(),
        engine.human_name().unwrap_or("none").into(),
    ]);
    Ok(rows)
}

pub fn text(folder: Option<&NetworkFolder>, catalogue: &[Listed]) -> anyhow::Result<String> {
    let (files, mut text) = (folder.map(NetworkFolder::files).unwrap_or_default(), String::new());
    match folder.map(|folder| folder.path().display()) {
        None => writeln!(text, "There is no data folder.\n")?,
        Some(path) if files.is_empty() => writeln!(text, "No network is installed in {path}.\n")?,
        Some(path) => {
            let rows: Vec<_> = files.iter().map(|file| installed_row(file, catalogue)).collect();
            text += &table(&format!("Installed in {path}:"), &rows);
        }
    }
    let is_missing = |listed: &&Listed| files.iter().all(|file| file.name != listed.name());
    let row = |listed: &Listed| {
        [listed.name(), size(listed.bytes), format!("licence: {}", listed.licence), listed.about.clone()]
    };
    let missing: Vec<_> = catalogue.iter().filter(is_missing).map(row).collect();
    if !missing.is_empty() {
        text += &table("To be had with `kalpa networks install NAME`:", &missing);
    }
    text += &table("Which network does what:", &jobs()?);
    text.pop();
    Ok(text)
}
