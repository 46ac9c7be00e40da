//! Tygem's GIB: `\[KEY=value\]` lines between `\HS` and `\HE`, then the moves between `\GS` and `\GE`, then any
//! commentary, each piece between `\RS` and `\RE`.

use std::collections::BTreeMap;

use nom::branch::alt;
use nom::bytes::complete::{tag_no_case, take_till};
use nom::character::complete::{char, i32, one_of, space0, space1, u32};
use nom::combinator::{all_consuming, eof, opt, recognize, rest};
use nom::multi::separated_list1;
use nom::sequence::{preceded, separated_pair};
use nom::{IResult, Parser};

use super::lines;
use super::tree_builder::{ColumnRow, NumberedLine, TreeBuilder, line_error};
use crate::go::records::excerpt;
use crate::go::records::tree::Tree;
use crate::go::rules::Colour;

/// More keys than any header has. It bounds the memory that a file can take.
const MAX_KEYS: usize = 1000;

/// The header's keys. Those that hold lists are spelled out, as `GAMEINFOMAIN.GONGJE` and `GAMETAG.G`.
#[derive(Default)]
struct GibHeader<'a>(BTreeMap<String, &'a str>);

impl<'a> GibHeader<'a> {
    fn add(&mut self, key: &str, value: &'a str) {
        let key = key.to_ascii_uppercase();
        let items = value.split(',').map(str::trim);
        let parts: Vec<_> = match &*key {
            "GAMEINFOMAIN" | "GAMEINFOSUB" | "BUSERINFO" | "WUSERINFO" => {
                items.filter_map(|item| item.split_once(':')).take(MAX_KEYS).collect()
            }
            "GAMETAG" => {
                let parts = items.filter_map(|item| item.split_at_checked(1));
                parts.map(|(part, value)| (part, value.trim_start_matches(':'))).take(MAX_KEYS).collect()
            }
            _ => Vec::new(),
        };
        let parts =
            parts.into_iter().map(|(part, value)| (format!("{key}.{}", part.to_ascii_uppercase()), value));
        self.0.extend(parts.chain([(key.clone(), value)]).take(MAX_KEYS - self.0.len()));
    }

    /// The first of these that has a value.
    fn get(&self, keys: &[&str]) -> Option<&'a str> {
        keys.iter().filter_map(|&key| Some(self.0.get(key)?.trim())).find(|value| !value.is_empty())
    }

    fn result(&self) -> Option<String> {
        let tenths =
            self.get(&["GAMEINFOMAIN.ZIPSU", "GAMETAG.Z", "GAMEZIPSU"]).and_then(|text| text.parse().ok());
        let margin = tenths.map(|tenths: u32| (f64::from(tenths) / 10.0).to_string()).unwrap_or_default();
        let (winner, how) = match self.get(&["GAMEINFOMAIN.GRLT", "GAMETAG.W"])? {
            "0" => ('B', &*margin),
            "1" => ('W', &*margin),
            "3" => ('B', "R"),
            "4" => ('W', "R"),
            "7" => ('B', "T"),
            "8" => ('W', "T"),
            _ => return None,
        };
        Some(format!("{winner}+{how}"))
    }

    /// Older files have `name (rank)`. Newer ones have only an account, a nickname and a level, in two places.
    fn player(&self, colour: Colour) -> (&'a str, String) {
        let (whole, [name, nickname, level]) = match colour {
            Colour::Black => ("GAMEBLACKNAME", ["GAMETAG.M", "GAMETAG.B", "GAMETAG.N"]),
            _ => ("GAMEWHITENAME", ["GAMETAG.I", "GAMETAG.A", "GAMETAG.L"]),
        };
        let user = |field: &str| format!("{0}USERINFO.{0}{field}", colour.initial());
        let player = self.get(&[whole]);
        if let Some((name, rank)) = player.and_then(|text| text.strip_suffix(')')?.rsplit_once('(')) {
            return (name, rank.to_owned());
        }
        let rank = match self.get(&[&user("LV"), level]).and_then(|level| level.parse::<u8>().ok()) {
            Some(level @ 0..=17) => format!("{}k", 18 - level),
            Some(level @ 18..=26) => format!("{}d", level - 17),
            Some(level @ 27..=35) => format!("{}p", level - 26),
            _ => String::new(),
        };
        (player.or(self.get(&[&user("ID"), name, &user("NICK"), nickname])).unwrap_or_default(), rank)
    }

    fn describe(&self, builder: &mut TreeBuilder) -> Result<(), String> {
        for colour in [Colour::Black, Colour::White] {
            let (name, rank) = self.player(colour);
            builder.set_player(colour, name, &rank);
        }
        builder.set("GN", self.get(&["GAMENAME", "GAMEINFOSUB.GNAME"]).unwrap_or_default());
        builder.set("PC", self.get(&["GAMEPLACE", "GAMEINFOSUB.GPLC"]).unwrap_or_default());
        builder.set("GC", self.get(&["GAMECOMMENT", "GAMEINFOSUB.GCMT"]).unwrap_or_default());
        builder.set_date(self.get(&["GAMETAG.C", "GAMEINFOSUB.GDATE", "GAMEDATE"]).unwrap_or_default());
        builder.set("RE", &self.result().unwrap_or_default());
        builder.set_size(self.get(&["GAMEINFOMAIN.LINE"]).unwrap_or("19"))?;
        let komi = self.get(&["GAMEINFOMAIN.GONGJE", "GAMEGONGJE", "GAMETAG.G"]).unwrap_or("0");
        let tenths: i32 = komi.parse().map_err(|_| format!("`{}` is no komi in tenths", excerpt(komi)))?;
        builder.set_korean_komi(f64::from(tenths) / 10.0);
        let further = self.get(&["GAMEINFOMAIN.DUM", "GAMEDUM", "GAMETAG.D"]).filter(|&points| points != "0");
        if let Some(points) = further.map(excerpt) {
            builder.warn(format!("the further compensation DUM:{points} was left out of the komi"));
        }
        Ok(())
    }
}

