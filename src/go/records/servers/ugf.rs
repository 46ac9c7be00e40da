//! Pandanet's UGF, also called UGI: `[Header]` has `Key=value` lines, and `[Data]` a line for each move.

use std::collections::BTreeMap;

use nom::branch::alt;
use nom::bytes::complete::{is_a, tag_no_case};
use nom::character::complete::{alphanumeric1, char, digit0, digit1, space0, u32};
use nom::combinator::{all_consuming, opt, value};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};

use super::tree_builder::{NumberedLine, TreeBuilder, line_error};
use super::{colour, letter, lines};
use crate::go::records::numbers;
use crate::go::records::tree::Tree;
use crate::go::rules::Colour;

/// The points that stand for a pass on boards too small to have them.
const PASSES: [[u8; 2]; 5] = [*b"YA", *b"YR", *b"YS", *b"YZ", *b"ZZ"];

fn section_name(line: &str) -> Option<&str> {
    let name: IResult<_, _> = all_consuming(delimited(char('['), alphanumeric1, char(']'))).parse(line);
    name.ok().map(|(_, name)| name)
}

/// The lines of every section of that name, without the blank ones.
fn section<'a>(text: &'a str, wanted: &'static str) -> impl Iterator<Item = NumberedLine<'a>> {
    let mut is_inside = false;
    lines(text).filter(move |(_, line)| match section_name(line) {
        Some(name) => {
            is_inside = name.eq_ignore_ascii_case(wanted);
            false
        }
        None => is_inside && !line.is_empty(),
    })
}

/// `PP,B1,7,12`: the point, the colour and its player, the number (0 for a setup stone), and the seconds taken.
fn stone(line: &str) -> IResult<&str, ([u8; 2], Option<Colour>, u32)> {
    let comma = || (space0, char(','), space0);
    let mover = alt((terminated(colour, digit0).map(Some), value(None, tag_no_case("MK"))));
    let times =
        (opt((comma(), opt((opt(char('-')), digit1)))), opt((space0, char('\''), is_a("0123456789:"))));
    let fields = ((letter, letter).map(<[u8; 2]>::from), preceded(comma(), mover), preceded(comma(), u32));
    all_consuming(terminated(fields, times)).parse(line)
}

fn result(winner: &str, how: &str) -> String {
    let how = match how {
        "C" => "R".to_owned(),
        "T" | "F" => how.to_owned(),
        _ => numbers::amount(how).map(|margin| margin.value.to_string()).unwrap_or_default(),
    };
    match winner {
        "B" | "W" => format!("{winner}+{how}"),
        "D" => "0".to_owned(),
        _ => String::new(),
    }
}

pub fn read(text: &str) -> Result<Tree, String> {
    let entry = |key: &str| {
        let mut entries = section(text, "Header").filter_map(|(_, line)| line.split_once('='));
        entries.find(|(name, _)| name.trim().eq_ignore_ascii_case(key)).map_or("", |(_, value)| value.trim())
    };
    let field = |key: &str, at: usize| entry(key).split(',').nth(at).unwrap_or_default().trim();
    let mut builder = TreeBuilder::new();
    builder.set("GN", entry("Title").trim_matches(','));
    builder.set("PC", entry("Place"));
    builder.set("CP", entry("Copyright"));
    builder.set("GC", entry("Comment"));
    builder.set_date(entry("Date"));
    let rules = ["Rule", "Rules"].map(entry).into_iter().find(|name| !name.is_empty());
    builder.set("RU", rules.unwrap_or("Japanese"));
    builder.set_player(Colour::Black, field("PlayerB", 0), field("PlayerB", 1));
    builder.set_player(Colour::White, field("PlayerW", 0), field("PlayerW", 1));
    builder.set("RE", &result(field("Winner", 0), field("Winner", 1)));
    builder.set_size(Some(entry("Size")).filter(|size| !size.is_empty()).unwrap_or("19"))?;
    // These two are judged as `HA` and `KM` are.
    let (stones, komi) = entry("Hdcp").split_once(',').unwrap_or((entry("Hdcp"), ""));
    builder.set("KM", &komi.trim().parse().map_or_else(|_| komi.to_owned(), |komi: f64| komi.to_string()));
    builder.set("HA", if stones.trim() == "0" { "" } else { stones });

    if !lines(text).any(|(_, line)| line.eq_ignore_ascii_case("[Data]")) {
        return Err("the moves are missing: there is no [Data] line".to_owned());
    }
    let counts_from_top = entry("CoordinateType").eq_ignore_ascii_case("JPN");
    let size = builder.size as i32;
    for line in section(text, "Data") {
        let Ok((_, (point, colour, number))) = stone(line.1) else {
            if !line.1.starts_with(['.', '#']) {
                return Err(line_error(line, "is no move"));
            }
            builder.skip(line);
            continue;
        };
        let [column, row] = point.map(|letter| i32::from(letter - b'A'));
        let place = (column, if counts_from_top { row } else { size - 1 - row });
        let place = Some(place).filter(|_| column < size || !PASSES.contains(&point));
        match (number, colour.zip(place)) {
            (0, Some((colour, place))) => builder.add_stone(line, colour, place)?,
            _ => builder.play(line, number, colour, place)?,
        }
    }
    add_comments(text, &mut builder);
    // A review lists the root, the moves and the count, and then its own lines.
    let has_review = section(text, "ReviewNode").count() > builder.moves() + 2;
    if has_review || section(text, "Figure").any(|(_, line)| line.starts_with(".Fig")) {
        builder.warn("the file's variations were not read".to_owned());
    }
    Ok(builder.finish(entry("Moves").parse().ok()))
}

/// A commentary's `.Text,N` follows move N. A review's `.Comment,N` counts the root as 1.
fn add_comments(text: &str, builder: &mut TreeBuilder) {
    let mut comments = BTreeMap::<usize, String>::new();
    for (name, mark, root) in [("Figure", ".Text,", 0), ("ReviewComment", ".Comment,", 1)] {
        let mut subject = None;
        for (_, line) in section(text, name) {
            if let Some(fields) = line.strip_prefix(mark) {
                let number = fields.split(',').next().and_then(|number| number.parse::<usize>().ok());
                let moves = number.and_then(|number| number.checked_sub(root));
                subject = moves.filter(|&moves| moves <= builder.moves());
            } else if line.starts_with(".End") || line.starts_with(".Fig") {
                subject = None;
            } else if let Some(moves) = subject.filter(|_| !line.starts_with(".#")) {
                comments.entry(moves).or_default().extend([line, "\n"]);
            }
        }
    }
    comments.iter().for_each(|(&moves, comment)| builder.comment(moves, comment.trim_end()));
}