fn entry(line: &str) -> IResult<&str, (&str, &str)> {
    let value = rest.map(|text: &str| text.strip_suffix("\\]").unwrap_or(text));
    preceded(tag_no_case("\\["), separated_pair(take_till(|letter| letter == '='), char('='), value))
        .parse(line)
}

enum GibLine {
    Handicap(u32),
    /// Its number counts the handicap's line as 1.
    Move(u32, Option<(Colour, ColumnRow)>),
    /// A step in the marking of dead stones. It is numbered among the moves.
    Marking(u32),
    /// The counts that open the section.
    Counts,
}

fn event(line: &str) -> IResult<&str, GibLine> {
    let numbered = |word| preceded((tag_no_case(word), space1, u32, space1), u32);
    let colour = || one_of("12").map(|digit| if digit == '1' { Colour::Black } else { Colour::White });
    let stone = (preceded(space1, colour()), (preceded(space1, i32), preceded(space1, i32)));
    let remark = || alt((eof, recognize((space0, char('&'), rest))));
    all_consuming(alt((
        (numbered("STO"), stone).map(|(number, stone)| GibLine::Move(number, Some(stone))),
        (numbered("SKI"), opt((space1, colour()))).map(|(number, _)| GibLine::Move(number, None)),
        (numbered("REM"), rest).map(|(number, _)| GibLine::Marking(number)),
        (numbered("INI"), space1, u32, remark()).map(|(_, _, stones, _)| GibLine::Handicap(stones)),
        (separated_list1(space1, u32), opt(remark())).map(|_| GibLine::Counts),
    )))
    .parse(line)
}

/// One piece of commentary, up to its `\RE`: a text on the position after `REFSUSUN` moves, or on a diagram, which
/// lists its moves from the start of the game. A value may run over many lines.
fn commentary<'a>(
    lines: &mut impl Iterator<Item = NumberedLine<'a>>,
    builder: &mut TreeBuilder,
) -> Result<(), String> {
    let (mut key, mut moves, mut text, mut diagram) = ("", 0, Vec::new(), Vec::new());
    for (number, line) in lines.take_while(|(_, line)| !line.eq_ignore_ascii_case("\\RE")) {
        let value;
        (key, value) =
            entry(line).map_or((key, line.strip_suffix("\\]").unwrap_or(line)), |(_, entry)| entry);
        match (key, event(value)) {
            ("REFSUSUN", _) => moves = value.trim().parse().unwrap_or(moves),
            ("REFEXPLAIN", _) => text.push(value),
            ("REFGIBO", Ok((_, GibLine::Move(_, stone)))) => diagram.push(((number, line), stone)),
            _ => {}
        }
    }
    let text = text.join("\n");
    if diagram.is_empty() {
        builder.comment(moves.min(builder.moves()), text.trim());
        return Ok(());
    }
    builder.add_variation(&diagram, text.trim())
}

pub fn read(text: &str) -> Result<Tree, String> {
    let mut lines = lines(text).filter(|(_, line)| !line.is_empty());
    let (mut header, mut builder) = (GibHeader::default(), TreeBuilder::new());
    loop {
        let (_, line) = lines.next().ok_or("the moves are missing: there is no \\GS line")?;
        match entry(line) {
            Ok((_, (key, value))) => header.add(key, value),
            Err(_) if line.eq_ignore_ascii_case("\\GS") => break,
            Err(_) => {}
        }
    }
    header.describe(&mut builder)?;

    let mut has_ended = false;
    while let Some(line) = lines.next() {
        let is_step = ["STO", "SKI", "INI"].iter().any(|word| line.1.starts_with(word));
        match event(line.1).map(|(_, event)| event) {
            _ if has_ended && line.1.eq_ignore_ascii_case("\\RS") => commentary(&mut lines, &mut builder)?,
            _ if has_ended => builder.skip(line),
            _ if line.1.eq_ignore_ascii_case("\\GE") => has_ended = true,
            Ok(GibLine::Move(number, stone)) => {
                let (colour, place) = stone.unzip();
                builder.play(line, number.saturating_sub(1), colour, place)?;
            }
            Ok(GibLine::Marking(number)) => builder.count(line, number.saturating_sub(1)),
            Ok(GibLine::Handicap(stones)) if builder.moves() == 0 => {
                builder.place_handicap(stones as usize)?
            }
            Ok(GibLine::Counts) if builder.moves() == 0 => {}
            Err(_) if is_step => return Err(line_error(line, "is no move")),
            _ => builder.skip(line),
        }
    }
    if !has_ended {
        builder.warn("there is no \\GE line, so the record may be cut short".to_owned());
    }
    Ok(builder.finish(header.get(&["GAMEINFOMAIN.TCNT"]).and_then(|count| count.parse().ok())))
}
